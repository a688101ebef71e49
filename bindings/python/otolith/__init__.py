"""Gravity, attitude and tilt events from an IMU."""

from ._native import VERSION as __version__
from .calibration import Calibration
from .errors import (
    AccessError,
    DataError,
    DeviceError,
    InvalidError,
    NotFoundError,
    OtolithError,
    StateError,
)
from .events import Event, Hinge, Kind, Level, MotionState, State, Tilt
from .export import to_dataframe, to_rotation
from .fusion import Fusion, Motions, fuse, to_euler_angles, to_frame, to_matrix
from .handlers import Subscription
from .logs import Log, LogWarning, read
from .monitor import Monitor
from .motion import Flags, Motion
from .plotting import plot
from .ros import read_mcap, write_mcap
from .sensors import SensorInfo, SensorPart, list_sensors
from .streams import Stream, StreamSubscription, Subject, Value

__all__ = [
    "AccessError",
    "Calibration",
    "DataError",
    "DeviceError",
    "Event",
    "Flags",
    "Fusion",
    "Hinge",
    "InvalidError",
    "Kind",
    "Level",
    "Log",
    "LogWarning",
    "Monitor",
    "Motion",
    "MotionState",
    "Motions",
    "NotFoundError",
    "OtolithError",
    "SensorInfo",
    "SensorPart",
    "State",
    "StateError",
    "Stream",
    "StreamSubscription",
    "Subject",
    "Subscription",
    "Tilt",
    "Value",
    "fuse",
    "list_sensors",
    "plot",
    "read",
    "read_mcap",
    "to_dataframe",
    "to_euler_angles",
    "to_frame",
    "to_matrix",
    "to_rotation",
    "write_mcap",
    "__version__",
]
