"""The rows still in the audit, and the count of those left out for each reason."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from reportgen.errors import InputError
from reportgen.predictions import Floats
from reportgen.results.data import Exclusion
from reportgen.sources.table import Mask, Table, TableRole

Reason = Literal["rule", "window", "future", "blank", "weightless"]


@dataclass(frozen=True)
class Selection:
    table: Table
    sizes: Floats | None = None
    """How many rows each row read stands for."""
    exclusions: tuple[Exclusion, ...] = ()
    notes: tuple[str, ...] = ()
    """How the columns that chose the rows were read."""

    def noting(self, notes: tuple[str, ...]) -> "Selection":
        return replace(self, notes=(*self.notes, *notes))

    def without(self, out: Mask, kind: Reason, reason: str, advice: str = "") -> "Selection":
        """Leave out the marked rows. A rule is recorded even if it removes none."""
        if kind != "rule" and not out.any():
            return self
        exclusions = list(self.exclusions)
        for role, span in self._spans().items():
            gone = self.table.rows[span][out[span]]
            rows = len(gone) if self.sizes is None else int(self.sizes[gone].sum())
            if rows or kind == "rule":
                exclusions.append(Exclusion(table=role, kind=kind, reason=reason, rows=rows))
            if out[span].all():
                raise _nothing_left(role, exclusions, advice)
        return replace(self, table=self.table.where(~out), exclusions=tuple(exclusions))

    def narrowed(self, values: NDArray[Any], earlier: Table) -> NDArray[Any]:
        """Values read from an earlier selection, for the rows that are still in."""
        if len(earlier.rows) == len(self.table.rows):
            return values
        kept = np.zeros(int(earlier.rows[-1]) + 1, dtype=bool)
        kept[self.table.rows] = True
        return values[kept[earlier.rows]]

    def _spans(self) -> dict[TableRole, slice]:
        cut = self.table.train_rows
        return {"data": slice(cut, None), "train": slice(cut)} if cut else {"data": slice(None)}


def select_all(table: Table, sizes: Floats | None) -> Selection:
    exclusions = []
    for role in dict.fromkeys(part.role for part in table.parts):
        parts = [part for part in table.parts if part.role == role]
        if not any(part.rows for part in parts):
            raise InputError(f"{parts[0].name} has no rows.")
        if rows := sum(part.not_data for part in parts):
            reason = "totals, units, notes or a repeated header"
            exclusions.append(Exclusion(table=role, kind="not_data", reason=reason, rows=rows))
    return Selection(table, sizes, tuple(exclusions))


def _nothing_left(role: TableRole, exclusions: list[Exclusion], advice: str) -> InputError:
    causes = [
        f'{one.rows:,} by the rule "{one.reason}"'
        if one.kind == "rule"
        else f"{one.rows:,} as {one.reason}"
        for one in exclusions
        if one.table == role and one.rows
    ]
    table = "training table" if role == "train" else "table"
    return InputError(f"No rows of the {table} are left. Left out: {'; '.join(causes)}.{advice}")
