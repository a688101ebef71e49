"""The filter compiled by itself, in single precision."""

import sys
from pathlib import Path

import numpy as np
import pytest

from imu_simulator import in_hand, simulate

sys.path.append(str(Path(__file__).parents[1] / "Benchmarks/fusion"))
import alone  # noqa: E402

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def single():
    return alone.Filter(single=True)


@pytest.mark.parametrize("rate", [10, 100, 1000, 8000])
def test_single_precision_gives_the_same(single, rate):
    r = simulate(40, rate=rate, **in_hand())
    assert single.fuse(r.t, r.accel, r.gyro).gravity == pytest.approx(r.fuse().gravity, abs=1e-3)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_single_precision_scores_the_same(single, shared):
    import precision

    assert precision.agrees(shared / "accuracy/data", single)


@pytest.mark.release
def test_single_precision_is_sound_after_two_months_at_rest(single):
    hand = in_hand()
    resting = simulate(86400, lambda t: hand["pose"](0 * t), rate=10)
    moving = simulate(60, rate=50, **hand).rows(slice(1, None))
    fusion = single.Fusion()
    for day in range(60):
        motions = fusion.update_many(resting.t + 86400 * day, resting.accel, resting.gyro)
    assert np.sqrt(np.mean(resting.tilt_errors(motions) ** 2)) < 0.25
    assert 0.1 < motions.tilt_error.min() < motions.tilt_error.max() < 1
    motions = fusion.update_many(moving.t + resting.t[-1] + 86400 * 59, moving.accel, moving.gyro)
    assert moving.tilt_errors(motions)[moving.t > 10].max() < 1.5
