"""The monitor: a source, fusion and the detectors, with events out."""

import contextlib
import ctypes
import math
import queue
import time
import weakref
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from ._config import Setting, Source, config
from ._native import Doubles, Handle, checked, decode, function, nanoseconds, reading
from .errors import InvalidError, OtolithError, StateError
from .events import CState, Event, Kind, State, bits
from .handlers import Handlers
from .motion import CMotion

__all__ = ["Monitor"]

# Python handles Ctrl-C only between calls, so no wait is longer than these seconds.
_PATIENCE = 0.05
# Events that an iterator takes ahead of its loop. Beyond them, the library's own rules apply.
_LOOK_AHEAD = 16

_create = checked("monitor_create", ctypes.c_char_p, Handle, ctypes.POINTER(Handle))
_destroy = function("monitor_destroy", None, Handle)
_start = checked("monitor_start", Handle)
_stop = checked("monitor_stop", Handle)
_wait = checked("monitor_wait", Handle, ctypes.c_int64)
_descriptor = checked("monitor_descriptor", Handle)
_dispatch = checked("monitor_dispatch", Handle)
_get_state = checked("monitor_get_state", Handle, ctypes.POINTER(CState))
_get_motion = checked("monitor_get_device_motion", Handle, ctypes.POINTER(CMotion))
_get_text = checked("monitor_get_text", Handle, ctypes.c_uint32, ctypes.c_char_p, ctypes.c_size_t)
_push = checked("monitor_push", Handle, ctypes.c_int64, Doubles, Doubles, Doubles)
_push_base = checked("monitor_push_base", Handle, ctypes.c_int64, Doubles)
_finish = checked("monitor_finish", Handle)
_mark_level = checked("monitor_mark_level", Handle)

_Self = TypeVar("_Self", bound="Monitor")


class _Native:
    """The C monitor, apart from `Monitor` so that a finalizer can hold it."""

    def __init__(self, handle: Handle) -> None:
        self.handle = handle
        # Counts the stops. An iterator's callback gives up waiting for its loop when it changes.
        self.stops = 0

    def stop(self) -> None:
        self.stops += 1
        _stop(self.handle)

    def stop_quietly(self) -> None:
        with contextlib.suppress(OtolithError):
            self.stop()

    def destroy(self) -> None:
        self.stops += 1
        _destroy(self.handle)


class Monitor:
    """Reads a source, fuses it, runs the detectors, and reports when a state changes.

    `source` is None for this machine's sensor, a libiio URI, a file, a list of files, a folder,
    "demo", or "push". Settings are those of `otolith help settings`, as in `tilt_hold=0.5`.

    Either iterate over the monitor, or add handlers with `on` and then `start` it. It is closed by
    `with`, by `close`, or when it is dropped.
    """

    def __init__(self, source: Source | None = None, **settings: Setting) -> None:
        handle = Handle()
        detect: Any = settings.get("detect")
        names = ["tilt"] if detect is None else detect
        self._detect = names.replace(",", " ").split() if isinstance(names, str) else list(names)
        settings["detect"] = self._detect
        with config(source, settings) as configuration:
            _create(None, configuration, ctypes.byref(handle))
        self._native = _Native(handle)
        self._finalizer = weakref.finalize(self, self._native.destroy)
        self.on = Handlers(handle, self._native.stop_quietly)

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is not None:
            self._finalizer()
        self.close()

    def __iter__(self) -> Iterator[Event]:
        return self.events()

    @property
    def _handle(self) -> Handle:
        if not self._finalizer.alive:
            raise StateError("The monitor is closed. Make a new one.")
        return self._native.handle

    @property
    def state(self) -> State:
        """The present state. Inside a handler it is the state of that handler's event."""
        state, motion = CState(ctypes.sizeof(CState)), CMotion(ctypes.sizeof(CMotion))
        _get_state(self._handle, state)
        _get_motion(self._handle, motion)
        return state.read(motion)

    def text(self, kind: Kind) -> str:
        """The present sentence about one part of the state, such as "tilt" or "status"."""
        buffer = ctypes.create_string_buffer(4096)
        _get_text(self._handle, bits(kind), buffer, len(buffer))
        return decode(buffer.value)

    def start(self) -> None:
        """Opens the source and begins. Handlers run on the monitor's own thread; see `fileno`."""
        _start(self._handle)

    def stop(self) -> None:
        """Closes the source; no handler runs afterwards. Raises if the run had failed."""
        if self._finalizer.alive:
            self._native.stop()

    def close(self) -> None:
        """Stops for good. Raises if completing the recording fails."""
        if not self._finalizer.alive:
            return
        try:
            with contextlib.suppress(StateError):  # In a forked child there is nothing to stop.
                if self.state.status not in ("stopped", "ended", "failed"):
                    self.stop()
        finally:
            self._finalizer()
            self.on._subscriptions.clear()

    def wait(self, timeout: float = math.inf) -> bool:
        """Waits for a stop or the source's end, and raises if the source or the recording failed.

        Returns False if `timeout` seconds pass first.
        """
        if not timeout >= 0:
            raise InvalidError(f"The timeout must be zero or more seconds, not {timeout}.")
        deadline = time.monotonic() + timeout
        while True:
            left = max(deadline - time.monotonic(), 0)
            try:
                is_over = bool(_wait(self._native.handle, nanoseconds(min(left, _PATIENCE))))
            except InvalidError:  # Closed meanwhile.
                is_over = True
            self.on._raise_if_leaving()
            if is_over or left == 0:
                return is_over

    def events(self, *kinds: Kind) -> Iterator[Event]:
        """Yields events until a stop or the source's end. A stopped monitor runs for the loop.

        By default the kinds are those of the setting `detect`, with "status" and "overflow".
        """
        native, stops = self._native, self._native.stops
        pending: queue.Queue[Event] = queue.Queue(_LOOK_AHEAD)
        wanted: tuple[Any, ...] = kinds or (*self._detect, "status", "overflow")
        is_wanted = True

        def offer(event: Event) -> None:
            while is_wanted and native.stops == stops:
                with contextlib.suppress(queue.Full):
                    return pending.put(event, timeout=_PATIENCE)

        is_ours = self.state.status == "stopped"
        subscription = self.on._add(offer, *wanted)
        try:
            if is_ours:
                self.start()
            while native.stops == stops:
                try:
                    yield pending.get(timeout=_PATIENCE)
                except queue.Empty:
                    if self._has_ended(pending):
                        break
            self.on._raise_if_leaving()
        finally:
            is_wanted = False
            subscription.cancel()
            if is_ours and native.stops == stops and self.state.status not in ("ended", "failed"):
                self.stop()

    def _has_ended(self, pending: "queue.Queue[Event]") -> bool:
        """Whether the run is over with nothing left to yield. Only then does its failure show."""
        try:
            return self.wait(0) and pending.empty()
        except OtolithError:
            if pending.empty():
                raise
            return False

    def fileno(self) -> int:
        """A descriptor for `select` or `asyncio`, readable while events are pending.

        Ask for it before `start`; handlers then run only inside `dispatch`.
        """
        return int(_descriptor(self._handle))

    def dispatch(self) -> int:
        """Runs the handlers for the pending events on this thread, and returns how many."""
        count = int(_dispatch(self._handle))
        self.on._raise_if_leaving()
        return count

    def push(
        self,
        time: float,
        accel: Iterable[float] | None,
        gyro: Iterable[float] | None = None,
        mag: Iterable[float] | None = None,
    ) -> None:
        """Hands a sample to a monitor whose source is "push": seconds, m/s², rad/s and µT."""
        readings = reading(accel, "accel"), reading(gyro, "gyro"), reading(mag, "mag")
        _push(self._handle, nanoseconds(time), *readings)

    def push_base(self, time: float, accel: Iterable[float]) -> None:
        """Hands over a reading of the accelerometer in a laptop's base, for the hinge."""
        _push_base(self._handle, nanoseconds(time), reading(accel, "accel"))

    def finish(self) -> None:
        """Says that no more samples will be pushed. The status becomes "ended"."""
        _finish(self._handle)

    def mark_level(self) -> None:
        """Takes the present pose as the level detector's reference."""
        _mark_level(self._handle)
