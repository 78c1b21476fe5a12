"""Time each feature at a usual size and at ten times that, through the command and from Python.

    python -m tests.benchmarks.wide [WORD ...]

Words pick cases by name. The command's time is a whole process that writes the HTML. Python's is
`reportgen.audit` alone, in a process that has run it before, on a DataFrame where the case is not
about a reader.
"""

import json
import sqlite3
import sys
import time
import warnings
from contextlib import closing

import joblib
import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

import reportgen
from tests.benchmarks.processes import REPORTGEN, WORK, peak_megabytes, seconds

SCORED = {"scores": ["score"]}


def scored(rows, rng, **columns):
    score = expit(rng.normal(-1, 1.5, rows))
    made = {name: make(score) for name, make in columns.items()}
    return pd.DataFrame({"label": (rng.random(rows) < score).astype(int), "score": score} | made)


def numbers(rows, rng, columns=10):
    points = rng.normal(size=(rows, columns)).round(4)
    label = rng.random(rows) < expit(points[:, :3] @ [1.5, -1, 0.5])
    return pd.DataFrame(points).add_prefix("x").assign(label=label.astype(int))


def raw(rows, rng, distinct=12):
    table = numbers(rows, rng, 6)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(900, size=rows), "D")
    return table.assign(
        x3=table.x3.mask(rng.random(rows) < 0.1),
        town=np.char.add("town ", rng.integers(distinct, size=rows).astype(str)),
        member=rng.choice(["yes", "no"], rows),
        joined=days.strftime("%Y-%m-%d"),
    )


def classes(rows, rng, count):
    y_true = rng.integers(count, size=rows)
    margins = rng.normal(size=(rows, count))
    margins[np.arange(rows), y_true] += 3
    return pd.DataFrame(softmax(3 * margins, axis=1).round(6)).add_prefix("p").assign(label=y_true)


def saved(rows, rng, suffix):
    table, path = numbers(rows, rng), WORK / "wide" / f"model.{suffix}"
    points, label = table.drop(columns="label")[:2000].astype("float32"), table.label[:2000]
    if suffix == "onnx":
        from skl2onnx import to_onnx

        model = LogisticRegression().fit(points.to_numpy(), label)
        path.write_bytes(to_onnx(model, points.to_numpy()[:1]).SerializeToString())
    elif suffix == "skops":
        from skops.io import dump

        dump(LogisticRegression().fit(points, label), path)
    else:
        joblib.dump(HistGradientBoostingClassifier().fit(points, label), path)
    return table, {"models": {"saved": str(path)}, "trust": True}


def in_sqlite(table, path):
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        table.to_sql("scores", connection, index=False)


def rivals(rows, rng):
    noisy = {f"m{k}": lambda score: expit(rng.normal(4 * score - 2)) for k in range(19)}
    return scored(rows, rng, **noisy), {"scores": ["score", *noisy]}


def with_column(make, **settings):
    return lambda n, rng: (scored(n, rng, extra=lambda _: make(n, rng)), SCORED | settings)


def with_model(model, **settings):
    return lambda n, rng: (raw(n, rng), {"models": {"m": model}} | settings)


def plain(**settings):
    return lambda n, rng: (scored(n, rng), SCORED | settings)


WRITERS = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "csv.gz": lambda table, path: table.to_csv(path, index=False),
    "txt": lambda table, path: table.to_csv(path, index=False, sep=";", decimal=","),
    "parquet": lambda table, path: table.to_parquet(path),
    "jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "xlsx": lambda table, path: table.to_excel(path, index=False),
    "db": in_sqlite,
}
READERS = {
    "CSV": ("csv", 100_000),
    "CSV, gzip": ("csv.gz", 100_000),
    "CSV, decimal commas": ("txt", 100_000),
    "Parquet": ("parquet", 100_000),
    "JSON Lines": ("jsonl", 100_000),
    "Excel": ("xlsx", 10_000),
    "SQLite": ("db", 100_000),
}
CASES = {
    "Tied scores": (100_000, lambda n, rng: (scored(n, rng).round(2), SCORED)),
    "Labels alone": (100_000, lambda n, rng: (scored(n, rng).round(), {"prediction": "score"})),
    "Weights": (100_000, with_column(lambda n, rng: rng.lognormal(size=n), weight="extra")),
    "Groups of five": (
        50_000,
        with_column(lambda n, rng: rng.integers(n // 5, size=n), group="extra"),
    ),
    "Slices of 200": (
        100_000,
        with_column(lambda n, rng: [f"s{k}" for k in range(n // 200)] * 200, slices=["extra"]),
    ),
    "Drift over time": (
        100_000,
        with_column(lambda n, rng: rng.integers(900, size=n), time="extra"),
    ),
    "Chosen threshold": (100_000, plain(choose_threshold="recall>=0.9")),
    "20 models": (20_000, rivals),
    "300 classes": (6_000, lambda n, rng: (classes(n, rng, 300), {"class_scores": "p"})),
    "Logistic": (10_000, with_model("logistic")),
    "Forest": (2_000, with_model("forest")),
    "Boosting": (10_000, with_model("boosting")),
    "LightGBM": (10_000, with_model("lightgbm.LGBMClassifier")),
    "Learning curve, chosen threshold": (
        10_000,
        with_model("logistic", learning_curve=True, choose_threshold="f1"),
    ),
    "Text, a value per five rows": (10_000, lambda n, rng: (raw(n, rng, n // 5), {})),
    "2,000 columns": (1_000, lambda n, rng: (numbers(n, rng, 2_000), {})),
    "Saved, joblib": (50_000, lambda n, rng: saved(n, rng, "joblib")),
    "Saved, skops": (50_000, lambda n, rng: saved(n, rng, "skops")),
    "Saved, ONNX": (50_000, lambda n, rng: saved(n, rng, "onnx")),
    "Ten million, Parquet, slices": (
        1_000_000,
        with_column(lambda n, rng: pd.Categorical(rng.choice(list("NESW"), n)), slices=["extra"]),
    ),
}


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + "}"
    return json.dumps(value)


def time_case(table, settings, suffix, from_file):
    """Seconds through the command, seconds from Python, and the command's peak megabytes."""
    path = WORK / "wide" / f"table.{suffix}"
    WRITERS[suffix](table, path)
    source, settings = str(path), {"target": "label"} | settings
    if suffix == "db":
        source, settings = f"sqlite:///{path}", settings | {"sql": "select * from scores"}
    keys = {"data": source} | {key: value for key, value in settings.items() if key != "trust"}
    audit = path.with_name("audit.toml")
    audit.write_text("".join(f"{key} = {toml(value)}\n" for key, value in keys.items()))
    command = [REPORTGEN, "run", audit, "--format", "html", "--trust"]
    memory = peak_megabytes(command)
    through_command = seconds(command)
    start = time.perf_counter()
    reportgen.audit(source if from_file else table, **settings)
    return through_command, time.perf_counter() - start, memory


def main(words):
    (WORK / "wide").mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")
    reportgen.audit(raw(300, np.random.default_rng(0)), target="label")
    cases = {name: (rows, plain(), suffix) for name, (suffix, rows) in READERS.items()}
    cases |= {name: (*case, "parquet") for name, case in CASES.items()}
    print("| Case | Rows | Command | Python | Memory | Ten times: command | Python | Memory |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, (rows, make, suffix) in cases.items():
        if words and not any(word.lower() in name.lower() for word in words):
            continue
        cells = [name, f"{rows:,}"]
        for size in (rows, 10 * rows):
            table, settings = make(size, np.random.default_rng(size))
            command, python, memory = time_case(table, settings, suffix, name in READERS)
            cells += [f"{command:.1f} s", f"{python:.2f} s", f"{memory:,.0f} MB"]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
