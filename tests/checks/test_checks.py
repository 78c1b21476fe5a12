import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

import reportgen
from reportgen.checks import history
from reportgen.checks.run import CHECKS
from reportgen.errors import InputError
from tests.probes.tables import (
    FEATURES,
    classes_table,
    flipped,
    noise,
    scored,
    table,
    trained,
    with_risk,
)

DOCS = Path(__file__).parents[2] / "docs" / "findings.md"
TREE = "sklearn.tree.DecisionTreeClassifier"


def by_class(frame):
    return reportgen.audit(frame, target="label", class_scores="p")


def labelled(frame, **settings):
    frame = frame.assign(guess=(frame.score >= 0.5) * 1)
    return reportgen.audit(frame, target="label", prediction="guess", **settings)


def regions(rows=4_000):
    return table(rows).assign(region=np.resize(list("nesw"), rows))


def blanked(share):
    return scored(table().assign(score=lambda t: t.score.mask(t.index < 1_000 * share)))


def leaking(spread):
    return trained(table().assign(refund=lambda t: t.label + spread * t.c).drop(columns="c"))


def copied(rows):
    test = pd.concat([table(seed=1), table()[:rows]])
    return scored(test, train=table(), features=FEATURES)


def two_sites():
    frame = table(4_000).assign(site=np.arange(4_000) % 4)
    return trained(flipped(frame, frame.site == 0), fold="site", folds=4)


def weak_corner(audit=scored):
    frame = table(4_000)
    return audit(flipped(frame, frame.c > 1), features=FEATURES)


def weak_region(audit=scored):
    frame = regions()
    return audit(frame.assign(score=frame.score.mask(frame.region == "w", 0.7)), slices="region")


def wide_and_short():
    wide = pd.DataFrame(np.random.default_rng(5).normal(size=(400, 250))).add_prefix("x")
    return trained(table(400).join(wide))


def neglected_class():
    frame = classes_table([1, 1, 0.3], 3_000)
    risks = frame[["p0", "p1", "p2"]] * [1, 1, 0.25]
    return by_class(risks.div(risks.sum(axis=1), axis=0).assign(label=frame.label))


def wavy():
    """Off by 15 points in each grade, with the level and the slope right."""
    score = np.resize([0.2, 0.4, 0.6, 0.8], 4_000)
    risk = score + np.resize([0.15, -0.15, -0.15, 0.15], 4_000)
    return scored(pd.DataFrame({"score": score, "label": (noise(4_000) < risk) * 1}))


def shuffled_since_development():
    later = table(2_000, seed=1)
    return scored(
        later.assign(score=later.score.mask(later.c > 0, later.score[::-1].to_numpy())),
        train=table(2_000),
    )


def cautious_region():
    frame = regions()
    return scored(
        frame.assign(score=frame.score.mask(frame.region == "w", frame.score / 2)), slices="region"
    )


def saved_on_regions(recode, *first_steps):
    frame = regions(1_000).replace({"region": {"n": "north"}})
    encoder = OneHotEncoder(handle_unknown="ignore")
    columns = make_column_transformer((encoder, ["region"]), ("passthrough", ["a"]))
    model = make_pipeline(*first_steps, columns, LogisticRegression())
    model.fit(frame[["region", "a"]], frame.label)
    frame = frame.assign(region=recode(frame.region))
    return reportgen.audit(frame, target="label", models={"saved": model})


def with_patients(each):
    return scored(table().assign(**{"Patient No": np.arange(1_000) // each}), drop="Patient No")


def answered(share):
    rows = table()
    guess = rows.label.mask(rows.index >= share * len(rows))
    return scored(rows.assign(guess=guess), prediction="guess", score_kind="probability")


@cache
def thorough():
    """A sound audit in which every check of a single run has something to go on."""
    test, train = (
        table(12_000, seed).assign(region=list("ns") * 6_000, who=np.arange(12_000) + 12_000 * seed)
        for seed in (1, 0)
    )
    return reportgen.audit(
        test,
        train=train,
        target="label",
        features=FEATURES,
        models={"first": "logistic", "second": "logistic"},
        slices="region",
        group="who",
        folds=5,
        choose_threshold="recall>=0.8",
        jobs=1,
    )


# The finding, its severity, words that it holds, and the audit.
FOUND = [
    ("excluded_rows", "note", "leave out 1% of the rows", lambda: blanked(0.01)),
    ("excluded_rows", "warning", "100 rows could not", lambda: blanked(0.1)),
    ("excluded_rows", "critical", "60%", lambda: blanked(0.6)),
    (
        "similar_labels",
        "warning",
        '"A" and "a"',
        lambda: trained(table().assign(label=np.resize(["A", "a", "b"], 1_000))),
    ),
    (
        "unseen_categories",
        "warning",
        '"region", that is so for 250 rows (25%)',
        lambda: saved_on_regions(lambda region: region.replace("north", "N1")),
    ),
    (
        "unseen_categories",
        "critical",
        "100%",
        lambda: saved_on_regions(lambda region: region + "2"),
    ),
    ("repeated_entities", "warning", "only 500 distinct", lambda: with_patients(2)),
    ("no_valid_answer", "note", "10 rows have", lambda: answered(0.99)),
    ("no_valid_answer", "warning", "For 20% of", lambda: answered(0.8)),
    ("missing_class", "warning", 'is "1"', lambda: scored(table().assign(label=0))),
    ("small_sample", "warning", "fewer than 30", lambda: scored(table(40))),
    ("small_sample", "note", 'of "2"', lambda: by_class(classes_table([1, 1, 0.003]))),
    (
        "small_sample",
        "warning",
        'come from 10 values of "site"',
        lambda: scored(table().assign(site=np.arange(1_000) % 10), group="site"),
    ),
    (
        "class_imbalance",
        "note",
        'answering "0"',
        lambda: scored(table(intercept=-3.5), thresholds=0.5),
    ),
    ("no_skill", "critical", "same rows", lambda: scored(table().assign(score=0.5))),
    ("no_skill", "critical", "balanced", lambda: labelled(table().assign(score=noise(1_000)))),
    ("no_skill", "critical", "worse than guessing", lambda: labelled(flipped(table(), True))),
    (
        "inverted_scores",
        "critical",
        "--score-kind",
        lambda: scored(table().assign(score=lambda t: 1 - t.score)),
    ),
    (
        "inverted_scores",
        "critical",
        "training rows",
        lambda: trained(flipped(table(seed=1), True), train=table()),
    ),
    (
        "miscalibration",
        "warning",
        "too extreme",
        lambda: scored(table().assign(score=lambda t: t.score**3)),
    ),
    ("miscalibration", "warning", "percentage points", wavy),
    (
        "miscalibration",
        "warning",
        "face value",
        lambda: scored(table(5_000, intercept=-4.5).assign(score=lambda t: t.score / 2.5)),
    ),
    (
        "miscalibration",
        "note",
        "somewhat off",
        lambda: scored(table(20_000).assign(score=lambda t: t.score * 0.9)),
    ),
    ("miscalibration", "warning", 'cases are "2"', neglected_class),
    ("performance_drop", "warning", "in the development rows", shuffled_since_development),
    ("slice_miscalibration", "warning", "too low where region is w", cautious_region),
    (
        "never_predicted",
        "warning",
        "--threshold",
        lambda: scored(table().assign(score=lambda t: t.score / 3), thresholds=0.5),
    ),
    ("never_predicted", "warning", "more examples", lambda: labelled(table().assign(score=0))),
    (
        "floor_not_met",
        "warning",
        "99% precision",
        lambda: scored(table().assign(score=lambda t: (t.a > 0) * 0.5), **PRECISE),
    ),
    (
        "fit_problem",
        "warning",
        "did not converge",
        lambda: trained(table(), {"estimator": "logistic", "params": {"max_iter": 1}}),
    ),
    (
        "outperformed",
        "note",
        '"score" does better',
        lambda: reportgen.audit(table(), target="label", scores=["a", "score"]),
    ),
    ("target_leakage", "critical", '"refund"', lambda: leaking(0.01)),
    ("target_leakage", "warning", '"refund"', lambda: leaking(0.34)),
    ("duplicate_rows", "critical", "500 test rows (33%)", lambda: copied(500)),
    ("duplicate_rows", "warning", "50 test rows", lambda: copied(50)),
    (
        "shared_entities",
        "note",
        "100 of the 100",
        lambda: trained(
            table().assign(who=np.arange(1_000) % 100, day=range(1_000)), group="who", time="day"
        ),
    ),
    ("overfitting", "warning", "logistic regression", lambda: trained(table(2_000), TREE)),
    ("overfitting", "note", "no simpler model", wide_and_short),
    ("unstable_folds", "warning", "runs from", two_sites),
    (
        "drift",
        "warning",
        'changed: "c".',
        lambda: trained(table(seed=1).assign(c=lambda t: t.c + 1), train=table()),
    ),
    ("slice_gap", "warning", "region is w", weak_region),
    ("slice_gap", "warning", "region is w", lambda: weak_region(labelled)),
    ("weak_segment", "warning", "own probabilities", weak_corner),
    ("weak_segment", "note", "merely harder", lambda: weak_corner(labelled)),
]
PRECISE = {"choose_threshold": "precision>=0.99"}

AUDITS = {
    "scores": lambda: scored(table()),
    "labels": lambda: labelled(table()),
    "margins": lambda: scored(table().assign(score=lambda t: t.a), features=FEATURES),
    "one class": lambda: scored(table().assign(label=0), features=FEATURES),
    "backwards": lambda: scored(table().assign(score=lambda t: 1 - t.score)),
    "risks": lambda: scored(table(intercept=-3).assign(score=lambda t: t.score / 2)),
    "short test": lambda: scored(table(60, seed=1), train=table(), features=FEATURES),
    "short floor": lambda: scored(table(100), choose_threshold="recall>=0.8"),
    "near leak": lambda: scored(table(60).eval("x = label + c / 2.2"), features=["x", "b"]),
    "some values": lambda: scored(
        table(seed=1).round(1), train=table(3_000).round(1), features=FEATURES
    ),
    "tiny": lambda: scored(regions(30).assign(day=range(30)), **TINY),
    "rewritten": lambda: saved_on_regions(lambda region: region + "2", FunctionTransformer()),
    "no folds": lambda: trained(table()),
    "short": lambda: reportgen.audit(table(24), target="label", scores=["score", "a"]),
    "short fit": lambda: trained(table(seed=1)[:24], train=table()),
    "small folds": lambda: trained(table(60), folds=10),
    "small slices": lambda: scored(table(80, intercept=-1.5).assign(x=[0, 1] * 40), slices="x"),
    "noise": lambda: scored(table(24).assign(score=noise(24, seed=3))),
    "few values": lambda: scored(table(seed=1).round(), train=table().round(), features=FEATURES),
    "unlike": lambda: reportgen.audit(table().assign(label=0), target="label", scores=["a", "b"]),
    "no positives": lambda: trained(
        table(seed=1).assign(label=0), train=table(), choose_threshold="recall>=0.9", folds=3
    ),
}
TINY = {"slices": "region", "time": "day", "features": FEATURES}
NOT_RUN = [
    ("unseen_categories", "scores", "no saved model"),
    ("unseen_categories", "rewritten", "cannot be read"),
    ("repeated_entities", "scores", "no column is named like"),
    ("class_imbalance", "margins", "no threshold"),
    ("class_imbalance", "one class", "one class"),
    ("no_skill", "one class", "one class"),
    ("no_skill", "backwards", "run backwards"),
    ("inverted_scores", "labels", "no scores"),
    ("inverted_scores", "one class", "one class"),
    ("miscalibration", "margins", "no probabilities"),
    ("miscalibration", "one class", "one class"),
    ("never_predicted", "margins", "no threshold"),
    ("floor_not_met", "scores", "no floor"),
    ("fit_problem", "scores", "no model"),
    ("outperformed", "scores", "no other model"),
    ("target_leakage", "scores", "no features"),
    ("target_leakage", "one class", "too few rows"),
    ("duplicate_rows", "scores", "training rows are not known"),
    ("shared_entities", "no folds", "no group"),
    ("overfitting", "scores", "training rows are not known"),
    ("unstable_folds", "no folds", "no cross-validation"),
    ("drift", "no folds", "no training table or time"),
    ("drift", "tiny", "too few rows"),
    ("slice_gap", "scores", "no slice column"),
    ("weak_segment", "scores", "no features"),
    ("weak_segment", "margins", "no threshold"),
    ("outperformed", "unlike", "no defined figure in common"),
    ("duplicate_rows", "few values", "by chance alone"),
    ("floor_not_met", "no positives", "no positive cases"),
    ("class_imbalance", "risks", "no threshold was chosen"),
    ("never_predicted", "risks", "no threshold was chosen"),
    ("no_valid_answer", "scores", "no column of predicted labels"),
    ("performance_drop", "scores", "no training table"),
    ("performance_drop", "short fit", "no cross-validation"),
    ("slice_miscalibration", "scores", "no slice column"),
]
INCONCLUSIVE = [
    ("no_skill", "noise", "a pass needs 0.55"),
    ("inverted_scores", "noise", "a pass needs 0.45"),
    ("miscalibration", "short", "a pass needs 0.8 to 1.25"),
    ("floor_not_met", "short floor", "a pass needs 75%"),
    ("outperformed", "short", "a lead of 0.01"),
    ("performance_drop", "short test", "a fall of 0.05"),
    ("target_leakage", "near leak", "less than 0.97"),
    ("overfitting", "short fit", "a lead of 0.1"),
    ("unstable_folds", "small folds", "a pass needs 0.04"),
    ("drift", "short test", "a pass needs"),
    ("slice_gap", "tiny", "too few rows of a class"),
    ("slice_gap", "small slices", "a pass rules out that it is 0.05 worse"),
    ("slice_miscalibration", "small slices", "a pass needs 0.8 to 1.25"),
    ("weak_segment", "tiny", "too few test rows"),
]
ALWAYS_RUN = {"excluded_rows", "similar_labels", "missing_class", "small_sample"}
# Checks against a history are tested with the history.
OF_ONE_RUN = [name for name, each in CHECKS.items() if each.function.__module__ != history.__name__]


@cache
def audited(name):
    return AUDITS[name]()


def entry(entries, name):
    return next(each for each in entries if each.id == name)


def alarms(results):
    return [finding for finding in results.findings if finding.severity != "note"]


@pytest.mark.parametrize(("name", "severity", "words", "audit"), FOUND)
def test_a_defect_is_found_at_its_severity(name, severity, words, audit):
    results = audit()
    assert entry(results.checks, name).status == "found"
    finding = entry(results.findings, name)
    assert finding.severity == severity
    assert words in f"{finding.title} {finding.message} {finding.advice}"
    assert finding.evidence


@pytest.mark.parametrize("name", OF_ONE_RUN)
def test_a_sound_audit_passes(name):
    apart = {
        "unseen_categories": lambda: saved_on_regions(lambda region: region),
        "no_valid_answer": lambda: answered(1),
    }
    results = apart.get(name, thorough)()
    assert entry(results.checks, name).status == "passed"


def test_a_saved_model_gets_its_categories_in_the_case_that_it_knows():
    clean = saved_on_regions(lambda region: region)
    shouted = saved_on_regions(lambda region: region.replace("north", " NORTH"))
    assert shouted.models[0].test == clean.models[0].test
    assert entry(shouted.checks, "unseen_categories").status == "passed"
    assert "were given its spelling" in " ".join(shouted.data.notes)


def test_one_row_for_each_patient_needs_no_group():
    assert entry(with_patients(1).checks, "repeated_entities").status == "passed"


def test_a_large_training_table_does_not_hide_what_the_test_table_lost():
    test = table(200, seed=1).assign(label=lambda t: t.label.mask(t.index < 20))
    finding = entry(trained(test, train=table(4_000)).findings, "excluded_rows")
    assert finding.severity == "warning"
    assert "10% of the test rows" in finding.message


def test_a_shift_in_the_class_balance_is_given_from_and_to():
    test, train = table(seed=1, intercept=-2), table()
    message = entry(trained(test, train=train).findings, "drift").message
    assert f'"1" went from {train.label.mean():.0%} to {test.label.mean():.0%}.' in message


def test_probabilities_that_are_all_too_high_are_one_finding_that_gives_both_counts():
    frame = table(8_000, intercept=-3)
    frame["score"] = 4 * frame.score / (1 + 3 * frame.score)
    results = scored(frame, features=FEATURES, thresholds=0.3)
    said = re.match(r"(\S+) cases .* expect (\S+):", results.findings[0].message).groups()
    expected = frame[["label", "score"]].sum().tolist()
    assert [float(each.replace(",", "")) for each in said] == pytest.approx(expected, abs=0.5)
    assert [each.id for each in alarms(results)] == ["miscalibration"]


@pytest.mark.parametrize(("name", "audit", "reason"), NOT_RUN)
def test_a_check_that_cannot_run_says_why(name, audit, reason):
    listed = entry(audited(audit).checks, name)
    assert listed.status == "not_run"
    assert reason in listed.reason


@pytest.mark.parametrize(("name", "audit", "reason"), INCONCLUSIVE)
def test_too_few_rows_leave_a_check_open(name, audit, reason):
    listed = entry(audited(audit).checks, name)
    assert listed.status == "inconclusive"
    assert reason in listed.reason
    assert listed.more_rows > 0


def test_matches_that_chance_could_explain_rule_out_no_copies():
    listed = entry(audited("some values").checks, "duplicate_rows")
    assert (listed.status, listed.more_rows) == ("inconclusive", None)


def test_every_check_has_its_cases():
    assert {name for name, *_ in FOUND} == set(OF_ONE_RUN)
    assert {name for name, *_ in NOT_RUN} | ALWAYS_RUN == set(OF_ONE_RUN)


def test_every_check_has_an_entry_in_the_docs():
    assert set(CHECKS) <= set(re.findall(r"^### `(\w+)`$", DOCS.read_text("utf-8"), re.MULTILINE))


def test_a_forests_gap_alone_is_not_overfitting():
    results = trained(table(2_000), "forest")
    assert results.models[0].train["roc_auc"].value > 0.99
    assert entry(results.checks, "overfitting").status != "found"


def test_strong_features_in_company_are_no_leak():
    frame = table(4_000)
    frame = frame.assign(
        x=frame.label + frame.c / 3, y=frame.label + frame.c[::-1].to_numpy() / 2.8
    )
    assert entry(scored(frame, features=["x", "y"]).checks, "target_leakage").status == "passed"


def test_a_riskier_slice_is_only_a_note():
    frame = regions()
    results = scored(with_risk(frame, 1.5 * frame.a + 2 * (frame.region == "w")), slices="region")
    assert entry(results.findings, "slice_gap").severity == "note"


def test_an_accepted_finding_keeps_its_reason_and_goes_last():
    frame = table(40).assign(score=lambda t: t.score.mask(t.index == 0))
    assert [each.id for each in scored(frame).findings] == ["small_sample", "excluded_rows"]
    results = scored(frame, accept={"small_sample": "A pilot."})
    assert [(each.id, each.accepted) for each in results.findings] == [
        ("excluded_rows", None),
        ("small_sample", "A pilot."),
    ]
    assert entry(results.checks, "small_sample").status == "found"


def test_accepting_what_was_not_found_adds_nothing():
    assert not scored(table(), accept={"drift": "Seasonal."}).findings


@pytest.mark.parametrize(
    ("accept", "words"), [({"drfit": "Known."}, 'mean "drift"'), ({"drift": " "}, "no reason")]
)
def test_a_faulty_acceptance_is_refused(accept, words):
    with pytest.raises(InputError, match=words):
        scored(table(), accept=accept)


def test_a_slice_that_is_only_harder_is_not_blamed_on_the_model():
    frame = regions()
    results = scored(
        with_risk(frame, np.where(frame.region == "w", 0.3, 2) * frame.a), slices="region"
    )
    finding = entry(results.findings, "slice_gap")
    assert finding.severity == "note"
    assert finding.title == "ROC AUC is lower where region is w, as the cases are more alike"


def test_small_shares_that_differ_do_not_print_alike():
    label = np.resize([1] * 14 + [0] * 986, 20_000)
    results = scored(pd.DataFrame({"label": label, "score": 0.006, "w": 2}), weight="w")
    message = entry(results.findings, "miscalibration").message
    assert message.startswith('1.4% of the cases are "1", and the probabilities expect 0.6%')


def test_a_class_that_always_gets_probability_nought_is_miscalibrated():
    frame = classes_table([1, 1, 0.02], 3_000)
    first = frame.p0 / (frame.p0 + frame.p1)
    message = entry(
        by_class(frame.assign(p0=first, p1=1 - first, p2=0.0)).findings, "miscalibration"
    ).message
    assert f'{(frame.label == 2).sum()} cases are "2", and the probabilities expect 0.' in message


def test_a_floor_that_fails_on_other_rows_is_stated_as_it_was_asked():
    test = table(seed=1).assign(a=lambda t: t.a - 1)
    results = trained(test, train=table(), choose_threshold="recall>=0.925", folds=3)
    finding = entry(results.findings, "floor_not_met")
    assert finding.title == "The floor of 92.5% recall does not hold"


@pytest.mark.parametrize(
    ("kept", "words"),
    [(3, 'A class has no test rows. No test row is "3",'), (2, '. "2" and "3" have no test rows,')],
)
def test_missing_classes_are_named_in_the_right_number(kept, words):
    frame = classes_table([1, 1, 1, 1])
    finding = entry(by_class(frame[frame.label < kept]).findings, "missing_class")
    assert words in f"{finding.title}. {finding.message}"


@pytest.mark.parametrize("kind", ["category", "string", object])
def test_repeated_people_are_counted_whatever_their_type_and_without_gaps(kind):
    ids = pd.Series([f"U{row // 2}" if row < 400 else "NA" for row in range(1_000)], dtype=kind)
    results = scored(table().assign(user_id=ids), drop="user_id")
    message = entry(results.findings, "repeated_entities").message
    assert message.startswith("400 rows hold only 200 distinct values")


def test_columns_that_only_sound_personal_get_in_nobodys_way():
    frame = table().assign(email=np.resize(["yes", "no"], 1_000), user_id=range(1_000))
    doubled = pd.concat([frame, frame[["user_id"]]], axis=1)
    assert not alarms(scored(doubled, slices="email"))


def test_the_mark_that_an_imputer_fills_is_no_unseen_category():
    frame = regions(1_000).replace({"region": {"n": "?"}})
    imputer = SimpleImputer(missing_values="?", strategy="most_frequent")
    columns = make_column_transformer((make_pipeline(imputer, OneHotEncoder()), ["region"]))
    model = make_pipeline(columns, LogisticRegression()).fit(frame[["region"]], frame.label)
    results = reportgen.audit(frame, target="label", models={"saved": model})
    assert entry(results.checks, "unseen_categories").status == "passed"
