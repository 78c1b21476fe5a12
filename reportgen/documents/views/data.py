"""The rows and columns that were read."""

from typing import NamedTuple

from reportgen.documents.tables import longest_name
from reportgen.results.audit import Results
from reportgen.results.data import Feature
from reportgen.results.split import Part


class DataView(NamedTuple):
    left_out: int
    parts: list[Part]
    classes: list[int]
    """Those with a row of their own. The rest share one."""
    rest: list[int]
    is_wide: bool
    """Long names take the whole width, where they need not wrap."""
    has_room_beside: bool
    incomplete: list[Feature]
    unused: dict[str, list[str]]


def view(results: Results) -> DataView:
    data = results.data
    by_size = sorted(range(len(data.classes)), key=lambda index: -data.classes[index].rows)
    most = 8 if len(by_size) > 9 else 9
    is_wide = not data.is_binary and longest_name(data) > 30
    kinds = sorted({column.kind for column in data.unused}) if data.features else []
    return DataView(
        left_out=sum(step.rows for step in data.exclusions),
        parts=[part for part in (results.split.train, results.split.test) if part],
        classes=sorted(by_size[:most]),
        rest=sorted(by_size[most:]),
        is_wide=is_wide,
        has_room_beside=not (is_wide or data.exclusions),
        incomplete=sorted((f for f in data.features if f.missing), key=lambda f: -f.missing),
        unused={kind: [c.name for c in data.unused if c.kind == kind] for kind in kinds},
    )
