"""The confusion matrix of any number of classes, and intervals for figures read from it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from reportgen.predictions import Codes, Floats
from reportgen.stats.intervals import Interval
from reportgen.stats.resampling import add_slopes, gradient, percentiles, redraw, unit_weight
from reportgen.stats.tally import Sample, Tally

# A matrix with more cells keeps only those in use, and redraws the emptiest of them in bulk.
MOST_CELLS = 1_024


@dataclass(frozen=True)
class Outcomes:
    """Each class against the rest. The last two axes are (tp, fn, fp) and the classes."""

    stacked: Floats

    @property
    def tp(self) -> Floats:
        return self.stacked[..., 0, :]

    @property
    def fn(self) -> Floats:
        return self.stacked[..., 1, :]

    @property
    def fp(self) -> Floats:
        return self.stacked[..., 2, :]

    @cached_property
    def tn(self) -> Floats:
        if self.stacked.shape[-1] == 2:
            # Subtraction would leave rounding dust where the cell is empty.
            return self.tp[..., ::-1]
        rest = self.total - self.actual - self.fp
        return np.where(rest > 1e-14 * self.total, rest, 0)

    @cached_property
    def actual(self) -> Floats:
        return self.tp + self.fn

    @cached_property
    def called(self) -> Floats:
        return self.tp + self.fp

    @cached_property
    def total(self) -> Floats:
        total: Floats = self.actual.sum(axis=-1, keepdims=True)
        return total


Statistic = Callable[[Outcomes], Floats]


@dataclass(frozen=True)
class Confusion:
    """Cell i holds the rows of class `actual[i]` that were called `called[i]`."""

    classes: int
    actual: Codes
    called: Codes
    tally: Tally
    _draws: dict[tuple[float, int], Outcomes] = field(default_factory=dict, repr=False)

    @cached_property
    def outcomes(self) -> Outcomes:
        right = self.actual == self.called
        weight = self.tally.weight
        parts = (self.actual, right), (self.actual, ~right), (self.called, ~right)
        return Outcomes(
            np.stack([np.bincount(by, weight * among, self.classes) for by, among in parts])
        )

    def against_rest(self, positive: int) -> "Confusion":
        """The two-class matrix of one class against all others."""
        return two_by_two(self.tally, self.actual == positive, self.called == positive)

    def value(self, statistic: Statistic) -> float | None:
        value = float(_evaluate(statistic, self.outcomes))
        return value if np.isfinite(value) else None

    def influence(self, statistic: Statistic) -> Floats:
        """How the statistic moves per unit of weight in each cell."""
        tp, fn, fp = gradient(
            lambda stacked: _evaluate(statistic, Outcomes(stacked)), self.outcomes.stacked
        )
        wrong = add_slopes(fn[self.actual], fp[self.called])
        return np.asarray(np.where(self.actual == self.called, tp[self.actual], wrong))

    def interval(self, statistic: Statistic, seed: int) -> Interval:
        """Percentiles over a Dirichlet on the counts plus two rows spread over all cells."""
        effect = 1.0
        if self.tally.members is not None:
            effect = self.tally.design_effect(self.influence(statistic))
        if (effect, seed) not in self._draws:
            self._draws[effect, seed] = _draw(self, effect, seed)
        return percentiles(_evaluate(statistic, self._draws[effect, seed]))


def count_outcomes(sample: Sample, labels: Codes) -> Confusion:
    """The confusion matrix of these decisions."""
    classes = sample.classes
    cell = sample.truth.astype(np.intp) * classes + labels
    kept = np.arange(classes * classes)
    if len(kept) > MOST_CELLS:
        diagonal = np.arange(classes) * (classes + 1)
        kept = np.union1d(cell, diagonal)
        cell = np.searchsorted(kept, cell)
    return Confusion(classes, kept // classes, kept % classes, sample.tally.pool(cell, len(kept)))


def two_by_two(tally: Tally, positive: np.ndarray, flagged: np.ndarray) -> Confusion:
    """Pool any cells into TN, FP, FN and TP, in that order."""
    cells = np.arange(4)
    return Confusion(2, cells // 2, cells % 2, tally.pool(2 * positive + flagged, 4))


def _evaluate(statistic: Statistic, outcomes: Outcomes) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return statistic(outcomes)


def _draw(confusion: Confusion, design_effect: float, seed: int) -> Outcomes:
    """Redraw the diagonal and the fullest errors one by one, and other errors by their margins."""
    classes, actual, called = confusion.classes, confusion.actual, confusion.called
    tally = confusion.tally
    errors = np.flatnonzero(actual != called)
    errors = errors[np.argsort(-tally.rows[errors], kind="stable")]
    single, bulk = errors[:MOST_CELLS], errors[MOST_CELLS:]

    def laid_out(values: Floats) -> Floats:
        margins = [np.bincount(by[bulk], values[bulk], classes) for by in (actual, called)]
        return np.concatenate([values[actual == called], *margins, values[single]])

    cells_left = [classes - 1 - np.bincount(by[single], None, classes) for by in (actual, called)]
    cells = np.concatenate([np.ones(classes), *cells_left, np.ones(len(single))])
    by_class = tally.pool(actual, classes)
    unit = unit_weight(by_class.weight, by_class.squares)
    drawn = redraw(
        laid_out(tally.weight),
        laid_out(tally.squares),
        prior=cells * 2 / classes**2,
        spare_unit=np.concatenate([unit, unit, unit, unit[actual[single]]]),
        design_effect=design_effect,
        seed=seed,
    )
    stacked = drawn[:, : 3 * classes].reshape(-1, 3, classes)
    # Every error is both a miss and a false alarm, so the two bulk margins share one total.
    misses, alarms = stacked[:, 1].sum(axis=1), stacked[:, 2].sum(axis=1)
    stacked[:, 2] *= np.divide(misses, alarms, out=np.zeros(len(alarms)), where=alarms > 0)[:, None]
    for side, by in ((1, actual), (2, called)):
        stacked[:, side] += drawn[:, 3 * classes :] @ (by[single, None] == np.arange(classes))
    return Outcomes(stacked)
