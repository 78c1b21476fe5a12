"""A user's folder of templates: what it may hold, and reading from it alone."""

import hashlib
import os
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path, PurePosixPath

from jinja2 import BaseLoader, Environment, TemplateNotFound, TemplateRuntimeError

from reportgen.documents.embedding import MEDIA_TYPES, data_uri
from reportgen.errors import InputError, did_you_mean, listed

BUILT_IN = "builtin"
"""Under this prefix, an overriding template reaches the one that it replaces."""

_NOTES = re.compile(r"(readme|licen[cs]e|copying|ofl)\b|thumbs\.db$|.*~$", re.IGNORECASE)


class FolderLoader(BaseLoader):
    """Unlike Jinja's own loader, it follows no link out of the folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get_source(
        self, environment: Environment, template: str
    ) -> tuple[str, str, Callable[[], bool]]:
        path = _within(self.folder, template)
        if path is None:
            raise TemplateNotFound(template)
        return read_template(path), str(path), lambda: True


def overriding(folder: Path, built_in: Collection[str]) -> list[str]:
    """The folder's templates by name. A file that would be ignored in silence is an error."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give --template a folder of templates.")
    names = []
    for name in _files(folder):
        path = PurePosixPath(name)
        if path.suffix.lower() in MEDIA_TYPES or _NOTES.match(path.name):
            continue
        if name not in built_in and not path.name.startswith("_"):
            raise InputError(
                f"{folder / name} matches no template.{_suggestion(path, built_in)} "
                'Start its name with "_" if it is a partial of your own.'
            )
        if _within(folder, name) is None:
            raise InputError(f"{folder / name} links to no file in {folder}. Copy the file there.")
        names.append(name)
    return names


def read_template(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def embed(folder: Path | None, name: str) -> str:
    """An image or a font of the folder, as a data: URL."""
    if PurePosixPath(name).suffix.lower() not in MEDIA_TYPES:
        kinds = listed(MEDIA_TYPES, len(MEDIA_TYPES))
        raise TemplateRuntimeError(f'"{name}" cannot be embedded. The kinds that can are {kinds}')
    path = _within(folder, name) if folder else None
    if path is None:
        nearest = did_you_mean(name, set(_files(folder)) - {name}) if folder else ""
        raise TemplateRuntimeError(f'the template folder holds no file "{name}".{nearest}')
    return data_uri(path.suffix, path.read_bytes())


def folder_hash(folder: Path) -> str | None:
    """Of every file that a document could draw on, with its name. None if there are none."""
    paths = {name: _within(folder, name) for name in _files(folder)}
    # Git may change line endings, which Jinja does not tell apart.
    parts = [
        os.fsencode(name) + hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).digest()
        for name, path in paths.items()
        if path is not None and not _NOTES.match(path.name)
    ]
    return f"sha256:{hashlib.sha256(b''.join(parts)).hexdigest()}" if parts else None


def _within(folder: Path, name: str) -> Path | None:
    path = folder / name
    return path if path.resolve().is_relative_to(folder.resolve()) and path.is_file() else None


def _files(folder: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(folder, followlinks=True):
        here = Path(parent)
        # A linked folder is listed, so that its templates are refused and not overlooked.
        inner = [] if here != folder and here.is_symlink() else folders
        folders[:] = sorted(name for name in inner if not name.startswith("."))
        for name in sorted(names):
            if not name.startswith("."):
                yield (here / name).relative_to(folder).as_posix()


def _suggestion(path: PurePosixPath, built_in: Collection[str]) -> str:
    """The right name in the wrong folder is the likeliest slip."""
    misplaced = [name for name in built_in if PurePosixPath(name).name == path.name]
    if path.suffix == ".css":
        misplaced.append("report.css")
    if misplaced:
        return f' Did you mean "{misplaced[0]}"?'
    return did_you_mean(str(path), built_in) or did_you_mean(f"sections/{path.name}", built_in)
