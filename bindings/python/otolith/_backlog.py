"""What waits for a loop that has fallen behind. No backlog grows without limit."""

import collections
import dataclasses
from typing import Generic, TypeVar

from ._errors import StateError
from ._events import Event

Item = TypeVar("Item")


class Backlog(Generic[Item]):
    """Loses nothing, and fails when it is full."""

    _LIMIT = 100_000

    def __init__(self) -> None:
        self._items: collections.deque[Item] = collections.deque()

    def __len__(self) -> int:
        return len(self._items)

    def append(self, item: Item) -> None:
        if len(self._items) >= self._LIMIT:
            raise StateError(
                f"The loop fell {self._LIMIT:,} items behind, and has missed those that followed. "
                "Read it while they come, or use a handler."
            )
        self._items.append(item)

    def pop(self) -> Item:
        return self._items.popleft()


class LiveBacklog(Backlog[Event]):
    """Drops its oldest events, with the library's limits, and says how many in `lost`."""

    def __init__(self, tells_overflow: bool) -> None:
        self._motions: collections.deque[tuple[int, Event]] = collections.deque(maxlen=128)
        self._changes: collections.deque[tuple[int, Event]] = collections.deque(maxlen=512)
        self._count = self._lost_motions = self._lost_changes = 0
        self._tells_overflow, self._owes_overflow = tells_overflow, False

    def __len__(self) -> int:
        return len(self._motions) + len(self._changes)

    def append(self, item: Event) -> None:
        queue = self._motions if item.kind == "device-motion" else self._changes
        if len(queue) == queue.maxlen:
            if queue is self._motions:
                self._lost_motions += 1 + queue[0][1].lost
            else:
                self._lost_changes += 1
                self._owes_overflow = self._tells_overflow
        self._count += 1
        queue.append((self._count, item))

    def pop(self) -> Event:
        if self._motions and not (self._changes and self._changes[0] < self._motions[0]):
            event, lost, self._lost_motions = self._motions.popleft()[1], self._lost_motions, 0
        elif self._owes_overflow:
            self._owes_overflow = False
            text = "State changes were lost, because the program took too long over them"
            event = self._changes[0][1]
            return dataclasses.replace(event, kind="overflow", lost=self._lost_changes, text=text)
        else:
            event, lost, self._lost_changes = self._changes.popleft()[1], self._lost_changes, 0
        return dataclasses.replace(event, lost=event.lost + lost) if lost else event
