"""The README's three programs, and the tool, on the unmodified libiio."""

import json
import sys

import pytest
from rig_tree import URI

# Counts in the chip's axes, which the mount matrix turns by 90°.
POSES = [
    ((-512, 0, 0), "vertical"),
    ((-362, 362, 0), "tilted left"),
    ((-362, 0, 362), "tilted up"),
]


@pytest.fixture(scope="module", params=["c", "python", "swift"])
def example(request, root, build_c, build_swift):
    if request.param == "python":
        return [sys.executable, root / "bindings/python/examples/watch_tilt.py"]
    return [
        build_c("bindings/c/watch_tilt.c") if request.param == "c" else build_swift("WatchTilt")
    ]


@pytest.mark.parametrize("way", ["polled", "buffered", "iiod"])
def test_an_example_gets_the_right_events(tree, tablet, example, way):
    # Only the way under test ever shows the later poses.
    polled = way == "polled"
    if not polled:
        tablet.feed()
    if way == "iiod":
        tree.serve()
    program = tree.start(*example, *[URI] * (way == "iiod"))
    for counts, words in POSES:
        tablet.set(counts, raw=polled, scans=not polled)
        program.expect(f"The device is {words}$")
    assert len(program.text.splitlines()) == len(POSES), program.text
    assert program.errors.read_text() == ""


@pytest.mark.parametrize("stamp", [0, 7, -1], ids="timestamps of {}".format)
def test_watch_tells_of_tilt_and_then_of_silence(tree, tablet, otolith_tool, stamp):
    tablet.stamp = lambda: stamp
    tablet.set((1, -256, 512), raw=False)
    tablet.feed(50)
    watch = tree.start(otolith_tool, "watch", "--json")
    event = json.loads(watch.expect('^.*"event":"tilt".*'))
    assert (event["frontal"], event["lateral"]) == ("up", "right")
    tablet.silence()
    stall = json.loads(watch.expect('^.*"status":"stalled".*'))
    watch.expect('"position":"unknown"')
    assert stall["t"] > event["t"]
    watch.process.terminate()
    assert watch.wait() == 0
    assert tablet["buffer/enable"] == "0"


def test_watch_suggests_the_demo_on_a_machine_with_no_sensor(tree, otolith_tool):
    result = tree.run(otolith_tool, "watch", IIOD_REMOTE="127.0.0.1")
    assert result.returncode == 1
    assert "No sensor was found" in result.stderr and "demo" in result.stderr
