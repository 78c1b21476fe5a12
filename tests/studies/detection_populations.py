"""Populations of given scores whose true figures are known exactly.

A population is a table of equally likely cases, each with its true `risk` and its `score`. The
true figures come from scikit-learn, with each case counted as both classes by its risk.
"""

from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtri
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import reportgen

AUC, RATE, CASES = 0.75, 0.1, 10_000
LEVELS = (np.arange(CASES) + 0.5) / CASES
NORMAL = ndtri(LEVELS)
SHAPES = {
    "logistic": lambda a, b: expit(a + b * NORMAL),
    "bounded": lambda a, b: 0.02 + 0.68 * -np.expm1(-np.exp(a + b * NORMAL)),
    "skewed grades": lambda a, b: expit(a + b * np.floor(-2 * np.log1p(-LEVELS)).clip(0, 9) / 2),
}
"""The risk as a function of one trait. Only the first is logistic in a normal one."""


def solve(function, target, low, high):
    return brentq(lambda x: function(x) - target, low, high, xtol=1e-6)


def both_ways(risk, score, weight=1):
    """Outcomes, scores and weights."""
    risk = np.asarray(risk)
    weights = np.concatenate([(1 - risk) * weight, risk * weight])
    return np.repeat([0, 1], len(risk)), np.tile(score, 2), weights


def true_auc(risk, score):
    label, score, weight = both_ways(risk, score)
    return roc_auc_score(label, score, sample_weight=weight)


def true_slope(risk, score, weight=1):
    """Probabilities are clipped as the methods page says."""
    label, score, weight = both_ways(risk, np.clip(score, 1e-6, 1 - 1e-6), weight)
    model = LogisticRegression(C=1e9, solver="newton-cholesky", tol=1e-8)
    return model.fit(logit(score)[:, None], label, sample_weight=weight).coef_[0, 0]


def at_rate(curve, rate):
    """`curve` takes an intercept, which is set to give that mean."""
    return curve(solve(lambda a: curve(a).mean(), rate, -20, 20))


@cache
def sound(shape="logistic", auc=AUC, rate=RATE):
    def risks(b):
        return at_rate(lambda a: SHAPES[shape](a, b), rate)

    risk = risks(solve(lambda b: true_auc(risks(b), risks(b)), auc, 0.01, 4))
    return pd.DataFrame({"risk": risk, "score": risk})


@cache
def with_ratio(shape, ratio, auc=AUC):
    """Observed over expected is `ratio`."""
    risk = sound(shape, auc).risk

    def scores(factor):
        return np.minimum(risk * factor, 0.99)

    factor = solve(lambda f: risk.mean() / scores(f).mean(), ratio, 0.1, 10)
    return pd.DataFrame({"risk": risk, "score": scores(factor)})


@cache
def with_slope(shape, slope):
    """The level stays right."""
    risk = sound(shape).risk
    return pd.DataFrame(
        {"risk": risk, "score": at_rate(lambda a: expit(a + logit(risk) / slope), RATE)}
    )


@cache
def with_auc(shape, auc):
    """The scores and the share of events are a sound model's, but the outcome follows them less."""
    score = sound(shape).score

    def risks(b):
        return at_rate(lambda a: expit(a + b * logit(score)), RATE)

    risk = risks(solve(lambda b: true_auc(risks(b), score), auc, -3, 3))
    return pd.DataFrame({"risk": risk, "score": score})


def draw(rng, population, events):
    """As many rows as expect that many events."""
    rows = round(events / population.risk.mean())
    table = population.iloc[rng.integers(len(population), size=rows)].reset_index(drop=True)
    return table.assign(label=(rng.random(rows) < table.risk) * 1).drop(columns="risk")


def as_sites(tables):
    return pd.concat([t.assign(site=f"s{i}") for i, t in enumerate(tables)], ignore_index=True)


def audit(table, **settings):
    return reportgen.audit(table, **{"target": "label", "scores": "score", "jobs": 1} | settings)
