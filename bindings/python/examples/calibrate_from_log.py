"""Fits a calibration to a log of rests on all six sides. Usage: calibrate_from_log.py LOG OUT"""

import sys

import otolith

log = otolith.read(sys.argv[1])
calibration = otolith.Calibration()
print(f"Tilt is now good to {calibration.fit_accel(log.accel):.2f}°")
if log.gyro is not None:
    calibration.fit_gyro(log.gyro)
calibration.save(sys.argv[2])
