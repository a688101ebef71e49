"""Counts the times that the device is left face down. Usage: count_flips.py [SOURCE]"""

import asyncio
import sys

import otolith


async def main() -> None:
    with otolith.Monitor(sys.argv[1:] or None) as monitor:
        flips = (
            otolith.Stream.from_monitor(monitor, "gravity")
            .map(lambda gravity: gravity[2] > 0.5)
            .remove_duplicates()
            .debounce(0.5)
            .remove_duplicates()
            .filter(lambda is_down: is_down[0])
            .scan(0, lambda total, _: total[0] + 1)
        )
        async for flip in flips:
            print(f"{flip.time:.3f} s  flip {flip[0]:.0f}", flush=True)


asyncio.run(main())
