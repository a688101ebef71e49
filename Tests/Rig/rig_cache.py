"""Packages that the tests fetch once, and keep between runs."""

import fcntl
import os
import shutil
import subprocess
import tempfile
import zlib
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "otolith"
FOLDER = "{folder}"


def fetched(name, *command):
    """The folder that a command fills, given it as FOLDER. Another command fetches afresh."""
    # The program's own path differs between checkouts.
    recipe = repr([Path(command[0]).name, *command[1:]])
    folder = CACHE / f"{name}-{zlib.crc32(recipe.encode()):08x}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock, tempfile.TemporaryDirectory() as work:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            arguments = [folder if word == FOLDER else word for word in command]
            subprocess.run(arguments, cwd=work, check=True)
            (folder / "complete").touch()
    return folder
