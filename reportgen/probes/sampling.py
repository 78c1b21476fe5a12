"""Seeded samples of rows, and columns as plain arrays, so that no probe grows with the table."""

import numpy as np
import pandas as pd

from reportgen.predictions import Codes, Floats

MOST_ROWS = 20_000
LEAST_ROWS = 2_000
MOST_CELLS = 2_000_000


def row_budget(columns: int) -> int:
    """How many rows a probe may read from a table this wide."""
    return int(np.clip(MOST_CELLS // max(columns, 1), LEAST_ROWS, MOST_ROWS))


def draw(size: int, count: Floats | None, most: int, seed: int) -> tuple[Codes, bool]:
    """Up to `most` places among `size` rows, and whether that is a sample.

    A row that stands for several can come up that many times.
    """
    total = size if count is None else int(count.sum())
    if total <= most:
        places = np.arange(total)
    else:
        places = np.sort(np.random.default_rng(seed).choice(total, most, replace=False))
    if count is not None:
        places = np.searchsorted(np.cumsum(count), places, side="right")
    return places, total > most


def halves(rows: Codes, entity: Codes | None, seed: int) -> Codes:
    """0 or 1 for each row, at random. An entity stays whole, so one half cannot vouch for it."""
    units = np.unique(rows if entity is None else entity[rows], return_inverse=True)[1]
    return np.random.default_rng(seed).permutation(int(units.max()) + 1)[units] % 2


def values(features: pd.DataFrame, name: str, rows: Codes) -> Floats:
    """A column at some rows: categories as codes, dates as days since 1970, and gaps as NaN."""
    column = features[name].take(rows)
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy(dtype=float)
        return np.where(codes < 0, np.nan, codes)
    if column.dtype.kind == "M":
        days = column.to_numpy(dtype="datetime64[us]") - np.datetime64(0, "us")
        return np.asarray(days / np.timedelta64(1, "D"))
    return column.to_numpy(dtype=float)
