"""What to hold a model's figures against: no skill at all, and another balance of classes."""

import numpy as np

from reportgen.predictions import Floats
from reportgen.results.estimate import Figures
from reportgen.stats.confusion import Confusion, Outcomes, count_outcomes
from reportgen.stats.judged import Judged
from reportgen.stats.label_methods import resampled
from reportgen.stats.measure import measure
from reportgen.stats.tally import Sample


def no_skill(judged: Judged, figures: Figures) -> dict[str, float]:
    """The score of a model that knows only the class shares, for each figure that is defined."""
    shares = judged.sample.shares
    present = shares[shares > 0]
    two = len(shares) == 2
    gini_impurity = 1 - float(shares @ shares)
    ranked = np.cumsum(np.sort(shares)[::-1])
    scores = _guessing(judged.confusion, shares) if judged.confusion else {}
    scores |= {
        "accuracy": ranked[0],
        "mcc": 0.0,
        "kappa": 0.0,
        "roc_auc": 0.5,
        "roc_auc_weighted": 0.5,
        "gini": 0.0,
        "ks": 0.0,
        "average_precision": shares[1] if two else present.mean(),
        "brier": gini_impurity / 2 if two else gini_impurity,
        "log_loss": 0.0 - float(present @ np.log(present)),
        **{f"top{k}_accuracy": share for k, share in enumerate(ranked[:10], start=1)},
    }
    return {
        key: float(scores[key])
        for key, figure in figures.items()
        if key in scores and figure.value is not None
    }


def at_prevalence(confusion: Confusion, prevalence: float, seed: int) -> Figures:
    """Accuracy, precision and NPV if recall and specificity hold and the balance changes."""

    def cells(outcomes: Outcomes) -> tuple[Floats, Floats, Floats, Floats]:
        rates = outcomes.tp / outcomes.actual
        tn, tp = rates[..., 0] * (1 - prevalence), rates[..., 1] * prevalence
        return tn, 1 - prevalence - tn, prevalence - tp, tp

    def accuracy(outcomes: Outcomes) -> Floats:
        tn, _, _, tp = cells(outcomes)
        return tn + tp

    def precision(outcomes: Outcomes) -> Floats:
        _, fp, _, tp = cells(outcomes)
        return tp / (tp + fp)

    def npv(outcomes: Outcomes) -> Floats:
        tn, _, fn, _ = cells(outcomes)
        return tn / (tn + fn)

    reason = "the rows or the predictions hold only one class"
    return {
        statistic.__name__: resampled(confusion, statistic, reason, seed)
        for statistic in (accuracy, precision, npv)
    }


def _guessing(confusion: Confusion, shares: Floats) -> dict[str, float]:
    """The figures of naming each class as often as the model does, but at random."""
    called = confusion.outcomes.called / confusion.outcomes.total
    actual, labels = (cells.ravel() for cells in np.nonzero(np.outer(shares, called)))
    chance = Sample(actual, len(shares), weight=shares[actual] * called[labels])
    figures = measure(Judged(chance, count_outcomes(chance, labels))).overall
    return {
        key: figure.value
        for key, figure in figures.items()
        if figure.value is not None and key not in ("tp", "fp", "tn", "fn", "selection_rate")
    }
