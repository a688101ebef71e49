"""The scorers' tables, on the public datasets."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow


# docs/fusion.md reports this miss. It is pinned, so that it cannot grow unseen.
MISSED = "BROAD inclination, smoothed 0.91x offline VQF"


@pytest.mark.parametrize(
    ("scorer", "tables", "verdict"),
    [
        ("score.py", "accuracy faults honesty", f"14 of 15 targets met; {MISSED}"),
        (
            "platforms.py",
            "platforms smoothed honesty speed-aided endurance stuck heading",
            "46 of 46 targets met",
        ),
    ],
    ids=["score", "platforms"],
)
def test_the_targets_that_are_met(root, shared, pytestconfig, scorer, tables, verdict):
    script, data = root / "Tests/Benchmarks/fusion" / scorer, shared / "accuracy/data"
    command = [sys.executable, script, "--data", data, *tables.split()]
    result = subprocess.run(command, capture_output=True, text=True)
    with pytestconfig.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled():
        print("", result.stdout + result.stderr, sep="\n")
    assert result.stdout.splitlines()[-1] == verdict


@pytest.mark.parametrize("name", ["compass.py", "axes.py"])
def test_the_other_benchmarks_keep_their_limits(root, shared, name):
    script = root / "Tests/Benchmarks/fusion" / name
    command = [sys.executable, script, "--data", shared / "accuracy/data"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_detectors_meet_their_targets(root, shared):
    command = [sys.executable, root / "Tests/Benchmarks/detectors/score.py"]
    result = subprocess.run([*command, shared / "accuracy/data/phones"], capture_output=True)
    assert result.returncode == 0, result.stdout + result.stderr
