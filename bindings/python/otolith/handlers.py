"""Python functions as a monitor's callbacks."""

import ctypes
import itertools
import logging
import weakref
from collections.abc import Callable
from typing import Any

from ._native import Handle, checked, function
from .errors import InvalidError
from .events import CEvent, Event, Kind, bits

__all__ = ["Subscription"]

Handler = Callable[[Event], object]

_Callback = ctypes.CFUNCTYPE(None, ctypes.POINTER(CEvent), ctypes.c_void_p)
_subscribe = checked(
    "monitor_subscribe",
    Handle,
    ctypes.c_uint32,
    _Callback,
    ctypes.c_void_p,
    ctypes.c_void_p,
    result=ctypes.c_int64,
)
_unsubscribe = function("monitor_unsubscribe", ctypes.c_int, Handle, ctypes.c_int64)

# Weak, so that a handler which refers to its monitor does not keep it alive for ever.
_live: "weakref.WeakValueDictionary[int, Subscription]" = weakref.WeakValueDictionary()
_keys = itertools.count(1)


def _route(event: Any, key: int) -> None:
    subscription = _live.get(key)
    if subscription is not None:
        subscription._deliver(event.contents.read())


# The one C callback. It is never collected, so the library can never call freed code.
_trampoline = _Callback(_route)


class Subscription:
    """A handler that is being called back. Calling it calls the handler, so it can decorate."""

    def __init__(self, owner: "Handlers", kinds: int, handler: Handler) -> None:
        if not callable(handler):
            raise InvalidError(f"A handler must be a function of one event, not {handler!r}.")
        self._owner, self._handler = weakref.proxy(owner), handler
        self._monitor = owner._monitor
        key = next(_keys)
        _live[key] = self
        self._number = _subscribe(self._monitor, kinds, _trampoline, key, None)
        self._siblings = owner._subscriptions
        self._siblings.add(self)

    def __call__(self, event: Event) -> object:
        return self._handler(event)

    def cancel(self) -> None:
        """Removes this handler alone. No call to it follows."""
        _unsubscribe(self._monitor, self._number)
        self._siblings.discard(self)

    def _deliver(self, event: Event) -> None:
        try:
            self._handler(event)
        except Exception:
            logging.getLogger("otolith").exception("The handler %r failed", self._handler)
        except BaseException as leaving:
            self._owner._leave(leaving)


class Handlers:
    """`monitor.on`: each method subscribes a function of one event, and works as a decorator.

    An exception in a handler is logged to the logger "otolith", and the monitor carries on.
    `SystemExit` and `KeyboardInterrupt` stop it, and come out of `wait`, `dispatch` or iteration.
    """

    def __init__(self, monitor: Handle, stop: Callable[[], None]) -> None:
        self._monitor, self._stop = monitor, stop
        self._subscriptions: set[Subscription] = set()
        self._leaving: BaseException | None = None

    def status(self, handler: Handler) -> Subscription:
        return self._add(handler, "status")

    def overflow(self, handler: Handler) -> Subscription:
        return self._add(handler, "overflow")

    def device_motion(self, handler: Handler) -> Subscription:
        return self._add(handler, "device-motion")

    def tilt(self, handler: Handler) -> Subscription:
        return self._add(handler, "tilt")

    def level(self, handler: Handler) -> Subscription:
        return self._add(handler, "level")

    def orientation(self, handler: Handler) -> Subscription:
        return self._add(handler, "orientation")

    def hinge(self, handler: Handler) -> Subscription:
        return self._add(handler, "hinge")

    def motion(self, handler: Handler) -> Subscription:
        return self._add(handler, "motion")

    def _add(self, handler: Handler, *kinds: Kind) -> Subscription:
        return Subscription(self, bits(*kinds), handler)

    def _leave(self, leaving: BaseException) -> None:
        self._leaving = leaving
        self._stop()

    def _raise_if_leaving(self) -> None:
        leaving, self._leaving = self._leaving, None
        if leaving is not None:
            raise leaving
