"""Simulate a month of nightly audits, with a stuck export, a short night and a regression."""

import argparse
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pandas as pd

from reportgen.pipeline import measure
from reportgen.settings.gather import gather
from reportgen.store.publish import publish

FIRST_NIGHT = datetime(2026, 9, 1, 2, tzinfo=UTC)
MONTH = (
    "usual " * 8 + "stuck " + "usual " * 3 + "short " + "usual " * 5 + "worse " * 7 + "usual " * 5
)
SHORT = "usual stuck short worse usual"
ROWS = 5_000
PREVALENCE = 0.2


def payments(night: int, now: datetime, rows: int, auc: float) -> pd.DataFrame:
    """The day's payments, scored by a calibrated model with this true AUC."""
    rng = np.random.default_rng([1, night])
    fraud = rng.random(rows) < PREVALENCE
    gap = np.sqrt(2) * NormalDist().inv_cdf(auc)
    log_odds = gap * rng.normal(gap * fraud) - gap**2 / 2 + np.log(PREVALENCE / (1 - PREVALENCE))
    return pd.DataFrame(
        {
            "scored_at": now - pd.to_timedelta(rng.integers(1, 86_400, rows), unit="s"),
            "channel": rng.choice(["online", "shop", "phone"], rows, p=[0.5, 0.35, 0.15]),
            "risk": (1 / (1 + np.exp(-log_odds))).round(5),
            "fraud": fraud.astype(int),
        }
    )


def simulate(folder: Path, nights: str) -> None:
    folder.mkdir(parents=True)
    audit_file = shutil.copy(Path(__file__).with_name("audit.toml"), folder)
    for night, event in enumerate(nights.split()):
        now = FIRST_NIGHT + timedelta(days=night)
        if event != "stuck":
            rows = ROWS // 5 if event == "short" else ROWS
            table = payments(night, now, rows, auc=0.79 if event == "worse" else 0.85)
            table.to_csv(folder / "scores.csv", index=False)
        # This is `reportgen run audit.toml`, with the clock set to that night.
        settings = gather(audit_file, {})
        results = publish(*measure(settings, now), settings).results
        findings = ", ".join(finding.id for finding in results.findings)
        print(f"{now:%d %b}  {event}  {results.verdict}  {findings}".rstrip())
    print(f"Open {folder / 'runs' / 'index.html'}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("nightly"))
    parser.add_argument("--short", action="store_true", help="five nights instead of thirty")
    arguments = parser.parse_args()
    if arguments.folder.exists():
        parser.error(f"{arguments.folder} exists already. Name a new folder.")
    simulate(arguments.folder, SHORT if arguments.short else MONTH)
