"""Run a classifier that was exported to ONNX."""

from collections import deque
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import missing_extra
from reportgen.results.model import ScoreKind

_TYPES: dict[str, Any] = {
    "tensor(float)": np.float32,
    "tensor(double)": np.float64,
    "tensor(int64)": np.int64,
    "tensor(int32)": np.int32,
    "tensor(bool)": np.bool_,
    "tensor(string)": object,
}
_SCORE_TYPES = ("tensor(float)", "tensor(double)")
_CLASS_LIST = "class_labels"
"""The output that skl2onnx adds when asked for `output_class_labels`."""


@dataclass(frozen=True)
class OnnxClassifier:
    """Its attributes that end in an underscore mean what they do in scikit-learn."""

    session: Any
    label_output: str | None
    score_output: str | None
    feature_names_in_: tuple[str, ...] | None
    n_features_in_: int | None
    classes_: tuple[Any, ...]
    kind: ScoreKind | None = None
    mirrored: bool = False

    def run(self, inputs: Any) -> tuple[Any, Any, ScoreKind | None]:
        """Labels and scores, either of which may be None, and the kind of the scores."""
        entries = self.session.get_inputs()
        if self.feature_names_in_ is None:
            feed = {entries[0].name: _tensor(pd.DataFrame(inputs), entries[0])}
        else:
            feed = {entry.name: _tensor(inputs[[entry.name]], entry) for entry in entries}
        wanted = [name for name in (self.label_output, self.score_output) if name is not None]
        # Some exporters fix the batch at one row.
        one_by_one = entries[0].shape[:1] == [1]
        feeds = [feed]
        if one_by_one:
            feeds = [
                {name: values[row : row + 1] for name, values in feed.items()}
                for row in range(len(inputs))
            ]
        runs = [self.session.run(wanted, batch) for batch in feeds]
        outputs = {
            name: np.concatenate([self._as_array(run[place]) for run in runs])
            for place, name in enumerate(wanted)
        }
        scores: Any = outputs.get(self.score_output or "")
        if self.mirrored:
            scores = scores[:, ::-1]
        return outputs.get(self.label_output or ""), scores, self.kind

    def _as_array(self, output: Any) -> Any:
        if isinstance(output, list):
            return np.array([[row[label] for label in self.classes_] for row in output])
        return output


def open_onnx(path: Path) -> OnnxClassifier:
    try:
        import onnx
        import onnxruntime
    except ImportError as error:
        raise missing_extra("onnx", f"Reading {path.name}") from error

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    # The number of threads changes the order of sums.
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    entries = session.get_inputs()
    for entry in entries:
        if entry.type not in _TYPES or len(entry.shape) > 2:
            raise ValueError(f'its input "{entry.name}" is not a column or a table')
    widths = [entry.shape[1] if len(entry.shape) == 2 else 1 for entry in entries]
    by_column = len(entries) > 1 or entries[0].type == "tensor(string)"
    if by_column and any(width != 1 for width in widths):
        raise ValueError("it must take one table of numbers, or one input for each column")

    outputs = [entry for entry in session.get_outputs() if entry.name != _CLASS_LIST]
    scores = [e for e in outputs if e.type in _SCORE_TYPES or e.type.startswith("seq(map")]
    labels = [e for e in outputs if e not in scores]
    width = len(entries) if by_column else widths[0]
    graph = onnx.load(path, load_external_data=False).graph
    naming = [entry.name for entry in outputs if entry.type not in _SCORE_TYPES]
    return OnnxClassifier(
        session=session,
        label_output=labels[0].name if labels else None,
        score_output=scores[0].name if scores else None,
        feature_names_in_=tuple(entry.name for entry in entries) if by_column else None,
        n_features_in_=width if isinstance(width, int) else None,
        classes_=_stored_classes(onnx, graph, naming) or _numbered_classes(graph, scores),
    )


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
            return tuple(onnx.numpy_helper.to_array(constants[node.input[0]]).ravel().tolist())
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
    scores = scores.reshape(len(sample), -1)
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
    elif entry.type not in _SCORE_TYPES and columns.isna().any(axis=None):
        raise ValueError(f'its input "{entry.name}" takes whole numbers, and the table has gaps')
    else:
        values = columns.to_numpy().astype(kind)
    return values.ravel() if len(entry.shape) == 1 else values
