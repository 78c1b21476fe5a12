"""Error rates in the designs that are hardest on a method. The full study is in tests/studies."""

import numpy as np
import pytest
from scipy.special import expit, ndtr, softmax
from sklearn.linear_model import LogisticRegression

from reportgen.predictions import Predictions
from reportgen.stats.calibration import reliability
from reportgen.stats.measure import measure
from reportgen.stats.metrics import METRICS
from reportgen.stats.tallied import tally_predictions
from reportgen.stats.tally import Sample
from tests.studies import coverage as study
from tests.studies.coverage_samples import ridge_logistic
from tests.studies.coverage_truths import of_logistic, of_model

APART = 1.5


def judged(sample, scores, kind):
    return tally_predictions(
        sample, Predictions(np.arange(len(scores)), None, scores, kind), None, seed=0
    )


def share_above(true, key, rows, share):
    """How often the whole interval lies above the truth, where negatives weigh five times more."""
    rng, above = np.random.default_rng(5), []
    for _ in range(200):
        y_true = (rng.random(rows) < share).astype(int)
        weight = rng.lognormal(0, 0.6, rows) * np.where(y_true, 1, 5)
        scores = judged(Sample(y_true, 2, weight), rng.normal(APART * y_true), "higher")
        above.append(measure(scores, [METRICS[key]]).overall[key].low > true)
    return np.mean(above)


def test_average_precision_allows_for_heavy_negatives_that_the_sample_missed():
    thresholds = np.linspace(10, -8, 20_000)
    recall, fpr = ndtr(APART - thresholds), ndtr(-thresholds)
    true = np.trapezoid(0.1 * recall / (0.1 * recall + 5 * 0.9 * fpr), recall)
    assert share_above(true, "average_precision", 1_000, 0.1) <= 0.05


def test_ks_allows_for_the_luck_of_its_best_threshold():
    assert share_above(2 * ndtr(APART / 2) - 1, "ks", 200, 0.3) <= 0.06


def test_the_test_of_calibration_allows_for_entities_that_span_its_bins():
    rng, site, p_values = np.random.default_rng(0), np.arange(4_000) % 20, []
    for _ in range(100):
        score = 0.3 + 0.4 * expit(rng.normal(size=len(site)))
        y_true = rng.random(len(site)) < score + rng.uniform(-0.3, 0.3, 20)[site]
        table = judged(Sample(y_true.astype(int), 2, entity=site), score, "probability").table
        p_values.append(reliability(table).p_value)
    assert np.mean(np.array(p_values) < 0.05) <= 0.08


@pytest.mark.parametrize(("patients", "visits"), [(1, 4), (2, 4), (3, 4), (2, 1)])
def test_auc_allows_for_a_class_of_very_few_patients(patients, visits):
    rng, patient, held = np.random.default_rng(2), np.repeat(np.arange(40), visits), []
    y_true = (patient < patients).astype(int)
    for _ in range(200):
        noise = 0.8 * rng.normal(size=40)[patient] + 0.6 * rng.normal(size=len(patient))
        sample = Sample(y_true, 2, entity=patient if visits > 1 else None)
        area = judged(sample, 0.5 * y_true + noise, "higher").area
        held.append(area.low <= ndtr(0.5 / np.sqrt(2)) <= area.high)
    assert np.mean(held) >= 0.93


@pytest.mark.parametrize(
    ("key", "cell"),
    [
        ("average_precision", study.Cell(200, 0.02, "by label")),
        ("band", study.Cell(50, 0.02, "plain")),
        ("calibration_slope", study.Cell(50, 0.02, "by label")),
        ("ici", study.Cell(50, 0.02, "by label")),
        ("implied_auc", study.Cell(50, 0.1, "by label")),
        ("calibration_intercept_difference", study.Cell(50, 0.02, "plain")),
        ("brier_at_prevalence", study.Cell(50, 0.02, "plain")),
    ],
    ids=str,
)
def test_intervals_allow_for_a_handful_of_positives(key, cell):
    ends = study.cell_intervals(cell, [key], 200, seed=3)
    assert np.mean([low <= 0 <= high for low, high in ends[key]]) >= 0.88


def test_auc_allows_for_a_scarce_class_that_happens_to_rank_well():
    assert share_above(ndtr(APART / np.sqrt(2)), "roc_auc", 200, 0.06) <= 0.025


def test_means_over_classes_allow_for_a_scarce_class():
    cell, keys = study.Cell(200, 0.02, "grouped"), study.METHODS["Macro averages"]
    ends = study.cell_intervals(cell, keys, 120, seed=3)
    for key in keys:
        assert np.mean([low <= 0 <= high for low, high in ends[key]]) >= 0.9, key


def test_a_few_large_sites_are_not_taken_for_a_few_cases():
    rng, site = np.random.default_rng(0), np.arange(8_000) % 8
    y_true = rng.integers(2, size=len(site))
    area = judged(Sample(y_true, 2, entity=site), rng.normal(APART * y_true), "higher").area
    assert area.high - area.low < 0.05


def test_a_loss_without_positives_allows_for_one_that_the_sample_missed():
    scores = judged(Sample(np.zeros(100, int), 2), np.linspace(0.001, 0.02, 100), "probability")
    # One positive in 101 rows, given about 1%, would cost about 0.0097.
    assert 0.009 < measure(scores, [METRICS["brier"]]).overall["brier"].high < 0.011


@pytest.mark.parametrize("classes", [2, 3])
def test_the_allowance_for_a_scarce_class_ignores_row_order_and_the_scale_of_weights(classes):
    rng, y_true = np.random.default_rng(1), np.arange(8 * classes) % classes
    chances = softmax(rng.normal(np.eye(classes)[y_true]), axis=1)
    scores, weight = chances[:, 1] if classes == 2 else chances, rng.uniform(1, 3, len(y_true))

    def ends(rows, scale):
        named = chances[rows].argmax(axis=1)
        sample = Sample(y_true[rows], classes, scale * weight[rows])
        given = Predictions(np.arange(len(rows)), named, scores[rows], "probability")
        estimates = measure(tally_predictions(sample, given, named, seed=0)).overall
        return [end for each in estimates.values() for end in (each.low, each.high)]

    rows = np.arange(len(y_true))
    assert ends(rows[::-1], 1000) == pytest.approx(ends(rows, 1))


def test_the_study_fits_the_line_that_scikit_learn_does():
    rng, y_true = np.random.default_rng(0), np.arange(80) % 2
    points, weight = rng.normal(y_true[:, None], size=(80, 3)), rng.uniform(0.5, 2, 80)
    [line] = ridge_logistic(np.column_stack([np.ones(80), points]), y_true, weight[None])
    model = LogisticRegression(tol=1e-10).fit(points, y_true, sample_weight=weight)
    assert line == pytest.approx([*model.intercept_, *model.coef_[0]], abs=1e-5)


def test_the_two_ways_in_which_the_study_finds_the_truth_agree():
    true_line = np.array([np.log(0.1 / 0.9) - APART**2 / 2, APART, 0])
    figures, expected = of_logistic(true_line, 0.1), of_model(0.1, 10)
    assert figures == pytest.approx({key: expected[key] for key in figures}, abs=1e-3)
