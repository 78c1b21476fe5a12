"""Conditions on metrics, and how each came out."""

import operator
from typing import Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from reportgen.results.estimate import Coordinates, Estimate, Frozen, Unit

Operator = Literal[">=", "<=", ">", "<", "==", "!="]
COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "==": operator.eq,
    "!=": operator.ne,
}

CRITICAL = "critical_findings"
"""What a gate names in place of a metric, to count those."""


class Condition(Frozen):
    """A gate as it was written."""

    text: str
    at: Coordinates
    """Without its slice or class, since only the data can say what `within` means."""
    within: str | None = None
    """What stands in the brackets."""
    change: bool = False
    end: Literal["low", "high"] | None = None
    operator: Operator
    limit: float


class Reading(Frozen):
    at: Coordinates
    estimate: Estimate
    withheld: SkipJsonSchema[Estimate | None] = Field(None, exclude=True, repr=False)
    """The estimate of a hidden slice, which a gate judges. It is never stored."""


class Requirement(Frozen):
    """A condition, and the estimates that it must hold for."""

    condition: Condition
    every: bool = False
    """Whether it concerns every slice of a column, or every class."""
    readings: tuple[Reading, ...] = ()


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
    is_worst: bool = False
    """Whether `where` is the worst of every slice of a column, or of every class."""
    failures: int = 0
    """How many of those it fails for."""
    compared: float | None = None
    """The number held against the limit: the metric's value or one end. None if undefined."""
    withheld: bool = False
    """Whether it was judged on a hidden slice, so that `figure` and `compared` are blank."""
    is_close: bool = False
    """Whether the interval straddles the limit, so that other rows could turn the outcome."""
    more_rows: int | None = None
    """About how many more test rows would settle a close one. None if more are unlikely to."""
    reason: str | None = None
    """A clause: why it is undefined, not run or waived, or which slices or findings fail it."""
