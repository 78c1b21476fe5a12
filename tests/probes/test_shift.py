import numpy as np
import pandas as pd
import pytest
from scipy import stats

from reportgen.stats.shift import Side, category_shift, number_shift
from tests.probes.tables import FEATURES, noise, scored, table, trained


def side(values):
    return Side(np.asarray(values, dtype=float), np.ones(len(values)), len(values))


def drifted(results):
    return {shift.name for shift in results.probes.drift.shifts if shift.drifted}


@pytest.mark.parametrize("digits", [0, 6])
def test_the_distance_between_numbers_is_scipys(digits):
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=2_000).round(digits), rng.normal(0.2, size=900).round(digits)
    distance, p = number_shift(side(first), side(second))
    expected = stats.ks_2samp(first, second)
    assert distance == pytest.approx(expected.statistic)
    assert expected.pvalue <= p <= 1.3 * expected.pvalue


@pytest.mark.parametrize("levels", [2, 3, 6, 7])
def test_the_p_value_between_categories_is_scipys(levels):
    rng = np.random.default_rng(levels)
    first, second = rng.integers(levels, size=700), rng.integers(levels, size=400)
    second[:40] = 0
    counts = np.array([np.bincount(first), np.bincount(second)])
    distance, p = category_shift(side(first), side(second))
    assert distance == pytest.approx(np.abs(counts[0] / 700 - counts[1] / 400).sum() / 2)
    assert p == pytest.approx(stats.chi2_contingency(counts, correction=False).pvalue)


def test_a_weight_moves_the_distance_as_repeated_rows_would():
    weighted = Side(np.array([1.0, 2, 3]), np.array([3.0, 1, 1]), 3)
    expected = stats.ks_2samp([1, 1, 1, 2, 3], [1, 2, 3, 3]).statistic
    assert number_shift(weighted, side([1, 2, 3, 3]))[0] == pytest.approx(expected)


def test_categories_that_are_all_rare_show_no_shift():
    assert category_shift(side(range(500)), side(range(500, 900))) == (0, 1)


def test_new_gaps_are_drift():
    later = table(seed=1).assign(c=lambda t: t.c.mask(noise(len(t), 5) < 0.3))
    assert drifted(scored(later, train=table(), features=FEATURES)) == {"c"}


def test_a_shift_that_is_certain_but_slight_is_not_drift():
    later = table(20_000, seed=1).assign(c=lambda t: t.c + 0.1)
    results = scored(later, train=table(20_000), features=FEATURES)
    assert results.probes.drift.shifts[0].adjusted_p < 0.001
    assert not drifted(results)


def test_a_rare_class_that_triples_is_drift_even_where_rows_are_sampled():
    earlier, later = (
        table(100_000, seed).assign(label=(noise(100_000, seed) < share) * 1)
        for seed, share in ((0, 0.0004), (1, 0.0012))
    )
    results = scored(later, train=earlier)
    assert drifted(results) == {"label"}
    assert (results.probes.drift.sampled, results.probes.drift.later_rows) == (True, 20_000)


def test_given_scores_are_compared_between_the_halves_of_their_period():
    frame = pd.concat([table(), table(seed=1, intercept=1.5)]).assign(day=range(2_000))
    results = scored(frame, time="day")
    assert results.probes.drift.between == "halves"
    assert drifted(results) == {"label", "score"}


def test_scores_of_rows_learnt_by_heart_are_not_compared():
    forest = {"estimator": "forest", "params": {"n_estimators": 10}}
    assert not drifted(trained(table(seed=1), forest, train=table()))


def test_later_dates_are_not_drift():
    frame = table().assign(day=range(1_000), joined=pd.date_range("2020-01-01", periods=1_000))
    assert not drifted(scored(frame, time="day", features=["joined", *FEATURES]))


def test_every_distribution_that_was_compared_is_listed():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 70))).add_prefix("x")
    results = scored(table(300).join(wide).assign(day=range(300)), time="day", features=list(wide))
    assert {shift.name for shift in results.probes.drift.shifts} == {*wide, "label", "score"}
