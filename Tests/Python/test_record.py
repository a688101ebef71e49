"""Recording, and replaying what was recorded."""

import json
import resource
import signal
import subprocess
import time

import numpy as np
import pytest

import otolith
from log_files import plain, rocking

DETECT = "tilt,level,orientation,hinge,motion"


def facts(event):
    return event.kind, event.time, event.elapsed, event.text, event.state


def wait_for_size(path, size):
    deadline = time.monotonic() + 60
    while not (path.exists() and path.stat().st_size > size):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_replay_gives_the_events_of_the_live_run_stall_included(tmp_path):
    path, kinds = tmp_path / "run.csv", ["status", "tilt", "level", "device-motion"]
    settings = {"detect": "tilt,level", "stall_timeout": 0.2, "lossless": True}
    live, samples = [], list(zip(*rocking(), strict=True))
    with otolith.Monitor("push", record=path, **settings) as monitor:
        for kind in kinds:
            getattr(monitor.on, kind.replace("-", "_"))(live.append)
        monitor.start()
        for t, accel, gyro in samples[:300]:
            monitor.push(t, accel, gyro)
        while monitor.state.status != "stalled":
            time.sleep(0.01)
        for t, accel, gyro in samples[300:]:
            monitor.push(t + 0.15, accel, gyro)
        monitor.finish()
        monitor.wait()
    with otolith.Monitor(path, **settings) as monitor:
        replayed = list(monitor.events(*kinds))
    assert ",stalled " in path.read_text() and len(live) > 300
    assert list(map(facts, replayed)) == list(map(facts, live))


def test_the_tool_replays_the_demo_event_for_event(cli, tmp_path):
    path = tmp_path / "run.csv"
    live = cli("watch", "demo", "--realtime=false", "--json", "--detect", DETECT, "--record", path)
    assert len(live.stdout.splitlines()) > 20
    assert cli("watch", path, "--json", "--detect", DETECT).stdout == live.stdout
    assert cli("fuse", path).stdout == cli("fuse", "demo").stdout


def test_pandas_opens_a_recording_as_it_is(cli, tmp_path):
    import pandas as pd

    source = plain(tmp_path / '=a, "b" #1.csv')
    cli("record", source, "--output", tmp_path / "run.csv")
    frame = pd.read_csv(tmp_path / "run.csv")
    samples = frame[frame.event == "sample"]
    assert frame.time_ns.dtype == np.int64 and len(frame) == 604
    np.testing.assert_allclose(samples[["ax", "ay", "az"]], rocking()[1], atol=1e-14)


def test_a_recording_can_go_to_standard_output(cli, tmp_path):
    arguments = ["record", plain(tmp_path / "log.csv"), "--output", "-"]
    with open(tmp_path / "run.csv", "w") as file:
        cli(*arguments, capture_output=False, stdout=file)
    piped = cli(*arguments).stdout
    assert piped == (tmp_path / "run.csv").read_text() and piped.count(",sample") == 600
    assert "does not apply" in cli("fuse", "-", "--gyro-unit=deg/s", input=piped).stderr


def test_format_1_stays_readable(cli, root):
    path = root / "Tests/Data/recording-format-1.csv"
    log = otolith.read(path)
    assert (len(log), log.start, log.t[-1], log.notes) == (11, 5 * 10**9, 4.4, ())
    assert log.accel[0].tolist() == [0.01, 9.80665, -0.02]
    assert log.mag[0].tolist() == [20.5, -40, 3.25] and np.isnan(log.mag[1]).all()
    events = [json.loads(line) for line in cli("watch", path, "--json").stdout.splitlines()]
    statuses = [(event["t"], event["status"]) for event in events if event["event"] == "status"]
    assert statuses == [(0, "running"), (1.25, "stalled"), (4, "running"), (4.4, "ended")]
    assert [e["frontal"] for e in events if e["event"] == "tilt"] == ["none", "unknown", "up"]
    report = cli("inspect", path).stdout
    for words in ['Reading "imu" at 10 Hz', "1, 0, 0; 0, 1, 0; 0, 0, 1", "was unplugged"]:
        assert words in report


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_recording_opens_however_the_tool_is_ended(prefix, tmp_path, ending, recwarn):
    path = tmp_path / "run.csv"
    with subprocess.Popen([prefix / "bin/otolith", "record", "demo", "--output", path]) as tool:
        wait_for_size(path, 2000)
        tool.send_signal(ending)
    log = otolith.read(path)
    assert len(log) == path.read_text().count(",sample") > 5
    assert any("not closed" in note for note in log.notes) == (ending == signal.SIGKILL)


def test_samples_reach_the_file_without_a_close_or_a_full_buffer(tmp_path):
    path = tmp_path / "run.csv"
    with otolith.Monitor("push", record=path, stall_timeout=3600) as monitor:
        monitor.start()
        wait_for_size(path, 0)
        size = path.stat().st_size
        monitor.push(1, (0, 0, 9.8))
        wait_for_size(path, size)
        assert path.read_text().endswith("1000000000,0.0,0.0,9.8,,,,,,,sample\n")


@pytest.mark.parametrize("pace", ["--realtime", "--realtime=false"])
def test_a_disk_that_fills_is_reported_and_the_rest_opens(cli, tmp_path, pace, recwarn):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    path = tmp_path / "run.csv"
    result = cli("record", "demo", pace, "--output", path, check=False, preexec_fn=limit)
    assert result.returncode == 1 and "has stopped: File too large" in result.stderr
    assert path.read_text().endswith("\n") and 9_800 < path.stat().st_size <= 10_000
    assert len(otolith.read(path)) > 30


def test_a_full_disk_raises_in_python_and_the_events_go_on():
    events = []
    monitor = otolith.Monitor("demo", realtime=False, record="/dev/full")
    with pytest.raises(otolith.InputOutputError, match="No space left"), monitor:
        events.extend(monitor.events("tilt"))
    assert len(events) > 5


def test_no_file_is_overwritten_unasked_and_never_the_source(cli, tmp_path):
    path = plain(tmp_path / "log.csv")
    before = path.read_text()
    assert "--overwrite" in cli("record", "demo", "--output", path, check=False).stderr
    result = cli("record", path, "--output", path, "--overwrite", check=False)
    assert result.returncode != 0 and path.read_text() == before
    cli("record", "demo", "--output", path, "--overwrite", "--duration", 0.1)
    assert path.read_text().endswith(",end\n")


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_second_run_carries_on_in_the_same_file(overwrite, tmp_path):
    def tilts(events):
        return [(e.text, e.state.tilt) for e in events if e.state.tilt.position != "unknown"]

    path = tmp_path / "run.csv"
    with otolith.Monitor("demo", realtime=False, record=path, overwrite=overwrite) as monitor:
        live = [*monitor.events("tilt")]
        first = path.read_text()
        live += monitor.events("tilt")
        assert path.read_text().startswith(first) and path.read_text().count("time_ns") == 1
        with pytest.warns(otolith.LogWarning, match="clock starts again"):
            log = otolith.read(path)
        assert len(log) == 2 * first.count(",sample\n") and (np.diff(log.t) > 0).all()
        assert tilts(otolith.Monitor(path).events("tilt")) == tilts(live)

        path.rename(tmp_path / "earlier.csv")
        list(monitor)
    assert path.read_text() == first
