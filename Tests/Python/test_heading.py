"""The compass with iron in the device, its claim, and where the heading counts from."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

import otolith
from imu_simulator import Z, boat, in_hand, level, simulate, turning, waves, with_iron
from log_files import columns, nine_axes, table

HAND = simulate(90, **in_hand(3))


def assert_honest(r, motions):
    assert np.mean(r.heading_errors(motions) > 2 * motions.heading_error + 0.5) < 0.15


@pytest.mark.parametrize("unit", [1, 0.01, 1000])
def test_iron_is_learnt_in_any_unit_and_never_reaches_the_tilt(unit):
    r = with_iron(HAND)
    motions = r.but(mag=r.mag * unit).fuse(9)
    assert r.heading_errors(motions)[2000:].max() < 3
    assert motions.heading_error[0] == 180 and motions.heading_error[2000:].max() < 5
    assert_honest(r, motions)
    assert_allclose(motions.gravity, r.fuse(6).gravity, atol=1e-9)


def test_smoothing_knows_the_iron_from_the_start():
    r = with_iron(HAND)
    motions = r.fuse(9, smooth=True)
    assert r.heading_errors(motions)[100:].max() < 3 and motions.heading_error[100:].max() < 5


@pytest.mark.parametrize("rate", [3, -10, 30])
@pytest.mark.parametrize("hard", [(15, -10, 20), (120, -380, 150)])
def test_flat_turns_are_enough(rate, hard):
    r = with_iron(simulate(720 / abs(rate) + 60, boat(rate), rate=50), hard)
    motions = r.fuse(9)
    assert r.heading_errors(motions)[-1500:].max() < 3


def test_a_case_with_a_magnet_is_noticed():
    r = with_iron(HAND)
    r = r.but(mag=r.mag + np.outer(r.t > 40, (30, 20, -45)))
    motions = r.fuse(9)
    assert r.heading_errors(motions)[6500:].max() < 3
    assert_honest(r, motions)


def test_north_is_unknown_until_the_device_has_turned(cli, tmp_path):
    r = with_iron(simulate(1200, rate=25))
    with pytest.warns(UserWarning, match="heading may be far off"):
        assert r.fuse(9).heading_error.min() > 60
    assert_array_equal(r.fuse(6).heading_error, 180)
    result = cli("fuse", nine_axes(tmp_path / "still.csv", r))
    assert "heading may be far off" in result.stderr and table(result)["heading_error"].min() > 60


@pytest.mark.parametrize("sway", [0, 0.005, 0.05])
def test_a_true_field_stays_true_while_the_device_barely_turns(sway):
    def pose(t):
        return Rotation.from_rotvec(waves(t, sway, 0.2, 1, 1))

    r = simulate(1800, pose, lambda t: waves(t, 0.2, 0.2, 2, 2), rate=25)
    assert r.heading_errors(r.fuse(9))[1500:].max() < 2


def test_a_calibration_gives_north_at_rest():
    r = simulate(5, turning(Z, lambda t: 0 * t - 70))
    calibration = otolith.Calibration(hard_iron=(100, 50, -20))
    motions = r.but(mag=r.mag + calibration.hard_iron).fuse(9, calibration=calibration)
    assert motions.heading[-1] == pytest.approx(70, abs=1) and motions.heading_error[-1] < 6


@pytest.mark.parametrize("smooth", [False, True])
def test_declination_and_a_zero(smooth):
    r = simulate(8, turning(Z, lambda t: -70 - 10 * np.clip(t - 3, 0, 3)))
    assert r.fuse(9, smooth=smooth, declination=-12).heading[-1] == pytest.approx(88, abs=1.5)
    zeroed = r.fuse(9, smooth=smooth, zero_heading=True, declination=-12).heading
    assert zeroed[-1] == pytest.approx(30, abs=2.5)


def test_the_heading_is_zeroed_on_request_and_replays_so(tmp_path):
    r = simulate(12, turning(Z, lambda t: -70 - 10 * np.clip(t - 6, 0, 3)))
    fusion = otolith.Fusion()
    with otolith.Monitor("push", stall_timeout=3600, record=tmp_path / "run.csv") as monitor:
        monitor.start()
        for index, row in enumerate(zip(r.t, r.accel, r.gyro, r.mag, strict=True)):
            monitor.push(*row)
            fusion.update(*row)
            if index == 500:
                monitor.zero_heading()
                fusion.zero_heading()
        live = monitor.state.device_motion
    assert live == fusion.device_motion and live.heading == pytest.approx(30, abs=1.5)
    with otolith.Monitor(tmp_path / "run.csv") as monitor:
        assert list(monitor)[-1].state.device_motion == live


def test_the_claim_reaches_every_output(cli, tmp_path):
    path = nine_axes(tmp_path / "log.csv", HAND.rows(slice(2000)))
    motions = otolith.read(path).fuse()
    assert_allclose(table(cli("fuse", path))["heading_error"], motions.heading_error, atol=1e-4)
    assert_array_equal(otolith.to_dataframe(motions)["heading_error"], motions.heading_error)
    lines = cli("watch", path, "--json", "--detect=device-motion").stdout.splitlines()
    assert json.loads(lines[-2])["heading_error"] == pytest.approx(motions.heading_error[-1], 0.1)


def test_an_attitude_relative_to_another(cli, tmp_path):
    start = Rotation.from_euler("zx", [50, 40], degrees=True)
    r = simulate(8, lambda t: start * turning(Z, lambda t: 10 * np.clip(t - 3, 0, 3))(t))
    attitudes = r.fuse(9).attitude
    relative = otolith.relative_to(attitudes, attitudes[250])
    assert otolith.to_euler_angles(relative[-1]) == pytest.approx([0, 0, 30], abs=1)
    path, reference = nine_axes(tmp_path / "log.csv", r), ",".join(map(str, attitudes[250]))
    rows = table(cli("fuse", path, "--relative-to", reference))
    assert_allclose(columns(rows, "qw", "qx", "qy", "qz"), relative, atol=1e-6)
    assert table(cli("fuse", path, "--relative-to=first"))["qw"][0] == 1
    assert "qw,qx,qy,qz" in cli("fuse", path, "--relative-to=1,2", check=False).stderr


@pytest.mark.parametrize("has_accel", [True, False])
def test_a_fit_of_flat_turns_says_what_is_unknown(has_accel, recwarn):
    clean = simulate(120, boat(6), rate=25)
    r, found = with_iron(clean), otolith.Calibration()
    found.fit_mag(r.mag, r.accel if has_accel else None)
    assert has_accel or "remains unknown to ±" in str(recwarn.pop().message)
    field = r.truth.apply(found.apply(mag=r.mag)[2]).reshape(-1, 10, 3).mean(1)
    errors = np.degrees(np.arctan2(field[:, 0], field[:, 1]))
    assert np.sqrt(np.mean(errors**2)) < (1.5 if has_accel else 3)


@pytest.mark.parametrize("pose", [level, boat(10, roll=0)])
def test_a_fit_asks_for_no_more_motion_than_it_needs(pose):
    r = with_iron(simulate(80, pose, rate=25))
    with pytest.raises(otolith.DataError, match="full circle, and rock or tilt it by 15°"):
        otolith.Calibration().fit_mag(r.mag, r.accel)


@pytest.mark.filterwarnings("ignore:The hard iron")
def test_a_fit_accepts_real_walks(shared):
    paths = sorted(shared.glob("accuracy/data/nexus5/*_NoDist_*.npz"))
    assert len(paths) == 5
    for path in paths:
        r, found = np.load(path), otolith.Calibration()
        found.fit_mag(r["mag_raw"], r["accel"])
        android = np.median(r["mag_raw"] - r["mag"], axis=0)
        assert np.linalg.norm(found.hard_iron - android) < 12, path
