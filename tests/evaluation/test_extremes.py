"""Numbers at the ends of what floats hold, and figures that rounding dust could decide."""

import math

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.stats.choice import PARTS, assign_parts
from reportgen.stats.tally import Sample

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

LABELS = np.arange(60) % 2
RISING = np.linspace(-1, 1, 60)
COLUMNS = {
    "huge": RISING * 1e300,
    "largest": RISING * 1.79e308,
    "tiny": RISING * 1e-15,
    "denormal": RISING * 1e-320,
    "adjacent": 0.5 + RISING * 1e-14,
}


def audit(columns, **settings):
    return reportgen.audit(pd.DataFrame(columns), target="label", **settings)


@pytest.mark.parametrize("score", COLUMNS.values(), ids=COLUMNS)
def test_scores_of_any_size_get_a_histogram_with_rising_edges(score):
    results = audit({"label": LABELS, "score": score}, scores="score", score_kind="higher")
    histogram = results.models[0].ranking.distribution
    assert (np.diff(histogram.edges) > 0).all()
    assert sum(histogram.positives) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("size", COLUMNS.values(), ids=COLUMNS)
def test_numbers_of_any_size_are_cut_into_five_bands_with_short_names(size):
    results = audit({"label": LABELS, "guess": 1, "size": size}, prediction="guess", slices="size")
    bands = results.models[0].slices[0].slices
    assert len(bands) == 5
    assert all(6 <= band.rows <= 18 and len(band.value) < 60 for band in bands)


def test_a_likelihood_ratio_keeps_its_interval_among_billions_of_rows():
    tn, fp, fn, tp = cells = 10**11, 5, 4, 9
    columns = {"label": [0, 0, 1, 1], "guess": [0, 1, 0, 1], "n": cells}
    figures = audit(columns, prediction="guess", count="n").models[0].test
    ratio = tp / (tp + fn) / (fp / (fp + tn))
    factor = math.exp(1.959964 * math.sqrt(1 / tp - 1 / (tp + fn) + 1 / fp - 1 / (fp + tn)))
    found = figures["lr_positive"]
    assert (found.low, found.high) == pytest.approx((ratio / factor, ratio * factor), rel=1e-3)
    mcc = (tp * tn - fp * fn) / math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    assert figures["mcc"].value == pytest.approx(mcc, rel=1e-12)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("classes", "errors"), [(2, 0), (3, 0), (4, 0.4)])
def test_the_scale_of_weights_changes_no_interval_of_a_few_entities(seed, classes, errors):
    rng = np.random.default_rng(seed)
    label = np.arange(12) % classes
    guess = np.where(rng.random(12) < errors, 0, label)
    columns = {"label": label, "guess": guess, "who": rng.integers(0, 6, 12)}
    weight = rng.uniform(0.1, 1, 12)
    light, heavy = (
        audit({**columns, "w": weight * scale}, prediction="guess", group="who", weight="w")
        .metrics[["low", "high"]]
        .to_numpy()
        for scale in (1, 100)
    )
    np.testing.assert_allclose(light, heavy, atol=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_influences_that_cancel_over_classes_do_not_make_a_mean_certain(seed):
    columns = {"label": np.arange(9) % 3, "w": np.random.default_rng(seed).uniform(0.1, 1, 9)}
    columns |= {f"p{label}": 1 / 3 for label in range(3)}
    figure = audit(columns, class_scores="p", weight="w").models[0].test["average_precision"]
    assert figure.value == pytest.approx(1 / 3)
    assert figure.high - figure.low > 0.1


def test_rows_that_one_model_ties_are_not_dealt_in_the_order_of_another_score_or_of_weight():
    rising, tied, y_true = np.linspace(1, 2, 1_000), np.zeros(1_000), np.arange(1_000) % 2
    for weight, scores in [(None, [tied, rising]), (rising, [tied])]:
        places, _, part = assign_parts(Sample(y_true, 2, weight), scores, seed=0)
        means = [rising[places][part == index].mean() for index in range(PARTS)]
        assert means == pytest.approx([1.5] * PARTS, abs=0.08)


@pytest.mark.parametrize("scale", [0.01, 7, 100])
def test_the_scale_of_weights_by_class_moves_no_row_to_another_bin(scale):
    label = np.arange(400) % 2
    columns = {"label": label, "score": np.random.default_rng(0).beta(1 + label, 2 - label)}
    for weight in (np.where(label, 0.1, 0.7), np.full(400, 0.3)):
        first, second = (
            audit({**columns, "w": weight * by}, scores="score", weight="w") for by in (1, scale)
        )
        ends = (results.metrics[["low", "high"]].to_numpy() for results in (first, second))
        np.testing.assert_allclose(*ends, atol=1e-6)
        bins = [[b.observed.n for b in r.models[0].calibration.bins] for r in (first, second)]
        assert bins[0] == bins[1]
