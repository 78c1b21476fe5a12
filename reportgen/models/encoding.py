"""Turn categories and gaps into numbers, learning how from the training rows alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.models.inputs import Arrays
from reportgen.predictions import Codes, Floats

LEAST_ROWS = 5
"""A category with fewer training rows is pooled with the other rare ones."""


@dataclass(frozen=True)
class Encoding:
    """What to do to a table. It depends on the columns' kinds, never on the labels."""

    most_categories: int
    one_hot: bool = False
    """Otherwise a category becomes its rank by frequency."""
    sparse: bool = False
    fill: bool = False
    standardise: bool = False
    in_place: bool = False
    """Every feature stays one column, in its place, for parameters that refer to columns."""
    named: bool = False
    """The columns in place keep their names too."""


@dataclass(frozen=True)
class Encoder:
    """A plan with what it learnt. Its output is numbers, then gap flags, then categories.

    A plan that keeps the columns in place has no flags, and the features' own order.
    """

    plan: Encoding
    fills: dict[int, float]
    flagged: tuple[int, ...]
    centre: Floats | None
    scale: Floats | None
    kept: tuple[Codes, ...]
    """Per category column, the codes that stand alone, commonest first. The rest share a place."""


def learn_encoding(plan: Encoding, train: Arrays) -> tuple[Encoder, Any]:
    """The encoder and the encoded rows. `train` is overwritten, to spare a copy of the table."""
    numbers = train.numbers
    fills, flagged = {}, []
    for column in train.incomplete:
        known = numbers[~np.isnan(numbers[:, column]), column]
        if not len(known):
            fills[column] = 0.0
        elif plan.fill:
            fills[column] = float(np.median(known))
            if len(known) < len(numbers) and not plan.in_place:
                flagged.append(column)
    flags = _fill(numbers, fills, tuple(flagged))
    centre = scale = None
    if plan.standardise:
        centre = numbers.mean(axis=0)
        numbers -= centre
        scale = np.sqrt(np.einsum("ij,ij->j", numbers, numbers) / len(numbers))
        # A constant column keeps a spread of rounding error, which must not be blown up.
        scale[scale <= len(numbers) * np.finfo(float).eps * np.abs(centre)] = 1.0
        numbers /= scale
    kept = tuple(_commonest(codes, plan.most_categories) for codes in train.codes.T)
    encoder = Encoder(plan, fills, tuple(flagged), centre, scale, kept)
    return encoder, _assemble(encoder, train, flags)


def encode(encoder: Encoder, rows: Arrays) -> Any:
    """The encoded rows. `rows` is overwritten."""
    numbers = rows.numbers
    flags = _fill(numbers, encoder.fills, encoder.flagged)
    if encoder.centre is not None and encoder.scale is not None:
        numbers -= encoder.centre
        numbers /= encoder.scale
    return _assemble(encoder, rows, flags)


def describe_encoding(plan: Encoding, table: Arrays) -> tuple[str, ...]:
    """One sentence for each step that this table needs."""
    rare = (
        f"Categories with fewer than {LEAST_ROWS} training rows, or beyond a column's "
        f"{plan.most_categories:,} commonest, are pooled with unseen ones; "
        "a gap is a category of its own."
    )
    steps = {
        "Dates become the time elapsed, in years.": table.dates,
        "Gaps in numbers are filled with the training median, and flagged in a column of "
        "their own.": table.incomplete and plan.fill and not plan.in_place,
        "Gaps in numbers are filled with the training median.": (
            table.incomplete and plan.fill and plan.in_place
        ),
        "Gaps in numbers are left for the estimator to handle.": table.incomplete and not plan.fill,
        "Numbers are standardised with the training mean and standard deviation.": (
            table.numbers.shape[1] and plan.standardise
        ),
        "Categories are one-hot encoded.": table.sizes and plan.one_hot,
        "Categories are numbered from the commonest to the rarest.": (
            table.sizes and not plan.one_hot
        ),
        rare: table.sizes,
    }
    return tuple(sentence for sentence, applies in steps.items() if applies)


def _fill(numbers: Floats, fills: dict[int, float], flagged: tuple[int, ...]) -> Any:
    flags = np.isnan(numbers[:, list(flagged)])
    for column, value in fills.items():
        numbers[np.isnan(numbers[:, column]), column] = value
    return flags


def _commonest(codes: Codes, most: int) -> Codes:
    rows = np.bincount(codes)
    order = np.argsort(-rows, kind="stable")[:most]
    return order[rows[order] >= LEAST_ROWS]


def _assemble(encoder: Encoder, rows: Arrays, flags: Any) -> Any:
    if not (rows.sizes or encoder.flagged or encoder.plan.named):
        return rows.numbers
    places = np.empty_like(rows.codes)
    for column, (kept, size) in enumerate(zip(encoder.kept, rows.sizes, strict=True)):
        place_of = np.full(size, len(kept))
        place_of[kept] = np.arange(len(kept))
        places[:, column] = place_of[rows.codes[:, column]]
    if encoder.plan.in_place:
        order = pd.Index(rows.names).get_indexer(pd.Index(rows.order))
        matrix = np.hstack([rows.numbers, places])[:, order]
        return pd.DataFrame(matrix, columns=list(rows.order)) if encoder.plan.named else matrix
    if not encoder.plan.one_hot:
        return np.hstack([rows.numbers, flags, places])

    plain = np.hstack([rows.numbers, flags])
    starts = np.cumsum([plain.shape[1], *(len(kept) + 1 for kept in encoder.kept)])
    places += starts[:-1]
    if encoder.plan.sparse:
        return _sparse(plain, places, int(starts[-1]))
    matrix = np.zeros((len(rows), starts[-1]))
    matrix[:, : starts[0]] = plain
    np.put_along_axis(matrix, places, 1.0, axis=1)
    return matrix


def _sparse(plain: Floats, ones: Codes, width: int) -> Any:
    from scipy.sparse import csr_matrix

    leading = np.broadcast_to(np.arange(plain.shape[1], dtype=np.int32), plain.shape)
    columns = np.hstack([leading, ones])
    values = np.hstack([plain, np.ones(ones.shape)])
    row_starts = np.arange(len(plain) + 1) * columns.shape[1]
    return csr_matrix((values.ravel(), columns.ravel(), row_starts), shape=(len(plain), width))
