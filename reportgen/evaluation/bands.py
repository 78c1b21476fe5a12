"""Cut columns into slices: their values, or readable bands where a number has many."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from reportgen.dataset.dataset import Dataset
from reportgen.errors import InputError
from reportgen.predictions import Codes, Floats
from reportgen.settings import limits

MOST_VALUES = 20
BANDS = 5
MISSING = "(missing)"


@dataclass(frozen=True)
class Cut:
    column: str
    names: tuple[str, ...]
    codes: Codes
    """Per row of the dataset, the place of its slice in `names`."""
    banded: bool = False


def cut_slices(dataset: Dataset) -> tuple[Cut, ...]:
    cuts = tuple(_cut(name, column, dataset.count) for name, column in dataset.slices.items())
    total = sum(len(cut.names) for cut in cuts)
    if total > limits.SLICES:
        widest = max(cuts, key=lambda cut: len(cut.names))
        raise InputError(
            f"The slice columns have {total:,} values, and the limit is {limits.SLICES:,}. "
            f'"{widest.column}" has the most: slice by a coarser column.'
        )
    for cut in cuts:
        if len(cut.names) <= MOST_VALUES:
            continue
        sizes = np.bincount(cut.codes, dataset.count)
        if dataset.entity is not None:
            pairs = np.unique(dataset.entity.astype(np.int64) * len(cut.names) + cut.codes)
            sizes = np.bincount(pairs % len(cut.names))
        if sizes[sizes <= 2].sum() > sizes.sum() / 2:
            whom = "rows" if dataset.entity is None else "entities"
            raise InputError(
                f'--slice "{cut.column}" leaves most {whom} alone or in pairs, so the report would '
                "show their outcomes. Slice by a coarser column."
            )
    return cuts


def round_quantiles(values: Floats, bands: int, count: Floats | None = None) -> Floats:
    """Distinct inner edges near the quantiles, each as round as its neighbours allow."""
    levels = np.linspace(0, 1, bands + 1)
    quantiles = np.quantile(values, levels, weights=count, method="inverted_cdf")
    distinct = np.unique(quantiles)
    if len(distinct) < 3 and distinct[0] < distinct[-1]:
        # One value fills most rows, so the edge goes just above it.
        middle = quantiles[bands // 2]
        return np.array([values[values > middle].min() if middle < distinct[-1] else middle])
    gaps = np.diff(distinct / 4)
    room = np.minimum(gaps[:-1], gaps[1:])
    return np.array(list(map(_round_within, distinct[1:-1].tolist(), room.tolist())))


def spell(number: float) -> str:
    """A number as people write it: no trailing zeros, and no exponent unless it is vast."""
    if number and not 1e-15 <= abs(number) < 1e21:
        return repr(float(number))
    return np.format_float_positional(number + 0.0, trim="-")


def _round_within(value: float, room: float) -> float:
    if room == 0 or abs(value) > 1e307:
        # At the ends of the range of floats there is no room to round in.
        return value
    digits = max(-307, -int(np.ceil(np.log10(room))) - 1)
    while True:
        for halves in (1, 2):
            rounded = round(round(value * halves, digits) / halves, digits + 1)
            if abs(rounded - value) <= room:
                return rounded
        digits += 1


def _cut(name: str, column: "pd.Series[float] | pd.Series[str]", count: Floats | None) -> Cut:
    banded = False
    if isinstance(column.dtype, pd.CategoricalDtype):
        names = [str(value) for value in column.cat.categories]
        codes = column.cat.codes.to_numpy(dtype=np.int32)
    else:
        values = np.asarray(column, dtype=np.float64)
        known = np.isfinite(values)
        distinct = np.unique(values[known])
        banded = len(distinct) > MOST_VALUES
        if banded:
            edges = round_quantiles(values[known], BANDS, None if count is None else count[known])
            whole = bool(((distinct % 1 == 0) & (np.abs(distinct) < 2**53)).all())
            edges = np.unique(np.ceil(edges)) if whole else edges
            names = _band_names(edges, whole)
        else:
            edges, names = distinct[1:], [spell(value) for value in distinct]
        codes = np.where(np.isnan(values), -1, np.searchsorted(edges, values, side="right"))
    if (codes < 0).any():
        if MISSING not in names:
            names.append(MISSING)
        codes = np.where(codes < 0, names.index(MISSING), codes)
    return Cut(name, tuple(names), codes.astype(np.int32, copy=False), banded)


def _band_names(edges: Floats, whole: bool) -> list[str]:
    def between(low: float, high: float) -> str:
        if not whole:
            return f"{spell(low)} to under {spell(high)}"
        return spell(low) if high - low == 1 else f"{spell(low)} to {spell(high - 1)}"

    inner = [between(low, high) for low, high in pairwise(edges)]
    return [f"under {spell(edges[0])}", *inner, f"{spell(edges[-1])} and over"]
