import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from reportgen.probes.sampling import draw, halves
from tests.probes.tables import FEATURES, noise, scored, table, trained, with_risk


def alone(frame, name):
    return scored(frame, features=[name]).probes.leakage.strongest[0].roc_auc


def copies(frame, features):
    return scored(frame[1_500:], train=frame[:1_500], features=features).probes.duplicates


@pytest.mark.parametrize("sign", [1, -1])
def test_a_lone_features_auc_is_scikit_learns(sign):
    frame = table().assign(x=lambda t: sign * (t.label + 2 * noise(len(t)) + t.c / 2))
    assert alone(frame, "x") == pytest.approx(roc_auc_score(frame.label, sign * frame.x))


def test_a_leak_need_not_rise_with_the_label():
    frame = table()
    assert alone(frame.assign(x=frame.label * np.sign(frame.c)), "x") == 1
    assert alone(frame.assign(x=frame.c.where(frame.label == 1)), "x") == 1


def test_a_category_for_nearly_every_row_is_no_leak():
    codes = [f"k{code}" for code in (noise(1_000) * 5_000).astype(int)]
    assert alone(table().assign(x=codes), "x") < 0.6


def test_copies_are_counted_as_pandas_counts_them():
    frame = table(2_000).assign(
        b=lambda t: t.b.mask(t.b > 1), c=lambda t: np.where(t.c > 0, "x", "y")
    )
    frame = pd.concat([frame, frame[:100]])
    found = copies(frame, FEATURES)
    assert found.rows == len(frame[1_500:].merge(frame[:1_500], on=FEATURES)) == 100
    assert found.by_chance < 0.01


def test_rows_with_their_columns_swapped_are_not_copies():
    frame = table(1_500)
    assert copies(pd.concat([frame, frame.assign(a=frame.b, b=frame.a)]), FEATURES).rows == 0


def test_counted_rows_count_as_copies_that_many_times():
    frame = table(2_000).assign(n=1)
    test = pd.concat([frame[1_500:], frame[:10].assign(n=5)])
    found = scored(test, train=frame[:1_500], features=FEATURES, count="n").probes.duplicates
    assert (found.rows, found.share) == (50, pytest.approx(50 / 550))


def test_chance_explains_the_matches_in_a_table_of_few_values():
    frame = table(2_000)[FEATURES].round()
    found = copies(with_risk(frame, frame.a), FEATURES)
    assert found.share > 0.9
    assert found.by_chance == pytest.approx(found.share, abs=0.02)


def test_chance_explains_dormant_rows_that_all_have_one_label():
    rng = np.random.default_rng(0)
    active = rng.random(2_000) < 0.6
    frame = pd.DataFrame(rng.poisson(np.where(active, 12, 0.15)[:, None], (2_000, 8)))
    frame = frame.add_prefix("x")
    found = copies(with_risk(frame, np.where(active, frame.x0 - 12, -30)), list(frame))
    assert found.share > 0.3
    assert found.by_chance == pytest.approx(found.share, abs=0.02)


def test_the_yardstick_is_the_logistic_preset_on_the_same_rows():
    tree = trained(table(), "sklearn.tree.DecisionTreeClassifier")
    logistic, own = (each.models[0].test["roc_auc"].value for each in (trained(table()), tree))
    assert tree.probes.simple_model.advantage.value == pytest.approx(logistic - own)


def test_a_sample_is_seeded_and_follows_the_counts():
    places, sampled = draw(2, np.array([90_000.0, 10_000.0]), 1_000, seed=0)
    assert sampled
    assert places.mean() == pytest.approx(0.1, abs=0.03)
    assert (places == draw(2, np.array([90_000.0, 10_000.0]), 1_000, seed=0)[0]).all()


def test_an_entity_stays_in_one_half():
    entity = np.arange(1_000) % 50
    half = halves(np.arange(1_000), entity, seed=0)
    assert (pd.Series(half).groupby(entity).nunique() == 1).all()
    assert half.mean() == 0.5


def test_probes_import_neither_scipy_nor_scikit_learn():
    code = (
        "import sys; from tests.probes.tables import *;"
        "found = scored(table(), train=table(), features=FEATURES).probes;"
        "assert found.segments and found.drift and found.leakage and found.duplicates;"
        "assert not {'scipy', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
