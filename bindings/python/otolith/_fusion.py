"""The filter alone, with no monitor and no thread: on arrays, or one sample at a time."""

from __future__ import annotations

import ctypes
import math
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Literal, get_args

from . import _native, _pickles
from ._device_motion import CDeviceMotion, DeviceMotion, Flags
from ._errors import InvalidError, StateError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from ._arrays import Array

Frame = Literal["enu", "ned", "nwu"]
Direction = str | Iterable[float]

_FRAMES = get_args(Frame)
_STATE_SIZE = 8192
_AXES = {
    prefix + name: tuple(sign * (name == other) for other in "xyz")
    for name in "xyz"
    for prefix, sign in (("", 1), ("+", 1), ("-", -1))
}
_FAULTS = {
    Flags.STUCK: "An axis of accel or gyro is stuck, so that sensor is left out",
    Flags.BIAS_TOO_LARGE: "gyro is steadily too large to be a bias. Unless the device spins, "
    "check that it is in rad/s",
}
_WIDTHS = {"gravity": 3, "user_acceleration": 3, "attitude": 4, "rotation_rate": 3, "gyro_bias": 3}


class _CDeviceMotions(ctypes.Structure):
    """`otolith_device_motions`."""

    _fields_ = (
        ("size", ctypes.c_size_t),
        *((name, ctypes.c_void_p) for name in (*_WIDTHS, "heading", "tilt_error", "flags")),
    )


_address, _size = ctypes.c_void_p, ctypes.c_size_t
_many = (_address, _size, *[_address] * 5, ctypes.POINTER(_CDeviceMotions))
_init = _native.checked("fusion_init", _address, ctypes.c_double, ctypes.c_double)
_update = _native.checked("fusion_update", _address, ctypes.c_int64, *[_native.Doubles] * 3)
_update_speed = _native.checked("fusion_update_speed", _address, ctypes.c_double)
_set_forward = _native.checked("fusion_set_forward", _address, _native.Doubles)
_resume = _native.checked("fusion_resume", _address, ctypes.POINTER(CDeviceMotion))
_get_motion = _native.checked("fusion_get_device_motion", _address, ctypes.POINTER(CDeviceMotion))
_update_many = _native.checked("fusion_update_many_with_speed", *_many)
_smooth = _native.checked("fusion_smooth_with_speed", *_many)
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
    clipping is recognised from the readings. `forward` is the axis along which a speed counts,
    such as "-y", or three numbers.
    """

    def __init__(
        self,
        *,
        accel_range: float | None = None,
        gyro_range: float | None = None,
        forward: Direction = "x",
    ):
        axis = _AXES.get(forward.lower(), forward) if isinstance(forward, str) else forward
        if isinstance(axis, str):
            raise InvalidError(f"forward is {forward!r}. Give x, -y and so on, or three numbers.")
        vector = _native.reading(axis, "forward")
        ranges = [math.inf if size is None else float(size) for size in (accel_range, gyro_range)]
        self._buffer = ctypes.create_string_buffer(_STATE_SIZE + 64)
        self._state = (ctypes.addressof(self._buffer) + 63) & -64
        _init(self._state, *ranges)
        _set_forward(self._state, vector)
        self._settings = {
            "accel_range": ranges[0],
            "gyro_range": ranges[1],
            "forward": tuple(vector or ()),
        }

    def update(
        self,
        time: float,
        accel: Iterable[float] | None,
        gyro: Iterable[float] | None = None,
        mag: Iterable[float] | None = None,
        *,
        speed: float | None = None,
    ) -> DeviceMotion:
        """Takes one sample, in seconds, m/s², rad/s, µT and m/s. None means no new reading."""
        given = None if speed is None else _native.number(speed, "speed")
        readings = map(_native.reading, (accel, gyro, mag), ("accel", "gyro", "mag"))
        _update(self._state, _native.nanoseconds(time), *readings)
        if given is not None:
            _update_speed(self._state, given)
        return self.device_motion

    def update_many(
        self,
        t: ArrayLike,
        accel: ArrayLike | None,
        gyro: ArrayLike | None = None,
        mag: ArrayLike | None = None,
        *,
        speed: ArrayLike | None = None,
    ) -> DeviceMotions:
        """Takes the next rows of a recording, as `fuse` does."""
        return self._run(_update_many, t, speed, accel, gyro, mag, is_whole=False)

    def smooth(
        self,
        t: ArrayLike,
        accel: ArrayLike | None,
        gyro: ArrayLike | None = None,
        mag: ArrayLike | None = None,
        *,
        speed: ArrayLike | None = None,
    ) -> DeviceMotions:
        """`fuse` with `smooth=True` and this filter's settings. The filter stays as it is."""
        return self._run(_smooth, t, speed, accel, gyro, mag)

    @property
    def device_motion(self) -> DeviceMotion:
        """The estimate after the latest sample."""
        return self._read().read()

    def __getstate__(self) -> dict[str, Any]:
        content = ctypes.string_at(self._state, _STATE_SIZE)
        return _pickles.pack(self._settings, self._read(), content)

    def __setstate__(self, state: dict[str, Any] | tuple[str, bytes]) -> None:
        settings, motion, content = _pickles.unpack(state)
        Fusion.__init__(self, **settings)
        ctypes.memmove(self._state, content.ljust(_STATE_SIZE), _STATE_SIZE)
        try:
            self._read()
        except StateError:  # The bytes are those of another version.
            Fusion.__init__(self, **settings)
            _resume(self._state, motion)

    def _read(self) -> CDeviceMotion:
        motion = CDeviceMotion(size=ctypes.sizeof(CDeviceMotion))
        _get_motion(self._state, motion)
        return motion

    def _run(
        self,
        function: Callable[..., Any],
        t: ArrayLike,
        speed: ArrayLike | None,
        *given: ArrayLike | None,
        is_whole: bool = True,
    ) -> DeviceMotions:
        import numpy as np

        from . import _arrays

        previous = self._read().time if function is _update_many else 0
        seconds, times, damaged = _arrays.times(t, previous or None)
        count = len(times)
        if is_whole and damaged is None:
            _arrays.require_progress(times)
        names = ("accel", "gyro", "mag")
        sensors = [_arrays.readings(given[i], name, count) for i, name in enumerate(names)]
        speeds = _arrays.speeds(speed, count)
        _arrays.warn_of_units(seconds, sensors[0], sensors[1])
        if damaged is not None:
            sensors = [s if s is None else np.where(damaged[:, None], np.nan, s) for s in sensors]
            speeds = speeds if speeds is None else np.where(damaged, np.nan, speeds)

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
        inputs = (a if a is None else a.ctypes.data for a in (times, *sensors, speeds))
        function(self._state, count, *inputs, motions)
        _warn_of_faults(arrays["flags"], speeds)
        return DeviceMotions(t=seconds.copy(), **arrays)


def _warn_of_faults(flags: NDArray[np.uint32], speeds: Array | None) -> None:
    import numpy as np

    seen = int(np.bitwise_or.reduce(flags))
    for flag, message in _FAULTS.items():
        if seen & flag:
            row = np.argmax(flags & int(flag))
            warnings.warn(f"{message}. Flags.{flag.name} is first set in row {row}.", stacklevel=4)
    if speeds is None:
        return
    fits = flags[np.isfinite(speeds) & (flags & int(Flags.CONVERGING) == 0)] & int(Flags.HAS_SPEED)
    if len(fits) >= 10 and 2 * np.count_nonzero(fits) < len(fits):
        warnings.warn(
            "speed does not fit the motion. It needs gyro, and a device that is fixed to the "
            "vehicle. Give m/s, and check the axis forward.",
            stacklevel=4,
        )


def fuse(
    t: ArrayLike,
    accel: ArrayLike | None,
    gyro: ArrayLike | None = None,
    mag: ArrayLike | None = None,
    *,
    smooth: bool = False,
    speed: ArrayLike | None = None,
    forward: Direction = "x",
) -> DeviceMotions:
    """Fuses a recording, without the GIL. The result has one row for each row given.

    `t` is N times, in seconds or as datetime64 or timedelta64. The others are N×3, in m/s², rad/s
    and µT, with NaN where a sensor has no new reading. Damaged values are passed over. With
    `smooth`, each row is estimated from the whole recording; without, only from the rows up to it.

    For a device that is fixed to a vehicle, `speed` is N speeds in m/s along the axis `forward`,
    with NaN where there is no reading.
    """
    function = _smooth if smooth else _update_many
    return Fusion(forward=forward)._run(function, t, speed, accel, gyro, mag)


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
