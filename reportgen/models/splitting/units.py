"""What a split must keep whole: an entity's rows, or the rows of one moment."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.dataset.dataset import Dataset
from reportgen.errors import InputError, listed
from reportgen.models.labels import class_labels, sorted_ranks
from reportgen.predictions import Codes


def stratify(dataset: Dataset, rows: Codes) -> tuple[Codes, Codes]:
    """The unit that each row belongs to, and each unit's stratum.

    A unit is a row, or with a group column an entity, numbered by first appearance. An entity's
    stratum is the rarest class among its rows, so that rare classes reach every part.
    """
    ranks = sorted_ranks(class_labels(dataset))
    y_true = dataset.y_true[rows]
    if dataset.entity is None:
        return np.arange(len(rows)), ranks[y_true]
    unit, entities = pd.factorize(dataset.entity[rows])
    rarest_first = np.lexsort((ranks, np.bincount(y_true, minlength=len(ranks))))
    rarity = np.full(len(entities), len(ranks))
    np.minimum.at(rarity, unit, np.argsort(rarest_first)[y_true])
    return unit, ranks[rarest_first[rarity]]


def scarcest_class(dataset: Dataset, rows: Codes, where: str = "") -> tuple[str, int]:
    """The class that the fewest units hold, and their number. One unit cannot be split."""
    labels = class_labels(dataset)
    y_true = dataset.y_true[rows].astype(np.int64)
    if dataset.entity is not None:
        pairs = dataset.entity[rows].astype(np.int64) * len(labels) + y_true
        y_true = pd.unique(pairs) % len(labels)
    units = np.bincount(y_true, minlength=len(labels))
    lonely = [labels[code] for code in np.flatnonzero(units == 1)]
    if lonely:
        subject = "Class {} has" if len(lonely) == 1 else "Classes {} each have"
        amount = "only one row"
        if dataset.entity is not None:
            amount = f'rows from only one "{dataset.summary.roles.get("group", "group")}"'
        raise InputError(
            f"{subject.format(listed(lonely))} {amount}{where}, so no split can both train and "
            "test on it. Add rows, merge it with another class, or leave it out with "
            f'--keep "{dataset.summary.target} != {lonely[0]}".'
        )
    code = int(np.where(units > 0, units, len(rows) + 1).argmin())
    return labels[code], int(units[code])


def cut_times(time: NDArray[Any], places: Codes) -> NDArray[Any]:
    """The times at which new parts start, as near to `places` in time order as ties allow."""
    moments, rows = np.unique(time, return_counts=True)
    starts = np.cumsum(rows)[:-1]
    if not len(starts):
        return moments[:0]
    after = np.searchsorted(starts, places).clip(max=len(starts) - 1)
    before = (after - 1).clip(min=0)
    nearest = np.where(places - starts[before] <= starts[after] - places, before, after)
    return moments[1:].take(np.unique(nearest))
