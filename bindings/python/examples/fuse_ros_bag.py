"""Adds the orientation to a ROS 2 bag's Imu messages. Usage: fuse_ros_bag.py BAG OUT.mcap"""

import sys

import otolith

log = otolith.read_mcap(sys.argv[1])
motions = log.fuse(smooth=True)
otolith.write_mcap(sys.argv[2], log, motions)
