"""Audits of the kinds that the pages must cope with, each run once."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.render.figures import draw
from reportgen.render.html import to_html
from reportgen.render.pdf import to_pdf

LONG = "a_name_that_goes_on_and_on_for_sixty_characters_with_no_space"
MARKUP = '<script>alert("{{ 7 * 7 }}")</script></style>'


def patients(rows=600):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["age", "dose", "mass"])
    risk = 1 / (1 + np.exp(0.8 - 1.5 * table.age + table.dose))
    return table.assign(
        y=(rng.random(rows) < risk).astype(int),
        score=risk,
        guess=(risk > 0.5).astype(int),
        points=(700 - 200 * risk).round(),
        region=rng.choice(["North", "South", "East", "Isles"], rows, p=[0.5, 0.3, 0.18, 0.02]),
        weight=rng.uniform(0.5, 3, rows),
        clinic=rng.integers(0, 80, rows),
        day=pd.date_range("2024-01-01", periods=rows),
    )


def scored(table=None, **settings):
    table = patients() if table is None else table
    return reportgen.audit(table, target="y", **{"scores": "score", **settings})


def trained(**settings):
    return reportgen.audit(patients(), target="y", features=["age", "dose", "mass"], **settings)


def many_classes(count, stem="kind "):
    rng = np.random.default_rng(0)
    names = [f"{stem}{index}" for index in range(count)]
    truth = np.arange(max(300, 6 * count)) % count
    odds = np.exp(rng.normal(size=(len(truth), count)) + 2.5 * np.eye(count)[truth])
    table = pd.DataFrame(odds / odds.sum(axis=1, keepdims=True), columns=names).add_prefix("p_")
    return reportgen.audit(table.assign(y=np.take(names, truth)), target="y", class_scores="p_")


def many_models(count, stem="model "):
    table, rng = patients(), np.random.default_rng(1)
    rivals = {
        f"{stem}{index}": (table.score + rng.normal(0, index / 50, len(table))).clip(0.01, 0.99)
        for index in range(count)
    }
    return scored(table.assign(**rivals), scores=list(rivals))


def awkward_names():
    table = patients().rename(columns={"score": "=1+1", "region": MARKUP})
    table[MARKUP] = table[MARKUP].replace({"North": LONG, "South": "two\rlines"})
    names = {"0": LONG, "1": MARKUP}
    return scored(table, scores="=1+1", slices=MARKUP, class_names=names, title=f"{MARKUP} {LONG}")


CASES = {
    "trained": lambda: trained(folds=3, thresholds=[0.5, 0.3], learning_curve=True),
    "by time": lambda: trained(folds=3, time="day", choose_threshold="youden", paper="Letter"),
    "scores": lambda: scored(slices=["region", "age"], prevalence=0.02),
    "chosen threshold": lambda: scored(choose_threshold="recall>=0.9"),
    "labels": lambda: scored(scores=(), prediction="guess"),
    "no threshold": lambda: scored(scores="points", score_kind="lower"),
    "lower scores": lambda: scored(scores="points", score_kind="lower", thresholds=[600, 650]),
    "one class": lambda: scored(patients().query("y == 0")),
    "24 rows": lambda: scored(patients(24)),
    "weights and groups": lambda: scored(weight="weight", group="clinic"),
    "a billion rows": lambda: scored(patients().assign(rows=2_000_000), count="rows"),
    "3 classes": lambda: many_classes(3),
    "8 long classes": lambda: many_classes(8, LONG),
    "30 classes": lambda: many_classes(30),
    "300 classes": lambda: many_classes(300),
    "2 models": lambda: many_models(2),
    "20 long models": lambda: many_models(20, LONG),
    "awkward names": awkward_names,
}


class Documents:
    """Each case's results and documents, made when first asked for."""

    def __init__(self):
        self.results = cache(lambda case: CASES[case]())
        self.html = cache(lambda case: to_html(self.results(case), draw(self.results(case))))
        self.pdf = cache(lambda case: to_pdf(self.html(case), self.results(case)))


@pytest.fixture(scope="session")
def documents():
    return Documents()


@pytest.fixture(params=CASES)
def any_case(request):
    return request.param
