"""Each class against the rest, or the weakest of very many."""

from typing import NamedTuple

from reportgen.documents.tables import present
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate, Estimates

_KEYS = ("recall", "precision", "f1", "specificity", "roc_auc")
_OF_PROBABILITIES = ("observed_expected", "calibration_slope")


class ClassesView(NamedTuple):
    extremes: list[tuple[Estimate, list[str]]]
    """The lowest recall and, if it differs, the highest, with the classes that have each."""
    never_predicted: list[str]
    absent: list[str]
    keys: list[str]
    shown: list[int]
    rows: list[Estimates]
    is_cut: bool


def view(results: Results) -> ClassesView:
    classes, names = results.models[0].classes, [each.name for each in results.data.classes]
    rows = [each.figures for each in classes]
    recalls = [row.get("recall", Estimate()) for row in rows]
    defined = [at for at, recall in enumerate(recalls) if recall.value is not None]
    ranked = sorted(defined, key=lambda at: (recalls[at].value, -(recalls[at].n or 0)))
    ends = {recalls[at].value: recalls[at] for at in (ranked[0], ranked[-1])} if ranked[1:] else {}
    is_cut = len(classes) > 30
    shown = ranked[:20] if is_cut else list(range(len(classes)))
    return ClassesView(
        extremes=[(ends[v], [names[at] for at in ranked if recalls[at].value == v]) for v in ends],
        never_predicted=[names[at] for at in ranked if rows[at]["precision"].value is None],
        absent=[name for name, each in zip(names, classes, strict=True) if not each.rows],
        keys=present((*_KEYS, *_OF_PROBABILITIES), rows),
        shown=shown,
        rows=[rows[at] for at in shown],
        is_cut=is_cut,
    )
