"""Predictions that come with the table."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from reportgen.dataset.outcomes.classes import Classes
from reportgen.dataset.outcomes.scores import clipped, improbable, read_scores
from reportgen.dataset.outcomes.strays import is_free_text
from reportgen.dataset.roles import Roles
from reportgen.dataset.values.labels import Labels, key, match, natural
from reportgen.dataset.values.numbers import read_numbers
from reportgen.errors import InputError, listed
from reportgen.predictions import NO_ANSWER, Codes, Floats, ModelOutput, Predictions
from reportgen.results.model import ModelInfo
from reportgen.settings.model import PredictionSettings
from reportgen.sources.table import Mask, Table


def class_score_columns(
    table: Table, names: Sequence[str], prefix: str, y_true: Labels
) -> dict[str, str]:
    """Each probability column's label.

    A column with the prefix that names no label is a class without rows if the probabilities
    need it to sum to 1, and otherwise has nothing to do with them.
    """
    labels = {name: name[len(prefix) :].strip() for name in names if name[len(prefix) :].strip()}
    positions = match(list(labels.values()), y_true.keys)
    matched = {name for name, at in zip(labels, positions, strict=True) if at is not None}
    if len(matched) == len(labels):
        return labels
    read = {name: read_numbers(table.column(name)) for name in labels}
    shares = {
        name: found.values
        for name, found in read.items()
        if name in matched or not (found.strays | improbable(found.values)).any()
        if np.isfinite(found.values).any()
    }
    chosen = set(shares)
    own = [shares[name] for name in matched & chosen]
    if len(own) > 1 and _off_total(list(shares.values())).any() and not _off_total(own).any():
        chosen = matched
    return {name: label for name, label in labels.items() if name in chosen | matched}


def given_outputs(
    table: Table,
    roles: Roles,
    settings: PredictionSettings,
    classes: Classes,
    scores: dict[str, Floats],
    class_columns: dict[str, str],
    predicted: Labels | None,
    count: Floats | None,
) -> tuple[tuple[ModelOutput, ...], list[str]]:
    """The models that the table holds, and notes on how their scores were read."""
    labels = None if predicted is None else classes.of_rows(predicted)
    if predicted is not None and labels is not None:
        _refuse_mostly_invalid(table, roles, classes, predicted, labels, count)
    info = ModelInfo(name=roles.prediction or "", origin="given", label_column=roles.prediction)

    if settings.class_scores is not None:
        columns = _in_class_order(class_columns, classes, settings.class_scores)
        _check_probabilities(table, {name: scores[name] for name in class_columns})
        # With two classes, the positive's probability says it all.
        read = columns[1:] if classes.task == "binary" else columns
        values, notes = clipped(np.column_stack([scores[name] for name in read]), read)
        values = values.ravel() if classes.task == "binary" else values
        update = {"name": "class scores", "score_columns": columns, "score_kind": "probability"}
        return (_output(table, info.model_copy(update=update), labels, values),), notes
    if not roles.scores:
        return () if labels is None else (_output(table, info, labels, None),), []

    outputs, notes = [], []
    kinds = settings.score_kind or (None,)
    for name, kind in zip(roles.scores, cycle(kinds), strict=False):
        found = read_scores(table.column(name), scores[name], kind, labels)
        own = {"name": name, "score_columns": (name,), "score_kind": found.kind}
        decisions = labels
        if found.are_decisions and labels is None:
            own["label_column"], decisions = name, (found.values == 1).view(np.int8)
        outputs.append(_output(table, info.model_copy(update=own), decisions, found.values))
        notes += found.notes
    return tuple(outputs), notes


def _refuse_mostly_invalid(
    table: Table,
    roles: Roles,
    classes: Classes,
    predicted: Labels,
    labels: Codes,
    count: Floats | None,
) -> None:
    """Mostly invalid predictions are another spelling of the classes, or the wrong column."""
    parts = {"rows": slice(table.train_rows, None)}
    if table.train_rows and table.everywhere(roles.prediction or ""):
        parts["training rows"] = slice(table.train_rows)
    for whose, rows in parts.items():
        share = np.average(
            labels[rows] == NO_ANSWER, weights=None if count is None else count[rows]
        )
        if share <= 0.5:
            continue
        by_size = (predicted.keys[at] for at in np.argsort(-predicted.sizes())[:100])
        strays = [
            label
            for label in by_size
            if label not in classes.positions and not is_free_text(label, ["one_word"])
        ]
        problem = (
            "have no label in common"
            if share == 1
            else f"differ: {share:.0%} of the {whose} have a blank or a label that is no class"
        )
        found = listed(sorted(strays[:5], key=natural)) or "blanks or free text"
        raise InputError(
            f'--prediction "{roles.prediction}" and the target "{roles.target}" {problem}: '
            f"{found} against {listed(classes.labels)}. Use the same labels in both."
        )


def _output(
    table: Table, info: ModelInfo, labels: Codes | None, scores: Floats | None
) -> ModelOutput:
    def part(start: int, stop: int) -> Predictions:
        return Predictions(
            rows=np.arange(start, stop),
            labels=None if labels is None else labels[start:stop],
            scores=None if scores is None else scores[start:stop],
            kind=info.score_kind,
            may_abstain=labels is not None,
        )

    cut = table.train_rows
    output = ModelOutput(info, test=part(cut, len(table.rows)))
    columns = filter(None, (*info.score_columns, info.label_column))
    if cut and all(map(table.everywhere, columns)):
        return replace(output, train=part(0, cut))
    return output


def _in_class_order(columns: dict[str, str], classes: Classes, prefix: str) -> tuple[str, ...]:
    by_class: dict[int, str] = {}
    for name, code in zip(columns, classes.codes(list(columns.values())).tolist(), strict=True):
        if by_class.setdefault(code, name) != name:
            raise InputError(
                f'"{by_class[code]}" and "{name}" are both scores of the class '
                f'"{key(columns[name])}". Leave one out with --drop.'
            )
    lacking = [prefix + label for code, label in enumerate(classes.labels) if code not in by_class]
    if lacking:
        raise InputError(
            f"--class-scores needs a column for every class, and lacks {listed(lacking)}. "
            "Add what is missing, with zeros for a class that the model does not know."
        )
    return tuple(by_class[code] for code in range(len(classes.labels)))


def _check_probabilities(table: Table, scores: dict[str, Floats]) -> None:
    for name, values in scores.items():
        if (outside := improbable(values)).any():
            raise table.column(name).error(
                outside,
                "is not between 0 and 1. --class-scores needs probabilities, not percentages "
                "or logits.",
            )
    if (off := _off_total(list(scores.values()))).any():
        total = sum(values[off.argmax()] for values in scores.values())
        raise table.column(next(iter(scores))).error(
            off,
            f"is in a row where {listed(scores)} sum to {total:.4g}, not 1. "
            "Check that every class has its column, and that they are probabilities.",
        )


def _off_total(columns: Sequence[Floats]) -> Mask:
    """Rows that miss 1 by more than rounding each probability to two decimals would explain."""
    total = sum(columns, np.zeros(len(columns[0])))
    allowed = min(0.005 * len(columns), 0.1 + 0.0005 * len(columns)) + 1e-9
    return np.abs(total - 1) > allowed
