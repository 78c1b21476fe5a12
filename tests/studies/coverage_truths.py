"""The populations of the coverage study, and their true figures, found without reportgen."""

from functools import cache

import numpy as np
from scipy import optimize, special
from sklearn import metrics as sk

APART = 1.5
"""How many standard deviations lie between the classes."""
BLUR = 0.5
"""The variance of the noise that a second model adds, and then takes at face value."""
IN_USE = 0.05
"""The prevalence that figures are restated at."""


def posterior(x, prevalence):
    return special.expit(special.logit(prevalence) + APART * (x - APART / 2))


def three_class_scores(points, prevalence):
    """The negatives fall into two equal classes; each class stands out on its own axis."""
    prior = np.array([(1 - prevalence) / 2, prevalence, (1 - prevalence) / 2])
    return special.softmax(APART * points + np.log(prior), axis=1), (APART * points).argmax(axis=1)


def quantiles(points):
    return special.ndtri((np.arange(points) + 0.5) / points)


@cache
def of_model(prevalence, bins, variance=1.0):
    """The figures of a model whose score has that variance within each class."""
    grid = np.sqrt(variance) * quantiles(50_000)
    x, y = np.concatenate([grid, grid + APART]), np.repeat([0, 1], len(grid))
    weight = np.where(y, prevalence, 1 - prevalence) / len(grid)
    weights = {"sample_weight": weight}
    score = posterior(x, prevalence)
    risk = special.expit(special.logit(prevalence) + APART * (x - APART / 2) / variance)
    flag = score >= prevalence
    apart = APART / np.sqrt(variance)
    rate, area = special.ndtr(apart / 2), special.ndtr(apart / np.sqrt(2))
    order = np.argsort(x)
    band = np.minimum((np.cumsum(weight[order]) * bins).astype(int), bins - 1)

    def surplus(shift):
        return weight @ special.expit(special.logit(score) + shift) - prevalence

    return {
        "accuracy": rate,
        "recall": rate,
        "specificity": rate,
        "balanced_accuracy": rate,
        "precision": sk.precision_score(y, flag, **weights),
        "npv": sk.precision_score(y, flag, pos_label=0, **weights),
        "f1": sk.f1_score(y, flag, **weights),
        "mcc": sk.matthews_corrcoef(y, flag, **weights),
        "kappa": sk.cohen_kappa_score(y, flag, **weights),
        "net_benefit": prevalence * (2 * rate - 1),
        "lr_positive": rate / (1 - rate),
        "lr_negative": (1 - rate) / rate,
        "roc_auc": area,
        "average_precision": sk.average_precision_score(y, score, **weights),
        "ks": 2 * rate - 1,
        "band": special.ndtr(apart + special.ndtri(0.2)),
        "brier": sk.brier_score_loss(y, score, **weights),
        "log_loss": sk.log_loss(y, score, **weights),
        "calibration_slope": 1 / variance,
        "calibration_intercept": optimize.brentq(surplus, -5, 5),
        "observed_expected": prevalence / (weight @ score),
        "mean_probability": weight @ score,
        "implied_auc": sk.roc_auc_score(
            np.repeat([0, 1], len(x)),
            np.tile(score, 2),
            sample_weight=np.concatenate([weight * (1 - score), weight * score]),
        ),
        "ici": weight @ np.abs(risk - score),
        "ece": np.abs(np.bincount(band, (weight * (risk - score))[order])).sum(),
    }


def true_values(prevalence, bins=10):
    """`bins` is the number that the binned calibration error has at the sample's size."""
    first, second = of_model(prevalence, bins), of_model(prevalence, bins, 1 + BLUR)
    used, other = of_model(IN_USE, bins), of_model(IN_USE, bins, 1 + BLUR)
    rate = first["recall"]
    stricter_recall, stricter_fpr = special.ndtr(APART / 2 - 0.4), special.ndtr(-APART / 2 - 0.4)

    def flagged(recall, fpr):
        return prevalence * recall + (1 - prevalence) * fpr

    return {
        **first,
        **{f"blurred_{key}": value for key, value in second.items()},
        **{f"{key}_difference": first[key] - second[key] for key in first},
        **{f"{key}_at_prevalence": value for key, value in used.items()},
        **{f"{key}_difference_in_use": used[key] - other[key] for key in used},
        "auc_change": 0,
        "parity_ratio": flagged(stricter_recall, stricter_fpr) / flagged(rate, 1 - rate),
        "odds_difference": max(rate - stricter_recall, 1 - rate - stricter_fpr),
    }


def of_logistic(coefficients, prevalence):
    """The figures of a fitted line, cut at the prevalence. Only its first feature matters."""
    spread, apart = np.linalg.norm(coefficients[1:]), APART * coefficients[1]
    centres = coefficients[0] + np.array([0, apart])
    logits = centres[:, None] + spread * quantiles(2_000)
    shares, risks = np.array([1 - prevalence, prevalence]), special.expit(logits)
    own = np.stack([1 - risks[0], risks[1]])

    def flagged(thresholds):
        return special.ndtr((centres[:, None] - thresholds) / spread)

    fpr, recall = flagged(special.logit(prevalence))[:, 0]
    fp, tp = shares * (fpr, recall)
    alarms, found = shares[:, None] * flagged(logits[1])
    return {
        "accuracy": tp + shares[0] - fp,
        "recall": recall,
        "specificity": 1 - fpr,
        "precision": tp / (tp + fp),
        "f1": 2 * tp / (tp + fp + prevalence),
        "roc_auc": special.ndtr(apart / spread / np.sqrt(2)),
        "average_precision": np.mean(found / (found + alarms)),
        "ks": 2 * special.ndtr(abs(apart) / spread / 2) - 1,
        "brier": shares @ ((1 - own) ** 2).mean(axis=1),
        "log_loss": -shares @ np.log(own).mean(axis=1),
        "calibration_slope": apart / spread**2,
        "observed_expected": prevalence / (shares @ risks.mean(axis=1)),
    }


@cache
def true_macro_values(prevalence):
    rng = np.random.default_rng(0)
    classes = np.repeat([0, 1, 2], 300_000)
    points = rng.normal(size=(len(classes), 3)) + APART * np.eye(3)[classes]
    scores, labels = three_class_scores(points, prevalence)
    of_class = {"sample_weight": np.where(classes == 1, prevalence, (1 - prevalence) / 2)}
    one_hot = np.eye(3)[classes]
    return {
        "macro_f1": sk.f1_score(classes, labels, average="macro", **of_class),
        "macro_roc_auc": sk.roc_auc_score(one_hot, scores, **of_class),
        "macro_average_precision": sk.average_precision_score(one_hot, scores, **of_class),
    }
