"""Checks of the slices that were asked for: their performance, and their probabilities."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.checks.calibration import RATIO, has_wrong_slope, rarer_class, seen_and_expected
from reportgen.checks.check import (
    ONE_CLASS,
    BySlice,
    Found,
    Inconclusive,
    NotRun,
    Outcome,
    check,
    label,
    shown,
    shown_change,
)
from reportgen.checks.development import AUC_FALL, is_case_mix
from reportgen.results.audit import Results
from reportgen.results.probes import Gap, Slice, SliceCalibration
from reportgen.results.review import Parts
from reportgen.stats.glossary import describe
from reportgen.stats.intervals import ENOUGH_OF_A_CLASS, difference, p_of, reach
from reportgen.stats.tolerance import LEVEL, Tolerance, Weighed, together
from reportgen.wording.numbers import counted, number
from reportgen.wording.prose import upper_first

RATE_GAP = 0.1
TOLERANCES = {
    "roc_auc": AUC_FALL,
    "accuracy": Tolerance(0, low=-RATE_GAP),
    "recall": Tolerance(0, low=-RATE_GAP),
    "fpr": Tolerance(0, high=RATE_GAP),
}
NO_SLICES = NotRun("no slice column was given")


@dataclass(frozen=True)
class _Judged:
    where: str
    part: Slice
    weighed: Weighed


@check(
    f"Does every slice keep up with the rest, to within {-AUC_FALL.low} in AUC "
    f"or {100 * RATE_GAP:g} points in a rate?",
    "gaps between slices",
)
def slice_gap(results: Results) -> Outcome | BySlice:
    if not results.models[0].slices:
        return NO_SLICES
    if max(results.test_shares) == 1:
        return ONE_CLASS
    slices = list(_compared(results))
    if not slices:
        return NotRun("no slice column has two slices to compare")
    gaps = {id(part): _gaps(part, results) for _, part in slices}
    tests = sum(map(len, gaps.values()))
    weighed = {
        id(gap): TOLERANCES[gap.metric].weigh(gap.difference, tests)
        for own in gaps.values()
        for gap in own
    }
    judged = [
        _Judged(
            where,
            part,
            together([weighed[id(gap)] for gap in gaps[id(part)]] or [Weighed("inconclusive")]),
        )
        for where, part in slices
    ]
    found = [
        (each, gap)
        for each in judged
        for gap in gaps[id(each.part)]
        if weighed[id(gap)].status == "found"
    ]
    if found:
        return BySlice(_gap_found(found, results), _parts(judged))
    unsettled = [
        (each, gap)
        for each in judged
        for gap in gaps[id(each.part)]
        if weighed[id(gap)].status != "passed"
    ]
    example = "too small to compare"
    if unsettled:
        each, gap = max(unsettled, key=lambda pair: _shortfall(pair[1]))
        size = shown_change(results, gap.metric, gap.difference)
        example = f"where {each.where}, {label(results, gap.metric)} differs by {size}"
    return BySlice(_open(judged, example), _parts(judged))


@check(
    f"Is observed/expected within {RATIO.low} to {RATIO.high} in every slice?",
    "calibration by slice",
)
def slice_miscalibration(results: Results) -> Outcome | BySlice:
    model = results.models[0]
    if not model.slices:
        return NO_SLICES
    if model.calibration is None or not results.data.is_binary:
        return NotRun("it needs the probabilities of two classes")
    if max(results.test_shares) == 1:
        return ONE_CLASS
    slices = [
        (where, part, part.calibration) for where, part in _compared(results) if part.calibration
    ]
    if not slices:
        return NotRun("no slice column has two slices to compare")
    is_tilted = has_wrong_slope(results)
    judged = [
        _Judged(where, part, _weigh_ratio(part, own, len(slices), is_tilted))
        for where, part, own in slices
    ]
    status = together(each.weighed for each in judged).status
    alike = [each for each in judged if each.weighed.status == status]
    # The lower end of the distance from 1, so that a tiny slice does not lead.
    worst = max(alike, key=lambda each: _off_by(each.part.calibration))
    own = worst.part.calibration
    assert own
    size = shown(results, "observed_expected", own.ratio)
    if status != "found":
        return BySlice(
            _open(judged, f"where {worst.where}, observed/expected is {size}"), _parts(judged)
        )

    position = rarer_class(results)
    counts = seen_and_expected(
        results, worst.part.in_use, position, results.data.classes[position].name
    )
    rest = number(own.rest and own.rest.value, "ratio", [own.ratio])
    message = f"There, {counts}: a ratio of {size}, against {rest} in the other rows."
    if alike[1:]:
        message += f" They are also off in {counted(len(alike) - 1, 'more slice')}."
    too_low = ((own.ratio.value or 0) > 1) == bool(position)
    return BySlice(
        Found(
            "warning",
            f"The probabilities are too {'low' if too_low else 'high'} where {worst.where}",
            upper_first(message),
            "Do not read the scores as risks there. Check that slice's inputs and labels, then "
            "recalibrate it apart or give the model what sets it apart.",
            {
                "observed_expected": own.ratio.value or 0.0,
                "others": (own.rest and own.rest.value) or 0.0,
            },
        ),
        _parts(judged),
    )


def _compared(results: Results) -> Iterator[tuple[str, Slice]]:
    for slicing in results.models[0].slices:
        if len(slicing.shown) > 1:
            yield from ((f"{slicing.column} is {part.value}", part) for part in slicing.shown)


def _parts(judged: list[_Judged]) -> Parts:
    counts = Counter(each.weighed.status for each in judged)
    return Parts(
        passed=counts["passed"], found=counts["found"], inconclusive=counts["inconclusive"]
    )


def _open(judged: list[_Judged], example: str) -> Inconclusive | None:
    unsettled = [each.weighed for each in judged if each.weighed.status != "passed"]
    if not unsettled:
        return None
    # The smallest slice would decide, and often by a number out of all reach.
    times = sorted(each.times or math.inf for each in unsettled)[(len(unsettled) - 1) // 2]
    reason = f"{len(unsettled):,} of {counted(len(judged), 'slice')} {'are' if unsettled[1:] else 'is'} open"
    return Inconclusive(f"{reason}: {example}", times)


def _weigh_ratio(part: Slice, own: SliceCalibration, tests: int, is_tilted: bool) -> Weighed:
    """Found only if it is off against both 1 and the other rows. Else it is the whole that is off."""
    weighed = RATIO.weigh(own.ratio, tests)
    if weighed.status != "found":
        return weighed
    if own.rest is None or not _is_off_for_sure(part, tests):
        return Weighed("inconclusive", 2)
    gap, value = difference(own.ratio, own.rest), own.ratio.value or 0.0
    stands_out = (
        not RATIO.holds(value / (own.rest.value or 1e-9))
        and ((gap.value or 0) > 0) == (value > 1)
        and p_of(gap) * tests < LEVEL
    )
    # A trend across grades is the slope's doing, and is reported as that.
    is_trend = (
        is_tilted and own.recalibrated and RATIO.weigh(own.recalibrated, tests).status != "found"
    )
    return weighed if stands_out and not is_trend else Weighed("inconclusive")


def _is_off_for_sure(part: Slice, tests: int) -> bool:
    """With few cases, an interval's reach says too little of the far tail, and an exact test does."""
    test, rate = part.figures.get("jeffreys_p"), part.figures["observed_rate"].value or 0.0
    if test is None or test.value is None or min(rate, 1 - rate) * part.rows >= ENOUGH_OF_A_CLASS:
        return True
    return 2 * min(test.value, 1 - test.value) * tests < LEVEL


def _off_by(own: SliceCalibration | None) -> float:
    if own is None or own.ratio.low is None or own.ratio.high is None:
        return -math.inf
    return max(own.ratio.low, 1 / max(own.ratio.high, 1e-9))


def _gaps(part: Slice, results: Results) -> list[Gap]:
    """A risk model's rates rest on a threshold that nobody chose."""
    return [gap for gap in part.gaps if gap.metric == "roc_auc" or not results.is_risk_model]


def _shortfall(gap: Gap) -> float:
    """In tolerances."""
    tolerance = TOLERANCES[gap.metric]
    return (gap.difference.value or 0.0) / (
        tolerance.high if gap.metric == "fpr" else tolerance.low
    )


def _gap_found(found: list[tuple[_Judged, Gap]], results: Results) -> Found:
    ranked = [(_is_defect(each.part, gap, results), each, gap) for each, gap in found]
    defect, worst, gap = max(ranked, key=lambda each: (each[0], _shortfall(each[2])))
    others = len({each.where for own, each, _ in ranked if own == defect}) - 1
    estimate, where, info = (
        worst.part.in_use[gap.metric],
        worst.where,
        describe(results, gap.metric),
    )
    several = any(
        len(each.shown) > 2 and worst.part in each.shown for each in results.models[0].slices
    )
    fitted = "cross-fitted " * (results.models[0].is_cross_fitted and info.needs == "labels")
    message = (
        f"Its {fitted}{label(results, gap.metric)} there is {shown(results, gap.metric, estimate)}, "
        f"against {number(gap.rest, info.unit, [estimate])} "
        f"{'on average in the other slices' if several else 'in the other slice'}."
    )
    if others:
        message += f" There is such a gap in {counted(others, 'more slice')}."
    title = f"The model does worse where {where}"
    if gap.metric == "roc_auc":
        title = f"The scores tell the classes apart less well where {where}"
        implied = (
            number(worst.part.in_use["implied_auc"].value, like=[estimate])
            if gap.implied is not None
            else None
        )
        if implied is None:
            message += (
                " The model may be at fault there, or the slice may only be harder: even a sound "
                "model has a lower AUC where cases are more alike."
            )
        elif defect:
            message += f" Its probabilities imply {implied} there, so the mix of cases does not explain the gap."
        else:
            title = f"ROC AUC is lower where {where}, as the cases are more alike"
            message += f" Its probabilities imply {implied} there, so a sound model would show the gap too."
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
