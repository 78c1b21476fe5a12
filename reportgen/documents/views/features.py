"""A linear model's equation as a table: a row for each term, and a column for each class."""

import math
from typing import Literal, NamedTuple

from reportgen.results.audit import Results
from reportgen.results.data import WITHHELD
from reportgen.results.model import Coefficient, Features, Term
from reportgen.wording.numbers import MINUS

_MOST_TERMS = 24
_MOST_CLASSES = 5

Order = Literal["size", "importance", "table", "name"]


class Row(NamedTuple):
    term: Term
    values: list[str]


class FeaturesView(NamedTuple):
    rows: list[Row]
    intercepts: list[str]
    classes: list[int | None]
    class_count: int
    scaling: list[str]
    """Of fill, centre and scale, those that some row has."""
    kinds: set[str | None]
    order: Order
    term_count: int
    """Those that have a name."""
    unnamed_count: int
    withholds_scaling: bool
    is_capped: bool
    is_complete: bool
    """Whether results.json alone gives the model's scores."""


def view(results: Results) -> FeaturesView:
    features = results.models[0].features
    assert features is not None
    equation, coefficients = features.equation, features.coefficients
    named = [each for each in coefficients if not each.term.endswith(f" = {WITHHELD}")]
    classes = sorted({each.class_index for each in coefficients}, key=lambda code: code or 0)
    columns = classes[:_MOST_CLASSES]
    order, named = _ordered(features, named, [each.name for each in results.data.features])
    by_term: dict[tuple[str, str | None], list[Coefficient]] = {}
    for each in named:
        by_term.setdefault((each.term, each.kind), []).append(each)
    shown = list(by_term.values())[:_MOST_TERMS]
    terms = [group[0] for group in shown]

    table = [{each.class_index: each.value for each in group} for group in shown]
    per_unit = [group for group in shown if group[0].kind in ("number", None)]
    sizes = [max(abs(each.value) for each in group) for group in per_unit]
    places = _places([] if features.standardised else sizes)
    intercepts = {each.class_index: each.value for each in equation.intercepts} if equation else {}

    def cells(row: dict[int | None, float]) -> list[str]:
        return [_fixed(row[code], places) if code in row else "" for code in columns]

    is_capped = features.coefficient_count > len(coefficients)
    is_whole = not is_capped and not any(each.withheld for each in coefficients)
    return FeaturesView(
        rows=[Row(term, cells(row)) for term, row in zip(terms, table, strict=True)],
        intercepts=cells(intercepts) if intercepts else [],
        classes=columns,
        class_count=len(classes),
        scaling=[
            key
            for key in ("fill", "centre", "scale")
            if any(getattr(term, key) is not None for term in terms)
        ],
        kinds={term.kind for term in terms},
        order=order,
        term_count=len(by_term),
        unnamed_count=math.ceil((len(coefficients) - len(named)) / max(1, len(classes))),
        withholds_scaling=any(each.withheld for each in named),
        is_capped=is_capped,
        is_complete=bool(is_whole and equation and equation.traced and equation.link),
    )


def _ordered(
    features: Features, named: list[Coefficient], columns: list[str]
) -> tuple[Order, list[Coefficient]]:
    if features.equation is None:
        # Release 0.1.0 stored them by size, whatever their scales.
        return "name", sorted(named, key=lambda each: each.term)
    if features.equation.comparable:
        return "size", named
    in_order = [each.feature for each in features.importance] or columns
    ranks: dict[str | None, int] = {name: rank for rank, name in enumerate(in_order)}
    by_rank = sorted(named, key=lambda each: ranks.get(each.column, len(ranks)))
    return "importance" if features.importance else "table", by_rank


def _places(sizes: list[float]) -> int:
    """Three, or enough to give the smallest two digits: its feature may count in thousands."""
    smallest = min((size for size in sizes if size >= 1e-9), default=1)
    return max(3, 1 + math.ceil(-math.log10(smallest)))


def _fixed(value: float, places: int) -> str:
    return f"{value:z,.{places}f}".replace("-", MINUS)
