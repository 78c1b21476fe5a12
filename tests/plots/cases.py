"""Results for the plots to draw, built from known curves and values."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from reportgen import Results
from reportgen.results.history import Run

AWKWARD = ["$a$ <b>&", "_hidden", "two\nlines\x00\x1b", "糖尿病の疑いがある患者", "W" * 60]
GRID = np.linspace(0, 1, 41)


def estimate(value, reach=0.05):
    if value is None:
        return {"reason": "there are no positives"}
    return {"value": value, "low": max(value - reach, 0), "high": min(value + reach, 1)}


def figures(**values):
    return {key: estimate(value) for key, value in values.items()}


def curve(x, y, band=None):
    ends = {"low": list((y - band).clip(0)), "high": list((y + band).clip(0, 1))} if band else {}
    return {"x": list(x), "y": list(y), **ends}


def roc(power, band=None):
    return curve(GRID**2, GRID ** (2 * power), band)


def at(threshold, power=0.25):
    fpr = (1 - threshold) ** 3
    recall = fpr**power
    return figures(fpr=fpr, recall=recall, precision=1 - 0.7 * recall**3, accuracy=0.8, roc_auc=0.8)


def model(name="logistic", thresholds=(0.5, 0.3), power=0.25, **parts):
    falling, rising = GRID[1::2][::-1] ** 3, GRID[1::2] ** 0.7
    return {
        "info": {"name": name, "origin": "given", "score_kind": "probability"},
        "operating_point": {"source": "threshold", "threshold": thresholds[0]},
        "test": at(thresholds[0], power) | figures(roc_auc=1 / (1 + power)),
        "thresholds": [
            {"threshold": each, "featured": True, "figures": at(each, power)}
            for each in sorted(thresholds)
        ],
        "ranking": {
            "distribution": {
                "edges": list(GRID[::2]),
                "negatives": list(falling / falling.sum()),
                "positives": list(rising / rising.sum()),
            },
            "rates": {
                "recall": curve(GRID, (1 - GRID) ** 0.75),
                "specificity": curve(GRID, 1 - (1 - GRID) ** 3),
                "precision": {"x": list(GRID), "y": [*(0.3 + 0.7 * GRID[:-3]), None, None, None]},
            },
            "roc": roc(power, 0.07),
            "precision_recall": curve(GRID, 1 - 0.7 * GRID ** (0.75 / power), 0.07),
            "deciles": [
                {"share": share, "gain": share**0.5, "lift": 1, "rate": 0.3} for share in GRID[4::4]
            ],
        },
        "calibration": {
            "bins": [{"predicted": p, "observed": estimate(p**1.2, 0.1)} for p in GRID[2::4]],
            "error": 0.05,
        },
        "decision_curve": {
            "model": curve(GRID[1:-1], 0.3 * (1 - GRID[1:-1]) ** 2),
            "flag_all": curve(GRID[1:-1], 0.3 - 0.7 * GRID[1:-1] / (1 - GRID[1:-1])),
        },
        **parts,
    }


def results(*models, names=("Healthy", "Diabetic")):
    classes = [{"label": name, "name": name, "rows": 50} for name in names]
    return Results.model_validate(
        {
            "title": "Audit",
            "data": {
                "sources": [],
                "target": "y",
                "task": "binary" if len(names) == 2 else "multiclass",
                "rows_read": 100,
                "rows_used": 100,
                "classes": classes,
            },
            "split": {"method": "stratified", "test": {"rows": 100, "class_rows": [70, 30]}},
            "test_shares": [0.7, 0.3] if len(names) == 2 else [1 / len(names)] * len(names),
            "test_effective_rows": [50] * len(names),
            "headline": [],
            "models": models,
            "interval_methods": {},
            "provenance": {
                "created": datetime(2026, 1, 1, tzinfo=UTC),
                "seed": 0,
                "resamples": 1000,
                "settings": {},
                "versions": {},
            },
        }
    )


def slicing(values, column="region"):
    rng = np.random.default_rng(0)
    slices = [
        {
            "value": value,
            "rows": 10 * (index + 1) ** 2,
            "too_small": index < 2,
            "figures": figures(
                roc_auc=rng.uniform(0.6, 0.9) if index else None,
                recall=rng.uniform(0.3, 0.9),
                fpr=rng.uniform(0, 0.3),
            ),
        }
        for index, value in enumerate(values)
    ]
    return {"column": column, "banded": False, "slices": slices}


def trained(names=("Glucose", "BMI", "Age"), classes=("Healthy", "Diabetic")):
    rng = np.random.default_rng(0)
    folds = [
        {
            "repeat": 1,
            "fold": fold,
            "train_rows": 90,
            "test_rows": 10,
            "values": {"roc_auc": rng.uniform(0.7, 0.9), "accuracy": rng.uniform(0.7, 0.85)},
            "roc": roc(rng.uniform(0.15, 0.4)),
        }
        for fold in range(1, 11)
    ]
    features = {
        "metric": "roc_auc",
        "importance": [
            {"feature": name, "mean": 0.2 / rank, "least": 0.2 / rank - 0.03, "most": 0.25 / rank}
            for rank, name in enumerate(names, 1)
        ],
        "learning_curve": [
            {"rows": rows, "train": 0.85 + 4 / rows, "test": 0.83 - 6 / rows}
            for rows in (50, 100, 200, 400)
        ],
    }
    cv = {"mean": figures(roc_auc=0.82, accuracy=0.77), "spread": {}, "folds": folds}
    return results(model(cv=cv, features=features, slices=[slicing(names)]), names=classes)


def multiclass(count, stem="class "):
    rng = np.random.default_rng(0)
    recalls = np.linspace(0.2, 0.98, count)
    classes = [
        {
            "rows": int(rng.integers(5, 200)),
            "figures": figures(
                recall=recall if index else 0,
                precision=rng.uniform(recall * 0.7, 1) if index else None,
                f1=recall,
                roc_auc=(1 + recall) / 2,
            ),
            "roc": roc(1 - recall) if index < 30 else None,
        }
        for index, recall in enumerate(recalls)
    ]
    cells = [
        {"actual": actual, "predicted": (actual + step) % count, "count": 1, "share": share}
        for actual, recall in enumerate(recalls)
        for step, share in ((0, recall), (1, (1 - recall) * 0.8), (2, (1 - recall) * 0.2))
    ]
    parts = {"ranking": None, "decision_curve": None, "classes": classes, "confusion": cells}
    return results(model(**parts), names=[f"{stem}{index}" for index in range(count)])


def rivals(count, stem="model "):
    return results(*(model(f"{stem}{index}", power=0.5 - index / 50) for index in range(count)))


def rescaled(factor, shift=0):
    scored = model(operating_point=None)
    scored["thresholds"] = []
    ranking = scored["ranking"]
    for part, key in [(ranking["distribution"], "edges")] + [
        (each, "x") for each in ranking["rates"].values()
    ]:
        part[key] = [shift + factor * score for score in part[key]]
    return results(scored)


def with_invalid_answers(audit):
    """Three in ten of the second class get no valid answer."""
    first = audit.models[0]
    cell = first.confusion[0].model_copy(update={"actual": 1, "predicted": None, "share": 0.3})
    changed = first.model_copy(update={"confusion": (*first.confusion, cell)})
    return audit.model_copy(update={"models": (changed,)})


def runs(values, failed=()):
    """One a day from 1 January 2026."""
    return [
        Run(
            id=str(day),
            number=day + 1,
            created=datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=day),
            subject={"target": "y", "positive": "1", "model": "m"},
            verdict="fail" if day in failed else "pass",
            rows=100,
            effective_rows=100,
            figures=figures(recall=value),
        )
        for day, value in enumerate(values)
    ]


LONG = "a name that goes on and on for sixty characters, and then "
CASES = {
    "trained": trained,
    "awkward names": lambda: trained(AWKWARD, AWKWARD[3:]),
    "many slices and features": lambda: trained([f"{LONG}{index}" for index in range(40)]),
    "close thresholds": lambda: results(model(thresholds=(0.5, 0.501, 0.502, 0.51, 0.99, 1.0))),
    "3 classes": lambda: multiclass(3),
    "10 classes": lambda: multiclass(10, ""),
    "30 classes": lambda: multiclass(30),
    "60 long classes": lambda: multiclass(60, LONG),
    "300 classes": lambda: multiclass(300),
    "3 models": lambda: rivals(3),
    "20 models": lambda: rivals(20, LONG),
    "large scores": lambda: rescaled(3e6),
    "scores far from zero": lambda: rescaled(0.01, 1e6),
    "invalid answers": lambda: with_invalid_answers(multiclass(12)),
}
every_case = pytest.mark.parametrize("case", CASES)
