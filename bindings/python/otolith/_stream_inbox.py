"""Carries a stream's values from its callbacks to a `for` or `async for` loop."""

import asyncio
import collections
import contextlib
import threading
from collections.abc import Callable, Sequence

from ._stream_calls import Run, Value
from .monitor import _LOOK_AHEAD, _PATIENCE, Monitor


class Inbox:
    """While entered, it is subscribed, and any monitor that was stopped runs for it."""

    def __init__(self, start: Callable[[Run], None], monitors: Sequence[Monitor]) -> None:
        self._start = start
        self._stops = {monitor: monitor._native.stops for monitor in monitors}
        self._run = Run(self._offer, self._end, monitors)
        self._values: collections.deque[Value] = collections.deque()
        self._has_ended = False
        self._error: Exception | None = None
        self._changed = threading.Condition()
        self._reader = threading.get_ident()
        self._wake: Callable[[], object] | None = None
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> "Inbox":
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(self._run.cancel)
            self._start(self._run)
            for monitor in self._stops:
                if monitor.state.status in ("stopped", "ended", "failed"):
                    monitor.start()
                    cleanup.callback(self._stop, monitor)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._run.cancel()
        self._cleanup.close()

    def take(self) -> Value | None:
        """The next value, if one has come."""
        with self._changed:
            if self._values and not self._is_stopped:
                self._changed.notify_all()
                return self._values.popleft()
        return None

    @property
    def is_spent(self) -> bool:
        """Whether nothing more will come. If the stream has failed, this raises its error."""
        for monitor in self._stops:
            monitor.on._raise_if_leaving()
        with self._changed:
            if self._is_stopped:
                return True
            if self._values:
                return False
            if self._error is not None:
                raise self._error
            return self._has_ended

    def wait(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._values or self._has_ended, _PATIENCE)

    async def wait_async(self) -> None:
        loop, ready = asyncio.get_running_loop(), asyncio.Event()
        with self._changed:
            if self._values or self._has_ended:
                return
            self._wake = lambda: loop.call_soon_threadsafe(ready.set)
        # A monitor that is stopped says nothing, so the wait is a short one.
        timer = loop.call_later(_PATIENCE, ready.set)
        try:
            await ready.wait()
        finally:
            timer.cancel()
            self._wake = None

    @property
    def _is_stopped(self) -> bool:
        return any(monitor._native.stops != stops for monitor, stops in self._stops.items())

    def _stop(self, monitor: Monitor) -> None:
        is_untouched = monitor._native.stops == self._stops[monitor]
        if is_untouched and monitor.state.status not in ("ended", "failed"):
            monitor.stop()

    def _offer(self, value: Value) -> None:
        # A sender on another thread waits for room. The loop's own thread never could.
        may_wait = threading.get_ident() != self._reader
        with self._changed:
            while may_wait and len(self._values) >= _LOOK_AHEAD:
                if not self._run.is_active or self._is_stopped:
                    return
                self._changed.wait(_PATIENCE)
            self._values.append(value)
            self._notify()

    def _end(self, error: Exception | None) -> None:
        with self._changed:
            self._has_ended, self._error = True, error
            self._notify()

    def _notify(self) -> None:
        self._changed.notify_all()
        wake, self._wake = self._wake, None
        if wake is not None:
            with contextlib.suppress(RuntimeError):  # The event loop has closed.
                wake()
