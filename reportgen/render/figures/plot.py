"""A finished figure, and the sizes that the page offers it."""

from dataclasses import dataclass

POINTS_PER_INCH = 72
FULL_WIDTH = 6.7
HALF_WIDTH = 3.25
HALF_HEIGHT = 2.7
"""Half-width figures that sit in pairs share one height."""


@dataclass(frozen=True)
class Words:
    """A line of a figure's text. Its anchor is in shares of the figure, from the top left."""

    text: str
    x: float
    y: float
    before: float
    """The share of the text that comes before the anchor."""
    size: float
    colour: str


@dataclass(frozen=True)
class Plot:
    """An SVG document and its size in inches."""

    svg: str
    width: float
    height: float
    backdrop: str
    """The SVG without `shaped`."""
    shaped: tuple[Words, ...]
    """Text whose letters join, stack or run from the right, which the page sets over the figure.

    WeasyPrint draws the text of an SVG one letter at a time, and that garbles such scripts.
    """
