"""Fit one model on some rows and predict others: the unit of work that a worker is sent."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError, listed
from reportgen.models.encoding import learn_encoding
from reportgen.models.fitting.params import refuse_unused
from reportgen.models.fitting.specs import ModelSpec, unfitted_copy
from reportgen.models.inputs import Arrays, LabelledInputs
from reportgen.models.predict import Fitted, predict
from reportgen.models.problems import as_problems, caught_warnings, gist
from reportgen.models.splitting.folds import FoldRows
from reportgen.predictions import Codes, FoldPredictions, Predictions
from reportgen.results.model import FitProblem


@dataclass(frozen=True)
class HoldoutFit:
    model: Fitted
    train: Predictions
    test: Predictions
    problems: tuple[FitProblem, ...]


@dataclass(frozen=True)
class FoldFit:
    fold: FoldPredictions
    problems: tuple[FitProblem, ...]


def fit_holdout(
    data: LabelledInputs,
    spec: ModelSpec,
    train: Codes,
    test: Codes,
    title: str = "the hold-out fit",
) -> HoldoutFit:
    with _reporting_errors(spec, title) as caught:
        model = _fit(data, spec, train)
        on_train = predict(model, data.table, np.sort(train))
        on_test = predict(model, data.table, test)
    return HoldoutFit(model, on_train, on_test, as_problems(caught, title))


def fit_fold(data: LabelledInputs, spec: ModelSpec, fold: FoldRows, title: str) -> FoldFit:
    train = fold.train
    with _reporting_errors(spec, title) as caught:
        predictions = predict(_fit(data, spec, train), data.table, fold.test)
    tested = FoldPredictions(fold.repeat, fold.number, len(train), predictions)
    return FoldFit(tested, as_problems(caught, title))


@contextmanager
def _reporting_errors(spec: ModelSpec, title: str) -> Iterator[list[Warning]]:
    try:
        with caught_warnings() as caught:
            yield caught
    except MemoryError as error:
        raise InputError(
            f'Model "{spec.info.name}" ran out of memory in {title}. '
            "Use fewer --jobs, rows or features."
        ) from error
    except Exception as error:
        fix = "Check its parameters and the features, or try a preset."
        if spec.encoding is None:
            fix = "It is given the columns as they are, so it must handle their text and gaps."
        raise InputError(
            f'Model "{spec.info.name}" failed in {title}: {gist(error)} {fix}'
        ) from error
    refuse_unused(spec.info.name, caught)


def _fit(data: LabelledInputs, spec: ModelSpec, rows: Codes) -> Fitted:
    y_true = data.y_true[rows]
    present = np.flatnonzero(np.bincount(y_true))
    if len(present) < 2:
        raise ValueError("all its training rows are of one class")
    present = present[np.argsort(spec.ranks[present])]
    place_of = np.zeros(len(spec.ranks), dtype=np.int64)
    place_of[present] = np.arange(len(present))
    labels = np.arange(len(present)) if spec.own_labels is None else spec.own_labels[present]

    estimator = unfitted_copy(spec.estimator)
    _name_classes(estimator, spec, dict(zip(present.tolist(), labels.tolist(), strict=True)))
    keywords = {}
    if data.weight is not None and spec.weight_argument is not None:
        weight = data.weight[rows]
        keywords[spec.weight_argument] = weight / weight.mean()
    train = data.table.take(rows)
    if isinstance(train, Arrays):
        assert spec.encoding is not None
        encoder, inputs = learn_encoding(spec.encoding, train)
    else:
        encoder, inputs = None, train.inputs
    estimator.fit(inputs, labels[place_of[y_true]], **keywords)

    classes = pd.Index(getattr(estimator, "classes_", labels))
    if not classes.isin(labels).all():
        raise ValueError(f"its classes, {listed(map(str, classes))}, are not the target's")
    codes = present[pd.Index(labels).get_indexer(classes)]
    return Fitted(estimator, classes, codes, len(spec.ranks), encoder)


def _name_classes(estimator: Any, spec: ModelSpec, label_of: dict[int, Any]) -> None:
    """Restate parameters such as `class_weight` in the labels that this fit is given."""
    for key, value in spec.by_class.items():
        if isinstance(value, dict):
            weights = {label: value.get(code, 1.0) for code, label in label_of.items()}
            estimator.set_params(**{key: weights})
        elif value in label_of:
            estimator.set_params(**{key: label_of[value]})
        else:
            raise ValueError(f"no training row has the class that {key} names")
