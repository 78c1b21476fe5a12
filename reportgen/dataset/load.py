"""From settings to a dataset: open, assign roles, read, choose rows, and type the columns."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa

from reportgen.dataset.dataset import Dataset, SavedInputs
from reportgen.dataset.entities import find_repeats, row_ids
from reportgen.dataset.features import read_features
from reportgen.dataset.model_inputs import in_known_spelling, saved_frame, unseen
from reportgen.dataset.outcomes.classes import find_classes
from reportgen.dataset.outcomes.given import given_outputs
from reportgen.dataset.roles import assign_roles, wanted_names
from reportgen.dataset.rows.choose import Rows, choose_rows
from reportgen.dataset.rows.rules import RowRule, parse_row_rule
from reportgen.dataset.slices import read_slice
from reportgen.dataset.summary import summarise
from reportgen.dataset.values.times import parse_window
from reportgen.dataset.values.zones import check_zone
from reportgen.predictions import Codes
from reportgen.results.data import Unseen
from reportgen.settings.model import DatasetSettings
from reportgen.sources.files import check_options, open_inputs
from reportgen.sources.read import read_table


def load(
    settings: DatasetSettings, saved: Sequence[SavedInputs] = (), *, now: datetime | None = None
) -> Dataset:
    """`last` counts back from `now`, by default the present. A naive one is taken as UTC."""
    dataset = _load(settings, saved, now)
    # The cells as text were several times the size of what is kept, and Arrow holds on to them.
    pa.default_memory_pool().release_unused()
    return dataset


def parse_row_filters(settings: DatasetSettings) -> tuple[list[RowRule], timedelta | None]:
    """The keep rules and the window, after every check of the settings that needs no table."""
    check_options(settings)
    check_zone(settings.timezone)
    rules = [parse_row_rule(text) for text in settings.keep]
    window = None if settings.last is None else parse_window(settings.last)
    return rules, window


def _load(settings: DatasetSettings, saved: Sequence[SavedInputs], now: datetime | None) -> Dataset:
    rules, window = parse_row_filters(settings)
    data = open_inputs("data", settings, wanted_names(settings))
    train = [] if settings.train is None else open_inputs("train", settings, wanted_names(settings))
    roles = assign_roles(settings, rules, saved, data[0].header, train[0].header if train else None)
    optional = roles.optional(has_train=bool(train))
    table, sources = read_table([*train, *data], roles.needed, roles.target, optional, settings)

    # The clock is read after the table, or rows written meanwhile would lie in the future.
    rows = choose_rows(table, roles, settings, window, now or datetime.now(UTC))
    table = rows.selection.table
    repeats = find_repeats(table, roles)
    ids = row_ids(table, roles)
    if repeats.group is not None and repeats.entity is not None:
        roles = roles.grouped_by(repeats.group)
        rows = replace(rows, design=rows.design | {"group": repeats.entity})
    count = rows.design.get("count")
    declared = _declared_classes(rows, saved)
    classes = find_classes(
        table.column(roles.target), rows.y_true, declared, rows.predicted, count, settings
    )
    y_true = classes.of_rows(rows.y_true)
    given, score_notes = given_outputs(
        table, roles, settings, classes, rows.scores, rows.class_columns, rows.predicted, count
    )
    slices = {name: read_slice(table, name, settings.date_format) for name in roles.slices}
    features = read_features(table, roles, set(rows.class_columns), settings.date_format)
    notes = [note for one in (*data, *train) for note in one.opened.notes]
    notes += [note for column in slices.values() for note in column.notes]
    notes += score_notes
    if repeats.group is not None:
        notes.append(
            f'Values of "{repeats.group}" repeat, so it was taken as the group: rows that share '
            "one are not counted as independent. --group or --drop overrides that."
        )

    saved_features, unknown = {}, list[Unseen]()
    for model in saved:
        columns = roles.saved[model.name] or tuple(features.columns)
        frame, respelt = in_known_spelling(saved_frame(table, columns, model), model)
        saved_features[model.name] = frame
        notes += respelt
        unknown += unseen(frame.iloc[table.train_rows :], model)

    time = rows.design.get("time")
    return Dataset(
        summary=summarise(
            sources,
            roles,
            rows,
            classes,
            y_true,
            features,
            notes,
            unknown,
            repeats.ungrouped,
            settings.last,
        ),
        y_true=y_true,
        features=features.frame(len(y_true)),
        source_rows=table.rows + np.where(table.rows < table.train_size, 1, 1 - table.train_size),
        train_rows=table.train_rows,
        given=given,
        weight=rows.design.get("weight"),
        count=count,
        entity=_renumbered(rows.design.get("group")),
        ids=ids,
        time=time.view(np.int64) if time is not None and time.dtype.kind == "M" else time,
        timezone=settings.timezone,
        fold=_renumbered(rows.design.get("fold")),
        slices={name: column.values for name, column in slices.items()},
        frame_dtypes={} if isinstance(settings.data, str) else settings.data.dtypes.to_dict(),
        saved_features=saved_features,
        saved_classes={model.name: classes.codes(model.classes) for model in saved},
    )


def _declared_classes(rows: Rows, saved: Sequence[SavedInputs]) -> dict[str, Sequence[str]]:
    """The classes that models know, whether or not a row has them."""
    declared: dict[str, Sequence[str]] = {f'The model "{m.name}"': m.classes for m in saved}
    declared["The --class-scores columns"] = list(rows.class_columns.values())
    return {owner: labels for owner, labels in declared.items() if labels}


def _renumbered(codes: Codes | None) -> Codes | None:
    """The same order from 0, without the holes that excluded rows leave. -1 stays."""
    if codes is None:
        return None
    present = np.bincount(codes.astype(np.int64) + 1)[1:] > 0
    return np.append(np.cumsum(present) - 1, -1)[codes]
