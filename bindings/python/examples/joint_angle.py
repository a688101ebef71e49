"""Prints how far a joint bends, from a sensor on either side of it.

Usage: joint_angle.py THIGH SHANK

The logs share a clock, and begin with the joint straight and both sensors facing the same way.
Without magnetometers their headings drift apart, so keep a trial to a few minutes.
"""

import sys

import numpy as np

import otolith

thigh, shank = otolith.synchronize(otolith.read(sys.argv[1]), otolith.read(sys.argv[2]))
joint = otolith.relative_to(shank.fuse(smooth=True).attitude, thigh.fuse(smooth=True).attitude)
bend = otolith.relative_to(joint, joint[0])
angle = np.degrees(2 * np.arctan2(np.linalg.norm(bend[:, 1:], axis=1), np.abs(bend[:, 0])))

print("t,angle")
for t, degrees in zip(thigh.t, angle, strict=True):
    print(f"{t:.3f},{degrees:.2f}")
