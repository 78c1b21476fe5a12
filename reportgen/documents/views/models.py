"""The models side by side, and each against the first."""

from typing import Literal, NamedTuple

from reportgen.documents.tables import present
from reportgen.results.audit import Results
from reportgen.results.performance import ModelResults


class ModelsView(NamedTuple):
    shown: tuple[ModelResults, ...]
    compared: list[ModelResults]
    is_duel: bool
    conclusions: dict[str, list[str]]
    """The names of the models, under each conclusion that some model has."""
    keys: list[str]
    has_blanks: bool
    thresholds_differ: bool
    validated: str | None
    differences: list[str]
    tests: list[Literal["delong", "unpaired", "mcnemar"]]


def view(results: Results) -> ModelsView:
    models, cv = results.models, results.models[0].cv
    shown, others = models[:25], [(m, m.comparison) for m in models[1:] if m.comparison]
    keys = present(results.headline, [model.test for model in shown])
    conclusions = {
        conclusion: names
        for conclusion in ("better", "worse", "indistinguishable")
        if (names := [model.info.name for model, each in others if each.conclusion == conclusion])
    }
    is_paired = not results.data.is_binary or round(min(results.test_effective_rows)) >= 5
    tests: dict[str, Literal["delong", "unpaired", "mcnemar"]]
    tests = {"roc_auc": "delong" if is_paired else "unpaired", "accuracy": "mcnemar"}
    return ModelsView(
        shown=shown,
        compared=[model for model, _ in others[:24]],
        is_duel=len(models) == 2 and bool(conclusions),
        conclusions=conclusions,
        keys=keys,
        has_blanks=any(key not in model.test for model in shown for key in keys),
        thresholds_differ=len({p.threshold for m in models if (p := m.operating_point)}) > 1,
        validated=("roc_auc" if "roc_auc" in cv.mean else "accuracy") if cv else None,
        differences=present([f"{key}_difference" for key in tests], [c.figures for _, c in others]),
        tests=[tests[key] for key in tests if any(each.basis == key for _, each in others)],
    )
