"""Opening whatever `data` or `train` points at."""

import hashlib
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa

from reportgen.errors import InputError, did_you_mean
from reportgen.results.data import Source
from reportgen.settings.model import SourceSettings
from reportgen.sources.database import query
from reportgen.sources.delimited import open_delimited
from reportgen.sources.frames import open_frame, open_json_lines, open_parquet
from reportgen.sources.header import Header, column_names
from reportgen.sources.locations import (
    STDIN,
    check_unchanged,
    file_source,
    is_url,
    matching_files,
    public_name,
    stamp,
)
from reportgen.sources.table import Opened, TableRole

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
PARQUET = {".parquet", ".pq", ".parq"}
JSON_LINES = {".jsonl", ".ndjson", ".json"}
CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}
ARCHIVES = {".xz", ".zip"}
UNPACKING_ERRORS = (EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile)


@dataclass(frozen=True)
class Input:
    """One file, query or DataFrame."""

    role: TableRole
    opened: Opened
    header: Header
    source: Source | Callable[[], Source]
    """A file's is worked out on demand. A blank hash awaits the values that are read."""
    check_unchanged: Callable[[], None] = lambda: None


def check_options(settings: SourceSettings) -> None:
    """Refuse a way of reading that fits none of the inputs, rather than ignore it."""
    locations = [table for table in (settings.data, settings.train) if isinstance(table, str)]
    if settings.sql is not None and not any(map(is_url, locations)):
        raise InputError("--sql needs a database URL as its source, such as sqlite:///scores.db.")
    files = (
        file for location in locations for file in matching_files(location) or [Path(location)]
    )
    if settings.sheet is not None and not any(file.suffix.lower() in WORKBOOKS for file in files):
        raise InputError("--sheet needs a workbook as its source, such as scores.xlsx.")
    if locations.count(STDIN) > 1:
        raise InputError("Standard input can hold the data or the training table, not both.")


def open_inputs(role: TableRole, settings: SourceSettings, wanted: Sequence[str]) -> list[Input]:
    """`wanted` are the names by which the header is found."""

    def single(opened: Opened, name: str, source: Source | Callable[[], Source]) -> Input:
        return Input(role, opened, Header(column_names(opened.header), name), source)

    def piped(read: Callable[[], bytes], name: str, recorded: str) -> Input:
        """Standard input, or a pipe as from a shell's <(...), can be read only once."""
        with reading(name, settings):
            content = read()
            opened = _open_piped(content, name, settings, wanted)
        digest = hashlib.sha256(content).hexdigest()
        return single(opened, name, Source(role=role, kind="stdin", name=recorded, sha256=digest))

    table = settings.data if role == "data" else settings.train
    if isinstance(table, pd.DataFrame):
        name = "The DataFrame" if role == "data" else "The training DataFrame"
        source = Source(role=role, kind="frame", name="DataFrame", sha256="")
        return [single(open_frame(table), name, source)]
    location = str(table)
    if is_url(location):
        name, frame = query(location, settings.sql, settings.root)
        source = Source(role=role, kind="database", name=name, sha256="")
        return [single(open_frame(frame), "The query's result", source)]
    if location == STDIN:
        return [piped(sys.stdin.buffer.read, "Standard input", "standard input")]
    inputs = []
    for path in _files(location):
        name = public_name(path, settings.root)
        if path.is_file():
            check = partial(check_unchanged, path, stamp(path), name)
            with reading(name, settings):
                opened = _open_file(path, name, settings, wanted)
            one = single(opened, name, partial(file_source, path, role, settings.root))
            inputs.append(replace(one, check_unchanged=check))
        else:
            inputs.append(piped(path.read_bytes, name, name))
    return inputs


@contextmanager
def reading(name: str, settings: SourceSettings) -> Iterator[None]:
    """Turn a library's complaint about a file into one that names it."""
    try:
        yield
    except (UnicodeError, pa.ArrowException, OSError, *UNPACKING_ERRORS) as error:
        if isinstance(error, UnicodeError) or "invalid UTF8" in str(error):
            raise InputError(
                f"{name} is not {settings.encoding or 'UTF-8'} text. Name its encoding with "
                "--encoding, such as cp1252 or utf-16, or save it as UTF-8."
            ) from None
        if "straddl" in str(error):
            raise InputError(
                f"{name} has a row of several megabytes. Look for a quotation mark that is never "
                "closed, or save the table as Parquet."
            ) from None
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0][:200]
        raise InputError(f"{name} cannot be read: {cause.rstrip('.')}.") from None


def _files(location: str) -> tuple[Path, ...]:
    path = Path(location)
    if path.is_dir():
        raise InputError(f'{path} is a folder. Name a file, or a glob such as "{path}/*.csv".')
    if files := matching_files(location):
        return files
    if re.search(r"\w\w:.*@", location):
        # It is not repeated, since it may hold a password.
        raise InputError(
            "The table is neither a file nor a database URL. "
            "Write a URL as postgresql://user@host/database, with two slashes."
        )
    if set(location) & set("*?["):
        raise InputError(f'No file matches "{location}".')
    neighbours = (file.name for file in path.parent.glob("*"))
    raise InputError(f"There is no file {location}.{did_you_mean(path.name, neighbours)}")


def _open_file(path: Path, name: str, settings: SourceSettings, wanted: Sequence[str]) -> Opened:
    suffix = path.suffix.lower()
    if suffix in WORKBOOKS:
        from reportgen.sources.workbook import open_workbook

        return open_workbook(path, name, settings.sheet, wanted)
    if suffix in PARQUET:
        return open_parquet(path)
    content = pa.py_buffer(_unpacked(path, name)) if suffix in ARCHIVES else str(path)
    stream = partial(_as_utf8, content, CODECS.get(suffix), settings.encoding)
    inner = Path(path.stem).suffix.lower() if suffix in {*CODECS, *ARCHIVES} else suffix
    if inner in JSON_LINES:
        return open_json_lines(stream(), name)
    return open_delimited(stream, name, wanted)


def _open_piped(
    content: bytes, name: str, settings: SourceSettings, wanted: Sequence[str]
) -> Opened:
    stream = partial(_as_utf8, pa.py_buffer(content), None, settings.encoding)
    if content.startswith(b'{"'):
        return open_json_lines(stream(), name)
    return open_delimited(stream, name, wanted)


def _unpacked(path: Path, name: str) -> bytes:
    if path.suffix.lower() == ".xz":
        return lzma.decompress(path.read_bytes())
    with zipfile.ZipFile(path) as archive:
        members = [
            member
            for member in archive.infolist()
            if not member.is_dir() and not member.filename.startswith("__MACOSX/")
        ]
        if len(members) != 1:
            raise InputError(f"{name} holds {len(members)} files. Unpack it and name the table.")
        try:
            return archive.read(members[0])
        except RuntimeError:
            raise InputError(
                f"{name} is encrypted, or packed in a rare way. Unpack it and name the table."
            ) from None


def _as_utf8(content: str | pa.Buffer, codec: str | None, encoding: str | None) -> pa.NativeFile:
    stream = pa.input_stream(content, compression=codec)
    if encoding is None:
        return stream
    try:
        with stream:
            return pa.BufferReader(stream.read().decode(encoding).encode())
    except LookupError:
        raise InputError(
            f'--encoding "{encoding}" is not known. Common ones are cp1252, latin-1 and utf-16.'
        ) from None
