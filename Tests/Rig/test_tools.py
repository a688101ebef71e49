"""otolith list, doctor and calibrate, and the list in C, Python and Swift."""

import json
import random
import re
import signal
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from rig_output import G
from rig_tree import URI

TURN = np.array([[0, 0, -1], [1, 0, 0], [0, -1, 0]])
SIDES = [(0, 1, 0), (0, 0, 1), (1, 0, 0), (0, -1, 0), (0, 0, -1), (-1, 0, 0)]
OFFSET, GAIN = np.array([0.3, -0.5, 0.2]), np.array([1.03, 0.97, 1.01])
BIAS, HARD_IRON = np.array([0.02, -0.01, 0.005]), np.array([30, -60, 15])
SOFT_IRON = np.array([[1.1, 0.05, 0], [0.05, 0.9, 0.02], [0, 0.02, 1]])


class Bench:
    """A badly mounted, noisy IMU that the test turns as a user would."""

    def __init__(self, tree, gain=1.0):
        scales = {"in_accel_scale": 0.001, "in_anglvel_scale": 0.0001, "in_magn_scale": 0.0001}
        kinds = "accel", "anglvel", "magn"
        self.device = tree.add("imu", kinds, sampling_frequency=100, **scales)
        self.up, self.gain, self.is_tumbling = SIDES[0], gain, False
        self.random = np.random.default_rng(1)
        self._read()
        self.device.feed(100, self._read)

    def _read(self):
        noise = self.random.normal
        up, field = np.array(self.up), np.array([0, -40, -25])
        if self.is_tumbling:
            turn = np.linalg.qr(noise(size=(3, 3)))[0] * self.random.choice([-1, 1], 3)
            turn *= np.linalg.det(turn)
            up, field = turn @ (0, 1, 0), turn @ field
        accel = self.gain * GAIN * (TURN.T @ up * G) + OFFSET + noise(0, 0.03, 3)
        mag = SOFT_IRON @ TURN.T @ field + HARD_IRON + noise(0, 0.3, 3)
        self.device.set(accel * 1000, raw=False)
        self.device.set((BIAS + noise(0, 0.002, 3)) * 10000, "anglvel", raw=False)
        self.device.set(mag * 100, "magn", raw=False)


def test_list_says_what_is_in_force_and_why(tree, tablet, otolith_tool):
    tablet["in_accel_sampling_frequency_available"] = "12.5 50"
    tree.add("accel_3d", label="accel-base")
    tree.add("broken").udev(ACCEL_MOUNT_MATRIX="1, 0")
    before = tablet.files()
    text = tree.run(otolith_tool, "list").stdout
    assert text.startswith("fake-accel (iio:device0, accel-display), the default")
    for line in [
        "±4 g, 50 Hz, offers 12.5 50",
        "0, 1, 0; -1, 0, 0; 0, 0, 1 (from the driver)",
        "inverted (from the driver)",
        "is malformed",
    ]:
        assert line in text
    display, broken, base = json.loads(tree.run(otolith_tool, "list", "--json").stdout)
    assert display["matrix"] == [[0, 1, 0], [-1, 0, 0], [0, 0, 1]]
    assert (display["sign"], display["sign_origin"]) == ("normal", "default")
    assert (base["location"], broken["matrix"], len(broken["warnings"])) == ("base", None, 1)
    assert tablet.files() == before

    script = "import dataclasses as d, json, otolith\n"
    script += "print(json.dumps([d.asdict(s) for s in otolith.list_sensors()]))"
    assert json.loads(tree.run(sys.executable, "-c", script).stdout) == [display, broken, base]


def test_list_of_a_machine_with_no_sensor_is_empty(tree, otolith_tool):
    assert tree.run(otolith_tool, "list", "--json").stdout == "[]\n"
    assert "demo" in tree.run(otolith_tool, "list").stdout
    assert tree.run(otolith_tool, "list", "demo").returncode == 2


@pytest.mark.parametrize("uri", [[], [URI]])
def test_the_c_example_lists_sensors(tree, tablet, build_c, uri):
    tree.serve()
    result = tree.run(build_c("bindings/c/list_sensors.c"), *uri)
    assert result.stdout == "fake-accel at 50 Hz, in the display\n"


def test_the_doctor_measures_rate_noise_and_gravity(tree, tablet, otolith_tool):
    tablet.feed(50, lambda: tablet.set([random.gauss(x, 3) for x in (-512, 0, 0)], raw=False))
    result = tree.run(otolith_tool, "doctor", "--duration=1.5")
    figures = dict(re.findall(r"^\w+ +(rate|noise|gravity) +([\d.]+)", result.stdout, re.MULTILINE))
    assert float(figures["rate"]) == pytest.approx(50, rel=0.25)
    assert float(figures["noise"]) == pytest.approx(3 * 0.019154, rel=0.25)
    assert float(figures["gravity"]) == pytest.approx(G, abs=0.05)
    assert "seems to be upright" in result.stdout and result.returncode == 0


def test_the_doctor_names_each_fix(tree, otolith_tool):
    result = tree.run(otolith_tool, "doctor")
    assert result.returncode == 1 and "dtoverlay" in result.stdout
    tree.add("chip").set((0, 100, 0))
    result = tree.run(otolith_tool, "doctor", "--duration=1")
    assert "triggers/hrtimer/otolith" in result.stdout
    assert re.search("problem +gravity.*scale", result.stdout) and result.returncode == 1


def test_calibrate_finds_everything_and_the_monitor_finds_it_again(tree, otolith_tool):
    bench = Bench(tree)
    calibrate = tree.start(otolith_tool, "calibrate", stdin=subprocess.PIPE)
    calibrate.expect("then press Enter")
    calibrate.process.stdin.write(b"\n")
    calibrate.process.stdin.flush()
    for number, side in enumerate(SIDES, 1):
        calibrate.expect(rf"\[{number}/6\]")
        bench.up = side
    calibrate.expect("Turn it slowly")
    bench.is_tumbling = True
    assert calibrate.wait() == 0, calibrate.errors.read_text()
    assert " ACCEL_MOUNT_MATRIX=0, 0, 1; -1, 0, 0; 0, -1, 0\n" in calibrate.text
    assert [file.name for file in (tree.folder / "config/otolith").iterdir()] == ["imu.calibration"]

    bench.up, bench.is_tumbling = (0, 0.6, 0.8), False
    host = tree.host()
    bench.device.wait_for_scans(80)
    samples = host.stop()
    assert_allclose(samples.accel[-50:].mean(0), np.array(bench.up) * G, atol=0.03)
    assert_allclose(samples.gyro[-50:].mean(0), 0, atol=0.0015)
    assert_allclose(samples.mag[-50:].mean(0), (0, -40, -25), atol=0.6)
    assert "(from the calibration)" in tree.run(otolith_tool, "list").stdout


def test_calibrating_one_part_keeps_the_others(tree, otolith_tool):
    Bench(tree)
    file = tree.folder / "mine"
    file.write_text("otolith-calibration 1\nsign = inverted\n")
    assert tree.run(otolith_tool, "calibrate", "--only=gyro", "--output=mine").returncode == 0
    assert "sign = inverted" in file.read_text() and "gyro_bias = 0.0" in file.read_text()


@pytest.mark.parametrize(
    ("gain", "option", "reason"),
    [
        (0.1, "--only=poses", "not about 9.81"),
        (1, "--only=mag", "directions are still missing"),
        (1, "--output=notes", "starts with the line"),
    ],
)
def test_calibrate_refuses_with_the_reason(tree, otolith_tool, gain, option, reason):
    Bench(tree, gain)
    (tree.folder / "notes").write_text("precious")
    result = tree.run(otolith_tool, "calibrate", "--timeout=1", option)
    assert result.returncode == 1 and reason in result.stderr
    assert (tree.folder / "notes").read_text() == "precious"
    assert not (tree.folder / "config").exists()


def test_an_interrupted_calibration_puts_the_sensor_back(tree, otolith_tool):
    device = Bench(tree).device
    calibrate = tree.start(otolith_tool, "calibrate", "--sensor-rate=200")
    calibrate.expect(r"\[1/6\]")
    calibrate.process.send_signal(signal.SIGINT)
    assert calibrate.wait() == 130
    assert (device["buffer/enable"], device["sampling_frequency"]) == ("0", "100")


def test_a_damaged_calibration_stops_the_monitor_from_starting(tree, tablet):
    file = tree.folder / "config/otolith/fake-accel-accel-display.calibration"
    file.parent.mkdir(parents=True)
    file.write_text("otolith-calibration 1\naccel_scale = 1, 1\n")
    tree.host().expect("^error.*fake-accel-accel-display.calibration: Line 2")
    tree.host("sensor.calibration=none").expect("^running")


@pytest.mark.parametrize(
    ("reading", "complaint"),
    [
        (lambda: (0, 0, 0), "problem +gravity.*exactly zero.*supply"),
        (lambda: (0, 30000 + random.gauss(0, 1), 0), "problem +gravity.*scale"),
        (lambda: (7, *(random.gauss(x, 9) for x in (981, 0))), "problem +noise.*x axis.*stuck"),
    ],
)
def test_the_doctor_tells_no_pose_from_a_broken_sensor(tree, otolith_tool, reading, complaint):
    device = tree.add("chip")
    device.feed(100, lambda: device.set(reading(), raw=False))
    result = tree.run(otolith_tool, "doctor", "--duration=1")
    assert re.search(complaint, result.stdout) and "seems to be" not in result.stdout
