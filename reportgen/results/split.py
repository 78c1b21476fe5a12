"""Which rows trained the models and which judged them."""

from typing import Literal

from reportgen.results.data import Period
from reportgen.results.estimate import Frozen


class Part(Frozen):
    """One side of the split."""

    rows: int
    class_rows: tuple[int, ...]
    entities: int | None = None
    period: Period | None = None


class Folds(Frozen):
    method: Literal["stratified", "grouped", "time", "fixed"]
    count: int
    repeats: int = 1
    shuffled: bool = False
    asked: int | None = None
    """The number asked for, if the data allowed only fewer."""
    reason: str | None = None
    """Why there are fewer, as a clause."""


SplitMethod = Literal["stratified", "grouped", "time", "table", "folds", "none"]
"""A hold-out of three kinds; a separate training table; cross-validation alone; nothing fitted."""


class Split(Frozen):
    method: SplitMethod
    test: Part
    train: Part | None = None
    test_size: float | None = None
    shared_entities: int | None = None
    """Entities with rows on both sides."""
    folds: Folds | None = None
