"""Fixtures for the tests that run the real libiio."""

import pytest
import rig_tree


@pytest.fixture(scope="session")
def host_program(build_c):
    return build_c("Tests/Rig/src/host.c")


@pytest.fixture(scope="session")
def otolith_tool(prefix):
    return prefix / "bin/otolith"


@pytest.fixture(scope="session")
def drivers(build_c):
    """The environment in which a program meets the drivers' habits."""
    return {"LD_PRELOAD": str(build_c("Tests/Rig/src/drivers.c", "-shared", "-fPIC"))}


@pytest.fixture
def tree(tmp_path, host_program):
    """A machine with no sensors yet."""
    try:
        made = rig_tree.Tree(tmp_path, host_program)
    except rig_tree.Unavailable as error:
        pytest.skip(f"private namespaces cannot be made here: {error}")
    yield made
    made.close()


@pytest.fixture
def tablet(tree):
    """A coarse big-endian accelerometer, turned by 90°, in a tablet that stands upright."""
    device = tree.add(
        "fake-accel",
        layout="be:s12/16>>4",
        label="accel-display",
        in_accel_scale=0.019154,
        in_accel_offset=0,
        in_accel_sampling_frequency=50,
        in_mount_matrix="0, 1, 0; -1, 0, 0; 0, 0, 1",
    )
    device.set((-512, 0, 0))
    return device
