"""Each further model against the first, on the same rows."""

from collections.abc import Sequence
from typing import Literal

from reportgen.predictions import Codes, Floats, Predictions
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.performance import Comparison, ModelResults
from reportgen.stats.auc import is_inverted
from reportgen.stats.intervals import holm
from reportgen.stats.paired import accuracy_difference, auc_difference, auc_influence
from reportgen.stats.resampling import add_slopes
from reportgen.stats.tallied import tally_predictions
from reportgen.stats.tally import Sample

Evaluated = tuple[ModelResults, Predictions, Codes | None]
"""A model's metrics, with its predictions and decisions on the test rows."""

_P_VALUES: dict[Literal["roc_auc", "accuracy"], str] = {
    "roc_auc": "roc_auc_difference_p",
    "accuracy": "mcnemar_p",
}


def compare(sample: Sample, first: Evaluated, others: Sequence[Evaluated]) -> list[Comparison]:
    first_influence = _influence(sample, first) if others else None
    estimates = [_differences(sample, first, first_influence, other) for other in others]
    bases = [next((basis for basis, p in _P_VALUES.items() if p in f), None) for f in estimates]
    inverted = [
        any(is_inverted(results.test.get("roc_auc")) for results, _, _ in (first, other))
        for other in others
    ]
    bases = [None if backwards else basis for basis, backwards in zip(bases, inverted, strict=True)]
    p_values = [
        f[_P_VALUES[basis]].value or 0.0 for f, basis in zip(estimates, bases, strict=True) if basis
    ]
    adjusted = iter(holm(p_values))
    return [
        _conclude(differences, basis, next(adjusted))
        if basis
        else Comparison(figures=differences, basis=None, conclusion=None, inverted=backwards)
        for differences, basis, backwards in zip(estimates, bases, inverted, strict=True)
    ]


def _influence(sample: Sample, evaluated: Evaluated) -> Floats | None:
    results, test, _ = evaluated
    if results.test.get("roc_auc", Estimate()).value is None:
        return None
    return auc_influence(tally_predictions(sample, test, None))


def _differences(
    sample: Sample, first: Evaluated, first_influence: Floats | None, other: Evaluated
) -> Estimates:
    (first_results, _, first_decisions), (results, _, decisions) = first, other
    estimates: Estimates = {}
    if first_influence is not None and (influence := _influence(sample, other)) is not None:
        areas = results.test["roc_auc"], first_results.test["roc_auc"]
        gap, p = auc_difference(sample, *areas, add_slopes(influence, -first_influence))
        estimates |= {"roc_auc_difference": gap, "roc_auc_difference_p": Estimate(value=p, n=gap.n)}
    if first_decisions is not None and decisions is not None:
        gap, p = accuracy_difference(sample, decisions, first_decisions)
        estimates |= {"accuracy_difference": gap, "mcnemar_p": Estimate(value=p, n=gap.n)}
    return estimates


def _conclude(
    estimates: Estimates, basis: Literal["roc_auc", "accuracy"], adjusted_p: float
) -> Comparison:
    ahead = (estimates[f"{basis}_difference"].value or 0.0) > 0
    return Comparison(
        figures=estimates,
        basis=basis,
        conclusion="indistinguishable" if adjusted_p >= 0.05 else "better" if ahead else "worse",
        adjusted_p=adjusted_p,
    )
