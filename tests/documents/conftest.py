"""Audits of the kinds that the pages must cope with, each run once."""

import html
import re
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.documents.html import to_html, to_paged_html
from reportgen.documents.images import draw
from reportgen.documents.pdf import to_pdf

HOUSE_STYLE = Path(__file__).parents[2] / "examples" / "house-style"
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


def borrowers(rows, seed=0):
    """True risks of about 9%, which seldom reach a half."""
    rng = np.random.default_rng(seed)
    risk = 1 / (1 + np.exp(-rng.normal(-2.5, 0.7, rows)))
    region = rng.choice(["North", "South", "West"], rows)
    table = pd.DataFrame({"score": risk, "rival": risk, "region": region})
    return table.assign(y=(rng.random(rows) < risk).astype(int))


def risk_model():
    """Its risks are too low by a third, and its rival's are right."""
    table = borrowers(6_000).assign(score=lambda rows: rows.score / 1.5)
    train = borrowers(4_000, seed=1)
    return scored(table, scores=["score", "rival"], train=train, slices="region")


def many_classes(count, stem="kind "):
    rng = np.random.default_rng(0)
    names = [f"{stem}{index}" for index in range(count)]
    y_true = np.arange(max(300, 6 * count)) % count
    odds = np.exp(rng.normal(size=(len(y_true), count)) + 2.5 * np.eye(count)[y_true])
    table = pd.DataFrame(odds / odds.sum(axis=1, keepdims=True), columns=names).add_prefix("p_")
    return reportgen.audit(table.assign(y=np.take(names, y_true)), target="y", class_scores="p_")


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


def other_scripts():
    table = patients().assign(region=lambda rows: rows.region.replace({"North": "الشمال"}))
    table["region"] = table.region.replace({"South": "दक्षिण", "East": "ตะวันออก", "Isles": "諸島"})
    return scored(table, slices="region", class_names={"0": "Здоров", "1": "חולה"})


def twenty_failed_gates():
    figures = ("roc_auc", "recall", "precision", "f1", "recall[region]")
    gates = [f"{name}{end} >= 1" for name in figures for end in ("", ".low")]
    gates += [f"accuracy@0.{tenth} > 0.99" for tenth in range(10)]
    return scored(slices="region", gates=gates, paper="Letter")


def crowded():
    """Everything that page one can hold, at length."""
    table = patients(60).assign(**{LONG: lambda rows: 1 - rows.score})
    with TemporaryDirectory() as history:
        for _ in range(2):
            results = scored(
                table,
                scores=[LONG, "score"],
                class_names={"0": f"not {LONG}", "1": LONG},
                slices="region",
                gates=["recall[region].low >= 0.9", "roc_auc.change.high >= 0"] * 3,
                title="A title that runs on" + " and on" * 17,
                about={"owner": LONG, "version": "1", "logo": HOUSE_STYLE / "logo.svg"},
                history=history,
                new_baseline=True,
                formats=["md"],
                paper="Letter",
            )
    return results


def third_night():
    """Two good nights, and then scores that are mostly noise."""
    about = {
        "owner": "Screening team",
        "version": "3.2",
        "intended_use": "Triage.",
        "limitations": ["Adults only."],
        "reviewers": ["Model owner", "Validation"],
        "logo": HOUSE_STYLE / "logo.svg",
    }
    gates = ["roc_auc >= 0.5", "roc_auc.change.high >= 0", "recall.change >= -0.1"]
    with TemporaryDirectory() as history:
        for rows, noise in ((600, 0), (610, 0), (620, 0.9)):
            table = patients(rows)
            table["score"] += noise * (np.random.default_rng(1).random(rows) - table.score)
            results = scored(table, gates=gates, about=about, history=history, formats=["md"])
    return results


CASES = {
    "trained": lambda: trained(folds=3, thresholds=[0.5, 0.3], learning_curve=True),
    "by time": lambda: trained(folds=3, time="day", choose_threshold="youden", paper="Letter"),
    "scores": lambda: scored(slices=["region", "age"], prevalence=0.02),
    "chosen threshold": lambda: scored(choose_threshold="recall>=0.9"),
    "risk model": risk_model,
    "no hold-out": lambda: trained(folds=3, test_size=0),
    "labels": lambda: scored(scores=(), prediction="guess"),
    "no threshold": lambda: scored(scores="points", score_kind="lower"),
    "lower scores": lambda: scored(scores="points", score_kind="lower", thresholds=[600, 650]),
    "one class": lambda: scored(patients().query("y == 0")),
    "24 rows": lambda: scored(patients(24)),
    "weights and groups": lambda: scored(weight="weight", group="clinic"),
    "a billion rows": lambda: scored(patients().assign(rows=2_000_000), count="rows"),
    "3 classes": lambda: many_classes(3),
    "8 long classes": lambda: many_classes(8, LONG),
    "20 long classes": lambda: many_classes(20, LONG),
    "30 classes": lambda: many_classes(30),
    "300 classes": lambda: many_classes(300),
    "2 models": lambda: many_models(2),
    "20 long models": lambda: many_models(20, LONG),
    "awkward names": awkward_names,
    "other scripts": other_scripts,
    "20 failed gates": twenty_failed_gates,
    "crowded": crowded,
    "third night": third_night,
}


def words(page):
    """The text that a reader sees, with a space wherever a block ends."""
    body = re.sub(r"</?(bdi|b|a|span)\b[^>]*>", "", page.partition("<body>")[2])
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", body)).split())


class Documents:
    """Each case's results and documents, made when first asked for."""

    def __init__(self):
        self.results = cache(lambda case: CASES[case]())
        self.plots = cache(lambda case: draw(self.results(case)))
        self.html = cache(lambda case: to_html(self.results(case), self.plots(case)))
        self.paged = cache(lambda case: to_paged_html(self.results(case), self.plots(case)))
        self.pdf = cache(lambda case: to_pdf(self.paged(case), self.results(case)))


@pytest.fixture(scope="session")
def documents():
    return Documents()


@pytest.fixture(scope="session", params=CASES)
def any_case(request):
    """The scope keeps a case's tests together, so that parallel workers seldom both make it."""
    return request.param
