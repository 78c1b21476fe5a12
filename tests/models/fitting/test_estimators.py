import sys
import warnings

import lightgbm
import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier, StackingClassifier, VotingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from reportgen.errors import InputError
from tests.models.experiments import COLUMNS, numbers, output, path, raw


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("forrest", 'Did you mean "forest"'),
        ("sklearn.linear_model.LogisticRegresion", 'Did you mean "LogisticRegression"'),
        ("sklearn.svn.SVC", 'no module "sklearn.svn"'),
        (path(multi_class="ovr", max_itr=1), 'no parameter "m'),
        (path(max_itr=5), 'Did you mean "max_iter"'),
        (path("lightgbm.LGBMClassifier", num_leafs=4), 'Did you mean "num_lea'),
        (path(class_weight={"2": 5}), 'names the class "2"'),
        ("sklearn.ensemble.VotingClassifier", "could not be built"),
        (LinearRegression(), "not a classifier"),
        (LogisticRegression, "Pass an instance"),
    ],
)
def test_a_bad_model_is_refused_before_any_fit(model, message):
    steps = []
    with pytest.raises(InputError, match=message):
        output(numbers(), model, progress=lambda *step: steps.append(step))
    assert not steps


def test_a_bad_value_is_named_by_the_first_fit():
    with pytest.raises(InputError, match="failed in the hold-out fit: The 'n_estimators' param"):
        output(numbers(), path("forest", n_estimators=0))


@pytest.mark.parametrize(
    "name", ["sklearn.datasets.load_iris", "sklearn.linear_model.Ridge", "sklearn._config.Thing"]
)
def test_only_classifier_classes_of_known_libraries_need_no_trust(name):
    with pytest.raises(InputError, match="--trust"):
        output(numbers(), name)


def test_another_module_is_not_imported_without_trust(tmp_path, monkeypatch):
    (tmp_path / "house_models.py").write_text("from sklearn.naive_bayes import GaussianNB\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match="--trust"):
        output(numbers(), "house_models.GaussianNB")
    assert "house_models" not in sys.modules
    info = output(numbers(), "house_models.GaussianNB", trust=True).info
    assert info.estimator == "GaussianNB"


@pytest.mark.parametrize(
    ("labels", "positive", "weights"),
    [(("good", "bad"), "bad", {"bad": 5}), ((-1, 1), None, {1: 5, -1: 2})],
)
def test_class_weights_are_keyed_by_the_users_labels(labels, positive, weights):
    train, test = numbers(labels=labels), numbers(seed=1, labels=labels)
    reference = LogisticRegression(class_weight=weights).fit(train[COLUMNS], train.y)
    expected = reference.predict_proba(test[COLUMNS])[:, list(reference.classes_).index(labels[1])]
    as_in_toml = {str(label): weight for label, weight in weights.items()}
    for model in (path(class_weight=as_in_toml), LogisticRegression(class_weight=weights)):
        scores = output(test, model, train=train, positive=positive).test.scores
        assert scores == pytest.approx(expected)


def test_an_estimator_from_python_meets_the_labels_themselves():
    table = numbers(labels=("good", "bad"))
    search = GridSearchCV(LogisticRegression(), {"class_weight": [{"bad": 1e4, "good": 1}]}, cv=2)
    assert output(table, search, positive="bad").test.labels.mean() > 0.9


def test_a_nested_random_state_gets_the_seed_and_the_callers_estimator_is_untouched():
    train, test = numbers(), numbers(seed=1)
    mine = make_pipeline(StandardScaler(), RandomForestClassifier(5))
    scores = output(test, mine, train=train, seed=4).test.scores
    reference = make_pipeline(StandardScaler(), RandomForestClassifier(5, random_state=4))
    expected = reference.fit(train[COLUMNS], train.y).predict_proba(test[COLUMNS])[:, 1]
    assert scores == pytest.approx(expected)
    assert mine[-1].random_state is None
    assert not hasattr(mine[-1], "classes_")


def test_a_pipeline_gets_the_columns_with_their_names_and_types():
    train, test = (raw(seed=seed) for seed in (0, 1))
    text = make_column_selector("region", dtype_exclude="category")
    pipeline = make_pipeline(make_column_transformer((OneHotEncoder(), text)), LogisticRegression())
    model = output(test, pipeline, train=train)
    expected = pipeline.fit(train, train.y).predict_proba(test)[:, 1]
    assert model.test.scores == pytest.approx(expected)
    assert model.info.preprocessing == ()


@pytest.mark.parametrize("model", [path(), make_pipeline(LogisticRegression())])
def test_weights_are_scaled_to_a_mean_of_one(model):
    weight = np.random.default_rng(0).uniform(100, 900, 300)
    train, test = numbers().assign(w=weight), numbers(seed=1).assign(w=1.0)
    reference = LogisticRegression().fit(train[COLUMNS], train.y, weight / weight.mean())
    scores = output(test, model, train=train, weight="w").test.scores
    assert scores == pytest.approx(reference.predict_proba(test[COLUMNS])[:, 1])


def test_an_estimator_that_takes_no_weights_is_judged_with_them_only_once_fitted():
    table = numbers().assign(w=np.linspace(1, 2, 300))
    with pytest.raises(InputError, match="KNeighborsClassifier takes no sample weights"):
        output(table, make_pipeline(StandardScaler(), KNeighborsClassifier()), weight="w")
    fitted = KNeighborsClassifier().fit(table[COLUMNS], table.y)
    scores = output(table, fitted, weight="w").test.scores
    assert scores == pytest.approx(fitted.predict_proba(table[COLUMNS])[:, 1])


def test_a_model_with_only_a_margin_is_ranked_by_it():
    train, test = numbers(), numbers(seed=1)
    answers = output(test, "sklearn.svm.SVC", train=train).test
    reference = SVC().fit(train[COLUMNS], train.y)
    assert answers.kind == "higher"
    assert answers.scores == pytest.approx(reference.decision_function(test[COLUMNS]))
    assert answers.labels.tolist() == reference.predict(test[COLUMNS]).tolist()


def test_a_search_that_ends_in_pairwise_margins_has_no_scores():
    search = GridSearchCV(SVC(decision_function_shape="ovo"), {"C": [1]}, cv=2)
    assert output(numbers(labels=(0, 1, 2)), search).test.scores is None


class Sign:
    def fit(self, features, labels):
        return self

    def predict(self, features):
        return (features[:, 0] > 0).astype(int)


class Lost(Sign):
    def predict_proba(self, features):
        return np.full((len(features), 2), np.nan)


def test_a_model_with_only_labels_has_no_scores():
    table = numbers()
    model = output(table, Sign())
    assert (model.test.scores, model.info.score_kind) == (None, None)
    assert model.test.labels.tolist() == (table.a[model.test.rows] > 0).tolist()
    assert model.features.metric == "balanced_accuracy"


def test_scores_that_are_not_finite_are_an_error():
    with pytest.raises(InputError, match="missing or infinite"):
        output(numbers(), Lost())


def test_a_class_absent_from_training_keeps_its_column():
    test = numbers(labels=("a", "b", "c"))
    train = numbers(seed=1, labels=("a", "c"))
    expected = LogisticRegression().fit(train[COLUMNS], train.y).predict_proba(test[COLUMNS])
    answers = output(test, path(class_weight={"b": 3}), train=train).test
    assert answers.scores == pytest.approx(np.insert(expected, 1, 0, axis=1))
    assert set(answers.labels) == {0, 2}


def test_a_failed_fit_names_the_model_and_the_fold():
    table = numbers().assign(part=lambda t: np.where(t.y == 1, 1, np.arange(300) % 2))
    with pytest.raises(InputError, match=r'"logistic" failed in fold 2: all its .* one class'):
        output(table, fold="part", folds=2)


def test_non_convergence_is_reported_once_with_its_fits(recwarn):
    [problem] = output(numbers(), path(max_iter=1), folds=2).info.problems
    assert problem.kind == "not_converged"
    assert problem.fits == ("the hold-out fit", "fold 1", "fold 2")
    assert not recwarn


@pytest.mark.parametrize(
    ("category", "messages"),
    [(FutureWarning, []), (DeprecationWarning, []), (UserWarning, ["Something is changing."])],
)
def test_a_notice_of_deprecation_is_no_problem_of_the_model(category, messages):
    class Warns(Sign):
        def fit(self, features, labels):
            warnings.warn("Something is changing.", category, stacklevel=1)
            return self

    assert [problem.message for problem in output(numbers(), Warns()).info.problems] == messages


@pytest.mark.parametrize("preset", ["logistic", "forest", "boosting"])
def test_a_preset_uses_nothing_that_is_deprecated(preset, monkeypatch):
    heard = []
    monkeypatch.setattr(
        "reportgen.models.fitting.fit.as_problems", lambda caught, title: heard.append(caught) or ()
    )
    output(raw(), preset)
    assert heard
    # A DeprecationWarning here would be about scikit-learn's own calls to other libraries.
    assert [w for caught in heard for w in caught if isinstance(w, FutureWarning)] == []


def test_lightgbm_fits_in_silence_and_as_it_does_alone(capfd):
    train, test = (numbers(seed=seed, labels=("good", "bad")) for seed in (0, 1))
    model = path("lightgbm.LGBMClassifier", n_estimators=10, class_weight={"bad": 2})
    result = output(test, model, train=train, positive="bad")
    assert capfd.readouterr() == ("", "")
    assert result.info.problems == ()
    alone = lightgbm.LGBMClassifier(n_estimators=10, class_weight={"bad": 2}, n_jobs=1)
    expected = alone.fit(train[COLUMNS], train.y).predict_proba(test[COLUMNS])[:, 0]
    assert result.test.scores == pytest.approx(expected)


def test_parameters_are_described_without_this_machines_folders(tmp_path):
    pipeline = make_pipeline(LogisticRegression(C=2), memory=str(tmp_path / "cache"))
    params = pd.Series(output(numbers(), pipeline).info.params)
    assert "C=2" in params["steps"]
    assert params["memory"] == "cache"


@pytest.mark.parametrize("ensemble", [VotingClassifier, StackingClassifier])
def test_weights_reach_the_members_of_an_ensemble(ensemble):
    options = {"voting": "soft"} if ensemble is VotingClassifier else {}
    model = ensemble([("member", LogisticRegression())], **options)
    train, test = numbers().assign(w=lambda t: 1 + 4 * t.y), numbers(seed=1).assign(w=1.0)
    scores = output(test, model, train=train, weight="w").test.scores
    model.fit(train[COLUMNS], train.y, sample_weight=train.w / train.w.mean())
    assert scores == pytest.approx(model.predict_proba(test[COLUMNS])[:, 1])


def test_a_parameter_that_xgboost_ignores_is_refused():
    with pytest.raises(InputError, match='does not use "max_dept"'):
        output(numbers(), path("xgboost.XGBClassifier", n_estimators=2, max_dept=2))


def test_the_boosting_preset_learns_from_a_tiny_table():
    test = numbers(seed=1)
    scores = output(test, "boosting", train=numbers(24)).test.scores
    assert roc_auc_score(test.y, scores) > 0.7


def test_the_boosting_preset_is_not_overconfident():
    test = numbers(2_000, seed=1)
    scores = output(test, "boosting", train=numbers(1_000)).test.scores
    slope = LogisticRegression().fit(logit(scores)[:, None], test.y).coef_[0, 0]
    assert 0.75 < slope < 1.25


class Remote(LogisticRegression):
    def __init__(self, api_key=None, options=None):
        super().__init__()
        self.api_key, self.options = api_key, options


@pytest.mark.parametrize("wrap", [lambda model: model, make_pipeline])
def test_credentials_among_the_parameters_are_withheld(wrap):
    options = {"password": "hunter3", "aws_secret_access_key": "hunter4", "region": "north"}
    model = wrap(Remote(api_key="hunter2", options=options))
    described = output(numbers(), model).info.model_dump_json()
    assert "north" in described
    assert "hunter" not in described
