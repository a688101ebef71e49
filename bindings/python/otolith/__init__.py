"""Gravity, attitude and tilt events from an IMU."""

import importlib
from typing import TYPE_CHECKING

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
from .fusion import Fusion, Motions, fuse, to_euler_angles, to_frame, to_matrix
from .handlers import Subscription
from .monitor import Monitor
from .motion import Flags, Motion
from .sensors import SensorInfo, SensorPart, list_sensors
from .streams import Stream, StreamSubscription, Subject, Value

if TYPE_CHECKING:
    from .export import to_dataframe, to_rotation
    from .logs import Log, LogWarning, read
    from .plotting import plot
    from .ros import read_mcap, write_mcap
else:

    def __getattr__(name: str) -> object:
        """Imports the modules that need numpy on first use, so that a monitor starts without it."""
        if name in __all__:
            for module_name in ("logs", "export", "plotting", "ros"):
                module = importlib.import_module(f".{module_name}", __name__)
                if name in module.__all__:
                    return getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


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
