"""What subscribing returns, for a monitor and for a stream."""

import logging
from collections.abc import Callable
from typing import Generic, TypeVar

Item = TypeVar("Item")

log = logging.getLogger("otolith")


class Subscription(Generic[Item]):
    """A handler that is being called back. It need not be kept: it ends with its source.

    Calling it calls the handler, so that subscribing can be a decorator.
    """

    def __init__(self, handler: Callable[[Item], object], cancel: Callable[[], None]) -> None:
        self._handler, self._cancel = handler, cancel

    def __call__(self, item: Item, /) -> object:
        return self._handler(item)

    def cancel(self) -> None:
        """Removes this handler alone. No call to it follows."""
        self._cancel()
