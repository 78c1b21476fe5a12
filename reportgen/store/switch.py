"""Replace several files of a folder at one instant, so that a kill never leaves old beside new.

A rename is atomic for one name only. So each old file first gives way to a link that reaches the
same content through one shared link, `current`. One rename turns `current` to the new files, and
then each link gives way to the file that it shows.
"""

import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

NEW = "files"
"""The folder, within the staging folder, where the new files wait."""


class HeldFileError(OSError):
    """A file may not be renamed, as on Windows while another program has it open."""


def switch(folder: Path, names: Sequence[str], staging: Path, anchor: str, undo: ExitStack) -> None:
    """Move the new files in. `anchor` is never absent, even on a disk that has no links.

    `undo` gains the way back from each step, and is emptied once the new files show.
    """
    replaced = [name for name in names if (folder / name).is_file()]
    if _make_links(folder, replaced, staging):
        undo.callback(recover, folder, replaced, staging)
        for name in replaced:
            move(staging / "links" / name, folder / name)
        move(staging / "next", staging / "current")
    else:
        for name in replaced:
            if name != anchor:
                move_aside(folder / name, staging / "aside" / name, undo)
        move(staging / NEW / anchor, folder / anchor)
    undo.pop_all()
    for name in sorted(names, key=lambda name: name != anchor):
        move(staging / NEW / name, folder / name)


def recover(folder: Path, names: Iterable[str], staging: Path) -> None:
    """Turn the links of an interrupted switch back into the files that they show."""
    for path in (folder / name for name in names):
        if path.is_symlink() and staging.resolve() in path.resolve().parents:
            move(path.resolve(), path)


def move(source: Path, target: Path) -> None:
    if os.path.lexists(source):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            source.replace(target)
        except PermissionError as error:
            raise HeldFileError(error.errno, error.strerror, target.name) from None


def move_aside(source: Path, target: Path, undo: ExitStack) -> None:
    move(source, target)
    undo.callback(move, target, source)


def _make_links(folder: Path, names: Sequence[str], staging: Path) -> bool:
    """Whether the disk allows them. All are made aside, so a refusal changes nothing."""
    if os.name != "posix" or not names:
        return False
    try:
        (staging / "current").symlink_to("old")
        (staging / "next").symlink_to(NEW)
        for name in names:
            path, old, link = folder / name, staging / "old" / name, staging / "links" / name
            old.parent.mkdir(parents=True, exist_ok=True)
            link.parent.mkdir(parents=True, exist_ok=True)
            old.hardlink_to(path.resolve())
            shared = staging.resolve() / "current" / name
            link.symlink_to(os.path.relpath(shared, path.parent.resolve()))
    except OSError:
        return False
    return True
