"""Cut rows into cross-validation folds: stratified, grouped, in time order, or as given."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold

from reportgen.dataset.dataset import Dataset
from reportgen.errors import InputError
from reportgen.models.splitting.units import cut_times, scarcest_class, stratify
from reportgen.predictions import Codes
from reportgen.results.split import Folds
from reportgen.settings import limits
from reportgen.settings.model import SplitSettings


@dataclass(frozen=True)
class FoldRows:
    """One fold. Its rows are listed on demand, so that many folds cost little memory."""

    repeat: int
    number: int
    pool: Codes
    numbers: Codes
    """The fold that tests each row of the pool; 0 for a row that only trains."""
    expanding: bool = False

    @property
    def train(self) -> Codes:
        chosen = self.numbers < self.number if self.expanding else self.numbers != self.number
        return self.pool[chosen]

    @property
    def test(self) -> Codes:
        return self.pool.compress(self.numbers == self.number)


Cutting = tuple[Folds, tuple[FoldRows, ...]]


def cut_folds(
    dataset: Dataset, pool: Codes, settings: SplitSettings, asked: int, repeats: int = 1
) -> Cutting:
    """Folds over the rows in `pool`: as many as asked for, or as the data allow."""
    if dataset.fold is not None:
        return _fixed(dataset, pool)
    if dataset.time is not None:
        return _expanding(dataset, pool, asked)
    return _stratified(dataset, pool, settings, asked, repeats)


def _stratified(
    dataset: Dataset, pool: Codes, settings: SplitSettings, asked: int, repeats: int
) -> Cutting:
    where = " among the training rows" if len(pool) < len(dataset.y_true) else ""
    label, units = scarcest_class(dataset, pool, where)
    count = min(asked, units)
    unit, strata = stratify(dataset, pool)
    splitter = StratifiedKFold(count)
    if settings.shuffle:
        splitter = RepeatedStratifiedKFold(
            n_splits=count, n_repeats=repeats, random_state=settings.seed
        )
    numbers = np.zeros((repeats, len(strata)), dtype=np.int16)
    with warnings.catch_warnings():
        # A stratum of entities may be small although its class is in enough entities.
        warnings.simplefilter("ignore", UserWarning)
        for index, (_, test) in enumerate(splitter.split(strata, strata)):
            numbers[index // count, test] = index % count + 1
    grouped = dataset.entity is not None
    reason = f'class "{label}" has only {units} {"entities" if grouped else "rows"}'
    summary = Folds(
        method="grouped" if grouped else "stratified",
        count=count,
        repeats=repeats,
        shuffled=settings.shuffle,
        asked=asked if count < asked else None,
        reason=reason if count < asked else None,
    )
    return summary, tuple(
        FoldRows(repeat, number, pool, by_row)
        for repeat, by_row in enumerate(numbers[:, unit], start=1)
        for number in range(1, count + 1)
    )


def _expanding(dataset: Dataset, pool: Codes, asked: int) -> Cutting:
    """The cuts of scikit-learn's TimeSeriesSplit, each moved to the nearest change of time."""
    assert dataset.time is not None
    time, y_true = dataset.time[pool], dataset.y_true[pool]
    size = max(1, len(pool) // (asked + 1))
    possible = cut_times(time, len(pool) - size * np.arange(asked, 0, -1))
    first_seen = np.sort(pd.Series(time).groupby(y_true).min().to_numpy())
    cuts = possible[possible > first_seen[1]]
    column = dataset.summary.roles["time"]
    reason = f'"{column}" has too few distinct values, and equal times are never parted'
    if len(cuts) < len(possible):
        reason = "the earliest rows are all of one class"
    if not len(cuts):
        raise InputError(
            f"No fold can train on the past and test on the future: {reason}. "
            "Give rows from a longer period, or skip cross-validation with --folds 0."
        )
    fewer = len(cuts) < asked
    summary = Folds(
        method="time",
        count=len(cuts),
        asked=asked if fewer else None,
        reason=reason if fewer else None,
    )
    numbers = np.searchsorted(cuts, time, side="right").astype(np.int16)
    return summary, tuple(
        FoldRows(1, number, pool, numbers, expanding=True) for number in range(1, len(cuts) + 1)
    )


def _fixed(dataset: Dataset, pool: Codes) -> Cutting:
    assert dataset.fold is not None
    roles = dataset.summary.roles
    values, places = np.unique(dataset.fold[pool], return_inverse=True)
    if not 2 <= len(values) <= limits.FOLDS:
        raise InputError(
            f'--fold needs from 2 to {limits.FOLDS:,} folds, and "{roles["fold"]}" gives '
            f"{len(values):,}. Name the column that holds each row's fold."
        )
    if dataset.entity is not None:
        spans = pd.Series(places).groupby(dataset.entity[pool]).nunique()
        if parted := int((spans > 1).sum()):
            raise InputError(
                f'"{roles["fold"]}" puts {parted:,} of the entities in "{roles["group"]}" into '
                "more than one fold, so a model would be tested on entities that it has seen. "
                "Give each entity one fold, or leave out --fold."
            )
    numbers = (places + 1).astype(np.int16)
    return Folds(method="fixed", count=len(values)), tuple(
        FoldRows(1, number, pool, numbers) for number in range(1, len(values) + 1)
    )
