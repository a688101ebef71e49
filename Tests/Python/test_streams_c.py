"""Streams from real C programs, against the installed release library."""

import re
from pathlib import Path

import pytest

from scenarios import run_scenario

SCENARIOS = [
    (program, name)
    for program in sorted((Path(__file__).parents[1] / "C").glob("streams*.c"))
    for name in re.findall(r"SCENARIO\((\w+)\)", program.read_text())
]


@pytest.mark.parametrize(("program", "name"), SCENARIOS, ids=[name for _, name in SCENARIOS])
def test_scenario(build_c, program, name, tmp_path):
    run_scenario(build_c(program), name, tmp_path)
