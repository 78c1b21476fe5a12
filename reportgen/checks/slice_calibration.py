"""Whether the probabilities hold in every slice: a back-test, if the slices are rating grades."""

import math

from reportgen.checks.calibration import (
    NEEDS,
    RATIO,
    has_wrong_level,
    has_wrong_slope,
    in_use,
    rarer_class,
    seen_and_expected,
)
from reportgen.checks.check import NEARLY_FOUND, BySlice, Found, NotRun, check, shown
from reportgen.checks.slices import by_slice, compared_slices
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate
from reportgen.results.probes import Slice, SliceCalibration
from reportgen.stats.intervals import ENOUGH_OF_A_CLASS, difference
from reportgen.stats.tolerance import LEVEL, Tolerance, Weighed, together
from reportgen.wording.numbers import counted, number

_EXACT = Tolerance(1, 1, 1, of_counts=True)


@check(
    f"Is observed/expected within {RATIO.low} to {RATIO.high} in every slice?",
    "calibration by slice",
)
def slice_miscalibration(results: Results) -> NotRun | BySlice:
    if isinstance(named := compared_slices(results), NotRun):
        return named
    slices = [(where, part, part.calibration) for where, part in named if part.calibration]
    if not slices:
        return NotRun("it needs the probabilities of two classes")
    tests, is_tilted, is_shifted = len(slices), has_wrong_slope(results), has_wrong_level(results)
    # A fault of the whole runs across grades as a trend, and is reported once, for the whole.
    mended = [own.recalibrated for _, _, own in slices]
    is_one_shift = is_shifted and all(_is_mended(each, _EXACT, tests) for each in mended)
    weighed = [
        _weigh(part, own, tests, is_one_shift or (is_tilted and _is_mended(after, RATIO, tests)))
        for (_, part, own), after in zip(slices, mended, strict=True)
    ]
    status = together(weighed).status
    if status == "inconclusive" and (is_tilted or is_shifted):
        return by_slice(
            [Weighed(each.status) for each in weighed],
            "the probabilities are off as a whole, and no slice is shown to stand out",
        )
    alike = [each for each, own in zip(slices, weighed, strict=True) if own.status == status]
    where, part, own = max(alike, key=lambda each: _surely_off_by(each[2].ratio))
    size = shown(results, "observed_expected", own.ratio)
    if status != "found":
        reason = f"where {where}, observed/expected is {size}; {NEEDS}"
        return by_slice(weighed, in_use(results) + reason)

    position, ratio, rest = rarer_class(results), own.ratio.value, (own.rest or Estimate()).value
    counts = seen_and_expected(results, part.in_use, position, results.data.classes[position].name)
    message = f"There, {in_use(results)}{counts}."
    if ratio is not None:
        others = number(rest, "ratio", [own.ratio])
        message += f" That is a ratio of {size}, against {others} in the other rows."

    def side_of(each: SliceCalibration) -> str:
        exceeds = each.ratio.value is None or each.ratio.value > 1
        return "low" if exceeds == bool(position) else "high"

    side, rest_found = side_of(own), [each for each in alike if each[2] is not own]
    for there, _, each in rest_found[:1]:
        message += f" They are too {side_of(each)} where {there}"
        more = counted(len(rest_found) - 1, "more slice")
        message += f", and off in {more}." if rest_found[1:] else "."
    finding = Found(
        "warning",
        f"The probabilities are too {side} where {where}",
        message,
        "Do not read the scores as risks there. Check that slice's inputs and labels, then "
        "recalibrate it apart or refit the model.",
        {} if ratio is None or rest is None else {"observed_expected": ratio, "others": rest},
    )
    return by_slice(weighed, finding)


def _is_mended(recalibrated: Estimate | None, tolerance: Tolerance, tests: int) -> bool:
    return recalibrated is not None and tolerance.weigh(recalibrated, tests).status != "found"


def _weigh(part: Slice, own: SliceCalibration, tests: int, is_trend: bool) -> Weighed:
    """Found only if it is off against both 1 and the other rows, or else the whole is off."""
    if own.ratio.value is None:
        # Its probabilities rule the class out, which a few cases of it disprove.
        return Weighed("found" if not part.too_small else "inconclusive")
    weighed = RATIO.weigh(own.ratio, tests)
    if weighed.status != "found":
        return weighed
    if own.rest is None or not _is_off_for_sure(part, tests):
        return Weighed("inconclusive", NEARLY_FOUND)
    gap = difference(own.ratio, own.rest)
    is_apart = not RATIO.holds(own.ratio.value / (own.rest.value or 1e-9))
    if is_trend or not is_apart or ((gap.value or 0) > 0) != (own.ratio.value > 1):
        return Weighed("inconclusive")
    return Tolerance(0, 0, 0).weigh(gap, tests)


def _is_off_for_sure(part: Slice, tests: int) -> bool:
    """With few cases an interval says too little of the far tail, so Jeffreys' test decides."""
    test, rate = part.figures.get("jeffreys_p"), part.figures["observed_rate"].value or 0.0
    if test is None or test.value is None or min(rate, 1 - rate) * part.rows >= ENOUGH_OF_A_CLASS:
        return True
    return 2 * min(test.value, 1 - test.value) * tests < LEVEL


def _surely_off_by(ratio: Estimate) -> float:
    """By the nearer end of the interval, so that a tiny slice does not lead."""
    if ratio.low is None or ratio.high is None:
        return -math.inf
    return max(ratio.low, 1 / max(ratio.high, 1e-9))
