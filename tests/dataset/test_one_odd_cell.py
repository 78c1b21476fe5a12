"""One odd cell never changes the kind of audit: the audit keeps it, or is refused."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import reportgen

ROWS = 120
TRIES = 12
STRAYS = ["unknown", "I cannot say", "maybe", "?", "NA", "#N/A", "n.a.", "1:?", " "]
OTHER_TYPES = [True, 2, -1, -100, 0.5, 45, "1", "12%", "2024-02-30", pd.Timestamp("2024-01-05")]
AUDITS = {
    "probabilities": {"target": "y", "scores": "risk", "time": "day"},
    "points": {"target": "word", "scores": "points"},
    "decisions": {"target": "y", "scores": "decision"},
    "labels": {"target": "word", "prediction": "answer"},
    "numbered labels": {"target": "y", "prediction": "decision"},
    "both": {"target": "word", "scores": "risk", "prediction": "answer"},
    "class scores": {"target": "kind", "class_scores": "p_"},
    "classes": {"target": "kind", "prediction": "guess"},
    "trained": {"target": "y", "features": ["points", "guess"], "time": "day", "folds": 0},
}


@cache
def clean():
    rng = np.random.default_rng(0)
    risk = rng.uniform(0.02, 0.98, ROWS).round(4)
    y_true, decision = (rng.random(ROWS) < risk).astype(int), (risk >= 0.5).astype(int)
    chances = rng.multinomial(100, [1 / 3] * 3, ROWS) / 100
    kinds, words = np.array(["cat", "dog", "owl"]), np.array(["no", "yes"])
    return pd.DataFrame(
        {
            "y": y_true,
            "word": words[y_true],
            "risk": risk,
            "points": (300 + 500 * risk).round(),
            "decision": decision,
            "answer": words[decision],
            "day": pd.date_range("2024-01-01", periods=ROWS),
            "kind": kinds[np.arange(ROWS) % 3],
            "guess": kinds[chances.argmax(axis=1)],
            **{f"p_{name}": chances[:, at] for at, name in enumerate(kinds)},
        }
    )


def columns_of(settings):
    named = [name for value in settings.values() for name in np.atleast_1d(value).tolist()]
    return [name for name in clean() if name in named or name[:2] in named]


def odd_values(column):
    values = [None, *STRAYS, *OTHER_TYPES]
    if column.dtype.kind in "if":
        step = 1 if column.dtype.kind == "i" else 0.03
        values += [column.max() + step, column.min() - step, 1.0005, 1.01]
    return values


def kind_of_audit(table, settings, path):
    table = table[columns_of(settings)]
    if path.suffix == ".csv":
        table.to_csv(path, index=False)
    elif path.suffix == ".xlsx":
        table.to_excel(path, index=False)
    else:
        # A Parquet column has one type, so a cell of another turns it all into text.
        mixed = [name for name in table if table[name].dropna().map(type).nunique() > 1]
        table.astype(dict.fromkeys(mixed, "string")).infer_objects().to_parquet(path)
    results = reportgen.audit(path, **settings)
    features = [feature.kind for feature in results.data.features]
    is_binary, kind = len(results.data.classes) == 2, results.models[0].info.score_kind
    return is_binary, kind, results.headline, results.data.dated, features


def changed_audits(settings, path, changes):
    expected = kind_of_audit(clean(), settings, path)
    for name, row, value in changes:
        table = clean().astype({name: object})
        table.loc[row, name] = value
        try:
            found = kind_of_audit(table, settings, path)
        except reportgen.InputError:
            continue
        if found != expected:
            yield name, row, value, found


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
@pytest.mark.parametrize("audit", AUDITS)
def test_the_task_the_kind_of_scores_and_the_headline_stay(audit, suffix, tmp_path):
    rng = np.random.default_rng([list(AUDITS).index(audit), *suffix.encode()])
    changes = []
    for name in rng.choice(columns_of(AUDITS[audit]), TRIES):
        values = odd_values(clean()[name])
        # The first and last rows are where units and totals are looked for.
        row = rng.choice([0, ROWS - 1, rng.integers(ROWS)])
        changes.append((name, row, values[rng.integers(len(values))]))
    assert list(changed_audits(AUDITS[audit], tmp_path / f"table.{suffix}", changes)) == []
