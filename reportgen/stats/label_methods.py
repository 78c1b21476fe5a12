"""The ways in which a metric and its interval come from a confusion matrix."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.predictions import Floats
from reportgen.results.estimate import Estimate
from reportgen.stats.confusion import Confusion, Outcomes, Statistic
from reportgen.stats.intervals import normal, scarcity, undefined, wilson, with_interval
from reportgen.stats.tallied import Tallied
from reportgen.stats.tally import Mask, Tally

WILSON = "Wilson"
DIRICHLET = "Dirichlet resampling"


def proportion(tally: Tally, hits: Mask, among: Mask, reason: str, seed: int | None) -> Estimate:
    """The share of `hits` in `among` with Wilson's interval; undefined if `among` is empty."""
    rows = tally.rows[among].sum()
    if rows == 0:
        return undefined(reason, 0)
    share, size = tally.share(hits, among)
    return with_interval(share, None if seed is None else wilson(share, size), rows)


def resampled(
    confusion: Confusion, statistic: Statistic, reason: str, seed: int | None
) -> Estimate:
    """Any function of the outcomes, with percentiles of Dirichlet draws."""
    value, rows = confusion.value(statistic), confusion.tally.rows.sum()
    if value is None:
        return undefined(reason, rows)
    return with_interval(value, None if seed is None else confusion.interval(statistic, seed), rows)


@dataclass(frozen=True)
class Count:
    cell: str
    interval = None

    def __call__(self, tallied: Tallied) -> Estimate | None:
        if tallied.two_by_two is None:
            return None
        tally = tallied.two_by_two.tally
        return with_interval(
            tally.weight[tallied.two_by_two.cells(self.cell)].sum(), None, tally.rows.sum()
        )


@dataclass(frozen=True)
class Accuracy:
    interval = WILSON

    def statistic(self, outcomes: Outcomes) -> Floats:
        return np.asarray(outcomes.tp.sum(axis=-1) / outcomes.total[..., 0])

    def __call__(self, tallied: Tallied) -> Estimate | None:
        if (confusion := tallied.confusion) is None:
            return None
        right = confusion.actual == confusion.called
        return proportion(confusion.tally, right, right | ~right, "there are no rows", tallied.seed)


@dataclass(frozen=True)
class Proportion:
    """Some cells of a two-class matrix as a share of others."""

    hits: str
    among: str
    reason: str
    interval = WILSON

    def per_class(self, outcomes: Outcomes) -> Floats:
        hits, among = (
            sum(getattr(outcomes, cell) for cell in names.split())
            for names in (self.hits, self.among)
        )
        return np.asarray(hits / among)

    def statistic(self, outcomes: Outcomes) -> Floats:
        return self.per_class(outcomes)[..., 1]

    def __call__(self, tallied: Tallied) -> Estimate | None:
        if (confusion := tallied.two_by_two) is None:
            return None
        hits, among = confusion.cells(self.hits), confusion.cells(self.among)
        return proportion(confusion.tally, hits, among, self.reason, tallied.seed)


@dataclass(frozen=True)
class OfAnswers:
    """A share that tells rows with a valid answer from the others, where there can be others."""

    hits_and_among: Callable[[Confusion], tuple[Mask, Mask]]
    interval = WILSON

    def __call__(self, tallied: Tallied) -> Estimate | None:
        if tallied.confusion is None or not tallied.may_abstain:
            return None
        hits, among = self.hits_and_among(tallied.confusion)
        reason = "no row has a valid answer"
        return proportion(tallied.confusion.tally, hits, among, reason, tallied.seed)


@dataclass(frozen=True)
class OfPositive:
    """A function that gives a metric per class, read for the positive one."""

    per_class: Statistic
    reason: str
    interval = DIRICHLET

    def statistic(self, outcomes: Outcomes) -> Floats:
        return self.per_class(outcomes)[..., 1]

    def __call__(self, tallied: Tallied) -> Estimate | None:
        if tallied.two_by_two is None:
            return None
        return resampled(tallied.two_by_two, self.statistic, self.reason, tallied.seed)


@dataclass(frozen=True)
class LikelihoodRatio(OfPositive):
    """The log method of Simel, Samsa and Matchar (1991), which needs every cell filled."""

    interval = f"log method; {DIRICHLET} if a cell is empty"

    def __call__(self, tallied: Tallied) -> Estimate | None:
        estimate, confusion = super().__call__(tallied), tallied.confusion
        if estimate is None or estimate.value is None or estimate.low is None or confusion is None:
            return estimate
        if not confusion.tally.rows[confusion.answered].all():
            return estimate
        variance = confusion.tally.variance(confusion.influence(self.statistic))
        interval = normal(estimate.value, variance, "log") or (estimate.low, estimate.high or 0)
        return with_interval(estimate.value, interval, estimate.n or 0)


@dataclass(frozen=True)
class OfMatrix:
    """A function of the whole matrix, for any number of classes."""

    statistic: Statistic
    reason: str
    interval = DIRICHLET

    def __call__(self, tallied: Tallied) -> Estimate | None:
        if tallied.confusion is None:
            return None
        return resampled(tallied.confusion, self.statistic, self.reason, tallied.seed)


@dataclass(frozen=True)
class BalancedAccuracy:
    """The mean recall of the classes that have rows, if at least two do."""

    interval = DIRICHLET

    def per_class(self, outcomes: Outcomes) -> Floats:
        return outcomes.tp / outcomes.positives

    def __call__(self, tallied: Tallied) -> Estimate | None:
        if tallied.confusion is None:
            return None
        if np.count_nonzero(tallied.confusion.outcomes.positives) < 2:
            return undefined("the rows hold only one class", tallied.confusion.tally.rows.sum())
        return class_average(tallied.confusion, self.per_class, False, tallied.seed)


@dataclass(frozen=True)
class AtThreshold:
    """A function of the outcomes and of the probability that they were cut at."""

    per_class: Callable[[Outcomes, float], Floats]
    interval = DIRICHLET

    def __call__(self, tallied: Tallied) -> Estimate | None:
        if (threshold := tallied.threshold) is None:
            return None
        method = OfPositive(lambda o: self.per_class(o, threshold), "the threshold is 1")
        return method(tallied)


def class_average(
    confusion: Confusion, per_class: Statistic, by_size: bool, seed: int | None
) -> Estimate:
    mean = class_mean(confusion, per_class, by_size)
    if mean is None:
        return undefined("it is undefined for every class", confusion.tally.rows.sum())
    estimate = resampled(confusion, mean, "there are no rows", seed)
    present = confusion.outcomes.positives > 0
    by_class = confusion.tally.pool(confusion.actual, confusion.classes)
    weight, squares = by_class.weight[present], by_class.squares[present]
    share = scarcity(weight, squares)
    if estimate.value is None or estimate.high is None or confusion.classes == 2 or not share:
        return estimate
    # Among several classes the Dirichlet's imagined rows are mostly errors, which pulls a scarce
    # class down. So the upper end allows for one more of its rows or entities, named rightly.
    scarcest = np.flatnonzero(present)[np.argmin((weight**2 / squares).round(6))]
    size = by_class.effective_size(np.arange(confusion.classes) == scarcest)
    luckier = confusion.outcomes.stacked.copy()
    luckier[0, scarcest] += by_class.weight[scarcest] / size
    with np.errstate(divide="ignore", invalid="ignore"):
        gain = max(0.0, float(mean(Outcomes(luckier))) - estimate.value)
    return estimate.model_copy(update={"high": min(1.0, estimate.high + share * gain)})


def class_mean(confusion: Confusion, per_class: Statistic, by_size: bool) -> Statistic | None:
    """The mean over classes that have rows. One whose metric is undefined counts as 0."""
    present = confusion.outcomes.positives > 0
    with np.errstate(divide="ignore", invalid="ignore"):
        defined = np.isfinite(per_class(confusion.outcomes))

    def mean(outcomes: Outcomes) -> Floats:
        weights = present * (outcomes.positives if by_size else 1.0)
        estimates = np.nan_to_num(per_class(outcomes)) * defined
        return np.asarray((estimates * weights).sum(axis=-1) / weights.sum(axis=-1))

    return mean if (present & defined).any() else None
