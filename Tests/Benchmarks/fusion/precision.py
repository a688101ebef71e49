"""Scores the filter in single precision beside the library's double, in both scorers' tables.

    precision.py --data DIR

Exits 1 if an error or a ratio is more than 5% worse or better in single precision.
"""

import argparse
import sys
from pathlib import Path

import alone
import platforms
import score

import otolith

TOLERANCE = 0.05
TABLES = [
    *(score.accuracy, score.faults, score.honesty),
    *(platforms.platforms, platforms.smoothed, platforms.honesty, platforms.speed_aided),
    *(platforms.endurance, platforms.stuck, platforms.heading),
]


def agrees(data: Path, single: alone.Filter) -> bool:
    shares = []
    for table in TABLES:
        results = []
        for stand_in in otolith, single:
            score.otolith = platforms.otolith = stand_in
            results.append(list(table(data, slice(None))))
        for wide, narrow in zip(*results, strict=True):
            difference = abs(narrow.ours - wide.ours)
            shares.append(difference and difference / max(wide.ours, 1e-12))
            print(f"{wide.name:38}{wide.ours:9.4f}{narrow.ours:9.4f}{shares[-1]:8.1%}", flush=True)
    within = sum(share <= TOLERANCE for share in shares)
    print(f"{within} of {len(shares)} figures are within {TOLERANCE:.0%}")
    return within == len(shares)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    sys.exit(0 if agrees(parser.parse_args().data, alone.Filter(single=True)) else 1)
