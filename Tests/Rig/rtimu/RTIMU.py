"""Stands in for RTIMULib, with a HAT that leans to the left.

That library gives forward, right and down, and the accelerometer in g with the opposite sign.
"""


def Settings(_):
    return None


RTPressure = RTHumidity = Settings


class RTIMU:
    def __init__(self, _):
        self.setCompassEnable = self.setGyroEnable = self.setAccelEnable = Settings

    def IMUInit(self):
        return True

    IMURead = IMUGetPollInterval = IMUInit

    def getIMUData(self):
        readings = {"accel": (-0.7, 0.7, 0), "gyro": (0, 0, 0), "compass": (-28, 28, 20)}
        return readings | {f"{name}Valid": True for name in readings}
