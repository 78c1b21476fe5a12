"""What the report says about the data."""

from collections.abc import Sequence

import numpy as np

from reportgen.dataset.features import FeatureSet
from reportgen.dataset.outcomes.classes import Classes
from reportgen.dataset.roles import Roles
from reportgen.dataset.rows.choose import Rows
from reportgen.dataset.values.times import period
from reportgen.errors import listed
from reportgen.predictions import Codes
from reportgen.results.data import Class, DataSummary, Source, Ungrouped, Unseen


def summarise(
    sources: tuple[Source, ...],
    roles: Roles,
    rows: Rows,
    classes: Classes,
    y_true: Codes,
    features: FeatureSet,
    notes: Sequence[str],
    unseen: Sequence[Unseen],
    ungrouped: Ungrouped | None,
    window: str | None,
) -> DataSummary:
    count, entity, time = (rows.design.get(role) for role in ("count", "group", "time"))
    sizes = np.bincount(y_true, weights=count, minlength=len(classes.labels))
    exclusions = rows.selection.exclusions
    columns = features.columns.values()
    notes = [*notes, *rows.selection.notes, *(note for column in columns for note in column.notes)]
    if rows.decimal_commas or any(column.decimal_commas for column in columns):
        notes.append("Commas in numbers were read as decimal marks.")
    if roles.unshared:
        notes.append(
            f"Not learnt from, as the training table lacks them: {listed(roles.unshared)}."
        )
    return DataSummary(
        sources=sources,
        target=roles.target,
        task=classes.task,
        window=window,
        rows_read=int(sizes.sum()) + sum(exclusion.rows for exclusion in exclusions),
        rows_used=int(sizes.sum()),
        exclusions=exclusions,
        rules=rows.rules,
        classes=tuple(
            Class(label=label, name=name, rows=int(size))
            for label, name, size in zip(classes.labels, classes.names, sizes, strict=True)
        ),
        merged=classes.merged,
        lookalikes=classes.lookalikes,
        features=features.summary(count),
        unused=features.unused,
        roles=roles.design,
        entities=None if entity is None else int(np.count_nonzero(np.bincount(entity))),
        ungrouped=ungrouped,
        unseen=tuple(unseen),
        period=None if time is None else period(time, rows.selection.table.style.zone),
        dated=time is not None and time.dtype.kind == "M",
        notes=tuple(dict.fromkeys(notes)),
    )
