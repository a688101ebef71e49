"""Scores the detectors on phone recordings with optical ground truth.

    score.py FOLDER [NAME=VALUE ...]

FOLDER holds the .npz files that ../fusion/datasets.py makes; NAME=VALUE changes a setting.
Exits 1 if a target is missed. docs/detectors.md defines the measures.
"""

import sys
from pathlib import Path

import numpy as np

import otolith

EDGES = ("normal", "bottom-up", "left-up", "right-up")
RAISED = np.sin(np.radians(35))
LASTING = 1.0  # seconds for which an edge must be up to deserve the screen
PROXY_PERIOD, PROXY_PHASES = 0.7, 7


def events_of(r, settings):
    events = []
    with otolith.Monitor("push", stall_timeout=60, lossless=True, **settings) as monitor:
        for subscribe in (monitor.on.tilt, monitor.on.orientation, monitor.on.motion):
            subscribe(events.append)
        monitor.start()
        for sample in zip(r["t"].tolist(), r["accel"].tolist(), r["gyro"].tolist(), strict=True):
            monitor.push(*sample)
        monitor.finish()
        monitor.wait()
    return events


def shown(changes, t, before):
    """The value that stands at each time, from (time, value) pairs."""
    values = np.array([before, *(value for _, value in changes)])
    return values[np.searchsorted([time for time, _ in changes], t, side="right")]


def tilt_class(frontal, lateral):
    return f"{frontal}/{lateral}"


def tilt_rule(t, gravity):
    """The tilt rule with its default numbers, written apart from the library's."""
    changes, frontal, lateral, state = [], "none", "none", "unknown"
    since, unsettled, current = 0.0, None, None
    for time, (x, _, z) in zip(t.tolist(), gravity.tolist(), strict=True):
        if np.isnan(x):
            continue
        if current and time - since >= 0.25:
            state, unsettled = current, None
        elif unsettled is not None and time - unsettled >= 1:
            state = "unknown"
        changes.append((time, state))
        up, down = -z > 0.25 - 0.02 * (frontal == "up"), z > 0.25 - 0.02 * (frontal == "down")
        left = -x > 0.125 - 0.02 * (lateral == "left")
        right = x > 0.125 - 0.02 * (lateral == "right")
        frontal = "up" if up else "down" if down else "none"
        lateral = "left" if left else "right" if right else "none"
        if tilt_class(frontal, lateral) != current:
            current, since = tilt_class(frontal, lateral), time
            unsettled = time if unsettled is None else unsettled
    return shown(changes, t, "unknown")


def tilt_agreement(r, events):
    tilts = [(e.elapsed, e.state.tilt) for e in events if e.kind == "tilt"]
    changes = [
        (time, "unknown" if tilt.position == "unknown" else tilt_class(tilt.frontal, tilt.lateral))
        for time, tilt in tilts
    ]
    scored = np.isfinite(r["up"][:, 0])
    return (shown(changes, r["t"], "unknown") == tilt_rule(r["t"], -r["up"]))[scored]


def proxy_rule(r, phase):
    """iio-sensor-proxy's decision: the one axis, if any, that reads past a bare threshold."""
    changes, edge = [], -1
    for index in np.searchsorted(r["t"], np.arange(phase, r["t"][-1], PROXY_PERIOD)):
        x, y, _ = -r["accel"][index] / np.linalg.norm(r["accel"][index])
        if abs(x) > RAISED >= abs(y):
            edge = 2 if x > 0 else 3
        elif abs(y) > RAISED >= abs(x):
            edge = 1 if y > 0 else 0
        changes.append((r["t"][index], edge))
    return changes


def judge_rotations(r, changes):
    """Returns the number of wrong rotations, and the delay of each true one."""
    t, (x, y, _) = r["t"], r["up"].T
    heights = np.stack([y, -y, -x, x])
    known = np.isfinite(x)
    truth = np.where(known & (heights.max(0) > RAISED), np.nan_to_num(heights).argmax(0), -1)
    screen = shown(changes, t, -1)
    span = round(LASTING / np.median(np.diff(t)))
    wrong = 0
    for index in np.flatnonzero(np.diff(screen)) + 1:
        ahead = slice(index, index + span)
        if known[ahead].mean() > 0.9 and screen[index - 1] != -1:
            wrong += (truth[ahead] == screen[index]).mean() < 0.5
    delays, deserved = [], None
    starts = np.r_[0, np.flatnonzero(np.diff(truth)) + 1, len(t)]
    for start, end in zip(starts, starts[1:], strict=False):
        if truth[start] == -1 or end - start < span:
            continue
        if deserved not in (None, truth[start]):
            matches = np.flatnonzero(screen[start:end] == truth[start])
            delays.append(t[start + matches[0]] - t[start] if len(matches) else np.inf)
        deserved = truth[start]
    return wrong, delays


def main():
    settings = dict(word.split("=") for word in sys.argv[2:])
    files = sorted(Path(sys.argv[1]).glob("*.npz"))
    agreement, ours, proxy, false = [], [], [], {"shake": 0, "free-fall": 0, "impact": 0}
    for file in files:
        r = {name: values.astype(float) for name, values in np.load(file).items()}
        events = events_of(r, settings)
        agreement.append(tilt_agreement(r, events))
        turns = [(e.elapsed, e.state.orientation) for e in events if e.kind == "orientation"]
        ours.append(judge_rotations(r, [(t, EDGES.index(o)) for t, o in turns if o in EDGES]))
        for phase in range(PROXY_PHASES):
            proxy.append(judge_rotations(r, proxy_rule(r, phase * PROXY_PERIOD / PROXY_PHASES)))
        for event in events:
            if event.kind == "motion" and event.state.motion.state in false:
                false[event.state.motion.state] += 1

    shares = [a.mean() for a in agreement]
    print(
        f"tilt agrees with the truth {np.concatenate(agreement).mean():.1%} of the time in "
        f"{len(files)} recordings (median {np.median(shares):.1%}, worst {min(shares):.1%})"
    )
    results = []
    for name, runs, repeats in (("Otolith", ours, 1), ("iio-sensor-proxy", proxy, PROXY_PHASES)):
        wrong = sum(count for count, _ in runs) / repeats
        delays = np.concatenate([delays for _, delays in runs])
        results.append((wrong, np.median(delays), np.isinf(delays).sum() / repeats))
        print(
            f"{name:17} {wrong:6.1f} wrong rotations; median delay {np.median(delays):.2f} s over "
            f"{len(delays) // repeats} true ones, {np.isinf(delays).sum() / repeats:.1f} missed"
        )
    print(", ".join(f"{count} {state}" for state, count in false.items()))
    (our_wrong, our_delay, our_missed), (_, their_delay, their_missed) = results
    met = our_wrong <= 2 and our_delay < their_delay and our_missed <= round(their_missed)
    return 0 if met and false["shake"] == false["free-fall"] == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
