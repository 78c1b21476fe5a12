"""The choices behind page one, and behind the sections on findings, checks and history."""

import pytest

from reportgen.documents.front import on_paper, on_screen
from reportgen.documents.views import baseline, checks, findings, gates, summary, trend
from reportgen.results.review import Check


def changed(stored, **fields):
    return stored.model_copy(update=fields)


@pytest.mark.parametrize(
    ("case", "origin", "callout", "rivals"),
    [
        ("labels", "labels", "rates", None),
        ("no threshold", "scores", "roc_auc", None),
        ("3 classes", "class_scores", "accuracy", None),
        ("2 models", "scores", "rates", "one"),
    ],
)
def test_the_opening_follows_what_was_given(documents, case, origin, callout, rivals):
    view = summary.view(documents.results(case))
    assert (view.origin, view.callout, view.rivals) == (origin, callout, rivals)


@pytest.mark.parametrize(("room", "shown"), [(20, 20), (19, 19), (7, 7), (0, 3)])
def test_paper_takes_as_many_gates_as_fit_and_at_least_three(documents, room, shown):
    front = on_paper(documents.results("20 failed gates"), lambda front: len(front.gates) <= room)
    assert (len(front.gates), front.gates_in_full) == (shown, shown == 20)


@pytest.mark.parametrize("count", [10, 11])
def test_a_screen_gives_up_to_ten_gates_in_words(documents, count):
    results = documents.results("20 failed gates")
    front = on_screen(changed(results, gates=results.gates[:count]))
    assert (len(front.gates), front.gates_in_full, front.meanings) == (10, count == 10, True)


def test_a_stored_pass_is_no_verdict_if_every_gate_was_waived(documents):
    results = documents.results("20 failed gates")
    waived = (changed(results.gates[0], status="waived"),)
    assert gates.view(changed(results, verdict="pass", gates=waived)).verdict == "ungated"


@pytest.mark.parametrize(
    ("severities", "lead"),
    [
        ("warning", "only"),
        ("critical warning", "all"),
        ("warning note", "first"),
        ("warning warning note", "several"),
        ("note", "notes"),
    ],
)
def test_the_findings_lead_counts_the_serious_ones(documents, severities, lead):
    results = documents.results("24 rows")
    found = [changed(results.findings[0], severity=each) for each in severities.split()]
    assert findings.view(changed(results, findings=found)).lead == lead


def test_checks_that_do_not_apply_have_no_row_and_share_their_reason(documents):
    listed = [Check(id=str(at), status="not_run", reason="no scores") for at in range(3)]
    listed += [Check(id="drift", status="inconclusive", more_rows=900)]
    view = checks.view(changed(documents.results("labels"), checks=listed))
    assert (view.applying, view.unsettled) == (1, [("drift", 900)])
    assert view.not_run == {"no scores": ["0", "1", "2"]}


@pytest.mark.parametrize(
    ("verdicts", "failures"),
    [
        ("ungated ungated", "ungated"),
        ("ungated pass", "none"),
        ("fail fail", "all"),
        ("pass fail fail", "streak"),
        ("fail pass fail fail", "streak_and_more"),
        ("pass fail", "only_this"),
        ("fail pass", "some"),
        ("fail pass fail", "some"),
    ],
)
def test_the_trend_tells_a_streak_from_scattered_failures(documents, verdicts, failures):
    results = documents.results("third night")
    runs = [changed(results.history.trend[0], verdict=each) for each in verdicts.split()]
    history = changed(results.history, trend=runs)
    assert trend.view(changed(results, history=history)).failures == failures


@pytest.mark.parametrize(
    ("overlap", "conclusions", "gist"),
    [
        ("identical", "same same", "unchanged"),
        ("identical", "same unknown", "identical"),
        ("same_rows", "unknown", "same_rows"),
        ("independent", "within_noise better", "beyond"),
        ("independent", "within_noise", "noise"),
        ("independent", "within_noise unknown", "some_noise"),
        ("independent", "unknown", "none"),
    ],
)
def test_the_gist_claims_no_more_than_the_changes_show(documents, overlap, conclusions, gist):
    results = documents.results("third night")
    pairs = zip(results.baseline.changes, conclusions.split(), strict=False)
    changes = [changed(change, conclusion=conclusion) for change, conclusion in pairs]
    earlier = changed(results.baseline, overlap=overlap, changes=changes)
    assert baseline.view(changed(results, baseline=earlier)).gist == gist
