"""The entities that rows belong to: those of `group`, or of an id that repeats."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.dataset.identifiers import is_person_id, names_an_entity
from reportgen.dataset.roles import Roles
from reportgen.errors import InputError, listed
from reportgen.predictions import Codes
from reportgen.results.data import Ungrouped
from reportgen.sources.numerals import GAPS
from reportgen.sources.table import Column, Table, distinct, mask

MANY_VALUES = 20
"""An id of no more values than this may number models, folds or sites, and is not assumed."""
MOST_COPIES = 20
"""A key with more rows per value than this names shops or products, and not copies of a row."""


@dataclass(frozen=True)
class Ids:
    """Each row's key, by which another run's rows are recognised."""

    values: pa.ChunkedArray
    asked_for: bool

    @cached_property
    def hashes(self) -> NDArray[np.uint64]:
        """Whole numbers stay as they are, whether the file holds them as numbers or as text."""
        try:
            return np.asarray(self.values.cast(pa.int64()).fill_null(0)).view(np.uint64)
        except pa.ArrowException:
            texts = self.values.cast(pa.string()).fill_null("").to_numpy()
            return pd.util.hash_array(texts, categorize=False)


@dataclass(frozen=True)
class Repeats:
    """What the id columns say of an audit that names no group."""

    group: str | None = None
    entity: Codes | None = None
    ungrouped: Ungrouped | None = None


def entity_codes(column: Column, blanks: Collection[str] = ("", "nan")) -> Codes:
    """-1 for a blank. No Python string is made per entity, since there may be millions."""
    codes, values = distinct(column.values)
    values = values.cast(pa.string())
    names = pc.replace_substring_regex(pc.utf8_trim_whitespace(values), r"^(\d+)\.0+$", r"\1")
    blank = pc.is_in(pc.utf8_lower(names), pa.array(blanks))
    # Numbered in sorted order, so that the order of the rows cannot change a split by entity.
    ranks = pc.rank(pc.if_else(blank, None, names), tiebreaker="dense").to_numpy()
    return np.append(np.where(mask(blank), -1, ranks.astype(np.int64) - 1), -1)[codes]


def row_ids(table: Table, roles: Roles) -> Ids | None:
    name = roles.id or next(iter(roles.id_like), roles.design.get("group"))
    return None if name is None else Ids(table.column(name).values, name == roles.id)


def find_repeats(table: Table, roles: Roles) -> Repeats:
    """Rows that share an id are one entity. Treating them as several would narrow each interval."""
    if "group" in roles.design:
        return Repeats()
    names = [name for name in (roles.id, *roles.id_like) if name and name not in roles.slices]
    repeats = {name: _repeats(table, name, across_files=name == roles.id) for name in names}
    named = {*roles.dropped, *(() if roles.default_features else roles.features)}
    repeated = [name for name, (found, _) in repeats.items() if found.rows > found.distinct]
    groups = [
        name
        for name in repeated
        if names_an_entity(name) and name not in named and repeats[name][0].distinct > MANY_VALUES
    ]
    if roles.id in repeated and roles.id not in roles.dropped:
        groups = [roles.id]
    if len(groups) > 1:
        raise InputError(
            f"{listed(groups)} each repeat, so the rows are not independent. Say with --group "
            "which one tells the cases apart: where one lies within the other, the wider."
        )
    suspects = [found for found, _ in repeats.values() if _could_be_copies(found)]
    others = sorted(
        (found for found in suspects if found.name not in groups),
        key=lambda found: found.distinct / found.rows,
    )
    if not groups:
        return Repeats(ungrouped=next(iter(others), None))
    found, codes = repeats[groups[0]]
    # A row without an id is an entity of its own.
    entity = np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)
    wider = (each for each in others if each.distinct < found.distinct and is_person_id(each.name))
    return Repeats(found.name, entity, next(wider, None))


def _repeats(table: Table, name: str, across_files: bool) -> tuple[Ungrouped, Codes]:
    """Ids may start again in each file, and in the training table."""
    column = table.column(name)
    filled = len(column) - column.values.null_count
    if len(distinct(column.values)[1]) == filled and not pa.types.is_dictionary(column.values.type):
        return Ungrouped(name=name, rows=filled, distinct=filled), np.empty(0, dtype=np.int64)
    codes = entity_codes(column, GAPS)
    ends = [table.train_size] if across_files else np.cumsum([part.rows for part in table.parts])
    pieces = np.split(codes, np.searchsorted(table.rows, ends))
    values = sum(np.count_nonzero(np.bincount(piece + 1)[1:]) for piece in pieces)
    return Ungrouped(name=name, rows=np.count_nonzero(codes >= 0), distinct=values), codes


def _could_be_copies(found: Ungrouped) -> bool:
    is_key = found.distinct > MANY_VALUES and found.rows <= MOST_COPIES * found.distinct
    return found.distinct > 0 and (is_person_id(found.name) or is_key)
