"""Runs jobs on every core, or on a Dask cluster."""

import collections
import os
import signal
from collections.abc import Iterator, Sequence
from concurrent import futures
from concurrent.futures.process import BrokenProcessPool
from typing import Any, Protocol, TypeVar

from ._errors import InputOutputError
from ._extras import optional

_DIED = "Its worker died, perhaps for want of memory. Try it alone, or without --smooth."


class _Runnable(Protocol):
    def run(self) -> Any: ...
    def failure(self, cause: str) -> Any: ...


_Job = TypeVar("_Job", bound=_Runnable)


def run(
    jobs: Sequence[_Job], workers: int | None, scheduler: str | None
) -> Iterator[tuple[_Job, Any]]:
    """Each job with its result, as it ends."""
    if scheduler:
        return _on_dask(jobs, scheduler)
    return _here(collections.deque(jobs), min(workers or len(os.sched_getaffinity(0)), len(jobs)))


def _here(queue: collections.deque[_Job], workers: int) -> Iterator[tuple[_Job, Any]]:
    while queue:
        running: dict[futures.Future[Any], _Job] = {}
        # Ctrl-C ends a worker at once, and with no traceback.
        ending = signal.SIGINT, signal.SIG_DFL
        try:
            with futures.ProcessPoolExecutor(
                workers, initializer=signal.signal, initargs=ending
            ) as pool:
                while queue or running:
                    while queue and len(running) < (2 * workers if workers > 1 else 1):
                        running[pool.submit(queue[0].run)] = queue[0]
                        queue.popleft()
                    for done in futures.wait(running, return_when=futures.FIRST_COMPLETED).done:
                        result = done.result()
                        yield running.pop(done), result
        except BrokenProcessPool:
            # Which of them killed its worker shows when each runs alone.
            if workers > 1:
                yield from _here(collections.deque(running.values()), 1)
            else:
                yield from ((job, job.failure(_DIED)) for job in running.values())


def _on_dask(jobs: Sequence[_Job], scheduler: str) -> Iterator[tuple[_Job, Any]]:
    distributed = optional("distributed", "dask")
    try:
        client = distributed.Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputOutputError(
            f"No Dask scheduler answers at {scheduler}. Check its address."
        ) from error
    with client:
        running = {client.submit(job.run, pure=False): job for job in jobs}
        for done in distributed.as_completed(list(running)):
            job = running.pop(done)
            try:
                result = done.result()
            except Exception as error:
                result = job.failure(f"{error!r}. Each worker needs Otolith, and the same paths.")
            yield job, result
