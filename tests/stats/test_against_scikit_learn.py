"""Every metric against scikit-learn, on seeded random inputs with and without ties and weights."""

import numpy as np
import pytest
from scipy.interpolate import CubicSpline
from scipy.optimize import brentq
from scipy.special import expit, logit, softmax
from scipy.stats import beta, ks_2samp
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression

from reportgen.predictions import Predictions
from reportgen.stats import curves
from reportgen.stats.measure import measure
from reportgen.stats.metrics import METRICS
from reportgen.stats.tallied import tally_predictions
from reportgen.stats.tally import Sample

THRESHOLD = 0.4


def _slope(y, s, w):
    model = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12)
    return model.fit(logit(s)[:, None], y, sample_weight=w).coef_[0, 0]


def _intercept(y, s, w):
    return brentq(lambda a: np.average(y - expit(a + logit(s)), weights=w), -20, 20, xtol=1e-13)


def _cell(index):
    return lambda y, p, s, w: sk.confusion_matrix(y, p, sample_weight=w).ravel()[index]


def _of_labels(function, **options):
    return lambda y, p, s, w: function(y, p, sample_weight=w, **options)


def _of_scores(function, **options):
    return lambda y, p, s, w: function(y, s, sample_weight=w, **options)


def _ks(y, p, s, w):
    fpr, tpr, _ = sk.roc_curve(y, s, sample_weight=w, drop_intermediate=False)
    return np.abs(tpr - fpr).max()


def _net_benefit(y, p, s, w):
    _, fp, _, tp = sk.confusion_matrix(y, p, sample_weight=w, normalize="all").ravel()
    return tp - fp * THRESHOLD / (1 - THRESHOLD)


def _implied_auc(y, p, s, w):
    """Every row as a positive and as a negative, each weighed by its probability."""
    weight = np.concatenate([1 - s, s]) * np.tile(np.ones(len(s)) if w is None else w, 2)
    return sk.roc_auc_score(np.repeat([0, 1], len(s)), np.tile(s, 2), sample_weight=weight)


def _ece(y, p, s, w):
    w, bins = np.ones(len(s)) if w is None else w, min(10, len(s) // 20)
    edges = np.quantile(-s, np.arange(1, bins) / bins - 1e-12, weights=w, method="inverted_cdf")
    grades, rows = np.unique(-s, return_counts=True)
    edges = grades if len(grades) <= 25 and rows.min() >= 10 else edges
    return np.abs(np.bincount(np.searchsorted(edges, -s), w * (y - s))).sum() / w.sum()


def _ici(y, p, s, w):
    """With SciPy's natural splines for a basis, and one more row spread along the diagonal."""
    w, x = np.ones(len(s)) if w is None else w, logit(s)
    levels = (0.05, 0.35, 0.65, 0.95) if np.bincount(y).min() >= 100 else (0.1, 0.5, 0.9)
    balanced = w / np.bincount(y, w)[y]
    knots = np.quantile(-x, np.array(levels) - 1e-12, weights=balanced, method="inverted_cdf")
    knots = np.unique(-knots)
    knots = knots if len(knots) > 2 else np.array([x.min(), x.max()])
    spline = CubicSpline(knots, np.eye(len(knots))[:, 1:], bc_type="natural")
    inside = x.clip(knots[0], knots[-1])
    terms = spline(inside) + spline(inside, 1) * (x - inside)[:, None]
    weight = np.concatenate([w * (1 - y + (1 - s) / len(s)), w * (y + s / len(s))])
    model = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12)
    model.fit(np.vstack([terms, terms]), np.repeat([0, 1], len(s)), sample_weight=weight)
    return np.average(np.abs(model.predict_proba(terms)[:, 1] - s), weights=w)


BINARY = {
    **{cell: _cell(index) for index, cell in enumerate(("tn", "fp", "fn", "tp"))},
    "accuracy": _of_labels(sk.accuracy_score),
    "balanced_accuracy": _of_labels(sk.balanced_accuracy_score),
    "recall": _of_labels(sk.recall_score),
    "specificity": _of_labels(sk.recall_score, pos_label=0),
    "fpr": lambda y, p, s, w: 1 - sk.recall_score(y, p, pos_label=0, sample_weight=w),
    "precision": _of_labels(sk.precision_score),
    "npv": _of_labels(sk.precision_score, pos_label=0),
    "f1": _of_labels(sk.f1_score),
    "mcc": _of_labels(sk.matthews_corrcoef),
    "kappa": _of_labels(sk.cohen_kappa_score),
    "lr_positive": lambda y, p, s, w: sk.class_likelihood_ratios(y, p, sample_weight=w)[0],
    "lr_negative": lambda y, p, s, w: sk.class_likelihood_ratios(y, p, sample_weight=w)[1],
    "selection_rate": lambda y, p, s, w: np.average(p, weights=w),
    "net_benefit": _net_benefit,
    "roc_auc": _of_scores(sk.roc_auc_score),
    "gini": lambda y, p, s, w: 2 * sk.roc_auc_score(y, s, sample_weight=w) - 1,
    "average_precision": _of_scores(sk.average_precision_score),
    "ks": _ks,
    "brier": _of_scores(sk.brier_score_loss),
    "log_loss": _of_scores(sk.log_loss),
    "calibration_slope": lambda y, p, s, w: _slope(y, s, w),
    "calibration_intercept": lambda y, p, s, w: _intercept(y, s, w),
    "observed_expected": lambda y, p, s, w: np.average(y, weights=w) / np.average(s, weights=w),
    "mean_probability": lambda y, p, s, w: np.average(s, weights=w),
    "observed_rate": lambda y, p, s, w: np.average(y, weights=w),
    "implied_auc": _implied_auc,
    "ici": _ici,
    "ece": _ece,
}
FITTED = ("ici",)
"""The curve is that of the last step before the fit settled, within a millionth in log odds."""
TESTS = {"jeffreys_p": lambda y, s: beta.cdf(s.mean(), y.sum() + 0.5, (1 - y).sum() + 0.5)}

MANY = {
    "accuracy": _of_labels(sk.accuracy_score),
    "balanced_accuracy": _of_labels(sk.balanced_accuracy_score),
    "mcc": _of_labels(sk.matthews_corrcoef),
    "kappa": _of_labels(sk.cohen_kappa_score),
    **{
        f"{name}{suffix}": _of_labels(function, average=average, zero_division=0)
        for name, function in (
            ("recall", sk.recall_score),
            ("precision", sk.precision_score),
            ("f1", sk.f1_score),
        )
        for suffix, average in (("", "macro"), ("_weighted", "weighted"))
    },
    **{f"top{k}_accuracy": _of_scores(sk.top_k_accuracy_score, k=k) for k in (2, 3, 5)},
    "roc_auc": _of_scores(sk.roc_auc_score, multi_class="ovr"),
    "roc_auc_weighted": _of_scores(sk.roc_auc_score, multi_class="ovr", average="weighted"),
    "average_precision": _of_scores(sk.average_precision_score),
    "log_loss": _of_scores(sk.log_loss),
    "brier": lambda y, p, s, w: np.average(((s - np.eye(s.shape[1])[y]) ** 2).sum(1), weights=w),
}


def _over_classes(function):
    return lambda y, p, w, among: function(y, p, labels=among, average="macro", sample_weight=w)


def _share(hits, among):
    def oracle(y, p, w, classes):
        return np.mean([np.average(hits(y, p, k), weights=w * among(y, p, k)) for k in classes])

    return oracle


UNANSWERED = {
    "coverage": lambda y, p, w, _: np.average(p >= 0, weights=w),
    "accuracy_answered": lambda y, p, w, _: np.average(p == y, weights=w * (p >= 0)),
    "accuracy": lambda y, p, w, _: sk.accuracy_score(y, p, sample_weight=w),
    "mcc": lambda y, p, w, _: sk.matthews_corrcoef(y, p, sample_weight=w),
    "kappa": lambda y, p, w, _: sk.cohen_kappa_score(y, p, sample_weight=w),
    "recall": _over_classes(sk.recall_score),
    "precision": _over_classes(sk.precision_score),
    "f1": _over_classes(sk.f1_score),
    "specificity": _share(lambda y, p, k: (p != k) & (p >= 0), lambda y, p, k: y != k),
    "fpr": _share(lambda y, p, k: p == k, lambda y, p, k: y != k),
    "npv": _share(lambda y, p, k: y != k, lambda y, p, k: (p != k) & (p >= 0)),
}


def judged(y_true, scores, labels, weight=None, classes=2):
    predictions = Predictions(np.arange(len(y_true)), None, scores, "probability")
    return tally_predictions(
        Sample(y_true, classes, weight), predictions, labels, THRESHOLD, seed=0
    )


def binary_case(seed, tied):
    rng = np.random.default_rng(seed)
    size = rng.integers(80, 600)
    risk = expit(rng.normal(rng.uniform(-1, 1), 1.5, size))
    scores = expit(logit(risk) * rng.uniform(0.4, 2) + rng.normal(size=size))
    scores = np.clip(scores.round(1) if tied else scores, 0.001, 0.999)
    return (rng.random(size) < risk).astype(int), scores, rng.uniform(0.2, 5, size)


def test_every_declared_metric_has_an_oracle():
    assert METRICS.keys() <= BINARY.keys() | MANY.keys() | UNANSWERED.keys() | TESTS.keys()


@pytest.mark.parametrize("classes", [2, 3, 40])
@pytest.mark.parametrize("weighted", [False, True])
def test_no_valid_answer_is_a_label_that_no_row_has(classes, weighted):
    rng = np.random.default_rng(classes)
    y_true = np.arange(800) % classes
    labels = np.where(rng.random(800) < 0.6, y_true, rng.integers(-1, classes, 800))
    weight = rng.uniform(0.2, 5, 800) if weighted else None
    predictions = Predictions(np.arange(800), labels, may_abstain=True)
    figures = measure(
        tally_predictions(Sample(y_true, classes, weight), predictions, labels, seed=0)
    ).overall
    among = [1] if classes == 2 else range(classes)
    for key, oracle in UNANSWERED.items():
        expected = oracle(y_true, labels, np.ones(800) if weight is None else weight, among)
        assert figures[key].value == pytest.approx(expected), key
        assert figures[key].low < expected < figures[key].high, key


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_two_class_figures_match(seed, tied, weighted):
    y_true, scores, weight = binary_case(seed, tied)
    weight, labels = weight if weighted else None, (scores >= THRESHOLD).astype(int)
    figures = measure(judged(y_true, scores, labels, weight)).overall
    expected = {key: oracle(y_true, labels, scores, weight) for key, oracle in BINARY.items()}
    assert figures.keys() == expected.keys()
    for key, figure in figures.items():
        assert figure.value == pytest.approx(expected[key], rel=1e-7, abs=1e-6 * (key in FITTED))
    for key, figure in figures.items():
        if METRICS[key].unit != "count":
            assert figure.low <= figure.value <= figure.high, key
            assert figure.low < figure.high, key


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("classes", "tied"), [(6, False), (6, True), (60, False)])
def test_multi_class_figures_match(classes, tied, weighted):
    rng = np.random.default_rng(classes)
    y_true = rng.permutation(np.arange(3000) % (classes + 3) % classes)
    margins = rng.normal(size=(len(y_true), classes)) + 1.5 * np.eye(classes)[y_true]
    scores = softmax(margins.round() if tied else margins, axis=1)
    labels, weight = scores.argmax(axis=1), rng.uniform(0.2, 5, len(y_true)) if weighted else None
    figures = measure(judged(y_true, scores, labels, weight, classes)).overall
    expected = {key: oracle(y_true, labels, scores, weight) for key, oracle in MANY.items()}
    assert {key: figures[key].value for key in MANY} == pytest.approx(expected, rel=1e-7)
    assert all(figures[key].low < figures[key].value < figures[key].high for key in MANY)


def test_a_large_matrix_gets_the_interval_of_a_row_bootstrap():
    rng = np.random.default_rng(0)
    y_true = rng.integers(70, size=8000)
    labels = np.where(rng.random(8000) < 0.5, y_true, rng.integers(70, size=8000))
    figure = measure(judged(y_true, None, labels, classes=70), [METRICS["f1"]]).overall["f1"]
    resamples = rng.integers(8000, size=(150, 8000))
    spread = np.std([sk.f1_score(y_true[r], labels[r], average="macro") for r in resamples])
    assert figure.high - figure.low == pytest.approx(2 * 1.96 * spread, rel=0.15)


@pytest.mark.parametrize("key", TESTS)
def test_a_back_test_matches(key):
    y_true, scores, _ = binary_case(3, tied=True)
    figure = METRICS[key].method(judged(y_true, scores, None))
    assert figure.value == pytest.approx(TESTS[key](y_true, scores))


def test_the_calibration_errors_of_many_classes_are_those_of_the_most_probable():
    rng = np.random.default_rng(0)
    y_true = rng.integers(4, size=600)
    scores = softmax(rng.normal(np.eye(4)[y_true]), axis=1)
    figures = measure(judged(y_true, scores, None, classes=4)).overall
    right = (scores.argmax(axis=1) == y_true).astype(int)
    for key in ("ici", "ece"):
        expected = BINARY[key](right, None, scores.max(axis=1), None)
        assert figures[key].value == pytest.approx(expected, abs=1e-6)


def test_merging_close_scores_barely_moves_the_smooth_curve():
    rng = np.random.default_rng(0)
    risk = expit(rng.normal(-3, 1.5, 6_000))
    y_true, scores = (rng.random(len(risk)) < risk).astype(int), risk**0.8
    figure = METRICS["ici"].method(judged(y_true, scores, None))
    assert figure.value == pytest.approx(_ici(y_true, None, scores, None), abs=1e-4)


def test_ks_is_the_two_sample_statistic():
    y_true, scores, _ = binary_case(9, tied=True)
    expected = ks_2samp(scores[y_true == 1], scores[y_true == 0]).statistic
    assert measure(judged(y_true, scores, None)).overall["ks"].value == pytest.approx(expected)


@pytest.mark.parametrize("tied", [False, True])
def test_any_threshold_is_counted_from_the_rows(tied):
    y_true, scores, weight = binary_case(5, tied)
    thresholds = np.array([0.3, 0.0, 0.35, 1.0, scores[0], 0.3])
    confusions = judged(y_true, scores, None, weight).table.confusions(thresholds)
    for threshold, confusion in zip(thresholds, confusions, strict=True):
        expected = sk.confusion_matrix(y_true, scores >= threshold, sample_weight=weight)
        assert confusion.tally.weight == pytest.approx(expected.ravel())


@pytest.mark.parametrize("tied", [False, True])
def test_thinned_curves_keep_only_true_vertices(tied):
    y_true, scores, _ = binary_case(6, tied)
    table = judged(y_true, scores, None).table
    fpr, tpr, _ = sk.roc_curve(y_true, scores, drop_intermediate=False)
    roc = curves.roc(table, points=30)
    assert set(zip(roc.x, roc.y, strict=True)) <= set(zip(fpr.round(6), tpr.round(6), strict=True))
    assert (roc.x[0], roc.y[0], roc.x[-1], roc.y[-1]) == (0, 0, 1, 1)
    precision, recall, _ = sk.precision_recall_curve(y_true, scores)
    curve = curves.precision_recall(table)
    vertices = set(zip(recall.round(6), precision.round(6), strict=True))
    assert set(zip(curve.x[1:], curve.y[1:], strict=True)) <= vertices


@pytest.mark.parametrize("sign", [1, -1])
def test_the_distribution_is_each_class_histogram(sign):
    y_true, scores, _ = binary_case(7, tied=False)
    shown = curves.distribution(judged(y_true, sign * scores, None).table, sign, False)
    edges = np.array(shown.edges) + np.r_[-1e-9, np.zeros(len(shown.edges) - 2), 1e-9]
    for label, shares in enumerate((shown.negatives, shown.positives)):
        counts, _ = np.histogram(scores[y_true == label], edges)
        assert shares == pytest.approx(counts / counts.sum(), abs=1e-6)


def test_deciles_count_the_positives_among_the_best_scores():
    y_true, scores, _ = binary_case(8, tied=False)
    y_true, scores = y_true[:80], scores[:80]
    gains = np.cumsum(y_true[np.argsort(-scores)])[7::8] / y_true.sum()
    assert [d.gain for d in curves.deciles(judged(y_true, scores, None).table)] == pytest.approx(
        gains
    )
