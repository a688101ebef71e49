"""The calibration's solvers from Python, on recorded arrays."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import otolith
from imu_simulator import in_hand, simulate, with_iron
from log_files import save

G = 9.80665
SIDES = np.array([(0, 1, 0), (0, 0, 1), (1, 0, 0), (0, -1, 0), (0, 0, -1), (-1, 0, 0)])
TURN = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])
OFFSET, GAIN, BIAS = (0.3, -0.2, 0.5), (1.02, 0.97, 1), (0.01, -0.02, 0.03)


@pytest.fixture
def noise():
    return np.random.default_rng(3).normal


@pytest.fixture
def rests(noise):
    return [-side @ TURN * G * GAIN + OFFSET + noise(0, 0.04, (120, 3)) for side in SIDES]


def test_everything_is_fitted_saved_and_applied(rests, noise, tmp_path):
    field = noise(size=(300, 3))
    field *= 48 / np.linalg.norm(field, axis=1, keepdims=True)
    mag = field @ TURN * (1.1, 1 / 1.1, 1) + (40, -90, 5)
    found = otolith.Calibration()
    assert 0 < found.fit_accel(np.asfortranarray(np.vstack(rests), np.float32)) < 0.1
    assert found.fit_mounting(rests[0], rests[1][:7].tolist(), rests[2].mean(0)) < 1
    found.fit_gyro(BIAS + noise(0, 0.002, (200, 3)))
    found.fit_mag(mag)
    assert found.sign == "inverted" and np.array_equal(found.matrix, TURN)

    found.save(tmp_path / "chip")
    assert otolith.Calibration.load(tmp_path / "chip") == found
    accel, gyro, corrected = found.apply(rests[0], [BIAS], mag)
    assert_allclose(accel.mean(0), (0, G, 0), atol=0.02)
    assert_allclose(gyro, 0, atol=0.001)
    assert_allclose(corrected, field, atol=0.05)
    assert found.apply(mag=mag)[:2] == (None, None)


def test_format_1_stays_readable(root):
    stored = otolith.Calibration.load(root / "Tests/Data/calibration-format-1.txt")
    assert stored == otolith.Calibration(
        matrix=((0, 1, 0), (-1, 0, 0), (0, 0, 1)),
        sign="inverted",
        accel_offset=(0.1, -0.25, 1e-7),
        accel_scale=(1, 0.98, 1.02),
        gyro_bias=(0.001, 0, -0.02),
        hard_iron=(-120.5, 3, 44),
        soft_iron=((1.1, 0.01, 0), (0.01, 0.9, 0), (0, 0, 1)),
    )


def test_a_refusal_says_why_and_changes_nothing(rests):
    kept = otolith.Calibration(gyro_bias=BIAS)
    with pytest.raises(otolith.DataError, match="never rested with gravity along"):
        kept.fit_accel(np.vstack(rests[:5]))
    for wrong in "text", np.zeros((3, 100)), [[1, 2], [3]], None:
        with pytest.raises(otolith.InvalidError, match="gyro must be"):
            kept.fit_gyro(wrong)
    with pytest.raises(otolith.InvalidError, match="as many"):
        kept.fit_mag(rests[0], rests[1][:5])
    assert kept == otolith.Calibration(gyro_bias=BIAS)


@pytest.mark.parametrize(
    "part", [{"sign": 1}, {"matrix": (1, 0, 0)}, {"gyro_bias": (0, 0, np.nan)}], ids=str
)
def test_a_nonsense_part_is_never_saved(part, tmp_path):
    with pytest.raises(otolith.InvalidError, match=next(iter(part))):
        otolith.Calibration(**part).save(tmp_path / "chip")
    assert not list(tmp_path.iterdir())


def test_the_example_calibrates_from_a_log(root, rests, noise, tmp_path):
    accel = np.vstack(rests)
    table = np.c_[np.arange(len(accel)) / 100, accel, BIAS + noise(0, 0.002, accel.shape)]
    np.savetxt(
        tmp_path / "log.csv", table, delimiter=",", header="t,ax,ay,az,gx,gy,gz", comments=""
    )
    script = root / "bindings/python/examples/calibrate_from_log.py"
    subprocess.run([sys.executable, script, "log.csv", "chip"], cwd=tmp_path, check=True)
    found = otolith.Calibration.load(tmp_path / "chip")
    assert_allclose(found.accel_offset, OFFSET, atol=0.02)
    assert_allclose(found.gyro_bias, BIAS, atol=0.001)


@pytest.mark.parametrize("degrees", [5, 30, 45])
def test_a_board_at_an_odd_angle_gets_its_real_rotation(noise, degrees):
    turn = Rotation.from_euler("z", degrees, degrees=True).as_matrix() @ TURN
    found = otolith.Calibration()
    assert (
        found.fit_mounting(*(side @ turn * G + noise(0, 0.04, (120, 3)) for side in SIDES[:3])) < 1
    )
    assert found.sign == "normal"
    assert_allclose(found.matrix, turn, atol=0.002)


def test_the_tool_calibrates_from_a_log(cli, rests, noise, tmp_path):
    hand = with_iron(simulate(60, **in_hand()))
    accel = np.vstack([*(np.tile(rest, (2, 1)) for rest in rests), -hand.accel * GAIN + OFFSET])
    still = len(accel) - len(hand.t)
    gyro = np.vstack([BIAS + noise(0, 0.002, (still, 3)), hand.gyro])
    mag = np.vstack([np.full((still, 3), np.nan), hand.mag])
    header, t = "t,ax,ay,az,gx,gy,gz,mx,my,mz", np.arange(len(accel)) / 100
    path = save(tmp_path / "log.csv", header, t, accel, gyro, mag)
    printed = cli("calibrate", path).stdout
    cli("calibrate", path, "--mounting", "--output", tmp_path / "chip")
    found = otolith.Calibration.load(tmp_path / "chip")
    assert found.sign == "inverted" and np.array_equal(found.matrix, TURN)
    assert_allclose(found.accel_offset, OFFSET, atol=0.02)
    assert_allclose(found.gyro_bias, BIAS, atol=0.001)
    assert_allclose(found.hard_iron, (120, -380, 150), atol=1)
    assert printed.startswith("otolith-calibration 1") and "matrix" not in printed


def test_a_log_that_reveals_nothing_saves_nothing(cli, flat, tmp_path):
    result = cli("calibrate", flat, "--output", tmp_path / "chip", check=False)
    assert result.returncode == 1 and "six sides" in result.stderr
    assert not (tmp_path / "chip").exists()
