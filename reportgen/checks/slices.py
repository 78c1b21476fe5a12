"""Checks of whom the model fails."""

from collections.abc import Iterator

from reportgen.checks.check import (
    LEVEL,
    NO_FEATURES,
    Found,
    NotRun,
    Outcome,
    check,
    label,
    pass_if_enough,
    shown,
)
from reportgen.results.audit import Results
from reportgen.results.probes import Gap, Slice
from reportgen.stats.glossary import describe
from reportgen.stats.intervals import reach
from reportgen.wording.numbers import counted, number, percent, value

MATTERS = {"roc_auc": 0.05, "accuracy": 0.1, "recall": 0.1, "fpr": 0.1}


@check(
    f"Does every slice keep up with the rest, to within chance, {MATTERS['roc_auc']} in AUC "
    f"or {100 * MATTERS['recall']:g} points in a rate?"
)
def slice_gap(results: Results) -> Outcome:
    slicings = results.models[0].slices
    if not slicings:
        return NotRun("no slice column was given")
    if not any(part.gaps for slicing in slicings for part in slicing.shown):
        return NotRun("the slices are too few or too small to compare")
    found = [
        (_is_defect(part, gap, results), _shortfall(gap) / MATTERS[gap.metric], where, part, gap)
        for slicing in slicings
        for part in slicing.shown
        for where in [f"{slicing.column} is {part.value}"]
        for gap in _worse(part)
    ]
    if not found:
        return pass_if_enough(results)
    defect, _, where, part, gap = max(found, key=lambda each: each[:2])
    others = len({each[2] for each in found if each[0] == defect}) - 1
    estimate = part.figures[gap.metric]
    several = any(len(each.shown) > 2 and part in each.shown for each in slicings)
    rest = number(gap.rest, describe(results, gap.metric).unit, [estimate])
    message = (
        f"Its {label(results, gap.metric)} there is {shown(results, gap.metric, estimate)}, "
        f"against {rest} {'on average in the other slices' if several else 'in the other slice'}."
    )
    if others:
        message += f" There is such a gap in {counted(others, 'more slice')}."
    title = f"The model does worse where {where}"
    if gap.metric == "roc_auc":
        title = f"The scores tell the classes apart less well where {where}"
        message += (
            " The model may be at fault there, or the slice may only be harder: even a sound "
            "model has a lower AUC where cases are more alike."
        )
    elif not defect:
        title = f"Error rates differ where {where}"
        message += " That can follow from the slices' different mix of cases."
    return Found(
        "warning" if defect else "note",
        title,
        message,
        "Look at that slice's data, and decide whether the gap is acceptable for those it affects.",
        {gap.metric: estimate.value or 0.0, "others": gap.rest, "p": gap.adjusted_p},
    )


@check("Is there a segment where the model fails more than it expects to?")
def weak_segment(results: Results) -> Outcome:
    if (search := results.probes.segments) is None:
        if not results.data.features:
            return NO_FEATURES
        if results.models[0].operating_point is None:
            return NotRun("there is no threshold")
        return NotRun("there are too few test rows, or no feature that a rule could use")
    if not search.confirmed:
        return None
    worst = max(search.confirmed, key=lambda s: s.share * ((s.error.value or 0) - s.expected_error))
    known = search.against == "probabilities"
    expected = percent(worst.expected_error)
    return Found(
        "warning" if known else "note",
        f"The model {'fails' if known else 'errs more'} where {worst.rule}",
        f"That is about {percent(worst.share)} of the test rows. "
        f"It gets {value(worst.error, 'percent')} "
        + (
            f"of them wrong, where its own probabilities imply {expected}."
            if known
            else f"of them wrong, against {expected} of the rest. Without probabilities, the audit "
            "cannot tell whether they are merely harder."
        )
        + " Rows that played no part in finding the segment confirmed it."
        + (" A value is withheld because it could be an id." if worst.withheld else ""),
        "Check those rows' labels and features. The model may lack an interaction, or such rows "
        "may have changed since it was trained.",
        {"share": worst.share, "error": worst.error.value or 0.0, "expected": worst.expected_error},
    )


def _shortfall(gap: Gap) -> float:
    return (gap.difference.value or 0.0) * (1 if gap.metric == "fpr" else -1)


def _worse(part: Slice) -> Iterator[Gap]:
    for gap in part.gaps:
        # The p-value is two-sided, and only one side can be a finding.
        if gap.adjusted_p / 2 < LEVEL and _shortfall(gap) >= MATTERS[gap.metric]:
            yield gap


def _is_defect(part: Slice, gap: Gap, results: Results) -> bool:
    """Whether the gap is more than a shift of errors from one class to the other.

    A sound model flags more in a riskier slice, which raises its recall and its false positive
    rate together. That is a defect only if the probabilities are also wrong there.
    """
    if gap.metric == "roc_auc":
        return True
    if gap.metric == "accuracy":
        return "roc_auc" not in part.figures
    ratio, overall = (f.get("observed_expected") for f in (part.figures, results.models[0].test))
    if ratio is not None and ratio.low is not None and overall is not None and overall.value:
        here, below, above = reach(ratio)
        if gap.metric == "recall":
            return here > 1.25 * overall.value and here - 1.5 * below > overall.value
        return here < 0.8 * overall.value and here + 1.5 * above < overall.value
    rates = [_shortfall(each) for each in part.gaps if each.metric in ("recall", "fpr")]
    return "roc_auc" not in part.figures and sum(rates) >= 0.15
