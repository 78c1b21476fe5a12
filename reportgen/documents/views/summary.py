"""Page one: its opening sentences, its callout and its headline metrics."""

from typing import Literal, NamedTuple

import numpy as np

from reportgen.documents.tables import alike, present
from reportgen.results.audit import Results
from reportgen.results.data import Source
from reportgen.results.estimate import Estimate
from reportgen.stats.glossary import glossary
from reportgen.stats.measure import declaration

Origin = Literal["class_scores", "scores", "labels", "saved", "table", "split", "folds"]
Rivals = Literal["inverted", "one", "listed"]
Callout = Literal["risks", "rates", "accuracy", "roc_auc"]
_FEWEST_OF_A_CLASS = 5


class Headline(NamedTuple):
    key: str
    estimate: Estimate
    column: list[Estimate]
    """Those that it shares its precision with."""
    is_restated: bool
    no_skill: float | None
    gauge: dict[str, float]
    """The marks on a scale from 0 to 100; none unless the interval lies on it."""


class WeakestClass(NamedTuple):
    name: str
    recall: Estimate
    taken_for: str | None
    share: float
    """Of its cases, those that are taken for that class."""


class SummaryView(NamedTuple):
    origin: Origin
    tables: list[Source]
    rivals: Rivals | None
    better: int | None
    """How many rivals are clearly better; None unless each has a conclusion."""
    callout: Callout | None
    unanswered: float
    headline: list[Headline]
    is_restated: bool
    precision_in_use: Estimate | None
    weakest: WeakestClass | None


def view(results: Results) -> SummaryView:
    model, *others = results.models
    conclusions = [other.comparison and other.comparison.conclusion for other in others]
    coverage = model.test.get("coverage", Estimate()).value
    precision = (model.at_prevalence or {}).get("precision", Estimate())
    rows = headline(results)
    return SummaryView(
        origin=_origin(results),
        tables=[source for source in results.data.sources if source.role == "data"],
        rivals=_rivals(results),
        better=conclusions.count("better") if all(conclusions) else None,
        callout=_callout(results),
        unanswered=0 if coverage is None else 1 - coverage,
        headline=rows,
        is_restated=any(row.is_restated for row in rows),
        precision_in_use=None if precision.value is None or results.is_risk_model else precision,
        weakest=_weakest(results),
    )


def headline(results: Results) -> list[Headline]:
    """At the prevalence in use, if the results restate all that depends on it."""
    model, described, prevalence = (
        results.models[0],
        glossary(results.data.task),
        results.prevalence_in_use,
    )
    restated = model.at_prevalence or {}
    if any(declaration(key).restated and key not in restated for key in results.headline):
        restated = {}
    estimates = model.test | restated
    keys, rows = present(results.headline, [estimates]), []
    for key in keys:
        no_skill, of_shares = model.no_skill.get(key), declaration(key).no_skill
        if prevalence and key in restated:
            no_skill = of_shares(np.array([1 - prevalence, prevalence])) if of_shares else None
            no_skill = prevalence if key == "precision" else no_skill
        gauge = _gauge(estimates[key], no_skill) if described[key].better == "higher" else {}
        column = alike(key, keys, estimates, described)
        rows.append(Headline(key, estimates[key], column, key in restated, no_skill, gauge))
    return rows


def _weakest(results: Results) -> WeakestClass | None:
    """By recall. A class of a case or two could come last by luck, and is passed over."""
    model, names = results.models[0], [each.name for each in results.data.classes]
    recalls = {at: each.figures.get("recall", Estimate()) for at, each in enumerate(model.classes)}
    missed = [at for at, each in recalls.items() if each.value is not None and each.value < 1]
    if not missed:
        return None
    judged = [at for at in missed if (recalls[at].n or 0) >= _FEWEST_OF_A_CLASS] or missed
    at = min(judged, key=lambda at: (recalls[at].value, -(recalls[at].n or 0)))
    mistakes = (c for c in model.confusion if c.actual == at and c.predicted not in (at, None))
    if (cell := next(mistakes, None)) is None or cell.predicted is None:
        return WeakestClass(names[at], recalls[at], None, 0)
    return WeakestClass(names[at], recalls[at], names[cell.predicted], cell.share)


def _origin(results: Results) -> Origin:
    info = results.models[0].info
    if info.origin == "given":
        if len(info.score_columns) > 1:
            return "class_scores"
        return "scores" if info.score_kind else "labels"
    if info.origin == "trained" and results.split.method == "folds":
        return "folds"
    if info.origin == "saved" or not results.split.train:
        return "saved"
    return "table" if results.split.method == "table" else "split"


def _rivals(results: Results) -> Rivals | None:
    others = results.models[1:]
    if len(others) == 1 and (comparison := others[0].comparison):
        if comparison.inverted:
            return "inverted"
        if comparison.conclusion:
            return "one"
    return "listed" if others else None


def _callout(results: Results) -> Callout | None:
    test = results.models[0].test
    if results.is_risk_model:
        return "risks"
    if results.data.is_binary and "recall" in test:
        return "rates"
    keys: tuple[Callout, ...] = ("accuracy", "roc_auc")
    return next((key for key in keys if test.get(key, Estimate()).value is not None), None)


def _gauge(estimate: Estimate, no_skill: float | None) -> dict[str, float]:
    marks = {"value": estimate.value, "low": estimate.low, "high": estimate.high, "guess": no_skill}
    gauge = {name: 100 * at for name, at in marks.items() if at is not None and 0 <= at <= 1}
    return gauge if gauge.keys() >= {"value", "low", "high"} else {}
