"""How the sensor is read, and what is left as it was found."""

import random
import re
import shutil
import sys
from pathlib import Path

import pytest
from rig_cache import FOLDER, fetched
from rig_tree import URI


def test_what_was_changed_is_put_back(tree, tablet):
    tablet["in_accel_sampling_frequency_available"] = "25 50 125 250"
    tablet["scan_elements/in_accel_y_en"] = 1
    tree.add_trigger("another-dev3")
    tree.add_trigger("fake-accel-dev0")
    before = tablet.files()
    tablet.feed()
    host = tree.host("sensor.rate=110")
    host.expect("^running.*buffered at 125 Hz")
    assert tablet["trigger/current_trigger"] == "fake-accel-dev0"
    assert int(tablet["buffer/length"]) >= 64 and tablet["buffer/watermark"] == "1"
    host.stop()
    assert tablet.files() == before


def test_a_slow_sensor_and_its_timer_are_sped_up(tree):
    device = tree.add("chip", sampling_frequency=10)
    device.set((0, 981, 0))
    timer = tree.add_trigger("otolith", sampling_frequency=5) / "sampling_frequency"
    device.feed()
    host = tree.host()
    host.expect("^running.*buffered at 100 Hz")
    assert (device["sampling_frequency"], timer.read_text()) == ("100", "100\n")
    host.stop()
    assert (device["sampling_frequency"], timer.read_text()) == ("10", "5\n")


def test_latency_lets_scans_gather_and_loses_none(tree, tablet):
    tablet.feed(50)
    host = tree.host("sensor.latency=0.1")
    host.expect("^tilt\tnone none")
    assert tablet["buffer/watermark"] == "5"
    tablet.wait_for_scans(30)
    tablet.silence()
    host.expect("^stalled")
    times = host.stop().times
    assert len(times) == tablet.scans // 5 * 5 == len(set(times))


def test_a_buffer_that_is_taken_is_not_touched(tree, tablet):
    tablet["buffer/enable"] = 1
    before = tablet.files()
    host = tree.host("sensor.rate=25")
    host.expect("^running.*polled at 25 Hz, because another program is using its buffer")
    host.expect("^tilt\tnone none")
    assert tablet.files() == before
    host.stop()
    tree.host("sensor.access=buffered").expect(r"^error.*another program.*\((python|pytest)")
    assert tablet.files() == before


def test_the_buffer_is_kept_free_for_the_desktop(tree, tablet):
    tablet.udev(IIO_SENSOR_PROXY_TYPE="iio-poll-accel iio-buffer-accel")
    tree.host().expect("^running.*kept for the desktop")
    assert tablet["buffer/enable"] == "0"


def test_a_missing_node_is_polled(tree):
    tree.add("chip", node=False).set((0, 981, 0))
    tree.host().expect("^running.*polled.*device node is missing")


@pytest.mark.parametrize("uri", ["local:", URI])
def test_a_silent_buffer_is_polled_until_it_speaks(tree, tablet, uri):
    tree.serve()
    host = tree.host(uri=uri)
    host.expect("^running.*polled.*buffer is silent")
    host.expect("^tilt\tnone none")
    tablet.set((-362, 0, -362), raw=False)
    tablet.feed()
    host.expect("^running.*buffered")
    host.expect("^tilt\tdown none")
    host.stop()


def test_a_scan_that_libiio_would_misread_is_not_used(tree):
    wide = {f"scan_elements/in_accel_{axis}_type": "le:s32/32>>0" for axis in "xyz"}
    tree.add("chip", ("accel", "anglvel"), timestamp=False, **wide).set((0, 981, 0))
    host = tree.host()
    # Versions that add the padding find the buffer silent instead.
    host.expect("^running.*polled.*(misreads the layout|silent)")
    host.expect("^tilt\tnone none")


def test_nothing_is_allocated_for_a_scan(tree, tablet):
    tablet.feed(500, lambda: tablet.set([x + random.gauss(0, 2) for x in (-512, 0, 0)], raw=False))
    host = tree.host(record=False)
    host.expect("^tilt")
    tablet.wait_for_scans(1000)  # until each periodic check has run once
    before = host.measure().allocations
    tablet.wait_for_scans(1000)
    assert host.measure().allocations == before > 0


def test_without_libiio_only_sensors_are_missed(tree, tablet, otolith_tool):
    (tree.folder / "libiio.so.0").write_text("")
    hidden = {"LD_LIBRARY_PATH": str(tree.folder)}
    result = tree.run(otolith_tool, "watch", **hidden)
    assert result.returncode == 1 and "apt install libiio0" in result.stderr
    assert tree.run(otolith_tool, "watch", "demo", "--duration=0.1", **hidden).returncode == 0


def test_a_missing_server_is_named(tree):
    tree.host(uri=URI).expect("^error.*Cannot reach ip:127.0.0.1.*iiod is running")


def test_a_malformed_list_of_devices_prints_nothing(tree):
    tree.add("a<b")
    tree.serve()
    (tree.folder / "list.xml").write_text("<context")
    for uri in URI, "xml:list.xml":
        host = tree.host(uri=uri)
        host.expect("^error.*list of devices")
        assert (host.wait(), host.errors.read_text()) == (1, "")


def test_the_hosts_own_calls_to_libiio_still_print(tree, tablet):
    script = """if True:
        import ctypes, otolith
        otolith.list_sensors()
        iio = ctypes.CDLL("libiio.so.0")
        iio.iio_create_context_from_uri(b"usb:nonsense")
    """
    assert "Bad URI" in tree.run(sys.executable, "-c", script).stderr


def test_libiio_is_left_alone_on_request(tree, tablet):
    script = """if True:
        import os, sys, otolith
        os.environ.update(dict.fromkeys(sys.argv[1:], "1"))
        try:
            otolith.list_sensors(uri="usb:nonsense")
        except otolith.OtolithError:
            pass
    """
    assert tree.run(sys.executable, "-c", script).stderr == ""
    assert "Bad URI" in tree.run(sys.executable, "-c", script, "OTOLITH_LIBIIO_MESSAGES").stderr


@pytest.fixture(scope="module")
def newer_libiio():
    if not shutil.which("micromamba"):
        pytest.skip("micromamba is needed to fetch libiio 0.26")
    create = ["micromamba", "create", "-qy", "-p", FOLDER, "-c", "conda-forge", "libiio-c=0.26"]
    return str(fetched("libiio", *create) / "lib")


@pytest.mark.slow
@pytest.mark.parametrize("uri", ["local:", URI])
@pytest.mark.parametrize("access", ["buffered", "polled"])
def test_libiio_0_26_works_too(tree, tablet, newer_libiio, uri, access):
    tree.serve()
    tablet.feed()
    host = tree.host(f"sensor.access={access}", uri=uri, LD_LIBRARY_PATH=newer_libiio)
    host.expect(f"^running.*{access}")
    host.expect("^tilt\tnone none")
    assert re.search(r"libiio\.so\.0\.26", Path(f"/proc/{host.process.pid}/maps").read_text())
    tablet.set((-362, 362, 0))
    host.expect("^tilt\tnone left")
    host.stop()
