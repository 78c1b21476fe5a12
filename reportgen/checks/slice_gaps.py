"""Whether the model does worse in a slice than in the others."""

from typing import NamedTuple

from reportgen.checks.check import (
    BySlice,
    Found,
    NotRun,
    check,
    label,
    shown,
    shown_change,
    shown_gap,
)
from reportgen.checks.development import AUC_FALL, by_case_mix, is_case_mix
from reportgen.checks.slices import by_slice, compared_slices
from reportgen.results.audit import Results
from reportgen.results.probes import Gap, Slice
from reportgen.stats.glossary import describe
from reportgen.stats.intervals import reach, with_interval
from reportgen.stats.tolerance import Tolerance, Weighed, together
from reportgen.wording.numbers import counted, number

RATE_GAP = 0.1
TOLERANCES = {
    "roc_auc": AUC_FALL,
    "accuracy": Tolerance(0, low=-RATE_GAP),
    "recall": Tolerance(0, low=-RATE_GAP),
    "fpr": Tolerance(0, high=RATE_GAP),
}


class _Doubt(NamedTuple):
    where: str
    part: Slice
    gap: Gap
    weighed: Weighed


@check(
    f"Does every slice keep up with the rest, to within {-AUC_FALL.low} in AUC "
    f"or {100 * RATE_GAP:g} points in a rate?",
    "gaps between slices",
)
def slice_gap(results: Results) -> NotRun | BySlice:
    if isinstance(slices := compared_slices(results), NotRun):
        return slices
    # A risk model's rates rest on a threshold that nobody chose.
    gaps = [
        [gap for gap in part.gaps if gap.metric == "roc_auc" or not results.is_risk_model]
        for _, part in slices
    ]
    tests, statuses, doubts = sum(map(len, gaps)), [], []
    for (where, part), own in zip(slices, gaps, strict=True):
        weighed = [TOLERANCES[gap.metric].weigh(gap.difference, tests) for gap in own]
        statuses.append(together(weighed) if weighed else _too_small(part))
        pairs = zip(own, weighed, strict=True)
        doubts += [_Doubt(where, part, gap, each) for gap, each in pairs if each.status != "passed"]
    if found := [each for each in doubts if each.weighed.status == "found"]:
        return by_slice(statuses, _finding(found, results))
    if not doubts:
        return by_slice(statuses, "there are too few rows of a class to compare")
    where, _, gap, _ = max(doubts, key=lambda each: _shortfall(each.gap))
    size = shown_change(results, gap.metric, gap.difference)
    limit = shown_gap(results, gap.metric, -AUC_FALL.low if gap.metric == "roc_auc" else RATE_GAP)
    return by_slice(
        statuses,
        f"where {where}, {label(results, gap.metric)} differs from the others' by {size}; a pass "
        f"rules out that it is {limit} worse",
    )


def _too_small(part: Slice) -> Weighed:
    """It has no gap yet, so the width of its own interval tells how many rows it needs."""
    for key, tolerance in TOLERANCES.items():
        if (own := part.figures.get(key)) and own.low is not None:
            _, below, above = reach(own)
            level = with_interval(0, (-below, above), 0)
            return Weighed("inconclusive", tolerance.weigh(level).times)
    return Weighed("inconclusive")


def _shortfall(gap: Gap) -> float:
    """In tolerances."""
    tolerance = TOLERANCES[gap.metric]
    return (gap.difference.value or 0) / (tolerance.high if gap.metric == "fpr" else tolerance.low)


def _finding(found: list[_Doubt], results: Results) -> Found:
    defects = [each for each in found if _is_defect(each.part, each.gap, results)]
    where, part, gap, _ = max(defects or found, key=lambda each: _shortfall(each.gap))
    model, estimate, info = (
        results.models[0],
        part.figures[gap.metric],
        describe(results, gap.metric),
    )
    name = "cross-fitted " * (model.is_cross_fitted and info.needs == "labels")
    several = any(len(each.shown) > 2 and part in each.shown for each in model.slices)
    message = (
        f"Its {name}{label(results, gap.metric)} there is {shown(results, gap.metric, estimate)}, "
        f"against {number(gap.rest, info.unit, [estimate])} "
        f"{'on average in the other slices' if several else 'in the other slice'}."
    )
    if others := len({each.where for each in defects or found}) - 1:
        message += f" {counted(others, 'more slice has', 'more slices have')} a gap too."
    title = f"The model does worse where {where}"
    if gap.metric == "roc_auc":
        title = f"The scores tell the classes apart less well where {where}"
        if gap.implied is None:
            message += (
                " The model may be at fault there, or the slice may only be harder: even a sound "
                "model has a lower AUC where cases are more alike."
            )
        else:
            implied = number(part.in_use["implied_auc"].value, like=[estimate])
            message += f" Its probabilities imply {implied}. " + (
                "So the mix of cases does not account for the gap."
                if defects
                else by_case_mix(gap.difference, gap.implied)
            )
        if not defects:
            title = f"ROC AUC is lower where {where}, as the cases look more alike"
    elif not defects:
        errs = {"recall": "misses more cases", "fpr": "raises more false alarms"}
        title = f"The model {errs.get(gap.metric, 'errs more')} where {where}"
        message += " That can follow from a different mix of cases."
    return Found(
        "warning" if defects else "note",
        title,
        message,
        "Look at that slice's data, and decide whether the gap is acceptable for those it affects.",
        {gap.metric: estimate.value or 0.0, "others": gap.rest, "p": gap.adjusted_p},
    )


def _is_defect(part: Slice, gap: Gap, results: Results) -> bool:
    """Whether the gap is more than a shift of errors from one class to the other.

    A sound model flags more in a riskier slice, which raises its recall and its false positive
    rate together. That is a defect only if the probabilities are also wrong there.
    """
    if gap.metric == "roc_auc":
        return not is_case_mix(gap.difference, gap.implied)
    if gap.metric == "accuracy":
        return "roc_auc" not in part.figures
    ratio, overall = (f.get("observed_expected") for f in (part.in_use, results.models[0].in_use))
    if ratio is not None and ratio.low is not None and overall is not None and overall.value:
        here, below, above = reach(ratio)
        if gap.metric == "recall":
            return here > 1.25 * overall.value and here - 1.5 * below > overall.value
        return here < 0.8 * overall.value and here + 1.5 * above < overall.value
    rates = [_shortfall(each) for each in part.gaps if each.metric in ("recall", "fpr")]
    return "roc_auc" not in part.figures and sum(rates) >= 1.5
