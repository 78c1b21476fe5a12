"""The confusion matrix of any number of classes, and intervals for metrics read from it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from reportgen.predictions import NO_ANSWER, Codes, Floats
from reportgen.stats.intervals import Interval
from reportgen.stats.resampling import add_slopes, gradient, percentiles, redraw, unit_weight
from reportgen.stats.tally import Mask, Sample, Tally

# A matrix with more cells keeps only those in use, and redraws the emptiest of them in bulk.
MOST_CELLS = 1_024


@dataclass(frozen=True)
class Outcomes:
    """Each class against the rest. The last two axes are (tp, fn, fp) and the classes.

    Rows with no valid answer, if there are any, follow as a fourth outcome.
    """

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
        rest = self.total - self.positives - self.fp - self.unanswered_negatives
        return np.where(rest > 1e-14 * self.total, rest, 0)

    @cached_property
    def unanswered(self) -> Floats:
        """Of the class's own rows."""
        return np.asarray(self.stacked[..., 3:, :].sum(axis=-2))

    @cached_property
    def unanswered_negatives(self) -> Floats:
        return np.asarray(self.unanswered.sum(axis=-1, keepdims=True) - self.unanswered)

    @cached_property
    def positives(self) -> Floats:
        return self.tp + self.fn + self.unanswered

    @cached_property
    def negatives(self) -> Floats:
        return self.tn + self.fp + self.unanswered_negatives

    @cached_property
    def flagged(self) -> Floats:
        return self.tp + self.fp

    @cached_property
    def total(self) -> Floats:
        total: Floats = self.positives.sum(axis=-1, keepdims=True)
        return total


Statistic = Callable[[Outcomes], Floats]


@dataclass(frozen=True)
class Confusion:
    """Cell i holds the rows of class `actual[i]` that were called `called[i]`.

    Cells with `NO_ANSWER`, one per class, come last and exist only if any row is in them.
    """

    classes: int
    actual: Codes
    called: Codes
    tally: Tally
    _draws: dict[tuple[float, int], Outcomes] = field(default_factory=dict, repr=False)

    @cached_property
    def outcomes(self) -> Outcomes:
        right = self.actual == self.called
        wrong = self.answered & ~right
        parts = [(self.actual, right), (self.actual, wrong), (self.called, wrong)]
        if not self.answered.all():
            parts.append((self.actual, ~self.answered))
        weight = self.tally.weight
        return Outcomes(
            np.stack([np.bincount(by[among], weight[among], self.classes) for by, among in parts])
        )

    @property
    def answered(self) -> Mask:
        return np.asarray(self.called != NO_ANSWER)

    def cells(self, names: str) -> Mask:
        """The cells of a two-class matrix that a text such as "tp fp" or "positives" names."""
        positive, flagged, cleared = self.actual == 1, self.called == 1, self.called == 0
        named = {
            "tp": positive & flagged,
            "fp": ~positive & flagged,
            "fn": positive & cleared,
            "tn": ~positive & cleared,
            "positives": positive,
            "negatives": ~positive,
        }
        return np.asarray(np.any([named[name] for name in names.split()], axis=0))

    def against_rest(self, positive: int) -> "Confusion":
        """The two-class matrix of one class against all others."""
        called = np.where(self.answered, self.called == positive, NO_ANSWER)
        return pool_outcomes(self.tally, self.actual == positive, called, 2)

    def value(self, statistic: Statistic) -> float | None:
        value = float(_evaluate(statistic, self.outcomes))
        return value if np.isfinite(value) else None

    def influence(self, statistic: Statistic) -> Floats:
        """How the statistic moves per unit of weight in each cell."""
        tp, fn, fp, *unanswered = gradient(
            lambda stacked: _evaluate(statistic, Outcomes(stacked)), self.outcomes.stacked
        )
        wrong = add_slopes(fn[self.actual], fp[self.called])
        if unanswered:
            wrong[~self.answered] = unanswered[0]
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
    return pool_outcomes(sample.tally, sample.y_true, labels, sample.classes)


def pool_outcomes(tally: Tally, actual: np.ndarray, called: np.ndarray, classes: int) -> Confusion:
    """Pool any cells by actual and then called class: for two classes, TN, FP, FN and TP."""
    square = classes * classes
    cell = actual.astype(np.intp) * classes + called
    kept = np.arange(square)
    if square > MOST_CELLS:
        kept = np.union1d(cell[called != NO_ANSWER], np.arange(classes) * (classes + 1))
    rows, columns = np.divmod(kept, classes)
    if (unanswered := called == NO_ANSWER).any():
        cell[unanswered] = square + actual[unanswered].astype(np.intp)
        kept = np.append(kept, square + np.arange(classes))
        rows = np.append(rows, np.arange(classes))
        columns = np.append(columns, np.full(classes, NO_ANSWER))
    if square > MOST_CELLS:
        cell = np.searchsorted(kept, cell)
    return Confusion(classes, rows, columns, tally.pool(cell, len(kept)))


def _evaluate(statistic: Statistic, outcomes: Outcomes) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return statistic(outcomes)


def _draw(confusion: Confusion, design_effect: float, seed: int) -> Outcomes:
    """Redraw the diagonal and the fullest errors one by one, and other errors by their margins."""
    classes, actual, called = confusion.classes, confusion.actual, confusion.called
    tally = confusion.tally
    errors = np.flatnonzero((actual != called) & confusion.answered)
    unanswered = np.flatnonzero(~confusion.answered)
    errors = errors[np.argsort(-tally.rows[errors], kind="stable")]
    single, bulk = errors[:MOST_CELLS], errors[MOST_CELLS:]

    def laid_out(values: Floats) -> Floats:
        margins = [np.bincount(by[bulk], values[bulk], classes) for by in (actual, called)]
        return np.concatenate(
            [values[actual == called], *margins, values[unanswered], values[single]]
        )

    cells_left = [classes - 1 - np.bincount(by[single], None, classes) for by in (actual, called)]
    cells = np.concatenate([np.ones(classes), *cells_left, np.ones(len(unanswered) + len(single))])
    by_class = tally.pool(actual, classes)
    unit = unit_weight(by_class.weight, by_class.squares)
    drawn = redraw(
        laid_out(tally.weight),
        laid_out(tally.squares),
        prior=cells * 2 / classes**2,
        spare_unit=np.concatenate([unit, unit, unit, unit[actual[[*unanswered, *single]]]]),
        design_effect=design_effect,
        seed=seed,
    )
    by_outcome, by_cell = np.split(drawn, [3 * classes + len(unanswered)], axis=1)
    stacked = by_outcome.reshape(len(drawn), -1, classes)
    # Every error is both a miss and a false alarm, so the two bulk margins share one total.
    misses, alarms = stacked[:, 1].sum(axis=1), stacked[:, 2].sum(axis=1)
    stacked[:, 2] *= np.divide(misses, alarms, out=np.zeros(len(alarms)), where=alarms > 0)[:, None]
    for side, by in ((1, actual), (2, called)):
        stacked[:, side] += by_cell @ (by[single, None] == np.arange(classes))
    return Outcomes(stacked)
