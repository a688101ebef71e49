"""The filter compiled by itself: as Embedded Swift, and in single precision."""

import re
import subprocess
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


ENTRY = """
@c public func entry(_ memory: UnsafeMutableRawPointer, _ input: UnsafeRawPointer) -> Double {
    let fusion = memory.initializeMemory(as: Fusion.self, to: Fusion())
    let samples = input.assumingMemoryBound(to: Sample.self)
    for index in 0..<1000 { fusion.pointee.update(samples[index]) }
    return fusion.pointee.deviceMotion.tiltError
}
"""


def test_it_is_embedded_swift_without_a_heap(tmp_path):
    """An OptionSet's array literal rules out -no-allocations, so this asks the linker."""
    entry, whole, used = (tmp_path / name for name in ("entry.swift", "whole.o", "used"))
    entry.write_text(ENTRY)
    embedded = ["-enable-experimental-feature", "Embedded", "-Xfrontend", "-function-sections"]
    command = [*alone.swiftc(tmp_path, single=True), *embedded, *alone.LIVE, entry]
    subprocess.run([*command, "-c", "-o", whole], check=True)
    link = ["ld", "--gc-sections", "-e", "entry", whole, "-o", used]
    missing = subprocess.run(link, capture_output=True, text=True).stderr
    needed = set(re.findall(r"undefined reference to .(\w+)", missing))
    maths = {"atan2f", "cosf", "remainderf", "sinf", "sqrtf"}
    others = {"memcpy", "memset", "__stack_chk_fail", "otolith_kernel_has_avx2"}
    assert {"sinf"} <= needed <= maths | others


# At 8000 Hz a block is a whole number of samples long, so that rounding decides where it ends.
@pytest.mark.parametrize("rate", [10, 100, 7900])
def test_single_precision_gives_the_same(single, rate):
    r = simulate(40, rate=rate, **in_hand())
    assert single.fuse(r.t, r.accel, r.gyro).gravity == pytest.approx(r.fuse().gravity, abs=1e-3)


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
