"""Figures of the ranking that have no closed-form interval: average precision, KS, ROC bands."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from reportgen.predictions import Codes, Floats
from reportgen.stats.intervals import Interval
from reportgen.stats.resampling import gradient, percentiles, redraw, unit_weight
from reportgen.stats.table import ScoreTable, steps_reaching
from reportgen.stats.tally import Tally

BINS = 40

Statistic = Callable[[Floats], Floats]
"""Of weights whose last two axes are the class and the steps, highest score first."""


def average_precision(weight: Floats) -> Floats:
    """Precision at each positive's score, averaged over the positives, as in scikit-learn."""
    positives = weight[..., 1, :]
    precision = np.cumsum(positives, axis=-1)
    found = precision[..., -1].copy()
    precision /= np.maximum(precision + np.cumsum(weight[..., 0, :], axis=-1), 1e-300)
    mean: Floats = np.einsum("...i,...i", positives, precision) / found
    return np.minimum(mean, 1)


def ks(weight: Floats) -> Floats:
    """The widest distance between the two classes' distributions of scores."""
    widest: Floats = np.abs(_gaps(weight)).max(axis=-1)
    return widest


@dataclass(frozen=True)
class Binned:
    """A score table cut at quantiles of the positives' scores, to be resampled."""

    table: ScoreTable
    seed: int
    _draws: dict[float, Floats] = field(default_factory=dict, repr=False)

    @cached_property
    def cuts(self) -> Codes:
        ends = steps_reaching(self.table.flagged[1], np.linspace(1e-12, 1, BINS + 1))
        # The negatives above every positive get a bin of their own, and so do those below.
        return np.unique(np.append(ends + 1, ends[0]))

    @cached_property
    def tally(self) -> Tally:
        return self.table.banded(self.cuts)

    @property
    def weight(self) -> Floats:
        return self.tally.weight.reshape(2, -1)

    def influence(self, statistic: Statistic) -> Floats:
        """Per cell of the table."""
        return gradient(statistic, self.weight).ravel()[self.table.band_of_cell(self.cuts)]

    def draws(self, statistic: Statistic) -> Floats:
        """Resampled bins, as spread out as the entities make this statistic."""
        effect = 1.0
        if self.tally.members is not None:
            effect = self.tally.design_effect(gradient(statistic, self.weight).ravel())
        if effect not in self._draws:
            squares = self.tally.squares.reshape(2, -1)
            unit = unit_weight(self.weight.sum(axis=1), squares.sum(axis=1))
            # Half an imagined row per class keeps a perfect ranking from looking certain:
            # a negative anywhere among the positives, and a positive below them all.
            prior = np.zeros(self.weight.shape)
            prior[0], prior[1, -1] = 0.5 / len(prior[0]), 0.5
            self._draws[effect] = redraw(
                self.weight,
                squares,
                prior=prior,
                spare_unit=unit[:, None],
                design_effect=effect,
                seed=self.seed,
            )
        return self._draws[effect]

    def precision_interval(self, exact: float) -> Interval:
        """Percentiles of the resamples, shifted by the exact value minus the binned one."""
        shift = exact - float(average_precision(self.weight))
        low, high = percentiles(average_precision(self.draws(average_precision)) + shift)
        return max(0.0, low), min(1.0, high)

    def ks_interval(self, exact: float) -> Interval:
        """A maximum over thresholds picks up luck, in the sample and again in each resample.

        So the resamples are centred, and the lower end also loses the sample's optimism: how
        much better a resample's best threshold does on that resample than on the sample.
        """
        drawn, seen = _gaps(self.draws(ks)), _gaps(self.weight)
        best = np.abs(drawn).round(12).argmax(axis=1)
        widest = drawn[np.arange(len(drawn)), best]
        optimism = max(0.0, float(np.mean(np.sign(widest) * (widest - seen[best]))))
        low, high = percentiles(np.abs(widest) - np.abs(widest).mean())
        binned = float(np.abs(seen).max())
        return max(0.0, binned + low - optimism), min(1.0, exact + high)

    def roc_band(self, fpr: Floats, tpr: Floats) -> tuple[Floats, Floats]:
        """A pointwise 95% band for recall around these points of the exact curve."""
        curves = [np.interp(fpr, *rates) for rates in _rates(self.draws(_area))]
        low, high = np.quantile(curves, [0.025, 0.975], axis=0)
        shift = tpr - np.interp(fpr, *_rates(self.weight))
        # Recall cannot fall as the threshold drops, so neither edge does.
        low = np.minimum.accumulate(np.clip(low + shift, 0, tpr)[::-1])[::-1]
        return low, np.maximum.accumulate(np.clip(high + shift, tpr, 1))


def _rates(weight: Floats) -> Floats:
    flagged = np.cumsum(weight, axis=-1)
    flagged /= flagged[..., -1:].copy()
    return flagged


def _gaps(weight: Floats) -> Floats:
    rates = _rates(weight)
    return rates[..., 1, :] - rates[..., 0, :]


def _area(weight: Floats) -> Floats:
    rates = _rates(weight)
    return np.asarray(np.trapezoid(rates[..., 1, :], rates[..., 0, :]))
