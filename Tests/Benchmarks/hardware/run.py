"""Latency, CPU and endurance on the fake tree, beside a bare libiio loop.

Run scripts/build first.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PREFIX = HERE.parents[2] / "build/prefix"
sys.path.insert(0, str(HERE.parents[1] / "Rig"))

from rig_tree import Tree  # noqa: E402


def measure(folder: Path, reader: str, rate: int, seconds: int, events: str) -> dict[str, float]:
    tree = Tree(folder)
    try:
        tree.add("bench", sampling_frequency=rate)
        command = [*tree.enter, "./bench", reader, str(rate), str(seconds), events]
        result = subprocess.run(command, capture_output=True, text=True, check=True)
        return dict(json.loads(result.stdout))
    finally:
        tree.close()


def main(folder: Path) -> None:
    flags = [f"-I{PREFIX}/include", f"-L{PREFIX}/lib", f"-Wl,-rpath,{PREFIX}/lib", "-pthread"]
    build = ["cc", "-O2", "-Wall", "-Werror", str(HERE / "bench.c"), "-o", "bench", *flags]
    subprocess.run([*build, "-lotolith", "-liio"], cwd=folder, check=True)
    for reader in "libiio", "otolith":
        run = measure(folder, reader, 100, 20, "all")
        print(
            f"{reader}, every sample at 100 Hz: median {run['median']} µs, "
            f"99th percentile {run['p99']} µs, {run['cpu']}% of a core"
        )
    for mode in "tilt", "batched":
        run = measure(folder, "otolith", 100, 20, mode)
        print(f"otolith, {mode} at 100 Hz: {run['cpu']}% of a core")
    run = measure(folder, "otolith", 8000, 60, "all")
    print(
        f"otolith at 8 kHz: {run['received']} of {run['sent']} samples ({run['dropped']} found the "
        f"queue full), {run['cpu']}% of a core, memory grew by {run['growth']} KiB"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        main(Path(work))
