"""Error rates in the designs that are hardest on a method. The full study is in tests/studies."""

import numpy as np
import pytest
from scipy.special import expit, ndtr

from reportgen.predictions import Predictions
from reportgen.stats.calibration import reliability
from reportgen.stats.measure import measure
from reportgen.stats.metrics import METRICS
from reportgen.stats.tallied import tally_predictions
from reportgen.stats.tally import Sample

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
