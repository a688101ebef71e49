"""otolith record and otolith fuse on a sensor."""

import json

import pytest
from rig_output import until


def test_a_sensors_recording_replays_its_live_events(tree, tablet, otolith_tool, cli):
    path = tree.folder / "run.csv"
    tablet.feed(50)
    watch = tree.start(otolith_tool, "watch", "--json", "--record", str(path))
    watch.expect('"position":"vertical"')
    tablet.silence()
    watch.expect('"position":"unknown"')
    watch.process.terminate()
    assert watch.wait() == 0
    live = watch.text.splitlines()
    assert any('"stalled"' in line for line in live)
    assert cli("watch", path, "--json").stdout.splitlines()[: len(live)] == live


def test_record_keeps_the_devices_description(tree, tablet, otolith_tool, cli):
    path = tree.folder / "run.csv"
    tablet.feed(50)
    record = tree.start(otolith_tool, "record", "--output", str(path))
    until(lambda: path.exists() and ",sample" in path.read_text(), lambda: "a sample")
    record.process.terminate()
    assert record.wait() == 0
    report = cli("inspect", path).stdout
    assert "fake-accel" in report and "-1, 0, 0" in report


def test_fuse_prints_a_sensors_rows_as_they_come(tree, tablet, otolith_tool):
    tablet.feed(50)
    fuse = tree.start(otolith_tool, "fuse", "--json")
    row = json.loads(fuse.expect(r"^\{.*\}"))
    assert row["gravity_y"] == pytest.approx(-1, abs=0.01)
    fuse.process.terminate()
    assert fuse.wait() == 0
