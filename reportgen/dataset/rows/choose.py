"""Choosing the rows: keep rules, then the window, then blanks, then weightless rows."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.dataset.entities import entity_codes
from reportgen.dataset.identifiers import is_personal, is_row_id, named_like_id, names_people
from reportgen.dataset.outcomes.given import class_score_columns
from reportgen.dataset.outcomes.target import blank_labels, read_classes
from reportgen.dataset.roles import Roles
from reportgen.dataset.rows.rules import RowRule, passes
from reportgen.dataset.rows.selection import Selection, select_all
from reportgen.dataset.values.dates import Dates
from reportgen.dataset.values.kinds import categories
from reportgen.dataset.values.labels import Labels, known_pair, match, read_labels
from reportgen.dataset.values.numbers import as_printed, numbers, read_numbers
from reportgen.dataset.values.times import check_not_local, in_future, outside, period, read_times
from reportgen.errors import InputError, did_you_mean
from reportgen.predictions import Floats
from reportgen.settings import limits
from reportgen.settings.model import DatasetSettings, SourceSettings
from reportgen.sources.table import Column, Mask, Table


@dataclass(frozen=True)
class Rows:
    """The rows that are kept, and what had to be read to choose them."""

    selection: Selection
    rules: tuple[str, ...]
    y_true: Labels
    predicted: Labels | None
    class_columns: dict[str, str]
    scores: dict[str, Floats]
    design: dict[str, NDArray[Any]]
    """By role. Weights, counts and times as values; groups and folds as codes."""
    decimal_commas: bool


def choose_rows(
    table: Table, roles: Roles, settings: DatasetSettings, window: timedelta | None, now: datetime
) -> Rows:
    selection = select_all(table, _sizes(table, roles))
    recorded = tuple(_recorded(rule, table, roles, settings) for rule in roles.rules)
    for rule, text in zip(roles.rules, recorded, strict=True):
        column = selection.table.column(rule.column)
        kept, notes = passes(replace(rule, text=text), column, settings.date_format)
        advice = ""
        if text == rule.text and not kept.any():
            head = replace(column, values=column.values[:999])
            advice = did_you_mean(rule.value, read_labels(head).keys)
        selection = selection.noting(notes).without(~kept, "rule", text, advice)

    design: dict[str, NDArray[Any]] = {}
    if "time" in roles.design:
        selection, design["time"] = _in_window(selection, roles, settings, window, now)

    table = selection.table
    y_true = read_classes(table, roles.target, settings, is_target=True)
    blanks = {roles.target: blank_labels(y_true, settings)}
    predicted = None
    if roles.prediction is not None:
        predicted = read_classes(table, roles.prediction, settings, is_target=False)

    class_columns = class_score_columns(
        table, roles.class_scores, settings.class_scores or "", y_true
    )
    scores = {name: numbers(as_printed(table.column(name))) for name in roles.scores}
    scores |= {name: numbers(table.column(name)) for name in class_columns}
    blanks |= {name: np.isnan(found.values) for name, found in scores.items()}
    if predicted is not None and roles.scores:
        # A refusal comes with no score, and leaving it out would flatter the model.
        keys = [*dict.fromkeys((*y_true.keys, *(known_pair(y_true.keys) or ())))]
        is_stray = [position is None for position in match(predicted.keys, keys)]
        blanks[roles.scores[0]] &= ~np.array([*is_stray, False])[predicted.codes]
    for role, name in roles.design.items():
        if role != "time":
            design[role] = _read_design(role, table.column(name))
        blanks[name] = design[role] < 0 if role in ("group", "fold") else np.isnan(design[role])

    for name, blank in blanks.items():
        out = blank & _is_needed(table, name, roles)
        selection = selection.without(selection.narrowed(out, table), "blank", f'blank "{name}"')
    for role in ("weight", "count"):
        if role in design:
            out = selection.narrowed(design[role] == 0, table)
            selection = selection.without(out, "weightless", f'zero "{roles.design[role]}"')

    if selection.table is not table:
        # Read again, so that a label found only in excluded rows is no class.
        y_true = read_labels(selection.table.column(roles.target))
        if roles.prediction is not None:
            predicted = read_labels(selection.table.column(roles.prediction))
    return Rows(
        selection=selection,
        rules=recorded,
        y_true=y_true,
        predicted=predicted,
        class_columns=class_columns,
        scores={name: selection.narrowed(found.values, table) for name, found in scores.items()},
        design={role: selection.narrowed(values, table) for role, values in design.items()},
        decimal_commas=any(found.decimal_commas for found in scores.values()),
    )


def _sizes(table: Table, roles: Roles) -> Floats | None:
    """Each row's count. One with no usable count is one row, so that its exclusion shows."""
    if "count" not in roles.design:
        return None
    counts = read_numbers(table.column(roles.design["count"])).values
    return np.where(np.isfinite(counts) & (counts >= 1), np.floor(counts), 1.0)


def _recorded(rule: RowRule, table: Table, roles: Roles, settings: SourceSettings) -> str:
    is_private = (
        rule.column in (roles.design.get("group"), roles.id)
        or named_like_id(rule.column)
        or is_personal(rule.column)
        or names_people(rule.column, [rule.value])
        or is_row_id(table, rule.column, settings.date_format)
    )
    return rule.withheld if is_private else rule.text


def _in_window(
    selection: Selection,
    roles: Roles,
    settings: DatasetSettings,
    window: timedelta | None,
    now: datetime,
) -> tuple[Selection, NDArray[Any]]:
    table = selection.table
    column = table.column(roles.design["time"])
    dates = read_times(column, settings.date_format, needs_dates=window is not None)
    if not isinstance(dates, Dates):
        return selection, dates
    selection, times = selection.noting(dates.notes), dates.values
    if window is None:
        return selection, times
    out = outside(times, window, now)
    # A training table is history by nature.
    out[: table.train_rows] = False
    future = out & in_future(times, now)
    check_not_local(column, dates, future, now)
    advice = ""
    if out[table.train_rows :].all():
        span = period(times[table.train_rows :], settings.timezone)
        advice = (
            f' "{column.name}" runs from {span.start} to {span.end} in '
            f"{settings.timezone or 'UTC'}, and now is {now.isoformat(timespec='seconds')}."
        )
    reason = f"outside the last {settings.last}"
    selection = selection.without(out & ~future, "window", reason, advice)
    future = selection.narrowed(future, table)
    selection = selection.without(future, "future", f'"{column.name}" in the future', advice)
    return selection, selection.narrowed(times, table)


def _read_design(role: str, column: Column) -> NDArray[Any]:
    if role == "group":
        return entity_codes(column)
    if role == "fold":
        return categories(read_labels(column)).cat.codes.to_numpy()
    values = numbers(column).values
    if (negative := values < 0).any():
        raise column.error(negative, f"is negative, and a {role} cannot be. Correct the cell.")
    if role == "count" and (fractional := values % 1 > 0).any():
        raise column.error(
            fractional, "is not a whole number of rows. For sampling weights, use --weight."
        )
    if (extreme := (values > limits.WEIGHT) | ((values > 0) & (values < 1 / limits.WEIGHT))).any():
        raise column.error(
            extreme,
            f"is not between {1 / limits.WEIGHT:g} and {limits.WEIGHT:g}. Rescale the column.",
        )
    if role == "count" and np.nansum(values) > limits.COUNTED_ROWS:
        raise InputError(
            f'The counts in "{column.name}" add up to more than the limit of '
            f"{limits.COUNTED_ROWS:g} rows. For sampling weights, use --weight."
        )
    return values


def _is_needed(table: Table, name: str, roles: Roles) -> Mask:
    """Where a blank in this column costs the row."""
    in_train = table.rows < table.train_size
    if table.train_size and name == roles.design.get("fold"):
        return in_train
    return np.ones(len(in_train), dtype=bool) if table.everywhere(name) else ~in_train
