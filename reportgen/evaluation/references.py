"""What to hold a model's metrics against: no skill at all, and another balance of classes."""

from collections.abc import Sequence

import numpy as np

from reportgen.predictions import NO_ANSWER, Floats
from reportgen.results.estimate import Estimates
from reportgen.stats.confusion import Confusion, Outcomes, Statistic, count_outcomes
from reportgen.stats.influence import statistic_of
from reportgen.stats.intervals import undefined, with_interval
from reportgen.stats.label_methods import resampled
from reportgen.stats.measure import declaration, measure
from reportgen.stats.metrics import METRICS, Metric
from reportgen.stats.tallied import Tallied
from reportgen.stats.tally import Sample

RESTATED = tuple(metric for metric in METRICS.values() if metric.restated)


def no_skill(tallied: Tallied, estimates: Estimates) -> dict[str, float]:
    """The score of a model that knows only the class shares, for each metric that is defined."""
    shares = tallied.sample.shares
    guessed = _guessing(tallied.confusion, shares) if tallied.confusion else {}
    scores = {}
    for key in (key for key, estimate in estimates.items() if estimate.value is not None):
        if (of_shares := declaration(key).no_skill) is not None:
            scores[key] = float(of_shares(shares))
        elif key in guessed:
            scores[key] = guessed[key]
    return scores


def at_prevalence(
    tallied: Tallied,
    reweighted: Tallied | None,
    prevalence: float | None,
    metrics: Sequence[Metric] = RESTATED,
) -> Estimates | None:
    """The metrics that follow if each class's scores hold and the balance changes.

    Those of scores are read from `reweighted`, which is the same rows at that balance.
    """
    if prevalence is None:
        return None

    def rebalanced(statistic: Statistic) -> Statistic:
        def restated(outcomes: Outcomes) -> Floats:
            scale = np.array([1 - prevalence, prevalence]) / outcomes.positives
            right, missed = outcomes.tp * scale, outcomes.fn * scale
            cells = [right, missed, missed[..., ::-1], outcomes.unanswered * scale]
            return statistic(Outcomes(np.stack(cells, axis=-2)))

        return restated

    reason = "the rows or the predictions hold only one class"
    estimates = {
        metric.key: resampled(tallied.confusion, rebalanced(statistic), reason, tallied.seed)
        for metric in metrics
        if tallied.confusion and (statistic := statistic_of(metric.key, tallied))
    }
    if reweighted is None:
        return estimates
    of_scores = measure(reweighted, [m for m in metrics if m.needs != "labels"]).overall
    if not tallied.sample.shares.all():
        return estimates | dict.fromkeys(of_scores, undefined(reason, tallied.sample.rows))
    if "observed_rate" in of_scores:
        of_scores["observed_rate"] = with_interval(prevalence, None, tallied.sample.rows)
    return estimates | of_scores


def _guessing(confusion: Confusion, shares: Floats) -> dict[str, float]:
    """The metrics of naming each class as often as the model does, but at random."""
    outcomes = confusion.outcomes
    called = np.append(outcomes.flagged, outcomes.unanswered.sum()) / outcomes.total
    actual, labels = (cells.ravel() for cells in np.nonzero(np.outer(shares, called)))
    chance = Sample(actual, len(shares), weight=shares[actual] * called[labels])
    labels[labels == len(shares)] = NO_ANSWER
    merits = [m for m in METRICS.values() if m.unit != "count" and m.better != "none"]
    estimates = measure(Tallied(chance, count_outcomes(chance, labels)), merits).overall
    return {
        key: estimate.value for key, estimate in estimates.items() if estimate.value is not None
    }
