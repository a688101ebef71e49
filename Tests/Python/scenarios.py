"""Finds and runs the scenarios of the C test programs."""

import os
import re
import subprocess
from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parents[1] / "C").glob("*.c"))
SCENARIOS = [
    pytest.param(program, name, id=f"{program.stem}-{name}")
    for program in PROGRAMS
    for name in re.findall(r"SCENARIO\((\w+)\)", program.read_text())
]


def run_scenario(program, arguments, folder, timeout=180, **environment):
    """The program must reach its end, and neither it nor the library may print anything else."""
    if "locale" in arguments:
        subprocess.run(
            ["localedef", "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8"], check=True
        )
        environment["LOCPATH"] = str(folder)
    result = subprocess.run(
        [program, *arguments.split()],
        stdin=subprocess.DEVNULL,
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert (result.returncode, result.stdout, result.stderr) == (0, "done\n", ""), result.stderr
