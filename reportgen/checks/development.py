"""Whether the model ranks as well as it did on the sample that it was developed on."""

from reportgen.checks.check import (
    ONE_CLASS,
    Found,
    NotRun,
    Outcome,
    check,
    shown,
    shown_change,
    unless_passed,
)
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate
from reportgen.results.performance import Development, ModelResults
from reportgen.stats.auc import is_inverted
from reportgen.stats.intervals import difference, p_of, reach, with_interval
from reportgen.stats.tolerance import LEVEL, Tolerance
from reportgen.wording.numbers import number

AUC_FALL = Tolerance(0, low=-0.05)


@check(
    f"Is ROC AUC within {-AUC_FALL.low} of the development sample's?", "a fall since development"
)
def performance_drop(results: Results) -> Outcome:
    model = results.models[0]
    if (before := model.development) is None:
        return NotRun(_why_no_development(results))
    then, now = before.figures["roc_auc"], model.test["roc_auc"]
    if now.value is None:
        return ONE_CLASS
    if then.value is None:
        return NotRun("the development rows hold only one class")
    if is_inverted(now) and is_inverted(then):
        return NotRun("the scores run backwards, which is a finding of its own")
    change = difference(now, then)
    fixed, varying = (sum(reach(each)[1:]) ** 2 for each in (then, now))
    weighed = AUC_FALL.weigh(change, fixed=fixed / (fixed + varying))
    if weighed.status != "passed" and model.info.origin == "saved" and _is_recalled(before):
        return NotRun("the model recalls its training rows, so they cannot stand for development")
    if weighed.status != "found":
        size = shown_change(results, "roc_auc", change)
        reason = f"ROC AUC changed by {size}; a pass rules out a fall of {-AUC_FALL.low}"
        if weighed.times is None:
            reason += ". The development sample is too small for more test rows alone to settle it"
        return unless_passed(weighed, reason)

    where = (
        "cross-validation on the training rows"
        if before.cross_validated
        else "the development rows"
    )
    message = (
        f"ROC AUC is {shown(results, 'roc_auc', now)}, against "
        f"{number(then.value, like=[now])} in {where}."
    )
    evidence = {"roc_auc": now.value, "development": then.value}
    if implied := implied_aucs(model):
        sizes = [number(each, like=[now]) for each in implied]
        message += f" The probabilities themselves imply {sizes[1]} now and {sizes[0]} then."
        if is_case_mix(change, implied[1] - implied[0]):
            return Found(
                "note",
                "ROC AUC is lower than in development, as the cases look more alike",
                f"{message} {by_case_mix(change, implied[1] - implied[0])}",
                "Check that the narrower mix of cases is real, and that no input has gone flat.",
                evidence,
            )
        message += " So the mix of cases does not account for the fall."
    if not before.cross_validated:
        message += " If the model was fitted on those rows, part of the fall is overfitting."
    return Found(
        "warning",
        "The model ranks worse than in development",
        message,
        "Find out whether the inputs, the outcome's definition or the cases changed. If the change "
        "is real, refit the model: recalibration cannot mend a ranking.",
        evidence,
    )


def implied_aucs(model: ModelResults) -> tuple[float, float] | None:
    """What the probabilities themselves imply, in development and on the test rows."""
    if model.development is None:
        return None
    samples = model.development.in_use, model.in_use
    then, now = (each.get("implied_auc", Estimate()).value for each in samples)
    return None if then is None or now is None else (then, now)


def is_case_mix(change: Estimate, implied: float | None) -> bool:
    """Whether the change in AUC that the probabilities imply explains a fall in the real one."""
    value, low, high = (end or 0.0 for end in (change.value, change.low, change.high))
    if implied is None or implied > value / 4:
        return False
    rest = with_interval(value - implied, (low - implied, high - implied), 0)
    return value - implied > AUC_FALL.low / 2 or p_of(rest) / 2 >= LEVEL


def by_case_mix(change: Estimate, implied: float) -> str:
    """The sentence for a fall that `is_case_mix`."""
    rest = implied - (change.value or 0.0)
    if rest < -AUC_FALL.low / 2:
        return "So a sound model would lose about as much on these cases, or more."
    return (
        f"So a sound model would lose {number(-implied)} on these cases, and the other "
        f"{number(rest)} could be noise."
    )


def _is_recalled(before: Development) -> bool:
    """On rows that it has learnt by heart, a model is right more often than it claims."""
    slope = before.figures.get("calibration_slope", Estimate()).value
    return (before.figures["roc_auc"].value or 0) > 0.99 or (slope or 0) > 1.25


def _why_no_development(results: Results) -> str:
    model = results.models[0]
    if "roc_auc" not in model.test:
        return "the model gives no scores"
    if results.split.method not in ("table", "time"):
        return "there is no training table or split by time"
    if model.info.origin == "trained":
        return "there was no cross-validation within the training rows"
    return "the training rows have no scores"
