"""The models side by side, and each against the first."""

from typing import NamedTuple

from reportgen.documents.tables import present
from reportgen.results.audit import Results
from reportgen.results.estimate import DIFFERENCE, Estimate, Estimates
from reportgen.results.performance import Comparison, ModelResults, Pairing
from reportgen.stats.measure import declaration

_OF_RISKS = ("roc_auc", "observed_expected", "calibration_slope", "ici", "brier")
_OF_DECISIONS = ("roc_auc", "accuracy", "recall", "specificity", "ici")
_MOST_CONTRASTED = 4


class Contrast(NamedTuple):
    key: str
    difference: Estimate
    joint: str
    """Before it in a sentence: "but" where a gain has a price."""


class ModelsView(NamedTuple):
    shown: tuple[ModelResults, ...]
    rows: list[Estimates]
    compared: list[ModelResults]
    is_duel: bool
    conclusions: dict[str, list[str]]
    """The names of the models, under each conclusion that some model has."""
    contrasts: dict[str, list[Contrast]]
    """By name: what clearly differs besides the metric of the conclusion."""
    contrasted: list[ModelResults]
    keys: list[str]
    has_blanks: bool
    thresholds_differ: bool
    validated: str | None
    differences: list[str]
    tests: list[tuple[str, Pairing]]
    """Behind the p-values."""


def view(results: Results) -> ModelsView:
    models, cv = results.models, results.models[0].cv
    shown, others = models[:25], [(m, m.comparison) for m in models[1:] if m.comparison]
    keys = present(results.headline, [model.test for model in shown])
    conclusions = {
        conclusion: names
        for conclusion in ("better", "worse", "indistinguishable")
        if (names := [model.info.name for model, each in others if each.conclusion == conclusion])
    }
    contrasts = {model.info.name: _contrasts(each, results) for model, each in others}
    wanted = _OF_RISKS if results.is_risk_model else _OF_DECISIONS
    tests = [(c.basis, c.tests[c.basis]) for _, c in others if c.basis and c.basis in c.tests]
    return ModelsView(
        shown=shown,
        rows=[model.in_use for model in shown],
        compared=[model for model, _ in others[:24]],
        is_duel=len(models) == 2 and bool(conclusions),
        conclusions=conclusions,
        contrasts=contrasts,
        contrasted=[model for model, _ in others if contrasts[model.info.name]][:_MOST_CONTRASTED],
        keys=keys,
        has_blanks=any(key not in model.test for model in shown for key in keys),
        thresholds_differ=len({p.threshold for m in models if (p := m.operating_point)}) > 1,
        validated=("roc_auc" if "roc_auc" in cv.mean else "accuracy") if cv else None,
        differences=[
            key for key in wanted if any(key + DIFFERENCE in c.figures for _, c in others)
        ],
        tests=list(dict.fromkeys(tests)),
    )


def _contrasts(comparison: Comparison, results: Results) -> list[Contrast]:
    gaps = {key.removesuffix(DIFFERENCE): each for key, each in comparison.in_use.items()}
    clear = [k for k, gap in gaps.items() if (gap.low or 0) > 0 or (gap.high or 0) < 0]
    has_rates = results.data.is_binary and not results.is_risk_model
    keys: list[str] = [key for key in ("recall", "specificity") if key in clear and has_rates]
    # The Brier score follows the ranking too, so it is news only where the ranking is alike.
    if "ici" in clear or ("brier" in clear and comparison.conclusion == "indistinguishable"):
        keys.append("ici" if "ici" in clear else "brier")
    gains = [((gaps[k].value or 0) > 0) == (declaration(k).better == "higher") for k in keys]
    return [
        Contrast(
            key,
            gaps[key],
            ", and " if at == 2 else " and " if gains[at] == gains[at - 1] else " but ",
        )
        for at, key in enumerate(keys)
        if not comparison.inverted
    ]
