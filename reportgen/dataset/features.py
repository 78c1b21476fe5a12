"""The columns that models learn from, and why the others are left alone."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pandas as pd

from reportgen.dataset.identifiers import INDEX_NAME, is_row_id
from reportgen.dataset.roles import Roles
from reportgen.dataset.values.kinds import Typed, typed
from reportgen.errors import InputError, listed
from reportgen.predictions import Floats
from reportgen.results.data import Feature, Unused
from reportgen.sources.table import Table

THREADS = 2


@dataclass(frozen=True)
class FeatureSet:
    columns: dict[str, Typed]
    unused: tuple[Unused, ...]

    def frame(self, rows: int) -> pd.DataFrame:
        values = {name: column.values for name, column in self.columns.items()}
        return pd.DataFrame(values, index=pd.RangeIndex(rows), copy=False)

    def summary(self, count: Floats | None) -> tuple[Feature, ...]:
        features = []
        for name, column in self.columns.items():
            gaps = column.values.isna().to_numpy()
            missing = int(gaps.sum() if count is None else count[gaps].sum())
            levels = len(column.values.cat.categories) if column.kind == "category" else None
            features.append(
                Feature(name=name, kind=column.kind, missing=missing, categories=levels)
            )
        return tuple(features)


def read_features(
    table: Table, roles: Roles, score_columns: set[str], date_format: str | None
) -> FeatureSet:
    def read(name: str) -> Typed | None:
        if roles.default_features and is_row_id(table, name, date_format):
            return None
        return typed(table.column(name), date_format)

    names = [
        name for name in roles.features if not (roles.default_features and name in score_columns)
    ]
    # Arrow parses numbers without holding the interpreter.
    with ThreadPoolExecutor(THREADS) as pool:
        found = dict(zip(names, pool.map(read, names), strict=True))

    columns, unused = {}, []
    has_role = {*roles.assigned, *roles.slices, *roles.saved_columns, *score_columns}
    for name, column in found.items():
        if column is None:
            unused.append(Unused(name=name, kind="row_id"))
        elif not (roles.default_features and column.values.isna().all()):
            columns[name] = column
        elif not INDEX_NAME.fullmatch(name):
            unused.append(Unused(name=name, kind="empty"))
    for name in dict.fromkeys(roles.header):
        if name in roles.dropped and name not in roles.saved_columns:
            unused.append(Unused(name=name, kind="dropped"))
        elif name not in found and name not in has_role and not INDEX_NAME.fullmatch(name):
            unused.append(Unused(name=name, kind="not_named"))
    if roles.trains and not columns:
        reasons = f" Not learnt from: {listed(one.name for one in unused)}." if unused else ""
        raise InputError(
            f"No column is left to learn from.{reasons} Name features with --feature, or a "
            "column of predictions with --score or --prediction."
        )
    return FeatureSet(columns, tuple(unused))
