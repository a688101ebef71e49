"""Prints each change of a Sense HAT's tilt."""

from sense_hat import SenseHat

import otolith

with otolith.Monitor(SenseHat()) as monitor:
    for event in monitor.events("tilt"):
        print(event.text, flush=True)
