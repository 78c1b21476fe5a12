"""The ways in which a metric comes from probabilities read as risks."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.predictions import Floats
from reportgen.results.estimate import Estimate
from reportgen.stats.calibration import bin_cuts, ratio_of_negatives
from reportgen.stats.intervals import Z, normal, reach, undefined, with_interval
from reportgen.stats.label_methods import WILSON, proportion
from reportgen.stats.score_methods import ObservedOverExpected
from reportgen.stats.score_table import ScoreTable
from reportgen.stats.tallied import Tallied

_LOGIT_INFLUENCE = "influence values, on the logit scale"
_WITHIN_NOISE = "the value, plus and minus the distance that noise can cause"
_CLASSES = np.array([False, True])


@dataclass(frozen=True)
class ObservedRate:
    interval = WILSON

    def __call__(self, tallied: Tallied) -> Estimate | None:
        if tallied.table is None:
            return None
        both = np.array([True, True])
        # A prevalence that was given is no estimate.
        seed = None if tallied.sample.fixed_shares else tallied.seed
        return proportion(tallied.sample.by_class, _CLASSES, both, "it has no rows", seed)


class OfProbabilities:
    """A metric of two-class probabilities alone, whatever the outcomes."""

    interval = _LOGIT_INFLUENCE
    unseen_rows = 2
    """Low risks have a long upper tail, so each end allows for this many more extreme rows."""

    def measure(self, scores: Floats, shares: Floats) -> tuple[float, Floats]:
        """The value, and how it moves with each step's share of the weight."""
        raise NotImplementedError

    def __call__(self, tallied: Tallied) -> Estimate | None:
        if (table := tallied.table) is None:
            return None
        value, influence = self._per_cell(table)
        if not math.isfinite(value):
            return undefined("the probabilities rule a class out", table.rows)
        if tallied.seed is None:
            return with_interval(value, None, table.rows)
        interval = normal(value, table.tally.variance(influence), "logit")
        if interval is None:
            return with_interval(value, (value, value), table.rows)
        low, high = np.clip(interval + self.unseen_rows * table.tally.farthest(influence), 0, 1)
        return with_interval(value, (low, high), table.rows)

    def of_rows(self, tallied: Tallied) -> Floats:
        assert tallied.table
        return self._per_cell(tallied.table)[1][tallied.table.cell_of_row]

    def _per_cell(self, table: ScoreTable) -> tuple[float, Floats]:
        total = table.totals.sum()
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            value, slopes = self.measure(table.scores, table.weight.sum(axis=0) / total)
        return min(value, 1.0), np.tile(slopes / total, 2)


class MeanProbability(OfProbabilities):
    def measure(self, scores: Floats, shares: Floats) -> tuple[float, Floats]:
        value = float(shares @ scores)
        return value, scores - value


class ImpliedArea(OfProbabilities):
    unseen_rows = 3

    def measure(self, scores: Floats, shares: Floats) -> tuple[float, Floats]:
        chances = np.stack([1 - scores, scores])
        chances /= (chances @ shares)[:, None]
        negatives, positives = chances * shares
        outscored_by = np.cumsum(positives) - positives / 2
        outscores = 1 - np.cumsum(negatives) + negatives / 2
        value = float(negatives @ outscored_by)
        return value, chances[0] * (outscored_by - value) + chances[1] * (outscores - value)


@dataclass(frozen=True)
class Jeffreys:
    interval = None

    def __call__(self, tallied: Tallied) -> Estimate | None:
        if (table := tallied.table) is None:
            return None
        from scipy.special import betainc

        share, size = tallied.sample.by_class.share(_CLASSES, np.array([True, True]))
        mean = min(1.0, (table.weight @ table.scores).sum() / table.totals.sum())
        p = betainc(size * share + 0.5, size * (1 - share) + 0.5, mean)
        return with_interval(float(p), None, table.rows)


@dataclass(frozen=True)
class CalibrationError:
    """A mean distance between the observed shares and the probabilities.

    Noise alone makes it more than 0. But it cannot differ from the true one by more than the
    observed shares differ from the true shares, and that distance gives the interval.
    """

    smooth: bool
    interval = _WITHIN_NOISE

    def __call__(self, tallied: Tallied) -> Estimate | None:
        if (table := tallied.claims) is None:
            return None
        source = tallied.smooth if self.smooth else tallied.reliability
        if source is None:
            reason = "no curve fits" if table.class_rows.all() else "every outcome is the same"
            return undefined(reason, table.rows)
        if tallied.seed is None:
            return with_interval(source.error, None, table.rows)
        noise = tallied.smooth.noise(tallied.seed) if self.smooth and tallied.smooth else 0.0
        noise = noise or _noise_in_bins(tallied, table)
        interval = max(0.0, source.error - noise), min(1.0, source.error + noise)
        return with_interval(source.error, interval, table.rows)

    def of_rows(self, tallied: Tallied) -> Floats:
        """A positive moves the error up where the probabilities are too low, and else down."""
        table, bins = tallied.claims, tallied.reliability.bins if tallied.reliability else ()
        assert table
        predicted = [each.predicted for each in bins]
        gaps = [(each.observed.value or 0.0) - each.predicted for each in bins]
        if self.smooth and (smooth := tallied.smooth):
            predicted = smooth.table.scores[::-1].tolist()
            gaps = (smooth.fit.fitted - smooth.table.scores)[::-1].tolist()
        side = np.sign(np.interp(table.scores, predicted, gaps))
        moves = (side * (np.array([[0], [1]]) - table.scores)).ravel()
        total = table.totals.sum()
        return np.asarray((moves - table.tally.weight @ moves / total)[table.cell_of_row] / total)


def rarer_ratio(tallied: Tallied, of_negatives: bool) -> Estimate:
    """Observed over expected, for the class that is the rarer among all test rows."""
    ratio, mean = ObservedOverExpected()(tallied), MeanProbability()(tallied)
    assert ratio and mean
    return ratio_of_negatives(ratio, mean.value or 0.0) if of_negatives else ratio


def _noise_in_bins(tallied: Tallied, table: ScoreTable) -> float:
    """The 95% point of the bins' mean distance from their true shares, each being half-normal."""
    bins = tallied.reliability.bins if tallied.reliability else ()
    weight = np.add.reduceat(table.weight, np.append(0, bin_cuts(table)), axis=1).sum(axis=0)
    errors = np.array([sum(reach(each.observed)[1:]) for each in bins[::-1]]) / (2 * Z)
    errors *= weight / weight.sum()
    spread = math.sqrt((1 - 2 / math.pi) * errors @ errors)
    # An entity with rows in several bins moves them together.
    together = 0.0
    if table.tally.members:
        residuals = (table.positive - table.totals[1] / weight.sum()) / weight.sum()
        together = Z * math.sqrt(table.tally.variance(residuals))
    return max(math.sqrt(2 / math.pi) * errors.sum() + 1.645 * spread, together)
