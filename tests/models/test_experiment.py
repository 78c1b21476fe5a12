import subprocess
import sys
import threading

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from reportgen.models.fitting import workers
from tests.models.experiments import COLUMNS, experiment, numbers, output, path


def test_given_scores_are_judged_on_all_rows_without_loading_scikit_learn():
    script = """
import sys
from tests.models.experiments import experiment, numbers
result = experiment(numbers(), scores=["a"])
assert (result.split.method, result.split.test.class_rows) == ("none", (150, 150))
assert not {"sklearn", "joblib", "scipy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_counted_rows_are_counted_in_the_split():
    part = experiment(numbers().assign(n=lambda t: 2 + t.y), scores=["a"], count="n").split.test
    assert (part.rows, part.class_rows) == (750, (300, 450))


def test_every_kind_of_model_is_judged_on_the_same_rows():
    table = numbers().assign(score=np.linspace(0, 1, 300))
    ready = LogisticRegression().fit(table[COLUMNS], table.y)
    result = experiment(table, models={"ready": ready, "new": "logistic"}, scores=["score"])
    saved, trained, given = result.outputs
    rows = trained.test.rows
    assert [model.info.name for model in result.outputs] == ["ready", "new", "score"]
    assert saved.test.rows.tolist() == given.test.rows.tolist() == rows.tolist()
    assert given.test.scores == pytest.approx(table.score[rows])
    assert saved.test.scores == pytest.approx(ready.predict_proba(table[COLUMNS])[rows, 1])
    assert (saved.features is None, trained.features is None) == (False, True)


def test_the_yardstick_is_fitted_only_for_a_model_that_may_be_overfitted():
    table = numbers()
    simple_model = experiment(table, "sklearn.tree.DecisionTreeClassifier").simple_model
    assert simple_model.scores == pytest.approx(output(table).test.scores)
    assert experiment(numbers(3000), path()).simple_model is None


def test_progress_counts_up_to_its_total():
    steps = []
    options = {"folds": 3, "choose_threshold": "f1", "learning_curve": True}
    experiment(numbers(), progress=lambda *step: steps.append(step), **options)
    assert steps == [("Fitting", done, len(steps) - 1) for done in range(len(steps))]


@pytest.fixture
def eager_workers(monkeypatch):
    monkeypatch.setattr(workers, "_WORTH_THREADS", 0)
    monkeypatch.setattr(workers, "_WORTH_PROCESSES", 0)


@pytest.mark.usefixtures("eager_workers")
@pytest.mark.parametrize(
    "models",
    [
        {"forest": path("forest", n_estimators=5), "hasty": path("logistic", max_iter=1)},
        {"shuffling": path(solver="liblinear", dual=True, max_iter=2)},
    ],
    ids=["threads", "processes"],
)
def test_workers_change_no_figure_and_lose_no_warning(models, capfd):
    alone, together = (experiment(numbers(), models=models, folds=6, jobs=jobs) for jobs in (1, 2))
    for one, other in zip(alone.outputs, together.outputs, strict=True):
        assert (one.info, one.features) == (other.info, other.features)
        for fold, same in zip(one.folds, other.folds, strict=True):
            assert np.array_equal(fold.predictions.scores, same.predictions.scores)
    assert len(together.outputs[-1].info.problems[0].fits) == 7
    assert capfd.readouterr() == ("", "")


class Locked(LogisticRegression):
    def fit(self, features, labels):
        self.lock_ = threading.Lock()
        return super().fit(features, labels)


@pytest.mark.usefixtures("eager_workers")
def test_a_model_that_cannot_be_sent_to_workers_is_fitted_here():
    model = output(numbers(), Locked(), folds=3, jobs=2)
    assert [fold.fold for fold in model.folds] == [1, 2, 3]
    assert model.features.importance[0].feature == "a"


def test_workers_start_only_where_they_pay():
    assert workers.choose_workers(8, tasks=10, seconds=0.1, table_bytes=1, threads=True) == 1
    assert workers.choose_workers(8, tasks=10, seconds=2, table_bytes=1, threads=False) == 1
    assert workers.choose_workers(8, tasks=3, seconds=60, table_bytes=1, threads=False) == 3
