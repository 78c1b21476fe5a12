"""A linear model's coefficients, under names that a reader knows and that expose no row."""

from typing import Any

import numpy as np
import pandas as pd

from reportgen.models.encoding import Encoder
from reportgen.models.inputs import Arrays, Frame, Inputs
from reportgen.models.predict import Fitted, final_step
from reportgen.predictions import Codes
from reportgen.results.data import WITHHELD
from reportgen.results.model import Coefficient, Features
from reportgen.stats.disclosure import lists_entities

MOST_COEFFICIENTS = 200
LEAST_TO_NAME = 10
"""Rows, or entities if there are any. A rarer category could be somebody's name."""


def with_coefficients(
    features: Features, model: Fitted, table: Inputs, columns: pd.DataFrame, entity: Codes | None
) -> Features:
    """`features` with the coefficients added, if the model is linear and its terms are known."""
    estimator = _unwrapped(model.estimator)
    weights = _weights(_unwrapped(final_step(estimator)), len(model.codes))
    if weights is None:
        return features
    if isinstance(table, Arrays) and model.encoder is not None:
        terms = _encoded_terms(model.encoder, table, columns, entity)
        standardised = model.encoder.plan.standardise
    else:
        assert isinstance(table, Frame)
        terms = _pipeline_terms(estimator, columns[list(table.names)], entity, table.by_name)
        standardised = _ends_in_scaler(estimator)
    if len(terms) != weights.shape[1]:
        return features

    owners: list[int | None] = model.codes.tolist()
    if len(weights) == 1:
        # The one row points toward the estimator's second class.
        if model.class_count == 2:
            weights, owners = weights * (1 if model.codes[1] == 1 else -1), [None]
        else:
            owners = owners[1:]
    named = np.flatnonzero([term is not None for term in terms])
    largest = np.argsort(-np.abs(weights[:, named]), axis=None, kind="stable")[:MOST_COEFFICIENTS]
    coefficients = tuple(
        Coefficient(
            term=str(terms[named[place]]),
            value=weights[row, named[place]],
            class_index=owners[row],
        )
        for row, place in (divmod(index, len(named)) for index in largest.tolist())
    )
    return features.model_copy(
        update={
            "coefficients": coefficients,
            "coefficient_count": weights[:, named].size,
            "standardised": standardised,
        }
    )


def _unwrapped(estimator: Any) -> Any:
    if "Threshold" in type(estimator).__name__:
        estimator = getattr(estimator, "estimator_", estimator)
    return getattr(estimator, "best_estimator_", estimator)


def _weights(estimator: Any, classes: int) -> Any:
    weights: Any = getattr(estimator, "coef_", None)
    # With several classes, a support vector machine has a row for each pair of them.
    if weights is None or (classes > 2 and hasattr(estimator, "support_")):
        return None
    weights = np.atleast_2d(weights.toarray() if hasattr(weights, "toarray") else weights)
    return weights if len(weights) == (1 if classes == 2 else classes) else None


def _encoded_terms(
    encoder: Encoder, table: Arrays, columns: pd.DataFrame, entity: Codes | None
) -> list[str | None]:
    width = table.numbers.shape[1]
    terms: list[str | None] = [*table.names[:width]]
    terms += [f"{table.names[column]} is missing" for column in encoder.flagged]
    for name, codes, kept in zip(table.names[width:], table.codes.T, encoder.kept, strict=True):
        common = set(_common(codes, entity))
        values = ["(missing)", *columns[name].cat.categories]
        if lists_entities(values[1:]):
            common &= {0}
        terms += [f"{name} = {values[code] if code in common else WITHHELD}" for code in kept]
        terms.append(None if np.isin(codes, kept).all() else f"{name} = (other)")
    return terms


def _pipeline_terms(
    estimator: Any, columns: pd.DataFrame, entity: Codes | None, by_name: bool
) -> list[str | None]:
    """Only terms that are a column, or a category of one: others may quote the data."""
    names = [str(name) for name in columns.columns]
    if final_step(estimator) is estimator or len(estimator.steps) == 1:
        return [*names]
    try:
        outputs = estimator[:-1].get_feature_names_out(None if by_name else names)
    except (AttributeError, TypeError, ValueError):
        return []
    readable = {f"missingindicator_{name}": f"{name} is missing" for name in names}
    for name, column in columns.items():
        if column.dtype.kind != "f":
            values = column.value_counts().loc[lambda rows: rows > 0].index
            common = [] if lists_entities(values) else _common(column.array, entity)
            encoded = values[: len(outputs)]
            readable |= {f"{name}_{value}": f"{name} = {WITHHELD}" for value in encoded}
            readable |= {f"{name}_{value}": f"{name} = {value}" for value in common}
    readable |= {name: name for name in names}
    # A ColumnTransformer puts its step's name in front.
    return [readable.get(term) or readable.get(term.partition("__")[2]) for term in outputs]


def _common(values: Any, entity: Codes | None) -> list[Any]:
    """The values that enough rows, or entities, share for a report to name them."""
    column = pd.Series(values)
    if entity is not None:
        column = pd.DataFrame({"value": column, "entity": entity}).drop_duplicates()["value"]
    holders = column.value_counts()
    return list(holders.index[holders >= LEAST_TO_NAME])


def _ends_in_scaler(estimator: Any) -> bool:
    steps = getattr(estimator, "steps", [])
    scaler = steps[-2][1] if len(steps) > 1 else None
    return type(scaler).__name__ == "StandardScaler" and getattr(scaler, "with_std", False)
