"""Parameters that refer to columns, or to the positive class, against the libraries run alone."""

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.ensemble import (
    AdaBoostClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits
from xgboost import XGBClassifier

from reportgen.errors import InputError
from tests.models.experiments import COLUMNS, numbers, output, path

FEATURES = ["region", "b", "a"]
BY_FREQUENCY = {"south": 0, "north": 1, "east": 2}
SMALL = {"n_estimators": 8, "max_depth": 3, "random_state": 0, "n_jobs": 1}


def xgboost(**params):
    return XGBClassifier(**SMALL, **params)


def lightgbm(**params):
    return LGBMClassifier(**SMALL, verbose=-1, **params)


def forest(**params):
    return RandomForestClassifier(**SMALL, **params)


def histograms(**params):
    return HistGradientBoostingClassifier(max_iter=8, random_state=0, **params)


def with_text(seed=0):
    region = np.resize(["south", "north", "south", "east", "north", "south"], 300)
    table = numbers(seed=seed).assign(region=region)
    return table.assign(y=table.y | (table.region == "north"))[[*FEATURES, "y"]]


def coded(table):
    return table[FEATURES].assign(region=table.region.map(BY_FREQUENCY))


def alone(model, train, test):
    # On so few rows, OpenMP's threads spend seconds waiting for each other.
    with threadpool_limits(1):
        return clone(model).fit(coded(train), train.y).predict_proba(coded(test))[:, 1]


@pytest.mark.parametrize(
    "model",
    [
        xgboost(monotone_constraints="(0,-1,1)"),
        xgboost(monotone_constraints=(0, -1)),
        xgboost(monotone_constraints={"b": 1}),
        xgboost(interaction_constraints="[[0, 1], [2]]"),
        xgboost(interaction_constraints=[["region", "b"], ["a"]]),
        xgboost(feature_weights=[1, 0.01, 9], colsample_bynode=0.4),
        xgboost(feature_types=["c", "q", "q"], enable_categorical=True),
        lightgbm(monotone_constraints=[0, -1, 1]),
        lightgbm(mc="0,-1,1"),
        lightgbm(interaction_constraints=[[0, 1], [2]]),
        lightgbm(feature_contri=[1, 0, 1]),
        histograms(monotonic_cst=[0, -1, 1]),
        histograms(interaction_cst=[[0, 1], [2]]),
        forest(monotonic_cst=np.array([0, -1, 1])),
        GridSearchCV(xgboost(monotone_constraints="(0,-1,1)"), {"max_depth": [2]}, cv=2),
        GridSearchCV(xgboost(), {"monotone_constraints": ["(0,-1,1)"]}, cv=2),
    ],
)
def test_a_parameter_reaches_its_own_columns_beside_text(model):
    train, test = with_text(), with_text(seed=1)
    scores = output(test, model, train=train).test.scores
    assert scores == pytest.approx(alone(model, train, test))


@pytest.mark.parametrize(
    ("preset", "reference"),
    [
        ("forest", RandomForestClassifier(random_state=0)),
        (
            "boosting",
            HistGradientBoostingClassifier(
                l2_regularization=30, min_samples_leaf=5, categorical_features=[0]
            ),
        ),
    ],
)
def test_a_presets_constraint_reaches_its_own_column(preset, reference):
    train, test = with_text(), with_text(seed=1)
    scores = output(test, path(preset, monotonic_cst=[0, -1, 1]), train=train).test.scores
    expected = alone(reference.set_params(monotonic_cst=[0, -1, 1]), train, test)
    assert scores == pytest.approx(expected)


def test_categorical_features_count_the_features_as_they_are_given():
    train, test = with_text(), with_text(seed=1)
    model = histograms(categorical_features=[0], monotonic_cst=[0, -1, 1])
    expected = clone(model).fit(train[FEATURES], train.y).predict_proba(test[FEATURES])[:, 1]
    assert output(test, model, train=train).test.scores == pytest.approx(expected)


def test_gaps_add_no_column_under_a_constraint():
    train, test = with_text(), with_text(seed=1)
    train.loc[::7, "b"] = np.nan
    tree = DecisionTreeClassifier(max_depth=2, monotonic_cst=[0, -1, 1])
    model = AdaBoostClassifier(tree, n_estimators=3, random_state=0)
    scores = output(test, model, train=train).test.scores
    assert scores == pytest.approx(alone(model, train.fillna({"b": train.b.median()}), test))


def test_a_constraint_by_position_takes_names_that_xgboost_would_refuse():
    train, test = with_text(), with_text(seed=1)
    model, names = xgboost(monotone_constraints="(0,-1,1)"), {"b": "b<[1]"}
    result = output(test.rename(columns=names), model, train=train.rename(columns=names))
    assert result.test.scores == pytest.approx(alone(model, train, test))


@pytest.mark.parametrize("signs", ["(1,0,0)", (-1, 0, 0), {"region": 1}])
def test_a_constraint_on_categories_is_refused(signs):
    with pytest.raises(InputError, match='constrains "region", which holds categories'):
        output(with_text(), xgboost(monotone_constraints=signs))


@pytest.mark.parametrize("labels", [("ok", "fraud"), (1, 0), ("fine", "sick")])
@pytest.mark.parametrize(
    "model",
    [
        xgboost(scale_pos_weight=9),
        lightgbm(scale_pos_weight=9),
        make_pipeline(StandardScaler(), xgboost(scale_pos_weight=9)),
        GridSearchCV(make_pipeline(lightgbm(scale_pos_weight=9)), {}, cv=2),
        GridSearchCV(make_pipeline(xgboost()), [{"xgbclassifier__scale_pos_weight": [9]}], cv=2),
        RandomizedSearchCV(lightgbm(), {"scale_pos_weight": [9]}, n_iter=1, cv=2),
        xgboost(monotone_constraints="(1,-1,0,0)"),
        lightgbm(monotone_constraints=[1, -1, 0, 0]),
        histograms(monotonic_cst={"a": 1}),
        forest(monotonic_cst=[1, -1, 0, 0]),
    ],
)
def test_weights_and_signs_concern_the_positive_class_wherever_it_sorts(model, labels):
    train, test = numbers(labels=labels), numbers(seed=1, labels=labels)
    with threadpool_limits(1):
        reference = clone(model).fit(train[COLUMNS], (train.y == labels[1]).astype(int))
    scores = output(test, model, train=train, positive=str(labels[1])).test.scores
    assert scores == pytest.approx(reference.predict_proba(test[COLUMNS])[:, 1], abs=1e-6)


def test_class_weights_follow_their_labels_when_the_classes_are_renumbered():
    train, test = numbers(labels=(1, 0)), numbers(seed=1, labels=(1, 0))
    reference = forest(monotonic_cst=[1, 0, 0, 0], class_weight={1: 5, 0: 1})
    reference.fit(train[COLUMNS], 1 - train.y)
    model = forest(monotonic_cst=[1, 0, 0, 0], class_weight={0: 5, 1: 1})
    scores = output(test, model, train=train, positive="0").test.scores
    assert scores == pytest.approx(reference.predict_proba(test[COLUMNS])[:, 1])


@pytest.mark.parametrize(
    ("search", "cause"),
    [
        ({"param_grid": {}, "scoring": make_scorer(f1_score, pos_label=0)}, "pos_label"),
        ({"param_grid": {"class_weight": [{0: 5, 1: 1}]}}, "search over class_weight"),
    ],
)
def test_labels_that_renumbering_would_swap_are_refused(search, cause):
    model = GridSearchCV(lightgbm(scale_pos_weight=9), **search)
    with pytest.raises(InputError, match=cause):
        output(numbers(), model, positive="0")
