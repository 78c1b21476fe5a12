"""Every figure of an audit as one tidy table, and that table as CSV."""

import csv
import io
import re

from reportgen.results.audit import Results
from reportgen.results.estimate import Coordinates, Estimate
from reportgen.results.lookup import estimates_of
from reportgen.results.performance import ModelResults

COLUMNS = ("model", "sample", "class", "slice", "threshold", "metric", "value", "low", "high", "n")

Value = str | float | int | None
Row = tuple[Value, ...]

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def metric_rows(results: Results) -> list[Row]:
    """One row of `COLUMNS` per figure. None stands for undefined and for "does not apply"."""
    return [
        metric_row(model, at, estimate)
        for model in results.models
        for at, estimate in estimates_of(results, model)
    ]


def metric_row(model: ModelResults, at: Coordinates, estimate: Estimate) -> Row:
    place = model.info.name, at.sample, at.label, at.slice, at.threshold, at.name
    return *place, estimate.value, estimate.low, estimate.high, estimate.n


def to_csv(results: Results) -> str:
    """The text of metrics.csv, at full precision."""
    lines = [_line(COLUMNS), *(_line(row) for row in metric_rows(results))]
    return "\n".join(lines) + "\n"


def _line(row: Row) -> str:
    # The writer quotes only the line breaks that are in its terminator, so it gets both.
    line = io.StringIO()
    csv.writer(line, lineterminator="\r\n").writerow(map(cell_text, row))
    return line.getvalue().removesuffix("\r\n")


def cell_text(cell: Value) -> str:
    if cell is None:
        return ""
    if not isinstance(cell, str):
        return repr(cell).removesuffix(".0")
    # A spreadsheet would run such a cell as a formula.
    is_formula = cell.startswith(("=", "+", "-", "@", "\t", "\r")) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
