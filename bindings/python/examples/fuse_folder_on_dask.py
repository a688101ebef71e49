"""Fuses every log in a folder on a Dask cluster, and prints one line for each.

Usage: fuse_folder_on_dask.py FOLDER [SCHEDULER]

Without a scheduler's address it starts a cluster on this machine. The workers of another cluster
need Otolith, and the same path to the folder.
"""

import sys
from pathlib import Path

import numpy as np
from distributed import Client

import otolith


def summarise(path: Path) -> str:
    """Runs on a worker. Only the summary travels back."""
    try:
        log = otolith.read(path)
    except otolith.OtolithError as error:
        return f"not read: {error}"
    if not len(log):
        return "no samples"
    gravity = log.fuse(smooth=True).gravity
    lean = np.degrees(np.arccos(np.clip(gravity @ gravity[0], -1, 1)))
    return f"{log.t[-1]:.1f} s, leans up to {lean.max():.0f}° from its first pose"


if __name__ == "__main__":
    paths = sorted(Path(sys.argv[1]).resolve().iterdir())
    scheduler = sys.argv[2] if len(sys.argv) > 2 else None
    local = {} if scheduler else {"dashboard_address": None}
    with Client(scheduler, **local) as client:  # type: ignore[no-untyped-call]
        for path, summary in zip(paths, client.gather(client.map(summarise, paths)), strict=True):
            print(f"{path.name}: {summary}")
