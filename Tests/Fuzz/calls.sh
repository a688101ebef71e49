#!/bin/sh
# Lets libFuzzer choose the sequences of C calls. Usage: calls.sh [SECONDS]
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
library=$root/.build/address/debug
swift build --package-path "$root" --scratch-path "$root/.build/address" --sanitize=address \
    --product OtolithC
mkdir -p "$root/.build/fuzz-calls"
cd "$root/.build/fuzz-calls"
python3 "$root/Tests/Python/c_calls.py" > calls.inc
clang -g -fsanitize=fuzzer,address -DFUZZER -I. -I"$root/include" "$root/Tests/Fuzz/calls.c" \
    -L"$library" -Wl,-rpath,"$library" -lOtolithC -lm -o fuzz
SWIFT_BACKTRACE=enable=no ./fuzz -max_total_time="${1:-60}" -len_control=0 -timeout=60 < /dev/null
