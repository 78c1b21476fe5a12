"""Arranges figures into the rows and columns of the report's tables."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from reportgen.results.data import Class
from reportgen.results.estimate import Estimate, Estimates, MetricInfo
from reportgen.results.gates import Gate
from reportgen.results.performance import Cell, Fold
from reportgen.results.probes import Slice

Left = TypeVar("Left")
Right = TypeVar("Right")


def column(rows: Iterable[Estimates], key: str) -> list[Estimate]:
    """One metric down the rows that have it."""
    return [figures[key] for figures in rows if key in figures]


def present(keys: Iterable[str], rows: Sequence[Estimates]) -> list[str]:
    """Those of `keys`, each once, that some row has."""
    return [key for key in dict.fromkeys(keys) if column(rows, key)]


def labels(keys: Iterable[str], glossary: dict[str, MetricInfo]) -> list[str]:
    """Column heads, without the other names that a label gives in brackets."""
    return [glossary[key].label.partition(" (")[0] for key in keys]


def fold_names(folds: Iterable[Fold], repeats: int) -> list[str]:
    """Column heads: "3", or "2.3" for the third fold of the second repeat."""
    return [f"{fold.repeat}.{fold.fold}" if repeats > 1 else str(fold.fold) for fold in folds]


def largest(parts: Sequence[Class | Slice], most: int) -> list[int]:
    """The positions, in their own order, of the `most` parts with most rows."""
    return sorted(sorted(range(len(parts)), key=lambda index: -parts[index].rows)[:most])


def picked(positions: Iterable[int], rows: Sequence[Left]) -> list[Left]:
    """The rows at those positions."""
    return [rows[position] for position in positions]


def needing(figures: Estimates, glossary: dict[str, MetricInfo], needs: str) -> list[str]:
    """The metrics, counts aside, that rest on labels, on scores or on probabilities."""
    keys = (key for key in figures if glossary[key].needs == needs)
    # With an answer for every row, these two say nothing new.
    is_covered = figures.get("coverage", Estimate()).value == 1
    idle = ("coverage", "accuracy_answered") if is_covered else ()
    return [key for key in keys if glossary[key].unit != "count" and key not in idle]


def reasons(rows: Sequence[Estimates], keys: Iterable[str]) -> list[str]:
    """Each distinct reason for a dash in a table."""
    figures = (figure for key in keys for figure in column(rows, key))
    return list(dict.fromkeys(f.reason for f in figures if f.value is None and f.reason))


def failed_first(gates: Iterable[Gate]) -> list[Gate]:
    """Failed, then not judged, then passed; otherwise in the order given."""
    return sorted(gates, key=lambda gate: {"failed": 0, "passed": 2}.get(gate.status, 1))


def is_of_worst(gate: Gate) -> bool:
    """Whether the gate names a whole column, and has the worst slice's figure to show."""
    return gate.compared is not None and gate.is_worst


def matrix(cells: Iterable[Cell], classes: int) -> list[list[Cell | None]]:
    """By actual and then predicted class. No valid answer is a last column, if any row has it."""
    filled = {(cell.actual, cell.predicted): cell for cell in cells}
    columns = [*range(classes), *{None for _, predicted in filled if predicted is None}]
    return [[filled.get((row, column)) for column in columns] for row in range(classes)]


def unanswered(cells: Iterable[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell.predicted is None]


def mistakes(cells: Iterable[Cell]) -> list[Cell]:
    """The cells off the diagonal, in the order given."""
    return [cell for cell in cells if cell.predicted not in (cell.actual, None)]


def complement(figure: Estimate) -> Estimate:
    """The rest of a row of a two-class matrix: missed from found."""
    ends = {"value": figure.value, "low": figure.high, "high": figure.low}
    return figure.model_copy(update={k: None if v is None else 1 - v for k, v in ends.items()})


def beside(left: Iterable[Left], right: Iterable[Right]) -> list[tuple[Left, Right]]:
    """Two sequences in the order of the classes, as pairs."""
    return list(zip(left, right, strict=True))


def weakest_first(rows: Iterable[Left], figures: Iterable[Estimates], key: str) -> list[Left]:
    """`rows` by rising `key`, and then by falling size, leaving out those where it is undefined."""
    estimates = (row.get(key, Estimate()) for row in figures)
    defined = [
        ((figure.value, -(figure.n or 0)), row)
        for row, figure in zip(rows, estimates, strict=True)
        if figure.value is not None
    ]
    return [row for _, row in sorted(defined, key=lambda pair: pair[0])]
