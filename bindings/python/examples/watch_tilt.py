"""Prints each change of tilt. Usage: watch_tilt.py [SOURCE]"""

import sys

import otolith

with otolith.Monitor(sys.argv[1:] or None) as monitor:
    for event in monitor.events("tilt"):
        print(f"{event.elapsed:.3f} s  {event.text}", flush=True)
