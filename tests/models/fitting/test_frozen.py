"""Wrappers around a model that is already fitted."""

import pickle

import pytest
from lightgbm import LGBMClassifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, StackingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from reportgen.errors import InputError
from tests.models.experiments import COLUMNS, numbers, output, raw

EARLIER, TRAIN, TEST = (numbers(seed=seed, labels=("ok", "fraud")) for seed in range(3))
OWN = ["c", "b", "a"]


def frozen(model, columns=OWN):
    return FrozenEstimator(model.fit(EARLIER[columns], EARLIER.y))


def scores_of(model, **options):
    return output(TEST, model, train=TRAIN, positive="fraud", **options).test.scores


@pytest.mark.parametrize(
    "wrap",
    [
        CalibratedClassifierCV,
        FixedThresholdClassifier,
        lambda model: make_pipeline(CalibratedClassifierCV(model)),
        lambda model: GridSearchCV(CalibratedClassifierCV(model), {"method": ["sigmoid"]}),
    ],
)
@pytest.mark.parametrize(
    "inner",
    [
        RandomForestClassifier(5),
        LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1),
        make_pipeline(StandardScaler(), LogisticRegression()),
        GridSearchCV(LogisticRegression(), {}, cv=KFold(2, shuffle=True)),
    ],
)
def test_a_frozen_model_gets_its_columns_by_name_and_stays_as_it_was(inner, wrap):
    model = wrap(frozen(inner))
    before = repr(inner.get_params())
    scores = scores_of(model)
    assert repr(inner.get_params()) == before
    expected = model.fit(TRAIN[OWN], TRAIN.y).predict_proba(TEST[OWN])[:, 0]
    assert scores == pytest.approx(expected)


def test_a_frozen_model_is_the_same_bytes_afterwards():
    model = frozen(RandomForestClassifier(5))
    before = pickle.dumps(model)
    scores_of(CalibratedClassifierCV(model))
    assert pickle.dumps(model) == before


def test_a_frozen_model_without_names_takes_the_features_in_order():
    inner = LogisticRegression().fit(EARLIER[OWN].to_numpy(), EARLIER.y)
    model = CalibratedClassifierCV(FrozenEstimator(inner))
    result = output(TEST, model, train=TRAIN, positive="fraud", features=OWN)
    model.fit(TRAIN[OWN].to_numpy(), TRAIN.y)
    assert result.test.scores == pytest.approx(model.predict_proba(TEST[OWN].to_numpy())[:, 0])
    assert result.info.problems == ()


def test_a_frozen_pipeline_gets_its_text():
    earlier, train, test = (raw(seed=seed) for seed in range(3))
    columns = make_column_transformer((OneHotEncoder(), ["region"]))
    inner = make_pipeline(columns, LogisticRegression()).fit(earlier, earlier.y)
    model = CalibratedClassifierCV(FrozenEstimator(inner))
    scores = output(test, model, train=train).test.scores
    assert scores == pytest.approx(model.fit(train, train.y).predict_proba(test)[:, 1])


def test_a_frozen_lightgbm_finds_a_name_with_spaces():
    earlier, train, test = (t.rename(columns={"a": "a b"}) for t in (EARLIER, TRAIN, TEST))
    own = ["b", "a b"]
    inner = LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1).fit(earlier[own], earlier.y)
    model = CalibratedClassifierCV(FrozenEstimator(inner))
    scores = output(test, model, train=train, positive="fraud").test.scores
    assert scores == pytest.approx(model.fit(train[own], train.y).predict_proba(test[own])[:, 0])


def test_a_column_that_a_frozen_model_lacks_is_named():
    with pytest.raises(InputError, match='needs the column "c"'):
        scores_of(CalibratedClassifierCV(frozen(LogisticRegression())), features=["a", "b"])


def test_frozen_models_that_disagree_on_the_columns_are_refused():
    members = [
        ("one", frozen(LogisticRegression())),
        ("two", frozen(LogisticRegression(), COLUMNS)),
    ]
    with pytest.raises(InputError, match="fitted on different columns"):
        scores_of(StackingClassifier(members))
