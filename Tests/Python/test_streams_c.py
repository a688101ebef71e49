"""Streams from real C programs, against the installed release library."""

import functools
import re
from pathlib import Path

import pytest

from scenarios import run_scenario

SCENARIOS = [
    (program, name)
    for program in sorted((Path(__file__).parents[1] / "C").glob("streams*.c"))
    for name in re.findall(r"SCENARIO\((\w+)\)", program.read_text())
]


@pytest.fixture(scope="module")
def built(build_c):
    return functools.cache(build_c)


@pytest.mark.parametrize(("program", "name"), SCENARIOS, ids=[name for _, name in SCENARIOS])
def test_scenario(built, program, name, tmp_path):
    run_scenario(built(program), name, tmp_path)
