"""Whether the probabilities hold in every slice: a back-test, if the slices are rating grades."""

import math

from reportgen.checks.calibration import RATIO, has_wrong_slope, rarer_class, seen_and_expected
from reportgen.checks.check import BySlice, Found, NotRun, check, shown
from reportgen.checks.slices import by_slice, compared_slices
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate
from reportgen.results.probes import Slice, SliceCalibration
from reportgen.stats.intervals import ENOUGH_OF_A_CLASS, difference, p_of
from reportgen.stats.tolerance import LEVEL, Weighed, together
from reportgen.wording.numbers import counted, number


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
    is_tilted = has_wrong_slope(results)
    weighed = [_weigh(part, own, len(slices), is_tilted) for _, part, own in slices]
    status = together(weighed).status
    alike = [each for each, own in zip(slices, weighed, strict=True) if own.status == status]
    where, part, own = max(alike, key=lambda each: _surely_off_by(each[2].ratio))
    size = shown(results, "observed_expected", own.ratio)
    if status != "found":
        return by_slice(weighed, f"where {where}, observed/expected is {size}")

    position, ratio, rest = rarer_class(results), own.ratio.value, (own.rest or Estimate()).value
    counts = seen_and_expected(results, part.in_use, position, results.data.classes[position].name)
    message = f"There, {counts}."
    if ratio is not None:
        others = number(rest, "ratio", [own.ratio])
        message += f" That is a ratio of {size}, against {others} in the other rows."
    if alike[1:]:
        message += f" They are also off in {counted(len(alike) - 1, 'more slice')}."
    side = "low" if (ratio is None or ratio > 1) == bool(position) else "high"
    finding = Found(
        "warning",
        f"The probabilities are too {side} where {where}",
        message,
        "Do not read the scores as risks there. Check that slice's inputs and labels, then "
        "recalibrate it apart or give the model what sets it apart.",
        {} if ratio is None or rest is None else {"observed_expected": ratio, "others": rest},
    )
    return by_slice(weighed, finding)


def _weigh(part: Slice, own: SliceCalibration, tests: int, is_tilted: bool) -> Weighed:
    """Found only if it is off against both 1 and the other rows, or else the whole is off."""
    if own.ratio.value is None:
        # Its probabilities rule the class out, which a few cases of it disprove.
        return Weighed("found" if not part.too_small else "inconclusive")
    weighed = RATIO.weigh(own.ratio, tests)
    if weighed.status != "found":
        return weighed
    if own.rest is None or not _is_off_for_sure(part, tests):
        return Weighed("inconclusive", 2)
    gap = difference(own.ratio, own.rest)
    stands_out = (
        not RATIO.holds(own.ratio.value / (own.rest.value or 1e-9))
        and ((gap.value or 0) > 0) == (own.ratio.value > 1)
        and p_of(gap) * tests < LEVEL
    )
    # A trend across grades is the slope's doing, and is reported as that.
    mended = own.recalibrated if is_tilted else None
    is_trend = mended is not None and RATIO.weigh(mended, tests).status != "found"
    return weighed if stands_out and not is_trend else Weighed("inconclusive")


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
