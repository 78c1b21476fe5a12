import pickle
import sys
from importlib import import_module

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.svm import SVC
from xgboost import XGBClassifier

from reportgen.errors import InputError
from tests.models.experiments import COLUMNS, experiment, numbers, output, raw

TRAIN, TEST = numbers(), numbers(seed=1)


def fitted(estimator=None):
    return (estimator or LogisticRegression()).fit(TRAIN[COLUMNS], TRAIN.y)


def unchanged(values):
    return values


def test_a_saved_model_is_judged_by_its_own_predict_on_all_rows(tmp_path):
    model = fitted(FixedThresholdClassifier(LogisticRegression(), threshold=0.8))
    joblib.dump(model, tmp_path / "m.joblib")
    result = experiment(
        TEST[["y", *"dcba"]], tmp_path / "m.joblib", trust=True, root=tmp_path, folds=5
    )
    saved = result.outputs[0]
    assert saved.test.labels.tolist() == model.predict(TEST[COLUMNS]).tolist()
    assert saved.test.scores == pytest.approx(model.predict_proba(TEST[COLUMNS])[:, 1])
    assert (saved.info.origin, saved.info.file.name) == ("saved", "m.joblib")
    assert (result.split.method, saved.train, saved.folds) == ("none", None, ())
    assert saved.features.importance[0].feature == "a"


def test_a_training_table_is_predicted_but_not_learnt():
    model, other = fitted(), numbers(seed=2).assign(y=lambda t: 1 - t.y)
    saved = output(TEST, model, train=other)
    assert saved.train.scores == pytest.approx(model.predict_proba(other[COLUMNS])[:, 1])
    assert saved.test.scores == pytest.approx(model.predict_proba(TEST[COLUMNS])[:, 1])


def test_a_pickle_is_refused_unopened(tmp_path):
    (tmp_path / "m.pkl").write_bytes(b"opening this would give another error")
    with pytest.raises(InputError, match="--trust"):
        experiment(TEST, tmp_path / "m.pkl")


@pytest.mark.parametrize("name", ["m.pkl", "m.skops", "m.onnx"])
def test_a_broken_file_is_named(name, tmp_path, capfd):
    (tmp_path / name).write_bytes(b"not a model")
    with pytest.raises(InputError, match=f"{name} could not be opened"):
        experiment(TEST, tmp_path / name, trust=True)
    assert capfd.readouterr() == ("", "")


def test_a_missing_file_gets_a_suggestion(tmp_path):
    (tmp_path / "model.onnx").touch()
    with pytest.raises(InputError, match=r'Did you mean "model\.onnx"'):
        experiment(TEST, tmp_path / "modle.onnx")


@pytest.mark.parametrize(
    "content", [{"model": 1}, LogisticRegression(), fitted(LinearRegression())]
)
def test_a_file_must_hold_a_fitted_classifier(content, tmp_path):
    joblib.dump(content, tmp_path / "m.pkl")
    with pytest.raises(InputError, match="not a fitted classifier"):
        experiment(TEST, tmp_path / "m.pkl", trust=True)


def test_another_version_of_scikit_learn_is_named_beside_this_one(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("sklearn.base.__version__", "1.2.2")
        saved = pickle.dumps(fitted())
    both = rf"1\.2\.2 and this is {sklearn.__version__}"
    (tmp_path / "m.pkl").write_bytes(saved)
    [problem] = output(TEST, tmp_path / "m.pkl", trust=True).info.problems
    assert problem.kind == "version"
    assert f"1.2.2 and this is {sklearn.__version__}" in problem.message
    for old, new in [(b"_logistic", b"_removed_"), (b"intercept_\x94", b"old_offset\x94")]:
        (tmp_path / "m.pkl").write_bytes(saved.replace(old, new))
        with pytest.raises(InputError, match=both):
            experiment(TEST, tmp_path / "m.pkl", trust=True)


def test_a_model_without_column_names_takes_the_features_in_order():
    model = LogisticRegression().fit(TRAIN[["b", "a"]].to_numpy(), TRAIN.y)
    saved = output(TEST, model, features=["b", "a"])
    assert saved.test.labels.tolist() == model.predict(TEST[["b", "a"]].to_numpy()).tolist()
    assert saved.info.problems == ()
    with pytest.raises(InputError, match="--feature"):
        experiment(TEST, model)


def test_skops_needs_trust_only_for_unlisted_types(tmp_path):
    skops = pytest.importorskip("skops.io")
    skops.dump(fitted(), tmp_path / "plain.skops")
    custom = make_pipeline(FunctionTransformer(unchanged), LogisticRegression())
    skops.dump(fitted(custom), tmp_path / "custom.skops")
    expected = pytest.approx(fitted().predict_proba(TEST[COLUMNS])[:, 1])
    assert output(TEST, tmp_path / "plain.skops").test.scores == expected
    with pytest.raises(InputError, match=r"unchanged.*--trust"):
        experiment(TEST, tmp_path / "custom.skops")
    assert output(TEST, tmp_path / "custom.skops", trust=True).test.scores == expected


@pytest.mark.parametrize(("extra", "module"), [("skops", "skops.io"), ("onnx", "onnxruntime")])
def test_a_missing_extra_gives_its_install_command(extra, module, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    (tmp_path / f"m.{extra}").touch()
    with pytest.raises(InputError, match=rf"pip install .*\[{extra}\]"):
        experiment(TEST, tmp_path / f"m.{extra}")


@pytest.mark.parametrize("word", ["NA", "None"])
@pytest.mark.parametrize("was_a_gap", [True, False])
def test_na_among_text_is_read_as_it_was_in_training(word, was_a_gap, tmp_path):
    raw()[["region", "y"]].replace("north", word).to_csv(tmp_path / "t.csv", index=False)
    table = pd.read_csv(tmp_path / "t.csv", keep_default_na=was_a_gap)
    encoder = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["region"]))
    model = make_pipeline(encoder, LogisticRegression()).fit(table[["region"]], table.y)
    scores = output(tmp_path / "t.csv", model).test.scores
    assert scores == pytest.approx(model.predict_proba(table)[:, 1])


@pytest.mark.parametrize(
    ("library", "kind", "options"),
    [
        ("lightgbm", "LGBMClassifier", {"verbose": -1}),
        ("xgboost", "XGBClassifier", {"enable_categorical": True}),
    ],
)
def test_a_boosting_library_gets_text_as_categories(library, kind, options, tmp_path):
    table = raw()[["region", "age", "y"]].astype({"region": "category"})
    model = getattr(import_module(library), kind)(n_estimators=5, n_jobs=1, **options)
    model.fit(table[["region", "age"]], table.y)
    later = table[table.region != "east"]
    later.to_csv(tmp_path / "t.csv", index=False)
    scores = output(tmp_path / "t.csv", model).test.scores
    assert scores == pytest.approx(model.predict_proba(later[["region", "age"]])[:, 1])


def test_an_xgboost_model_that_stores_no_categories_takes_only_their_codes():
    table = raw()[["region", "y"]].astype({"region": "category"})
    codes = table.assign(region=table.region.cat.codes)
    model = XGBClassifier(n_estimators=5, n_jobs=1, enable_categorical=True, feature_types=["c"])
    model.fit(codes[["region"]], table.y)
    with pytest.raises(InputError, match='does not store the categories of "region"'):
        output(table, model)
    expected = model.predict_proba(codes[["region"]])[:, 1]
    assert output(codes, model).test.scores == pytest.approx(expected)


@pytest.mark.parametrize("columns", [["c", "a"], [2, 0], slice(0, 3, 2)])
def test_columns_that_a_pipeline_drops_are_not_its_features(columns):
    chooser = make_column_transformer(("passthrough", columns))
    model = make_pipeline(chooser, LogisticRegression()).fit(TRAIN, TRAIN.y)
    saved = output(TEST.drop(columns="d"), model)
    assert saved.test.scores == pytest.approx(model.predict_proba(TEST)[:, 1])
    assert {entry.feature for entry in saved.features.importance} == {"a", "c"}


def test_a_pipeline_is_described_by_its_classifier_and_steps():
    info = output(TEST, fitted(make_pipeline(FunctionTransformer(), SVC(C=2)))).info
    assert (info.estimator, info.params) == ("SVC", {"C": "2"})
    assert info.preprocessing == ("Its pipeline first applies FunctionTransformer.",)


@pytest.mark.parametrize("imputers", [(), (SimpleImputer(strategy="most_frequent"),)])
def test_codes_that_a_model_knows_as_text_are_not_read_as_numbers(imputers, tmp_path):
    table = raw()[["region", "y"]].replace({"north": "01", "south": "02", "east": "3"})
    table = table.assign(floor=np.arange(400) % 4)
    table.to_csv(tmp_path / "t.csv", index=False)
    encoder = make_pipeline(*imputers, OneHotEncoder(handle_unknown="ignore"))
    columns = make_column_transformer((encoder, ["region", "floor"]))
    model = make_pipeline(columns, LogisticRegression()).fit(table.drop(columns="y"), table.y)
    scores = output(tmp_path / "t.csv", model).test.scores
    assert scores == pytest.approx(model.predict_proba(table)[:, 1])


@pytest.mark.parametrize("present", [(1, 2, 3), (1, 3)])
def test_classes_numbered_from_0_are_refused_for_labels_numbered_from_1(present):
    table = numbers(labels=(1, 2, 3))
    model = LogisticRegression().fit(table[COLUMNS], table.y - 1)
    with pytest.raises(InputError, match='off by one: "0", "1" and "2" against "1"'):
        experiment(table[table.y.isin(present)], model)
