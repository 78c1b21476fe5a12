"""Which files an audit reads, and how a report names them."""

import glob
import hashlib
import re
from os.path import expanduser
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from reportgen.errors import InputError
from reportgen.results.data import Source
from reportgen.settings.model import DatasetSettings

Role = Literal["data", "train", "model"]
STDIN = "-"


def is_url(location: str) -> bool:
    return re.match(r"[A-Za-z][\w+]+://", location) is not None


def sqlite_file(url: str) -> Path | None:
    """The file behind a SQLite URL; None for any other database."""
    match = re.match(r"sqlite(?:\+\w+)?:///(?:file:)?([^?]+)", url)
    return Path(unquote(match[1])) if match else None


def matching_files(location: str) -> tuple[Path, ...]:
    """The file of that name if there is one, else the files that it matches as a glob."""
    path = Path(location)
    if path.exists():
        return (path,)
    # Path.glob takes no absolute pattern.
    matches = map(Path, sorted(glob.glob(location, recursive=True)))  # noqa: PTH207
    return tuple(match for match in matches if match.is_file())


def input_files(settings: DatasetSettings) -> tuple[Path, ...]:
    """Every table and saved model on disk that these settings read."""
    files: list[Path | None] = []
    for table in (settings.data, settings.train):
        if isinstance(table, str) and table != STDIN:
            files += [sqlite_file(table)] if is_url(table) else matching_files(table)
    files += [model.file for model in settings.models.values()]
    return tuple(dict.fromkeys(file for file in files if file is not None))


def public_name(path: Path, root: Path) -> str:
    """The path from `root`; the bare name for a file outside it, or beyond someone's home."""
    for file, folder in ((path.absolute(), root.absolute()), (path.resolve(), root.resolve())):
        if file.is_relative_to(folder) and ".." not in (steps := file.relative_to(folder)).parts:
            passed = file.parents[: len(steps.parts) - 1]
            return path.name if any(map(_is_home, passed)) else steps.as_posix()
    return path.name


def _is_home(folder: Path) -> bool:
    # Unlike Path.home, expanduser never fails.
    return folder.parent.name in ("home", "Users") or str(folder) == expanduser("~")  # noqa: PTH111


def stamp(path: Path) -> tuple[int, ...]:
    """Changes when the file is replaced, written to or removed."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def check_unchanged(path: Path, before: tuple[int, ...], name: str) -> None:
    """A file is opened more than once, and its hash must be that of the bytes that were read."""
    if stamp(path) != before:
        raise InputError(
            f"{name} changed while it was being read. Run again once it is written, or audit a "
            "copy."
        )


def file_source(path: Path, role: Role, root: Path) -> Source:
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    return Source(role=role, kind="file", name=public_name(path, root), sha256=digest)
