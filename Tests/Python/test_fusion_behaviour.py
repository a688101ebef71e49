"""What the filter does with simulated machines, vehicles, hands and faults. Angles are degrees."""

import numpy as np
import pytest

from imu_simulator import G, X, Y, Z, along, in_hand, shaking, simulate, turning, waves
from otolith import Flags

SLANT = (X + Z) / np.sqrt(2)


def worst(r, after=0.0, before=np.inf, axes=6, **options):
    return r.tilt_errors(r.fuse(axes, **options))[(r.t >= after) & (r.t < before)].max()


def has(motions, flag):
    return motions.flags & flag != 0


def between(r, start, end):
    return (r.t >= start) & (r.t < end)


def without(readings, rows):
    return np.where(rows[:, None], np.nan, readings)


@pytest.mark.parametrize("axis", [X, SLANT])
@pytest.mark.parametrize("start", [0, 10])
class TestLevelMachine:
    def test_vibration(self, axis, start):
        assert worst(simulate(40, push=shaking(axis, 1, 23, start)), after=1) < 1

    def test_clipped_vibration_is_flagged_and_harmless(self, axis, start):
        r = simulate(40, push=shaking(axis, 2.5, 23, start))
        r = r.but(accel=r.accel.clip(-2 * G, 2 * G))
        motions = r.fuse()
        assert worst(r, after=1) < 1
        assert has(motions, Flags.CLIPPED)[r.t > start + 1].all()
        assert not has(motions, Flags.CLIPPED)[r.t < start].any()
        assert motions.tilt_error[r.t > 12].max() < 2

    def test_aliased_vibration_is_withstood_or_admitted(self, axis, start):
        r = simulate(180, push=shaking(axis, 0.5, 99.95, start))
        motions = r.fuse()
        errors = r.tilt_errors(motions)
        assert ((errors < 8) | (errors < 2 * motions.tilt_error)).all()


def test_a_tip_under_vibration_is_followed_without_lag():
    r = simulate(20, turning(X, lambda t: 30 * np.clip(t - 10, 0, 2)), shaking(Y, 0.5, 23))
    assert worst(r, after=1) < 1


@pytest.mark.parametrize("rate", [0.05, 0.8, 3])
def test_a_slow_steady_tilt_is_followed_and_not_taken_for_bias(rate):
    r = simulate(120, turning(X, lambda t: rate * t), bias=(0, 0, 0))
    assert worst(r) < 0.6
    assert abs(np.degrees(r.fuse().gyro_bias[-1, 0])) < 0.03


def test_a_turntable_that_starts_later_is_not_taken_for_bias():
    r = simulate(70, turning(Z, lambda t: 2 * np.clip(t - 10, 0, None)))
    motions = r.fuse()
    assert r.total_errors(motions).max() < 2
    assert not has(motions, Flags.AT_REST)[r.t > 11].any()


def test_a_turn_taken_for_bias_is_unlearnt_when_it_stops():
    r = simulate(35, turning(Z, lambda t: 5 * np.clip(t, -1, 30)))
    assert np.degrees(r.fuse().gyro_bias[-1]) == pytest.approx([0.3, -0.2, 0.25], abs=0.1)


@pytest.mark.parametrize("noise", [0, 1])
def test_a_bias_at_rest_is_learnt_within_seconds(noise):
    r = simulate(10, bias=(5, 5, 5), noise=noise)
    motions = r.fuse()
    assert worst(r) < 6 and worst(r, after=3) < 1
    assert np.degrees(motions.gyro_bias[-1]) == pytest.approx([5, 5, 5], abs=0.1)
    assert abs(np.degrees(motions.rotation_rate[-100:].mean(0))).max() < 0.1
    assert has(motions, Flags.AT_REST)[-1] and not has(motions, Flags.CONVERGING)[-1]


@pytest.mark.parametrize("movement", [{}, in_hand(), {"push": shaking(X, 1, 23)}])
def test_the_largest_bias_is_learnt(movement):
    r = simulate(90, bias=(10, -10, 10), **movement)
    assert np.degrees(r.fuse().gyro_bias[-1]) == pytest.approx([10, -10, 10], abs=0.2)
    assert worst(r, after=60) < 1


@pytest.mark.parametrize("bias", [(20, 0, 0), (0, -20, 0), (0, 0, 20), (20, -20, 20)])
def test_twenty_degrees_a_second_are_learnt_at_rest(bias):
    r = simulate(20, bias=bias)
    motions = r.fuse()
    assert np.degrees(motions.gyro_bias[-1]) == pytest.approx(bias, abs=0.1)
    assert worst(r, after=5) < 1 and not has(motions, Flags.BIAS_TOO_LARGE).any()


@pytest.mark.parametrize("bias", [(40, 0, 0), (0, 0, -40), (200, 100, 0)])
def test_a_larger_bias_is_told_of_and_leaves_the_tilt_right(bias):
    r = simulate(20, bias=bias)
    with pytest.warns(UserWarning, match="too large to be a bias"):
        assert has(r.fuse(), Flags.BIAS_TOO_LARGE)[r.t > 2].all()
        assert worst(r, after=2) < 1


def test_a_bias_that_jumps_is_learnt_again():
    r = simulate(30)
    assert worst(r.but(gyro=r.gyro + np.outer(r.t > 10, np.radians([5, 0, 5]))), after=15) < 1


@pytest.mark.parametrize("sensor", [{}, {"noise": 0, "bias": 0}, {"noise": 5}, {"rate": 10}])
@pytest.mark.parametrize(
    ("g", "start", "length", "ramp"),
    [(0.3, 20, 10, 0), (0.3, 2, 4, 0), (0.3, 20, 10, 5), (0.1, 20, 20, 0), (0.8, 20, 4, 0)],
)
def test_a_vehicle_does_not_tilt_it(sensor, g, start, length, ramp):
    def size(t):
        return g * np.clip((t - start) / (ramp + 1e-9), 0, 1) * (t < start + length)

    assert worst(simulate(60, push=along(X, size), **sensor), after=1) < 3


def test_nor_does_braking_on_a_rough_road():
    drive = along(X, lambda t: 0.3 * ((t > 20) * (t < 30) * 1.0 - (t > 30) * (t < 40)))
    assert worst(simulate(60, push=lambda t: drive(t) + waves(t, 1, 1, 20, 3)), after=3) < 1


def test_nor_a_gentle_acceleration_soon_after_the_start():
    r = simulate(70, push=along(X, lambda t: 25 / 33 / G * (t > 5) * (t < 38)))
    motions = r.fuse()
    errors = r.tilt_errors(motions)
    assert errors.max() < 3 and np.mean(errors > 2 * motions.tilt_error + 0.5) < 0.15


def test_nor_a_long_curve():
    pose = turning(Z, lambda t: 12 * np.clip(t - 20, 0, 15))
    inwards = along(X, lambda t: 0.3 * (t > 20) * (t < 35))
    assert worst(simulate(60, pose, lambda t: pose(t).apply(inwards(t)))) < 1


def test_a_start_under_acceleration_is_mended_when_that_ends():
    assert worst(simulate(30, push=along(X, lambda t: 0.3 * (t < 10))), after=16) < 1


@pytest.mark.filterwarnings("ignore:.*stuck")
@pytest.mark.parametrize("angle", [8, 40, 90, 180])
@pytest.mark.parametrize(("gyro_share", "seconds"), [(1, 1.0), (0, 0.45)])
def test_a_turn_that_the_gyroscope_missed_is_taken_from_the_accelerometer(
    angle, gyro_share, seconds
):
    r = simulate(20, turning(X, lambda t: angle * (t >= 10.05)))
    assert worst(r.but(gyro=gyro_share * simulate(20).gyro), after=10.05 + seconds) < 1


def test_a_clipped_turn_is_flagged_and_mended():
    r = simulate(20, turning(X, lambda t: 600 * np.clip(t - 10, 0, 0.2)))
    r = r.but(gyro=r.gyro.clip(*np.radians([-250, 250])))
    assert has(r.fuse(), Flags.CLIPPED)[between(r, 10.1, 10.5)].all()
    assert worst(r, after=11) < 1


def test_a_stuck_gyroscope_is_left_out_until_it_changes():
    r = simulate(30)
    r = r.but(gyro=np.where(between(r, 10, 20)[:, None], [1, 0.5, 0], r.gyro))
    with pytest.warns(UserWarning, match="stuck"):
        uses_gyro = has(r.fuse(), Flags.HAS_GYRO)
        assert worst(r, after=10.5) < 1
    assert not uses_gyro[between(r, 10.5, 20)].any() and uses_gyro[r.t > 20].all()


@pytest.mark.parametrize("sensor", ["accel", "gyro"])
@pytest.mark.parametrize("axis", range(3))
def test_one_stuck_axis_is_told_of_and_never_wrong_in_silence(sensor, axis):
    r = simulate(80, lambda t: in_hand()["pose"](np.clip(t - 10, 0, None)))
    readings = getattr(r, sensor)
    readings[3000:, axis] = readings[3000, axis]
    with pytest.warns(UserWarning, match="stuck"):
        motions = r.fuse()
    assert has(motions, Flags.STUCK)[r.t > 31].all()
    assert not has(motions, Flags.STUCK)[r.t < 30].any()
    is_wrong = r.tilt_errors(motions) > np.maximum(5, 3 * motions.tilt_error)
    assert is_wrong[r.t > 33].mean() < 0.03


@pytest.mark.parametrize("size", [3, 34, 120])
def test_one_wild_reading_of_the_gyroscope_does_not_tilt_it(size):
    r = simulate(20)
    r.gyro[1000, 1] = size
    assert worst(r, after=1) < 1.8


def test_a_spike_in_motion_is_mended():
    r = simulate(60, **in_hand())
    r.gyro[3000, 0] += 30
    r.accel[5000, 1] += 2000
    assert worst(r, after=42) < 2.5


def test_an_accelerometer_alone_follows_a_step_and_smooths_vibration():
    step = simulate(5, turning(X, lambda t: 40 * (t >= 2)))
    assert worst(step, after=2.3, axes=3) < 2
    assert worst(simulate(5, push=shaking(X, 1, 23)), after=0.5, axes=3) < 1.5
    assert step.fuse(3).flags[-1] == Flags.HAS_ACCEL | Flags.AT_REST


def test_smoothing_an_accelerometer_alone_takes_its_delay_away():
    r = simulate(10, turning(X, lambda t: 8 * t))
    assert worst(r, 1, 9, axes=3, smooth=True) < 0.4 < worst(r, 1, 9, axes=3)


@pytest.mark.parametrize("rate", [10, 25, 100, 1000, 8000])
def test_every_rate_works_from_a_start_in_motion(rate):
    r = simulate(20, rate=rate, **in_hand())
    assert worst(r, after=10) < 1.5 and worst(r, after=3, before=10) < 4


@pytest.mark.parametrize("every", [(2, 2, 8), (40, 2, 20), (2, 4, 100)])
def test_sensors_may_have_their_own_timestamps(every):
    r = simulate(40, rate=400, **in_hand())
    row = np.arange(len(r.t))
    accel, gyro, mag = (row % n != phase for phase, n in zip((1, 0, 3), every, strict=True))
    r = r.but(accel=without(r.accel, accel), gyro=without(r.gyro, gyro), mag=without(r.mag, mag))
    assert r.total_errors(r.fuse(9))[r.t > 15].max() < 3


def test_noisy_and_coarse_sensors_work():
    r = simulate(60, noise=8, **in_hand())
    r = r.but(accel=(r.accel / 0.6).round() * 0.6, gyro=(r.gyro / 0.02).round() * 0.02)
    assert worst(r, after=10) < 1.5


def test_errors_of_scale_and_alignment_are_learnt():
    r = simulate(120, **in_hand())
    wrong = np.eye(3) + [[0.02, 0.01, 0], [-0.005, -0.02, 0.01], [0.01, 0, 0.015]]
    assert worst(r.but(gyro=r.gyro @ wrong, accel=r.accel + [0.1, -0.15, 0.2]), after=60) < 1.5


@pytest.mark.parametrize(
    ("sensor", "flag", "limit"),
    [("accel", Flags.HAS_ACCEL, 2), ("gyro", Flags.HAS_GYRO, 30), ("mag", Flags.HAS_MAG, 1)],
)
def test_it_carries_on_while_a_sensor_is_out(sensor, flag, limit):
    r = simulate(60, **in_hand())
    r = r.but(**{sensor: without(getattr(r, sensor), between(r, 30, 36))})
    motions = r.fuse(9)
    assert not has(motions, flag)[between(r, 30.6, 36)].any() and has(motions, flag)[-1]
    assert worst(r, 31, 36, axes=9) < limit
    assert r.total_errors(motions)[r.t > 50].max() < 3


def test_a_magnet_never_reaches_the_tilt_and_hardly_the_heading():
    r = simulate(60, **in_hand())
    near = between(r, 30, 40)
    r = r.but(mag=r.mag + r.truth.inv().apply(np.outer(near, [30, 0, 10])))
    motions = r.fuse(9)
    assert np.array_equal(motions.gravity, r.fuse(6).gravity)
    assert r.total_errors(motions)[r.t > 10].max() < 3
    disturbed = has(motions, Flags.FIELD_DISTURBED)
    assert disturbed[between(r, 30.5, 40)].all() and not disturbed[between(r, 10, 30)].any()


def test_a_field_that_stays_changed_becomes_the_reference():
    r = simulate(90, **in_hand())
    motions = r.but(mag=r.mag * np.where(r.t > 30, 1.4, 1)[:, None]).fuse(9)
    assert not has(motions, Flags.FIELD_DISTURBED)[r.t > 70].any()


@pytest.mark.parametrize("axes", [{}, {"gyro": None}])
def test_heading_is_clockwise_from_north(axes):
    r = simulate(5, turning(Z, lambda t: np.full(len(t), -70.0)))
    assert r.but(**axes).fuse(9).heading[-100:] == pytest.approx(70, abs=2)
    assert r.fuse(6).heading[0] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(("size", "start", "end"), [(0.3, 20, 30), (0.1, 5, 35), (-0.5, 40, 44)])
def test_smoothing_does_not_spread_a_push_over_the_rest_around_it(size, start, end):
    r = simulate(60, push=along(X, lambda t: size * (t > start) * (t < end)))
    assert worst(r, smooth=True) < 1


def test_smoothing_mends_the_start_and_both_sides_of_a_gap():
    r = simulate(60, bias=(4, -3, 2), **in_hand())
    r = r.rows(~between(r, 30, 33))
    smoothed = r.fuse(9, smooth=True)
    assert r.tilt_errors(smoothed).max() < 1 < worst(r)
    assert r.total_errors(smoothed).max() < 2
    assert np.degrees(smoothed.gyro_bias[0]) == pytest.approx([4, -3, 2], abs=0.2)
    total = smoothed.gravity + smoothed.user_acceleration
    assert total == pytest.approx(-r.accel / G, abs=1e-9)
