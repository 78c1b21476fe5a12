"""Made-up nights of scores, and audits of them."""

from statistics import NormalDist

import numpy as np
import pandas as pd

import reportgen


def night(seed=0, rows=2000, auc=0.85, prevalence=0.2):
    """Calibrated scores with this true AUC."""
    rng = np.random.default_rng(seed)
    label = (rng.random(rows) < prevalence).astype(int)
    gap = np.sqrt(2) * NormalDist().inv_cdf(auc)
    log_odds = gap * rng.normal(gap * label) - gap**2 / 2 + np.log(prevalence / (1 - prevalence))
    region = rng.choice(["North", "South"], rows)
    return pd.DataFrame({"label": label, "score": 1 / (1 + np.exp(-log_odds)), "region": region})


def audit(table, *gates, **settings):
    defaults = {"target": "label", "scores": "score", "formats": "junit", "gates": gates}
    return reportgen.audit(table, **defaults | settings)


def found(results):
    return {finding.id: finding for finding in results.findings}


def statuses(results):
    return [gate.status for gate in results.gates]
