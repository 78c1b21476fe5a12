"""Page one: its opening sentences, its callout and its headline metrics."""

from typing import Literal, NamedTuple

from reportgen.results.audit import Results
from reportgen.results.data import Source
from reportgen.results.estimate import Estimate

Origin = Literal["class_scores", "scores", "labels", "saved", "table", "split"]
Rivals = Literal["inverted", "one", "listed"]
Callout = Literal["rates", "accuracy", "roc_auc"]


class Headline(NamedTuple):
    key: str
    no_skill: float | None
    gauge: dict[str, float]
    """The marks on a scale from 0 to 100; none unless the interval lies on it."""


class SummaryView(NamedTuple):
    origin: Origin
    tables: list[Source]
    rivals: Rivals | None
    better: int | None
    """How many rivals are clearly better; None unless each has a conclusion."""
    callout: Callout | None
    unanswered: float
    headline: list[Headline]
    precision_in_use: Estimate | None


def view(results: Results) -> SummaryView:
    model, *others = results.models
    conclusions = [other.comparison and other.comparison.conclusion for other in others]
    coverage = model.test.get("coverage", Estimate()).value
    in_use = (model.at_prevalence or {}).items()
    precisions = (e for key, e in in_use if key.startswith("precision") and e.value is not None)
    return SummaryView(
        origin=_origin(results),
        tables=[source for source in results.data.sources if source.role == "data"],
        rivals=_rivals(results),
        better=conclusions.count("better") if all(conclusions) else None,
        callout=_callout(results),
        unanswered=0 if coverage is None else 1 - coverage,
        headline=[
            _headline(key, model.test[key], model.no_skill.get(key))
            for key in results.headline
            if key in model.test
        ],
        precision_in_use=next(precisions, None),
    )


def _origin(results: Results) -> Origin:
    info = results.models[0].info
    if info.origin == "given":
        if len(info.score_columns) > 1:
            return "class_scores"
        return "scores" if info.score_kind else "labels"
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
    if results.data.is_binary and "recall" in test:
        return "rates"
    keys: tuple[Callout, ...] = ("accuracy", "roc_auc")
    return next((key for key in keys if test.get(key, Estimate()).value is not None), None)


def _headline(key: str, estimate: Estimate, no_skill: float | None) -> Headline:
    marks = {"value": estimate.value, "low": estimate.low, "high": estimate.high, "guess": no_skill}
    gauge = {name: 100 * at for name, at in marks.items() if at is not None and 0 <= at <= 1}
    return Headline(key, no_skill, gauge if gauge.keys() >= {"value", "low", "high"} else {})
