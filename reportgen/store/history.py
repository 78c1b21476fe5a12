"""The history folder: one folder per run, which appears whole and is never touched again."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, count
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from reportgen.errors import InputError
from reportgen.results.audit import RESULTS_FILE, Results
from reportgen.results.estimate import Frozen
from reportgen.results.history import Run, Skipped
from reportgen.store.folder import HISTORY_STATE, check_writable, write_durably
from reportgen.store.migrations import migrated_run
from reportgen.store.results_file import LaterReleaseError, from_json
from reportgen.store.runs import baseline_run, in_brief

INDEX = "index.html"
_CACHE = "runs.json"


class _Cached(Frozen):
    """A run in brief, good while its results.json keeps this size and time."""

    stamp: tuple[int, int]
    run: Run


class _Cache(Frozen):
    runs: dict[str, _Cached] = {}  # noqa: RUF012


@dataclass(frozen=True)
class HistoryFolder:
    """What a history holds while its lock is held."""

    folder: Path
    entries: dict[str, _Cached]
    skipped: list[Skipped]

    @property
    def runs(self) -> list[Run]:
        """In the order of recording."""
        runs = (entry.run for entry in self.entries.values())
        return sorted(runs, key=lambda run: (run.number, run.created, run.id))


def check_history(folder: Path, out: Path | None) -> None:
    """Refuse, before any work, a history that cannot be kept there."""
    check_writable(folder, "--history")
    if out is not None and out.resolve().is_relative_to(folder.resolve()):
        raise InputError(
            f"--out {out} lies in the history {folder}, whose runs are never rewritten. "
            "Give each a folder of its own."
        )
    if (
        (folder / INDEX).exists()
        and not (folder / HISTORY_STATE).exists()
        and not any(folder.glob(f"????-??-??T??????Z*/{RESULTS_FILE}"))
    ):
        raise InputError(f"{folder} has an {INDEX} and is not a history. Choose another --history.")


@contextmanager
def opened(folder: Path) -> Iterator[HistoryFolder]:
    """Overlapping runs wait their turn here, so that each is judged against all before it."""
    state = folder / HISTORY_STATE
    try:
        state.mkdir(parents=True, exist_ok=True)
        with FileLock(state / "lock"):
            try:
                yield _scan(folder)
            finally:
                shutil.rmtree(state / "new", ignore_errors=True)
    except OSError as error:
        raise InputError(
            f"The run cannot be added to the history {folder}: {error.strerror}. "
            "Put that right, or choose another --history."
        ) from None


def free_id(held: HistoryFolder, created: datetime) -> str:
    stem = f"{created:%Y-%m-%dT%H%M%SZ}"
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(name for name in names if not os.path.lexists(held.folder / name))


def read_baseline(held: HistoryFolder, results: Results) -> tuple[Results, str] | None:
    """The baseline's results and id. A run that proves unreadable joins the skipped ones."""
    while run := baseline_run(results, held.runs):
        try:
            return from_json((held.folder / run.id / RESULTS_FILE).read_bytes(), run.id), run.id
        except (OSError, InputError) as error:
            del held.entries[run.id]
            held.skipped.append(_skipped(run.id, error))
    return None


def with_documents(held: HistoryFolder) -> list[Run]:
    """Every run, with the files that its folder holds now."""
    return [
        run.model_copy(update={"documents": tuple(sorted(os.listdir(held.folder / run.id)))})  # noqa: PTH208
        for run in held.runs
    ]


def add_run(held: HistoryFolder, run: Run, files: Mapping[str, bytes], index: str) -> None:
    """Write everything aside first, so that a full disk leaves the history as it was."""
    state = held.folder / HISTORY_STATE
    staging = state / "new"
    # A run that was killed may have left files here.
    shutil.rmtree(staging, ignore_errors=True)
    for name, content in files.items():
        write_durably(staging / "run" / name, content)
    entry = _Cached(stamp=_stamp(staging / "run" / RESULTS_FILE), run=run)
    cache = _Cache(runs=held.entries | {run.id: entry})
    write_durably(staging / _CACHE, cache.model_dump_json(exclude_defaults=True).encode())
    write_durably(staging / INDEX, index.encode())
    (staging / "run").rename(held.folder / run.id)
    (staging / INDEX).replace(held.folder / INDEX)
    (staging / _CACHE).replace(state / _CACHE)


def _scan(folder: Path) -> HistoryFolder:
    try:
        cached = _Cache.model_validate_json((folder / HISTORY_STATE / _CACHE).read_bytes()).runs
    except (OSError, ValidationError):
        cached = {}
    held = HistoryFolder(folder, {}, [])
    for name in sorted(path.name for path in folder.iterdir() if path.is_dir()):
        if name.startswith(".") or name == "lost+found":
            continue
        path = folder / name / RESULTS_FILE
        try:
            stamp, known = _stamp(path), cached.get(name)
            if known is None or known.stamp != stamp or known.run.id != name:
                known = _Cached(stamp=stamp, run=_read_run(path.read_bytes(), name))
            held.entries[name] = known
        except (OSError, InputError) as error:
            held.skipped.append(_skipped(name, error))
    return held


class _Trend(BaseModel):
    trend: tuple[dict[str, Any], ...]


class _Outline(BaseModel):
    schema_version: Literal[1, 2]
    history: _Trend


def _read_run(content: bytes, name: str) -> Run:
    """A run ends its own trend, so a lost cache is rebuilt without checking every metric."""
    try:
        last = _Outline.model_validate_json(content).history.trend[-1]
        run = Run.model_validate(migrated_run(last))
    except (ValidationError, IndexError):
        return in_brief(from_json(content, name), name)
    return run.model_copy(update={"id": name})


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _skipped(name: str, error: Exception) -> Skipped:
    reason = f"its {RESULTS_FILE} is damaged"
    if isinstance(error, LaterReleaseError):
        reason = f"its {RESULTS_FILE} was written by a later release of reportgen"
    if isinstance(error, OSError):
        reason = f"its {RESULTS_FILE} cannot be read ({error.strerror})"
    return Skipped(id=name.encode(errors="replace").decode(), reason=reason)
