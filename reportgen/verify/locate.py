"""Find a report's inputs. The report may point only inside the root; the user, anywhere."""

import glob
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from reportgen.errors import InputError
from reportgen.results.data import Source
from reportgen.settings.model import Settings
from reportgen.sources.locations import STDIN, file_source, is_url, matching_files, public_name


@dataclass(frozen=True)
class Places:
    """Where the user says that the inputs are."""

    root: Path
    audit: Settings | None = None
    root_first: bool = False
    """Whether the user gave the root, which then outranks the audit file's paths."""


def default_root(report: Path, sources: Sequence[Source]) -> Path:
    """The working folder, or one between it and the report that holds the report's table."""
    here = Path.cwd()
    table = next((source for source in sources if source.kind == "file"), None)
    between = [folder for folder in report.resolve().parents if here in folder.parents]
    if table is None or not between:
        return here
    holding = {}
    for folder in (here, *between):
        with suppress(InputError):
            if location := _under_root(table.name, folder):
                holding[folder] = matching_files(location)[0]
    if len(holding) > 1:
        for folder, file in holding.items():
            if file_source(file, "data", folder).sha256 == table.sha256:
                return folder
    return next(iter(holding), here)


def locate_table(role: str, name: str, sources: list[Source], places: Places) -> str:
    """The path, glob or URL to read."""
    given = getattr(places.audit, role, None)
    kinds = {source.kind for source in sources}
    if "frame" in kinds:
        raise InputError(
            "The table was a DataFrame, which cannot be read again. For a report that can be "
            "verified, save the table to a file and audit that."
        )
    if "database" in kinds:
        if given is None or not is_url(given):
            raise InputError(
                "The table came from a database, and a report holds neither its address nor the "
                "query. Give --audit a file that names both."
            )
        return str(given)
    if "stdin" in kinds:
        if given is None or given == STDIN or is_url(given):
            raise InputError(
                "The table came from standard input. Save the same bytes to a file, and give "
                f'--audit an audit file that names it as "{role}".'
            )
        return str(given)
    return locate_files(name, None if given is None or is_url(given) else Path(given), places)


def locate_files(name: str, given: Path | None, places: Places) -> str:
    """`name` is the report's, and `given` is what the audit file has in the same role."""
    fallback = None
    if given and places.audit and public_name(given, places.audit.root) == name:
        fallback = str(given.absolute()) if matching_files(str(given)) else None
    if fallback and not places.root_first:
        return fallback
    if location := _under_root(name, places.root) or fallback:
        return location
    raise InputError(
        f'There is no "{name}" in {places.root}. Give the folder that holds it with --root, or '
        "the audit file with --audit."
    )


def _under_root(name: str, root: Path) -> str | None:
    outside = InputError(
        f'The report names "{name}", which leads out of {root}, so it is not read. '
        "If that is the right file, name it in an audit file and give --audit."
    )
    # Windows' rules are the wider: they know drives, and both kinds of slash.
    written = PureWindowsPath(name)
    if written.anchor or ".." in written.parts or "\0" in name:
        raise outside
    exact = root / name
    location = str(exact if os.path.lexists(exact) else Path(glob.escape(str(root))) / name)
    files = matching_files(location)
    if not all(file.resolve().is_relative_to(root.resolve()) for file in files):
        raise outside
    # Opening a named pipe or a device would wait for ever.
    return location if files and all(file.is_file() for file in files) else None
