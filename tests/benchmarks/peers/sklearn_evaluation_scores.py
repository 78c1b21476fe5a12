"""CSV OUT. The default template needs an estimator, so this draws its other plots."""

import pathlib
import sys

import numpy as np
import pandas as pd
from sklearn_evaluation import ClassifierEvaluator

df = pd.read_csv(sys.argv[1])
out = pathlib.Path(sys.argv[2])
out.mkdir(parents=True, exist_ok=True)
s = df["score"].to_numpy()
T = "# Report\n\n{{e.confusion_matrix()}}\n\n{{e.roc()}}\n\n{{e.precision_recall()}}\n"
ClassifierEvaluator(
    y_true=df["label"].to_numpy(),
    y_pred=(s >= 0.5).astype(int),
    y_score=np.c_[1 - s, s],
    estimator_name="scores",
).make_report(T).save(str(out / "report.html"))
