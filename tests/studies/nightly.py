"""How often the nightly gate and findings are wrong.

python tests/studies/nightly.py gate | findings
"""

import argparse
from collections import Counter
from datetime import UTC, datetime, timedelta
from statistics import NormalDist

import numpy as np
import pandas as pd

from reportgen.gates.changes import change
from reportgen.gates.judging import holds
from reportgen.gates.syntax import parse_gate
from reportgen.pipeline import measure as measure_audit
from reportgen.predictions import Predictions
from reportgen.progress import silent
from reportgen.settings.gather import gather
from reportgen.stats.measure import measure
from reportgen.stats.metrics import METRICS
from reportgen.stats.tallied import tally_predictions
from reportgen.stats.tally import Sample
from reportgen.store.runs import placed

GATE = parse_gate("roc_auc.change.high >= 0")
NIGHTS, DROP_NIGHT, ROWS, PREVALENCE = 30, 15, 5_000, 0.2
WINDOWS = {"independent nights": 1, "rolling 7 days": 7}
START = datetime(2026, 1, 1, tzinfo=UTC)
FINDINGS = ("stale_data", "fewer_rows", "score_shift", "balance_shift", "sudden_drop")


def nights(seed, window, later_auc):
    """Each night's labels and binormal scores: the latest 5,000 rows, which span `window` days."""
    rng = np.random.default_rng(seed)
    ends = ROWS + np.arange(NIGHTS) * ROWS // window
    y_true = (rng.random(ends[-1]) < PREVALENCE).astype(np.int8)
    gaps = [np.sqrt(2) * NormalDist().inv_cdf(auc) for auc in (0.85, later_auc)]
    gap = np.where(np.arange(ends[-1]) < ends[DROP_NIGHT - 1], *gaps)
    log_odds = gap * rng.normal(gap * y_true) - gap**2 / 2 + np.log(PREVALENCE / (1 - PREVALENCE))
    scores = 1 / (1 + np.exp(-log_odds))
    return [(y_true[end - ROWS : end], scores[end - ROWS : end]) for end in ends]


def auc_of(y_true, scores):
    judged = tally_predictions(
        Sample(y_true, 2), Predictions(np.arange(ROWS), None, scores), None, seed=0
    )
    return measure(judged, [METRICS["roc_auc"]]).overall["roc_auc"]


def failures(history):
    """Per night after the first, which is the baseline."""
    baseline, *later = (auc_of(*night) for night in history)
    return [not holds(GATE, change(auc, baseline, "independent")) for auc in later]


def study_gate(histories, seed):
    for name, window in WINDOWS.items():
        same, worse = (
            np.array([failures(nights([seed, window, n], window, auc)) for n in range(histories)])
            for auc in (0.85, 0.80)
        )
        rates, after = same.mean(axis=1), worse[:, DROP_NIGHT - 1 :]
        caught = after.any(axis=1)
        error = rates.std(ddof=1) / np.sqrt(histories)
        print(f"{name}, {histories} histories")
        print(f"  unchanged nights that fail      {rates.mean():.1%} (standard error {error:.1%})")
        print(f"  unchanged, some night fails     {same.any(axis=1).mean():.1%} of histories")
        print(f"  unchanged, over 5 nights fail   {(same.sum(axis=1) > 5).mean():.1%} of histories")
        print(f"  drop caught                     {caught.mean():.1%} of histories")
        print(f"  caught on its first night       {after[:, 0].mean():.1%}")
        print(f"  median night of the catch       {np.median(after.argmax(axis=1)[caught]) + 1:g}")
        print(f"  nights wholly after it failing  {after[:, window - 1 :].mean():.1%}")


def recorded(table, runs, now):
    """The results of a night, which joins `runs`."""
    results, _ = measure_audit(gather(table, {"target": "label", "scores": "score"}), now, silent)
    results = placed(results, str(len(runs)), runs, [], False, None)
    runs.append(results.history.trend[-1])
    return results


def study_findings(histories, seed):
    for name, window in WINDOWS.items():
        found = Counter()
        for number in range(histories):
            runs = []
            for night, (y_true, scores) in enumerate(nights([seed, window, number], window, 0.85)):
                table = pd.DataFrame({"label": y_true, "score": scores})
                results = recorded(table, runs, START + timedelta(days=night))
                found.update(finding.id for finding in results.findings)
        counts = ", ".join(f"{key} {found[key]}" for key in FINDINGS)
        print(f"{name}, {histories * (NIGHTS - 1)} unchanged nights: {counts}")


STUDIES = {"gate": (study_gate, 400), "findings": (study_findings, 10)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=STUDIES, nargs="?", default="gate")
    parser.add_argument("--size", type=int, help="the number of histories")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    study, size = STUDIES[arguments.study]
    study(arguments.size or size, arguments.seed)
