"""Whether the probabilities can be read as risks: their level, their slope and their curve."""

import math
from dataclasses import dataclass

from reportgen.checks.check import (
    ONE_CLASS,
    Found,
    NotRun,
    Outcome,
    apart,
    check,
    shown,
    unless_passed,
)
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.performance import Calibration
from reportgen.stats.calibration import ratio_of_negatives
from reportgen.stats.intervals import Z, reach
from reportgen.stats.tolerance import LEVEL, Status, Tolerance, Weighed, together
from reportgen.wording.numbers import count, counted, number, percent, signed, significant
from reportgen.wording.prose import upper_first

RATIO = Tolerance(1, 0.8, 1.25, of_counts=True)
SLOPE = Tolerance(1, 0.8, 1.25)
CURVE_MATTERS = 0.06
NEEDS = f"a pass needs {RATIO.low} to {RATIO.high}"


@dataclass(frozen=True)
class _Aspect:
    """One way in which probabilities can be off."""

    weighed: Weighed
    estimate: str
    """A clause for when it is open."""
    message: str = ""
    """Sentences for when it is found."""
    evidence: tuple[tuple[str, float | None], ...] = ()
    is_serious: bool = True
    """A standard error beyond the tolerance, where noise rarely takes a model that is within."""


@check("Can the probabilities be taken at face value?", "calibration")
def miscalibration(results: Results) -> Outcome:
    model = results.models[0]
    if (calibration := model.calibration) is None:
        return NotRun("the model gives no probabilities")
    if max(results.test_shares) == 1:
        return ONE_CLASS
    curve = _curve(results, calibration)
    levels, slopes = _levels(results, model.in_use), _slope(results, model.in_use, calibration)

    def worst(status: Status) -> list[_Aspect]:
        """One level at the most, and the slope. The curve's error would only say them again."""
        level = [each for each in levels if each.weighed.status == status][:1]
        return level + [each for each in slopes if each.weighed.status == status]

    if (found := worst("found")) or curve.weighed.status == "found":
        is_serious = any(
            each.is_serious and each.weighed.status == "found" for each in (*levels, *slopes, curve)
        )
        found = found or [curve]
        state = "cannot be taken at face value" if is_serious else "are somewhat off"
        return Found(
            "warning" if is_serious else "note",
            f"The probabilities {state}",
            " ".join([*(each.message for each in found), *_only_in_the_sample(results)]),
            _advice(results),
            {key: at for each in found for key, at in each.evidence if at is not None},
        )
    named = " and ".join(each.estimate for each in worst("inconclusive"))
    reason = f"{named}; {NEEDS}" if named else curve.estimate
    return unless_passed(
        together(each.weighed for each in (*levels, *slopes, curve)), in_use(results) + reason
    )


def in_use(results: Results) -> str:
    """The words that open a clause on restated figures."""
    return "at the expected prevalence, " if results.prevalence_in_use else ""


def rarer_class(results: Results) -> int:
    """Of two, at the prevalence in use. Ratios of observed to expected are judged for it."""
    return int((results.prevalence_in_use or results.test_shares[1]) <= 0.5)


def has_wrong_level(results: Results) -> bool:
    return _levels(results, results.models[0].in_use)[0].weighed.status == "found"


def has_wrong_slope(results: Results) -> bool:
    return SLOPE.weigh(results.models[0].in_use["calibration_slope"]).status == "found"


def seen_and_expected(results: Results, estimates: Estimates, position: int, name: str) -> str:
    """Such as '2,054 cases are "default", and the probabilities expect 1,496'."""
    seen, expected = (estimates[key].value or 0.0 for key in ("observed_rate", "mean_probability"))
    seen, expected = (seen, expected) if position else (1 - seen, 1 - expected)
    if results.prevalence_in_use or "weight" in results.data.roles:
        shares = apart(seen, expected)
        return f'{shares[0]} of the cases are "{name}", and the probabilities expect {shares[1]}'
    rows = estimates["mean_probability"].n or 0
    cases = counted(round(seen * rows), "case is", "cases are")
    return f'{cases} "{name}", and the probabilities expect {count(expected * rows)}'


def _levels(results: Results, estimates: Estimates) -> list[_Aspect]:
    """Observed over expected: of the rarer of two classes, or of each of several, worst first."""
    classes = results.data.classes
    if results.data.is_binary:
        position = rarer_class(results)
        return [_level(results, estimates, position, classes[position].name, 1)]
    held = [
        (each.figures, named.name)
        for each, named in zip(results.models[0].classes, classes, strict=True)
        if each.rows
    ]
    held.sort(key=lambda each: -abs(_surplus(each[0])))
    return [_level(results, own, 1, name, len(held)) for own, name in held]


def _surplus(estimates: Estimates) -> float:
    return (estimates["observed_rate"].value or 0.0) - (estimates["mean_probability"].value or 0.0)


def _level(results: Results, estimates: Estimates, position: int, name: str, tests: int) -> _Aspect:
    ratio = estimates["observed_expected"]
    if not position:
        ratio = ratio_of_negatives(ratio, estimates["mean_probability"].value or 0.0)
    counts = upper_first(in_use(results) + seen_and_expected(results, estimates, position, name))
    if ratio.value is None:
        # The class has rows, so the ratio is undefined only if all its probabilities are 0.
        return _Aspect(Weighed("found"), "", f"{counts}.")
    size = shown(results, "observed_expected", ratio)
    whose = "" if position and results.data.is_binary else f' for "{name}"'
    return _Aspect(
        RATIO.weigh(ratio, tests),
        f"observed/expected{whose} is {size}",
        f"{counts}: a ratio of {size}.",
        (("observed_expected", ratio.value),),
        RATIO.is_well_beyond(ratio),
    )


def _slope(results: Results, estimates: Estimates, calibration: Calibration) -> list[_Aspect]:
    slope = estimates["calibration_slope"]
    if slope.value is None:
        # A single probability has a level and no slope.
        is_flat = len(calibration.bins) == 1
        return [] if is_flat else [_Aspect(Weighed("inconclusive"), "the slope is undefined")]
    size = shown(results, "calibration_slope", slope)
    meaning = "they are too extreme" if slope.value < 1 else "they are too cautious"
    message = f"The calibration slope is {size} and should be 1: {meaning}."
    slopes = [
        (own, named.name)
        for each, named in zip(results.models[0].classes, results.data.classes, strict=False)
        if (own := each.figures["calibration_slope"]).value is not None
    ]
    if slopes:
        side = 1 if slope.value > 1 else -1
        own, name = max(slopes, key=lambda each: side * (each[0].value or 0.0))
        message += (
            f' That is a mean over the classes, and the furthest off is "{name}", with '
            f"{shown(results, 'calibration_slope', own)}."
        )
    inner = calibration.inner_slope
    if inner and inner.value is not None and inner.value - slope.value > (1 - slope.value) / 3 > 0:
        rows = counted(calibration.clipped_rows, "probability", "probabilities")
        message += (
            f" Much of that comes from {rows} of exactly 0 or 1. The slope of the other rows is "
            f"{shown(results, 'calibration_slope', inner)}."
        )
    evidence = (("calibration_slope", slope.value),)
    is_serious = SLOPE.is_well_beyond(slope)
    return [_Aspect(SLOPE.weigh(slope), f"the slope is {size}", message, evidence, is_serious)]


def _curve(results: Results, calibration: Calibration) -> _Aspect:
    """By the bins' mean error, less what their size alone would give."""
    estimates, bins = results.models[0].in_use, calibration.bins
    matters = CURVE_MATTERS
    if results.data.is_binary:
        # Where risks are small, so is any error in points: it then matters at half of the risk.
        shares = [estimates[key].value or 0.0 for key in ("observed_rate", "mean_probability")]
        matters = min(matters, min(shares) / 2, (1 - max(shares)) / 2)
    noise = sum(sum(reach(each.observed)[1:]) for each in bins) / len(bins) / (2 * Z)
    error = math.sqrt(max(0.0, calibration.error**2 - 2 / math.pi * noise**2))
    is_real = calibration.p_value is not None and calibration.p_value < LEVEL
    weighed = Tolerance(0, high=matters).weigh(estimates["ece"])
    if is_real and error >= matters * 0.75:
        weighed = Weighed("found")
    elif weighed.status == "found":
        weighed = Weighed("inconclusive")
    worst = max(bins, key=lambda each: abs(each.predicted - (each.observed.value or 0)))
    given, seen = apart(worst.predicted, worst.observed.value or 0.0)
    outcome = f'"{results.data.classes[1].name}"' if results.data.is_binary else "right"
    return _Aspect(
        weighed,
        f"the binned error is {shown(results, 'ece', estimates['ece'])}; a pass needs "
        f"{significant(matters, 2)} or less",
        f"They are off by {significant(100 * calibration.error, 2)} percentage points on average. "
        f"Of the cases given about {given}, {seen} were {outcome}.",
        (("error", calibration.error), ("p", calibration.p_value)),
        error - noise / math.sqrt(len(bins)) >= matters,
    )


def _only_in_the_sample(results: Results) -> list[str]:
    """Where the model was fitted to the sample's mix of classes, and not to the one in use."""
    model, prevalence, share = results.models[0], results.prevalence_in_use, results.test_shares[-1]
    sampled, in_use = (
        each.get("observed_expected", Estimate()) for each in (model.test, model.in_use)
    )
    if prevalence is None or not RATIO.holds(sampled.value or 0) or RATIO.holds(in_use.value or 0):
        return []
    shift = math.log(prevalence / (1 - prevalence)) - math.log(share / (1 - share))
    return [
        f"Their level fits only the test rows, of which {percent(share)} are positive. The "
        f"prevalence in use shifts the log odds by {signed(number(shift))}."
    ]


def _advice(results: Results) -> str:
    model = results.models[0]
    fallback = "before anyone reads the scores as risks, or use them only to rank."
    if (remedy := model.recalibration) is None:
        return f"Recalibrate on fresh rows {fallback}"
    before, after = (each["ici"] for each in (model.in_use, remedy.in_use))
    helps = (remedy.in_use["brier"].value or 0) < (model.in_use["brier"].value or 0)
    # Noise alone leaves some error, which is no fault of the remedy.
    share_left = 1 if after.low == 0 else 0.5
    if not (helps and before.value and (after.value or math.inf) < share_left * before.value):
        return (
            "A logistic recalibration was tried, and did not clearly mend it. Refit the model, or "
            f"recalibrate it by a curve, {fallback}"
        )
    then, now = (significant(100 * (each.value or 0), 2) for each in (before, after))
    moved, point = "", model.operating_point
    if point and point.threshold is not None and not point.is_assumed:
        moved = f" Move the threshold with it, to {significant(remedy.of(point.threshold))}."
    return (
        f"Recalibrate: new log odds = {remedy.intercept:.3f} + {remedy.slope:.3f} × old log odds. "
        f"On rows that did not fit it, that cuts the mean error from {then} to {now} points."
    ).replace("-", "−") + moved
