"""The ways in which a metric and its interval come from scores."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.predictions import Floats
from reportgen.results.estimate import Estimate
from reportgen.stats import auc, binned
from reportgen.stats.intervals import (
    ENOUGH_OF_A_CLASS,
    Interval,
    Scale,
    normal,
    scarcity,
    undefined,
    wilson,
    with_interval,
)
from reportgen.stats.label_methods import WILSON, proportion
from reportgen.stats.resampling import unit_weight
from reportgen.stats.score_table import ScoreTable
from reportgen.stats.tallied import Fitter, Tallied
from reportgen.stats.tally import Mask, Tally

ONE_CLASS = "the rows hold only one class"
CONSTANT = "every probability is the same"
PARTED = "the scores of the two classes overlap too little"
LOG_INFLUENCE = "influence values, on the log scale"


class OfTable:
    """A metric of two-class scores that needs both classes, and can be averaged over classes."""

    interval: str
    scale: Scale = "logit"

    def __call__(self, tallied: Tallied) -> Estimate | None:
        if tallied.table is None:
            return None
        if not tallied.table.class_rows.all():
            return undefined(ONE_CLASS, tallied.table.rows)
        return self.measure(tallied, tallied.table)

    def measure(self, tallied: Tallied, table: ScoreTable) -> Estimate:
        raise NotImplementedError

    def influence(self, tallied: Tallied, table: ScoreTable) -> Floats:
        """Per cell of the table, where the metric is defined."""
        raise NotImplementedError


class Area(OfTable):
    interval = "DeLong, on the logit scale"

    def measure(self, tallied: Tallied, table: ScoreTable) -> Estimate:
        return tallied.area

    def influence(self, tallied: Tallied, table: ScoreTable) -> Floats:
        return auc.influence(table)


@dataclass(frozen=True)
class OfRanking(OfTable):
    statistic: binned.RankStatistic
    ends: Callable[[binned.Binned, float], Interval]
    interval = "resampling of binned scores"

    def measure(self, tallied: Tallied, table: ScoreTable) -> Estimate:
        value = float(self.statistic(table.weight))
        interval = None if tallied.seed is None else self.ends(tallied.binned, value)
        return with_interval(value, interval, table.rows)

    def influence(self, tallied: Tallied, table: ScoreTable) -> Floats:
        return tallied.binned.influence(self.statistic)


@dataclass(frozen=True)
class CalibrationCoefficient(OfTable):
    fit: Fitter
    interval = "Wald"
    scale = "linear"

    def measure(self, tallied: Tallied, table: ScoreTable) -> Estimate:
        fit = tallied.fitted(self.fit)
        if fit is not None and tallied.seed is None:
            return with_interval(fit.value, None, table.rows)
        interval = None if fit is None else fit.interval
        if fit is None or interval is None:
            return undefined(CONSTANT if len(table.scores) == 1 else PARTED, table.rows)
        return with_interval(fit.value, interval, table.rows)

    def influence(self, tallied: Tallied, table: ScoreTable) -> Floats:
        fit = tallied.fitted(self.fit)
        return np.zeros(len(table.tally.rows)) if fit is None else fit.influence


@dataclass(frozen=True)
class ObservedOverExpected:
    interval = LOG_INFLUENCE

    def __call__(self, tallied: Tallied) -> Estimate | None:
        if (table := tallied.table) is None:
            return None
        expected = float((table.weight @ table.scores).sum())
        if expected < 1e-100 * table.totals.sum():
            return undefined("every probability is 0", table.rows)
        value = float(table.totals[1]) / expected
        if tallied.seed is None:
            return with_interval(value, None, table.rows)
        interval = None
        if table.class_rows.min() >= ENOUGH_OF_A_CLASS:
            influence = (np.array([[0], [1]]) - value * table.scores) / expected
            interval = normal(value, table.tally.variance(influence.ravel()), "log")
        if interval is None:
            # So few cases cannot show their own variance. The observed share's is an upper bound.
            share = tallied.sample.by_class.share(np.array([False, True]), np.array([True, True]))
            low, high = np.array(wilson(*share)) * table.totals.sum() / expected
            interval = low, high
        return with_interval(value, interval, table.rows)

    def of_rows(self, tallied: Tallied) -> Floats:
        table = tallied.table
        assert table
        expected = float((table.weight @ table.scores).sum())
        moves = np.array([[0], [1]]) - table.totals[1] / expected * table.scores
        return np.asarray(moves.ravel()[table.cell_of_row] / expected)


@dataclass(frozen=True)
class MeanLoss:
    """The mean of a loss per row."""

    of_two: Callable[[Floats], Floats]
    """From the probability given to the true class."""
    of_many: Callable[[Floats, Floats], Floats]
    """From that, and from every class's probability."""
    interval = LOG_INFLUENCE

    def of_rows(self, tallied: Tallied) -> Floats:
        _, own = tallied.chance_of_truth
        if tallied.table is not None:
            return _of_mean(self.of_two(own)[tallied.table.cell_of_row], tallied)
        assert tallied.class_scores is not None
        return _of_mean(self.of_many(own, tallied.class_scores), tallied)

    def __call__(self, tallied: Tallied) -> Estimate | None:
        scores = tallied.class_scores
        if tallied.table is None and scores is None:
            return None
        tally, own = tallied.chance_of_truth
        if scores is None:
            loss, worst = self.of_two(own), self.of_two(np.zeros(1))
        else:
            loss, worst = self.of_many(own, scores), self.of_many(np.zeros(1), np.ones((1, 1)))
        total = tally.weight.sum()
        value = float(tally.weight @ loss / total)
        if tallied.seed is None:
            return with_interval(value, None, tallied.sample.rows)
        loss -= value
        interval = normal(value, tally.variance(loss) / total**2, "log")
        if interval is None:
            # Every row lost the same, so allow for the share of unlike rows that could be unseen.
            unseen = wilson(0, tally.effective_size(tally.rows > 0))[1]
            interval = value * (1 - unseen), value + unseen * (worst[0] - value)
        low, high = interval
        if missed := self._missed_row(tallied.sample.by_class, value):
            high += missed * tally.design_effect(loss)
        return with_interval(value, (low, min(high, worst[0])), tallied.sample.rows)

    def _missed_row(self, by_class: Tally, value: float) -> float:
        """What one more row of a scarce class would add, if it were given only its class's share.

        Such rows carry much of the loss, and a sample that lacks them shows little variance too.
        """
        weight, unit = by_class.weight, unit_weight(by_class.weight, by_class.squares)
        total = weight.sum() + unit
        own = (weight + unit) / total
        loss = self.of_two(own) if len(own) == 2 else self.of_many(own, weight[None] / weight.sum())
        added = float(np.max((loss - value) * unit / total, initial=0))
        return scarcity(weight, by_class.squares) * added


@dataclass(frozen=True)
class TopK:
    k: int
    interval = WILSON

    def __call__(self, tallied: Tallied) -> Estimate | None:
        if tallied.class_scores is None or tallied.sample.classes <= self.k:
            return None
        hits = self._hits(tallied)
        return proportion(
            tallied.sample.tally, hits, hits | ~hits, "there are no rows", tallied.seed
        )

    def of_rows(self, tallied: Tallied) -> Floats:
        return _of_mean(self._hits(tallied).astype(float), tallied)

    def _hits(self, tallied: Tallied) -> Mask:
        scores, y_true = tallied.class_scores, tallied.sample.y_true
        assert scores is not None
        own = scores[np.arange(len(scores)), y_true][:, None]
        # A tie goes to the later class, as in scikit-learn.
        later = np.arange(scores.shape[1]) > y_true[:, None]
        ahead = np.count_nonzero((scores > own) | ((scores == own) & later), axis=1)
        return np.asarray(ahead < self.k)


@dataclass(frozen=True)
class Gini:
    interval = Area.interval

    def __call__(self, tallied: Tallied) -> Estimate | None:
        area = Area()(tallied)
        if area is None or area.value is None:
            return area
        ends = {end: getattr(area, end) for end in ("value", "low", "high")}
        return area.model_copy(
            update={end: 2 * estimate - 1 for end, estimate in ends.items() if estimate is not None}
        )

    def of_rows(self, tallied: Tallied) -> Floats:
        assert tallied.table
        return 2 * auc.influence(tallied.table)[tallied.table.cell_of_row]


def _of_mean(per_row: Floats, tallied: Tallied) -> Floats:
    """Each row's influence on a weighted mean."""
    weight = tallied.sample.tally.weight
    return np.asarray((per_row - weight @ per_row / weight.sum()) / weight.sum())
