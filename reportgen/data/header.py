"""Finding the header among a file's first rows, and columns in the header."""

import re
from collections.abc import Iterable, Sequence
from itertools import count

from reportgen.errors import InputError, did_you_mean, listed

SEARCHED_ROWS = 200


def folded(name: str) -> str:
    return " ".join(name.split()).casefold()


def likeness(row: Sequence[str], wanted: Iterable[str]) -> tuple[int, int]:
    """How many wanted names the row holds, then how many cells it fills."""
    cells = [folded(cell) for cell in row]
    # An index column has no name, but it is as wide as the rows below.
    filled = sum(map(bool, cells)) + (len(cells) > 1 and not cells[0] and bool(cells[1]))
    return len(set(cells) & set(map(folded, wanted))), filled


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str]) -> int:
    """The position of the row that names the most wanted columns.

    A title or a label may repeat a name, so ties go to a row without numbers, then to the
    fuller row, then to the earlier. If no row names any, the result serves only to suggest one.
    """

    def rank(position: int) -> tuple[int, bool, int]:
        named, filled = likeness(rows[position], wanted)
        numbers = any(re.fullmatch(r"\s*-?[\d.,]+\s*", cell) for cell in rows[position])
        return named, filled > 1 and not numbers, filled

    return max(range(len(rows)), key=rank)


def column_names(header: Sequence[str]) -> list[str]:
    """Trimmed names. A blank one is named as pandas would name it."""
    unnamed = (f"Unnamed: {position}" for position in count())
    return [name.strip() or other for name, other in zip(header, unnamed, strict=False)]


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
