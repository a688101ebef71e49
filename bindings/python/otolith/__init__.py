"""Gravity, attitude and tilt events from an IMU."""

import ctypes as _ctypes
import importlib as _importlib

from . import _native
from .errors import *  # noqa: F403
from .events import *  # noqa: F403
from .handlers import *  # noqa: F403
from .monitor import *  # noqa: F403
from .motion import *  # noqa: F403
from .streams import *  # noqa: F403

__version__: str = _native.decode(_native.function("version", _ctypes.c_char_p)())

for _name in ("fusion", "streams", "sensors", "calibration", "logs", "plotting", "ros", "export"):
    try:
        _module = _importlib.import_module(f".{_name}", __name__)
    except ModuleNotFoundError as _error:
        if _error.name != f"{__name__}.{_name}":
            raise
    else:
        globals().update({_key: getattr(_module, _key) for _key in _module.__all__})
