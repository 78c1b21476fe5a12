import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from tests.models.experiments import COLUMNS, experiment, numbers, output, path, raw


def terms(features):
    return {entry.term: entry.value for entry in features.coefficients}


@pytest.mark.parametrize("model", [path(), make_pipeline(LogisticRegression())])
def test_importance_agrees_with_scikit_learn(model):
    train, test = numbers(), numbers(1000, seed=1)
    reference = LogisticRegression().fit(train[COLUMNS], train.y)
    expected = permutation_importance(
        reference, test[COLUMNS], test.y, scoring="roc_auc", random_state=0
    )
    features = output(test, model, train=train).features
    assert [entry.feature for entry in features.importance] == COLUMNS
    means = [entry.mean for entry in features.importance]
    assert means == pytest.approx(expected.importances_mean, abs=0.025)
    assert features.importance_rows == 1000


def test_a_wide_table_is_screened_and_keeps_the_columns_that_matter():
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(2000, 246))).add_prefix("n")
    features = output(noise.join(numbers(2000))).features
    assert [entry.feature for entry in features.importance[:2]] == ["a", "b"]
    assert len(features.importance) + features.importance_skipped == 250
    assert (len(features.coefficients), features.coefficient_count) == (250, 250)


def test_the_sample_keeps_a_rare_class():
    table = numbers(40_000).assign(y=lambda t: (t.a > 3.3).astype(int))
    features = output(table).features
    assert features.importance_rows == 2000
    assert features.importance[0].feature == "a"


def test_test_rows_of_one_class_give_no_importance():
    assert output(numbers().assign(y=0), train=numbers()).features.importance == ()


class Strict(LogisticRegression):
    def predict(self, features):
        if (features[:, 0] != features[:, -1]).any():
            raise ValueError("these two must be equal")
        return super().predict(features)


def test_a_model_that_refuses_shuffled_rows_is_still_audited():
    features = output(numbers().assign(e=lambda t: t.a), Strict()).features
    assert features.importance == ()
    assert "shuffled" in features.importance_reason


def test_only_the_first_model_gets_features():
    result = experiment(numbers(), models={"one": "logistic", "two": path()})
    assert [model.features is None for model in result.outputs] == [False, True]


def test_coefficients_point_toward_the_positive_class():
    train = numbers(labels=("good", "bad"))
    reference = make_pipeline(StandardScaler(), LogisticRegression())
    reference.fit(train[COLUMNS], train.y == "bad")
    expected = dict(zip(COLUMNS, reference[-1].coef_[0], strict=True))
    features = output(train, train=train, positive="bad").features
    assert terms(features) == pytest.approx(expected)
    assert features.standardised


def test_several_classes_each_get_their_coefficients():
    table = numbers(labels=("p", "q", "r"))
    expected = LogisticRegression().fit(table[COLUMNS], table.y).coef_
    coefficients = output(table, path(), train=table).features.coefficients
    assert len(coefficients) == 12
    for entry in coefficients:
        assert entry.value == pytest.approx(expected[entry.class_index, COLUMNS.index(entry.term)])


def test_terms_are_readable_and_never_name_a_rare_category():
    table = raw()
    table.loc[:7, ["region", "y"]] = ["Jane Doe's farm", 1]
    columns = make_column_transformer((OneHotEncoder(), ["region"]))
    pipeline = make_pipeline(columns, LogisticRegression()).fit(table[["region"]], table.y)
    for model in (pipeline, "logistic"):
        named = terms(output(table, model).features)
        assert named["region = north"] > 0
        assert not any("Jane" in term for term in named)
    assert {"age is missing", "shop = (missing)"} < set(named)


def test_a_category_of_one_entity_is_not_named_however_many_rows_it_has():
    table = raw().assign(person=np.arange(400) // 20, town=lambda t: "of " + t.person.astype(str))
    named = terms(output(table, group="person").features)
    assert "region = north" in named
    assert not any(term.startswith("town = of") for term in named)


def test_the_learning_curve_grows_to_the_holdout_fit():
    table = numbers(400)
    model = output(table, learning_curve=True)
    curve = model.features.learning_curve
    assert [point.rows for point in curve] == [30, 60, 120, 210, 300]
    expected = roc_auc_score(table.y[model.test.rows], model.test.scores)
    assert curve[-1].test == pytest.approx(expected)


def test_a_sample_too_small_to_fit_leaves_a_gap_in_the_curve():
    neighbours = path("sklearn.neighbors.KNeighborsClassifier", n_neighbors=40)
    curve = output(numbers(400), neighbours, learning_curve=True).features.learning_curve
    assert [point.test is None for point in curve] == [True, False, False, False, False]
