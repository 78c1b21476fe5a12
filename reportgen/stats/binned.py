"""Metrics of the ranking that have no closed-form interval: average precision, KS, ROC bands."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from reportgen.predictions import Codes, Floats
from reportgen.stats.intervals import Interval, wilson
from reportgen.stats.resampling import gradient, percentiles, redraw, unit_weight
from reportgen.stats.score_table import ScoreTable, steps_reaching
from reportgen.stats.tally import Tally

BINS = 40

RankStatistic = Callable[[Floats], Floats]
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
    _effects: dict[RankStatistic, float] = field(default_factory=dict, repr=False)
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

    def influence(self, statistic: RankStatistic) -> Floats:
        """Per cell of the table."""
        return gradient(statistic, self.weight).ravel()[self.table.band_of_cell(self.cuts)]

    def draws(self, statistic: RankStatistic) -> Floats:
        """Resampled bins, as spread out as the entities make this statistic."""
        effect = self._design_effect(statistic)
        if effect not in self._draws:
            # Half an imagined row per class keeps a perfect ranking from looking certain:
            # a negative anywhere among the positives, and a positive below them all.
            prior = np.zeros(self.weight.shape)
            prior[0], prior[1, -1] = 0.5 / len(prior[0]), 0.5
            self._draws[effect] = redraw(
                self.weight,
                self.tally.squares.reshape(2, -1),
                prior=prior,
                spare_unit=self._row_weight[:, None],
                design_effect=effect,
                seed=self.seed,
            )
        return self._draws[effect]

    def precision_interval(self, exact: float) -> Interval:
        """Percentiles of the resamples, shifted by the exact value minus the binned one.

        A few negatives at the very top decide precision, and resampling cannot put one where the
        sample has none. So for the lower end, half a negative is imagined above all rows. Scarce
        positives may have missed the top too, so for the upper end half of one is imagined there.
        """
        shift = exact - float(average_precision(self.weight))
        drawn = self.draws(average_precision)
        _, high = percentiles(average_precision(drawn))
        unit = self._design_effect(average_precision) * self._row_weight
        half_row = np.random.default_rng([self.seed, 1]).standard_gamma(0.5, len(drawn))
        outranked = drawn.copy()
        outranked[:, 0, 0] += unit[0] * half_row
        low, _ = percentiles(average_precision(outranked))
        if share := self.table.scarcity:
            topped = np.pad(drawn, ((0, 0), (0, 0), (1, 0)))
            topped[:, 1, 0] = unit[1] * half_row
            high += share * (percentiles(average_precision(topped))[1] - high)
        return max(0.0, low + shift), min(1.0, high + shift)

    def ks_interval(self, exact: float) -> Interval:
        """A maximum over thresholds picks up luck, in the sample and again in each resample.

        So the lower end is that of the gap at the sample's best threshold, less the optimism: how
        much better a resample's best threshold does on that resample than on the sample. The
        upper end takes the spread of the resamples' maxima around their mean.
        """
        drawn, seen = _gaps(self.draws(ks)), _gaps(self.weight)
        best, chosen = (np.abs(gaps).round(12).argmax(axis=-1) for gaps in (drawn, seen))
        widest = drawn[np.arange(len(drawn)), best]
        optimism = max(0.0, float(np.mean(np.sign(widest) * (widest - seen[best]))))
        low, _ = percentiles(np.sign(seen[chosen].round(12)) * drawn[:, chosen])
        _, above = percentiles(np.abs(widest) - np.abs(widest).mean())
        return max(0.0, low - optimism), min(1.0, exact + above)

    def roc_band(self, fpr: Floats, tpr: Floats) -> tuple[Floats, Floats]:
        """A pointwise 95% band for recall around these points of the exact curve."""
        curves = [np.interp(fpr, *rates) for rates in _rates(self.draws(_area))]
        low, high = np.quantile(curves, [0.025, 0.975], axis=0)
        shift = tpr - np.interp(fpr, *_rates(self.weight))
        if share := self.table.scarcity:
            # No resample puts a positive above the sample's best. Wilson's bound allows for one.
            size = self.table.totals[1] / self._row_weight[1] / self._design_effect(_area)
            bound = np.array([wilson(recall, size)[1] for recall in tpr])
            high += share * np.maximum(bound - shift - high, 0)
        # Recall cannot fall as the threshold drops, so neither edge does.
        low = np.minimum.accumulate(np.clip(low + shift, 0, tpr)[::-1])[::-1]
        return low, np.maximum.accumulate(np.clip(high + shift, tpr, 1))

    @property
    def _row_weight(self) -> Floats:
        """What one effective row of each class weighs."""
        return unit_weight(self.weight.sum(axis=1), self.tally.squares.reshape(2, -1).sum(axis=1))

    def _design_effect(self, statistic: RankStatistic) -> float:
        if self.tally.members is None:
            return 1.0
        if statistic not in self._effects:
            influence = gradient(statistic, self.weight).ravel()
            self._effects[statistic] = self.tally.design_effect(influence)
        return self._effects[statistic]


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
