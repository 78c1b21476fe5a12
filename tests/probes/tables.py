"""Small tables whose true risks are known, and quick audits of them."""

import numpy as np
import pandas as pd

import reportgen

FEATURES = ["a", "b", "c"]


def table(rows=1_000, seed=0, intercept=0.0):
    """Three features, a label, and its true probability as `score`."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=FEATURES)
    return with_risk(frame, intercept + 1.5 * frame.a - frame.b, seed)


def with_risk(frame, logit, seed=0):
    score = 1 / (1 + np.exp(-logit))
    return frame.assign(score=score, label=(noise(len(frame), seed) < score).astype(int))


def classes_table(shares, rows=1_500, seed=0):
    """Labels with their true probabilities, as `p0`, `p1` and so on."""
    rng = np.random.default_rng(seed)
    risks = shares * np.exp(1.5 * rng.normal(size=(rows, len(shares))))
    risks /= risks.sum(axis=1, keepdims=True)
    label = (np.log(risks) + rng.gumbel(size=risks.shape)).argmax(axis=1)
    return pd.DataFrame(risks).add_prefix("p").assign(label=label)


def noise(rows, seed=1):
    return np.random.default_rng([seed, 99]).random(rows)


def flipped(frame, where):
    return frame.assign(label=np.where(where, 1 - frame.label, frame.label))


def scored(frame, **settings):
    return reportgen.audit(frame, target="label", scores="score", **settings)


def trained(frame, model="logistic", **settings):
    defaults = {"target": "label", "drop": "score", "folds": 0, "jobs": 1}
    return reportgen.audit(frame, models={"model": model}, **defaults | settings)
