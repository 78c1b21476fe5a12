"""Run a classifier that was exported to ONNX."""

import math
import os
from collections import deque
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import listed, missing_extra
from reportgen.results.model import ScoreKind

_TYPES: dict[str, Any] = {
    "tensor(float16)": np.float16,
    "tensor(float)": np.float32,
    "tensor(double)": np.float64,
    "tensor(int64)": np.int64,
    "tensor(int32)": np.int32,
    "tensor(bool)": np.bool_,
    "tensor(string)": object,
}
_FLOATS = ("tensor(float16)", "tensor(float)", "tensor(double)")
_CLASS_LIST = "class_labels"
"""The output that skl2onnx adds when asked for `output_class_labels`."""


@dataclass(frozen=True)
class OnnxClassifier:
    """Its attributes that end in an underscore mean what they do in scikit-learn."""

    session: Any
    label_output: str | None
    score_outputs: tuple[str, ...]
    """None, one for all the classes, or one for each."""
    feature_names_in_: tuple[str, ...] | None
    n_features_in_: int | None
    classes_: tuple[Any, ...]
    kind: ScoreKind | None = None
    mirrored: bool = False

    @property
    def text_columns(self) -> frozenset[str]:
        entries = self.session.get_inputs()
        return frozenset(entry.name for entry in entries if entry.type == "tensor(string)")

    def run(self, inputs: Any) -> tuple[Any, Any, ScoreKind | None]:
        """Labels and scores, either of which may be None, and the kind of the scores."""
        outputs = self._outputs(pd.DataFrame(inputs))
        labels = outputs.get(self.label_output or "")
        if not self.score_outputs:
            return labels, None, None
        scores = np.column_stack([outputs[name] for name in self.score_outputs]).astype(float)
        if self.kind == "higher" and scores.shape[1] == 2:
            # Either of two logits says nothing alone. The half leaves a margin of (-m, m) as m.
            scores = (scores[:, 1:] - scores[:, :1]) / (-2 if self.mirrored else 2)
        return labels, scores, self.kind

    def _outputs(self, table: pd.DataFrame) -> dict[str, Any]:
        entries = self.session.get_inputs()
        # Some exporters fix the size of a batch, so the last one is filled up with other rows.
        size = next(iter(entries[0].shape), None)
        size = size if isinstance(size, int) and size > 0 else len(table)
        batches = np.resize(np.arange(len(table)), (math.ceil(len(table) / size), size))
        feed = {
            entry.name: _tensor(table[[entry.name]] if self.feature_names_in_ else table, entry)
            for entry in entries
        }
        wanted = [name for name in (self.label_output, *self.score_outputs) if name is not None]
        runs = [
            self.session.run(wanted, {name: values[rows] for name, values in feed.items()})
            for rows in batches
        ]
        return {
            name: np.concatenate([self._as_array(run[place]) for run in runs])[: len(table)]
            for place, name in enumerate(wanted)
        }

    def _as_array(self, output: Any) -> Any:
        if isinstance(output, list):
            return np.array([[row[label] for label in self.classes_] for row in output])
        return output


def open_onnx(path: Path) -> OnnxClassifier:
    # Unless this is set before it loads, ONNX Runtime reports on its use to Microsoft.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnx
        import onnxruntime
    except ImportError as error:
        raise missing_extra("onnx", f"Reading {path.name}") from error

    # For a program that has already loaded it, and for the builds that ignore the variable.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    # The number of threads changes the order of sums.
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    names, width = _columns(session.get_inputs())

    outputs = [entry for entry in session.get_outputs() if entry.name != _CLASS_LIST]
    scores = [e for e in outputs if e.type in _FLOATS or e.type.startswith("seq(map")]
    labels = [entry.name for entry in outputs if entry not in scores]
    graph = onnx.load(path, load_external_data=False).graph
    naming = [entry.name for entry in outputs if entry.type not in _FLOATS]
    classes = _stored_classes(onnx, graph, naming)
    scores = _class_scores(scores, classes)
    if len(classes) > 2 and scores and _is_paired(graph, scores[0].name):
        scores = []
    return OnnxClassifier(
        session=session,
        label_output=labels[0] if labels else None,
        score_outputs=tuple(entry.name for entry in scores),
        feature_names_in_=names,
        n_features_in_=width,
        classes_=classes or _numbered_classes(graph, scores),
    )


def _columns(entries: list[Any]) -> tuple[tuple[str, ...] | None, int | None]:
    """The columns' names and their number, as far as the graph gives them."""
    for entry in entries:
        if entry.type not in _TYPES or len(entry.shape) > 2:
            raise ValueError(
                f'its input "{entry.name}" is a {entry.type} of shape {entry.shape}, '
                "which a table cannot fill"
            )
    widths = [entry.shape[1] if len(entry.shape) == 2 else 1 for entry in entries]
    if len(entries) == 1 and entries[0].type != "tensor(string)":
        return None, widths[0] if isinstance(widths[0], int) else None
    if any(width != 1 for width in widths):
        raise ValueError("it must take one table of numbers, or one input for each column")
    return tuple(entry.name for entry in entries), len(entries)


def _class_scores(outputs: list[Any], classes: tuple[Any, ...]) -> list[Any]:
    """Of the outputs that hold fractions, those that score the classes."""
    names = [entry.name for entry in outputs]
    # Asked for columns, skl2onnx names each after its class, behind a letter for the type.
    if len(outputs) <= 1 or [name[1:] for name in names] == list(map(str, classes)):
        return outputs
    named = [entry for entry in outputs if "prob" in entry.name.lower()]
    if len(named) != 1:
        raise ValueError(
            f"any of its outputs {listed(names)} could be its scores; "
            'keep one, or call one "probabilities"'
        )
    return named


def _is_paired(graph: Any, output: str) -> bool:
    """Whether these are one-versus-one margins, which rank no single class."""
    maker = {name: node for node in graph.node for name in node.output}
    node = maker[output]
    while node.op_type in ("Identity", "Cast", "ZipMap") and node.input[0] in maker:
        node = maker[node.input[0]]
    given = {attribute.name for attribute in node.attribute if attribute.floats}
    return "support_vectors" in given and "prob_a" not in given


def _stored_classes(onnx: Any, graph: Any, outputs: list[str]) -> tuple[Any, ...]:
    """The list of classes nearest to the outputs; further ones belong to an ensemble's members."""
    maker = {name: node for node in graph.node for name in node.output}
    constants = {tensor.name: tensor for tensor in graph.initializer}
    waiting = deque(outputs)
    while waiting:
        node = maker.pop(waiting.popleft(), None)
        if node is None or node.op_type == "ArgMax":
            continue
        for attribute in node.attribute:
            labels = [label.decode() for label in attribute.strings] or attribute.ints
            if attribute.name.startswith("classlabels_") and labels:
                return tuple(labels)
        if node.op_type in ("ArrayFeatureExtractor", "Gather") and node.input[0] in constants:
            values = onnx.numpy_helper.to_array(constants[node.input[0]])
            # A network looks up its embeddings in the same way, in a matrix.
            if values.squeeze().ndim == 1:
                return tuple(values.ravel().tolist())
        waiting.extend(node.input)
    return ()


def _numbered_classes(graph: Any, scores: list[Any]) -> tuple[int, ...]:
    """A neural network names no classes: they are the positions of its scores."""
    if any(node.op_type.endswith("Regressor") for node in graph.node):
        raise ValueError("it is a regression, and an audit needs a classifier")
    width = scores[0].shape[-1] if scores and len(scores[0].shape) == 2 else 1
    if not scores or not isinstance(width, int):
        raise ValueError("it does not say what its classes are")
    return tuple(range(max(2, width)))


def with_scores_understood(model: OnnxClassifier, sample: pd.DataFrame) -> OnnxClassifier:
    """Nothing in the format says what the scores mean, so look at some. No true label is used."""
    labels, scores, _ = model.run(sample)
    if scores is None:
        return model
    in_range = ((scores > -1e-6) & (scores < 1 + 1e-6)).all()
    if in_range and (scores.shape[1] == 1 or np.allclose(scores.sum(axis=1), 1, atol=1e-3)):
        return replace(model, kind="probability")
    if labels is None or scores.shape[1] != 2:
        return replace(model, kind="higher")
    # A two-class support vector machine gives its margins in the other order than its classes.
    follows = (labels.ravel() == model.classes_[1]) == (scores[:, 1] > scores[:, 0])
    return replace(model, kind="higher", mirrored=bool(follows.mean() < 0.01))


def _tensor(columns: pd.DataFrame, entry: Any) -> Any:
    kind = _TYPES[entry.type]
    if kind is object:
        values = columns.astype(object).where(columns.notna(), "").astype(str).to_numpy(object)
    elif entry.type in _FLOATS:
        values = columns.to_numpy().astype(kind)
    else:
        values = columns.fillna(0).to_numpy().astype(kind)
        if (values != columns.to_numpy()).any():
            raise ValueError(
                f'its input "{entry.name}" is a {entry.type}, and the table has gaps, fractions '
                "or other values that this cannot hold"
            )
    return values.ravel() if len(entry.shape) == 1 else values
