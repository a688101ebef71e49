"""Streams in Python, on the real library."""

import asyncio
import gc
import math
import subprocess
import sys
import threading
import weakref

import pytest

import otolith
from otolith import Stream, Subject


def record(stream):
    """The list that a stream's events go to: (time, *numbers), then None or the error."""
    seen = []
    stream.subscribe(lambda value: seen.append((value.time, *value)), seen.append)
    return seen


def play(build, *events):
    subject = Subject()
    seen = record(build(subject))
    for time, *numbers in events:
        subject.send(time, numbers)
    subject.finish()
    return seen


def demo():
    return otolith.Monitor("demo", realtime=False)


def test_map_filter_and_scan_chain():
    def build(source):
        doubled = source.map(lambda v: (v[0], 2 * v[0])).filter(lambda v: v[0] != 2)
        return doubled.scan(10, lambda total, v: total[0] + v[1])

    assert play(build, (0, 1), (1, 2), (2, 3)) == [(0, 12), (2, 18), None]


def test_each_subscriber_has_state_of_its_own():
    subject = Subject()
    counts = subject.scan(0, lambda total, _: total[0] + 1)
    early = record(counts)
    subject.send(0)
    late, plain = record(counts), record(subject)
    subject.send(1)
    assert (early, late, plain) == ([(0, 1), (1, 2)], [(1, 1)], [(1,)])


def test_nan_is_a_duplicate_of_nan():
    seen = play(Stream.remove_duplicates, (0, math.nan), (1, math.nan), (2, 1), (3, 1), (4, 1, 0))
    assert [event[0] for event in seen[:-1]] == [0, 2, 4]


def test_debounce_follows_the_timestamps():
    subject = Subject()
    seen = record(subject.debounce(1))
    subject.send(-100, 1)
    subject.send(-99.5, 2)
    subject.advance(-98.6)
    assert seen == []
    subject.advance(-98.5)
    assert seen == [(-99.5, 2)]


@pytest.mark.parametrize(("latest", "second"), [(True, (0.6, 3)), (False, (0.3, 2))])
def test_throttle_gives_its_pending_value_at_the_end(latest, second):
    seen = play(lambda s: s.throttle(1, latest=latest), (0, 1), (0.3, 2), (0.6, 3))
    assert seen == [(0, 1), second, None]


def test_timeout_counts_from_the_first_time_told():
    *values, error = play(lambda s: s.timeout(1), (5000, 1), (5000.9, 2), (5002, 3))
    assert values == [(5000, 1), (5000.9, 2)]
    assert isinstance(error, otolith.InputOutputError) and "no value for 1.0 s" in str(error)


def test_timeout_fails_when_its_monitor_stalls():
    with otolith.Monitor("push", stall_timeout=0.05) as monitor:
        with pytest.raises(otolith.InputOutputError, match="stalled"):
            list(Stream.from_monitor(monitor, "gravity").timeout(60))
        assert monitor.state.status == "stopped"


def test_a_mapped_false_is_false():
    seen = play(lambda s: s.map(lambda v: v[0] > 1).filter(bool), (0, 1), (1, 2))
    assert seen == [(1, 1), None]


def test_merge_and_combine_latest():
    a, b = Subject(), Subject()
    merged, combined = record(a.merge(b)), record(a.combine_latest(b))
    a.send(0, (1, 2))
    b.send(1, 3)
    a.finish()
    b.send(2, (4, 5, 6))
    b.finish()
    assert merged == [(0, 1, 2), (1, 3), (2, 4, 5, 6), None]
    assert combined[0] == (1, 1, 2, 3) and "5 numbers" in str(combined[1])


def test_an_operators_exception_fails_the_stream():
    first, error = play(lambda s: s.map(lambda v: 1 / v[0]), (0, 1), (1, 0), (2, 1))
    assert first == (0, 1) and isinstance(error, ZeroDivisionError)
    [error] = play(lambda s: s.map(lambda v: None), (0, 1))
    assert isinstance(error, otolith.InvalidError)


def test_a_handlers_exception_and_an_unheard_failure_are_logged(caplog):
    subject = Subject()
    subject.subscribe(lambda value: value[3])
    subject.map(lambda value: 1 / 0).subscribe(print)
    subject.send(0)
    subject.send(1)
    errors = [entry.exc_info[0] for entry in caplog.records]
    assert errors == [IndexError, ZeroDivisionError, IndexError]


def test_an_exit_comes_out_of_send_or_wait():
    subject = Subject()
    subject.subscribe(lambda _: sys.exit(3))
    with pytest.raises(SystemExit):
        subject.send(0)
    with demo() as monitor, pytest.raises(SystemExit):
        Stream.from_monitor(monitor, "gravity").map(lambda _: sys.exit(3)).subscribe(print)
        monitor.start()
        monitor.wait(60)


@pytest.mark.parametrize(
    "misuse",
    [
        lambda s: s.send(0, range(5)),
        lambda s: s.send(0, "1"),
        lambda s: s.send(math.nan, 1),
        lambda s: s.debounce(-1),
        lambda s: s.timeout(math.inf),
        lambda s: s.map(3),
        lambda s: s.merge([1]),
        lambda s: Stream.from_monitor(s, "tilt"),
        lambda s: Stream.from_monitor(demo(), "tlit"),
    ],
)
def test_misuse_is_refused_at_the_call(misuse):
    with pytest.raises(otolith.InvalidError):
        misuse(Subject())


def test_a_subscription_lasts_until_cancelled_or_its_source_is_dropped():
    subject, seen = Subject(), []
    cancelled = subject.subscribe(seen.append)
    subject.subscribe(lambda value, cycle=subject: seen.append("kept"))
    cancelled.cancel()
    gc.collect()
    subject.send(0)
    assert seen == ["kept"]
    reference = weakref.ref(subject)
    del subject, cancelled
    gc.collect()
    assert reference() is None


def test_the_monitors_streams_match_its_events(tmp_path):
    path = tmp_path / "poses.csv"
    poses = ["0,9.81,0", "0,0,9.81", "9.81,0,0"]
    rows = (f"{i / 100},{poses[i // 300]}" for i in range(900))
    path.write_text("\n".join(["t,ax,ay,az", *rows]))
    with otolith.Monitor(path) as monitor:
        events = list(monitor.events("tilt", "device-motion"))
        streams = {p: list(Stream.from_monitor(monitor, p)) for p in ("tilt", "gravity", "status")}
        held = list(Stream.from_monitor(monitor, "tilt").debounce(1))
    tilts = [(e.time, e.state.tilt) for e in events if e.kind == "tilt"]
    assert len(tilts) >= 3
    assert [(v.time, v.names) for v in streams["tilt"]] == [
        (time, (tilt.frontal, tilt.lateral, tilt.position, None)) for time, tilt in tilts
    ]
    gravity = [tuple(e.state.device_motion.gravity) for e in events if e.kind == "device-motion"]
    assert streams["gravity"] == gravity
    assert streams["status"][-1].names == ("ended",)
    # The last change is followed by no other, so only the monitor's clock can release it.
    assert held[-1].time == tilts[-1][0]


def test_time_goes_on_when_a_monitor_restarts_on_an_earlier_clock():
    with otolith.Monitor("push", stall_timeout=3600) as monitor:
        seen = record(Stream.from_monitor(monitor, "status").debounce(1))
        monitor.fileno()
        for start in (1000, 0):
            monitor.start()
            for step in range(20):
                monitor.push(start + step / 10, (0, 9.81, 0))
                monitor.dispatch()
            monitor.stop()
        assert [time for time, _ in seen] == [1000, 0]


def test_async_for_runs_the_monitor_beside_other_tasks():
    async def main(monitor):
        turns = 0

        async def spin():
            nonlocal turns
            while True:
                turns += 1
                await asyncio.sleep(0)

        task, count = asyncio.create_task(spin()), 0
        async for attitude in Stream.from_monitor(monitor, "attitude"):
            assert math.hypot(*attitude) == pytest.approx(1, abs=1e-5)
            count += 1
            if count == 100:
                monitor.stop()
        task.cancel()
        return count, turns

    with demo() as monitor:
        count, turns = asyncio.run(main(monitor))
    assert count == 100 and turns >= 99


def test_async_for_takes_values_from_any_thread_and_raises_the_failure():
    subject, seen = Subject(), []

    def send_rest():
        for number in range(50, -1, -1):
            subject.send(1, number)

    async def main():
        def begin():
            for number in range(100, 50, -1):
                subject.send(0, number)
            threading.Thread(target=send_rest).start()

        asyncio.get_running_loop().call_soon(begin)
        async for value in subject.map(lambda v: (v[0], 1 / v[0])):
            seen.append(value[0])

    with pytest.raises(ZeroDivisionError):
        asyncio.run(main())
    assert seen == list(range(100, 0, -1))


def test_leaving_a_loop_stops_the_monitor_that_it_started():
    with demo() as monitor:
        for _ in Stream.from_monitor(monitor, "gravity"):
            break
        assert monitor.state.status == "stopped"


def test_python_exits_with_a_loop_abandoned():
    script = """
import otolith, time
monitor = otolith.Monitor("demo", realtime=False)
values = iter(otolith.Stream.from_monitor(monitor, "gravity").map(lambda g: g[2]))
next(values)
time.sleep(0.1)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (result.returncode, result.stderr) == (0, b"")
