"""Which of a column's values a report may print: categories and measurements, never an id."""

import re
from collections.abc import Collection

import numpy as np

from reportgen.predictions import Codes, Floats

MOST_CATEGORIES = 20
"""A column with more values lists people, accounts or things rather than kinds of them."""
MOST_NUMBERED = 5
"""Grades, quarters and stages stop here. A longer series counts things off."""
YEARS = range(1900, 2101)


def lists_entities(values: Collection[object]) -> bool:
    """Whether a text column's distinct values could be ids, however often each recurs."""
    if len(values) > MOST_CATEGORIES:
        return True
    texts = [str(value) for value in values]
    stems = {re.sub(r"\d+", "", text, count=1) for text in texts}
    numbered = len(stems) == 1 and len(texts) > MOST_NUMBERED
    return numbered or any("@" in text or holds_serial_number(text) for text in texts)


def holds_serial_number(text: str) -> bool:
    """Whether it has a number of four or more digits that is neither round nor a year."""
    return any(
        len(digits.rstrip("0")) > 3 and not (len(digits) == 4 and int(digits) in YEARS)
        for digits in re.findall(r"\d+", text)
    )


def numbers_entities(column: Floats, entity: Codes | None) -> bool:
    """Whether a column holds whole numbers that match the entities one to one."""
    known = ~np.isnan(column)
    if entity is None or (column[known] % 1).any():
        return False
    numbers, number = np.unique(column[known], return_inverse=True)
    entities, owner = np.unique(entity[known], return_inverse=True)
    return len(numbers) == len(entities) == len(np.unique(owner * len(numbers) + number))
