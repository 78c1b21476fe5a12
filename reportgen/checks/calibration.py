"""Two ways in which probabilities can be off: along the reliability plot, and for a class."""

import math
from statistics import NormalDist

from reportgen.checks.check import LEVEL, Found, apart
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate
from reportgen.results.performance import Calibration
from reportgen.stats.intervals import ENOUGH_OF_A_CLASS, Z, reach
from reportgen.wording.numbers import expected_and_seen, significant

CALIBRATION_MATTERS = 0.06


def off_by_bin(results: Results, calibration: Calibration) -> Found | None:
    """By the reliability plot's mean error, less what the bins' size alone would give."""
    model, bins = results.models[0], calibration.bins
    if calibration.p_value is None or calibration.p_value >= LEVEL:
        return None
    matters = CALIBRATION_MATTERS
    if results.data.is_binary:
        matters = _matters(results.test_shares[1], model.test["observed_expected"])
    noise = sum(sum(reach(each.observed)[1:]) for each in bins) / len(bins) / (2 * Z)
    error = math.sqrt(max(0.0, calibration.error**2 - 2 / math.pi * noise**2))
    if error < matters * 0.75:
        return None
    worst = max(bins, key=lambda each: abs(each.predicted - (each.observed.value or 0)))
    given, seen = apart(worst.predicted, worst.observed.value or 0.0)
    outcome = "right" if not results.data.is_binary else f'"{results.data.classes[1].name}"'
    overall, ratio = "", model.test.get("observed_expected")
    if (
        results.data.is_binary
        and ratio
        and ratio.value
        and not (ratio.low or 0) <= 1 <= (ratio.high or 1)
    ):
        expected, share = expected_and_seen(results.test_shares[1], ratio)
        overall = f"They expect {expected} of the cases to be {outcome}, and {share} are. "
    return _miscalibrated(
        error - noise / math.sqrt(len(bins)) >= matters,
        f"{overall}They are off by {significant(100 * calibration.error, 2)} percentage points "
        f"on average. Of the cases given about {given}, {seen} were {outcome}.",
        {"error": calibration.error, "p": calibration.p_value},
    )


def off_by_class(results: Results) -> Found | None:
    """With several classes the plot shows only the most probable, and can hide a neglected one."""
    classes = results.models[0].classes
    if not classes:
        return None
    errors = -NormalDist().inv_cdf(LEVEL / len(classes) / 2) / Z
    off = []
    for each, named, share in zip(classes, results.data.classes, results.test_shares, strict=True):
        ratio = each.figures["observed_expected"]
        if each.rows < ENOUGH_OF_A_CLASS:
            continue
        if ratio.value is None:
            # The class has rows, so the ratio is undefined only if all its probabilities are 0.
            off.append((share, named.name, share, 0.0))
            continue
        value, below, above = reach(ratio)
        expected, nearer = share / value, value - below if value > 1 else value + above
        beyond_chance = abs(math.log(value)) > errors * abs(math.log(value / nearer))
        if beyond_chance and abs(share - expected) >= _matters(share, ratio):
            off.append((abs(share - expected), named.name, share, expected))
    if not off:
        return None
    error, name, share, expected = max(off)
    given, seen = apart(expected, share)
    return _miscalibrated(
        True,
        f'They expect {given} of the test rows to be "{name}", and {seen} are.',
        {"error": error},
    )


def _matters(share: float, observed_expected: Estimate) -> float:
    """Where risks are small, so is any error in points: it then matters at half of the risk."""
    expected = share / observed_expected.value if observed_expected.value else 0.0
    return min(CALIBRATION_MATTERS, min(share, expected, 1 - share, 1 - expected) / 2)


def _miscalibrated(serious: bool, message: str, evidence: dict[str, float]) -> Found:
    return Found(
        "warning" if serious else "note",
        f"The probabilities {'cannot be taken at face value' if serious else 'are somewhat off'}",
        message,
        "Recalibrate on fresh rows before anyone reads the scores as risks, or use them only "
        "to rank.",
        evidence,
    )
