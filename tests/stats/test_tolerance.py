import math

import numpy as np
import pytest

from reportgen.results.estimate import Estimate
from reportgen.stats.tolerance import Tolerance, Weighed, more_rows, times_to_clear, together

SLOPE = Tolerance(1, 0.8, 1.25)
FALL = Tolerance(0, low=-0.05)


def normal(value, error):
    return Estimate(value=value, low=value - 1.96 * error, high=value + 1.96 * error)


# p < 0.005 takes 2.81 standard errors on two sides, 2.58 on one, and 3.48 for ten tests.
@pytest.mark.parametrize(
    ("tolerance", "value", "error", "tests", "status"),
    [
        (SLOPE, 1, 0.1, 1, "passed"),
        (SLOPE, 1, 0.1, 10, "passed"),
        (SLOPE, 1, 0.103, 1, "inconclusive"),
        (SLOPE, 1.2, 0.01, 1, "passed"),
        (SLOPE, 1.24, 0.01, 1, "inconclusive"),
        (SLOPE, 1.26, 0.01, 1, "found"),
        (SLOPE, 0.7, 0.3 / 2.85, 1, "found"),
        (SLOPE, 0.7, 0.3 / 2.75, 1, "inconclusive"),
        (SLOPE, 0.7, 0.3 / 3.45, 10, "inconclusive"),
        (SLOPE, 0.7, 0.3 / 3.5, 10, "found"),
        (FALL, -0.1, 0.1 / 2.6, 1, "found"),
        (FALL, -0.1, 0.1 / 2.55, 1, "inconclusive"),
        (FALL, 0.3, 0.1, 1, "passed"),
    ],
)
def test_the_outcome_follows_the_rule(tolerance, value, error, tests, status):
    assert tolerance.weigh(normal(value, error), tests).status == status


def test_an_estimate_without_an_interval_settles_nothing():
    assert SLOPE.weigh(Estimate(value=3)) == SLOPE.weigh(Estimate()) == Weighed("inconclusive")


@pytest.mark.parametrize(("value", "error"), [(1, 0.2), (1.24, 0.03), (0.6, 0.2), (1.1, 1)])
def test_the_rows_asked_for_settle_four_in_five(value, error):
    times = SLOPE.weigh(normal(value, error)).times
    rng = np.random.default_rng(0)
    added = rng.normal(rng.normal(value, error, 20_000), error / math.sqrt(times - 1))
    final, margin = (value + (times - 1) * added) / times, error / math.sqrt(times)
    passed = (final - 1.96 * margin > 0.8) & (final + 1.96 * margin < 1.25)
    found = ((final < 0.8) | (final > 1.25)) & (abs(final - 1) > 2.807 * margin)
    assert np.mean(passed | found) == pytest.approx(0.81, abs=0.025)


def test_parts_pass_only_together_and_the_slowest_decides():
    passed, soon, late = Weighed("passed"), Weighed("inconclusive", 2), Weighed("inconclusive", 9)
    assert together([passed, passed]) == passed
    assert together([passed, soon, late]) == late
    assert together([soon, Weighed("inconclusive")]).times is None
    assert together([passed, soon, Weighed("found")]).status == "found"


def test_a_limit_at_half_of_the_margin_takes_four_times_the_rows():
    estimate = Estimate(value=0.8, low=0.76, high=0.9)
    assert times_to_clear(estimate, 0.78) == pytest.approx(4)
    assert more_rows(4, 1_234) == 3_700
    assert times_to_clear(estimate, 0.799) is None
    assert times_to_clear(estimate, 0.8) is None
