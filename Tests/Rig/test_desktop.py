"""otolith-desktop on a private bus, with real clients, polkit, and the real proxy beside it."""

import os
import signal
import subprocess
import time

import numpy as np
import pytest
from jeepney import DBusAddress, HeaderFields, Properties, new_method_call, new_signal
from jeepney.wrappers import DBusErrorResponse
from rig_desktop import NAME, SENSORS, Desktop, pose
from rig_output import until

pytestmark = pytest.mark.slow
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other users")
ORIENTATION, TILT = "AccelerometerOrientation", "AccelerometerTilt"


@pytest.fixture
def desktop(tree, prefix):
    made = Desktop(tree, prefix / "bin/otolith-desktop")
    yield made
    made.close()


@pytest.fixture
def accel(desktop):
    device = desktop.add("chip", "accel", ["accel"])
    device.set(pose(0, 0))
    return device


def threads(program):
    return len(os.listdir(f"/proc/{program.process.pid}/task"))


def is_idle(program):
    return until(lambda: threads(program) == 1, lambda: "the sensors to stop")


def says(program, text):
    until(lambda: text in program.errors.read_text(), program.errors.read_text)


def is_near(client, heading):
    return abs((client["CompassHeading"] - heading + 180) % 360 - 180) < 3


@pytest.mark.parametrize(
    ("version", "mounting"),
    [
        ("3.0", {"in_mount_matrix": "0, 1, 0; 1, 0, 0; 0, 0, 1"}),
        pytest.param("3.7", {}, marks=needs_root),
        pytest.param(
            "3.7", {"udev": {"ACCEL_MOUNT_MATRIX": "0, -1, 0; 1, 0, 0; 0, 0, 1"}}, marks=needs_root
        ),
    ],
)
def test_every_settled_state_is_the_real_proxys(desktop, tree, prefix, version, mounting):
    """Each has a bus of its own, and both read the same files."""
    accel = desktop.add("chip", "accel", ["accel"], **mounting)
    light = desktop.add("als", "als", in_illuminance_raw=40, in_illuminance_scale=0.25)
    near = desktop.add("prox", "proximity", in_proximity_raw=0, udev={"PROXIMITY_NEAR_LEVEL": 100})
    accel.set(pose(0, 90))
    if version != "3.0":
        desktop.start_polkit()
    desktop.start_proxy(version)
    theirs = desktop.client()
    desktop.open_bus("other")
    desktop.start()
    ours = desktop.client()
    names = [ORIENTATION, "LightLevel", "LightLevelUnit", "ProximityNear"]
    names += ["HasAccelerometer", "HasAmbientLight", "HasProximity", "HasCompass"]
    names += [TILT] * (version != "3.0")
    for client in theirs, ours:
        for sensor in "Accelerometer", "Light", "Proximity":
            client.call(f"Claim{sensor}")

    poses = [
        (0, 90),
        (0, 0),
        (90, 15),
        (180, 40),
        (180, 80),
        (270, -30),
        (25, 0),
        (90, -60),
        (70, -85),
    ]
    levels = [0, 7, 100000, 3, 3, 0, 55, 1, 12]
    nearness = [0, 105, 115, 200, 95, 80, 105, 500, 0]
    seen = set()
    for angles, level, distance in zip(poses, levels, nearness, strict=True):
        accel.set(pose(*angles))
        light["in_illuminance_raw"], near["in_proximity_raw"] = level, distance
        time.sleep(1.2)  # Both have looked by now.

        def states():
            return [[client[name] for name in names] for client in (theirs, ours)]

        until(lambda: (both := states())[0] == both[1], states)
        seen |= set(map(str, states()[1]))
    assert {"undefined", "normal", "left-up", "bottom-up", "right-up", "25000.0"} <= seen


def test_monitor_sensor_follows_a_machine_and_its_hot_plugs(desktop, tree, accel):
    service = desktop.start()
    client = tree.start("stdbuf", "-oL", "monitor-sensor")
    client.expect("Has accelerometer")
    accel.set(pose(90, 0))
    client.expect("orientation changed: left-up")
    desktop.add("als", "als", in_intensity_both_raw=70, in_intensity_scale=2)
    client.expect("Light changed: 140.0+ .lux")
    accel.unplug()
    client.expect("Accelerometer disappeared")
    tree.add("other", number=5, layout=None).set(pose(180, 0))
    client.expect("orientation changed: bottom-up")
    client.process.kill()
    assert is_idle(service)


def test_only_claimants_are_told_and_only_they_keep_a_sensor_running(desktop, accel):
    desktop.add("als", "als", in_illuminance_input=9)
    service, first, second, reader = desktop.start(), *(desktop.client() for _ in range(3))
    assert (reader[ORIENTATION], threads(service)) == ("undefined", 1)
    first.call("ClaimAccelerometer")
    assert (first[ORIENTATION], first[TILT]) == ("normal", "vertical")
    reader.call("ClaimLight")
    assert reader["LightLevel"] == 9
    for method in "ClaimAccelerometer", "ClaimAccelerometer", "ClaimProximity":
        second.call(method)
    for _ in range(2):
        first.call("ReleaseAccelerometer")
    first.signals.clear(), reader.signals.clear()
    accel.set(pose(270, 45))
    second.expect(ORIENTATION, "right-up")
    assert first[ORIENTATION] == reader[ORIENTATION] == "right-up"
    assert not first.signals and not reader.signals
    second.call("ReleaseAccelerometer")
    reader.connection.close()
    assert is_idle(service)


def test_a_silent_sensor_keeps_no_client_waiting(desktop, accel):
    accel["in_accel_x_raw"] = "nonsense"
    service, client = desktop.start(), desktop.client()
    client.call("ClaimAccelerometer")
    assert client[ORIENTATION] == "undefined"
    accel.set(pose(90, 0))
    client.expect(ORIENTATION, "left-up")
    says(service, "Cannot read chip")


def test_the_compass_is_the_fused_heading(desktop):
    imu = desktop.add("imu", "accel", ["accel", "anglvel", "magn"], in_magn_scale=0.001)
    imu.set(pose(0, 90))
    imu.set((200, 0, -400), "magn")  # With the proxy's signs, north is to the left.
    client = desktop.client()
    desktop.start()
    assert (client["HasCompass"], client["CompassHeading"]) == (True, -1)
    client.call("ClaimCompass")
    assert is_near(client, 90)
    client.call("ReleaseCompass")
    assert client["CompassHeading"] == -1


def test_a_sensor_in_the_base_turns_nothing(desktop):
    desktop.add("chip", "accel", ["accel"], label="accel-base").set(pose(90, 0))
    service, client = desktop.start("--sensor=base"), desktop.client()
    client.call("ClaimAccelerometer")
    assert (client["HasAccelerometer"], client[ORIENTATION]) == (False, "undefined")
    says(service, "turns no screen")


def test_the_demo_is_a_source(desktop):
    desktop.start("demo")
    client = desktop.client()
    client.call("ClaimAccelerometer")
    assert (client["HasAccelerometer"], client[ORIENTATION]) == (True, "normal")


def test_the_settings_are_read_again_and_a_mistake_loses_nothing(desktop, tree, accel):
    service, client = desktop.start(), desktop.client()
    client.call("ClaimAccelerometer")
    desktop.config.write_text(
        '\ufeff# Mine\r\n\r\nAxes = "-x,-y,z"  # upside down\r\ntablet-mode=0'
    )
    service.process.send_signal(signal.SIGHUP)
    client.expect(ORIENTATION, "bottom-up")
    for text, message in [
        (b"\norientation.hodl = 1", "line 2: There is no setting"),
        (b"orientation.hold 1", "NAME = VALUE"),
        (b"orientation.flat = 50", "orientation.raised"),
        ("axes = x,y,z".encode("utf-16"), "UTF-8"),
    ]:
        desktop.config.write_bytes(text)
        service.process.send_signal(signal.SIGHUP)
        says(service, message)
        result = tree.run(desktop.service, "--check", "--config", desktop.config)
        assert result.returncode == 2 and message in result.stderr
    accel.set(pose(90, 0))
    client.expect(ORIENTATION, "right-up")


def test_rude_clients_harm_nobody(desktop, accel):
    service, good, rude = desktop.start(), desktop.client(), desktop.client()
    good.call("ClaimAccelerometer")
    for method in np.random.default_rng(0).choice(["Claim", "Release"], 5000):
        rude.connection.send(new_method_call(SENSORS, f"{method}Accelerometer"))
    for _ in range(300):
        brief = desktop.client().connection
        brief.send(new_method_call(SENSORS, "ClaimAccelerometer"))
        brief.close()
    for message in [
        new_method_call(SENSORS, "ClaimLight", "si", ("x" * 100000, 1)),
        new_method_call(SENSORS, "ClaimCompass"),
        Properties(SENSORS).set(ORIENTATION, "s", "left-up"),
    ]:
        with pytest.raises(DBusErrorResponse):
            rude.send(message)
    driver = DBusAddress("/org/freedesktop/DBus", interface="org.freedesktop.DBus")
    for forged in [
        new_signal(driver, "NameOwnerChanged", "sss", (good.connection.unique_name, "", "")),
        new_signal(driver, "NameLost", "s", (NAME,)),
    ]:
        forged.header.fields[HeaderFields.destination] = NAME
        rude.connection.send(forged)
    rude.call("ReleaseAccelerometer")
    accel.set(pose(90, 0))
    good.expect(ORIENTATION, "left-up")
    good.connection.close()
    assert is_idle(service)


@needs_root
def test_polkit_decides_for_all_but_root(desktop, tree, accel):
    def send(user, method, path="", *arguments):
        ask = ["dbus-send", "--system", "--print-reply", f"--dest={NAME}"]
        path = f"/net/hadess/SensorProxy{path}"
        return tree.run("setpriv", f"--reuid={user}", *ask, path, method, *arguments)

    service, claim = desktop.start(), f"{NAME}.ClaimAccelerometer"
    assert "AccessDenied" in send("daemon", claim).stderr  # There is no polkit yet.
    desktop.start_polkit()
    assert "AccessDenied" in send("nobody", claim).stderr
    assert "Reading" not in service.errors.read_text()
    assert send("daemon", claim).returncode == 0
    get = "org.freedesktop.DBus.Properties.Get"
    assert "normal" in send("nobody", get, "", f"string:{NAME}", f"string:{ORIENTATION}").stdout
    assert "AccessDenied" in send("daemon", f"{NAME}.Compass.ClaimCompass", "/Compass").stderr
    assert is_idle(service)


def test_it_gives_way_and_ends_with_the_bus(desktop, accel):
    proxy = desktop.start_proxy("3.0")
    assert "--switch" in desktop.tree.run(desktop.service).stderr
    proxy.process.kill()
    proxy.wait()
    first, second = desktop.start(), desktop.start()
    assert first.wait() == 0
    desktop.bus.process.terminate()
    assert second.wait() == 1 and "bus has gone" in second.errors.read_text()


def test_another_program_shares_a_chip_that_serves_one_buffer(desktop, tree, drivers):
    device = tree.add("kxcjk1013", **{"rig/busy": 1})
    device.set(pose(0, 0))
    device.udev(IIO_SENSOR_PROXY_TYPE="iio-buffer-accel")
    device.feed()
    desktop.wait_for(tree.start(desktop.service, **drivers))
    client = desktop.client()
    client.call("ClaimAccelerometer")
    host = tree.host(**drivers)
    host.expect("^tilt")
    device.set(pose(90, 0))
    client.expect(ORIENTATION, "left-up")
    host.expect("^tilt\tnone left")


def test_a_sensor_that_only_the_proxy_reads_is_named_before_switching(desktop, tree, accel):
    (tree.root / "run/udev/data/+hwmon:hwmon2").write_text("E:IIO_SENSOR_PROXY_TYPE=hwmon-als\n")
    (tree.folder / "systemctl").write_text('#!/bin/sh\necho "systemctl $*"\n')
    (tree.folder / "systemctl").chmod(0o755)
    path = f"{tree.folder}:{os.environ['PATH']}"
    refused = tree.run(desktop.service, "--switch", PATH=path)
    assert refused.returncode == 1 and "loses automatic brightness" in refused.stdout
    assert "systemctl" not in refused.stdout
    assert "enable --now" in tree.run(desktop.service, "--switch", "--force", PATH=path).stdout
    desktop.add("als", "als", in_illuminance_input=9)
    assert tree.run(desktop.service, "--check").returncode == 0


def test_the_unit_is_hardened(prefix):
    unit = prefix / "lib/systemd/system/otolith-desktop.service"
    subprocess.run(
        ["systemd-analyze", "security", "--offline=true", "--threshold=25", unit], check=True
    )
