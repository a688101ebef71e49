"""Fuses every recording of a study, and writes a table for each and a summary."""

import contextlib
import csv
import json
import os
import sys
import tempfile
import time
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from . import _formats, _pools, _recordings
from ._config import Setting, config
from ._errors import DataError, InvalidError, NotFoundError
from ._export import study_columns
from ._extras import optional
from ._logs import FILTER_SETTINGS, Log, for_filter, read, read_tables
from ._native import VERSION
from ._recordings import Recording

_JOURNAL = ".otolith-batch.jsonl"
_SUMMARY = ("recording", "status", "table", "samples", "seconds", "files", "notes", "error")

Row = dict[str, Any]


@dataclass(frozen=True)
class Job:
    """One recording, with all that a worker needs."""

    recording: Recording
    target: Path
    smooth: bool
    settings: dict[str, Setting]

    def signature(self) -> str:
        """Whatever would change the table."""
        calibration = self.settings.get("calibration")
        paths = [
            *self.recording.paths,
            *([Path(calibration)] if isinstance(calibration, str) else []),
        ]
        paths += [inner for path in paths if path.is_dir() for inner in sorted(path.iterdir())]
        stamps = [
            (p.name, s.st_size, s.st_mtime_ns) for p in paths if p.is_file() for s in [p.stat()]
        ]
        return repr((VERSION, self.target.name, self.smooth, sorted(self.settings.items()), stamps))

    def run(self) -> Row:
        """The summary's row. A failure is one too."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            try:
                log = self._read()
                motions = log.fuse(smooth=self.smooth, **for_filter(self.settings))
                self._write(study_columns(log, motions))
            except Exception as error:  # One bad file stops nothing.
                return self.failure(str(error) or repr(error))
        notes = [str(w.message) for w in caught if issubclass(w.category, UserWarning)]
        return {
            "status": "ok",
            "table": self.target.name,
            "samples": len(log),
            "seconds": round(float(log.t[-1]), 3),
            "notes": " ".join(dict.fromkeys([*log.notes, *notes])),
        }

    def failure(self, cause: str) -> Row:
        return {"status": "failed", "error": cause}

    def _read(self) -> Log:
        paths = self.recording.paths
        settings: Any = {k: v for k, v in self.settings.items() if k not in FILTER_SETTINGS}
        topic = settings.pop("topic", None)
        if len(paths) == 1:
            log = read(paths[0], topic=topic if _formats.opener(paths[0]) else None, **settings)
        else:
            # In a folder, the reader passes over the files that it has no use for.
            common = Path(os.path.commonpath(paths))
            with tempfile.TemporaryDirectory(prefix="otolith") as folder:
                for path in paths:
                    Path(folder, "_".join(path.relative_to(common).parts)).symlink_to(path)
                log = read_tables([folder], settings, {folder: common})
        if not len(log):
            raise DataError("It has no samples. Export or record it again.")
        return log

    def _write(self, columns: dict[str, Any]) -> None:
        draft = self.target.with_name(f".{self.target.name}.part")
        if self.target.suffix == ".parquet":
            table = optional("pyarrow", "parquet").table(columns)
            optional("pyarrow.parquet", "parquet").write_table(table, draft)
        else:
            forms = ["%.9f" if name == "t" else "%.8g" for name in columns]
            values = np.column_stack(list(columns.values()))
            np.savetxt(draft, values, forms, ",", header=",".join(columns), comments="")
        draft.replace(self.target)


def batch(
    folder: Path,
    out: Path,
    *,
    form: str,
    smooth: bool,
    jobs: int | None,
    scheduler: str | None,
    settings: dict[str, Setting],
) -> list[Row]:
    """Returns the summary. A table that is there from the same files and settings is kept."""
    folder, out = folder.resolve(), out.resolve()
    if not folder.is_dir():
        raise NotFoundError(f"{folder} is not a folder. Give the one that holds the recordings.")
    if out == folder:
        raise InvalidError("The tables would lie among the recordings. Give another folder to -o.")
    if "state" in settings:
        raise InvalidError(
            "Recordings run side by side, so they cannot share a state. Leave it out."
        )
    with config(None, {k: v for k, v in settings.items() if k != "topic"}):
        pass
    if form == "parquet":
        optional("pyarrow.parquet", "parquet")
    work = [
        Job(r, out / f"{r.name}.{form}", smooth, settings) for r in _recordings.find(folder, out)
    ]
    if not work:
        raise NotFoundError(
            f"There is no log in {folder}. Give the folder that holds the recordings."
        )
    out.mkdir(parents=True, exist_ok=True)

    earlier, signatures = _read_journal(out), {job.target: job.signature() for job in work}
    rows: dict[Path, Row] = {}
    for job in work:
        signature, row = earlier.get(job.target.name, ("", {}))
        if signature == signatures[job.target] and job.target.exists():
            rows[job.target] = row
        elif row:
            job.target.unlink(missing_ok=True)  # It is ours, and out of date.
    progress = _Progress(len(work), len(rows))
    try:
        with open(out / _JOURNAL, "a", buffering=1) as journal:
            pending = [job for job in work if job.target not in rows]
            for job, row in _pools.run(pending, jobs, scheduler):
                rows[job.target] = row
                if row["status"] == "ok":
                    # The line end comes first, in case the last run was cut off in a line.
                    journal.write("\n" + json.dumps([job.target.name, signatures[job.target], row]))
                progress.add(row["status"] == "ok")
    finally:
        progress.close()
        summary = [
            _described(job, rows.get(job.target, {"status": "not run"}), folder) for job in work
        ]
        _write_summary(out / "summary.csv", summary)
    return summary


def _read_journal(out: Path) -> dict[str, tuple[str, Row]]:
    """For each table that was finished, its signature and its row."""
    finished = {}
    with contextlib.suppress(FileNotFoundError), open(out / _JOURNAL, "rb") as journal:
        for line in journal:
            with contextlib.suppress(ValueError, TypeError):
                name, signature, row = json.loads(line)
                finished[name] = signature, row
    return finished


def _described(job: Job, row: Row, folder: Path) -> Row:
    files = " | ".join(os.fspath(path.relative_to(folder)) for path in job.recording.paths)
    row = {**row, "recording": job.recording.name, "files": files}
    return {k: v.replace(f"{folder}/", "") if isinstance(v, str) else v for k, v in row.items()}


def _write_summary(path: Path, rows: list[Row]) -> None:
    def inert(value: object) -> object:
        """A spreadsheet would run text that starts like a formula."""
        is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{value}" if is_formula else value

    draft = path.with_name(f".{path.name}.part")
    with draft.open("w", newline="", encoding="utf-8", errors="replace") as file:
        # All text is quoted, for a spreadsheet that also splits at semicolons.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows([_SUMMARY, *([inert(row.get(k, "")) for k in _SUMMARY] for row in rows)])
    draft.replace(path)


class _Progress:
    """On a terminal it is one line. Elsewhere it is a line every few seconds."""

    def __init__(self, total: int, kept: int) -> None:
        self.total, self.kept, self.done, self.failed = total, kept, kept, 0
        self.is_terminal, self.due = sys.stderr.isatty(), 0.0
        self._show()

    def add(self, is_ok: bool) -> None:
        self.done, self.failed = self.done + 1, self.failed + (not is_ok)
        if time.monotonic() > self.due:
            self._show()

    def close(self) -> None:
        self._show("\n")

    def _show(self, end: str = "") -> None:
        self.due = time.monotonic() + (0.1 if self.is_terminal else 5)
        kept = f", {self.kept} kept from before" if self.kept else ""
        line = f"{self.done}/{self.total} recordings, {self.failed} failed{kept}"
        print(
            f"\r{line}{end}" if self.is_terminal else f"{line}\n",
            end="",
            file=sys.stderr,
            flush=True,
        )
