"""FOLDER ROWS [SEED]. Write model.csv (20 features, a label) and scores.csv (label, score)."""

import sys
from pathlib import Path

import pandas as pd
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression

folder, rows = Path(sys.argv[1]), int(sys.argv[2])
seed = int(sys.argv[3]) if len(sys.argv) > 3 else 0
folder.mkdir(parents=True, exist_ok=True)
X, y = make_classification(rows, n_features=20, n_informative=8, weights=[0.8], random_state=seed)
table = pd.DataFrame(X, columns=[f"f{i}" for i in range(20)]).assign(label=y)
table.to_csv(folder / "model.csv", index=False, float_format="%.6f")
score = LogisticRegression(max_iter=1000).fit(X, y).predict_proba(X)[:, 1]
pd.DataFrame({"label": y, "score": score}).to_csv(folder / "scores.csv", index=False)
