"""Groups the files of a study's folder into recordings."""

import collections
import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

_TABLES = r"\.(csv|tsv|txt|gcsv|dat|log)(\.gz)?$"
_WHOLES = r"\.(zip|tgz|tar\.gz|xlsx?|ods|jsonl?|ulg|bag|db3|mcap)$"
_ACCELEROMETER = r"acc(e?l|e|elerometer|eleration)?|imu|inertial"
# The words by which the files of one recording differ.
_PARTS = re.compile(
    rf"{_ACCELEROMETER}|gyro?(scope)?|mag(n|netic|netometer)?|field|compass|grav(ity)?|lin(ear)?"
    r"|total|uncalibrated|times?(tamps?)?|metadata",
    re.IGNORECASE,
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_a-zA-Z]+")
_PX4 = re.compile(r"_sensor_combined_\d+\.csv(\.gz)?$")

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
        flights = {name[: found.start()] for name in names if (found := _PX4.search(name))}
        for name in sorted(names):
            path = here / name
            if re.match(r"(?i)\.|~\$|readme|licen[cs]e", name) or not path.is_file():
                continue
            if re.search(_WHOLES, name, re.IGNORECASE):
                wholes.append(path)
            elif re.search(_TABLES, name, re.IGNORECASE):
                heads = [name[:i] for i, letter in enumerate(name) if letter == "_"]
                flight = next((head for head in reversed(heads) if head in flights), None)
                stem = flight or re.sub(_TABLES, "", name, flags=re.IGNORECASE)
                key = _key((*here.relative_to(folder).parts, stem))
                groups.setdefault(key, []).append(path)
    recordings = _without_extras(groups, folder) + [(_whole_name(p, folder), [p]) for p in wholes]
    return _with_unique_names([(name or folder.name, paths) for name, paths in recordings], folder)


def _stem(path: Path) -> str:
    return re.sub(f"{_WHOLES}|{_TABLES}", "", path.name, flags=re.IGNORECASE) or path.name


def _key(parts: tuple[str, ...]) -> _Key:
    """Each part of a path, less the words that name a sensor."""

    def strip(part: str) -> str:
        bare = _WORD.sub(lambda word: "" if _PARTS.fullmatch(word[0]) else word[0], part)
        return re.sub(r"([ _.-])[ _.-]+", r"\1", bare).strip(" _.-")

    return tuple(filter(None, map(strip, parts)))


def _whole_name(path: Path, folder: Path) -> str:
    return "_".join([*path.relative_to(folder).parent.parts, _stem(path)])


def _without_extras(groups: dict[_Key, list[Path]], folder: Path) -> list[tuple[str, list[Path]]]:
    """An export's other files, such as Location.csv or walk_labels.csv, are no recordings."""
    exports = {key for key, paths in groups.items() if any(map(_names_accelerometer, paths))}
    found = []
    for key, paths in groups.items():
        last = key[-1] if key else ""
        hosts = [key[:-1], key[:-2]] if key[-2:-1] == ("meta",) else [key[:-1]]
        hosts += [(*key[:-1], last[: cut.start()]) for cut in re.finditer(r"[ _.-]", last)]
        if key in exports or not exports.intersection(hosts) or any(map(_may_be_log, paths)):
            found.append(
                (_whole_name(paths[0], folder) if len(paths) == 1 else "_".join(key), paths)
            )
    return found


def _names_accelerometer(path: Path) -> bool:
    return any(
        re.fullmatch(_ACCELEROMETER, word, re.IGNORECASE) for word in _WORD.findall(path.name)
    )


def _may_be_log(path: Path) -> bool:
    """False for a table whose header names no accelerometer."""
    try:
        with path.open("rb") as file:
            start = file.read(4096).replace(b"\0", b"")
    except OSError:
        return True
    is_header = re.match(rb"[^\n]*[A-Za-z]{2}[^\n]*[,;\t]", start) or not start
    return not is_header or bool(re.search(rb"(?i)acc(?!uracy)|\b(a|gf)_?x\b", start))


def _with_unique_names(found: list[tuple[str, list[Path]]], folder: Path) -> list[Recording]:
    """A name that is taken gets a hash of its first file, so that it is the same in every run."""

    def safe(name: str) -> str:
        return re.sub(r"[^\w .+-]", "_", name).encode()[:180].decode(errors="ignore")

    counts = collections.Counter(["summary", *(safe(name).lower() for name, _ in found)])
    recordings = []
    for name, paths in found:
        mark = hashlib.sha256(os.fsencode(paths[0].relative_to(folder))).hexdigest()[:8]
        suffix = f"-{mark}" if counts[safe(name).lower()] > 1 else ""
        recordings.append(Recording(safe(name) + suffix, tuple(paths)))
    return sorted(recordings, key=lambda recording: recording.name)
