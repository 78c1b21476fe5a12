"""The models and the interval methods, grouped for the methods."""

from typing import NamedTuple

from reportgen.results.audit import Results
from reportgen.results.estimate import DIFFERENCE
from reportgen.results.model import ModelInfo


class MethodsView(NamedTuple):
    score_columns: dict[str, list[str]]
    """Of the given models, by how their scores are read."""
    label_columns: list[str]
    made: list[ModelInfo]
    """Trained here, or saved."""
    intervals: dict[str, list[str]]
    """The metrics by method, without those that only a rival has."""


def view(results: Results) -> MethodsView:
    model, *others = results.models
    given = [each.info for each in results.models if each.info.origin == "given"]
    scores: dict[str, list[str]] = {}
    for info in given:
        if info.score_kind:
            scores.setdefault(info.score_kind, []).extend(info.score_columns)
    theirs = {key for other in others for key in other.test} - model.test.keys()
    intervals: dict[str, list[str]] = {}
    for key, method in results.interval_methods.items():
        if method and key not in theirs and not key.endswith(DIFFERENCE):
            intervals.setdefault(method, []).append(key)
    return MethodsView(
        score_columns=dict(sorted(scores.items())),
        label_columns=[info.label_column for info in given if info.label_column],
        made=[each.info for each in results.models if each.info.origin != "given"],
        intervals=dict(sorted(intervals.items())),
    )
