"""Gates: their syntax, their figures, and the refusal of those that cannot apply."""

import random

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import StratifiedKFold

from reportgen import InputError, pipeline
from reportgen.gates.syntax import parse_gate
from reportgen.gates.verdict import conclude
from tests.store.nights import audit, night, statuses

TABLE = night(rows=600)
NORTH = TABLE[TABLE.region == "North"]


def three_classes():
    rng = np.random.default_rng(0)
    names = np.array(["a.low", "b [x]", "c >= 1"])
    y_true = rng.integers(3, size=300)
    raw = np.exp(rng.normal(size=(300, 3)) + 2 * np.eye(3)[y_true])
    table = pd.DataFrame(raw / raw.sum(axis=1, keepdims=True), columns=[f"p_{n}" for n in names])
    return table.assign(label=names[y_true], called=names[raw.argmax(axis=1)])


MANY = {"scores": (), "class_scores": "p_"}


@pytest.mark.parametrize(
    ("figure", "expected"),
    [
        ("roc_auc", metrics.roc_auc_score(TABLE.label, TABLE.score)),
        ("recall", metrics.recall_score(TABLE.label, TABLE.score >= 0.5)),
        ("recall@0.3", metrics.recall_score(TABLE.label, TABLE.score >= 0.3)),
        ("f1@0.237", metrics.f1_score(TABLE.label, TABLE.score >= 0.237)),
        ("recall[region=North]", metrics.recall_score(NORTH.label, NORTH.score >= 0.5)),
        ("recall[ region = 'North' ]", metrics.recall_score(NORTH.label, NORTH.score >= 0.5)),
        ("mcc@0.37[region=North]", metrics.matthews_corrcoef(NORTH.label, NORTH.score >= 0.37)),
        ("log_loss[region=North]", metrics.log_loss(NORTH.label, NORTH.score)),
        ("recall[class=1]", metrics.recall_score(TABLE.label, TABLE.score >= 0.5)),
        ("precision[class=0]", metrics.precision_score(1 - TABLE.label, TABLE.score < 0.5)),
        (
            "average_precision[class=0]",
            metrics.average_precision_score(1 - TABLE.label, -TABLE.score),
        ),
        ("fn", ((TABLE.label == 1) & (TABLE.score < 0.5)).sum()),
    ],
)
def test_each_form_reads_the_figure_that_it_names(figure, expected):
    (gate,) = audit(TABLE, f"{figure} >= 0", slices="region").gates
    assert gate.compared == pytest.approx(expected)


def test_an_end_of_the_interval_is_compared_instead_of_the_value():
    table = pd.DataFrame({"label": [1] * 10 + [0] * 10, "score": [0.9] * 8 + [0.1] * 12})
    results = audit(
        table, "recall >= 80%", "recall.low >= 0.5", "recall.high > 0.9", "recall > 0.8"
    )
    assert statuses(results) == ["passed", "failed", "passed", "failed"]
    # Wilson's interval for 8 of 10.
    assert [g.compared for g in results.gates[1:3]] == pytest.approx([0.4902, 0.9433], abs=1e-4)
    assert results.gates[1].description == "The lower end of the interval of recall is at least 50%"
    assert results.verdict == "fail"


def test_the_verdict_without_gates_is_not_a_pass():
    assert (audit(TABLE).verdict, audit(TABLE, "roc_auc > 0.6").verdict) == ("ungated", "pass")


def test_a_low_score_can_mean_positive():
    table = TABLE.assign(score=800 - 500 * TABLE.score)
    (gate,) = audit(table, "recall@640 >= 0", score_kind="lower").gates
    assert gate.compared == pytest.approx(metrics.recall_score(table.label, table.score <= 640))


def test_a_mean_over_folds_can_be_taken_at_any_threshold():
    table = TABLE.drop(columns="region")
    model = LogisticRegression(C=1e6, tol=1e-9)
    results = audit(table, "cv.recall@0.27 >= 0", scores=(), models={"m": model}, folds=3, jobs=1)
    recalls = []
    for train, test in StratifiedKFold(3, shuffle=True, random_state=0).split(table, table.label):
        fit = model.fit(table.iloc[train][["score"]], table.label[train])
        flagged = fit.predict_proba(table.iloc[test][["score"]])[:, 1] >= 0.27
        recalls.append(metrics.recall_score(table.label[test], flagged))
    assert results.gates[0].compared == pytest.approx(np.mean(recalls))


def test_a_gate_adds_no_row_to_the_table_of_figures():
    gated = audit(TABLE, "recall@0.3 > 0", "recall@0.33 > 0", thresholds=0.3)
    assert gated.metrics.equals(audit(TABLE, thresholds=0.3).metrics)


def test_every_slice_must_pass_and_the_worst_is_named():
    table = TABLE.assign(score=TABLE.score.where(TABLE.region == "North", TABLE.score / 3))
    gates = "recall[region] >= 0.1", "fpr[region] <= 0.5", "demographic_parity_ratio[region] > 0.8"
    results = audit(table, *gates, slices="region")
    assert [(gate.status, gate.where) for gate in results.gates] == [
        ("failed", "region=South"),
        ("passed", "region=North"),
        ("failed", None),
    ]


def test_one_undefined_slice_fails_a_gate_on_every_slice():
    table = TABLE.assign(label=TABLE.label.where(TABLE.region == "North", 0))
    (gate,) = audit(table, "recall[region] >= 0", slices="region").gates
    assert (gate.status, gate.where, gate.compared) == ("failed", "region=South", None)
    assert "no positive cases" in gate.reason


def test_an_undefined_figure_fails_whatever_the_operator():
    results = audit(TABLE.assign(label=0), *(f"roc_auc {op} 0.5" for op in ("<", ">=", "!=")))
    assert statuses(results) == ["failed"] * 3


@pytest.mark.parametrize("value", ["a[0]", "x >= 1", "k=v", "v1.low", " ] > 2 [", "日本", "a@0.3"])
def test_a_slice_may_be_called_anything(value):
    table = TABLE.replace({"region": {"North": value}}).rename(columns={"region": "a=b [c]"})
    (gate,) = audit(table, f"recall[a=b [c]={value}].high >= 0", slices="a=b [c]").gates
    assert gate.figure.value == pytest.approx(metrics.recall_score(NORTH.label, NORTH.score >= 0.5))


def test_a_class_may_be_called_anything():
    table = three_classes()
    gates = [f"recall[class={name}] >= 0" for name in sorted(set(table.label))]
    results = audit(table, *gates, "recall[class] >= 0", "f1_weighted > 0", **MANY)
    recalls = metrics.recall_score(table.label, table.called, average=None)
    weighted = metrics.f1_score(table.label, table.called, average="weighted")
    assert [g.compared for g in results.gates] == pytest.approx([*recalls, min(recalls), weighted])


def test_a_slice_column_may_be_called_class():
    table = TABLE.rename(columns={"region": "class"})
    (gate,) = audit(table, "recall[class=North] >= 0", slices="class").gates
    assert gate.figure.n == NORTH.label.sum()


def test_an_accepted_finding_does_not_count_as_critical():
    table, gate = TABLE.assign(score=1 - TABLE.score), "critical_findings == 0"
    results = audit(table, gate)
    assert "inverted_scores" in results.gates[0].reason
    accept = {f.id: "Known." for f in results.findings if f.severity == "critical"}
    assert (results.verdict, audit(table, gate, accept=accept).verdict) == ("fail", "pass")


def test_gates_are_judged_again_from_the_results_alone():
    results = audit(TABLE, "mcc@0.37[region] > 0.99", slices="region")
    forged = results.model_copy(update={"gates": (), "verdict": "pass"})
    assert conclude(forged) == results


TRAINED = {"scores": ()}


@pytest.mark.parametrize(
    ("gate", "settings", "message"),
    [
        ("roc_acu >= 0.5", TRAINED, 'Did you mean "roc_auc"'),
        ("sensitivity >= 0.5", {}, 'Did you mean "recall"'),
        ("roc_auc", {}, "in quotes"),
        ("roc_auc => 0.5", {}, "one of >="),
        ("roc_auc.lo >= 0.5", {}, 'Did you mean ".low"'),
        ("roc_auc > 0.5 and f1 > 0.5", {}, "one condition"),
        ("recall >= 90", {}, "90%"),
        ("recall[regoin] > 0", TRAINED | {"slices": "region"}, 'Did you mean "region"'),
        ("recall[region] > 0", {}, 'Add slices="region"'),
        ("recall[region=Nrth] > 0", TRAINED | {"slices": "region"}, 'Did you mean "North"'),
        ("recall[class=fraud] > 0", TRAINED, '"0" and "1"'),
        ("cv.roc_auc > 0", {}, "not fitted here"),
        ("cv.roc_auc > 0", TRAINED | {"folds": 0}, "folds=0"),
        ("cv.recall[class=1] > 0", TRAINED, "not broken down"),
        ("roc_auc@0.3 > 0", {}, "does not depend"),
        ("recall@30 > 0", {}, "from 0 to 1"),
        ("recall@0.3 > 0", TRAINED | {"prediction": "called"}, "labels only"),
        ("recall > 0", {"score_kind": "higher"}, "`thresholds`"),
        ("brier < 0.2", TRAINED | {"models": {"m": RidgeClassifier()}}, "needs probabilities"),
        ("tp.low > 0", {}, "no interval"),
        ("f1_weighted > 0", {}, "more classes"),
        ("demographic_parity_ratio > 0.8", {}, r"\[COLUMN\]"),
        ("precision_at_prevalence > 0.1", {}, "`prevalence`"),
        ("critical_findings.change == 0", {"history": "runs"}, "plain count"),
        ("roc_auc.change >= 0", TRAINED, "`baseline`, or `history`"),
    ],
)
def test_a_gate_that_cannot_apply_is_refused_before_fitting(gate, settings, message, monkeypatch):
    monkeypatch.setattr(pipeline, "run_experiment", pytest.fail)
    with pytest.raises(InputError, match=message):
        audit(TABLE.assign(called=(TABLE.score > 0.5).astype(int)), gate, **settings)


@pytest.mark.parametrize(
    ("gate", "message"), [("recall@0.3 > 0", "two classes"), ("ks > 0", r"ks\[class=LABEL\]")]
)
def test_a_two_class_figure_is_refused_with_more(gate, message):
    with pytest.raises(InputError, match=message):
        audit(three_classes(), gate, **MANY)


def test_any_text_is_parsed_or_refused():
    pieces = ["recall", "cv.", "0.3", "region", ".low", ".change", ">=", "1e999", *"@[]=<-%. \n٣e"]
    rng, parsed = random.Random(0), 0
    for _ in range(5000):
        text = "".join(rng.choices(pieces, k=rng.randrange(7))) + rng.choice(["", " >= 0.5"])
        try:
            gate = parse_gate(text)
        except InputError:
            continue
        parsed += 1
        assert parse_gate(f"{gate.at.name} > 0").at.name == gate.at.name
    assert parsed > 100


@pytest.mark.parametrize("many", [False, True])
def test_any_well_formed_gate_is_judged_or_refused(many):
    table = three_classes().assign(region=TABLE.region) if many else TABLE
    settings = {"slices": "region"} | (MANY if many else {"prevalence": 0.1})
    names = [*set(audit(table, **settings).metrics.metric), "ks", "gini", "net_benefit"]
    places = ["", "", "[region]", "[region=North]", "[class]"]
    rng, judged = random.Random(0), 0
    for name in sorted(names):
        gate = name + rng.choice(["", "", "@0.21"]) + rng.choice(places) + rng.choice(["", ".low"])
        try:
            results = audit(table, f"{gate} >= 0", **settings)
        except InputError:
            continue
        judged += 1
        assert results.gates[0].compared is not None, gate
    assert judged >= 10


def test_the_range_of_a_limit_follows_the_number_of_classes():
    assert statuses(audit(three_classes(), "brier < 1.5", **MANY)) == ["passed"]
    with pytest.raises(InputError, match="range, 0 to 1"):
        audit(TABLE, "brier < 1.5")


def test_a_widened_change_stays_within_what_a_rate_can_change_by(tmp_path):
    part = np.arange(80) // 8
    before = pd.DataFrame({"label": [0, 1] * 40, "score": [0.1, 0.9] * 40, "part": part})
    audit(before, slices="part").save(tmp_path, "junit")
    after = before.assign(label=[1, 0] * 40, score=[0.1, 0.2] * 40)
    gate = "recall[part].change.high >= 0"
    (judged,) = audit(after, gate, slices="part", baseline=tmp_path).gates
    assert judged.figure.value == -1
    assert -1 == judged.figure.low < judged.figure.high <= 1
    halved = before.assign(label=[1, 0] * 40, score=[0.1, 0.2, 0.9, 0.2] * 20)
    assert audit(halved, gate, slices="part", baseline=tmp_path).gates[0].figure.low == -1


def test_a_slice_that_fails_a_change_gate_is_given_before_and_after(tmp_path):
    before = night(1, 4000)
    after = before.assign(score=before.score.mask(before.region == "South", before.score / 3))
    gate = "recall[region].change >= -0.05"
    audit(before, slices="region", out=tmp_path)
    [judged] = audit(after, gate, slices="region", baseline=tmp_path).gates
    then, now = (
        (rows.query("region == 'South' and label == 1").score >= 0.5).mean()
        for rows in (before, after)
    )
    assert judged.reason.startswith(f"the worst went from {then:.0%} to {now:.0%}")


def test_a_value_in_brackets_without_its_column_is_told_the_column():
    with pytest.raises(InputError, match=r"Write \[region=North\]"):
        audit(night(), "recall[North] > 0.5", slices="region")


def recalled(found, missed):
    return pd.DataFrame({"label": [1, 0] * (found + missed), "score": 0.1}).assign(
        score=lambda rows: np.where((rows.label == 1) & (rows.index < 2 * found), 0.9, 0.1)
    )


def test_a_close_gate_asks_for_the_rows_that_would_clear_its_limit():
    [close, clear] = audit(recalled(85, 15), "recall >= 0.8", "recall >= 0.5").gates
    assert (close.is_close, clear.is_close, clear.more_rows) == (True, False, None)
    needed = next(
        20 * times
        for times in range(5, 100)
        if binomtest(17 * times, 20 * times).proportion_ci(method="wilson").low > 0.8
    )
    assert 200 + close.more_rows == pytest.approx(2 * needed, rel=0.15)


def test_a_gate_exactly_on_its_limit_names_no_number_of_rows():
    [gate] = audit(recalled(80, 20), "recall >= 0.8").gates
    assert (gate.status, gate.is_close, gate.more_rows) == ("passed", True, None)


def test_a_close_gate_on_folds_counts_from_the_rows_of_all_folds():
    def gate(text):
        return audit(TABLE, text, scores=(), features="score", folds=3).gates[0]

    area = gate("cv.roc_auc > 0.5").figure
    # Half the width needs four times the rows.
    close = gate(f"cv.roc_auc > {(area.value + area.low) / 2}")
    assert close.more_rows == pytest.approx(3 * len(TABLE), rel=0.03)


def test_a_restated_gate_reads_the_same_at_any_threshold_that_flags_the_same_rows():
    gates = [f"precision_at_prevalence{at} > 0" for at in ("", "@0.5000001")]
    held, measured = (gate.figure for gate in audit(TABLE, *gates, prevalence=0.02).gates)
    assert held == measured


def test_a_restated_gate_on_a_slice_uses_the_class_weights_of_the_whole_table():
    gate = "precision_at_prevalence@0.33[region=North] > 0"
    [judged] = audit(TABLE, gate, prevalence=0.02, slices="region").gates
    share = TABLE.label.mean()
    weight = np.where(NORTH.label, 0.02 / share, 0.98 / (1 - share))
    expected = metrics.precision_score(NORTH.label, NORTH.score >= 0.33, sample_weight=weight)
    assert judged.compared == pytest.approx(expected)
