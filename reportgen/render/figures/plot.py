"""A finished figure, and the sizes that the page offers it."""

from dataclasses import dataclass

POINTS_PER_INCH = 72
FULL_WIDTH = 6.7
HALF_WIDTH = 3.25
HALF_HEIGHT = 2.7
"""Half-width figures that sit in pairs share one height."""


@dataclass(frozen=True)
class Plot:
    """An SVG document and its size in inches."""

    svg: str
    width: float
    height: float
