"""The plots as the documents embed them."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib
import pytest

from reportgen.documents.embedding import svg_uri
from reportgen.documents.images import draw, draw_trends
from tests.plots.cases import AWKWARD, model, multiclass, results, runs, slicing, trained


def texts(svg):
    return list(ElementTree.fromstring(svg).findall(".//{*}text"))


def words(svg):
    return [text.text for text in texts(svg)]


def slices_only(names):
    parts = {"ranking": None, "calibration": None, "decision_curve": None}
    return results(model(**parts, slices=[slicing(names)]))


@pytest.mark.filterwarnings("error")
def test_awkward_names_are_written_as_text_without_a_warning():
    images = draw(trained(AWKWARD, classes=AWKWARD[:2]))
    assert {"$a$ <b>&", "_hidden"} <= set(words(images["distribution"].svg))
    assert {"$a$ <b>&", "two lines", AWKWARD[3]} <= set(words(images["slices_0"].svg))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["$مريض$", "חולה", "बीमार", "ผู้ป่วย"])
@pytest.mark.parametrize("plot", ["slices_0", "roc"])
def test_a_name_that_needs_shaping_is_left_for_the_page_to_set_in_the_same_place(name, plot):
    image = draw(slices_only(["a", name]) if plot == "slices_0" else multiclass(3, name))[plot]
    placed = {text.text: text for text in texts(image.svg) if name in text.text}
    assert sorted(label.text for label in image.shaped) == sorted(placed) != []
    for label in image.shaped:
        x, y = (float(placed[label.text].get(side)) for side in "xy")
        assert label.x * image.width * 72 == pytest.approx(x, abs=0.1)
        assert label.y * image.height * 72 == pytest.approx(y, abs=label.size / 2)
    assert words(image.backdrop) == [each for each in words(image.svg) if name not in each]


def test_a_trend_of_a_thousand_runs_stays_small():
    history = runs([0.7 + day % 7 / 100 for day in range(1000)], failed=range(0, 1000, 50))
    [image] = draw_trends(history, history[1]).values()
    assert len(image.svg) < 100_000
    assert {"Jan 2026", "Baseline", "Run failed"} <= set(words(image.svg))


def test_threads_draw_the_same_images_and_leave_the_settings_as_they_were():
    audits, before = [slices_only("abc"), multiclass(3)], matplotlib.rcParams["svg.fonttype"]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(draw, audits * 3)) == [draw(audit) for audit in audits] * 3
    assert matplotlib.rcParams["svg.fonttype"] == before


def test_the_callers_matplotlib_settings_neither_matter_nor_change():
    expected = draw(multiclass(10))
    settings = {
        "svg.fonttype": "path",
        "svg.id": "mine",
        "font.weight": "bold",
        "font.sans-serif": ["Papyrus"],
        "path.simplify_threshold": 1.0,
        "text.usetex": True,
        "lines.linewidth": 9,
        "figure.constrained_layout.use": True,
        "savefig.bbox": "tight",
    }
    with matplotlib.rc_context(settings):
        before = matplotlib.rcParams.copy()
        assert draw(multiclass(10)) == expected
        assert dict.__eq__(matplotlib.rcParams, before)


def test_a_process_without_home_or_fonts_draws_the_same_bytes_quietly(tmp_path):
    (tmp_path / "results.json").write_text(trained().model_dump_json(), encoding="utf-8")
    (tmp_path / "matplotlibrc").write_text("font.style: italic\nno.such.key: 1\n")
    code = """
from reportgen.documents.images import draw, warm_up
from reportgen.results.audit import Results
warm_up()
from matplotlib.font_manager import fontManager
fontManager.ttflist.clear()
print(ascii(draw(Results.model_validate_json(open("results.json").read()))))
"""
    kept = {key: value for key, value in os.environ.items() if not key.startswith(("MPL", "XDG"))}
    bare = {"HOME": str(tmp_path / "results.json"), "LC_ALL": "C"}
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=tmp_path, env=kept | bare, capture_output=True, text=True)
    assert done.stderr == ""
    assert done.stdout.strip() == ascii(draw(trained()))


def test_weasyprint_draws_every_plot_without_complaint(caplog):
    from weasyprint import HTML

    images = [*draw(trained()).values(), *draw(multiclass(10)).values()]
    HTML(string="".join(f'<img src="{svg_uri(image.svg)}">' for image in images)).write_pdf()
    assert [record.message for record in caplog.records if record.levelname != "INFO"] == []
