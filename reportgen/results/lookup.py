"""Find a metric that the results already hold, from the name that a gate gives it."""

from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate, Estimates

PARITY = ("demographic_parity_ratio", "equalized_odds_difference")
AT_PREVALENCE = "_at_prevalence"


def base_metric(key: str) -> str:
    """The glossary's key for a metric that may be restated for another prevalence."""
    return key.removesuffix(AT_PREVALENCE)


def held_figure(
    results: Results, key: str, cv: bool, threshold: float | None, where: str
) -> Estimate | None:
    """Of the model under audit. `where` is a key of `Readings`."""
    model = results.models[0]
    if key != base_metric(key):
        return (model.at_prevalence or {}).get(base_metric(key))
    if cv:
        return model.cv.mean.get(key) if model.cv and threshold is None else None
    if threshold is not None:
        rows = (row for row in model.thresholds if row.threshold == threshold and not where)
        return next((row.figures.get(key) for row in rows), None)
    return (_part(results, where) if where else model.test).get(key)


def _part(results: Results, where: str) -> Estimates:
    model = results.models[0]
    for slicing in model.slices:
        if where == slicing.column:
            return slicing.figures
        value = where.removeprefix(f"{slicing.column}=")
        for part in slicing.slices if value != where else ():
            if part.value == value:
                return part.figures
    classes = zip(results.data.classes, model.classes, strict=False)
    return next((own.figures for each, own in classes if where == f"class={each.label}"), {})
