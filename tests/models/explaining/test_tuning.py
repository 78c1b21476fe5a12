import numpy as np
import pytest
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from tests.models.experiments import COLUMNS, numbers, output
from tests.models.explaining.reports import written


def search():
    return GridSearchCV(LogisticRegression(), {"C": np.array([1e-9, 0.5])}, scoring="neg_log_loss")


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize(
    "model",
    [search(), make_pipeline(StandardScaler(), search()), TunedThresholdClassifierCV(search())],
)
def test_a_search_gives_its_winning_parameters(model, saved):
    table = numbers()
    result = output(table, clone(model).fit(table[COLUMNS], table.y) if saved else model)
    assert result.info.best_params == {"C": "0.5"}
    assert result.features.equation.penalty.strength == 0.5


class Remote(LogisticRegression):
    def __init__(self, api_key=None):
        super().__init__()
        self.api_key = api_key


def test_a_winning_secret_is_withheld():
    model = GridSearchCV(make_pipeline(Remote()), {"remote__api_key": ["hunter2"]})
    info = output(numbers(), model).info
    assert info.best_params == {"remote__api_key": "(withheld)"}
    assert "hunter2" not in info.model_dump_json()


@pytest.mark.parametrize("label", ["good", "bad"])
def test_the_page_gives_a_tuned_threshold_with_its_class(tmp_path, label):
    table = numbers(labels=("good", "bad"))
    scorer = make_scorer(f1_score, pos_label=label)
    model = TunedThresholdClassifierCV(search(), scoring=scorer).fit(table[COLUMNS], table.y)
    _, _, page = written(tmp_path, table, model, positive="bad")
    assert "Its search chose C=0.5." in page
    assert f"tuned to {model.best_threshold_}, and applies to the probability of “{label}”" in page


@pytest.mark.parametrize(
    ("classifier", "given", "expected"),
    [
        (LogisticRegression(), 0.2, (0.2, "probability")),
        (LogisticRegression(), "auto", (0.5, "probability")),
        (LinearSVC(), "auto", (0.0, "decision_function")),
    ],
)
def test_a_fixed_threshold_is_given_as_it_applies(classifier, given, expected):
    table = numbers()
    frozen = FrozenEstimator(classifier.fit(table[COLUMNS], table.y))
    threshold = output(table, FixedThresholdClassifier(frozen, threshold=given)).info.threshold
    assert (threshold.value, threshold.on, threshold.tuned) == (*expected, False)
