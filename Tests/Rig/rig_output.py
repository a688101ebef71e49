"""Follows what a program prints, and reads what a monitor recorded."""

import csv
import re
import time
from collections import namedtuple

import numpy as np

G = 9.80665
Holdings = namedtuple("Holdings", "descriptors threads allocations milliseconds")


def until(condition, what, timeout=15):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what()}"
        time.sleep(0.01)
    return value


class Output:
    """The lines of a growing file. Each `expect` goes on from where the last one matched."""

    def __init__(self, path, timeout=15):
        self.path, self.timeout = path, timeout
        self.start = self.position = path.stat().st_size if path.exists() else 0

    def _since(self, position):
        data = self.path.read_bytes()[position:] if self.path.exists() else b""
        return data[: data.rfind(b"\n") + 1]

    @property
    def text(self):
        return self._since(self.start).decode(errors="replace").replace("\r", "")

    def expect(self, pattern):
        def search():
            return re.search(pattern.encode(), self._since(self.position), re.MULTILINE)

        match = until(search, lambda: f"{pattern!r} in:\n{self.text}", self.timeout)
        self.position += match.end()
        return match[0].decode().strip()

    def holdings(self, word):
        return Holdings(*map(int, self.expect(rf"^{word}\t.*").split("\t")[1:]))


class Recording:
    """The samples of a recording, as arrays."""

    def __init__(self, text):
        rows = list(csv.reader(text.splitlines()))
        samples = [row for row in rows if row[-1:] == ["sample"]]
        self.times = np.array([int(row[0]) for row in samples])
        self.accel_times = np.array([int(row[0]) for row in samples if row[1]])
        self.accel, self.gyro, self.mag = (self._columns(samples, first) for first in (1, 4, 7))
        self.base = self._columns([row for row in rows if row[-1:] == ["base"]], 1)

    @staticmethod
    def _columns(rows, first):
        return np.array([[float(x) for x in row[first : first + 3]] for row in rows if row[first]])
