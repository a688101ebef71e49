"""The C hosts, with the library built under each sanitizer."""

import json
import subprocess

import pytest

import c_calls
from scenarios import SCENARIOS, run_scenario

pytestmark = pytest.mark.slow

# Counting allocations replaces malloc, and forking needs the release build's own Swift runtime.
LEFT_OUT = ("allocations", "fork")
# In seconds. At CI's low priority, beside a build, a scenario gets a hundredth of a core.
TIMEOUT = 900


@pytest.fixture(
    scope="module", params=[pytest.param("address", marks=pytest.mark.release), "thread"]
)
def sanitizer(request):
    return request.param


@pytest.fixture(scope="module")
def build(root, sanitizer, tmp_path_factory):
    options = ["--scratch-path", f".build/{sanitizer}", f"--sanitize={sanitizer}"]
    subprocess.run(["swift", "build", "--product", "OtolithC", *options], cwd=root, check=True)
    library, folder = root / f".build/{sanitizer}/debug", tmp_path_factory.mktemp(sanitizer)
    (folder / "calls.inc").write_text(c_calls.generate())

    # The toolchain's Thread Sanitizer intercepts Dispatch, and so must be linked with it.
    target = json.loads(subprocess.check_output(["swiftc", "-print-target-info"]))
    runtime = target["paths"]["runtimeLibraryPaths"][0]
    linked = [flag + str(path) for path in (library, runtime) for flag in ("-L", "-Wl,-rpath,")]
    linked += ["-lOtolithC", "-ldispatch", "-lBlocksRuntime", "-lm"]

    def build_program(source):
        program = folder / source.stem
        flags = [f"-fsanitize={sanitizer}", "-g", "-DSANITIZED", f"-I{root}/include", f"-I{folder}"]
        if not program.exists():
            subprocess.run(["clang", *flags, source, "-o", program, *linked], check=True)
        return program

    return build_program


@pytest.mark.parametrize(("program", "name"), SCENARIOS)
def test_scenario(build, sanitizer, program, name, tmp_path):
    if any(word in program.name + name for word in LEFT_OUT):
        pytest.skip(f"it cannot run under the {sanitizer} sanitizer")
    run_scenario(build(program), name, tmp_path, TIMEOUT, ROUNDS="300")


def test_random_calls_from_several_threads(build, root, tmp_path):
    run_scenario(build(root / "Tests/Fuzz/calls.c"), "1 4 3000", tmp_path, TIMEOUT)
