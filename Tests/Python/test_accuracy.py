"""The scorers' tables, on the public datasets."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("scorer", "tables", "count"),
    [
        ("score.py", "accuracy faults honesty", 15),
        ("platforms.py", "platforms smoothed honesty speed-aided endurance stuck", 42),
    ],
)
def test_every_target_is_met(root, shared, pytestconfig, scorer, tables, count):
    script, data = root / "Tests/Benchmarks/fusion" / scorer, shared / "accuracy/data"
    command = [sys.executable, script, "--data", data, *tables.split()]
    result = subprocess.run(command, capture_output=True, text=True)
    with pytestconfig.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled():
        print("", result.stdout + result.stderr, sep="\n")
    assert result.stdout.splitlines()[-1] == f"{count} of {count} targets met"
