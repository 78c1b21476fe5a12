"""Reports of another release: the figures are checked, and nothing else is blamed on an edit."""

import json
import shutil
from pathlib import Path

import pytest

import reportgen
from reportgen.results import release

TESTS = Path(__file__).parent.parent


def first_model(results):
    return results["models"][0]["test"]


def edit_results(change, path="report/results.json"):
    results = json.loads(Path(path).read_bytes())
    change(results)
    Path(path).write_text(json.dumps(results))


@pytest.fixture
def earlier(desk):
    """A report that says that 0.1.0 made it."""
    desk.run("--gate", "roc_auc >= 0.99", "--gate", "recall@0.3 > 0.5", formats="md,predictions")
    edit_results(lambda r: r["provenance"]["versions"].update(reportgen="0.1.0"))


def test_what_the_first_release_stored_is_checked_by_its_figures(desk):
    Path("report").mkdir()
    shutil.copy(TESTS / "results/version_1/trained/results.json", "report")
    shutil.copy(TESTS.parent / "examples/diabetes/diabetes.csv", "diabetes.csv")
    printed = desk.verify(status=2)
    for text in ("Matches: The data", "Matches: The figures", "comes from reportgen 0.1.0"):
        assert text in printed


def test_rewording_within_one_version_is_no_edit(desk):
    desk.run()
    edit_results(lambda r: r["checks"][0].update(reason="in other words"))
    desk.verify(status=3)
    edit_results(lambda r: r["provenance"].update(build="0123abcd"))
    assert f"build of reportgen {reportgen.__version__} (0123abcd)" in desk.verify(status=2)


def test_the_build_follows_the_words_of_code_and_templates(tmp_path, monkeypatch):
    monkeypatch.setattr(release, "files", lambda name: tmp_path)
    digests = []
    for name, text in (("a.py", b"x\n"), ("a.py", b"x\r\n"), ("a.py", b"y"), ("b.html", b"z")):
        (tmp_path / name).write_bytes(text)
        digests.append(release.build_digest.__wrapped__())
    assert (digests[0] == digests[1], len(set(digests))) == (True, 3)


def read_otherwise(results):
    results["fingerprint"]["predictions"] = "0" * 16
    first_model(results)["recall"]["value"] = 0.5


def cut_otherwise(results):
    results["models"][0]["operating_point"]["threshold"] = 0.4
    first_model(results)["recall"]["value"] = 0.5


@pytest.mark.parametrize(
    "change",
    [
        lambda r: r["checks"].pop(),
        lambda r: r["gates"][0].update(description="Other words"),
        lambda r: first_model(r).pop("mcc"),
        lambda r: first_model(r).update(retired={"value": 0.5}),
        lambda r: first_model(r)["recall"].update(low=0.1),
        read_otherwise,
        cut_otherwise,
    ],
    ids=["check", "words", "new metric", "old metric", "interval", "reading", "threshold"],
)
def test_what_a_release_may_change_is_not_checked(desk, earlier, change):
    desk.forge(change)
    Path("report/summary.md").write_text("In the words of that release")
    Path("report/predictions.csv").write_text("in,its,columns")
    printed = desk.verify(status=2)
    assert "Matches: The figures" in printed
    assert "Not checked, as the report comes from reportgen 0.1.0" in printed


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda r: first_model(r)["recall"].update(value=0.99), "recall: the report has 0.99"),
        (
            lambda r: r["requirements"][1]["readings"][0]["estimate"].update(value=0.99),
            "threshold 0.3, metric recall for gates",
        ),
        (lambda r: r.update(verdict="pass"), 'The verdict "pass" does not follow'),
        (lambda r: r["gates"][0].update(status="passed"), "gates[roc_auc >= 0.99].status"),
        (lambda r: r["gates"][1]["figure"].update(value=0.99), "gates[recall@0.3 > 0.5].figure"),
        (lambda r: r.update(gates=[], verdict="ungated"), '"roc_auc >= 0.99" is missing'),
    ],
)
def test_an_edit_of_another_releases_results_differs(desk, earlier, change, named):
    desk.forge(change)
    assert named in desk.verify(status=3)


@pytest.mark.parametrize(("smallest", "status"), [(2, 2), (50, 3)], ids=["hidden", "shown"])
def test_parity_may_differ_only_where_this_release_pools_hidden_slices(desk, smallest, status):
    def as_the_first_release(results):
        results["provenance"]["versions"]["reportgen"] = "0.1.0"
        results["models"][0]["slices"][0]["figures"]["demographic_parity_ratio"]["value"] = 0

    ward = ["a"] * smallest + ["b"] * 100 + ["c"] * (200 - smallest)
    desk.table().assign(ward=ward).to_csv("scores.csv", index=False)
    desk.run("--slice", "ward")
    desk.forge(as_the_first_release)
    assert "demographic_parity_ratio: the report has 0;" in desk.verify(status=status)


def test_an_edit_of_one_file_differs_from_the_other_even_in_an_interval(desk, earlier):
    edit_results(lambda r: first_model(r)["recall"].update(low=0.1))
    assert "DIFFERS: metrics.csv" in desk.verify(status=3)


def test_a_pass_that_the_first_release_gave_without_judging_is_no_edit(desk):
    desk.run("--history", "runs", "--gate", "roc_auc.change >= 0")
    edit_results(lambda r: r.update(verdict="pass"))
    desk.verify(status=3)
    edit_results(lambda r: r["provenance"]["versions"].update(reportgen="0.1.0"))
    desk.verify(status=2)


@pytest.mark.parametrize(
    ("version", "said"),
    [
        ("10.0.0", "written by a later release, reportgen 10.0.0"),
        ("0.10.0rc1", "written by a later release"),
        (reportgen.__version__, 'is damaged at "novelty"'),
        ("0.1.0", 'is damaged at "novelty"'),
    ],
)
def test_an_unknown_field_is_damage_unless_a_later_release_wrote_it(desk, version, said):
    def change(results):
        results["novelty"] = 1
        results["provenance"]["versions"]["reportgen"] = version

    desk.run("--history", "runs")
    [kept] = Path("runs").glob("2*/results.json")
    edit_results(change)
    edit_results(change, kept)
    assert said in desk.verify(status=2)
    desk.run("--history", "runs")
    [skipped] = reportgen.Results.load("report").history.skipped
    assert ("later release" in skipped.reason) == ("later" in said)


def test_what_another_plotting_library_drew_is_not_checked_and_the_rest_is(desk):
    desk.run(formats="md")
    edit_results(lambda r: r["provenance"]["versions"].update(matplotlib="3.0"))
    desk.call("render", "report", "--format", "md,html,svg")
    desk.verify(status=0)
    for path in (Path("report/report.html"), min(Path("report/figures").iterdir())):
        path.write_text("Drawn otherwise")
    assert desk.verify(status=2).count("comes from matplotlib 3.0") == 2
    Path("report/summary.md").write_text("Edited")
    desk.verify(status=3)


def test_a_fit_by_another_version_of_its_library_is_not_checked(desk):
    desk.run("--model", "logistic", "--folds", 0)
    desk.forge(lambda r: r["provenance"]["versions"].update({"scikit-learn": "1.0"}))
    desk.verify(status=0)
    desk.forge(lambda r: first_model(r)["recall"].update(value=0.5))
    desk.verify(status=3)
    desk.forge(read_otherwise)
    assert "comes from scikit-learn 1.0" in desk.verify(status=2)
