"""Each further model against the first, on the same rows."""

from collections.abc import Sequence
from typing import Literal

from reportgen.evaluation.performance import Assessed
from reportgen.results.estimate import DIFFERENCE, Estimate, Estimates
from reportgen.results.performance import Comparison
from reportgen.stats.auc import is_inverted
from reportgen.stats.intervals import holm
from reportgen.stats.paired import Difference, Side, differences

_P_VALUES: dict[Literal["roc_auc", "accuracy"], str] = {
    "roc_auc": "roc_auc_difference_p",
    "accuracy": "mcnemar_p",
}

Sides = tuple[Side, Side]
"""As tested, and at the prevalence in use."""


def sides_of(model: Assessed) -> Sides:
    return (
        Side(model.results.test, model.tallied, model.decisions),
        Side(model.results.at_prevalence or {}, model.in_use, model.decisions),
    )


def compare(other: Sides, first: Sides) -> Comparison:
    """With no conclusion yet, since that depends on how many models are compared."""
    found, restated = map(differences, other, first)
    estimates = _estimates(found)
    tested = [basis for basis in _P_VALUES if basis in found and found[basis].p is not None]
    for basis in tested:
        estimates[_P_VALUES[basis]] = Estimate(value=found[basis].p, n=found[basis].estimate.n)
    inverted = any(is_inverted(each[0].estimates.get("roc_auc")) for each in (first, other))
    return Comparison(
        figures=estimates,
        at_prevalence=_estimates(restated) or None,
        tests={key: each.test for key, each in found.items() if each.test},
        basis=tested[0] if tested and not inverted else None,
        conclusion=None,
        inverted=inverted,
    )


def concluded(comparisons: Sequence[Comparison]) -> list[Comparison]:
    p_values = [each.figures[_P_VALUES[each.basis]].value for each in comparisons if each.basis]
    adjusted = iter(holm([p or 0.0 for p in p_values]))
    return [_conclude(each, next(adjusted)) if each.basis else each for each in comparisons]


def _estimates(found: dict[str, Difference]) -> Estimates:
    return {key + DIFFERENCE: each.estimate for key, each in found.items()}


def _conclude(comparison: Comparison, adjusted_p: float) -> Comparison:
    ahead = (comparison.figures[f"{comparison.basis}{DIFFERENCE}"].value or 0.0) > 0
    conclusion = "indistinguishable" if adjusted_p >= 0.05 else "better" if ahead else "worse"
    return comparison.model_copy(update={"conclusion": conclusion, "adjusted_p": adjusted_p})
