"""Groups the files of a study's folder into recordings."""

import collections
import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_TABLES = r"(?i)\.(csv|tsv|txt|gcsv|dat|log)(\.gz)?$"
_WHOLES = r"(?i)\.(zip|tgz|tar\.gz|xlsx?|ods|(jsonl?|ulg|bag|db3|mcap)(\.gz)?)$"
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_a-zA-Z]+")
# The words by which the files of one recording differ. A sensor's may end a longer word.
_ACCEL = r"acc(e?l|e|elerometer|eleration)?"
_SENSOR = rf"(?i)({_ACCEL}|gyro?(scope)?|mag(n|netic|netometer)?|compass|grav(ity)?)$"
_OTHER = r"(?i)imu|inertial|field|lin(ear)?|total|uncalibrated|times?(tamps?)?|metadata"

# The folders that lead to a recording, and its name.
_Key = tuple[str, ...]


@dataclass(frozen=True)
class Recording:
    name: str
    """Unique in its study, and fit for a file."""
    paths: tuple[Path, ...]


def find(folder: Path, but: Path) -> list[Recording]:
    """Files whose paths differ only in the sensors that they name are one recording."""
    groups: dict[_Key, list[Path]] = {}
    wholes: list[Path] = []
    for place, folders, names in os.walk(folder):
        here = Path(place)
        folders[:] = [f for f in sorted(folders) if f[0] != "." and here / f != but]
        if "metadata.yaml" in names and any(re.search(r"\.(db3|mcap)", name) for name in names):
            wholes.append(here)
            continue
        way = tuple(part for part in here.relative_to(folder).parts if not re.match(_SENSOR, part))
        flights = {name.partition("_sensor_combined_")[0] for name in names} - set(names)
        for path in (here / name for name in sorted(names)):
            if re.match(r"(?i)\.|~\$|readme|licen[cs]e", path.name) or not path.is_file():
                continue
            if re.search(_WHOLES, path.name):
                wholes.append(path)
            elif re.search(_TABLES, path.name):
                flight = next((head for head in _heads(path.name) if head in flights), None)
                key = (*way, f"{flight}/" if flight else _bare(_stem(path)))
                groups.setdefault(key, []).append(path)

    _join_rates(groups)
    found = [("", [path]) for path in wholes]
    exports = {key for key, paths in groups.items() if any(map(_names_accelerometer, paths))}
    exporting = {key[:-1] for key in exports}
    for key, paths in groups.items():
        # An export's other files, such as Location.csv or walk_labels.csv, are no recordings.
        hosts = [(*key[:-1], head) for head in ["", *_heads(key[-1])]]
        hosts += [(*key[:-2], "")] * (key[-2:-1] == ("meta",))
        is_extra = exports.intersection(hosts) and not any(map(_may_be_log, paths))
        if key not in exports and (is_extra or not key[-1] and key[:-1] in exporting):
            continue
        shared = (
            groups.get((*key[:-1], ""), []) if key in exports and hosts[0] not in exports else []
        )
        name = "_".join(filter(None, key)).rstrip("/")
        parts = [paths] if key[-1].endswith("/") else list(_one_accelerometer_each(paths))
        found += [(name if len(part + shared) > 1 else "", part + shared) for part in parts]
    return _named(found, folder)


def _join_rates(groups: dict[_Key, list[Path]]) -> None:
    """walk_gyro_25Hz.csv belongs with walk_acc_50Hz.csv, unless there is another accelerometer."""
    alike = collections.defaultdict(list)
    for key in groups:
        alike[(*key[:-1], re.sub(r"(?i)[\d.]+ ?hz", "Hz", key[-1]))].append(key)
    for keys in alike.values():
        hosts = [key for key in keys if any(map(_names_accelerometer, groups[key]))]
        for key in keys if len(hosts) == 1 else []:
            if key != hosts[0] and all(_says(path, _SENSOR) for path in groups[key]):
                groups[hosts[0]] += groups.pop(key)


def _stem(path: Path) -> str:
    return re.sub(_WHOLES, "", re.sub(_TABLES, "", path.name))


def _heads(name: str) -> list[str]:
    """The name cut at each of its marks, the longest first."""
    return [name[: cut.start()] for cut in re.finditer(r"[ _.-]", name)][::-1]


def _bare(stem: str) -> str:
    def strip(word: re.Match[str]) -> str:
        return "" if re.fullmatch(_OTHER, word[0]) else re.sub(_SENSOR, "", word[0])

    return re.sub(r"([ _.-])[ _.-]+", r"\1", _WORD.sub(strip, stem)).strip(" _.-")


def _says(path: Path, pattern: str) -> bool:
    """Whether a word of its name fits, or its folder's name where that is a sensor's."""
    folder = [path.parent.name] if re.match(_SENSOR, path.parent.name) else []
    return any(re.search(pattern, word) for word in _WORD.findall(_stem(path)) + folder)


def _names_accelerometer(path: Path) -> bool:
    return _says(path, rf"(?i)({_ACCEL}|^imu|^inertial)$")


def _one_accelerometer_each(paths: list[Path]) -> Iterator[list[Path]]:
    """Beside walk_acc.csv, walk.csv is a recording of its own. Beside walk_mag.csv it is not."""

    def is_whole(path: Path) -> bool:
        return not _says(path, f"{_SENSOR}|^time|^metadata") and _may_be_log(path)

    wholes = list(filter(is_whole, paths)) if len(paths) > 1 else []
    rest = [path for path in paths if path not in wholes]
    if wholes and not any(_says(path, rf"(?i){_ACCEL}$") for path in rest):
        rest.insert(0, wholes.pop(0))
    yield rest
    yield from ([path] for path in wholes)


def _may_be_log(path: Path) -> bool:
    """False for a table whose header names no accelerometer."""
    try:
        with path.open("rb") as file:
            start = file.read(4096).replace(b"\0", b"")
    except OSError:
        return True
    is_header = re.match(rb"[^\n]*[A-Za-z]{2}[^\n]*[,;\t]", start) or not start
    return not is_header or bool(re.search(rb"(?i)acc(?!uracy)|\b(a|gf)_?x\b", start))


def _named(found: list[tuple[str, list[Path]]], folder: Path) -> list[Recording]:
    """A name that is taken gets a hash of its first file, so that it is the same in every run."""
    names = []
    for name, paths in found:
        if not name:
            own = paths[0].relative_to(folder)
            name = "_".join([*own.parent.parts, _stem(own)]) if len(paths) == 1 else ""
        safe = re.sub(r"[^\w .+-]", "_", name or folder.name)
        names.append(safe.encode()[:180].decode(errors="ignore"))
    counts = collections.Counter(["summary", *map(str.lower, names)])
    recordings = []
    for name, (_, paths) in zip(names, found, strict=True):
        mark = hashlib.sha256(os.fsencode(paths[0].relative_to(folder))).hexdigest()[:8]
        recordings.append(Recording(name + f"-{mark}" * (counts[name.lower()] > 1), tuple(paths)))
    return sorted(recordings, key=lambda recording: recording.name)
