"""Whether probabilities can be taken at face value."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.predictions import Codes, Floats
from reportgen.results.estimate import Estimate
from reportgen.results.performance import Calibration, ReliabilityBin
from reportgen.stats.intervals import (
    Interval,
    normal,
    two_sided_p,
    undefined,
    wilson,
    with_interval,
)
from reportgen.stats.resampling import unit_weight
from reportgen.stats.score_table import ScoreTable, steps_reaching
from reportgen.stats.tally import Mask, Tally

LOGIT_CLIP = 1e-6
LOSS_CLIP = float(np.finfo(float).eps)
MOST_STEPS = 4_000
MOST_GRADES = 25
FEWEST_IN_A_GRADE = 10


@dataclass(frozen=True)
class LogisticFit:
    """A logistic regression of the outcome on terms in the probability's logit (Cox, 1958)."""

    table: ScoreTable
    coefficients: Floats
    inverse: Floats
    """Of the information matrix."""
    fitted: Floats
    lever: Floats
    """Per step, how far the value moves per unit of residual."""

    @property
    def value(self) -> float:
        return float(self.coefficients[-1])

    @cached_property
    def influence(self) -> Floats:
        return np.concatenate([-self.fitted * self.lever, (1 - self.fitted) * self.lever])

    @property
    def variance(self) -> float:
        """From the information for plain rows, as statistics packages give it; else linearised."""
        if not self.table.tally.plain:
            return self.table.tally.variance(self.influence)
        information = self.table.weight.sum(axis=0) * self.fitted * (1 - self.fitted)
        return float(np.einsum("i,i,i", information, self.lever, self.lever))

    @property
    def interval(self) -> Interval | None:
        """Wald's. None where it would have no width.

        A fit bends towards the few rows of a scarce class, so that their residuals understate
        the linearised variance. It then moves towards the variance that the fit itself expects.
        """
        table, variance = self.table, self.variance
        if table.scarcity and not table.tally.plain:
            chances = np.stack([1 - self.fitted, self.fitted])
            unit = unit_weight(table.totals, table.class_squares)
            squares = unit[:, None] * chances * table.weight.sum(axis=0)
            expected = squares.ravel() @ self.influence**2
            expected *= table.tally.design_effect(self.influence)
            variance += table.scarcity * max(0.0, expected - variance)
        return normal(self.value, variance)


def intercept(table: ScoreTable) -> LogisticFit | None:
    """Calibration in the large: the shift of all logits that fits best, with the slope at 1."""
    logit = log_odds(table.scores)
    negatives, positives = table.totals
    weight = table.weight.sum(axis=0)
    start = np.log(positives / negatives) - log_odds(weight @ table.scores / weight.sum())
    return fit_logistic(table, np.ones((1, len(logit))), logit, np.array([start]))


def slope(table: ScoreTable) -> LogisticFit | None:
    """None where the scores part the classes completely, so that no slope is finite."""
    logit = log_odds(table.scores)
    negatives, positives = (logit[weight > 0] for weight in table.weight)
    if negatives[0] <= positives[-1] or positives[0] <= negatives[-1]:
        return None
    return fit_logistic(table, np.stack([np.ones(len(logit)), logit]), 0.0, np.array([0.0, 1.0]))


def coarsened(table: ScoreTable) -> ScoreTable:
    """Many steps merged where their logits are within 0.02, each at its mean probability."""
    if len(table.scores) <= MOST_STEPS:
        return table
    logit = log_odds(table.scores)
    width = np.clip(np.ptp(logit) / 1_000, 1e-12, 0.02)
    cuts = np.flatnonzero(np.diff(np.round(logit / width))) + 1
    weight, starts = table.weight.sum(axis=0), np.append(0, cuts)
    scores = np.add.reduceat(weight * table.scores, starts) / np.add.reduceat(weight, starts)
    band = table.band_of_cell(cuts)
    tally = table.tally.pool(band, 2 * len(starts))
    return ScoreTable(np.minimum(scores, 1), tally, band[table.cell_of_row])


def ratio_of_negatives(ratio: Estimate, mean_probability: float) -> Estimate:
    """Observed over expected for the other class, whose surplus is the positives' shortfall."""
    if ratio.value is None or ratio.low is None or ratio.high is None or mean_probability == 1:
        return undefined(ratio.reason or "every probability is 1", ratio.n or 0)
    odds = mean_probability / (1 - mean_probability)
    value, low, high = (max(0, 1 + odds * (1 - r)) for r in (ratio.value, ratio.high, ratio.low))
    return with_interval(value, (low, high), ratio.n or 0)


def is_clipped(probability: Floats) -> Mask:
    return (probability < LOGIT_CLIP) | (probability > 1 - LOGIT_CLIP)


def bin_cuts(table: ScoreTable) -> Codes:
    """The steps that start up to ten bins of equal weight, but for the first.

    Rating grades get a bin each, or the opposite errors of two could cancel.
    """
    rows = table.tally.rows.reshape(2, -1).sum(axis=0) if len(table.scores) <= MOST_GRADES else None
    if rows is not None and rows.min() >= FEWEST_IN_A_GRADE:
        return np.arange(1, len(table.scores))
    count = int(np.clip(table.rows // 20, 2, 10))
    cuts = np.unique(steps_reaching(table.flagged.sum(axis=0), np.arange(1, count) / count) + 1)
    return cuts[cuts < len(table.scores)]


def reliability(table: ScoreTable) -> Calibration:
    """Observed against predicted shares, bin by bin."""
    weight, cuts = table.weight.sum(axis=0), bin_cuts(table)
    bands = table.banded(cuts)
    positive, band = np.divmod(np.arange(len(bands.rows)), len(cuts) + 1)
    starts = np.append(0, cuts)
    band_weight = np.add.reduceat(weight, starts)
    predicted = np.add.reduceat(weight * table.scores, starts) / band_weight
    shares = [bands.share(positive == 1, band == index) for index in range(len(starts))]
    rows = bands.rows.reshape(2, -1).sum(axis=0)
    observed, sizes = np.array(shares).T
    return Calibration(
        bins=tuple(
            ReliabilityBin(predicted=mean, observed=with_interval(share, wilson(share, size), n))
            for mean, (share, size), n in zip(predicted, shares, rows, strict=True)
        )[::-1],
        clipped_rows=round(table.tally.rows.reshape(2, -1)[:, is_clipped(table.scores)].sum()),
        error=float(band_weight @ np.abs(observed - predicted) / band_weight.sum()),
        p_value=_p_calibrated(observed, predicted, sizes, bands),
    )


def _p_calibrated(observed: Floats, predicted: Floats, sizes: Floats, bands: Tally) -> float:
    """Bonferroni over tests of the level, the tilt and each bin that expects enough cases."""
    weight = bands.weight.reshape(2, -1).sum(axis=0)
    shares = weight / weight.sum()
    # The larger of the two variances keeps a handful of surprises from looking like proof.
    spread = np.maximum(predicted * (1 - predicted), observed * (1 - observed))
    variance = np.maximum(spread, LOGIT_CLIP) / sizes
    logit = log_odds(predicted)
    information = shares * predicted * (1 - predicted) + 1e-300
    tilt = logit - information @ logit / information.sum()
    single = np.eye(len(shares))[sizes * spread >= 5]
    contrasts = [shares, *([shares * tilt] if np.ptp(logit) > 0 else []), *single]
    influence = (np.array([[0], [1]]) - observed) / weight

    def standard_error(contrast: Floats) -> float:
        # An entity with rows in several bins moves them together.
        together = bands.variance((contrast * influence).ravel())
        return math.sqrt(max(float(contrast**2 @ variance), together))

    z = max(abs(each @ (observed - predicted)) / standard_error(each) for each in contrasts)
    return min(1.0, len(contrasts) * two_sided_p(float(z)))


def log_odds(probability: Floats) -> Floats:
    clipped = np.clip(probability, LOGIT_CLIP, 1 - LOGIT_CLIP)
    return np.log(clipped / (1 - clipped))


def expit(logit: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.maximum(logit, -700))))


def fit_logistic(
    table: ScoreTable, terms: Floats, offset: Floats | float, start: Floats
) -> LogisticFit | None:
    """Newton's method, halving a step that overshoots."""
    weight = table.weight.sum(axis=0)
    target = terms @ table.weight[1]
    coefficients, step = start, np.zeros(len(start))
    for _ in range(200):
        fitted = -offset - coefficients @ terms
        np.exp(np.minimum(fitted, 700, out=fitted), out=fitted)
        np.reciprocal(np.add(fitted, 1, out=fitted), out=fitted)
        expected = weight * fitted
        score = target - terms @ expected
        expected *= 1 - fitted
        information = np.einsum("ai,bi,i->ab", terms, terms, expected)
        # The likelihood is concave, so a steep fall along the step means that it went too far.
        if score @ step < -0.5 * step @ information @ step - 1e-12 * target[0]:
            step = step / 2
            coefficients = coefficients - step
            continue
        inverse = np.linalg.pinv(information, hermitian=True)
        step = inverse @ score
        step /= max(1.0, np.abs(step).max() / (1 + np.abs(coefficients).max()))
        coefficients = coefficients + step
        if np.abs(step).max() < 1e-6:
            return LogisticFit(table, coefficients, inverse, fitted, inverse[-1] @ terms)
    return None
