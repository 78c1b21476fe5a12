"""What the evidence says of the probabilities."""

from typing import Literal, NamedTuple

from reportgen.documents.tables import needing
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate

Slope = Literal["flat", "extreme", "backwards", "uninformative"]


class CalibrationView(NamedTuple):
    keys: list[str]
    ratio: Estimate | None
    bias: Literal["high", "low"] | None
    gap: Literal["untested", "clear", "chance"]
    is_tolerated: bool
    """Whether the gap is clear, and yet no finding."""
    slope: Slope | None
    useful: tuple[float, float] | None
    clipped_rows: int


def view(results: Results) -> CalibrationView:
    model = results.models[0]
    ratio = model.test.get("observed_expected", Estimate())
    calibration = model.calibration
    p_value = calibration.p_value if calibration else None
    is_clear = p_value is not None and p_value < 0.05
    passed = {check.id for check in results.checks if check.status == "passed"}
    useful = model.decision_curve.useful if model.decision_curve else None
    return CalibrationView(
        keys=needing(results, "probabilities"),
        ratio=ratio if results.data.is_binary and ratio.value else None,
        bias=_bias(ratio),
        gap="untested" if p_value is None else "clear" if is_clear else "chance",
        is_tolerated=is_clear and "miscalibration" in passed,
        slope=_slope(model.test.get("calibration_slope", Estimate())),
        useful=useful if useful and useful[0] != useful[1] else None,
        clipped_rows=calibration.clipped_rows if calibration and results.data.is_binary else 0,
    )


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
