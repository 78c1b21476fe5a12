"""What a report may print: categories and measurements, never an id or a few rows' outcomes."""

import re
from collections.abc import Collection

import numpy as np

from reportgen.predictions import Codes, Floats
from reportgen.stats.tally import Sample

MOST_CATEGORIES = 20
"""A column with more values lists people, accounts or things rather than kinds of them."""
MOST_NUMBERED = 5
"""Grades, quarters and stages stop here. A longer series counts things off."""
YEARS = range(1900, 2101)
FEWEST_SHOWN = 5
"""The metrics of fewer rows or entities would give their labels and scores away."""
HIDDEN = "it is hidden, so that a slice of under five cases gives nothing away"


def hidden_slices(sample: Sample, slices: dict[str, Codes]) -> list[str]:
    """Those too small to show, then the next smallest until subtraction reveals none of them."""

    def size(places: Codes) -> float:
        if sample.entity is not None:
            return len(np.unique(sample.entity[places]))
        return len(places) if sample.count is None else float(sample.count[places].sum())

    sizes = {name: size(places) for name, places in slices.items()}
    by_size = sorted(sizes, key=sizes.__getitem__)
    count = sum(each < FEWEST_SHOWN for each in sizes.values())
    while 0 < count < len(slices):
        if size(np.concatenate([slices[name] for name in by_size[:count]])) >= FEWEST_SHOWN:
            break
        count += 1
    return by_size[:count]


def lists_entities(values: Collection[object]) -> bool:
    """Whether a text column's distinct values could be ids, however often each recurs."""
    if len(values) > MOST_CATEGORIES:
        return True
    texts = [str(value) for value in values]
    stems = {re.sub(r"\d+", "", text, count=1) for text in texts}
    numbered = len(stems) == 1 and len(texts) > MOST_NUMBERED
    return numbered or any(map(holds_serial_number, texts))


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
