"""The features in the two shapes that models read: arrays to encode, or a DataFrame as it is."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.predictions import Codes, Floats

Swaps = Sequence[tuple[int, Codes]]
"""Each entry is a column, and the rows to take its values from."""


@dataclass(frozen=True)
class Arrays:
    """Row-major arrays, which are quick to take rows from and which workers can share."""

    names: tuple[str, ...]
    """The columns of `numbers`, then those of `codes`."""
    order: tuple[str, ...]
    """The same names, in the order of the features."""
    numbers: Floats
    codes: NDArray[np.int32]
    """0 for a gap, otherwise the category's position from 1."""
    sizes: tuple[int, ...]
    """How many codes each category column has."""
    dates: tuple[int, ...]
    incomplete: tuple[int, ...]
    """The columns of `numbers` that have gaps."""

    def take(self, rows: Codes) -> "Arrays":
        return replace(self, numbers=self.numbers.take(rows, 0), codes=self.codes.take(rows, 0))

    def swapped(self, rows: Codes, swaps: Swaps) -> "Arrays":
        """One copy of the rows per swap, stacked."""
        stack = self.take(np.tile(rows, len(swaps)))
        width = self.numbers.shape[1]
        for copy, (column, donors) in enumerate(swaps):
            block = slice(copy * len(rows), (copy + 1) * len(rows))
            if column < width:
                stack.numbers[block, column] = self.numbers[donors, column]
            else:
                stack.codes[block, column - width] = self.codes[donors, column - width]
        return stack

    def __len__(self) -> int:
        return len(self.numbers)


@dataclass(frozen=True)
class Frame:
    """For a model that does its own preprocessing."""

    frame: pd.DataFrame
    by_name: bool = True
    """False for a model that was fitted on a bare array."""

    @property
    def inputs(self) -> Any:
        return self.frame if self.by_name else self.frame.to_numpy()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(str, self.frame.columns))

    def take(self, rows: Codes) -> "Frame":
        return replace(self, frame=self.frame.take(rows).reset_index(drop=True))

    def swapped(self, rows: Codes, swaps: Swaps) -> "Frame":
        """One copy of the rows per swap, stacked."""
        stack = self.take(np.tile(rows, len(swaps)))
        for column in {column for column, _ in swaps}:
            sources = np.concatenate([donors if at == column else rows for at, donors in swaps])
            values = self.frame.iloc[:, column].take(sources).reset_index(drop=True)
            stack.frame[self.frame.columns[column]] = values
        return stack

    def __len__(self) -> int:
        return len(self.frame)


Inputs = Arrays | Frame


@dataclass(frozen=True)
class LabelledInputs:
    """X, y and the sample weights of the whole table. Fits name their rows by position in it."""

    table: Inputs
    y_true: Codes
    weight: Floats | None


def as_arrays(features: pd.DataFrame) -> Arrays:
    """Dates become years since the column's first, a scale that any estimator can take."""
    kinds = features.dtypes
    coded = [name for name, kind in kinds.items() if isinstance(kind, pd.CategoricalDtype)]
    plain = features.drop(columns=coded)
    dates = [place for place, kind in enumerate(plain.dtypes) if kind.kind == "M"]
    for name in plain.columns[dates]:
        plain[name] = (plain[name] - plain[name].min()) / pd.Timedelta(days=365.25)
    numbers = np.ascontiguousarray(plain.to_numpy(dtype=np.float64))
    codes = np.empty((len(features), len(coded)), dtype=np.int32)
    for place, category in enumerate(coded):
        codes[:, place] = features[category].cat.codes
    return Arrays(
        names=tuple(map(str, [*plain.columns, *coded])),
        order=tuple(map(str, features.columns)),
        numbers=numbers,
        codes=codes + 1,
        sizes=tuple(len(features[category].cat.categories) + 1 for category in coded),
        dates=tuple(dates),
        incomplete=tuple(np.flatnonzero(np.isnan(numbers).any(axis=0)).tolist()),
    )


def as_frame(features: pd.DataFrame, dtypes: Mapping[Hashable, Any]) -> Frame:
    """Columns regain the types of the caller's DataFrame, since a pipeline may select by type."""
    restored = {}
    for name, kind in dtypes.items():
        if name not in features or isinstance(kind, pd.CategoricalDtype):
            continue
        column = features[name]
        is_text = isinstance(column.dtype, pd.CategoricalDtype) and kind.kind == "O"
        is_whole = column.dtype.kind == "f" and kind.kind in "biu" and not column.hasnans
        # A training table may hold fractions where the test table holds whole numbers.
        if is_text or (is_whole and (column.to_numpy().astype(kind.type) == column).all()):
            restored[name] = kind
    return Frame(features.astype(restored))
