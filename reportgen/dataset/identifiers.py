"""Telling ids and people's names from measurements."""

import re
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.dataset.values.dates import is_dated
from reportgen.sources.numerals import looks_like_number
from reportgen.sources.table import Table, is_date, is_number

INDEX_NAME = re.compile(r"Unnamed: \d+(\.\d+)?|__index_level_\d+__|\.\.\.1")
ID_NAME = re.compile(r"(?i)index|(user|customer|patient|client|order|account|person|case)id")
ID_WORDS = {"id", "ids", "uid", "uuid", "guid", "key", "idx", "rowid", "rownames", "mrn"}
LAST_ID_WORDS = {"no", "nr", "num", "number", "row", "ref", "code"}
PERSON_ID = re.compile(
    r"(user|customer|patient|client|account|person|member|employee|subject|student|applicant"
    r"|application|borrower|loan)(id|uuid|key|no|nr|num|number)|mrn|ssn"
)
_PERSON = r"user|customer|patient|client|person|member|employee|student|applicant|borrower|contact"
PERSONAL = re.compile(
    rf"(({_PERSON})|({_PERSON})?(first|last|full|sur|given|family|maiden|nick))?name"
    r"|\w*(email(address)?|phone(no|nr|number)?|iban|passport(no|nr|number)?)"
    rf"|({_PERSON}|home|street|postal|ip)?address"
)
EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.[^\W\d_]{2,}")
ROW_NUMBER = re.compile(r"row(index|number|num|no|name)?|obs(ervation)?")
FEW_KINDS = 5
"""With no more values than this, a column called "email" may only say whether there is one."""
MANY_KINDS = 20
"""A column called "customer" may hold kinds of customer, but not more than this."""
FEWEST_ROWS = 10
"""In a shorter table, being all different says nothing."""
SAMPLE_ROWS = 100


def named_like_id(name: str) -> bool:
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    return bool(INDEX_NAME.fullmatch(name) or ID_NAME.fullmatch(name) or ID_WORDS & set(words))


def is_person_id(name: str) -> bool:
    return PERSON_ID.fullmatch(_letters(name)) is not None


def looks_like_id(name: str) -> bool:
    """By its name, whether it could be the key of a row or of a person."""
    is_row_number = ROW_NUMBER.fullmatch(_letters(name)) is not None
    return named_like_id(name) or is_person_id(name) or is_row_number


def names_an_entity(name: str) -> bool:
    """Whether rows that share a value of such a column are surely not independent."""
    return name.casefold() == "id" or is_person_id(name)


def is_personal(name: str) -> bool:
    return is_person_id(name) or PERSONAL.fullmatch(_letters(name)) is not None


def names_people(name: str, values: Collection[object]) -> bool:
    """Whether a column's distinct values must not be printed. Codes of sites or products may be."""
    if is_person_id(name) or (is_personal(name) and len(values) > FEW_KINDS):
        return True
    if re.fullmatch(_PERSON, _letters(name)) and len(values) > MANY_KINDS:
        return True
    return any(isinstance(value, str) and EMAIL.search(value) for value in values)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).lower()


def is_row_id(table: Table, name: str, date_format: str | None = None) -> bool:
    """Judged on all rows read, because leaving some out would break a run of numbers.

    Ids may start again in each file, so a column counts if it is one in each part.
    """
    values = table.cells[name]
    pieces, start = [], 0
    for part in table.parts:
        if name in part.columns and part.rows:
            pieces.append(values.slice(start, part.rows))
        start += part.rows
    if _identifies(name, values, date_format):
        return True
    return len(pieces) > 1 and all(_identifies(name, piece, date_format) for piece in pieces)


def _identifies(name: str, values: pa.ChunkedArray, date_format: str | None) -> bool:
    if is_date(values) or pa.types.is_boolean(values.type) or pa.types.is_null(values.type):
        return False
    named = named_like_id(name)
    sample = values[:SAMPLE_ROWS].drop_null()
    if len(sample) < (3 if named else FEWEST_ROWS) or not _all_distinct(sample):
        return False
    texts = [str(cell).strip() for cell in sample.to_pylist()]
    if is_number(values) or np.mean([looks_like_number(text) for text in texts]) > 0.5:
        if not all(re.fullmatch(r"-?\d+(\.0+)?|[1-9]\d{0,2}([, ]\d{3})+", text) for text in texts):
            return named and not is_number(values) and _all_distinct(values)
        last_word = re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", name.rstrip("."))[-1].lower()
        coded = any(re.match(r"0\d", text) for text in texts)
        plausible = named or coded or last_word in LAST_ID_WORDS or _consecutive(values)
        return plausible and _all_distinct(values)
    return not is_dated(values, date_format) and _all_distinct(values)


def _all_distinct(values: pa.ChunkedArray) -> bool:
    return len(pc.unique(values).drop_null()) == len(values) - int(values.null_count)


def _consecutive(values: pa.ChunkedArray) -> bool:
    try:
        ends = pc.min_max(values.cast(pa.float64(), safe=False)).as_py()
    except pa.ArrowInvalid:
        return False
    return bool(ends["max"] - ends["min"] + 1 == len(values) - values.null_count)
