"""The table that the reports to verify are made from."""

import numpy as np
import pandas as pd


def table(seed=0, rows=300):
    random = np.random.default_rng(seed)
    score = random.random(rows).round(4)
    label = (random.random(rows) < score).astype(int)
    return pd.DataFrame({"label": label, "score": score, "user_id": np.arange(rows) + 7000})
