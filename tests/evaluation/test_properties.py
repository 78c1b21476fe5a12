"""What must hold for any table. Every case is seeded."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.results.audit import to_json
from reportgen.store.results_file import from_json

seeds = pytest.mark.parametrize("seed", range(3))


def table(seed, rows=300):
    rng = np.random.default_rng(seed)
    score = rng.beta(1.5, 2.5, rows).round(rng.integers(1, 4))
    return pd.DataFrame(
        {
            "label": (rng.random(rows) < score).astype(int),
            "score": score,
            "part": rng.choice(list("xyz"), rows),
            "w": rng.uniform(0.5, 4, rows),
            "who": rng.integers(rows // 4 + 1, size=rows),
        }
    )


def audit(frame, **settings):
    return reportgen.audit(frame, target="label", scores="score", **settings)


def compared(frame, **settings):
    frame = frame.assign(other=np.sqrt(np.abs(frame.score - 0.2).round(3)))
    return reportgen.audit(frame, target="label", scores=["score", "other"], **settings)


def assert_same(first, second, without=()):
    one, two = (r.metrics[~r.metrics.metric.isin(without)] for r in (first, second))
    pd.testing.assert_frame_equal(one, two, rtol=1e-6, atol=1e-9)


@seeds
@pytest.mark.parametrize(
    "settings",
    [
        {"slices": "part"},
        {"slices": "part", "prevalence": 0.05, "weight": "w", "group": "who"},
        {"weight": "w", "choose_threshold": "f1"},
        {"group": "who", "choose_threshold": "youden"},
    ],
    ids=str,
)
def test_row_order_changes_no_figure(seed, settings):
    rows = table(seed)
    shuffled = rows.sample(frac=1, random_state=1)
    assert_same(compared(rows, **settings), compared(shuffled, **settings))


@seeds
@pytest.mark.parametrize(
    "settings",
    [
        {"slices": "part"},
        {"choose_threshold": "recall>=0.8"},
        {"slices": "part", "prevalence": 0.05},
    ],
    ids=str,
)
def test_counted_rows_equal_the_expanded_table(seed, settings):
    rows = table(seed, 2000)[["label", "score", "part"]]
    counted = rows.value_counts().reset_index()
    assert_same(compared(counted, count="count", **settings), compared(rows, **settings))


@seeds
@pytest.mark.parametrize("prevalence", [None, 0.05])
def test_the_scale_of_the_weights_changes_no_rate_or_interval(seed, prevalence):
    rows = table(seed)
    one, two = (
        compared(rows.assign(w=rows.w * scale), weight="w", slices="part", prevalence=prevalence)
        for scale in (1e-6, 1e6)
    )
    counts = [cell + end for cell in ("tp", "fp", "tn", "fn") for end in ("", "_difference")]
    assert_same(one, two, without=counts)


@seeds
def test_swapping_the_positive_class_swaps_recall_and_specificity(seed):
    rows = table(seed)
    one = audit(rows, thresholds=0.3337).models[0].test
    two = audit(rows, positive=0, score_kind="lower", thresholds=0.3337).models[0].test
    assert (two["recall"], two["precision"]) == (one["specificity"], one["npv"])
    assert vars(two["roc_auc"]) == pytest.approx(vars(one["roc_auc"]))


@seeds
def test_a_monotone_change_of_scores_keeps_the_ranking_figures(seed):
    rows = table(seed)
    one, two = (audit(t).models[0].test for t in (rows, rows.assign(score=np.exp(9 * rows.score))))
    for key in ("roc_auc", "average_precision", "ks"):
        assert one[key] == two[key]


@pytest.mark.parametrize("seed", range(24))
def test_every_interval_holds_its_estimate_and_has_width(seed):
    rows = table(seed, [3, 8, 24, 120][seed % 4])
    settings = [{}, {"weight": "w"}, {"group": "who"}][seed % 3]
    metrics = audit(rows, slices="part", prevalence=0.1, **settings).metrics
    known = ["tp", "fp", "tn", "fn", "observed_rate_at_prevalence"]
    figures = metrics[metrics.value.notna() & ~metrics.metric.isin(known)]
    # These read no outcome, so they cannot vary if the probabilities within each class do not.
    is_fixed = figures.metric.str.match("mean_probability|implied_auc") & (len(rows) == 3)
    has_width = (figures.low < figures.high) | is_fixed
    sound = figures.value.between(figures.low, figures.high) & has_width
    assert sound.all(), figures[~sound]


@seeds
def test_results_survive_the_round_trip_through_json(seed):
    results = audit(table(seed), slices="part", weight="w", choose_threshold="cost=1:3")
    assert dict(from_json(to_json(results), "results.json")) == dict(results)
