"""Choose the rows that train the models and the rows that judge them."""

import math
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import train_test_split

from reportgen.dataset.dataset import Dataset
from reportgen.errors import InputError
from reportgen.models.splitting.units import cut_times, scarcest_class, stratify
from reportgen.predictions import Codes
from reportgen.results.split import SplitMethod
from reportgen.settings.model import SplitSettings


@dataclass(frozen=True)
class Holdout:
    method: SplitMethod
    train: Codes
    """In the order that scikit-learn gives them, which some estimators are sensitive to."""
    test: Codes


def hold_out(dataset: Dataset, settings: SplitSettings) -> Holdout:
    rows = np.arange(len(dataset.y_true))
    if dataset.train_rows:
        holdout = Holdout("table", rows[: dataset.train_rows], rows[dataset.train_rows :])
    elif settings.test_size == 0:
        holdout = Holdout("folds", rows, rows)
    elif dataset.time is not None:
        holdout = _by_time(dataset, settings)
    else:
        holdout = _at_random(dataset, rows, settings)
    present = np.flatnonzero(np.bincount(dataset.y_true[holdout.train]))
    if len(present) < 2:
        raise InputError(
            f'Every training row has the class "{dataset.summary.classes[present[0]].label}" in '
            f'"{dataset.summary.target}", so there is nothing to learn. '
            "Train on rows of at least two classes."
        )
    return holdout


def _by_time(dataset: Dataset, settings: SplitSettings) -> Holdout:
    time = dataset.time
    assert time is not None
    place = len(time) - math.ceil(len(time) * settings.test_size)
    cuts = cut_times(time, np.array([place]))
    if not len(cuts):
        raise InputError(
            f'Every row has the same "{dataset.summary.roles["time"]}", so there is no past to '
            "train on. Leave out --time, or give a training table with --train."
        )
    return Holdout("time", np.flatnonzero(time < cuts[0]), np.flatnonzero(time >= cuts[0]))


def _at_random(dataset: Dataset, rows: Codes, settings: SplitSettings) -> Holdout:
    scarcest_class(dataset, rows)
    unit, strata = stratify(dataset, rows)
    grouped = dataset.entity is not None
    sizes = np.bincount(strata)
    # An entity that is alone in its stratum could not be split between both sides.
    strata = np.where(sizes[strata] < 2, sizes.argmax(), strata)
    tested = math.ceil(len(strata) * settings.test_size)
    smaller, needed = min(tested, len(strata) - tested), np.count_nonzero(np.bincount(strata))
    if smaller < (1 if grouped else needed):
        raise InputError(
            f"--test-size {settings.test_size:g} leaves {smaller:,} of {len(strata):,} "
            f"{'entities' if grouped else 'rows'} on one side of the split, too few for "
            f"{len(dataset.summary.classes):,} classes. Bring it nearer to 0.5, or add rows."
        )
    train, test = train_test_split(
        np.arange(len(strata)),
        test_size=settings.test_size,
        stratify=strata if smaller >= needed else None,
        random_state=settings.seed,
    )
    if not grouped:
        return Holdout("stratified", train, np.sort(test))
    held = np.isin(unit, test)
    return Holdout("grouped", rows[~held], rows[held])
