"""Counts the instructions of otolith_monitor_push under callgrind, with the portable kernel.

    instructions.py PREFIX...

Each PREFIX is an installed Otolith, so that versions stand side by side. Exits 1 if the last one
misses its target.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

SAMPLES = 20_000
KINDS = {"tilt": 0x08, "every detector": 0xF8}
TARGET = 1500


def count(prefix: Path, kinds: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        library = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
        source, program = Path(__file__).with_name("push.c"), f"{folder}/push"
        build = ["cc", "-O2", str(source), "-o", program, *library, "-lotolith", "-lm"]
        subprocess.run(build, check=True)
        options = ["--toggle-collect=otolith_monitor_push", f"--callgrind-out-file={folder}/out"]
        command = ["valgrind", "--tool=callgrind", *options, program, str(SAMPLES), str(kinds)]
        report = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    return int(re.findall(r"Collected : (\d+)", report)[0]) / SAMPLES


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for prefix in sys.argv[1:]:
        counts = {name: count(Path(prefix).resolve(), kinds) for name, kinds in KINDS.items()}
        print(prefix, *(f"{name}: {number:.0f}" for name, number in counts.items()), sep="  ")
    print(f"The target for tilt is {TARGET}.")
    return int(counts["tilt"] > TARGET)


if __name__ == "__main__":
    sys.exit(main())
