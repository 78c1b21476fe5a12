"""The palette, pens and type sizes. Lengths are in points."""

from dataclasses import dataclass
from typing import Literal

INK = "#1b2430"
MUTED = "#5b6675"
BLUE = "#1f5fa8"
ORANGE = "#d9822b"
RED = "#b3261e"
GREEN = "#00876c"
PURPLE = "#b5569a"
SKY = "#4aa3dc"
WHITE = "#ffffff"
PALE_RULE = "#e8ebef"
GREY = "#aab3bf"

FONTS = ("Source Sans 3", "Helvetica Neue", "Arial", "sans-serif")
TEXT = 8.5
SMALL = 8.0


@dataclass(frozen=True)
class Pen:
    colour: str
    width: float = 1.4
    dashes: tuple[float, ...] | None = None
    opacity: float = 1.0


@dataclass(frozen=True)
class Dot:
    colour: str
    size: float = 5.0
    shape: Literal["o", "s", "D"] = "o"
    """Circle, square or diamond."""
    hollow: bool = False
    opacity: float = 1.0


@dataclass(frozen=True)
class Fill:
    colour: str
    opacity: float = 1.0


MAIN = Pen(BLUE, 1.6)
SECOND = Pen(ORANGE, 1.4, (4.5, 2))
THIRD = Pen(INK, 1.2, (1.2, 1.6))
SERIES = (
    MAIN,
    SECOND,
    THIRD,
    Pen(GREEN, 1.3, (6, 1.6, 1.2, 1.6)),
    Pen(PURPLE, 1.3, (2.4, 1.4)),
    Pen(SKY, 1.1),
)
"""Each differs in its dashes or weight too, so that a grey print still tells them apart."""

FAINT = Pen(GREY, 0.6, opacity=0.8)
REFERENCE = Pen(MUTED, 0.7, (3, 2.5))
GRID = Pen(PALE_RULE, 0.5)
BASELINE = Pen(GREY, 0.7)
LEADER = Pen(MUTED, 0.4)
WHISKER = Pen(BLUE, 1.0)
BAND = Fill(BLUE, 0.16)
POINT = Dot(BLUE)
