"""Tables that come with types: DataFrames, Parquet and JSON Lines."""

import hashlib
import io
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import InputError
from reportgen.sources.numerals import EXACT_INTEGERS
from reportgen.sources.table import Opened, is_date, is_number, is_text


def open_frame(frame: pd.DataFrame) -> Opened:
    def fetch(positions: Sequence[int]) -> list[pa.ChunkedArray]:
        return [_plain(_from_pandas(frame.iloc[:, position])) for position in positions]

    return Opened([str(name) for name in frame.columns], fetch)


def open_parquet(path: Path) -> Opened:
    import pyarrow.parquet

    names = pyarrow.parquet.read_schema(path).names

    def fetch(positions: Sequence[int]) -> list[pa.ChunkedArray]:
        # In nanoseconds, Spark's 9999-12-31 would wrap round to 1816.
        with pyarrow.parquet.ParquetFile(path, coerce_int96_timestamp_unit="us") as file:
            table = file.read([names[position] for position in positions])
        return [_plain(table[names[position]]) for position in positions]

    return Opened(names, fetch)


def open_json_lines(stream: pa.NativeFile, name: str) -> Opened:
    import pyarrow.json

    with stream:
        content = stream.read()
    try:
        table = pyarrow.json.read_json(pa.BufferReader(content))
    except pa.ArrowInvalid:
        table = None
    # Arrow is much the quicker, but takes only one type per field, and rounds long integers.
    if table is None or any(map(_may_be_rounded, table.columns)):
        return open_frame(pd.DataFrame(_json_objects(content, name), dtype=object))
    columns = dict(zip(table.column_names, table.columns, strict=True))
    # It also forgets whether a time had a zone.
    if times := [field.name for field in table.schema if pa.types.is_timestamp(field.type)]:
        schema = pa.schema(dict.fromkeys(times, pa.string()))
        only = pyarrow.json.ParseOptions(schema, unexpected_field_behavior="ignore")
        texts = pyarrow.json.read_json(pa.BufferReader(content), parse_options=only)
        columns |= {time: _timestamps(texts[time]) for time in times}
    values = list(columns.values())
    return Opened(list(columns), lambda positions: [_plain(values[at]) for at in positions])


def _may_be_rounded(values: pa.ChunkedArray) -> bool:
    is_float = pa.types.is_floating(values.type)
    return bool(is_float and (pc.max(pc.abs(values)).as_py() or 0) >= EXACT_INTEGERS)


def _timestamps(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """Times of which only some have a zone stay text."""
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            return texts.cast(pa.timestamp("s", zone))
    return texts


def _json_objects(content: bytes, name: str) -> list[dict[str, Any]]:
    objects = []
    for number, line in enumerate(io.BytesIO(content), start=1):
        if not line.strip():
            continue
        try:
            value = json.loads(line)
        except json.JSONDecodeError:
            value = None
        if not isinstance(value, dict):
            raise InputError(
                f"{name}, line {number} is not a JSON object. Save it with one object per line."
            )
        objects.append(value)
    if not objects:
        raise InputError(f"{name} is empty.")
    return objects


def values_hash(columns: dict[str, pa.ChunkedArray]) -> str:
    """A SHA-256 of names and values, whatever their layout in memory."""
    digest = hashlib.sha256()
    for name, values in columns.items():
        digest.update(name.encode() + b"\0")
        digest.update(pd.util.hash_pandas_object(values.to_pandas(), index=False).to_numpy().data)
    return digest.hexdigest()


def _from_pandas(series: "pd.Series[Any]") -> pa.ChunkedArray:
    if isinstance(series.dtype, pd.SparseDtype):
        series = pd.Series(series.to_numpy())
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    if isinstance(series.dtype, pd.CategoricalDtype):
        kind = series.cat.categories.inferred_type
        if kind.startswith("mixed"):
            series = series.astype(object)
        elif kind not in ("string", "integer", "floating", "boolean"):
            series = series.cat.rename_categories(str)
    if not _mixes_dates(series):
        with suppress(pa.ArrowException, OverflowError, TypeError):
            values = pa.array(series, from_pandas=True)
            return values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])
    # Objects of several types, such as 1 beside "1", are read as a CSV would spell them.
    return pa.chunked_array([_spelt(series.astype(object).where(series.notna(), None))])


def _mixes_dates(series: "pd.Series[Any]") -> bool:
    """After a date, Arrow would take a number for another date, and cut a time down to its day."""
    kinds = set(map(type, series.dropna())) if series.dtype == object else set()
    if not any(issubclass(kind, date) for kind in kinds):
        return False
    # Beside times with a zone, it would also put those without one in UTC.
    zoneless = {getattr(cell, "tzinfo", None) is None for cell in series.dropna()}
    return len(kinds) > 1 or len(zoneless) > 1


def _spelt(cells: Iterable[object]) -> pa.Array:
    return pa.array([None if cell is None else str(cell) for cell in cells], pa.string())


def _plain(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Narrow Arrow's many types to numbers, booleans, dates, categories and text."""
    kind = values.type
    if pa.types.is_float16(kind):
        return values.cast(pa.float32())
    if pa.types.is_decimal(kind) and kind.scale == 0:
        # As floats, long ids would merge.
        with suppress(pa.ArrowInvalid):
            return values.cast(pa.int64())
        return values.cast(pa.string())
    if pa.types.is_decimal(kind):
        # Arrow's direct cast can miss the nearest float.
        return values.cast(pa.string()).cast(pa.float64())
    if pa.types.is_duration(kind):
        microseconds = values.cast(pa.duration("us"), safe=False).cast(pa.int64())
        return pc.divide(microseconds.cast(pa.float64(), safe=False), 1e6)
    if is_number(values) or is_text(values) or is_date(values):
        return values
    if pa.types.is_boolean(kind) or pa.types.is_dictionary(kind) or pa.types.is_null(kind):
        return values
    # Arrow would read a UUID's bytes as text.
    if kind != pa.uuid():
        with suppress(pa.ArrowException):
            return values.cast(pa.string())
    return pa.chunked_array([_spelt(values.to_pylist())])
