"""Silence, unplugging, a server that dies, and a clock that jumps."""

import random
import signal
import time

import numpy as np
import pytest
from rig_tree import URI


def test_a_stopped_chip_stays_stalled_until_its_value_changes(tree, tablet):
    tablet.set((-362, 362, 0), raw=False)
    tablet.feed()
    host = tree.host()
    host.expect("^tilt\tnone left")
    tablet.silence()
    host.expect("^stalled")
    host.expect("^tilt\tunknown unknown")
    time.sleep(0.6)
    assert host.text.count("running") == 1
    tablet.set((-362, 0, 362))
    host.expect("^running.*polled.*buffer is silent")
    host.expect("^tilt\tup none")
    host.stop()


def test_a_buffer_that_stays_silent_is_made_afresh(tree, tablet):
    tablet.feed()
    host = tree.host()
    host.expect("^tilt\tnone none")
    tablet["buffer/enable"] = 0  # as if the chip had been reset
    host.expect("^stalled")
    host.expect("^running.*buffered")
    host.expect("^tilt\tnone none")
    host.stop()


def test_a_hub_that_reports_only_changes_stalls_at_most_once(tree):
    hub = tree.add("accel_3d")
    host = tree.host()
    for counts, tilt in [((0, -981, 0), "none none"), ((0, -700, -700), "up none")] * 2:
        hub.set(counts)
        hub.feed().wait_for_scans(20)
        hub.silence()
        host.expect(f"^tilt\t{tilt}")
        time.sleep(0.8)
    assert host.text.count("tilt\tunknown") <= 1
    assert "reports only changes" in host.text


def test_a_hub_is_asked_for_every_sample(tree):
    hub = tree.add("accel_3d", in_accel_hysteresis=0.05)
    hub.set((0, -981, 0))
    host = tree.host()
    host.expect("^running")
    assert hub["in_accel_hysteresis"] == "0"
    host.stop()
    assert hub["in_accel_hysteresis"] == "0.05"


def test_a_frozen_value_is_reported(tree):
    device = tree.add("chip", in_accel_scale=0.001)
    noise = [20]
    device.feed(
        100, lambda: device.set([random.gauss(x, noise[0]) for x in (0, 9810, 0)], raw=False)
    )
    host = tree.host()
    device.wait_for_scans(60)
    noise[0] = 0
    host.expect("^stalled.*frozen")


def test_a_quiet_coarse_sensor_is_not_taken_for_frozen(tree, tablet):
    tablet.feed()
    host = tree.host()
    tablet.wait_for_scans(200)
    host.stop()
    assert "running" in host.text and "frozen" not in host.text


@pytest.mark.parametrize("access", ["auto", "buffered", "polled"])
def test_a_sensor_is_found_again_under_a_new_number(tree, access):
    first = tree.add("chip", label="accel-display")
    first.set((0, 981, 0))
    first.feed()
    host = tree.host(f"sensor.access={access}", "sensor=iio:device0")
    host.expect("^tilt\tnone none")
    first.unplug()
    tree.add("chip", label="accel-base", number=0).set((0, 0, -981))
    host.expect("^stalled.*unplugged")
    second = tree.add("chip", label="accel-display", number=5)
    second.set((0, 700, 700))
    second.feed()
    host.expect("^tilt\tup none")
    host.stop()
    assert "tilt\tdown" not in host.text


def test_the_accelerometer_goes_on_without_its_gyroscope(tree):
    tree.add("lsm_accel", layout=None).set((0, 981, 0))
    gyro = tree.add("lsm_gyro", ("anglvel",), layout=None)
    host = tree.host()
    host.expect("^running.*gyroscope polled")
    gyro["in_anglvel_x_raw"] = "junk"
    host.expect("^running.*gyroscope not answering")
    gyro.unplug()
    host.expect(r"^running.*accelerometer polled[^;]*$")
    tree.add("lsm_gyro", ("anglvel",), layout=None, number=7)
    host.expect("^running.*gyroscope polled")
    host.stop()


@pytest.mark.parametrize("access", ["auto", "polled"])
def test_a_server_that_dies_and_comes_back(tree, tablet, access):
    server = tree.serve()
    tablet.feed()
    host = tree.host(f"sensor.access={access}", "sensor.rate=100", uri=URI)
    host.expect("^tilt\tnone none")
    server.process.kill()
    host.expect("^stalled.*iiod is running")
    tablet.set((-362, 362, 0))
    tree.serve()
    host.expect("^running.*" + ("buffered" if access == "auto" else "polled"))
    host.expect("^tilt\tnone left")
    host.stop()
    assert tablet["in_accel_sampling_frequency"] == "50"


@pytest.mark.parametrize("access", ["auto", "polled"])
def test_stop_does_not_wait_for_a_hung_server(tree, tablet, access):
    server = tree.serve()
    tablet.feed()
    host = tree.host(f"sensor.access={access}", uri=URI)
    host.expect("^tilt")
    server.process.send_signal(signal.SIGSTOP)
    host.expect("^stalled")
    host.process.terminate()
    # libiio would wait 5 s.
    assert host.holdings("after").milliseconds < 3000


def test_stop_ends_the_wait_for_an_unplugged_sensor(tree, tablet):
    host = tree.host()
    host.expect("^running")
    tablet.unplug()
    host.expect("^stalled.*unplugged")
    host.stop()


def test_steps_of_the_wall_clock_do_not_reach_the_samples(tree, tablet):
    tablet.stamp = lambda: time.time_ns() + (tablet.scans // 60 % 2) * 3600 * 10**9
    tablet.feed()
    began = time.monotonic_ns()
    host = tree.host()
    tablet.wait_for_scans(150)
    times = host.stop().times
    assert began < times[0] < times[-1] < time.monotonic_ns()
    assert len(times) >= 140 and np.all(np.diff(times) >= 0)


def test_a_dead_chips_last_value_is_no_sign_of_life(tree, tablet):
    tablet.feed()
    host = tree.host()
    host.expect("^tilt\tnone none")
    tablet.set((-500, 40, 0))  # Its raw files have changed since it was opened.
    tablet.wait_for_scans(20)
    tablet.silence()
    host.expect("^stalled")
    time.sleep(1)
    assert host.text.count("running") == 1
    host.stop()


@pytest.mark.parametrize("layout", ["le:s12/16X0>>0", "le:s12/16X2>>0", "le:s0/0>>0"])
def test_a_scan_type_that_makes_no_sense_is_polled(tree, layout):
    device = tree.add("chip")
    device.set((0, 981, 0))
    for channel in device.channels:
        device[f"scan_elements/in_{channel}_type"] = layout
    host = tree.host()
    host.expect("^running.*polled")
    host.expect("^tilt\tnone none")
    host.stop()
