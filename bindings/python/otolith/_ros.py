"""Reads and writes `sensor_msgs/Imu` in MCAP, the file format of ROS 2 bags."""

import math
import os
import pathlib
import warnings
from array import array
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._arrays import Array
from ._config import Path
from ._errors import DataError, InvalidError, NotFoundError
from ._extras import optional
from ._fusion import DeviceMotions
from ._logs import Log, LogWarning

_IMU = "sensor_msgs/msg/Imu"
_DEFINITION = ("\n" + "=" * 80 + "\n").join(
    [
        "std_msgs/Header header\n"
        "geometry_msgs/Quaternion orientation\nfloat64[9] orientation_covariance\n"
        "geometry_msgs/Vector3 angular_velocity\nfloat64[9] angular_velocity_covariance\n"
        "geometry_msgs/Vector3 linear_acceleration\nfloat64[9] linear_acceleration_covariance",
        "MSG: std_msgs/Header\nbuiltin_interfaces/Time stamp\nstring frame_id",
        "MSG: builtin_interfaces/Time\nint32 sec\nuint32 nanosec",
        "MSG: geometry_msgs/Quaternion\nfloat64 x\nfloat64 y\nfloat64 z\nfloat64 w",
        "MSG: geometry_msgs/Vector3\nfloat64 x\nfloat64 y\nfloat64 z",
    ]
)
# The first element of a covariance says so when the message has no such measurement.
_ABSENT = -1.0
# In rad²: the variance of an angle about which nothing is known.
_UNKNOWN_VARIANCE = math.pi**2 / 3


def read_mcap(path: Path, topic: str | None = None) -> Log:
    """Reads the Imu messages of an .mcap file or of a bag's folder, in the order of their stamps.

    `topic` is needed only if there are several.
    """
    stamps, arrivals, values = array("q"), array("q"), array("d")
    topics: set[str] = set()
    for name, arrival, imu in _messages(pathlib.Path(path)):
        topics.add(name)
        if topic in (None, name):
            stamps.append(imu.header.stamp.sec * 10**9 + imu.header.stamp.nanosec)
            arrivals.append(min(arrival, 2**63 - 1))
            values.extend(_vector(imu.linear_acceleration, imu.linear_acceleration_covariance))
            values.extend(_vector(imu.angular_velocity, imu.angular_velocity_covariance))
    if not topics:
        raise DataError(f"{path} has no {_IMU} messages. Record the IMU's topic.")
    if topic not in topics and (topic is not None or len(topics) > 1):
        raise DataError(f"{path} has the Imu topics {sorted(topics)}. Choose one with topic=.")

    times, notes = np.array(stamps), []
    if len(times) > 1 and (times == times[0]).all():
        times = np.array(arrivals)
        notes.append(f"{path}: the headers have no stamps, so the times of arrival were used.")
    order = np.argsort(times, kind="stable")
    accel, gyro = np.array(values).reshape(-1, 2, 3)[order].transpose(1, 0, 2).copy()
    lengths = np.linalg.norm(accel[np.isfinite(accel).all(axis=1)], axis=1)
    if not (len(lengths) and 5 < np.median(lengths) < 30):
        notes.append(f"{path}: linear_acceleration does not seem to hold gravity in m/s².")
    for note in notes:
        warnings.warn(note, LogWarning, stacklevel=2)
    start = int(times.min())
    turning = None if np.isnan(gyro).all() else gyro
    return Log((times[order] - start) / 1e9, accel, turning, None, start, tuple(notes))


def _vector(vector: Any, covariance: Any) -> tuple[float, float, float]:
    if covariance[0] == _ABSENT:
        return math.nan, math.nan, math.nan
    return vector.x, vector.y, vector.z


def _messages(path: pathlib.Path) -> Iterator[tuple[str, int, Any]]:
    """The topic, the time of arrival and the content of every Imu message."""
    reading = optional("mcap.reader", "ros")
    decoding = optional("mcap_ros2.decoder", "ros")
    files = sorted(path.glob("*.mcap")) if path.is_dir() else [path]
    if not files or not path.exists():
        raise NotFoundError(f"There is no .mcap file at {path}. Check the path.")
    for file in files:
        decoders = decoding.DecoderFactory()
        with open(file, "rb") as stream:
            try:
                messages = reading.make_reader(stream).iter_messages(log_time_order=False)
                for schema, channel, message in messages:
                    if schema and schema.name == _IMU:
                        decode = decoders.decoder_for(channel.message_encoding, schema)
                        yield channel.topic, message.log_time, decode(message.data)
            except Exception as error:  # The packages have no one base for their errors.
                raise DataError(
                    f"{file} cannot be read as a ROS 2 bag ({error!r}). If it was cut short, "
                    "mend it with: mcap recover"
                ) from error


def write_mcap(
    path: Path,
    log: Log,
    motions: DeviceMotions | None = None,
    *,
    topic: str = "/imu/data",
    frame_id: str = "imu_link",
    overwrite: bool = False,
) -> None:
    """Writes a log as Imu messages, with the orientation and its covariance from `motions`.

    Without `motions` the log goes through the live filter.
    """
    writing = optional("mcap_ros2.writer", "ros")
    if motions is None:
        motions = log.fuse()
    if len(motions) != len(log):
        raise InvalidError("The log and the motions differ in length. Fuse this log.")
    # A stamp has 31 bits of seconds, and no sign.
    start = log.start if 0 <= log.start < 2 * 10**18 else 0
    if len(log) and not 0 <= log.t.min() <= log.t.max() < 2**31 - start / 1e9:
        raise InvalidError("The log's times do not fit a ROS stamp. Count t from 0, in seconds.")
    if not overwrite and os.path.lexists(path):
        raise InvalidError(f"{path} exists already. Choose another name, or set overwrite=True.")
    with open(path, "wb" if overwrite else "xb") as stream:
        writer = writing.Writer(stream)
        schema = writer.register_msgdef(_IMU, _DEFINITION)
        for row in range(len(log)):
            time = start + round(float(log.t[row]) * 1e9)
            stamp = {"sec": time // 10**9, "nanosec": time % 10**9}
            message = {
                "header": {"stamp": stamp, "frame_id": frame_id},
                **_orientation(motions, row),
                **_reading("angular_velocity", log.gyro, row),
                **_reading("linear_acceleration", log.accel, row),
            }
            writer.write_message(topic, schema, message, time, time, row)
        writer.finish()


def _orientation(motions: DeviceMotions, row: int) -> dict[str, Any]:
    # The tilt's error is shared between the two level axes.
    tilt = math.radians(motions.tilt_error[row]) ** 2 / 2
    variances = [tilt, tilt, min(math.radians(motions.heading_error[row]) ** 2, _UNKNOWN_VARIANCE)]
    return {
        "orientation": dict(zip("wxyz", motions.quaternion[row].tolist(), strict=True)),
        "orientation_covariance": np.diag(variances).ravel().tolist(),
    }


def _reading(name: str, readings: Array | None, row: int) -> dict[str, Any]:
    values = [math.nan] if readings is None else readings[row].tolist()
    is_known = all(map(math.isfinite, values))
    return {
        name: dict(zip("xyz", values if is_known else [0.0] * 3, strict=True)),
        # Zeros say that the covariance is not known.
        f"{name}_covariance": [0.0 if is_known else _ABSENT] + [0.0] * 8,
    }
