"""Each package, installed outside the checkout, runs the main job."""

import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

WATCH_C = "bindings/c/watch_tilt.c"
WATCH_PYTHON = "bindings/python/examples/watch_tilt.py"
EXPECTED = "0.250 s  The device is tilted up\n"
# The checkout's own package and library must not be found.
UNSET = ["env", "-u", "PYTHONPATH", "-u", "OTOLITH_LIBRARY"]


def run(*command, **options):
    result = subprocess.run([*UNSET, *command], capture_output=True, text=True, **options)
    assert result.returncode == 0, (result.stdout + result.stderr)[-3000:]
    return result.stdout


@pytest.fixture
def flat(tmp_path):
    path = tmp_path / "flat.csv"
    path.write_text("t,ax,ay,az\n" + "".join(f"{i / 100},0,0,9.81\n" for i in range(100)))
    return path


@pytest.fixture
def moved(prefix, tmp_path):
    return Path(shutil.copytree(prefix, tmp_path / "moved", symlinks=True))


def libraries_of(*programs):
    return {Path(path) for path in re.findall(r"(/\S+) \(0x", run("ldd", *programs))}


def copy_into(root, *files):
    for file in files:
        target = root / file.relative_to("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, target)


def run_in(root, *command, environment=()):
    """Runs a command where nothing exists but what is under `root`."""
    assert not list(root.rglob("*swift*"))
    return run(*environment, "unshare", "--map-root-user", f"--root={root}", *command)


def test_pkg_config_from_a_moved_prefix(root, moved, flat, tmp_path):
    search = f"PKG_CONFIG_PATH={moved}/lib/pkgconfig"
    flags = run(search, "pkg-config", "--cflags", "--libs", "otolith").split()
    assert all(str(moved) in flag for flag in flags if flag != "-lotolith")
    run("cc", root / WATCH_C, "-o", tmp_path / "watch", *flags)
    assert run(f"LD_LIBRARY_PATH={moved}/lib", tmp_path / "watch", flat) == EXPECTED


def test_find_package_from_a_moved_prefix(root, moved, flat, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.20)
        project(host C)
        find_package(Otolith 0.1 REQUIRED)
        add_executable(watch {root / WATCH_C})
        target_link_libraries(watch Otolith::otolith)
        """)
    run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={moved}", cwd=tmp_path)
    run("cmake", "--build", "build", cwd=tmp_path)
    assert moved / "lib/libotolith.so.1" in libraries_of(tmp_path / "build/watch")
    assert run(tmp_path / "build/watch", flat) == EXPECTED


@pytest.mark.slow
def test_the_deb_works_in_a_root_without_swift(root, flat, tmp_path):
    run("cpack", "--config", root / "build/CPackConfig.cmake", "-B", tmp_path)
    (deb,), bare = tmp_path.glob("otolith_*.deb"), tmp_path / "root"
    assert "libstdc++6" in run("dpkg-deb", "--field", deb, "Depends")
    run("dpkg-deb", "--extract", deb, bare)
    assert list(bare.glob("usr/lib/udev/rules.d/*.rules"))
    assert "calibrate" in run("man", "--local-file", bare / "usr/share/man/man1/otolith.1")
    run(
        "cc",
        root / WATCH_C,
        "-o",
        bare / "watch",
        f"-I{bare}/usr/include",
        f"-L{bare}/usr/lib",
        "-lotolith",
    )
    copy_into(bare, flat, *libraries_of(bare / "usr/lib/libotolith.so.1"))
    assert run_in(bare, "/watch", flat) == EXPECTED
    assert "tilted up" in run_in(bare, "/usr/bin/otolith", "watch", flat)


@pytest.mark.slow
def test_a_manylinux_wheel_from_the_sdist_works_in_a_root_without_swift(root, flat, tmp_path):
    run(f"PYTHON={sys.executable}", root / "scripts/wheel", tmp_path)
    (wheel,), bare = tmp_path.glob("otolith-*-py3-none-manylinux*.whl"), tmp_path / "root"
    assert len(list(tmp_path.glob("otolith-*.tar.gz"))) == 1
    assert "otolith/py.typed" in zipfile.ZipFile(wheel).namelist()
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", bare / "site", wheel)

    python, library = Path(sys.executable).resolve(), Path(sysconfig.get_path("stdlib"))
    unused = shutil.ignore_patterns("site-packages", "test", "__pycache__", "config-*")
    shutil.copytree(library, bare / library.relative_to("/"), ignore=unused)
    native = [python, bare / "site/otolith/libotolith.so.1", *library.glob("lib-dynload/_ctypes.*")]
    copy_into(bare, python, flat, root / WATCH_PYTHON, *libraries_of(*native))
    paths = ["PYTHONPATH=/site", f"LD_LIBRARY_PATH={sysconfig.get_config_var('LIBDIR')}"]
    assert run_in(bare, python, root / WATCH_PYTHON, flat, environment=paths) == EXPECTED
    assert "tilted up" in run_in(bare, "/site/bin/otolith", "watch", flat)


@pytest.mark.slow
def test_pip_installs_from_git(root, flat, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(tmp_path / "venv/bin/pip", "install", f"git+file://{root}")
    assert run(tmp_path / "venv/bin/python", root / WATCH_PYTHON, flat) == EXPECTED
    assert "tilted up" in run(tmp_path / "venv/bin/otolith", "watch", flat)


@pytest.mark.slow
def test_swiftpm_depends_on_the_git_url(root, flat, tmp_path):
    revision = run("git", "rev-parse", "HEAD", cwd=root).strip()
    run("git", "clone", "--bare", root, tmp_path / "otolith.git")
    host = tmp_path / "host"
    shutil.copytree(root / "bindings/swift/WatchTilt", host / "Sources/Whole")
    (host / "Sources/Streams").mkdir()
    (host / "Sources/Streams/main.swift").write_text(
        "import OtolithStreams\n_ = [1, 1, 2].publisher.removeDuplicates().sink { print($0) }\n"
    )
    (host / "Package.swift").write_text(f"""// swift-tools-version: 6.0
        import PackageDescription
        let package = Package(
            name: "Host",
            dependencies: [.package(url: "file://{tmp_path}/otolith.git", revision: "{revision}")],
            targets: [("Whole", "Otolith"), ("Streams", "OtolithStreams")].map {{
                .executableTarget(name: $0, dependencies: [.product(name: $1, package: "otolith")])
            }})
        """)
    assert run("swift", "run", "Streams", cwd=host) == "1\n2\n"
    assert not list(host.glob(".build/debug/Otolith*IIO.build/*.o"))
    assert run("swift", "run", "Whole", flat, cwd=host) == EXPECTED
