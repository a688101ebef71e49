"""Real C programs against the installed release library."""

import functools

import pytest
from scenarios import SCENARIOS, run_scenario


@pytest.fixture(scope="module")
def built(build_c):
    return functools.cache(build_c)


@pytest.mark.parametrize(("program", "name"), SCENARIOS, ids=[name for _, name in SCENARIOS])
def test_scenario(built, program, name, tmp_path):
    run_scenario(built(program), name, tmp_path)


def test_dlclose_while_running(build_c, prefix, tmp_path):
    run_scenario(build_c("Tests/C/unload.c"), str(prefix / "lib/libotolith.so"), tmp_path)
