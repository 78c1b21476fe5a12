"""Folds, chosen thresholds, slices, references and comparisons, against independent sums."""

import random

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as sk
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score, train_test_split

import reportgen
from reportgen.stats.choice import ThresholdRule, parse_threshold_rule

LOGISTIC = {"plain": "sklearn.linear_model.LogisticRegression"}


@pytest.fixture(scope="module")
def features():
    points, label = make_classification(400, 5, weights=[0.7], flip_y=0.15, random_state=0)
    return pd.DataFrame(points, columns=list("abcde")).assign(label=label)


@pytest.fixture(scope="module")
def scored():
    rng = np.random.default_rng(0)
    score = rng.beta(1.2, 2, 3000).round(3)
    label = (rng.random(3000) < score).astype(int)
    noisy = np.clip(score + rng.normal(0, 0.3, 3000), 0, 1)
    age = rng.integers(18, 90, 3000)
    return pd.DataFrame({"label": label, "score": score, "noisy": noisy, "age": age})


def first(table, **settings):
    return reportgen.audit(table, target="label", **settings).models[0]


def test_repeated_folds_get_the_nadeau_bengio_interval(features):
    cv = first(features, models=LOGISTIC, folds=5, repeats=2).cv
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0)
    areas = cross_val_score(
        LogisticRegression(), features[list("abcde")], features.label, cv=folds, scoring="roc_auc"
    )
    half = stats.t.ppf(0.975, 9) * np.sqrt(areas.var(ddof=1) * (1 / 10 + 1 / 4))
    mean = cv.mean["roc_auc"]
    assert [fold.values["roc_auc"] for fold in cv.folds] == pytest.approx(areas)
    assert [mean.low, mean.high] == pytest.approx([areas.mean() - half, areas.mean() + half])
    assert (mean.n, cv.spread["roc_auc"].sd) == (400, pytest.approx(areas.std(ddof=1)))


def test_training_figures_are_of_the_training_rows(features):
    train, _ = train_test_split(features, stratify=features.label, random_state=0)
    points = train[list("abcde")]
    expected = LogisticRegression().fit(points, train.label).score(points, train.label)
    assert first(features, models=LOGISTIC, folds=0).train["accuracy"].value == expected


def test_folds_that_agree_exactly_still_give_an_interval(features):
    mean = first(features, models={"commonest": DummyClassifier()}, folds=4).cv.mean
    assert mean["roc_auc"].low < mean["roc_auc"].value == 0.5 < mean["roc_auc"].high
    assert mean["precision"].reason == "in 4 of 4 folds, nothing is predicted positive"


@pytest.mark.parametrize(
    ("rule", "merit"),
    [
        ("f1", lambda tn, fp, fn, tp: 2 * tp / (2 * tp + fp + fn)),
        ("cost=1:4", lambda tn, fp, fn, tp: -(fp + 4 * fn)),
        ("recall>=0.9", lambda tn, fp, fn, tp: -(tp + fp) if tp / (tp + fn) >= 0.9 else -np.inf),
        ("precision>=70%", lambda tn, fp, fn, tp: tp if tp / (tp + fp) >= 0.7 else -1),
    ],
)
def test_the_threshold_to_deploy_is_the_best_of_all(scored, rule, merit):
    label, score = scored.label.to_numpy(), scored.score.to_numpy()
    outputs = sorted(set(score), reverse=True)
    best = max(outputs, key=lambda t: merit(*np.bincount(2 * label + (score >= t), minlength=4)))
    model = first(scored, scores="score", choose_threshold=rule)
    assert (model.choice.threshold, model.choice.method) == (best, "cross_fitted")
    assert model.choice.default["f1"].value == pytest.approx(sk.f1_score(label, score >= 0.5))


@pytest.mark.parametrize(
    ("scores", "expected"), [([0.1, 0.123456789], 0.123456), ([0.1234567, 0.123456789], 0.12345678)]
)
def test_the_threshold_to_deploy_is_as_short_as_the_scores_allow(scores, expected):
    table = pd.DataFrame({"label": [0, 1] * 20, "score": scores * 20})
    assert first(table, scores="score", choose_threshold="f1").choice.threshold == expected


def test_a_chosen_threshold_gains_nothing_from_noise():
    rng = np.random.default_rng(0)
    noise = [pd.DataFrame({"label": [0, 1] * 40, "score": rng.random(80)}) for _ in range(25)]
    judged = [first(t, scores="score", choose_threshold="youden").test for t in noise]
    # On the rows that chose it, the mean would be about 0.56.
    assert np.mean([t["balanced_accuracy"].value for t in judged]) == pytest.approx(0.5, abs=0.03)


def test_a_trained_model_chooses_without_the_test_labels(features):
    train, test = features[:300], features[300:]
    chosen = [
        first(rows, train=train, choose_threshold="youden", folds=3).choice
        for rows in (test, test.assign(label=1 - test.label))
    ]
    assert chosen[0].threshold == chosen[1].threshold
    assert chosen[0].method == "out_of_fold"


def test_a_floor_out_of_reach_is_reported():
    table = pd.DataFrame({"label": [0, 1, 0, 0] * 50, "score": [0.8, 0.8, 0.2, 0.2] * 50})
    results = reportgen.audit(
        table, target="label", scores="score", choose_threshold="precision>=0.9"
    )
    assert (results.models[0].choice.met, results.models[0].choice.threshold) == (False, 0.8)
    assert "floor_not_met" in {finding.id for finding in results.findings}


def test_any_text_is_a_threshold_rule_or_a_clear_error():
    rng = random.Random(0)
    pieces = [
        "recall",
        "precision",
        "cost",
        "f1",
        ">=",
        "=",
        ":",
        "0",
        ".",
        "9",
        "%",
        " ",
        "e",
        "٣",
    ]
    outcomes = set()
    for _ in range(5000):
        try:
            outcomes.add(
                type(parse_threshold_rule("".join(rng.choices(pieces, k=rng.randrange(6)))))
            )
        except reportgen.InputError as error:
            outcomes.add(type(error))
    assert outcomes == {ThresholdRule, reportgen.InputError}


def test_moving_the_threshold_is_counted_in_cases(scored):
    model = first(scored, scores="score", thresholds=[0.5, 0.25])
    assert [row.threshold for row in model.thresholds] == sorted(
        [0.25, *(k / 10 for k in range(1, 10))]
    )
    row = next(row for row in model.thresholds if row.threshold == 0.25)
    between = scored.label[(scored.score >= 0.25) & (scored.score < 0.5)]
    assert (row.more_tp, row.more_fp) == (between.sum(), (1 - between).sum())


def test_another_prevalence_equals_reweighting_the_classes(scored):
    restated = first(scored, scores="score", prevalence=0.02).at_prevalence
    label, flags = scored.label, scored.score >= 0.5
    weights = {"sample_weight": np.where(label, 0.02 / label.mean(), 0.98 / (1 - label.mean()))}
    mean = np.average(scored.score, weights=weights["sample_weight"])
    expected = {
        "accuracy": sk.accuracy_score(label, flags, **weights),
        "precision": sk.precision_score(label, flags, **weights),
        "npv": sk.precision_score(label, flags, pos_label=0, **weights),
        "f1": sk.f1_score(label, flags, **weights),
        "mcc": sk.matthews_corrcoef(label, flags, **weights),
        "average_precision": sk.average_precision_score(label, scored.score, **weights),
        "brier": sk.brier_score_loss(label, scored.score, **weights),
        "mean_probability": mean,
        "observed_expected": 0.02 / mean,
    }
    assert {key: restated[key].value for key in expected} == pytest.approx(expected)


def test_no_skill_is_what_the_class_shares_alone_would_score(scored):
    no_skill = first(scored, scores="score").no_skill
    share, label = scored.label.mean(), scored.label
    assert [no_skill[key] for key in ("accuracy", "brier", "log_loss", "recall")] == pytest.approx(
        [
            1 - share,
            sk.brier_score_loss(label, [share] * len(label)),
            sk.log_loss(label, [share] * len(label)),
            (scored.score >= 0.5).mean(),
        ]
    )


def test_many_numbers_are_cut_into_bands_that_say_what_they_hold(scored):
    (slicing,) = first(scored, scores="score", slices="age").slices
    assert slicing.banded
    assert sum(part.rows for part in slicing.slices) == len(scored)
    for part in slicing.slices:
        match part.value.split():
            case ["under", high]:
                inside = scored.age < int(high)
            case [low, "and", "over"]:
                inside = scored.age >= int(low)
            case [low, "to", high]:
                inside = scored.age.between(int(low), int(high))
        assert part.rows == inside.sum()


def test_twenty_numbers_keep_their_values(scored):
    (slicing,) = first(scored.assign(age=scored.age % 20 / 2), scores="score", slices="age").slices
    assert [part.value for part in slicing.slices][:3] == ["0", "0.5", "1"]


@pytest.mark.parametrize("value", [0, 100])
def test_a_column_that_is_nearly_one_value_gets_two_bands(scored, value):
    age = scored.age.where(scored.index < 100, value)
    (slicing,) = first(scored.assign(age=age), scores="score", slices="age").slices
    assert sorted(part.rows for part in slicing.slices) == [100, 2900]


def test_too_many_slices_are_refused():
    parts = [f"part {index % 6000}" for index in range(12000)]
    table = pd.DataFrame({"label": [0, 1] * 6000, "score": 0.5, "part": parts})
    with pytest.raises(reportgen.InputError, match="limit is 5,000"):
        first(table, scores="score", slices="part")


@pytest.mark.parametrize(
    ("order", "conclusion"),
    [
        (["score", "noisy"], "worse"),
        (["noisy", "score"], "better"),
        (["score", "same"], "indistinguishable"),
    ],
)
def test_a_comparison_comes_to_one_conclusion(scored, order, conclusion):
    results = reportgen.audit(scored.assign(same=scored.score), target="label", scores=order)
    assert results.models[1].comparison.conclusion == conclusion


@pytest.mark.parametrize("classes", [2, 3])
def test_a_mean_over_folds_keeps_its_interval_within_the_metrics_range(classes):
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"x": rng.normal(size=24), "label": np.arange(24) % classes})
    tree = {"tree": "sklearn.tree.DecisionTreeClassifier"}
    mean = first(table, models=tree, folds=2).cv.mean
    assert mean["brier"].high == classes - 1
    for key in ("accuracy", "f1", "roc_auc", "average_precision"):
        assert 0 <= mean[key].low < mean[key].high <= 1
    assert -1 <= mean["kappa"].low < mean["kappa"].high <= 1


def test_the_other_slices_recall_is_that_of_their_weighted_rows(scored):
    part = scored.index % 3
    weight = np.where((part == 1) & (scored.label == 1), 20, 1)
    table = scored.assign(part=part, w=weight, score=scored.score.where(part != 1, 0.0))
    (slicing,) = first(table, scores="score", slices="part", weight="w").slices
    rest = table[part != 0]
    expected = sk.recall_score(rest.label, rest.score >= 0.5, sample_weight=rest.w)
    gap = next(gap for gap in slicing.slices[0].gaps if gap.metric == "recall")
    assert gap.rest == pytest.approx(expected)


def test_a_mean_over_classes_is_explained_without_a_positive_class():
    table = pd.DataFrame(np.random.default_rng(0).dirichlet([1, 1, 1], 90)).add_prefix("p")
    results = reportgen.audit(table.assign(label=[0, 1, 2] * 30), target="label", class_scores="p")
    meanings = [info.meaning for info in results.glossary.values() if info.macro]
    assert len(meanings) == 9
    assert all("classes" in meaning and "positive" not in meaning for meaning in meanings)


def test_a_gain_in_accuracy_at_every_site_is_as_certain_as_the_sites_show(scored):
    table = scored.assign(site=scored.index % 20)
    results = reportgen.audit(table, target="label", scores=["score", "noisy"], group="site")
    right = table[["score", "noisy"]].ge(0.5).eq(table.label, axis=0)
    by_site = (right.noisy * 1 - right.score).groupby(table.site).mean()
    expected = stats.ttest_1samp(by_site, 0).confidence_interval()
    gap = results.models[1].comparison.figures["accuracy_difference"]
    assert [gap.low, gap.high] == pytest.approx([expected.low, expected.high], abs=0.005)
