"""Test rows that the model has already seen in training."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.data.dataset import Dataset
from reportgen.predictions import Codes
from reportgen.probes.sampling import values
from reportgen.results.probes import Duplicates


def probe_duplicates(
    dataset: Dataset, train: Codes, test: Codes, error_rate: float, seed: int
) -> Duplicates | None:
    """The share of test rows that repeat a training row, beside the share to expect anyway.

    Two things bound the second. Shuffling each column on its own shows what few distinct values
    give. And rows that match by chance disagree on the label at least as often as a good model
    errs, where true copies never do.
    """
    if dataset.features.columns.empty:
        return None
    twin = _twins(dataset.features, train, test, None)
    matched = twin >= 0
    share = float(matched.mean())
    if share == 0:
        return Duplicates(rows=0, share=0, by_chance=0)
    shuffled = _twins(dataset.features, train, test, np.random.default_rng(seed)) >= 0
    conflicts = np.count_nonzero(dataset.truth[twin[matched]] != dataset.truth[test[matched]])
    implied = (conflicts + 2 * math.sqrt(conflicts)) / max(error_rate * len(test), 1)
    by_chance = max(float(shuffled.mean()), min(share, implied))
    return Duplicates(rows=int(matched.sum()), share=share, by_chance=by_chance)


def _twins(
    features: pd.DataFrame, train: Codes, test: Codes, shuffle: np.random.Generator | None
) -> Codes:
    """For each test row, a training row with the same features, or -1."""
    alive = np.concatenate([train, test])
    trained = np.arange(len(alive)) < len(train)
    places = np.arange(len(alive))
    keys: NDArray[np.uint64] = np.zeros(len(alive), dtype=np.uint64)
    for done, name in enumerate(features.columns, start=1):
        rows = (
            alive if shuffle is None else shuffle.choice(len(features), len(alive), replace=False)
        )
        column = np.nan_to_num(values(features, name, rows)[0] + 0.0, nan=np.inf)
        keys = pd.util.hash_array(keys ^ column.view(np.uint64))
        # Rows with no twin so far never gain one, and a few columns rule out nearly all.
        if done & (done - 1) == 0 and done > 1:
            kept = pd.Index(keys).duplicated(keep=False)
            alive, trained, places, keys = alive[kept], trained[kept], places[kept], keys[kept]
    known, first = np.unique(keys[trained], return_index=True)
    found = pd.Index(known).get_indexer(pd.Index(keys[~trained]))
    twin = np.full(len(test), -1)
    twin[places[~trained][found >= 0] - len(train)] = alive[trained][first[found[found >= 0]]]
    return twin
