"""Turns an X11 screen with the device. Usage: rotate_screen.py OUTPUT [SOURCE]"""

import subprocess
import sys

import otolith

ROTATIONS = {"normal": "normal", "bottom-up": "inverted", "left-up": "left", "right-up": "right"}

with otolith.Monitor(sys.argv[2:] or None) as monitor:

    @monitor.on.orientation
    def rotate(event: otolith.Event) -> None:
        if rotation := ROTATIONS.get(event.state.orientation):
            subprocess.run(["xrandr", "--output", sys.argv[1], "--rotate", rotation], check=True)

    monitor.start()
    monitor.wait()
