"""Finding the header among a file's first rows, and columns in the header."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from reportgen.errors import InputError, did_you_mean, listed
from reportgen.sources.numerals import GAPS, looks_like_number

SEARCHED_ROWS = 200

Cells = Sequence[Sequence[str]]


def folded(name: str) -> str:
    return " ".join(name.split()).casefold()


def likeness(row: Sequence[str], wanted: Iterable[str]) -> tuple[int, int]:
    """How many wanted names the row holds, then how many cells it fills."""
    cells = [folded(cell) for cell in row]
    # An index column has no name, but it is as wide as the rows below.
    filled = sum(map(bool, cells)) + (len(cells) > 1 and not cells[0] and bool(cells[1]))
    return len(set(cells) & set(map(folded, wanted))), filled


def find_header(rows: Cells, wanted: Sequence[str]) -> int:
    """The position of the row that names the most wanted columns.

    A title or a label may repeat a name, so ties go to a row without numbers, then to the
    fuller row, then to the earlier. If no row names any, the result serves only to suggest one.
    """

    def rank(position: int) -> tuple[int, bool, int]:
        named, filled = likeness(rows[position], wanted)
        numbers = any(re.fullmatch(r"\s*-?[\d.,]+\s*", cell) for cell in rows[position])
        return named, filled > 1 and not numbers, filled

    return max(range(len(rows)), key=rank)


def check_header(
    header: Sequence[str], above: Cells, below: Cells, wanted: Sequence[str], place: str
) -> None:
    """Refuse a header that could as well be one of the rows around it."""
    names = [folded(cell) for cell in header]
    earlier = [row for row in above if len(row) == len(names) and all(row)]
    rows = ([folded(cell) for cell in row] for row in (*earlier, *below) if len(row) >= len(names))
    columns = list(map(set, zip(*(row for row in rows if row != names), strict=False)))
    if not columns:
        return
    pairs = list(zip(names, columns, strict=False))
    if _counts_up(names) and not earlier:
        is_data = all(name in cells or {name, *cells} <= {"0", "1"} for name, cells in pairs)
    else:
        named = set(names) & set(map(folded, wanted))
        by_number = bool(named) and all(map(looks_like_number, named))
        is_data = all(_suits(name, cells, by_number) for name, cells in pairs)
    if is_data:
        raise InputError(
            f"{place} seems to have no header: the row that would name its columns could as well "
            "be data. Start it with a row that names each column with a word, such as label,score."
        )


def _counts_up(names: Sequence[str]) -> bool:
    """Consecutive numbers, such as years or pandas' 0, 1, 2 after a blank for the index."""
    filled = [name for name in names if name]
    if len(filled) < 2 or not all(re.fullmatch(r"\d{1,5}", name) for name in filled):
        return False
    return all(int(after) == int(name) + 1 for name, after in pairwise(filled))


def _suits(name: str, cells: set[str], by_number: bool) -> bool:
    """Whether the name could be a cell. Any word could, if columns are asked for by number."""
    if name in cells or (by_number and name in GAPS):
        return True
    if looks_like_number(name):
        return any(map(looks_like_number, cells))
    return by_number and not all(looks_like_number(cell) or cell in GAPS for cell in cells)


def column_names(header: Sequence[str]) -> list[str]:
    """Trimmed names. A blank one is named as pandas would name it."""
    return [name.strip() or f"Unnamed: {position}" for position, name in enumerate(header)]


class Header:
    """A table's column names, looked up regardless of case and spaces."""

    def __init__(self, names: Sequence[str], place: str) -> None:
        self.names = list(names)
        self.place = place
        self._positions: dict[str, list[int]] = {}
        for position, name in enumerate(names):
            self._positions.setdefault(folded(name), []).append(position)

    def find(self, name: str) -> int | None:
        alike = self._positions.get(folded(name), [])
        matches = [position for position in alike if self.names[position] == name.strip()] or alike
        if len(matches) > 1:
            places = " and ".join(str(position + 1) for position in matches[:2])
            raise InputError(
                f'{self.place} has more than one column called "{name}": columns {places}. '
                "Give each its own name."
            )
        return matches[0] if matches else None

    def require(self, name: str, purpose: str = "") -> int:
        position = self.find(name)
        if position is None:
            hint = did_you_mean(name, self.names) or f" Its columns are {listed(self.names)}."
            raise InputError(f'{self.place} has no column "{name}"{purpose}.{hint}')
        return position

    def spelling(self, name: str, purpose: str = "") -> str:
        return self.names[self.require(name, purpose)]
