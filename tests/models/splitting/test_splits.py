import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import (
    RepeatedStratifiedKFold,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_predict,
    train_test_split,
)

from reportgen.errors import InputError
from tests.models.experiments import COLUMNS, experiment, fold_rows, numbers, output, path

SGD = "sklearn.linear_model.SGDClassifier"


@pytest.mark.parametrize(
    ("labels", "positive"),
    [((0, 1), None), (("good", "bad"), "bad"), ((10, 9), 9), ((2, 10, 1), None)],
)
def test_the_holdout_is_scikit_learns_on_the_raw_labels(labels, positive):
    table = numbers(201, labels=labels)
    train, test = train_test_split(table, stratify=table.y, random_state=7)
    result = experiment(table, positive=positive, seed=7)
    assert result.outputs[0].test.rows.tolist() == sorted(test.index)
    assert result.train_rows.tolist() == sorted(train.index)
    assert (result.split.method, result.split.test.rows) == ("stratified", len(test))


def test_training_rows_come_in_scikit_learns_order():
    table = numbers(labels=("good", "bad"))
    train, test = train_test_split(table, stratify=table.y, random_state=0)
    model = SGDClassifier(random_state=0).fit(train[COLUMNS], train.y)
    toward_good = model.decision_function(test.sort_index()[COLUMNS])
    assert output(table, path(SGD), positive="bad").test.scores == pytest.approx(-toward_good)


@pytest.mark.parametrize(
    ("options", "splitter"),
    [
        ({}, StratifiedKFold(4, shuffle=True, random_state=3)),
        ({"shuffle": False}, StratifiedKFold(4)),
        ({"repeats": 2}, RepeatedStratifiedKFold(n_splits=4, n_repeats=2, random_state=3)),
    ],
)
def test_folds_are_scikit_learns_over_all_rows(options, splitter):
    table = numbers(labels=("good", "bad"))
    result = experiment(table, positive="bad", folds=4, seed=3, **options)
    assert fold_rows(result) == [test.tolist() for _, test in splitter.split(table, table.y)]


def test_a_small_class_gets_fewer_folds_and_the_reason():
    table = numbers(labels=("a", "b"))
    table.loc[:3, "y"] = "rare"
    folds = experiment(table, folds=10).split.folds
    assert (folds.count, folds.asked, folds.reason) == (4, 10, 'class "rare" has only 4 rows')


def test_a_class_of_one_row_is_named():
    table = numbers(labels=("a", "b"))
    table.loc[0, "y"] = "lonely"
    with pytest.raises(InputError, match='"lonely" has only one row'):
        experiment(table)


def test_a_test_size_too_small_for_the_classes_is_refused():
    with pytest.raises(InputError, match="--test-size"):
        experiment(numbers(), test_size=0.001)


def test_an_entity_stays_on_one_side_of_every_split():
    table = numbers().assign(person=np.random.default_rng(0).integers(0, 60, 300))
    result = experiment(table, group="person", folds=5, repeats=2)
    tests = [result.outputs[0].test.rows, *fold_rows(result)]
    assert len(tests) == 11
    for rows in tests:
        assert not set(table.person[rows]) & set(table.person.drop(rows))
    assert (result.split.method, result.split.shared_entities) == ("grouped", 0)
    assert result.split.test.entities == table.person[tests[0]].nunique()


def test_a_rare_class_reaches_every_grouped_fold():
    table = numbers().assign(person=np.arange(300) // 3, y=0)
    table.loc[[0, 30, 60, 90], "y"] = 1
    result = experiment(table, group="person", folds=10)
    assert [table.y[rows].sum() for rows in fold_rows(result)] == [1, 1, 1, 1]
    assert table.y[result.outputs[0].test.rows].sum() == 1


def test_distinct_times_give_the_folds_of_time_series_split():
    table = numbers(203).assign(day=pd.date_range("2020-01-01", periods=203))
    result = experiment(table, time="day", folds=4)
    expected = list(TimeSeriesSplit(4).split(table))
    assert fold_rows(result) == [test.tolist() for _, test in expected]
    sizes = [fold.train_rows for fold in result.outputs[0].folds]
    assert sizes == [len(train) for train, _ in expected]
    assert result.split.train.period.start == "2020-01-01"
    assert result.split.test.period.end == "2020-07-21"


def test_equal_times_are_never_parted():
    table = numbers().assign(week=np.random.default_rng(0).integers(0, 5, 300))
    result = experiment(table, time="week", folds=10)
    assert table.week[result.train_rows].max() < table.week[result.outputs[0].test.rows].min()
    assert fold_rows(result) == [table.index[table.week == week].tolist() for week in range(1, 5)]
    assert (result.split.folds.count, result.split.folds.asked) == (4, 10)


def test_time_folds_wait_until_there_are_two_classes_to_learn():
    table = numbers().assign(week=np.arange(300) // 60)
    table.loc[:59, "y"] = 0
    folds = experiment(table, time="week", folds=4).split.folds
    assert (folds.count, folds.reason) == (3, "the earliest rows are all of one class")


def test_one_moment_has_no_past():
    with pytest.raises(InputError, match="no past"):
        experiment(numbers().assign(week=1), time="week")


def test_time_decides_over_group_and_shared_entities_are_counted():
    table = numbers().assign(week=np.arange(300), person=np.arange(300) % 20)
    split = experiment(table, time="week", group="person").split
    assert (split.method, split.shared_entities) == ("time", 20)


def test_fixed_folds_are_used_as_given():
    table = numbers().assign(part=np.arange(300) % 3)
    result = experiment(table, fold="part", folds=10)
    assert fold_rows(result) == [list(range(part, 300, 3)) for part in range(3)]


@pytest.mark.parametrize("role", ["group", "id"])
def test_fixed_folds_may_not_part_an_entity(role):
    table = numbers().assign(part=np.arange(300) % 3, person=np.arange(300) // 2)
    with pytest.raises(InputError, match='entities in "person" into more than one fold'):
        experiment(table, fold="part", folds=10, **{role: "person"})


def test_with_a_training_table_the_folds_cover_it_alone():
    result = experiment(numbers(100, seed=1), train=numbers(200), folds=4, choose_threshold="f1")
    model = result.outputs[0]
    assert model.test.rows.tolist() == list(range(200, 300))
    assert np.sort(np.concatenate(fold_rows(result))).tolist() == list(range(200))
    assert model.out_of_fold.rows.tolist() == list(range(200))
    assert result.split.method == "table"


def test_out_of_fold_answers_come_from_the_training_part_alone():
    table = numbers()
    train, _ = train_test_split(table, stratify=table.y, random_state=0)
    expected = cross_val_predict(
        SGDClassifier(random_state=0),
        train[COLUMNS],
        train.y,
        cv=StratifiedKFold(5, shuffle=True, random_state=0),
        method="decision_function",
    )
    answers = output(table, path(SGD), choose_threshold="f1").out_of_fold
    assert answers.rows.tolist() == sorted(train.index)
    assert answers.scores == pytest.approx(expected[np.argsort(train.index)])
    assert output(table).out_of_fold is None
