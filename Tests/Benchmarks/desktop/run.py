"""otolith-desktop beside the real iio-sensor-proxy, each on a bus of its own, on one fake sensor.

Usage: run.py [OPTIONS FOR THE SERVICE]. Run scripts/setup ci and scripts/build first.
"""

import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[3]
sys.path.insert(0, str(ROOT / "Tests/Rig"))

from rig_desktop import Desktop, pose  # noqa: E402
from rig_tree import Tree  # noqa: E402

EDGES = ["normal", "left-up", "bottom-up", "right-up"]
TURNS, QUIET = 50, 20
random = np.random.default_rng(0)


def usage(program):
    """For each thread: seconds on a processor, and wake-ups."""
    tasks = Path(f"/proc/{program.process.pid}/task").glob("*/schedstat")
    return {path: np.array(path.read_text().split(), float)[[0, 2]] / [1e9, 1] for path in tasks}


def usage_in_quiet(programs):
    time.sleep(3)
    before = [usage(program) for program in programs]
    time.sleep(QUIET)
    return [
        sum(now - then.get(thread, 0) for thread, now in usage(program).items()) / QUIET
        for program, then in zip(programs, before, strict=True)
    ]


def delays(clients, angle):
    """Each turn is at once, after a rest of 2 to 2.7 s."""
    rows = []
    for turn in range(1, TURNS + 1):
        time.sleep(random.uniform(2, 2.7))
        angle[0], began = 90 * turn, time.monotonic()

        def wait(client, edge=EDGES[turn % 4], began=began):
            client.expect("AccelerometerOrientation", edge)
            return time.monotonic() - began

        with ThreadPoolExecutor() as pool:
            rows.append(list(pool.map(wait, clients)))
    return np.array(rows)


def measure(desktop):
    device, angle, stop = desktop.add("chip", "accel", ["accel"]), [0], threading.Event()

    def wobble():
        while not stop.wait(0.01):
            device.set(pose(angle[0], 20) + random.normal(0, 3, 3))

    feeder = threading.Thread(target=wobble)
    feeder.start()
    try:
        programs, clients = [desktop.start_proxy("3.0")], [desktop.client()]
        desktop.open_bus("other")
        programs.append(desktop.start(*sys.argv[1:]))
        clients.append(desktop.client())
        idle = usage_in_quiet(programs)
        for client in clients:
            client.call("ClaimAccelerometer")
        rest, times = usage_in_quiet(programs), delays(clients, angle)
    finally:
        stop.set()
        feeder.join()
    median, slowest = np.median(times, 0), times.max(0)
    for index, name in enumerate(["iio-sensor-proxy", "otolith-desktop"]):
        print(
            f"{name}: median {median[index]:.3f} s, slowest {slowest[index]:.3f} s; "
            f"{idle[index][1]:.1f} wake-ups a second unclaimed; "
            f"{rest[index][0]:.3%} of a core at rest"
        )
    print(
        f"median {median[1] / median[0]:.2f} (target 1.0) and "
        f"slowest {slowest[1] / slowest[0]:.2f} "
        "(target 0.7) of the proxy's; the other targets are no wake-up and 0.2%"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        tree = Tree(Path(folder))
        try:
            measure(Desktop(tree, ROOT / "build/prefix/bin/otolith-desktop"))
        finally:
            tree.close()
