import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from tests.models.experiments import COLUMNS, numbers, output, path, raw

MODELS = {
    "logistic": "logistic",
    "forest": path("forest", n_estimators=10),
    "boosting": path("boosting", max_iter=10),
    "dense only": "sklearn.naive_bayes.GaussianNB",
    "lightgbm": path("lightgbm.LGBMClassifier", n_estimators=10),
}


@pytest.mark.parametrize("model", MODELS)
def test_a_raw_table_needs_no_preparation(model):
    train = raw().assign(late=np.nan)
    test = raw(seed=1).assign(late=np.linspace(0, 1, 400))
    test.loc[:5, "region"] = "never seen"
    result = output(test, MODELS[model], train=train)
    assert roc_auc_score(test.y, result.test.scores) > 0.85
    assert result.info.problems == ()
    assert result.features.importance[0].feature == "region"
    described = " ".join(result.info.preprocessing)
    assert all(word in described for word in ("Dates", "Gaps", "Categories"))


@pytest.mark.parametrize("towns", [3, 120])
def test_the_logistic_preset_equals_its_scikit_learn_pipeline(towns):
    train, test = (
        raw(720, seed)[["region", "age", "y"]].assign(town=[f"t{i % towns}" for i in range(720)])
        for seed in (0, 1)
    )
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), ["age"]),
        (MissingIndicator(), ["age"]),
        (OneHotEncoder(), ["region", "town"]),
    )
    reference = make_pipeline(columns, LogisticRegression(tol=1e-9)).fit(train, train.y)
    scores = output(test, path("logistic", tol=1e-9), train=train).test.scores
    assert scores == pytest.approx(reference.predict_proba(test)[:, 1], abs=1e-4)


def test_a_clean_table_of_numbers_reaches_an_import_path_untouched():
    train, test = numbers().assign(a=lambda t: t.a / 50), numbers(seed=1)
    model = output(test, path(), train=train)
    reference = LogisticRegression().fit(train[COLUMNS], train.y)
    assert model.test.scores == pytest.approx(reference.predict_proba(test[COLUMNS])[:, 1])
    assert model.info.preprocessing == ()


def test_a_constant_column_changes_nothing():
    train, test = numbers(), numbers(seed=1)
    padded = output(test.assign(e=0.3), train=train.assign(e=0.1))
    assert padded.test.scores == pytest.approx(output(test, train=train).test.scores)


@pytest.mark.parametrize("model", ["logistic", "boosting", "dense only"])
def test_thousands_of_categories_take_little_memory(model):
    table = numbers(20_000).assign(code=pd.Series(np.arange(20_000) % 2_500).map("c{}".format))
    tracemalloc.start()
    output(table, MODELS[model])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    fully_one_hot = 15_000 * 2_500 * 8
    assert peak < fully_one_hot / 2
