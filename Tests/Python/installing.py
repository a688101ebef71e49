"""What the tests of the packages share."""

import re
import shutil
import subprocess
from pathlib import Path

WATCH_C = "bindings/c/watch_tilt.c"
WATCH_PYTHON = "bindings/python/examples/watch_tilt.py"
EXPECTED = "0.250 s  The device is tilted up\n"
# The checkout's own package and library must not be found.
UNSET = ["env", "-u", "PYTHONPATH", "-u", "OTOLITH_LIBRARY"]


def run(*command, **options):
    result = subprocess.run([*UNSET, *command], capture_output=True, text=True, **options)
    assert result.returncode == 0, (result.stdout + result.stderr)[-3000:]
    return result.stdout


def libraries_of(*programs):
    return {Path(path) for path in re.findall(r"(/\S+) \(0x", run("ldd", *programs))}


def copy_into(root, *files):
    for file in files:
        target = root / file.relative_to("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, target)


def run_in(root, *command, environment=()):
    """Runs a command where nothing exists but what is under `root`."""
    assert not list(root.rglob("*swift*"))
    return run(*environment, "unshare", "--map-root-user", f"--root={root}", *command)
