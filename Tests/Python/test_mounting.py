"""Axes, scales, ranges and calibrations: alike on every source, and never applied twice."""

import json
import pickle
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import otolith
from imu_simulator import G, in_hand, level, simulate
from log_files import columns, nine_axes, save, table

TRUE = simulate(30, **in_hand())
ODD = Rotation.from_euler("zx", [30, 90], degrees=True).as_matrix()
QUARTER = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])
CALIBRATION = otolith.Calibration(
    matrix=QUARTER, sign="inverted", accel_offset=(0.2, -0.1, 0.3), gyro_bias=(0.1, 0, -0.05)
)
# Each setting undone, from the last to the first.
RAW = TRUE.but(
    accel=(-TRUE.accel @ ODD @ QUARTER + CALIBRATION.accel_offset) / 10,
    gyro=(TRUE.gyro @ ODD @ QUARTER + CALIBRATION.gyro_bias) * [1, -1, 1] * 0.87,
    mag=(TRUE.mag @ ODD @ QUARTER)[:, [1, 0, 2]] * [1, 1, -1],
)


@pytest.fixture
def settings(tmp_path):
    CALIBRATION.save(tmp_path / "chip")
    return {
        "axes": "; ".join(",".join(map(repr, row)) for row in ODD.tolist()),
        **{"accel_scale": 10, "gyro_scale": 1 / 0.87, "gyro_axes": "x,-y,z", "mag_axes": "y,x,-z"},
        "calibration": tmp_path / "chip",
    }


def flags(settings):
    return [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]


def push(r, **settings):
    with otolith.Monitor("push", stall_timeout=3600, **settings) as monitor:
        monitor.start()
        for row in zip(r.t, r.accel, r.gyro, r.mag, strict=True):
            monitor.push(*row)
        return monitor.state.device_motion


def replay(source, **settings):
    with otolith.Monitor(source, **settings) as monitor:
        return list(monitor)[-1].state.device_motion


@pytest.mark.filterwarnings("error")
def test_every_source_gives_what_a_sound_sensor_does(cli, settings, tmp_path):
    expected, path = TRUE.fuse(9).attitude, nine_axes(tmp_path / "raw.csv", RAW)
    assert_allclose(RAW.fuse(9, **settings).attitude, expected, atol=1e-6)
    assert_allclose(otolith.read(path, **settings).fuse().attitude, expected, atol=1e-6)
    result = cli("fuse", path, *flags(settings))
    assert_allclose(columns(table(result), "qw", "qx", "qy", "qz"), expected, atol=1e-6)
    assert result.stderr == ""
    in_memory = otolith.Log(RAW.t, RAW.accel, RAW.gyro, RAW.mag)
    for motion in push(RAW, **settings), replay(path, **settings), replay(in_memory, **settings):
        assert_allclose(motion.attitude, expected[-1], atol=1e-6)
    smoothed = RAW.fuse(9, smooth=True, **settings | {"calibration": CALIBRATION, "axes": ODD})
    assert_allclose(smoothed.attitude, TRUE.fuse(9, smooth=True).attitude, atol=1e-6)


def test_a_recording_never_has_them_twice(cli, settings, tmp_path):
    live = push(RAW, record=tmp_path / "pushed.csv", **settings)
    cli("record", tmp_path / "pushed.csv", "--output", tmp_path / "copy.csv", *flags(settings))
    for path in tmp_path / "pushed.csv", tmp_path / "copy.csv":
        for again in {}, settings, {"gyro_axes": "x,-y,z"}:
            assert replay(path, **again) == live
    log = otolith.read(tmp_path / "copy.csv")
    assert set(log.applied) == set(settings)
    with pytest.raises(otolith.InvalidError, match="have had axes already"):
        log.fuse(axes=ODD)
    with pytest.raises(otolith.InvalidError, match="have had calibration already"):
        otolith.Monitor(log, calibration=CALIBRATION)


def test_a_setting_replaces_the_one_that_was_recorded(settings, tmp_path):
    push(RAW, record=tmp_path / "run.csv", **settings | {"gyro_axes": "z,x,y", "accel_scale": 9})
    log = otolith.read(tmp_path / "run.csv", gyro_axes="x,-y,z", accel_scale=10)
    assert_allclose(np.c_[log.accel, log.gyro], np.c_[TRUE.accel, TRUE.gyro], atol=1e-9)


def test_pushed_counts_take_units_and_ranges():
    counts = TRUE.but(accel=-TRUE.accel / G * 16384, gyro=np.degrees(TRUE.gyro) * 131)
    units = {"accel_unit": "g/16384", "gyro_unit": "deg/s/131", "accel_sign": "inverted"}
    assert_allclose(push(counts, **units).attitude, TRUE.fuse(9).attitude[-1], atol=1e-6)
    assert_allclose(counts.fuse(9, **units).attitude, TRUE.fuse(9).attitude, atol=1e-6)
    assert otolith.Flags.CLIPPED in push(counts, **units, gyro_range=0.1).flags
    assert otolith.Flags.HAS_MAG not in push(counts, **units, mag_range=10).flags


def test_a_filter_is_pickled_with_its_calibration(settings):
    fusion = otolith.Fusion(**settings)
    settings["calibration"].unlink()
    twin = otolith.Fusion()
    twin.__setstate__(pickle.loads(pickle.dumps(fusion.__getstate__())) | {"content": b""})
    assert TRUE.tilt_errors(twin.update_many(RAW.t, RAW.accel, RAW.gyro))[1000:].max() < 1.5


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({"axes": "x,y"}, "like y,-x,z"),
        ({"axes": "x,-y,z"}, "mirror image belongs in accel_axes"),
        ({"gyro_axes": "x,x,z"}, "gyro_axes must be"),
        ({"mag_axes": 2 * np.eye(3)}, "mag_axes must be"),
        ({"accel_scale": 0}, "accel_scale must be"),
        ({"body": "ned"}, "screen, flu, frd"),
        ({"sensor_matrix": QUARTER}, "Set axes"),
    ],
)
def test_a_bad_setting_says_what_is_wanted(setting, words):
    with pytest.raises(otolith.InvalidError, match=words):
        otolith.Monitor("push", **setting)


@pytest.mark.parametrize(
    ("body", "frame", "from_frd"), [("frd", "ned", (1, 1, 1)), ("flu", "nwu", (1, -1, -1))]
)
@pytest.mark.parametrize("angles", [(0, 0, 0), (20, 10, 135), (-40, -30, -70)])
@pytest.mark.parametrize("axes", [6, 9])
def test_a_body_has_its_own_angles_and_the_heading_of_its_nose(
    cli, tmp_path, body, frame, from_frd, angles, axes
):
    roll, pitch, yaw = angles
    ned = Rotation.from_euler("ZYX", [yaw, pitch, roll], degrees=True).as_matrix()
    enu = Rotation.from_matrix(np.array([[0, 1, 0], [1, 0, 0], [0, 0, -1]]) @ ned * from_frd)
    r = simulate(5, lambda t: level(t) * enu)
    motions = r.fuse(axes, body=body)
    found = otolith.to_euler_angles(motions.attitude[-1], frame) * from_frd
    assert found[:2] == pytest.approx([roll, pitch], abs=0.5)
    if axes == 9 or angles == (0, 0, 0):
        assert found[2] == pytest.approx(yaw, abs=1.5)
    assert (motions.heading[-1] - found[2] + 180) % 360 == pytest.approx(180, abs=1e-6)
    if axes == 9:
        rows = table(cli("fuse", nine_axes(tmp_path / "log.csv", r), "--body", body))
        assert_allclose(rows["heading"][100:], motions.heading[100:], atol=1e-3)


FAULTS = [
    ("gyro", [[1, 0, 0], [0, -1, 0], [0, 0, 1]], "--gyro-axes x,-y,z"),
    ("gyro", [[0, 0, 1], [1, 0, 0], [0, 1, 0]], "--gyro-axes y,z,x"),
    ("gyro", 0.87 * np.eye(3), r"1[1-5]% too low.*--gyro-scale 1\.1[3-7]"),
    ("mag", [[0, 1, 0], [1, 0, 0], [0, 0, -1]], "--mag-axes y,x,-z"),
    ("mag", [[1, 0, 0], [0, 1, 0], [0, 0, -1]], "--mag-axes x,y,-z"),
]


@pytest.mark.parametrize(("sensor", "matrix", "cure"), FAULTS)
@pytest.mark.parametrize("mounting", [{}, {"axes": ODD}])
def test_a_sensor_that_disagrees_is_named_with_its_cure(tmp_path, sensor, matrix, cure, mounting):
    r = TRUE.but(**{sensor: getattr(TRUE, sensor) @ np.transpose(matrix)})
    with pytest.warns(UserWarning, match=cure):
        r.fuse(9, **mounting)
    with pytest.warns(otolith.LogWarning, match=cure):
        otolith.read(nine_axes(tmp_path / "log.csv", r), **mounting)
    with otolith.Monitor(tmp_path / "log.csv", **mounting) as monitor:
        *live, last = (event for event in monitor if event.kind == "status")
    for event in live[-1], last:
        assert re.search(cure, event.text)


@pytest.mark.parametrize("scale", [0.87, 1, 1.12])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_scale_is_found_in_fast_tumbling_with_a_bias(recwarn, seed, scale):
    def pose(t):
        return Rotation.from_rotvec(np.outer(t, [3, 1, 0])) * in_hand(seed)["pose"](2 * t)

    r = simulate(90, pose, in_hand(seed)["push"], rate=200)
    r.but(gyro=r.gyro * scale + np.radians([2, -3, 2])).fuse()
    advice = [float(x) for w in recwarn for x in re.findall(r"-scale ([\d.]+)", str(w.message))]
    assert advice == pytest.approx([1 / scale] * (scale != 1), rel=0.03)
    assert len(recwarn) == len(advice)


def test_the_cure_counts_the_settings_in_force():
    with pytest.warns(UserWarning, match="--gyro-axes x,y,z"):
        TRUE.fuse(gyro_axes="y,x,z")
    with pytest.warns(UserWarning, match=r"5[678] times too high.*--gyro-scale (0\.9[89]|1\.0)"):
        TRUE.fuse(gyro_scale=np.degrees(1))


def test_the_awkward_log(cli, shared):
    path = shared / "logs/awkward/gyro-axis-reversed.csv"
    assert "--gyro-axes x,-y,z" in cli("fuse", path).stderr
    assert "--gyro-axes x,-y,z" in cli("inspect", path).stdout
    assert cli("fuse", path, "--gyro-axes=x,-y,z").stderr == ""


def test_a_log_that_reads_ten_times_too_low(cli, tmp_path):
    header = "t,accel_x [m/s2],accel_y [m/s2],accel_z [m/s2]"
    path = save(tmp_path / "low.csv", header, TRUE.t, TRUE.accel / 10)
    assert_allclose(otolith.read(path, accel_scale=10).accel, TRUE.accel)
    events = map(json.loads, cli("watch", path, "--json", "--accel-unit=m/s2").stdout.splitlines())
    assert any(e.get("status") == "stalled" and "accel_scale" in e["text"] for e in events)
