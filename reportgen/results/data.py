"""What was read, what was left out, and why."""

from typing import Literal

from reportgen.results.estimate import Frozen

WITHHELD = "(withheld)"
"""Stands for an id or a secret. `verify` knows a stored row rule with one by this word."""

Task = Literal["binary", "multiclass"]


class Source(Frozen):
    """One input, named without a password, a host or an absolute path."""

    role: Literal["data", "train", "model"]
    kind: Literal["file", "database", "stdin", "frame"]
    name: str
    sha256: str
    """Of a file's bytes, or of the values that a query or a DataFrame gave."""


class Exclusion(Frozen):
    """Rows left out for one reason. Each row counts under the first reason that it meets."""

    table: Literal["data", "train"] = "data"
    kind: Literal["rule", "window", "future", "blank", "weightless", "not_data"]
    """A keep rule; outside `last`; dated after the run; a needed blank; no weight; totals."""
    reason: str
    """The rule as written, or a phrase such as 'blank "label"'."""
    rows: int


class Class(Frozen):
    label: str
    name: str
    """What the report calls it."""
    rows: int


class Feature(Frozen):
    name: str
    kind: Literal["number", "boolean", "category", "date"]
    missing: int
    categories: int | None = None


class Unused(Frozen):
    """A column with no role that is not learnt from."""

    name: str
    kind: Literal["dropped", "row_id", "empty", "not_named"]


class Merged(Frozen):
    """Spellings that were read as one class."""

    label: str
    spellings: tuple[str, ...]


class Period(Frozen):
    """First and last value of the time column: ISO 8601 in `timezone`, or its own numbers."""

    start: str
    end: str


class Ungrouped(Frozen):
    """A column that is named like an id, and is not the group."""

    name: str
    rows: int
    """Those that have a value in it."""
    distinct: int


class Unseen(Frozen):
    """How many rows of the data hold a category that a saved model's encoder does not know."""

    model: str
    column: str
    rows: int


class DataSummary(Frozen):
    """Counts cover a training table too. With `count`, they are of the expanded table."""

    sources: tuple[Source, ...]
    target: str
    task: Task
    rows_read: int
    rows_used: int
    exclusions: tuple[Exclusion, ...] = ()
    rules: tuple[str, ...] = ()
    """The keep rules in order; one on an id or group column has its value withheld."""
    classes: tuple[Class, ...]
    """With two classes, the negative and then the positive."""
    merged: tuple[Merged, ...] = ()
    lookalikes: tuple[tuple[str, ...], ...] = ()
    """Labels kept as separate classes that differ only in case or number spelling."""
    features: tuple[Feature, ...] = ()
    unused: tuple[Unused, ...] = ()
    roles: dict[Literal["weight", "count", "group", "time", "fold"], str] = {}
    entities: int | None = None
    ungrouped: Ungrouped | None = None
    unseen: tuple[Unseen, ...] = ()
    """One for each column whose known categories could be read from the model."""
    window: str | None = None
    """The span that `last` kept, as it was written."""
    period: Period | None = None
    dated: bool = False
    """Whether the time column holds dates rather than plain numbers."""
    notes: tuple[str, ...] = ()
    """Sentences on how the file was read, such as that commas are decimal marks."""

    @property
    def is_binary(self) -> bool:
        return self.task == "binary"
