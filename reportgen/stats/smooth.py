"""The smooth calibration curve, and its mean distance from the diagonal."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.predictions import Floats
from reportgen.results.estimate import Curve
from reportgen.stats.calibration import LogisticFit, coarsened, expit, fit_logistic, log_odds
from reportgen.stats.intervals import Z
from reportgen.stats.resampling import RESAMPLES, unit_weight
from reportgen.stats.score_table import ScoreTable, steps_reaching

_KNOTS = (
    (1_000, (0.05, 0.275, 0.5, 0.725, 0.95)),
    (100, (0.05, 0.35, 0.65, 0.95)),
    (0, (0.1, 0.5, 0.9)),
)
"""Harrell's quantiles, from that many rows of the rarer class."""
_POINTS = 50


@dataclass(frozen=True)
class SmoothCurve:
    """A logistic regression on a restricted cubic spline of the logit (Austin and Steyerberg)."""

    table: ScoreTable
    knots: Floats
    fit: LogisticFit

    @property
    def error(self) -> float:
        """The integrated calibration index."""
        weight = self.table.weight.sum(axis=0)
        return float(weight @ np.abs(self.fit.fitted - self.table.scores) / weight.sum())

    def noise(self, seed: int) -> float:
        """A mean distance from the true curve that the fitted one stays within, 19 times in 20."""
        running = self.table.flagged.sum(axis=0)
        steps = steps_reaching(running, (np.arange(_POINTS) + 0.5) / _POINTS)
        terms = _terms(log_odds(self.table.scores[steps]), self.knots)
        drawn = np.random.default_rng(seed).standard_normal((RESAMPLES, len(terms)))
        curves = expit((self.fit.coefficients + drawn @ self._root) @ terms)
        return float(np.quantile(np.abs(curves - self.fit.fitted[steps]).mean(axis=1), 0.95))

    def drawn(self) -> Curve:
        """From the lowest probability to the highest, with a pointwise band."""
        ends = self.table.scores[[-1, 0]]
        steps = np.linspace(0, 1, _POINTS)
        even = np.interp(steps, (0, 1), ends), expit(np.interp(steps, (0, 1), log_odds(ends)))
        x = np.unique([float(f"{each:.3g}") for each in np.concatenate(even).clip(*ends)])
        terms = _terms(log_odds(x), self.knots)
        middle, half = self.fit.coefficients @ terms, Z * np.linalg.norm(self._root @ terms, axis=0)
        y, low, high = (tuple(expit(middle + side * half).round(8)) for side in (0, -1, 1))
        return Curve(x=tuple(x), y=y, low=low, high=high)

    @cached_property
    def _root(self) -> Floats:
        """The symmetric square root of the coefficients' covariance."""
        table, covariance = self.table, self.fit.inverse
        if not table.tally.plain:
            terms = _terms(log_odds(table.scores), self.knots)
            residuals = np.array([[0], [1]]) - self.fit.fitted
            spread = (table.tally.squares.reshape(2, -1) * residuals**2).sum(axis=0)
            # The curve bends towards a scarce class's rows, so their residuals are too small.
            chances = np.stack([1 - self.fit.fitted, self.fit.fitted])
            unit = unit_weight(table.totals, table.class_squares)
            expected = unit @ (chances * residuals**2) * table.weight.sum(axis=0)
            spread += table.scarcity * np.maximum(expected - spread, 0)
            covariance = covariance @ (terms * spread) @ terms.T @ covariance
            covariance *= table.tally.design_effect(residuals.ravel() / table.totals.sum())
        values, vectors = np.linalg.eigh(covariance)
        return np.asarray(vectors * np.sqrt(values.clip(0)) @ vectors.T)


def fit_smooth(table: ScoreTable) -> SmoothCurve | None:
    """Of a table that holds both classes. None if the fit does not settle."""
    table = coarsened(table)
    logit = log_odds(table.scores)
    levels = next(levels for least, levels in _KNOTS if table.class_rows.min() >= least)
    # Both classes count alike, or a rare one would lie almost wholly beyond the last knot.
    balanced = (table.flagged / table.totals[:, None]).sum(axis=0)
    knots = np.unique(logit[steps_reaching(balanced, np.array(levels))])
    if len(knots) < 3:
        knots = np.unique(logit[[0, -1]])
    # One imagined row, spread along the diagonal, keeps the fit finite where the classes part.
    chances = expit(np.stack([-logit, logit]))
    weight = table.weight + chances * table.weight.sum(axis=0) / table.rows
    padded = replace(table, tally=replace(table.tally, weight=weight.ravel()))
    terms = _terms(logit, knots)
    start = np.zeros(len(terms))
    start[0] = np.log(table.totals[1] / table.totals[0])
    fit = fit_logistic(padded, terms, 0.0, start)
    return None if fit is None else SmoothCurve(table, knots, fit)


def _terms(logit: Floats, knots: Floats) -> Floats:
    """A constant, a line, and a cubic for each inner knot. Beyond the outer ones all are lines."""
    if len(knots) == 1:
        return np.ones((1, len(logit)))
    x, inner = ((each - knots[0]) / np.ptp(knots) for each in (logit, knots[:-1, None]))
    cubes = ((x - inner).clip(0) ** 3 - (x - 1).clip(0) ** 3) / (1 - inner)
    return np.vstack([np.ones(len(x)), x, cubes[:-1] - cubes[-1]])
