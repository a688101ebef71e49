"""Scale, offset, layout, matrix and sign; and which devices make one sensor."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

TURN = "0, 1, 0; -1, 0, 0; 0, 0, 1"
SWAP = "0, 1, 0; 1, 0, 0; 0, 0, 1"
ACCEL, GYRO, MAG = (100, -200, 950), (10, 20, -30), (20, -5, 40)


def add_imu(tree, name="imu", **files):
    device = tree.add(name, ("anglvel", "accel", "magn"), **files)
    for counts, kind in (ACCEL, "accel"), (GYRO, "anglvel"), (MAG, "magn"):
        device.set(counts, kind)
    return device


def read(tree, *settings, **env):
    """The first status, and the samples up to the first tilt."""
    host = tree.host(*settings, "tilt.hold=0.1", **env)
    status = host.expect("^(running|error).*")
    assert status.startswith("running"), status
    host.expect("^tilt")
    return status, host.stop()


def polled(tree, *settings):
    return read(tree, "sensor.access=polled", *settings)


@pytest.mark.parametrize("timestamp", [True, False])
@pytest.mark.parametrize("layout", ["be:s12/16>>4", "le:s16/32>>0", "be:s20/32>>8", "le:s64/64>>0"])
def test_scans_are_decoded_and_scaled(tree, layout, timestamp):
    add_imu(tree, layout=layout, timestamp=timestamp).feed()
    _, samples = read(tree, "sensor.access=buffered")
    assert_allclose(samples.accel, [(1, -2, 9.5)] * len(samples.times))
    assert_allclose(samples.gyro[-1], (0.1, 0.2, -0.3))
    assert_allclose(samples.mag[-1], MAG)  # hundredths of a gauss are µT


@pytest.mark.parametrize("access", ["buffered", "polled"])
def test_the_offset_is_added_before_each_axis_is_scaled(tree, access):
    scales = {f"in_accel_{axis}_scale": 0.1 * n for n, axis in enumerate("xyz", 1)}
    device = tree.add(
        "chip", layout="le:u8/8>>0", in_accel_scale=None, in_accel_offset=-128, **scales
    )
    device.set((138, 108, 158))
    device.feed()
    assert_allclose(read(tree, f"sensor.access={access}")[1].accel[-1], (1, -4, 9))


def test_a_driver_may_scale_its_own_values(tree):
    files = {f"in_accel_{axis}_raw": None for axis in "xyz"}
    files |= {f"in_accel_{axis}_input": x for axis, x in zip("xyz", (0.5, 9.75, -1), strict=True)}
    tree.add("chip", layout=None, **files)
    status, samples = read(tree)
    assert "it has no buffer" in status
    assert_allclose(samples.accel[-1], (0.5, 9.75, -1))


@pytest.mark.parametrize("home", ["in_accel_mount_matrix", "in_mount_matrix", "mount_matrix"])
def test_the_matrix_is_found_in_each_home(tree, home):
    add_imu(tree, in_accel_matrix="0 0 0 0 0 0 0 0 0", **{home: TURN})
    _, samples = polled(tree)
    assert_allclose(samples.accel[-1], (-2, -1, 9.5))
    assert_allclose(samples.gyro[-1], (0.2, -0.1, -0.3))


def test_udev_replaces_the_matrix_and_inverts_the_sign(tree):
    add_imu(tree, in_mount_matrix=TURN).udev(ACCEL_MOUNT_MATRIX=SWAP)
    _, samples = polled(tree)
    assert_allclose(samples.accel[-1], (2, -1, -9.5))
    assert_allclose(samples.gyro[-1], (-0.2, -0.1, 0.3))


def test_settings_replace_everything(tree):
    add_imu(tree).udev(ACCEL_MOUNT_MATRIX="0, 0, 0; 0, 0, 0; 0, 0, 0")
    tree.host().expect("^error.*in udev.*singular.*otolith calibrate")
    _, samples = polled(tree, f"sensor.matrix={TURN}", "sensor.sign=inverted", "sensor.mag=false")
    assert_allclose(samples.accel[-1], (2, 1, -9.5))
    assert_allclose(samples.gyro[-1], (0.2, -0.1, -0.3))
    assert len(samples.mag) == 0


def test_a_mirror_never_reaches_the_gyroscope(tree):
    add_imu(tree, in_mount_matrix=SWAP)
    status, samples = polled(tree)
    assert "gyroscope is left out" in status and "otolith calibrate" in status
    assert_allclose(samples.accel[-1], (-2, 1, 9.5))
    assert len(samples.gyro) == 0


def test_a_nonsense_scale_is_refused(tree):
    tree.add("chip", in_accel_scale="nan")
    tree.host().expect('^error.*scale of the accelerometer chip is "nan"')


def add_convertible(tree):
    base = tree.add("ec-accel", location="base")
    base.set((0, 0, 981))
    tree.add("ec-gyro", ("anglvel",), location="base").set(GYRO, "anglvel")
    lid = tree.add("ec-accel", location="lid")
    lid.set((0, 981, 0))
    return base, lid


def test_the_display_is_the_default_and_gets_no_gyroscope_from_the_base(tree):
    add_convertible(tree)
    _, samples = polled(tree)
    assert_allclose(samples.accel[-1], (0, 9.81, 0))
    assert len(samples.gyro) == 0


@pytest.mark.parametrize("name", ["base", "iio:device0"])
def test_a_sensor_is_chosen_by_name(tree, name):
    add_convertible(tree)
    _, samples = polled(tree, f"sensor={name}")
    assert_allclose(samples.accel[-1], (0, 0, 9.81))
    assert_allclose(samples.gyro[-1], (0.1, 0.2, -0.3))
    tree.host("sensor=nose").expect(r"^error.*Choose from iio:device2 ec-accel \(display\)")


def test_the_hinge_reads_the_base_too(tree):
    for device in add_convertible(tree):
        device.feed()
    host = tree.host("detect=hinge")
    host.expect("^hinge\tlaptop")
    assert_allclose(host.stop().base[-1], (0, 0, 9.81))


def test_a_hinge_with_no_base_says_so(tree, tablet):
    assert "hinge stays unknown" in polled(tree, "detect=hinge")[0]


def test_separate_devices_share_one_clock_whatever_their_timestamps(tree):
    parts = [("lsm_gyro", "anglvel", GYRO), ("lsm_accel", "accel", ACCEL), ("ak", "magn", MAG)]
    devices = [tree.add(name, (kind,)) for name, kind, _ in parts]
    for device, (_, kind, counts) in zip(devices, parts, strict=True):
        device.set(counts, kind, raw=False)
        device.feed()
    devices[0].stamp = lambda: -(2**62) * devices[0].scans
    host = tree.host()
    for device in devices:
        device.wait_for_scans(40)
    samples = host.stop()
    assert np.all(np.diff(samples.times) >= 0)
    assert min(len(samples.accel), len(samples.gyro), len(samples.mag)) >= 30
    assert_allclose(samples.gyro[-1], (0.1, 0.2, -0.3))
    assert_allclose(samples.mag[-1], MAG)


def test_a_decimal_comma_changes_nothing(tree, tablet):
    made = tree.run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./comma")
    if made.returncode != 0:
        pytest.skip("the locales package is not installed")
    tablet["in_accel_sampling_frequency_available"] = "12.5 62.5"
    tablet.feed()
    host = tree.host("sensor.rate=60", LOCPATH=str(tree.folder), LC_ALL="comma")
    host.expect("^locale\t0,5")
    host.expect("^tilt")
    assert tablet["in_accel_sampling_frequency"] == "62.5"
    assert_allclose(host.stop().accel[-1], (0, 512 * 0.019154, 0))
