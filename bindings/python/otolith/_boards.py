"""Reads the Python drivers of boards that have no kernel driver, for a monitor."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ._device_motion import STANDARD_GRAVITY as _G
from ._errors import InvalidError, OtolithError
from ._subscription import log

Reading = Sequence[float] | None
Read = Callable[[], Reading]

# The properties of Adafruit's drivers, which are in m/s², rad/s and µT.
_PROPERTIES = (("acceleration",), ("gyro", "gyroscope"), ("magnetic",))
_SENSE_HAT = ("get_accelerometer_raw", "get_gyroscope_raw", "get_compass_raw")
# By a class's name: factors for the axes of the accelerometer, the gyroscope and the magnetometer.
_FACTORS = {
    # RTIMULib gives forward, right and down, and the accelerometer in g with the opposite sign.
    "SenseHat": ((-_G, _G, _G), (1, -1, -1), (1, -1, -1)),
    # By its data sheet, all but the magnetometer's axes are left-handed. The field comes in gauss.
    "LSM9DS1": ((-1, 1, 1), (-1, 1, 1), (100, 100, 100)),
    # By its data sheet, the magnetometer is turned over about x.
    "ICM20948": ((1, 1, 1), (1, 1, 1), (1, -1, -1)),
}


def _reader(driver: object, sensor: int) -> Read | None:
    """Looks at the class, since to look at a property is to read the bus."""
    kind = type(driver)
    known = (_FACTORS[base.__name__] for base in kind.__mro__ if base.__name__ in _FACTORS)
    factors = next(known, [(1, 1, 1)] * 3)[sensor]
    name = next((n for n in (_SENSE_HAT[sensor], *_PROPERTIES[sensor]) if hasattr(kind, n)), None)
    if name is None:
        return None

    def read() -> Reading:
        value: Any = getattr(driver, name)
        values = [*map(value().get, "xyz")] if name in _SENSE_HAT else list(value or [None])
        return None if None in values else [v * f for v, f in zip(values, factors, strict=True)]

    return read


def readers(source: object) -> list[Read | None] | None:
    """For each sensor, from a driver or a list of them. None if the source is no such thing."""
    if hasattr(source, "t"):  # A log, whose `gyro` is an array.
        return None
    drivers = source if isinstance(source, list | tuple) else [source]
    found = [next(filter(None, (_reader(d, s) for d in drivers)), None) for s in range(3)]
    if found[0] is None and any(found):
        raise InvalidError("These drivers have no accelerometer. Add one to the list.")
    return found if any(found) else None


def feed(
    reads: Iterable[Read | None],
    rate: float,
    push: Callable[[float, list[Reading]], None],
    is_wanted: Callable[[], bool],
) -> threading.Thread:
    """Polls on a thread. While the accelerometer fails, the monitor stalls by itself."""
    told: set[str] = set()

    def attempt(read: Read | None) -> Reading:
        try:
            return None if read is None else read()
        except Exception as error:  # Drivers raise anything when the bus fails.
            if type(error).__name__ not in told:
                told.add(type(error).__name__)
                log.warning("The board cannot be read (%r). Check its wiring.", error)
            return None

    def run() -> None:
        due = time.monotonic()
        while is_wanted():
            readings = [attempt(read) for read in reads]
            try:
                if any(readings) and is_wanted():
                    push(time.monotonic(), readings)
            except OtolithError:  # The run has just ended, or a reading was not finite.
                pass
            due = max(due + 1 / rate, time.monotonic())
            time.sleep(max(due - time.monotonic(), 0))

    thread = threading.Thread(target=run, name="otolith-board", daemon=True)
    thread.start()
    return thread
