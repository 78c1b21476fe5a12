"""Arranges estimates into the rows and columns of the report's tables."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypeVar

from reportgen.results.audit import Results
from reportgen.results.data import DataSummary
from reportgen.results.estimate import Estimate, Estimates, MetricInfo
from reportgen.results.gates import Gate
from reportgen.stats.glossary import describe

Row = TypeVar("Row")


def column(rows: Iterable[Estimates], key: str) -> list[Estimate]:
    """One metric down the rows that have it."""
    return [row[key] for row in rows if key in row]


def alike(
    key: str, keys: Iterable[str], estimates: Estimates, glossary: dict[str, MetricInfo]
) -> list[Estimate]:
    """Those that share its precision in a list of metrics: percentages do, and no others."""
    if glossary[key].unit != "percent":
        return [estimates[key]]
    return [estimates[each] for each in keys if glossary[each].unit == "percent"]


def present(keys: Iterable[str], rows: Sequence[Estimates]) -> list[str]:
    """Those of `keys`, each once, that some row has."""
    return [key for key in dict.fromkeys(keys) if column(rows, key)]


def labels(keys: Iterable[str], glossary: dict[str, MetricInfo]) -> list[str]:
    """Column heads, without the other names that a label gives in brackets."""
    return [glossary[key].label.partition(" (")[0] for key in keys]


def picked(positions: Iterable[int], rows: Sequence[Row]) -> list[Row]:
    """The rows at those positions."""
    return [rows[position] for position in positions]


def needing(results: Results, needs: str) -> list[str]:
    """The test metrics, counts aside, that rest on labels, on scores or on probabilities."""
    test = results.models[0].test
    keys = (key for key in test if describe(results, key).needs == needs)
    # With an answer for every row, these two say nothing new.
    idle = ("coverage", "accuracy_answered") if test.get("coverage", Estimate()).value == 1 else ()
    return [key for key in keys if describe(results, key).unit != "count" and key not in idle]


def classes_held(results: Results) -> Literal["both", "positive", "negative"]:
    """Which of two classes the test rows hold."""
    rows = results.split.test.class_rows
    return "both" if all(rows) else "positive" if rows[1] else "negative"


def longest_name(data: DataSummary) -> int:
    return max(len(each.name) for each in data.classes)


def reasons(rows: Sequence[Estimates], keys: Iterable[str]) -> list[str]:
    """Each distinct reason for a dash in a table."""
    estimates = (each for key in keys for each in column(rows, key))
    return list(dict.fromkeys(e.reason for e in estimates if e.value is None and e.reason))


def failed_first(gates: Iterable[Gate]) -> list[Gate]:
    """Failed, then not judged, then passed; otherwise in the order given."""
    return sorted(gates, key=lambda gate: {"failed": 0, "passed": 2}.get(gate.status, 1))


def is_of_worst(gate: Gate) -> bool:
    """Whether the gate names a whole column, and has the worst slice's figure to show."""
    return gate.compared is not None and gate.is_worst


def complement(figure: Estimate) -> Estimate:
    """The rest of a row of a two-class matrix: missed from found."""
    ends = {"value": figure.value, "low": figure.high, "high": figure.low}
    return figure.model_copy(update={k: None if v is None else 1 - v for k, v in ends.items()})
