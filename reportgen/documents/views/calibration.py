"""What the evidence says of the probabilities, at the prevalence in use."""

from typing import Literal, NamedTuple

from reportgen.documents.tables import needing, present
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate
from reportgen.results.performance import OperatingPoint, Recalibration
from reportgen.results.review import Check
from reportgen.wording.numbers import expected_and_seen, percent

Slope = Literal["flat", "extreme", "backwards", "uninformative"]
_TOLD_ELSEWHERE = ("mean_probability", "observed_rate", "jeffreys_p")


class CalibrationView(NamedTuple):
    keys: list[str]
    is_restated: bool
    check: Check | None
    expected_and_seen: tuple[str, str] | None
    bias: Literal["high", "low"] | None
    slope: Slope | None
    remedy: Recalibration | None
    """Only where the probabilities were found to be off."""
    remedy_keys: list[str]
    moved_threshold: float | None
    """The recalibrated probability that flags the same cases as the threshold does now."""
    useful: tuple[float, float] | None
    clipped_rows: int


def view(results: Results) -> CalibrationView:
    model = results.models[0]
    estimates, calibration = model.in_use, model.calibration
    check = next((each for each in results.checks if each.id == "miscalibration"), None)
    remedy = model.recalibration if check and check.status == "found" else None
    useful = model.decision_curve.useful if model.decision_curve else None
    return CalibrationView(
        keys=[key for key in needing(results, "probabilities") if key not in _TOLD_ELSEWHERE],
        is_restated="brier" in (model.at_prevalence or {}),
        check=check,
        expected_and_seen=_expected_and_seen(results),
        bias=_bias(estimates.get("observed_expected", Estimate())),
        slope=_slope(estimates.get("calibration_slope", Estimate())),
        remedy=remedy,
        remedy_keys=present(estimates, [remedy.in_use]) if remedy else [],
        moved_threshold=_moved(remedy, model.operating_point),
        useful=useful if useful and useful[0] != useful[1] else None,
        clipped_rows=calibration.clipped_rows if calibration and results.data.is_binary else 0,
    )


def _moved(remedy: Recalibration | None, point: OperatingPoint | None) -> float | None:
    if remedy is None or point is None or point.threshold is None or point.is_assumed:
        return None
    return remedy.of(point.threshold)


def _expected_and_seen(results: Results) -> tuple[str, str] | None:
    estimates = results.models[0].in_use
    if (ratio := estimates.get("observed_expected")) is None:
        return None
    seen = estimates.get("observed_rate", Estimate(value=results.test_shares[1])).value
    if seen and ratio.value:
        return expected_and_seen(seen, ratio)
    expected = estimates.get("mean_probability", Estimate()).value
    return None if expected is None else (percent(expected), percent(seen))


def _bias(ratio: Estimate) -> Literal["high", "low"] | None:
    if ratio.low is None or ratio.high is None or ratio.low <= 1 <= ratio.high:
        return None
    return "high" if ratio.high < 1 else "low"


def _slope(slope: Estimate) -> Slope | None:
    if slope.low is None or slope.high is None or slope.low <= 1 <= slope.high:
        return None
    if slope.low > 0:
        return "flat" if slope.low > 1 else "extreme"
    return "backwards" if slope.high < 0 else "uninformative"
