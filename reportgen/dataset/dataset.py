"""The table once it is read, checked and given its roles."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.predictions import Codes, Floats, ModelOutput
from reportgen.results.data import DataSummary

if TYPE_CHECKING:
    from reportgen.dataset.entities import Ids


@dataclass(frozen=True)
class SavedInputs:
    """What an already fitted model expects of the table."""

    name: str
    features: tuple[str, ...] | None
    """None if the model does not know its columns' names."""
    classes: tuple[str, ...]
    words: frozenset[str] | None = None
    """The text that it was fitted or set up with. None if it does not list its categories."""
    text_columns: frozenset[str] = frozenset()
    """The features that it is known to take as text, even where they look like numbers."""
    categories: dict[str, frozenset[str]] = field(default_factory=dict)
    """All the text that it knows in each of those, where that can be told."""


@dataclass(frozen=True)
class Dataset:
    """The rows that are kept, in the table's order. Rows of a training table come first.

    Classes are coded by their position in `summary.classes`. With two, the positive is 1.
    """

    summary: DataSummary
    y_true: Codes
    features: pd.DataFrame
    """Columns of float64, category or datetime64. Booleans are 0.0 and 1.0; gaps are kept."""
    source_rows: Codes
    """Each row's place among the data rows of its own table, from 1."""
    train_rows: int = 0
    """How many leading rows came from a separate training table."""
    given: tuple[ModelOutput, ...] = ()
    """Predictions read from the table. `test` covers every row after `train_rows`."""
    weight: Floats | None = None
    count: Floats | None = None
    entity: Codes | None = None
    ids: "Ids | None" = None
    time: NDArray[np.int64] | Floats | None = None
    """In an order-keeping unit: microseconds since 1970 for dates, else the column's numbers."""
    timezone: str | None = None
    """The zone in which times are shown. None is UTC."""
    fold: Codes | None = None
    slices: dict[str, "pd.Series[float] | pd.Series[str]"] = field(default_factory=dict)
    """Numbers as float64 and the rest as categories, with gaps kept."""
    frame_dtypes: dict[Hashable, Any] = field(default_factory=dict)
    """The types of the caller's own columns, if the table came as a DataFrame."""
    saved_features: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Per saved model: its columns under its names, in its order, typed as pandas reads them."""
    saved_classes: dict[str, Codes] = field(default_factory=dict)
    """Per saved model: the code of each of its classes."""
