"""Set recomputed results among the earlier runs that the report was judged against.

What the report says of those runs is taken on trust. What it says of its own run is not.
"""

from reportgen.gates.baseline import compared_with
from reportgen.gates.verdict import conclude
from reportgen.results.audit import Results
from reportgen.results.baseline import Baseline, Change
from reportgen.store.runs import in_brief


def judged_as(stored: Results, measured: Results) -> Results:
    baseline, history = stored.baseline, stored.history
    if baseline is not None and baseline.changes:
        baseline = baseline.model_copy(update={"changes": _changes(measured, baseline)})
    taken = {"about": stored.about, "baseline": baseline, "history": history}
    results = conclude(measured.model_copy(update=taken))
    if history is None:
        return results
    trend = (*history.trend[:-1], in_brief(results, history.run))
    return results.model_copy(update={"history": history.model_copy(update={"trend": trend})})


def _changes(measured: Results, baseline: Baseline) -> tuple[Change, ...]:
    """Against a stand-in for the baseline, with its metrics and its overlap with these rows."""
    own = measured.fingerprint
    fingerprint = {
        "independent": None,
        "identical": own,
        "same_rows": own and own.model_copy(update={"predictions": ""}),
    }[baseline.overlap]
    before = {change.metric: change.before for change in baseline.changes}
    model = measured.models[0].model_copy(update={"test": before})
    earlier = measured.model_copy(update={"models": (model,), "fingerprint": fingerprint})
    compared = compared_with(measured, earlier).baseline
    return () if compared is None else compared.changes
