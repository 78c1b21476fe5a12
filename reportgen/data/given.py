"""Predictions that come with the table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.data.classes import Classes
from reportgen.data.labels import Labels, key, match
from reportgen.data.numbers import read_numbers
from reportgen.data.roles import Roles
from reportgen.data.table import Mask, Table
from reportgen.errors import InputError, listed
from reportgen.predictions import Candidate, Codes, Floats, Predictions
from reportgen.results.model import ModelInfo, ScoreKind
from reportgen.settings import Settings


def class_score_columns(
    table: Table, names: Sequence[str], prefix: str, truth: Labels
) -> dict[str, str]:
    """Each probability column's label.

    A column with the prefix that names no label is a class without rows if the probabilities
    need it to sum to 1, and otherwise has nothing to do with them.
    """
    labels = {name: name[len(prefix) :].strip() for name in names if name[len(prefix) :].strip()}
    positions = match(list(labels.values()), truth.keys)
    matched = {name for name, at in zip(labels, positions, strict=True) if at is not None}
    if len(matched) == len(labels):
        return labels
    read = {name: read_numbers(table.column(name)) for name in labels}
    shares = {
        name: found.values
        for name, found in read.items()
        if name in matched or not (found.strays | _improbable(found.values)).any()
        if np.isfinite(found.values).any()
    }
    chosen = set(shares)
    own = [shares[name] for name in matched & chosen]
    if len(own) > 1 and _off_total(list(shares.values())).any() and not _off_total(own).any():
        chosen = matched
    return {name: label for name, label in labels.items() if name in chosen | matched}


def given_candidates(
    table: Table,
    roles: Roles,
    settings: Settings,
    classes: Classes,
    scores: dict[str, Floats],
    class_columns: dict[str, str],
    predicted: Labels | None,
) -> tuple[Candidate, ...]:
    labels = None if predicted is None else classes.of_rows(predicted)
    info = ModelInfo(name=roles.prediction or "", origin="given", label_column=roles.prediction)

    def candidate(
        name: str, columns: tuple[str, ...], values: Floats | None, kind: ScoreKind | None
    ) -> Candidate:
        update = {"name": name, "score_columns": columns, "score_kind": kind}
        return _candidate(table, info.model_copy(update=update), labels, values)

    if settings.class_scores is not None:
        prefix = settings.class_scores
        columns = _in_class_order(class_columns, classes, prefix)
        _check_probabilities(table, {name: scores[name] for name in class_columns})
        if len(columns) == 2:
            values = scores[columns[1]]
        else:
            values = np.column_stack([scores[name] for name in columns])
        return (candidate("class scores", columns, values, "probability"),)
    if roles.scores:
        return tuple(
            candidate(name, (name,), scores[name], _kind(table, name, scores[name], settings))
            for name in roles.scores
        )
    return () if labels is None else (candidate(info.name, (), None, None),)


def _candidate(
    table: Table, info: ModelInfo, labels: Codes | None, scores: Floats | None
) -> Candidate:
    def part(start: int, stop: int) -> Predictions:
        return Predictions(
            rows=np.arange(start, stop),
            labels=None if labels is None else labels[start:stop],
            scores=None if scores is None else scores[start:stop],
            kind=info.score_kind,
        )

    cut = table.train_rows
    candidate = Candidate(info, test=part(cut, len(table.rows)))
    columns = filter(None, (*info.score_columns, info.label_column))
    if cut and all(map(table.everywhere, columns)):
        return replace(candidate, train=part(0, cut))
    return candidate


def _kind(table: Table, name: str, values: Floats, settings: Settings) -> ScoreKind:
    improbable = _improbable(values)
    if settings.score_kind == "probability" and improbable.any():
        raise table.column(name).error(
            improbable,
            "is not between 0 and 1, so it is no probability. Use --score-kind higher or lower.",
        )
    wild = (values < -0.5) | (values > 1.5)
    if settings.score_kind is None and wild.any() and improbable.sum() <= min(3, len(values) / 100):
        raise table.column(name).error(
            wild,
            "is far from the other scores, which lie between 0 and 1. Correct the cell, or give "
            "--score-kind higher if they are no probabilities.",
        )
    return settings.score_kind or ("higher" if improbable.any() else "probability")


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
        if (improbable := _improbable(values)).any():
            raise table.column(name).error(
                improbable,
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


def _improbable(values: Floats) -> Mask:
    return (values < 0) | (values > 1)


def _off_total(columns: Sequence[Floats]) -> Mask:
    """Rows that miss 1 by more than rounding each probability to two decimals would explain."""
    total = np.zeros(len(columns[0]))
    for values in columns:
        total += values
    allowed = min(0.005 * len(columns), 0.1 + 0.0005 * len(columns)) + 1e-9
    return np.abs(total - 1) > allowed
