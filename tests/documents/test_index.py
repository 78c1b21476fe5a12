"""A history's index."""

import base64
import re
from datetime import UTC, datetime, timedelta

from reportgen.documents.index import to_index
from reportgen.results.estimate import Estimate
from reportgen.results.history import Run, Skipped, Subject
from tests.documents.conftest import MARKUP, scored, words


def run(number, verdict="pass", model="score", **rest):
    fields = {
        "id": f"night-{number}",
        "created": datetime(2026, 3, 1, tzinfo=UTC) + timedelta(days=number - 1),
        "subject": Subject(target="label", positive="1", model=model),
        "figures": {"roc_auc": Estimate(value=0.85, low=0.8, high=0.9)},
        "documents": ("report.html", "report.pdf", "results.json"),
    }
    return Run(number=number, verdict=verdict, rows=100, effective_rows=100, **fields | rest)


def plots(page):
    return [base64.b64decode(svg).decode() for svg in re.findall(r'svg\+xml;base64,(.*?)"', page)]


def test_the_baseline_is_the_first_run_that_did_not_fail():
    text = words(to_index([run(3), run(1, "fail"), run(2)], [], "Nightly"))
    assert "The baseline is run 2 of 2026-03-02" in text
    assert "Run 2 2026-03-02 00:00 Passed The baseline" in text


def test_a_run_whose_gates_were_all_set_aside_is_not_called_a_pass(tmp_path):
    results = scored(gates=["roc_auc.change >= 0"], history=tmp_path, formats=["md"])
    text = words(to_index(results.history.trend, [], "Nightly"))
    assert "Not judged" in text
    assert "Passed" not in text


def test_a_new_baseline_takes_over():
    runs = [run(1), run(2, new_baseline=True), run(3, new_baseline=True), run(4)]
    text = words(to_index(runs, [], "Nightly"))
    assert "The baseline is run 3" in text
    assert text.count("An earlier baseline") == 1


def test_the_latest_verdict_leads_with_the_gates_that_failed():
    page = to_index([run(1), run(2, "fail", failed_gates=("f1 > 0.9",))], [], "Nightly")
    assert "Failed The latest is run 2 of 2026-03-02. It failed f1 > 0.9" in words(page)
    [plot] = plots(page)
    assert all(text in plot for text in ("95% interval", "Baseline", "Run failed", "1 Mar"))


def test_links_are_relative_and_lead_only_to_documents_that_exist():
    page = to_index([run(1, id="a: b#c", documents=("report.pdf", "results.json"))], [], "Nightly")
    links = set(re.findall(r'href="(.*?)"', page))
    assert links == {"a%3A%20b%23c/report.pdf", "a%3A%20b%23c/results.json"}


def test_every_one_of_a_thousand_runs_is_linked():
    page = to_index([run(number) for number in range(1, 1001)], [], "Nightly")
    assert len(set(re.findall(r'href="(night-\d+)/report.html"', page))) == 1000
    assert len(page) < 1_000_000


def test_another_model_has_its_own_baseline_and_trend():
    page = to_index([run(1), run(2), run(3, model="new"), run(4, model="new")], [], "Nightly")
    assert re.findall(r"The baseline is run (\d)", words(page)) == ["3", "1"]
    assert len(plots(page)) == 2


def test_an_undefined_or_absent_figure_leaves_a_gap():
    undefined = {"roc_auc": Estimate(reason="there is one class")}
    page = to_index([run(1), run(2, figures=undefined), run(3, figures={}), run(4)], [], "Nightly")
    assert "— undefined" in words(page)
    assert "nan" not in plots(page)[0]


def test_skipped_folders_are_named_as_plain_text_even_with_no_run():
    page = to_index([], [Skipped(id=MARKUP, reason="it is damaged")], MARKUP)
    assert "<script" not in page
    assert f"{MARKUP} : it is damaged." in words(page)


def test_a_pass_that_was_stored_with_its_gates_set_aside_is_not_judged():
    text = words(to_index([run(1, "pass", set_aside=True)], [], "Nightly"))
    assert "Run 1 2026-03-01 00:00 Not judged The baseline" in text
