"""Differences between two models that were judged on the same rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.predictions import Codes, Floats
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.performance import Pairing
from reportgen.stats import auc, influence
from reportgen.stats.intervals import (
    Z,
    difference,
    normal,
    p_of,
    scarcity,
    undefined,
    with_interval,
)
from reportgen.stats.measure import declaration
from reportgen.stats.resampling import add_slopes
from reportgen.stats.risk_methods import ObservedRate, OfProbabilities
from reportgen.stats.score_methods import Area, CalibrationCoefficient, Gini, MeanLoss, OfRanking
from reportgen.stats.tallied import Tallied
from reportgen.stats.tally import Sample, Tally

_NEARLY_MEANS = (Area, Gini, MeanLoss, OfProbabilities, CalibrationCoefficient)


@dataclass(frozen=True)
class Side:
    """One model: the metrics to compare, and what they were measured on."""

    estimates: Estimates
    tallied: Tallied
    decisions: Codes | None

    @cached_property
    def score_influences(self) -> dict[str, Floats]:
        defined = [key for key, estimate in self.estimates.items() if estimate.low is not None]
        return influence.of_scores(defined, self.tallied)


class Difference(NamedTuple):
    estimate: Estimate
    test: Pairing | None = None
    p: float | None = None


def differences(first: Side, second: Side) -> dict[str, Difference]:
    """First minus second, for every metric that both have."""
    shared = [k for k in first.estimates if k in second.estimates and declaration(k).unit != "p"]
    sample, found = first.tallied.sample, {}
    for key in shared:
        one, two = first.estimates[key], second.estimates[key]
        if one.value is None or two.value is None:
            found[key] = Difference(undefined("it is undefined for one of the two", sample.rows))
        elif one.low is None or two.low is None:
            found[key] = Difference(with_interval(one.value - two.value, None, sample.rows))
    of_labels = [key for key in shared if key not in found and declaration(key).needs == "labels"]
    of_scores = [key for key in shared if key not in found and key not in of_labels]
    found |= dict(_of_decisions(of_labels, first, second))
    found |= dict(_of_scores(of_scores, first, second))
    return {key: found[key] for key in shared}


def _of_decisions(keys: list[str], first: Side, second: Side) -> Iterator[tuple[str, Difference]]:
    if first.decisions is None or second.decisions is None:
        return
    sample = first.tallied.sample
    shape = (sample.classes + 1,) * 3
    triples = np.ravel_multi_index(
        (sample.y_true, first.decisions + np.intp(1), second.decisions + np.intp(1)), shape
    )
    held, cell = np.unique(triples, return_inverse=True)
    actual, *called = np.unravel_index(held, shape)
    tally = sample.tally.pool(cell, len(held))
    for key in keys:
        if key == "accuracy":
            yield key, _of_accuracy(sample, first.decisions, second.decisions)
            continue
        one, two = (
            influence.of_decisions(key, side.tallied, actual, own - 1)
            for side, own in zip((first, second), called, strict=True)
        )
        if one is not None and two is not None:
            one, two = tally.within_classes(one), tally.within_classes(two)
        yield key, _correlated(key, first, second, tally, one, two)


def _of_scores(keys: list[str], first: Side, second: Side) -> Iterator[tuple[str, Difference]]:
    if not keys:
        return
    sample, ranks_alike = first.tallied.sample, _rank_alike(first.tallied, second.tallied)
    for key in keys:
        method = declaration(key).method
        one, two = first.score_influences.get(key), second.score_influences.get(key)
        is_same = one is not None and two is not None and np.array_equal(one, two)
        is_same = is_same and first.estimates[key] == second.estimates[key]
        follows = is_same or isinstance(method, Area | Gini | OfRanking)
        if (ranks_alike and follows) or isinstance(method, ObservedRate):
            yield key, Difference(with_interval(0.0, (0.0, 0.0), sample.rows), "identical", 1.0)
        elif one is not None and two is not None and isinstance(method, _NEARLY_MEANS):
            yield key, _of_means(key, first, second, add_slopes(one, -two))
        else:
            yield key, _correlated(key, first, second, sample.tally, one, two)


def _rank_alike(first: Tallied, second: Tallied) -> bool:
    if first.table is not None and second.table is not None:
        return np.array_equal(first.table.cell_of_row, second.table.cell_of_row)
    classes = range(first.sample.classes)
    return all(_rank_alike(first.against_rest(k), second.against_rest(k)) for k in classes)


def _of_means(key: str, first: Side, second: Side, moves: Floats) -> Difference:
    """From the variance of the rows' differences: for AUC, DeLong's paired test.

    If that is none, or rests on too few cases, the two are compared as if on different rows.
    """
    sample = first.tallied.sample
    unpaired = difference(first.estimates[key], second.estimates[key])
    # An entity's rows often offset each other in a difference, as two eyes of one patient do.
    variance = sample.tally.variance(moves, may_shrink=True)
    gap = unpaired.value or 0.0
    interval = normal(gap, variance) if variance > 1e-24 else None
    if interval is None or (sample.is_binary and not auc.shows_its_variance(sample.effective_rows)):
        return Difference(unpaired, "unpaired", p_of(unpaired))
    # A row's part in an AUC is bounded, so only a scarce class can hide a long tail there.
    share, by_class = 1.0, sample.by_class
    if isinstance(declaration(key).method, Area | Gini):
        share = scarcity(*(by[by_class.rows > 0] for by in (by_class.weight, by_class.squares)))
    if share:
        interval = tuple(interval + share * sample.tally.farthest(moves))
    p = p_of(with_interval(gap, interval, 0))
    return Difference(_within_bounds(key, gap, interval, sample), "paired", p)


def _correlated(
    key: str, first: Side, second: Side, tally: Tally, one: Floats | None, two: Floats | None
) -> Difference:
    """From the two intervals and the correlation of their estimates (Zou, 2008)."""
    correlation = 0.0
    if one is not None and two is not None:
        variances = np.array([tally.variance(each, may_shrink=True) for each in (one, two)])
        covariance = (variances.sum() - tally.variance(one - two, may_shrink=True)) / 2
        if declaration(key).needs == "labels":
            # One imagined disagreement each way, so that few of them cannot look like none.
            variances += [np.ptp(tally.farthest(each)) ** 2 for each in (one, two)]
        if variances.all():
            correlation = float(np.clip(covariance / np.sqrt(variances).prod(), -1, 1))
    gap = difference(first.estimates[key], second.estimates[key], correlation)
    interval = gap.low or 0.0, gap.high or 0.0
    estimate = _within_bounds(key, gap.value or 0.0, interval, first.tallied.sample)
    return Difference(estimate, "unpaired" if one is None else "paired", p_of(gap))


def _of_accuracy(sample: Sample, first: Codes, second: Codes) -> Difference:
    """With the p-value of McNemar's test: exact for plain rows."""
    gain = (first == sample.y_true).astype(np.intp) - (second == sample.y_true)
    tally = sample.tally.pool(gain + 1, 3)
    total = float(tally.weight.sum())
    gap = float(tally.weight[2] - tally.weight[0]) / total
    moves = (np.arange(-1.0, 2) - gap) / total
    size = total**2 / float(tally.squares.sum()) / tally.design_effect(moves)
    # One imagined disagreement each way keeps the width above zero (Bonett and Price, 2012).
    half = Z * math.sqrt(tally.variance(moves) + 2 / size**2)
    estimate = _within_bounds("accuracy", gap, (gap - half, gap + half), sample)
    if not tally.plain:
        return Difference(estimate, "paired", p_of(estimate))
    from scipy.special import betainc

    fewer, more = sorted(tally.rows[[0, 2]])
    p = 1.0 if more == 0 else min(1.0, 2 * float(betainc(more, fewer + 1, 0.5)))
    return Difference(estimate, "exact", p)


def _within_bounds(key: str, gap: float, interval: tuple[float, float], sample: Sample) -> Estimate:
    least, most = declaration(key).bounds_with(sample.classes)
    ends = max(least - most, interval[0]), min(most - least, interval[1])
    return with_interval(gap, ends, sample.rows)
