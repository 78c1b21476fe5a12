"""Axes: a range, its ticks, and where a value falls on it."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import floor, log10, sqrt
from sys import float_info

import numpy as np
from numpy.typing import ArrayLike

from reportgen.render.figures.backend import Points, round_ticks
from reportgen.render.figures.text import aligned_numbers, number

_ROOT_TICK_GAP = 0.165
"""As a share of the axis: room for a label such as 0.05%."""


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: dict[float, str]
    root: bool = False
    """Whether the scale is the square root, which spreads out values near zero."""

    def place(self, values: ArrayLike, start: float, end: float) -> Points:
        # In halves, because the whole span of two finite numbers can overflow.
        low, high = self.low / 2, self.high / 2
        share: Points = (np.asarray(values, dtype=float) / 2 - low) / (high - low)
        return start + (end - start) * (np.sqrt(share.clip(0)) if self.root else share)


def shares(title: str) -> Axis:
    """From 0% to 100%."""
    return Axis(title, 0, 1, _labels([0, 0.25, 0.5, 0.75, 1], percent=True))


def around(
    title: str,
    values: Iterable[float | None],
    percent: bool = False,
    steps: int = 5,
    whole: bool = False,
) -> Axis:
    """Enclose the values, and end on round numbers."""
    low, high = _extent(values)
    ticks = round_ticks(low, high, steps, whole)
    slack = _dust(low, high)
    first = max((tick for tick in ticks if tick <= low + slack), default=low)
    last = min((tick for tick in ticks if tick >= high - slack), default=high)
    return Axis(title, first, last, _labels([t for t in ticks if first <= t <= last], percent))


def across(
    title: str, values: Iterable[float | None], percent: bool = False, steps: int = 5
) -> Axis:
    """Run exactly from the least value to the greatest."""
    low, high = _extent(values)
    slack = _dust(low, high)
    ticks = [tick for tick in round_ticks(low, high, steps) if low - slack <= tick <= high + slack]
    return Axis(title, low, high, _labels(ticks, percent))


def square_root(title: str, high: float) -> Axis:
    """Shares from zero, with ticks that fall about evenly on a square-root scale."""
    ticks = [high]
    decade = 10.0 ** floor(log10(high))
    for multiple in (5, 2, 1, 0.5, 0.2, 0.1, 0.05, 0.02):
        place = sqrt(multiple * decade / high)
        if min(place, sqrt(ticks[-1] / high) - place) >= _ROOT_TICK_GAP:
            ticks.append(multiple * decade)
    labels = {tick: f"{number(100 * tick)}%" for tick in [0, *reversed(ticks)]}
    return Axis(title, 0, high, labels, root=True)


def _extent(values: Iterable[float | None]) -> tuple[float, float]:
    known = [value for value in values if value is not None] or [0.0]
    low, high = min(known), max(known)
    if high - low > 1e-11 * abs(high):
        return low, high
    # A lone value that could be a share gets the whole range of shares.
    if 0 <= low <= 1:
        return 0.0, 1.0
    return max(low - abs(low) / 10, -float_info.max), min(high + abs(high) / 10, float_info.max)


def _dust(low: float, high: float) -> float:
    """A distance within this range that is only rounding error."""
    return 1e-9 * high - 1e-9 * low


def _labels(ticks: list[float], percent: bool) -> dict[float, str]:
    noise = _dust(min(ticks, default=0), max(ticks, default=0))
    clean = [tick if abs(tick) > noise else 0.0 for tick in ticks]
    written = aligned_numbers([100 * tick if percent else tick for tick in clean])
    return {tick: label + "%" * percent for tick, label in zip(clean, written, strict=True)}
