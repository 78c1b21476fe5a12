"""A linear model's inputs: how each is made from a column, in words that expose no row."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.models.encoding import Encoder
from reportgen.models.inputs import Arrays, Frame
from reportgen.predictions import Codes, Floats
from reportgen.results.data import WITHHELD
from reportgen.results.model import Term
from reportgen.stats.disclosure import FEWEST_SHOWN, lists_entities

LEAST_TO_NAME = 10
"""Rows, or entities if there are any. A rarer category could be somebody's name."""
_FIRST_ROWS = 1_000
_SECONDS_A_YEAR = 365.25 * 86_400


@dataclass(frozen=True)
class Design:
    """The columns that the classifier sees."""

    terms: list[Term | None]
    """None for one that no row has, or whose name may quote the data."""
    standardised: bool = False
    comparable: bool = False
    is_traced: bool = True
    """Whether the terms say all that happens between the table and the classifier."""
    shifts: Floats | float = 0.0
    """How far each term, as it is described, lies above what the classifier sees."""


def encoded_design(
    encoder: Encoder, table: Arrays, columns: pd.DataFrame, entity: Codes | None, train: Codes
) -> Design:
    if table.sizes and not encoder.plan.one_hot:
        return Design([])
    width = table.numbers.shape[1]
    # The encoder counts from a column's earliest date, which is one row's own.
    origins = np.zeros(width)
    for place in table.dates:
        earliest = columns[table.names[place]].min()
        origins[place] = earliest.timestamp() / _SECONDS_A_YEAR

    terms: list[Term | None] = []
    for place, (name, origin) in enumerate(zip(table.names, origins, strict=False)):
        learnt: dict[str, float] = {}
        if place in encoder.fills:
            learnt["fill"] = encoder.fills[place] + origin
        if encoder.centre is not None and encoder.scale is not None:
            learnt |= {"centre": encoder.centre[place] + origin, "scale": encoder.scale[place]}
        term = Term(term=name, column=name, kind="date" if place in table.dates else "number")
        terms.append(_with_learnt(term, learnt, table.numbers[:, place], entity, train))
    terms += [_gap(table.names[place]) for place in encoder.flagged]
    for name, codes, kept in zip(table.names[width:], table.codes.T, encoder.kept, strict=True):
        terms += _category_terms(name, columns[name].cat.categories, codes, kept, entity)

    standardised = encoder.plan.standardise
    return Design(
        terms,
        standardised,
        comparable=not width or (standardised and len(terms) == width),
        shifts=0.0 if standardised else np.pad(origins, (0, len(terms) - width)),
    )


def pipeline_design(steps: list[Any], table: Frame, entity: Codes | None, train: Codes) -> Design:
    """Only terms that are a column, or a category of one: others may quote the data."""
    names = list(table.names)
    outputs: Any = None if steps and table.by_name else names
    try:
        for step in steps:
            outputs = step.get_feature_names_out(outputs)
    except (AttributeError, TypeError, ValueError):
        return Design([])
    columns = dict(zip(names, (column for _, column in table.frame.items()), strict=True))
    readable = {f"missingindicator_{name}": _gap(name) for name in names}
    for name, column in columns.items():
        if steps and column.dtype.kind != "f":
            values = column.value_counts().loc[lambda rows: rows > 0].index
            common = [] if lists_entities(values) else _common(column.array, entity)
            hidden = _category(name, None)
            readable |= {f"{name}_{value}": hidden for value in values[: len(outputs)]}
            readable |= {f"{name}_{value}": _category(name, str(value)) for value in common}
    readable |= {name: Term(term=name, column=name, kind="number") for name in names}
    # A ColumnTransformer puts its step's name in front.
    terms = [readable.get(term) or readable.get(term.partition("__")[2]) for term in outputs]

    scaler = steps[-1] if steps and type(steps[-1]).__name__ == "StandardScaler" else None
    standardised = scaler is not None and scaler.with_std
    design = Design(terms, standardised, comparable=standardised, is_traced=not steps)
    if scaler is None or len(steps) > 1:
        return design
    scaled: list[Term | None] = []
    for place, name in enumerate(names):
        learnt = {
            "centre": scaler.mean_[place] if scaler.with_mean else 0.0,
            "scale": scaler.scale_[place] if scaler.with_std else 1.0,
        }
        # A saved scaler learnt from rows that are not here, and may have seen fewer.
        rows = train[: int(np.min(scaler.n_samples_seen_))]
        numbers = columns[name].to_numpy(dtype=np.float64)
        scaled.append(_with_learnt(readable[name], learnt, numbers, entity, rows))
    return replace(design, terms=scaled, is_traced=True)


def _with_learnt(
    term: Term, learnt: dict[str, float], values: Floats, entity: Codes | None, train: Codes
) -> Term:
    """A mean or median is withheld if it rests on a few people, or on the few who differ."""
    numbers = {key: float(value) for key, value in learnt.items()}
    # Most columns show in their first rows that many people differ, and need no further look.
    first = train[:_FIRST_ROWS]
    first = first if entity is None else first[np.unique(entity[first], return_index=True)[1]]
    if not learnt or len(np.unique(values[first])) > LEAST_TO_NAME + FEWEST_SHOWN:
        return term.model_copy(update=numbers)

    def holders(rows: Codes) -> int:
        return len(rows if entity is None else np.unique(entity[rows]))

    known = train[~np.isnan(values[train])]
    is_private = holders(known) < LEAST_TO_NAME
    # The mean of a flag is a count, and nobody's own value.
    if not is_private and not np.isin(values[known], (0, 1)).all():
        apart = known[values[known] != np.median(values[known])]
        is_private = "centre" in learnt and 0 < holders(apart) < FEWEST_SHOWN
    return term.model_copy(update={"withheld": True} if is_private else numbers)


def _category_terms(
    name: str, categories: Any, codes: Any, kept: Codes, entity: Codes | None
) -> list[Term | None]:
    common = set(_common(codes, entity))
    if lists_entities(categories):
        common &= {0}
    terms: list[Term | None] = []
    for code in kept:
        if code not in common:
            terms.append(_category(name, None))
        elif code:
            terms.append(_category(name, str(categories[code - 1])))
        else:
            terms.append(Term(term=f"{name} = (missing)", column=name, kind="gap"))
    other = Term(term=f"{name} = (other)", column=name, kind="other")
    return [*terms, None if np.isin(codes, kept).all() else other]


def _gap(name: str) -> Term:
    return Term(term=f"{name} is missing", column=name, kind="gap")


def _category(name: str, value: str | None) -> Term:
    """`value` is None for a category that may not be named."""
    return Term(
        term=f"{name} = {WITHHELD if value is None else value}",
        column=name,
        kind="category",
        category=value,
        withheld=value is None,
    )


def _common(values: Any, entity: Codes | None) -> list[Any]:
    """The values that enough rows, or entities, share for a report to name them."""
    column = pd.Series(values)
    if entity is not None:
        column = pd.DataFrame({"value": column, "entity": entity}).drop_duplicates()["value"]
    holders = column.value_counts()
    return list(holders.index[holders >= LEAST_TO_NAME])
