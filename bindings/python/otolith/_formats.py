"""Turns workbooks, JSON, PX4's logs and ROS bags into tables of text, for the one reader."""

import contextlib
import csv
import gzip
import io
import json
import os
import pathlib
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, Any

from . import _bags
from ._config import Path
from ._errors import DataError, OtolithError
from ._extras import optional

# These files are held in memory, at several times their size.
_SIZE_LIMIT = 512 << 20
_TABLE_LIMIT = 256

# A name, and the rows with their header.
_Table = tuple[str, Iterable[Sequence[object]]]
_Opener = Callable[[pathlib.Path, str | None, list[str]], Iterable[_Table]]


def opener(given: Path) -> _Opener | None:
    """None for what the library reads by itself."""
    path = pathlib.Path(given)
    try:
        if os.fspath(given) in ("-", "demo"):
            return None
        if path.is_dir():
            names = [name.lower() for name in os.listdir(path)]
            is_bag = any(name.removesuffix(".zstd").endswith(_bags.SUFFIXES) for name in names)
            has_tables = any(
                name.endswith((".csv", ".tsv", ".txt", ".dat", ".gz")) for name in names
            )
            return _bag if is_bag and ("metadata.yaml" in names or not has_tables) else None
        if not path.is_file():
            return None
        with path.open("rb") as file:
            start = file.read(512)
        if start.startswith(b"PK"):
            with zipfile.ZipFile(path) as archive:
                if {"[Content_Types].xml", "mimetype"} & {*archive.namelist()}:
                    return _workbook
        if start.startswith((b"PK", b"\x1f\x8b")):
            with _only_member(path) as (_, member):
                return _packed if member and _kind(member.read(512)) else None
    except (OSError, ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error):
        return None  # The library says what is wrong.
    return _kind(start)


def _kind(start: bytes) -> _Opener | None:
    if re.sub(rb"[^!-~]", b"", start).startswith((b'{"', b"[{")):
        return _json
    kinds = {b"\xd0\xcf\x11": _workbook, b"ULog\1": _ulog}
    kinds |= dict.fromkeys([b"\x89MCAP", b"#ROSBAG", b"SQLite format"], _bag)
    return next((kind for mark, kind in kinds.items() if start.startswith(mark)), None)


@contextlib.contextmanager
def _only_member(path: pathlib.Path) -> Iterator[tuple[str, IO[bytes] | gzip.GzipFile | None]]:
    """The name and content of a gzip file, or of a zip archive if that holds one file."""
    if not zipfile.is_zipfile(path):
        with gzip.open(path) as content:
            yield path.stem, content
        return
    with zipfile.ZipFile(path) as archive:
        # Not folders, and not hidden files.
        members = [m for m in archive.infolist() if re.search(r"(^|/)[^./][^/]*$", m.filename)]
        if len(members) != 1:
            yield "", None
            return
        with archive.open(members[0]) as member:
            yield members[0].filename, member


def _packed(path: pathlib.Path, topic: str | None, notes: list[str]) -> Iterator[_Table]:
    with _only_member(path) as (name, member):
        content = member.read(_SIZE_LIMIT + 1) if member else b""
    _check_size(path, len(content))
    with tempfile.TemporaryDirectory(prefix="otolith") as folder:
        unpacked = pathlib.Path(folder, "_" + re.sub(r"[^\w.]", "_", name.rpartition("/")[2])[-60:])
        unpacked.write_bytes(content)
        open_it = _kind(content[:512])
        del content
        yield from open_it(unpacked, topic, notes) if open_it else ()


@contextlib.contextmanager
def as_tables(given: Path, open_it: _Opener, topic: str | None, notes: list[str]) -> Iterator[str]:
    """A temporary folder of CSV files."""
    with tempfile.TemporaryDirectory(prefix="otolith") as folder:
        try:
            for count, (name, rows) in enumerate(open_it(pathlib.Path(given), topic, notes), 1):
                if count > _TABLE_LIMIT:
                    raise DataError(
                        f"{given} has over {_TABLE_LIMIT} tables. Keep only the sensors'."
                    )
                target = pathlib.Path(folder, re.sub(r"\W", "_", name)[:60] + ".csv")
                target = target.with_stem(f"{target.stem}_{count}") if target.exists() else target
                with target.open("w", newline="", encoding="utf-8", errors="replace") as file:
                    csv.writer(file).writerows(rows)
        except (OtolithError, ImportError, OSError):
            raise
        except Exception as error:  # The packages have no one base for their errors.
            raise DataError(f"{given} is damaged ({error!r}). Copy or export it again.") from error
        if not os.listdir(folder):
            raise DataError(
                f"{given} holds no table of readings. Export it with the accelerometer."
            )
        yield folder


def _check_size(path: pathlib.Path, size: int) -> None:
    if size > _SIZE_LIMIT:
        raise DataError(
            f"{path} holds more than the limit of {_SIZE_LIMIT >> 20} MiB. Export it as CSV."
        )


def _workbook(path: pathlib.Path, topic: str | None, notes: list[str]) -> Iterator[_Table]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
    pandas = optional("pandas", "pandas")
    sheets = pandas.read_excel(path, sheet_name=None, header=None, dtype=object, na_filter=False)
    filled = {name: sheet for name, sheet in sheets.items() if sheet.size}
    for name, sheet in filled.items():
        is_unnamed = len(filled) == 1 and re.fullmatch(r"\D+1", name)
        yield path.stem if is_unnamed else name, sheet.itertuples(index=False)


def _json(path: pathlib.Path, topic: str | None, notes: list[str]) -> Iterator[_Table]:
    _check_size(path, path.stat().st_size)
    data = path.read_bytes()
    try:
        content = json.loads(data)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        content = [json.loads(line) for line in data.splitlines() if line.strip()]
    kinds: dict[str, list[dict[str, object]]] = {}
    for title, record in _records(content, path.stem):
        row = dict(_cells(record))
        kind = row.pop("sensor", None) or row.pop("name", None) or title
        kinds.setdefault(str(kind), []).append(row)
    for kind, rows in kinds.items():
        names = list({name: None for row in rows for name in row})[:2049]
        yield kind, [names, *([row.get(name) for name in names] for row in rows)]


def _records(value: object, title: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The innermost objects that stand in lists, each with the key of its list."""
    for item in value if isinstance(value, list) else [value]:
        if not isinstance(item, dict):
            continue
        lists = {
            k: v for k, v in item.items() if isinstance(v, list) and v and isinstance(v[0], dict)
        }
        for key, inner in lists.items():
            yield from _records(inner, key)
        if not lists:
            yield title, item


def _cells(value: object, name: str = "") -> Iterator[tuple[str, object]]:
    if not isinstance(value, dict | list):
        yield name, value
        return
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value[:4]):
        yield from _cells(inner, f"{name}.{key}" if name else str(key))


def _ulog(path: pathlib.Path, topic: str | None, notes: list[str]) -> Iterator[_Table]:
    # For each sensor, the calibrated topic and then the driver's own.
    choices = [
        ["sensor_combined", "sensor_accel"],
        ["sensor_combined", "sensor_gyro"],
        ["vehicle_magnetometer", "sensor_mag"],
    ]
    with contextlib.redirect_stdout(io.StringIO()):  # pyulog prints its complaints.
        log = optional("pyulog", "px4").ULog(os.fspath(path), [n for c in choices for n in c])
    if log.file_corruption:
        notes.append(f"{path} is damaged in places, which were skipped.")
    held = {d.name: d.data for d in sorted(log.data_list, key=lambda d: -d.multi_id)}
    for name in {next((n for n in names if n in held), "") for names in choices} - {""}:
        yield name, _with_header(held[name].keys(), zip(*held[name].values(), strict=True))


def _bag(path: pathlib.Path, topic: str | None, notes: list[str]) -> Iterator[_Table]:
    imu, field, remarks = _bags.imu_of(path, topic)
    notes += remarks
    for name, data, parts in [
        ("imu", imu, ["linear_acceleration.{}", "angular_velocity.{}"]),
        ("mag", field, ["magnetic_field.{} (T)"]),
    ]:
        if data:
            # NaN, which differs from itself, becomes an empty cell.
            values = ([v if v == v else None for v in row.tolist()] for row in data.values)
            rows = ([time, *row] for time, row in zip(data.times.tolist(), values, strict=True))
            known = [part.format(axis) for part in parts for axis in "xyz"]
            yield name, _with_header(["header.stamp (ns)", *known], rows)


def _with_header(
    names: Iterable[str], rows: Iterable[Sequence[object]]
) -> Iterator[Sequence[object]]:
    yield list(names)
    yield from rows
