"""Draws 30 s of a BROAD trial against its optical truth.

plot.py RECORDING.npz OUT.png
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
import vqf
from datasets import Array, up_of

import otolith

START, END = 90.0, 120.0
SHIFT = 0.002  # seconds: the clock offset that suits every filter best in score.py


def main() -> None:
    r = {k: np.ascontiguousarray(v, float) for k, v in np.load(sys.argv[1]).items()}
    t = r["t"]
    shown = (t >= START) & (t < END)
    live, smoothed = (otolith.fuse(t, r["accel"], r["gyro"], smooth=s) for s in (False, True))
    peer = up_of(vqf.VQF(t[1] - t[0]).updateBatch(r["gyro"], r["accel"])["quat6D"])

    def error(up: Array) -> Array:
        moved = up + SHIFT * np.gradient(up, t, axis=0)
        return np.asarray(np.degrees(np.linalg.norm(np.cross(moved, r["up"]), axis=1))[shown])

    figure, (top, bottom) = plt.subplots(2, sharex=True, figsize=(9, 5), layout="constrained")
    top.plot(t[shown], -r["accel"][shown, 0] / 9.80665, c="0.8", lw=0.6, label="accelerometer")
    top.plot(t[shown], -r["up"][shown, 0], c="k", lw=2.2, label="optical truth")
    top.plot(t[shown], live.gravity[shown, 0], c="C9", lw=0.9, label="Otolith")
    top.set(ylabel="gravity along x (g)", ylim=(-2.5, 3.2), xlim=(START, END))
    for up, colour, name in (
        (peer, "C1", "VQF"),
        (-live.gravity, "C9", "Otolith"),
        (-smoothed.gravity, "C0", "Otolith, smoothed"),
    ):
        bottom.plot(t[shown], error(up), c=colour, lw=0.8, label=name)
    bottom.plot(t[shown], 2 * live.tilt_error[shown], "k--", lw=0.8, label="2 × tilt_error")
    bottom.set(xlabel="time (s)", ylabel="inclination error (°)", ylim=(0, None))
    for axes in (top, bottom):
        axes.legend(loc="upper right", ncols=4, fontsize=8)
    figure.savefig(sys.argv[2], dpi=100)


if __name__ == "__main__":
    main()
