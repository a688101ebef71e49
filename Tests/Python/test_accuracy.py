"""The fusion scorer's tables, on the public datasets."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

MISSED = "BROAD inclination, smoothed"


@pytest.fixture(scope="module")
def rows(root, shared, pytestconfig):
    scorer = [sys.executable, root / "Tests/Benchmarks/fusion/score.py"]
    command = [*scorer, "--data", shared / "accuracy/data", "accuracy", "faults", "honesty"]
    result = subprocess.run(command, capture_output=True, text=True)
    with pytestconfig.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled():
        print("", result.stdout + result.stderr, sep="\n")
    return [row for row in result.stdout.splitlines() if row.endswith(("ok", "MISSED"))]


def test_every_other_target_is_met(rows):
    assert len(rows) == 15
    assert [row for row in rows if row.endswith("MISSED") and not row.startswith(MISSED)] == []


def test_smoothed_inclination(rows):
    (row,) = [row for row in rows if row.startswith(MISSED)]
    ratio = float(row.split("ratio")[1].split()[0])
    assert ratio <= 0.92, "it has become worse than docs/fusion.md says"
    if row.endswith("MISSED"):
        pytest.xfail(f"it is {ratio} of offline VQF's error, and the target is 0.90")
