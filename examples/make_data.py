"""Write the synthetic tables of the tickets and loans examples."""

from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent


def tickets(rng, rows=1_600):
    teams = np.array(["Billing", "Delivery", "Returns", "Technical"])
    team = rng.choice(4, rows, p=[0.35, 0.3, 0.15, 0.2])
    pages = np.array(["invoice", "tracking", "orders", "settings"])
    page = pages[np.where(rng.random(rows) < 0.6, team, rng.integers(4, size=rows))]
    days = rng.gamma(3, np.array([9, 2, 6, 20])[team]).round()
    return pd.DataFrame(
        {
            "ticket_id": [f"T{number:05}" for number in range(1, rows + 1)],
            "channel": rng.choice(["chat", "email", "phone"], rows),
            "last_page": page,
            "days_since_order": pd.Series(days, dtype="Int64").mask(rng.random(rows) < 0.08),
            "words": rng.lognormal(np.array([3.6, 3.3, 3.8, 4.3])[team], 0.45).astype(int),
            "has_photo": np.where(rng.random(rows) < np.where(team == 2, 0.6, 0.1), "yes", "no"),
            "team": teams[team],
        }
    )


def loans(rng, rows=4_000):
    region = rng.choice(["North", "South", "East", "West"], rows)
    age = rng.integers(19, 76, rows)
    hazard = rng.normal(-2.3 - 0.012 * (age - 45), 1.4)

    def risk(blur):
        """The probability that a model which sees the hazard through this much noise can give."""
        seen = hazard + blur * rng.normal(size=rows)
        trust = 1.4**2 / (1.4**2 + blur**2)
        odds = (-2.3 + trust * (seen + 2.3)) / np.sqrt(1 + np.pi / 8 * trust * blur**2)
        return (1 / (1 + np.exp(-odds))).round(4)

    return pd.DataFrame(
        {
            "region": region,
            "age": age,
            "current": risk(np.where(region == "West", 3.5, 0.5)),
            "challenger": risk(0.4),
            "defaulted": (rng.random(rows) < 1 / (1 + np.exp(-hazard))).astype(int),
        }
    )


if __name__ == "__main__":
    for seed, make in enumerate((tickets, loans)):
        path = HERE / make.__name__ / f"{make.__name__}.csv"
        make(np.random.default_rng(seed)).to_csv(path, index=False, lineterminator="\n")
