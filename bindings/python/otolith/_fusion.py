"""The filter alone, with no monitor and no thread: on arrays, or one sample at a time."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Literal, get_args

from . import _native
from ._device_motion import CDeviceMotion, DeviceMotion
from ._errors import InvalidError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from ._arrays import Array

Frame = Literal["enu", "ned", "nwu"]

_FRAMES = get_args(Frame)
_STATE_SIZE = 8192
_WIDTHS = {"gravity": 3, "user_acceleration": 3, "attitude": 4, "rotation_rate": 3, "gyro_bias": 3}


class _CDeviceMotions(ctypes.Structure):
    """`otolith_device_motions`."""

    _fields_ = (
        ("size", ctypes.c_size_t),
        *((name, ctypes.c_void_p) for name in (*_WIDTHS, "heading", "tilt_error", "flags")),
    )


_address, _size = ctypes.c_void_p, ctypes.c_size_t
_many = (_address, _size, *[_address] * 4, ctypes.POINTER(_CDeviceMotions))
_init = _native.checked("fusion_init", _address, ctypes.c_double, ctypes.c_double)
_update = _native.checked("fusion_update", _address, ctypes.c_int64, *[_native.Doubles] * 3)
_get_motion = _native.checked("fusion_get_device_motion", _address, ctypes.POINTER(CDeviceMotion))
_update_many = _native.checked("fusion_update_many", *_many)
_smooth = _native.checked("fusion_smooth", *_many)
_conversions = {
    name: _native.checked(f"attitude_to_{name}", _address, _size, ctypes.c_int, _address)
    for name in ("frame", "euler_angles", "matrix")
}


@dataclass(frozen=True, eq=False)
class DeviceMotions:
    """The fields of `DeviceMotion` as arrays, with one row for each sample."""

    t: Array
    gravity: Array
    user_acceleration: Array
    attitude: Array
    rotation_rate: Array
    gyro_bias: Array
    tilt_error: Array
    flags: NDArray[np.uint32]

    @property
    def quaternion(self) -> Array:
        """The same as `attitude`: w, x, y, z, from device axes to east-north-up."""
        return self.attitude

    @property
    def heading(self) -> Array:
        import numpy as np

        angle = np.degrees(-2 * np.arctan2(self.attitude[:, 3], self.attitude[:, 0]))
        return np.asarray((angle + 720) % 360)

    def __len__(self) -> int:
        return len(self.t)

    def __repr__(self) -> str:
        return f"<DeviceMotions: {len(self)} rows of {', '.join(f.name for f in fields(self))}>"


class Fusion:
    """The live filter. It can be copied and pickled; one thread at a time may use it.

    The ranges are each sensor's largest reading on one axis, in m/s² and rad/s. Without them,
    clipping is recognised from the readings.
    """

    def __init__(self, *, accel_range: float | None = None, gyro_range: float | None = None):
        self._allocate()
        ranges = (
            math.inf if given is None else float(given) for given in (accel_range, gyro_range)
        )
        _init(self._state, *ranges)

    def update(
        self,
        time: float,
        accel: Iterable[float] | None,
        gyro: Iterable[float] | None = None,
        mag: Iterable[float] | None = None,
    ) -> DeviceMotion:
        """Takes one sample, in seconds, m/s², rad/s and µT. None means no new reading."""
        readings = map(_native.reading, (accel, gyro, mag), ("accel", "gyro", "mag"))
        _update(self._state, _native.nanoseconds(time), *readings)
        return self.device_motion

    def update_many(
        self,
        t: ArrayLike,
        accel: ArrayLike | None,
        gyro: ArrayLike | None = None,
        mag: ArrayLike | None = None,
    ) -> DeviceMotions:
        """Takes the next rows of a recording, as `fuse` does."""
        return self._run(_update_many, t, accel, gyro, mag)

    def smooth(
        self,
        t: ArrayLike,
        accel: ArrayLike | None,
        gyro: ArrayLike | None = None,
        mag: ArrayLike | None = None,
    ) -> DeviceMotions:
        """`fuse` with `smooth=True` and this filter's ranges. The filter stays as it is."""
        return self._run(_smooth, t, accel, gyro, mag)

    @property
    def device_motion(self) -> DeviceMotion:
        """The estimate after the latest sample."""
        return self._read().read()

    def __getstate__(self) -> tuple[str, bytes]:
        return _native.VERSION, ctypes.string_at(self._state, _STATE_SIZE)

    def __setstate__(self, state: tuple[str, bytes]) -> None:
        version, content = state
        if version != _native.VERSION or len(content) != _STATE_SIZE:
            raise InvalidError(f"This filter was saved by Otolith {version}. Make a new one.")
        self._allocate()
        ctypes.memmove(self._state, content, _STATE_SIZE)

    def _allocate(self) -> None:
        self._buffer = ctypes.create_string_buffer(_STATE_SIZE + 64)
        self._state = (ctypes.addressof(self._buffer) + 63) & -64

    def _read(self) -> CDeviceMotion:
        motion = CDeviceMotion(size=ctypes.sizeof(CDeviceMotion))
        _get_motion(self._state, motion)
        return motion

    def _run(
        self, function: Callable[..., Any], t: ArrayLike, *given: ArrayLike | None
    ) -> DeviceMotions:
        import numpy as np

        from . import _arrays

        previous = self._read().time if function is _update_many else 0
        seconds, times, damaged = _arrays.times(t, previous or None)
        count = len(times)
        names = ("accel", "gyro", "mag")
        sensors = [_arrays.readings(given[i], name, count) for i, name in enumerate(names)]
        _arrays.warn_of_units(seconds, sensors[0], sensors[1])
        if damaged is not None:
            sensors = [s if s is None else np.where(damaged[:, None], np.nan, s) for s in sensors]

        # One allocation, since fresh pages cost more than the filter and come in larger units so.
        space = np.empty((sum(_WIDTHS.values()) + 1) * count)
        arrays: dict[str, Any] = {"tilt_error": space[:count], "flags": np.empty(count, np.uint32)}
        start = count
        for name, width in _WIDTHS.items():
            arrays[name] = space[start : start + width * count].reshape(count, width)
            start += width * count
        motions = _CDeviceMotions(
            ctypes.sizeof(_CDeviceMotions), **{k: v.ctypes.data for k, v in arrays.items()}
        )
        inputs = (None if array is None else array.ctypes.data for array in (times, *sensors))
        function(self._state, count, *inputs, motions)
        return DeviceMotions(t=seconds.copy(), **arrays)


def fuse(
    t: ArrayLike,
    accel: ArrayLike | None,
    gyro: ArrayLike | None = None,
    mag: ArrayLike | None = None,
    *,
    smooth: bool = False,
) -> DeviceMotions:
    """Fuses a recording, without the GIL. The result has one row for each row given.

    `t` is N times, in seconds or as datetime64 or timedelta64. The others are N×3, in m/s², rad/s
    and µT, with NaN where a sensor has no new reading. Damaged values are passed over. With
    `smooth`, each row is estimated from the whole recording; without, only from the rows up to it.
    """
    return Fusion()._run(_smooth if smooth else _update_many, t, accel, gyro, mag)


def to_frame(attitude: ArrayLike, frame: Frame) -> Array:
    """One attitude or an array of them, with `frame` as the earth's axes."""
    return _convert("frame", attitude, frame, (4,))


def to_euler_angles(attitude: ArrayLike, frame: Frame = "enu") -> Array:
    """Roll, pitch and yaw in degrees, applied as yaw about z, then pitch, then roll."""
    return _convert("euler_angles", attitude, frame, (3,))


def to_matrix(attitude: ArrayLike, frame: Frame = "enu") -> Array:
    """The matrices that turn a column vector from device axes to `frame`."""
    return _convert("matrix", attitude, frame, (3, 3))


def _convert(name: str, attitude: ArrayLike, frame: Frame, shape: tuple[int, ...]) -> Array:
    import numpy as np

    from . import _arrays

    attitudes = _arrays.numbers(attitude, "attitude")
    if attitudes.shape[-1:] != (4,):
        raise InvalidError(f"attitude has the shape {attitudes.shape}. Give rows of w, x, y, z.")
    if frame not in _FRAMES:
        raise InvalidError(f"{frame!r} is not a frame. Use one of {', '.join(_FRAMES)}.")
    rows = np.empty(attitudes.shape[:-1] + shape)
    count = attitudes.size // 4
    _conversions[name](attitudes.ctypes.data, count, _FRAMES.index(frame), rows.ctypes.data)
    return rows
