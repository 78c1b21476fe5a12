"""Test rows that the model has already seen in training."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.dataset.dataset import Dataset
from reportgen.predictions import Codes, Floats
from reportgen.probes.sampling import draw, values
from reportgen.results.probes import Duplicates

MOST_MATCHES = 2_000
NEAR_COLUMNS = 2
"""One would not do: rows that share their few-valued columns differ in a lone measurement."""

Keys = NDArray[np.uint64]


def probe_duplicates(
    dataset: Dataset, train: Codes, test: Codes, error_rate: float, seed: int
) -> Duplicates | None:
    """The share of test rows that repeat a training row, beside the most that chance explains.

    Three things speak for chance. Shuffling each column on its own shows what few distinct values
    give. Rows that match by chance tend to disagree on the label as often as a good model errs,
    where copies never do. And they lie in a crowd of rows that almost match.
    """
    features, y_true = dataset.features, dataset.y_true
    if features.columns.empty:
        return None
    count = np.ones(len(test)) if dataset.count is None else dataset.count[test]
    total = float(count.sum())
    copy = _find_copies(features, train, test, None)
    matched = copy >= 0
    rows = float(count @ matched)
    if rows == 0:
        return Duplicates(rows=0, share=0, by_chance=0)

    conflicts = float(count @ (matched & (y_true[copy] != y_true[test])))
    by_chance = total * (conflicts + 2 * math.sqrt(conflicts)) / max(error_rate * total, 1)
    if by_chance < rows:
        shuffled = _find_copies(features, train, test, np.random.default_rng(seed)) >= 0
        by_chance = max(by_chance, float(count @ shuffled))
    if by_chance < rows:
        places, _ = draw(int(matched.sum()), count[matched], MOST_MATCHES, seed)
        by_chance = max(by_chance, rows * _near_share(features, train, test[matched][places]))
    return Duplicates(rows=round(rows), share=rows / total, by_chance=min(rows, by_chance) / total)


def _find_copies(
    features: pd.DataFrame, train: Codes, test: Codes, shuffle: np.random.Generator | None
) -> Codes:
    """For each test row, a training row with the same features, or -1."""
    left = np.concatenate([train, test])
    places = np.arange(len(left))
    keys: Keys = np.zeros(len(left), dtype=np.uint64)
    for done, name in enumerate(features.columns, start=1):
        rows = left if shuffle is None else shuffle.choice(len(features), len(left), replace=False)
        keys += _hashed(values(features, name, rows), done)
        # Rows with no copy so far never gain one, and a few columns rule out nearly all.
        if done & (done - 1) == 0 and done > 1:
            kept = pd.Index(keys).duplicated(keep=False)
            left, places, keys = left[kept], places[kept], keys[kept]
            if not len(left):
                break
    trained = places < len(train)
    known, first = np.unique(keys[trained], return_index=True)
    found = pd.Index(known).get_indexer(pd.Index(keys[~trained]))
    copy = np.full(len(test), -1)
    copy[places[~trained][found >= 0] - len(train)] = left[trained][first[found[found >= 0]]]
    return copy


def _near_share(features: pd.DataFrame, train: Codes, matches: Codes) -> float:
    """The share of `matches` from which a change in one column leads to other training rows."""
    rows = np.concatenate([matches, train])

    def columns() -> Iterator[Keys]:
        for place, name in enumerate(features.columns, start=1):
            yield _hashed(values(features, name, rows), place)

    def sharing(keys: Keys) -> Codes:
        """For each match, the number of training rows with its key."""
        distinct, codes = np.unique(keys[: len(matches)], return_inverse=True)
        found = pd.Index(distinct).get_indexer(pd.Index(keys[len(matches) :]))
        return np.bincount(found[found >= 0], minlength=len(distinct))[codes]

    # A key is a sum over columns, so taking one away gives the key of all the others.
    whole = sum(columns(), np.zeros(len(rows), dtype=np.uint64))
    exact = sharing(whole)
    near = sum(sharing(whole - column) > exact for column in columns())
    return float(np.mean(near >= NEAR_COLUMNS))


def _hashed(column: Floats, place: int) -> Keys:
    """Equal for equal values of one column. Gaps are equal, and so are the two zeros."""
    bits = np.where(np.isnan(column), np.nan, column + 0.0).view(np.uint64)
    hashed: Keys = pd.util.hash_array(bits + pd.util.hash_array(np.array([place])))
    return hashed
