"""Writes logs for the tests."""

import io

import numpy as np


def rocking(seconds=6.0, rate=100):
    """Times, accelerometer and gyroscope of an upright device that leans left and right."""
    t = np.arange(int(seconds * rate)) / rate
    angle = 0.6 * np.sin(t)
    accel = 9.80665 * np.c_[np.sin(angle), np.cos(angle), 0 * t]
    gyro = np.c_[0 * t, 0 * t, 0.6 * np.cos(t)]
    noise = np.random.default_rng(1).normal(size=(2, len(t), 3))
    return t, accel + 0.02 * noise[0], gyro + 0.002 * noise[1]


def save(path, header, *columns):
    np.savetxt(path, np.column_stack(columns), "%.17g", ",", header=header, comments="")
    return path


def plain(path, seconds=6.0):
    return save(path, "t,ax,ay,az,gx,gy,gz", *rocking(seconds))


def table(result):
    """What `otolith fuse` printed, by column."""
    return np.genfromtxt(io.StringIO(result.stdout), delimiter=",", names=True)


def columns(rows, *names):
    return np.column_stack([rows[name] for name in names])


def nine_axes(path, r):
    """A simulated recording as a plain file."""
    return save(path, "t,ax,ay,az,gx,gy,gz,mx,my,mz", r.t, r.accel, r.gyro, r.mag)
