"""Every figure of an audit as one tidy table, and that table as CSV."""

import csv
import io
import re
from collections.abc import Iterator

from reportgen.results.audit import Results
from reportgen.results.data import Class
from reportgen.results.estimate import Estimates
from reportgen.results.performance import ModelResults

COLUMNS = ("model", "sample", "class", "slice", "threshold", "metric", "value", "low", "high", "n")

Value = str | float | int | None
Row = tuple[Value, ...]

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def metric_rows(results: Results) -> list[Row]:
    """One row of `COLUMNS` per figure. None stands for undefined and for "does not apply"."""
    return [
        (model.info.name, *row)
        for model in results.models
        for row in _model_rows(model, results.data.classes)
    ]


def to_csv(results: Results) -> str:
    """The text of metrics.csv, at full precision."""
    lines = [_line(COLUMNS), *(_line(row) for row in metric_rows(results))]
    return "\n".join(lines) + "\n"


def _model_rows(model: ModelResults, classes: tuple[Class, ...]) -> Iterator[Row]:
    yield from _rows(model.test)
    if model.at_prevalence:
        yield from _rows(
            {
                f"{key.removesuffix('_at_prevalence')}_at_prevalence": figure
                for key, figure in model.at_prevalence.items()
            }
        )
    if model.comparison:
        yield from _rows(model.comparison.figures)
    if model.train:
        yield from _rows(model.train, sample="train")
    if model.cv:
        yield from _rows(model.cv.mean, sample="cv")
    for row in model.thresholds:
        yield from _rows(row.figures, threshold=row.threshold)
    # A two-class model has no rows per class, so the lengths may differ.
    for named, against_rest in zip(classes, model.classes, strict=False):
        yield from _rows(against_rest.figures, label=named.label)
    for slicing in model.slices:
        for part in slicing.slices:
            yield from _rows(part.figures, where=f"{slicing.column}={part.value}")
        yield from _rows(slicing.figures, where=slicing.column)


def _rows(
    figures: Estimates,
    sample: str = "test",
    label: str | None = None,
    where: str | None = None,
    threshold: float | None = None,
) -> Iterator[Row]:
    for key, figure in figures.items():
        yield sample, label, where, threshold, key, figure.value, figure.low, figure.high, figure.n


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
