"""Find out what an estimator's parameters, and its frozen parts, expect of the columns."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from reportgen.errors import InputError, did_you_mean, listed
from reportgen.models.fitting.params import MONOTONE, all_params, components, given_params
from reportgen.models.inputs import Arrays, Frame
from reportgen.models.loading.saved import feature_names
from reportgen.models.predict import first_step

_REFER_TO_COLUMNS = (
    *MONOTONE,
    # scikit-learn and XGBoost
    *("interaction_cst", "interaction_constraints", "feature_weights", "feature_types"),
    # LightGBM, with its aliases
    *("categorical_feature", "categorical_column", "cat_feature", "cat_column"),
    *("feature_contri", "feature_contrib", "feature_penalty", "fc", "fp", "max_bin_by_feature"),
    *("cegb_penalty_feature_lazy", "cegb_penalty_feature_coupled", "forcedbins_filename"),
    *("forcedsplits_filename", "forced_splits_filename", "forced_splits_file"),
    *("forced_splits", "fs"),
    # CatBoost
    *("ignored_features", "first_feature_use_penalties", "per_object_feature_penalties"),
    "per_float_feature_quantization",
)


def takes_frame(estimator: Any) -> bool:
    """Whether the user has arranged the estimator's own handling of the columns."""
    if any(isinstance(part, Pipeline | FrozenEstimator) for part in components(estimator)):
        return True
    return any(
        key == "cat_features"
        or (key == "categorical_features" and not isinstance(value, str))
        or (key == "monotonic_cst" and isinstance(value, dict))
        for key, value in given_params(estimator)
    )


def column_references(estimator: Any) -> list[Any]:
    """The values of the parameters that pick columns by position or by name."""
    return [
        value
        for key, value in given_params(estimator)
        if key in _REFER_TO_COLUMNS and isinstance(value, Iterable)
        # As text, `interaction_cst` is a rule for all columns, such as "pairwise".
        if not (key == "interaction_cst" and isinstance(value, str))
    ]


def check_monotone(name: str, estimator: Any, table: Arrays) -> None:
    """Categories are numbered by frequency, and a constraint along that order means nothing."""
    categories = table.names[table.numbers.shape[1] :]
    for key, value in given_params(estimator):
        constrained = _constrained(value) if key in MONOTONE and isinstance(value, Iterable) else ()
        for place, column in enumerate(table.order):
            if column in categories and (column in constrained or str(place) in constrained):
                raise InputError(
                    f'Model "{name}": {key} constrains "{column}", which holds categories. '
                    "Give that column as numbers, or leave it unconstrained. Positions count "
                    f"the features: {listed(table.order)}."
                )


def _constrained(signs: Any) -> set[str]:
    """The names or positions with a sign, from a mapping, a list, "(0,1)" or "age:1"."""
    if isinstance(signs, str):
        signs = dict(re.findall(r"([^,:]+):(-?\d)", signs)) or re.findall(r"-?\d+", signs)
    pairs = signs.items() if isinstance(signs, dict) else enumerate(signs)
    return {str(column) for column, sign in pairs if sign not in (0, "0")}


def frame_for(name: str, estimator: Any, table: Frame) -> Frame:
    """A frozen model gets the columns that it was fitted on, in that order."""
    wanted = {feature_names(model) for model in _frozen_readers(estimator)}
    if not wanted:
        return table
    if len(wanted) > 1:
        raise InputError(
            f'Model "{name}": its frozen models were fitted on different columns. '
            "Put each in a pipeline that selects its own."
        )
    [names] = wanted
    if names is None:
        return Frame(table.frame, by_name=False)
    # LightGBM writes the spaces in a name as underscores.
    spelling = {column.replace(" ", "_"): column for column in table.names}
    own = [column if column in table.names else spelling.get(column, column) for column in names]
    for column in own:
        if column not in table.names:
            raise InputError(
                f'Model "{name}": its frozen model needs the column "{column}", which is not '
                f"among the features.{did_you_mean(column, table.names)} Name it with --feature."
            )
    return Frame(table.frame[own])


def _frozen_readers(estimator: Any) -> Iterator[Any]:
    """The frozen models that read the whole table, and not a selection or a step's output."""
    if isinstance(estimator, FrozenEstimator):
        if not isinstance(first_step(estimator.estimator), ColumnTransformer):
            yield estimator.estimator
    elif isinstance(estimator, Pipeline):
        yield from _frozen_readers(first_step(estimator))
    elif own := all_params(estimator, deep=False):
        members = (member for _, member in own.get("estimators") or ())
        for part in (own.get("estimator"), *members):
            yield from _frozen_readers(part)
