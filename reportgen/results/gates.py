"""Conditions on metrics, and how each came out."""

import operator
from typing import Literal

from reportgen.results.estimate import Estimate, Frozen, Unit

Operator = Literal[">=", "<=", ">", "<", "==", "!="]
COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "==": operator.eq,
    "!=": operator.ne,
}

Readings = dict[str, dict[str, Estimate]]
"""The metrics that gates name, by name ("recall@0.3", "cv.f1", "recall[region]").

Each maps a slice ("region=North") or a class ("class=fraud") to its metric, or "" to the metric
of all rows.
"""


class Gate(Frozen):
    text: str
    """As the user wrote it."""
    description: str
    """In words, with no full stop: "The lower end of the interval of recall is at least 90%"."""
    status: Literal["passed", "failed", "not_run", "waived"]
    """Only a change gate can be not run (no baseline yet) or waived (--new-baseline)."""
    metric: str | None = None
    """A key of the glossary; None for `critical_findings`."""
    unit: Unit = "count"
    change: bool = False
    """Whether `figure` is this run minus the baseline."""
    end: Literal["low", "high"] | None = None
    operator: Operator
    limit: float
    figure: Estimate = Estimate()
    """With its interval. Over every slice of a column, that of the worst slice."""
    where: str | None = None
    """The slice or class that `figure` is of, such as "region=North"."""
    compared: float | None = None
    """The number held against the limit: the metric's value or one end. None if undefined."""
    withheld: bool = False
    """Whether it was judged on a hidden slice, so that `figure` and `compared` are blank."""
    reason: str | None = None
    """A clause: why it is undefined, not run or waived, or which slices or findings fail it."""
