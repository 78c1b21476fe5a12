"""Graphs exported from scikit-learn, and small networks built by hand."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC, LinearSVC

from reportgen.errors import InputError
from tests.models.experiments import COLUMNS, experiment, numbers, output, raw

onnx = pytest.importorskip("onnx")
TRAIN = numbers()
VALUES = TRAIN[COLUMNS].to_numpy(np.float32)
# Both logits follow d, which is noise, so only their difference ranks the rows.
LOGITS = VALUES @ np.array([[0, 2], [1, 0], [0, 0], [9, 9]])


def network(folder, outputs="float[N, 2] logits", inputs="float[N, 4] x", **saving):
    graph = onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["": 17]>
        network ({inputs}) => ({outputs}) {{
            values = Cast<to = 1>(x)
            logits = MatMul(values, weights)
            hidden = Relu(values)
            probabilities = Softmax(logits)
        }}""")
    weights = np.array([[0, 2], [1, 0], [0, 0], [9, 9]], np.float32)
    graph.graph.initializer.append(onnx.numpy_helper.from_array(weights, "weights"))
    onnx.save(graph, folder / "m.onnx", **saving)
    return folder / "m.onnx"


def exported(model, sample, folder, **options):
    # The exporter cannot be imported beside a scikit-learn that is newer than it knows.
    skl2onnx = pytest.importorskip("skl2onnx", exc_type=ImportError)
    graph = skl2onnx.to_onnx(model, sample, options=options or None)
    (folder / "m.onnx").write_bytes(graph.SerializeToString())
    return folder / "m.onnx"


@pytest.mark.parametrize("zipmap", [True, False, "columns"])
@pytest.mark.parametrize("labels", [(3, 7, 5), ("low", "mid", "high")])
@pytest.mark.parametrize("kind", [LogisticRegression, KNeighborsClassifier])
def test_onnx_with_one_tensor_matches_the_model_it_came_from(kind, zipmap, labels, tmp_path):
    table = numbers(labels=labels)
    values = table[COLUMNS].to_numpy(np.float32)
    model = kind().fit(values, table.y)
    answers = output(table, exported(model, values, tmp_path, zipmap=zipmap)).test
    assert answers.kind == "probability"
    assert answers.scores == pytest.approx(model.predict_proba(values), abs=1e-5)
    assert model.classes_[answers.labels].tolist() == model.predict(values).tolist()


def test_onnx_with_one_input_per_column_is_matched_by_name(tmp_path):
    table = raw().assign(age=lambda t: t.age.fillna(40))
    inputs = table[["age", "region"]].astype({"region": object, "age": np.float32})
    columns = make_column_transformer((OneHotEncoder(), ["region"]), ("passthrough", ["age"]))
    model = make_pipeline(columns, LogisticRegression()).fit(inputs, table.y)
    saved = output(table, exported(model, inputs, tmp_path))
    assert saved.test.scores == pytest.approx(model.predict_proba(inputs)[:, 1], abs=1e-5)
    assert saved.features.importance[0].feature == "region"


@pytest.mark.parametrize("kind", [LinearSVC, SVC])
def test_onnx_margins_point_the_way_of_the_model_they_came_from(kind, tmp_path):
    model = kind().fit(VALUES, TRAIN.y)
    answers = output(TRAIN, exported(model, VALUES, tmp_path)).test
    assert answers.kind == "higher"
    assert answers.scores == pytest.approx(model.decision_function(VALUES), abs=1e-4)


def test_an_onnx_regression_is_refused(tmp_path):
    with pytest.raises(InputError, match="regression"):
        experiment(TRAIN, exported(LinearRegression().fit(VALUES, TRAIN.y), VALUES, tmp_path))


def test_one_output_per_class_gives_the_positives_probability(tmp_path):
    model = LogisticRegression().fit(VALUES, TRAIN.y)
    scores = output(TRAIN, exported(model, VALUES, tmp_path, zipmap="columns")).test.scores
    assert scores == pytest.approx(model.predict_proba(VALUES)[:, 1], abs=1e-5)


@pytest.mark.parametrize(("shape", "ranks"), [("ovo", False), ("ovr", True)])
def test_margins_between_pairs_of_classes_are_no_scores(shape, ranks, tmp_path):
    table = numbers(labels=(0, 1, 2))
    model = SVC(decision_function_shape=shape).fit(VALUES, table.y)
    answers = output(table, exported(model, VALUES, tmp_path)).test
    assert (answers.scores is not None) == ranks
    assert answers.labels.tolist() == model.predict(VALUES).tolist()


def test_a_text_input_gets_codes_as_they_are_written(tmp_path):
    table = raw()[["region", "y"]].replace({"north": "01", "south": "02", "east": "03"})
    table.to_csv(tmp_path / "t.csv", index=False)
    inputs = table[["region"]].astype(object)
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LogisticRegression())
    model.fit(inputs, table.y)
    scores = output(tmp_path / "t.csv", exported(model, inputs, tmp_path)).test.scores
    assert scores == pytest.approx(model.predict_proba(inputs)[:, 1], abs=1e-5)


def test_two_logits_rank_the_rows_as_their_softmax_does(tmp_path):
    answers = output(TRAIN, network(tmp_path)).test
    expected = roc_auc_score(TRAIN.y, softmax(LOGITS, axis=1)[:, 1])
    assert roc_auc_score(TRAIN.y, answers.scores) == pytest.approx(expected)
    assert answers.labels.tolist() == LOGITS.argmax(axis=1).tolist()


@pytest.mark.parametrize("batch", ["N", 1, 32, 500])
def test_the_probabilities_are_found_whatever_the_batch(batch, tmp_path):
    outputs = f"float[{batch}, 4] hidden, float[{batch}, 2] probabilities"
    scores = output(TRAIN, network(tmp_path, outputs, f"float[{batch}, 4] x")).test.scores
    assert scores == pytest.approx(softmax(LOGITS, axis=1)[:, 1], abs=1e-5)


def test_weights_may_lie_in_a_file_beside_the_graph(tmp_path):
    saving = {"save_as_external_data": True, "size_threshold": 0, "location": "m.data"}
    labels = output(TRAIN, network(tmp_path, **saving)).test.labels
    assert (tmp_path / "m.data").exists()
    assert labels.tolist() == LOGITS.argmax(axis=1).tolist()


def test_an_output_is_not_guessed_to_be_the_scores(tmp_path):
    with pytest.raises(InputError, match='outputs "hidden" and "logits" could be its scores'):
        experiment(TRAIN, network(tmp_path, "float[N, 4] hidden, float[N, 2] logits"))


@pytest.mark.parametrize("cell", [0.5, np.nan, 2.0**40])
def test_a_value_is_not_cut_to_fit_an_integer_input(cell, tmp_path):
    model, table = network(tmp_path, inputs="int32[N, 4] x"), TRAIN.round()
    assert output(table, model).test.scores == pytest.approx(table.a - table.b / 2)
    table.loc[7, "a"] = cell
    with pytest.raises(InputError, match="cannot hold"):
        experiment(table, model)


def test_the_runtime_is_told_to_send_no_telemetry_before_it_loads(tmp_path):
    (tmp_path / "onnxruntime.py").write_text(
        "import os\nprint(os.environ.get('ORT_DISABLE_TELEMETRY'))\nraise ImportError\n"
    )
    TRAIN.to_csv(tmp_path / "t.csv", index=False)
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    del environment["ORT_DISABLE_TELEMETRY"]
    command = ["run", "t.csv", "--target", "y", "--model", network(tmp_path)]
    finished = subprocess.run(
        [sys.executable, "-m", "reportgen", *command],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert finished.stdout.split() == ["1"]
