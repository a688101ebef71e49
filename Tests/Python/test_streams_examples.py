"""One detector, built from streams in three languages, gives the same events in each."""

import math
import random
import re
import subprocess
import sys

import pytest

# When the device is turned face down, and for how many seconds. The short ones do not count.
TURNS = [(2, 3), (8, 0.2), (12, 2), (17, 0.25), (20, 2.5)]
RATE, RAMP = 200, 0.1


def write_turns(path):
    """Half turns about the x axis, with noise."""
    noise = random.Random(1)

    def angle(t):
        ramps = (min(t - start, start + length - t) / RAMP for start, length in TURNS)
        return math.pi * min(max(*ramps, 0), 1)

    rows = ["t,ax,ay,az,gx,gy,gz"]
    for t in (step / RATE for step in range(26 * RATE)):
        accel = 0, 9.81 * math.sin(angle(t)), 9.81 * math.cos(angle(t))
        gyro = (angle(t) - angle(t - 1 / RATE)) * RATE, 0, 0
        readings = [a + noise.gauss(0, 0.05) for a in accel] + [
            g + noise.gauss(0, 0.003) for g in gyro
        ]
        rows.append(",".join(map(str, [t, *readings])))
    path.write_text("\n".join(rows))


def test_the_three_examples_agree_and_are_right(root, build_c, build_swift, tmp_path):
    write_turns(tmp_path / "turns.csv")
    commands = [
        [build_swift("CountFlips")],
        [build_c("bindings/c/count_flips.c")],
        [sys.executable, root / "bindings/python/examples/count_flips.py"],
    ]
    swift, c, python = (
        subprocess.check_output([*command, tmp_path / "turns.csv"], text=True, timeout=120)
        for command in commands
    )
    assert c == swift and python == swift
    flips = re.findall(r"(\S+) s  flip (\d+)", swift)
    assert [int(number) for _, number in flips] == [1, 2, 3]
    assert [float(time) for time, _ in flips] == pytest.approx([2.07, 12.07, 20.07], abs=0.05)


def test_the_view_model_prints_what_its_comments_say(build_swift):
    output = subprocess.check_output([build_swift("SearchModel")], text=True, timeout=120)
    assert output == '["tilt"]\ntick\ntick\n'
