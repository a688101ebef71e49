"""Reads lines of t,ax,ay,az,gx,gy,gz, and prints the last roll and pitch."""

import sys

import numpy as np

import otolith

rows = np.loadtxt(sys.stdin, delimiter=",", skiprows=1)
motions = otolith.fuse(rows[:, 0], rows[:, 1:4], rows[:, 4:7])
roll, pitch, _ = otolith.to_euler_angles(motions.attitude[-1])
print(f"roll {roll:.0f}, pitch {pitch:.0f}, error {motions.tilt_error[-1]:.1f}")
