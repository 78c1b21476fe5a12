"""What the report says of gates, its baseline, its history and the model's facts."""

import pytest

from reportgen.documents.html import to_html
from reportgen.results.estimate import Estimate
from reportgen.results.gates import Gate
from reportgen.wording.numbers import gate_figure, gate_interval, shift, shift_interval
from tests.documents.conftest import patients, scored, words


def told(results):
    """Page one, and the rest."""
    front, _, rest = words(to_html(results, {})).partition("Contents")
    return front, rest


@pytest.fixture
def baseline(documents, tmp_path):
    documents.results("scores").save(tmp_path, formats=["md"])
    return tmp_path / "results.json"


def test_page_one_gives_the_verdict_and_each_gate_with_its_figure(documents):
    results = documents.results("third night")
    front, rest = told(results)
    assert "Failed Of 3 gates," in front
    for gate in results.gates:
        remark = "The limit lies within the interval." * gate.is_close
        shown = f"{gate.text} {remark} {gate_figure(gate)} {gate_interval(gate)}"
        assert " ".join(shown.split()) in front
    assert "Every gate, in the order given" not in rest


def test_gates_that_page_one_has_no_room_for_follow_it(documents):
    results = documents.results("20 failed gates")
    front, rest = told(results)
    assert "All 20 gates failed." in front
    assert "more gates follow" in front
    assert all(gate.description in rest for gate in results.gates)


def test_a_report_without_gates_says_that_it_has_no_verdict(documents):
    assert "there is no verdict" in told(documents.results("labels"))[0]


def test_gates_that_were_not_run_are_not_called_a_pass(tmp_path):
    front, _ = told(scored(gates="roc_auc.change >= 0", history=tmp_path, formats=["md"]))
    assert "Not judged The one gate was not run." in front
    assert "no baseline yet; this run becomes it." in front


def test_a_drop_is_named_on_page_one_and_the_trend_follows(documents):
    front, rest = told(documents.results("third night"))
    assert "this run is worse beyond noise on ROC AUC" in front
    assert "Test rows 600 620" in rest
    assert "This is the only one that failed." in rest


def test_a_new_baseline_is_stated(documents):
    front, rest = told(documents.results("crowded"))
    assert "This run starts a new baseline, so its change gates are waived." in front
    assert "This run replaces it as the baseline" in rest


def test_a_baseline_of_another_class_is_said_not_to_be_comparable(baseline):
    front, rest = told(scored(positive="0", baseline=baseline))
    assert "is not comparable with this audit." in front
    assert "its positive class is “1”, not “0”. No change in any figure is given." in rest


def test_the_same_rows_are_said_to_be_the_same(baseline):
    assert "no headline figure has changed" in told(scored(baseline=baseline))[0]
    rescored = patients().assign(score=lambda table: table.score**2)
    assert "the changes have no interval" in told(scored(rescored, baseline=baseline))[0]


def test_the_models_facts_and_each_reviewer_are_shown(documents):
    front, rest = told(documents.results("third night"))
    assert "Version: 3.2 · Owner: Screening team" in front
    assert "Intended use Triage. Limitations Adults only." in rest
    assert "Model owner Approve Reject Validation Approve Reject" in rest
    assert '<img class="logo"' in documents.html("third night")


@pytest.mark.parametrize(
    ("end", "limit", "figure", "interval"),
    [
        (None, 0.5, "90%", "80–95%"),
        (None, 0.9, "89.96%", "80–95%"),
        ("low", 0.8, "90%", "79.96–95%"),
    ],
)
def test_rounding_never_carries_a_figure_across_its_limit(end, limit, figure, interval):
    gate = Gate(
        text="",
        description="",
        status="failed",
        unit="percent",
        end=end,
        operator=">=",
        limit=limit,
        figure=Estimate(value=0.8996, low=0.7996, high=0.95),
        compared=0.7996 if end else 0.8996,
    )
    assert (gate_figure(gate), gate_interval(gate)) == (figure, interval)


def test_a_change_between_percentages_is_in_points():
    change = Estimate(value=0.03, low=-0.04, high=0.1)
    assert shift(change, "percent") == "+3\xa0pts"
    assert shift_interval(change, "percent") == "−4 to +10\xa0pts"
