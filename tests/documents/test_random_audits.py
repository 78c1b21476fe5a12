"""Seeded mixes of tiny, lopsided and degenerate tables with every kind of setting."""

import re

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.documents.formats import make_documents
from reportgen.errors import InputError
from tests.documents.conftest import words

SLIPS = re.compile(
    r"\bNone\b(?! of| does)|\bnan\b|\binf\b| [,.;] |\.\. "
    r"|(?<![\d.,–])1 (?:\w+ )?(?:rows|cases|entities|folds|classes|models|values|alarms)\b"
    r"|from (\d\S*) to \1[.)]"
)


def pick(rng, *options):
    return options[rng.integers(len(options))]


def random_table(rng, classes):
    rows = pick(rng, 1, 3, 24, 60, 200)
    y_true = rng.integers(0, pick(rng, classes, classes, classes - 1), rows)
    signal = pick(rng, 0, 1.5, 9, -1.5) * np.eye(classes)[y_true]
    odds = np.exp(rng.normal(size=(rows, classes)) + signal)
    scores = pd.DataFrame(odds / odds.sum(axis=1, keepdims=True)).add_prefix("p")
    return scores.assign(
        y=y_true,
        guess=odds.argmax(axis=1),
        rival=rng.random(rows),
        points=(700 - 200 * scores.p1).round(),
        region=rng.choice(["North", "South", ""], rows),
        weight=rng.choice([0.01, 1, 40], rows),
        clinic=rng.integers(0, pick(rng, 1, 5, 50), rows),
        day=pd.date_range("2026-01-01", periods=rows),
    )


def random_settings(rng, classes):
    models = [{"prediction": "guess"}, {"features": ["p0", "region"], "folds": 2}]
    if classes > 2:
        models += [{"class_scores": "p"}] * 2
    else:
        models += [
            {"scores": ["p1", "rival", "p0"], "prevalence": 0.02},
            {"scores": "p1", "choose_threshold": pick(rng, "youden", "precision>=0.99")},
            {"scores": "points", "score_kind": "lower", "thresholds": pick(rng, [], [600, 650])},
        ]
    extras = {"weight": "weight", "group": "clinic", "time": "day", "slices": "region"}
    return pick(rng, *models) | {key: value for key, value in extras.items() if rng.random() < 0.3}


def random_pages(seeds):
    for seed in seeds:
        rng = np.random.default_rng(seed)
        classes = pick(rng, 2, 2, 3, 12)
        table, settings = random_table(rng, classes), random_settings(rng, classes)
        try:
            results = reportgen.audit(table, target="y", **settings)
        except InputError:
            continue
        yield seed, make_documents(results, ["html", "md"]).files["report.html"].decode()


@pytest.mark.parametrize("first", [0, 30, 60])
def test_an_audit_is_refused_or_gives_a_report_in_sound_english(first):
    pages = dict(random_pages(range(first, first + 30)))
    assert len(pages) > 15
    for seed, page in pages.items():
        prose = (words(f"<body>{text}") for text in re.findall(r"<p\b.*?</p>", page, re.DOTALL))
        assert [text for text in prose if SLIPS.search(text)] == [], seed
