"""Audit two estimators from Python, and write the report to ./report."""

from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier

import reportgen

# The Wisconsin Diagnostic Breast Cancer data (Wolberg, Street and Mangasarian), from scikit-learn.
tumours = load_breast_cancer(as_frame=True).frame

results = reportgen.audit(
    tumours,
    title="Breast tumour classifier",
    target="target",
    positive=0,
    class_names={0: "Malignant", 1: "Benign"},
    models={"logistic": "logistic", "forest": RandomForestClassifier(n_estimators=50)},
    choose_threshold="recall>=0.95",
    folds=5,
)

figures = results.metrics.query("sample == 'test' and threshold.isna() and metric == 'recall'")
print(figures[["model", "metric", "value", "low", "high"]].to_string(index=False))
results.save("report")
