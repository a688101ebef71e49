#!/usr/bin/env python3
"""Count the instructions and allocations that one value costs in a stream pipeline.

Each pipeline runs under callgrind at two lengths, so that the set-up cancels out.
Needs swift, valgrind and strip. Exits with 1 if a pipeline misses its target.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
VALUES = 5_000
# The most for a value: as a rule, where it is scheduled, and where it is a publisher to subscribe
# to. A look-up of generic metadata on the value's path costs thousands, and so shows at once.
MOST, MOST_TO_SCHEDULE, MOST_TO_SUBSCRIBE = 2000, 5000, 15_000
WITHOUT_ALLOCATION = {
    "sink": 300,
    "map-removeDuplicates": 700,
    "map-filter-scan": 700,
    "flatMap-Just": 2000,
    **dict.fromkeys(("compactMap", "drop-prefix", "tryMap-catch", "retry", "append"), MOST),
    **dict.fromkeys(("untilOutput", "handleEvents", "buffer", "reduce", "max", "last"), MOST),
    **dict.fromkeys(("allSatisfy", "merge", "combineLatest", "zip", "share", "debounce"), MOST),
}
TARGETS = {
    **WITHOUT_ALLOCATION,
    **dict.fromkeys(("collect", "throttle", "delay", "receive-on", "timeout"), MOST_TO_SCHEDULE),
    **dict.fromkeys(("flatMap-erased", "flatMap-sequence", "switchToLatest"), MOST_TO_SUBSCRIBE),
}
ALLOCATOR_CALLS = re.compile(
    r"^cfn=(?:malloc|calloc|realloc|posix_memalign)\b.*\ncalls=(\d+)", re.MULTILINE
)


def measure(program: Path, pipeline: str, count: int) -> tuple[int, int]:
    """Return the instructions and the allocations of one run."""
    profile = program.with_name("profile")
    options = ["--tool=callgrind", "--compress-strings=no", f"--callgrind-out-file={profile}"]
    command = ["valgrind", "-q", *options, str(program), pipeline, str(count)]
    delivered = subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()
    if delivered != str(count):
        sys.exit(f"{pipeline}: {count} values were sent, but the program says: {delivered}")
    text = profile.read_text()
    instructions = int(re.findall(r"^summary: (\d+)", text, re.MULTILINE)[0])
    allocations = sum(map(int, ALLOCATOR_CALLS.findall(text)))
    if allocations == 0:
        sys.exit("The profile shows no allocation even at start-up, so it cannot count them.")
    return instructions, allocations


def main() -> int:
    subprocess.run(["swift", "build", "-c", "release"], cwd=HERE, check=True, stdout=sys.stderr)
    missed = False
    print(f"{'pipeline':<22}{'instructions':>13}{'target':>8}{'allocations':>13}")
    with tempfile.TemporaryDirectory() as folder:
        # Valgrind 3.19 cannot read Swift's debug information.
        program = Path(folder) / "stream-cost"
        built = HERE / ".build/release/stream-cost"
        subprocess.run(["strip", "-g", "-o", program, built], check=True)
        for pipeline, target in TARGETS.items():
            short, long = (measure(program, pipeline, n) for n in (VALUES, 2 * VALUES))
            cost, allocations = ((b - a) / VALUES for a, b in zip(short, long, strict=True))
            print(f"{pipeline:<22}{cost:>13.0f}{target:>8}{allocations:>13.2f}")
            missed |= cost > target or (allocations >= 0.005 and pipeline in WITHOUT_ALLOCATION)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
