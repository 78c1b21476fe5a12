"""The figures, drawn from results that are built here and read back from the SVG."""

import itertools
import os
import re
import subprocess
import sys
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from reportgen.render.figures import draw
from reportgen.render.figures.style import BLUE, MAIN

from reportgen.results.audit import Results

SVG = "{http://www.w3.org/2000/svg}"
AWKWARD = ["$a$ <b>&", "_hidden", "two\nlines\x00\x1b", "糖尿病の疑いがある患者", "W" * 60]
LABELS = {
    "roc_auc": "AUC",
    "accuracy": "Accuracy",
    "recall": "Recall",
    "fpr": "False positive rate",
}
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
    glossary = {
        key: {
            "label": label,
            "meaning": "",
            "better": "higher",
            "unit": "decimal" if key == "roc_auc" else "percent",
        }
        for key, label in LABELS.items()
    }
    return Results.model_validate(
        {
            "title": "Audit",
            "data": {
                "sources": [],
                "target": "y",
                "rows_read": 100,
                "rows_used": 100,
                "classes": classes,
            },
            "split": {"method": "stratified", "test": {"rows": 100, "class_rows": [70, 30]}},
            "test_shares": [0.7, 0.3] if len(names) == 2 else [1 / len(names)] * len(names),
            "test_effective_rows": [50] * len(names),
            "headline": [],
            "models": models,
            "glossary": glossary,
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
}
every_case = pytest.mark.parametrize("case", CASES)


def elements(plot, tag):
    return list(ElementTree.fromstring(plot.svg).iter(SVG + tag))


def words(plot):
    return [text.text for text in elements(plot, "text")]


def text_boxes(plot):
    """Left, top, right and bottom of each text, as matplotlib lays it out in DejaVu Sans."""
    for text in elements(plot, "text"):
        style = dict(re.findall(r"([\w-]+): ([^;]+)", text.get("style")))
        size, x, y = float(style["font-size"][:-2]), float(text.get("x")), float(text.get("y"))
        font = FontProperties(family="DejaVu Sans", size=size)
        # That font lacks ideographs, which are about as wide as its W.
        latin = re.sub("[\u3000-\u9fff]", "W", text.text)
        length = text_to_path.get_text_width_height_descent(latin, font, ismath=False)[0]
        before = length * {"start": 0, "middle": 0.5, "end": 1}[style["text-anchor"]]
        if text.get("transform"):
            yield text.text, (x - 0.76 * size, y + before - length, x + 0.2 * size, y + before)
        else:
            yield text.text, (x - before, y - 0.76 * size, x - before + length, y + 0.2 * size)


def main_line(plot):
    style = f"stroke: {BLUE}; stroke-width: {MAIN.width}"
    path = [path for path in elements(plot, "path") if style in path.get("style", "")][-1]
    return np.array(re.findall(r"[\d.]+", path.get("d")), dtype=float).reshape(-1, 2)


def python(code, tmp_path, **environment):
    (tmp_path / "results.json").write_text(trained().model_dump_json(), encoding="utf-8")
    inherited = {
        key: value for key, value in os.environ.items() if not key.startswith(("MPL", "XDG"))
    }
    return subprocess.run(
        [sys.executable, "-c", code],
        cwd=tmp_path,
        env=inherited | environment,
        capture_output=True,
        text=True,
        check=True,
    )


SCORES = {"distribution", "rates", "roc", "precision_recall", "gains"}
PROBABILITIES = {"calibration", "decision_curve"}
FITTED = {"folds", "roc_folds", "importance", "learning_curve"}


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("close thresholds", SCORES | PROBABILITIES),
        ("trained", SCORES | PROBABILITIES | FITTED | {"slices_0"}),
        ("3 models", SCORES | PROBABILITIES | {"models_roc", "models_precision_recall"}),
        ("3 classes", {"roc", "calibration"}),
        ("30 classes", {"roc", "calibration", "confusion", "classes"}),
        ("300 classes", {"roc", "calibration", "classes"}),
    ],
)
def test_only_the_figures_that_apply_are_drawn(case, expected):
    assert set(draw(CASES[case]())) == expected


def test_labels_alone_have_no_figures():
    assert draw(results(model(ranking=None, calibration=None, decision_curve=None))) == {}


def test_half_width_figures_that_sit_in_pairs_share_one_height():
    plots = [plot for name, plot in draw(trained()).items() if name != "importance"]
    assert {plot.width for plot in plots} == {3.25, 6.7}
    assert len({plot.height for plot in plots if plot.width == 3.25}) == 1


@every_case
def test_no_text_is_clipped_or_touches_other_text_in_a_wide_font(case):
    for name, plot in draw(CASES[case]()).items():
        boxes = list(text_boxes(plot))
        for text, (left, top, right, bottom) in boxes:
            assert 0 <= left <= right <= plot.width * 72, (name, text)
            assert 0 <= top <= bottom <= plot.height * 72, (name, text)
        for (text, one), (other_text, other) in itertools.combinations(boxes, 2):
            apart = (
                one[2] <= other[0] or other[2] <= one[0] or one[3] <= other[1] or other[3] <= one[1]
            )
            assert apart, (name, text, other_text)


def test_the_roc_curve_is_drawn_where_its_axes_say():
    plot = draw(results(model()))["roc"]
    ticks = {label: [] for label in ("0%", "100%")}
    for text in elements(plot, "text"):
        ticks.get(text.text, []).append(text)
    left, right = (float(ticks[label][0].get("x")) for label in ticks)
    height = float(ticks["0%"][1].get("y")) - float(ticks["100%"][1].get("y"))
    x, y = main_line(plot).T
    assert (y[0] - y) / height == pytest.approx(((x - left) / (right - left)) ** 0.25, abs=0.003)


def test_every_close_threshold_is_labelled_off_the_curve():
    plots = draw(results(model(thresholds=(0.5, 0.501, 0.51))))
    for name in ("distribution", "rates", "roc", "precision_recall"):
        assert {"0.5", "0.501", "0.51"} <= set(words(plots[name])), name
    x, y = main_line(plots["roc"]).T
    for _, (left, top, right, bottom) in text_boxes(plots["roc"]):
        assert not ((left < x) & (x < right) & (top < y) & (y < bottom)).any()


def test_a_long_list_of_thresholds_is_thinned_but_keeps_the_operating_point():
    plot = draw(results(model(thresholds=(0.555, *GRID[1:-1]))))["roc"]
    labels = [label for label in words(plot) if label.startswith("0.")]
    assert "0.555" in labels
    assert 4 <= len(labels) <= 7


def test_awkward_names_stay_literal():
    plots = draw(trained(AWKWARD, classes=AWKWARD[:2]))
    assert {"$a$ <b>&", "_hidden"} <= set(words(plots["distribution"]))
    assert {"$a$ <b>&", "_hidden", "two lines", AWKWARD[3]} <= set(words(plots["slices_0"]))


@pytest.mark.parametrize("name", ["$مريض$", "חולה", "बीमार", "ผู้ป่วย"])
def test_a_name_that_needs_shaping_is_left_for_the_page_to_set_in_the_same_place(name):
    plot = draw(trained(classes=("Healthy", name)))["distribution"]
    [shaped] = plot.shaped
    [text] = [text for text in elements(plot, "text") if text.text == shaped.text == name]
    place = (shaped.x * plot.width * 72, shaped.y * plot.height * 72)
    assert place == pytest.approx((float(text.get("x")), float(text.get("y"))), abs=shaped.size / 2)
    left = [text.text for text in ElementTree.fromstring(plot.backdrop).iter(SVG + "text")]
    assert left == [each for each in words(plot) if each != name]


def test_tied_precision_is_drawn_in_steps():
    tied = model()
    tied["ranking"]["precision_recall"] = {"x": [0, 0.5, 1], "y": [0.9, 0.9, 0.3]}
    moves = np.diff(main_line(draw(results(tied))["precision_recall"]), axis=0)
    assert np.sign(moves[moves.any(axis=1)]).tolist() == [[1, 0], [0, 1], [1, 0]]


def test_a_class_without_rows_is_left_out_of_the_histogram():
    quiet = model()
    quiet["ranking"]["distribution"]["positives"] = [0] * 20
    assert {"Healthy", "Diabetic"} & set(words(draw(results(quiet))["distribution"])) == {"Healthy"}


def test_shortened_names_stay_distinct():
    shortened = [name for name in words(draw(multiclass(30, LONG))["confusion"]) if "…" in name]
    assert len(set(shortened)) == 30


def test_the_largest_slices_are_shown_in_their_own_order():
    names = [f"shop {index}" for index in range(40)]
    shown = [name for name in words(draw(trained(names))["slices_0"]) if name in names]
    assert shown == names[-24:]


def test_only_the_first_six_slice_columns_are_drawn():
    plots = draw(results(model(slices=[slicing("ab", column) for column in "stuvwxyz"])))
    assert [name for name in plots if "slices" in name] == [f"slices_{n}" for n in range(6)]


def test_an_undefined_slice_figure_says_so():
    assert words(draw(trained())["slices_0"]).count("undefined") == 1


def test_among_many_classes_the_weakest_are_named():
    plots = draw(multiclass(30))
    for name in ("roc", "classes"):
        assert {"class 0", "class 1"} <= set(words(plots[name]))
        assert "class 29" not in words(plots[name])


def test_among_many_models_the_audited_one_and_its_best_rivals_are_named():
    named = [name for name in words(draw(rivals(20))["models_roc"]) if name.startswith("model")]
    assert named == ["model 0", "model 19", "model 18", "model 17"]


def test_calibration_of_rare_events_is_not_squeezed_into_a_corner():
    bins = [{"predicted": p, "observed": estimate(p, p / 2)} for p in (0.0005, 0.001, 0.002, 0.04)]
    shown = words(draw(results(model(calibration={"bins": bins, "error": 0})))["calibration"])
    assert max(float(tick[:-1]) for tick in shown if tick.endswith("%")) < 10
    assert "Predicted probability (square-root scale)" in shown


def test_threads_draw_the_same_figures_and_leave_the_settings_as_they_were():
    audits, before = [trained(), multiclass(3)] * 4, matplotlib.rcParams["svg.fonttype"]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(draw, audits)) == [draw(audits[0]), draw(audits[1])] * 4
    assert matplotlib.rcParams["svg.fonttype"] == before


def test_the_callers_matplotlib_settings_neither_matter_nor_change():
    expected = draw(trained())
    settings = {
        "svg.fonttype": "path",
        "svg.id": "mine",
        "font.weight": "bold",
        "font.sans-serif": ["Papyrus"],
        "path.simplify_threshold": 1.0,
        "text.usetex": True,
        "lines.linewidth": 9,
    }
    with matplotlib.rc_context(settings):
        before = matplotlib.rcParams.copy()
        assert draw(trained()) == expected
        assert dict.__eq__(matplotlib.rcParams, before)


def test_importing_the_package_does_not_load_matplotlib(tmp_path):
    python("import sys, reportgen.render.figures; assert 'matplotlib' not in sys.modules", tmp_path)


def test_a_process_without_home_or_display_draws_the_same_bytes_quietly(tmp_path):
    (tmp_path / "matplotlibrc").write_text("font.style: italic\nno.such.key: 1\n")
    code = """
from reportgen.render.figures import draw
from reportgen.results.audit import Results
print(ascii(draw(Results.model_validate_json(open("results.json").read()))))
"""
    done = python(code, tmp_path, HOME=str(tmp_path / "results.json"), DISPLAY=":99", LC_ALL="C")
    assert (done.stdout.strip(), done.stderr) == (ascii(draw(trained())), "")


def test_weasyprint_draws_every_figure_without_complaint(caplog):
    from weasyprint import HTML

    plots = [*draw(trained()).values(), *draw(multiclass(10)).values()]
    sources = [b64encode(plot.svg.encode()).decode() for plot in plots]
    page = "".join(f'<img src="data:image/svg+xml;base64,{source}">' for source in sources)
    HTML(string=page).write_pdf()
    assert [record.message for record in caplog.records if record.levelname != "INFO"] == []
