"""Fuses a log, and saves a table and a picture. Usage: analyse_log.py SOURCE"""

import sys

import otolith

log = otolith.read(sys.argv[1:])
motions = log.fuse(smooth=True)

otolith.to_dataframe(log, motions).to_csv("fused.csv", index=False)
otolith.plot(sys.argv[1:], detect="tilt,orientation,motion").savefig("recording.png", dpi=110)
print("The last attitude:", otolith.to_rotation(motions.attitude)[-1].as_euler("ZYX", degrees=True))
