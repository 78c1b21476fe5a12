"""Fit one recipe on some rows and predict others: the unit of work that a worker is sent."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError, listed
from reportgen.models.encoding import learn_encoding
from reportgen.models.fitting.params import refuse_unused
from reportgen.models.fitting.recipes import Recipe, unfitted_copy
from reportgen.models.inputs import Arrays, Inputs
from reportgen.models.predict import Fitted, predict
from reportgen.models.problems import as_problems, caught_warnings, gist
from reportgen.models.splitting.folds import FoldRows
from reportgen.predictions import Codes, Floats, FoldPredictions, Predictions
from reportgen.results.model import FitProblem


@dataclass(frozen=True)
class Examples:
    """The whole table with its answers. Fits name their rows by position in it."""

    table: Inputs
    y_true: Codes
    weight: Floats | None


@dataclass(frozen=True)
class HoldoutFit:
    model: Fitted
    train: Predictions
    test: Predictions
    problems: tuple[FitProblem, ...]


@dataclass(frozen=True)
class FoldFit:
    answers: FoldPredictions
    problems: tuple[FitProblem, ...]


def fit_holdout(
    examples: Examples, recipe: Recipe, train: Codes, test: Codes, title: str = "the hold-out fit"
) -> HoldoutFit:
    with _watched(recipe, title) as caught:
        model = _fit(examples, recipe, train)
        on_train = predict(model, examples.table, np.sort(train))
        on_test = predict(model, examples.table, test)
    return HoldoutFit(model, on_train, on_test, as_problems(caught, title))


def fit_fold(examples: Examples, recipe: Recipe, fold: FoldRows, title: str) -> FoldFit:
    train = fold.train
    with _watched(recipe, title) as caught:
        answers = predict(_fit(examples, recipe, train), examples.table, fold.test)
    return FoldFit(
        FoldPredictions(fold.repeat, fold.number, len(train), answers), as_problems(caught, title)
    )


@contextmanager
def _watched(recipe: Recipe, title: str) -> Iterator[list[Warning]]:
    try:
        with caught_warnings() as caught:
            yield caught
    except MemoryError as error:
        raise InputError(
            f'Model "{recipe.info.name}" ran out of memory in {title}. '
            "Use fewer --jobs, rows or features."
        ) from error
    except Exception as error:
        fix = "Check its parameters and the features, or try a preset."
        if recipe.plan is None:
            fix = "It is given the columns as they are, so it must handle their text and gaps."
        raise InputError(
            f'Model "{recipe.info.name}" failed in {title}: {gist(error)} {fix}'
        ) from error
    refuse_unused(recipe.info.name, caught)


def _fit(examples: Examples, recipe: Recipe, rows: Codes) -> Fitted:
    y_true = examples.y_true[rows]
    present = np.flatnonzero(np.bincount(y_true))
    if len(present) < 2:
        raise ValueError("all its training rows are of one class")
    present = present[np.argsort(recipe.ranks[present])]
    place_of = np.zeros(len(recipe.ranks), dtype=np.int64)
    place_of[present] = np.arange(len(present))
    labels = np.arange(len(present)) if recipe.own_labels is None else recipe.own_labels[present]

    estimator = unfitted_copy(recipe.estimator)
    _name_classes(estimator, recipe, dict(zip(present.tolist(), labels.tolist(), strict=True)))
    keywords = {}
    if examples.weight is not None and recipe.weight_argument is not None:
        weight = examples.weight[rows]
        keywords[recipe.weight_argument] = weight / weight.mean()
    train = examples.table.take(rows)
    if isinstance(train, Arrays):
        assert recipe.plan is not None
        encoder, inputs = learn_encoding(recipe.plan, train)
    else:
        encoder, inputs = None, train.inputs
    estimator.fit(inputs, labels[place_of[y_true]], **keywords)

    classes = pd.Index(getattr(estimator, "classes_", labels))
    if not classes.isin(labels).all():
        raise ValueError(f"its classes, {listed(map(str, classes))}, are not the target's")
    codes = present[pd.Index(labels).get_indexer(classes)]
    return Fitted(estimator, classes, codes, len(recipe.ranks), encoder)


def _name_classes(estimator: Any, recipe: Recipe, label_of: dict[int, Any]) -> None:
    """Restate parameters such as `class_weight` in the labels that this fit is given."""
    for key, value in recipe.by_class.items():
        if isinstance(value, dict):
            weights = {label: value.get(code, 1.0) for code, label in label_of.items()}
            estimator.set_params(**{key: weights})
        elif value in label_of:
            estimator.set_params(**{key: label_of[value]})
        else:
            raise ValueError(f"no training row has the class that {key} names")
