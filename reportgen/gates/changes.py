"""The change in a metric between two runs, and how much of it noise can explain."""

import math

from reportgen.results.baseline import Overlap
from reportgen.results.estimate import Estimate
from reportgen.stats.disclosure import HIDDEN
from reportgen.stats.intervals import difference

PAIRED = (
    "the baseline has the same test rows with other predictions, so the two are not independent; "
    "compare both models in one run"
)


def change(after: Estimate, before: Estimate, overlap: Overlap) -> Estimate:
    """After minus before. It has an interval only where one can be had from the two alone."""
    if before.reason == HIDDEN:
        return Estimate(reason="the baseline hides this slice; leave small ones out with --keep")
    if after.value is None:
        return Estimate(reason=after.reason, n=after.n)
    if before.value is None:
        return Estimate(reason=f"in the baseline, {before.reason}", n=after.n)
    # Rows in another order are summed in another order.
    same = math.isclose(after.value, before.value, abs_tol=1e-12)
    if overlap == "identical" and same:
        return Estimate(value=0.0, low=0.0, high=0.0, n=after.n)
    if overlap != "independent" or after.low is None or before.low is None:
        return Estimate(value=0.0 if same else after.value - before.value, n=after.n)
    return difference(after, before)
