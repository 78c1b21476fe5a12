"""Write a run's files so that each appears whole, and a folder never mixes two runs."""

import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock

from reportgen.errors import InputError
from reportgen.results.audit import RESULTS_FILE
from reportgen.store.switch import NEW, HeldFileError, move, move_aside, recover, switch

PREVIOUS = "previous"
STATE = ".reportgen"
"""Holds the lock, the files being written, and the list of files that reportgen put here."""
HISTORY_STATE = ".reportgen-history"
"""The same for a history, and what marks a folder as one."""


def check_writable(folder: Path, flag: str) -> None:
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, and {flag} needs a folder. Choose another {flag}.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"{nearest} cannot be written to. Choose another {flag}.")


def check_folder(folder: Path, names: Iterable[str], inputs: Iterable[Path]) -> None:
    """Refuse a folder that cannot be written, or where writing would displace an input."""
    check_writable(folder, "--out")
    if any(os.path.lexists(place / HISTORY_STATE) for place in (folder, folder.resolve().parent)):
        raise InputError(
            f"{folder} lies in a history, whose runs are never rewritten. Choose another --out."
        )
    at_risk = {
        (place / name).resolve()
        for name in {*names, *own_files(folder)}
        for place in (folder, folder / PREVIOUS)
    }
    for path in inputs:
        if path.resolve() in at_risk:
            raise InputError(
                f"{path} is an input, and the report would replace it. Choose another --out."
            )


def write_folder(
    folder: Path, files: Mapping[str, bytes], unlisted: Collection[str] = ()
) -> list[Path]:
    """Write every file in full before any takes its place. Returns their paths.

    `unlisted` names an earlier run's documents that the folder's own list may lack.
    """
    state = folder / STATE
    try:
        state.mkdir(parents=True, exist_ok=True)
        with FileLock(state / "lock"):
            # A run that was killed may have left links and files here.
            _clear(folder, state / "new")
            try:
                _swap_in(folder, files, unlisted, state / "new")
            finally:
                _clear(folder, state / "new")
    except HeldFileError as error:
        raise InputError(
            f"The report in {folder} is not replaced, as its {error.filename} cannot be moved: "
            f"{error.strerror}. If another program has it open, such as a PDF viewer, close it "
            "and run again. Otherwise choose another --out."
        ) from None
    except OSError as error:
        raise InputError(
            f"The report cannot be written to {folder}: {error.strerror}. "
            "Put that right, or choose another --out."
        ) from None
    return [folder / name for name in files]


def write_durably(path: Path, content: bytes) -> None:
    """Write through to the disk, so that a later rename cannot outrun the content."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _swap_in(
    folder: Path, files: Mapping[str, bytes], unlisted: Collection[str], staging: Path
) -> None:
    for name, content in files.items():
        write_durably(staging / NEW / name, content)
    earlier = own_files(folder)
    results = folder / RESULTS_FILE
    if results.is_file() and results.read_bytes() == files[RESULTS_FILE]:
        kept, displaced = [*earlier, *unlisted], []
    else:
        kept = []
        displaced = [n for n in (*earlier, *unlisted) if n not in files and (folder / n).exists()]
    foreign = [n for n in files if n not in earlier and _differs(folder / n, files[n])]
    # The lists are written first, so that a full disk cannot stop the renames halfway.
    write_durably(staging / "before", _lines(earlier))
    write_durably(staging / "during", _lines({*earlier, *files}))
    write_durably(staging / "after", _lines({*kept, *files}))

    listing = folder / STATE / "files"
    with ExitStack() as undo:
        for name in displaced:
            move_aside(folder / PREVIOUS / name, _numbered_place(folder, name), undo)
            move_aside(folder / name, folder / PREVIOUS / name, undo)
        for name in foreign:
            move_aside(folder / name, _numbered_place(folder, name), undo)
        for emptied in {(folder / name).parent for name in displaced} - {folder}:
            with suppress(OSError):
                emptied.rmdir()
        move(staging / "during", listing)
        undo.callback(move, staging / "before", listing)
        switch(folder, list(files), staging, RESULTS_FILE, undo)
    move(staging / "after", listing)


def _numbered_place(folder: Path, name: str) -> Path:
    """Where a file that is in the way can go, and no later run overwrites it."""
    places = (folder / PREVIOUS / str(number) / name for number in count(1))
    return next(place for place in places if not os.path.lexists(place))


def _clear(folder: Path, staging: Path) -> None:
    recover(folder, own_files(folder), staging)
    shutil.rmtree(staging, ignore_errors=True)


def _differs(path: Path, content: bytes) -> bool:
    return path.is_dir() or (path.exists() and path.read_bytes() != content)


def own_files(folder: Path) -> list[str]:
    """The names of the files that reportgen put in a folder."""
    listing = folder / STATE / "files"
    names = listing.read_text("utf-8", "replace").splitlines() if listing.is_file() else []
    # A crash can leave the list blank or filled with zeros.
    paths = {name: (folder / name).resolve() for name in names if name and name.isprintable()}
    return [name for name, path in paths.items() if folder.resolve() in path.parents]


def _lines(names: Collection[str]) -> bytes:
    return "".join(f"{name}\n" for name in sorted(names)).encode()
