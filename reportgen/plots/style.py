"""The palette, the styles of lines and dots, and the report's matplotlib settings."""

from typing import Any

Style = dict[str, Any]
"""Keywords for `Axes.plot` or `Axes.fill_between`."""

INK = "#1b2430"
MUTED = "#5b6675"
GREY = "#aab3bf"
BLUE = "#1f5fa8"
ORANGE = "#d9822b"
RED = "#b3261e"

# In inches, as the page offers them.
FULL_WIDTH = 6.7
HALF_WIDTH = 3.25
HEIGHT = 2.7

MAIN: Style = {"color": BLUE, "linewidth": 1.6}
SECOND: Style = {"color": ORANGE, "linewidth": 1.4, "dashes": (4.5, 2)}
THIRD: Style = {"color": INK, "linewidth": 1.2, "dashes": (1.2, 1.6)}
SERIES: tuple[Style, ...] = (
    MAIN,
    SECOND,
    THIRD,
    {"color": "#00876c", "linewidth": 1.3, "dashes": (6, 1.6, 1.2, 1.6)},
    {"color": "#b5569a", "linewidth": 1.3, "dashes": (2.4, 1.4)},
    {"color": "#4aa3dc", "linewidth": 1.1},
)
"""Each differs in its dashes or weight too, so that a grey print still tells them apart."""

FAINT: Style = {"color": GREY, "linewidth": 0.6, "alpha": 0.8}
REFERENCE: Style = {"color": MUTED, "linewidth": 0.7, "dashes": (3, 2.5)}
GRID: Style = {"color": "#e8ebef", "linewidth": 0.5}
THIN: Style = {"color": BLUE, "linewidth": 1.0}
BAND: Style = {"color": BLUE, "alpha": 0.16, "linewidth": 0}
LEADER: Style = {"arrowstyle": "-", "color": MUTED, "linewidth": 0.4, "shrinkA": 0, "patchA": None}

SETTINGS: dict[Any, Any] = {
    "font.size": 8,
    "font.sans-serif": ["Source Sans 3", "Helvetica Neue", "Arial"],
    "text.color": INK,
    "text.parse_math": False,
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.facecolor": "none",
    "axes.grid": True,
    "axes.labelcolor": INK,
    "axes.labelsize": 8.5,
    "axes.linewidth": 0.7,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlepad": 4,
    "axes.titlesize": 8.5,
    "axes.titley": 1,
    "axes.formatter.limits": (-9, 9),
    "axes.formatter.useoffset": False,
    "grid.color": GRID["color"],
    "grid.linewidth": GRID["linewidth"],
    "lines.scale_dashes": False,
    "lines.solid_capstyle": "butt",
    "xtick.bottom": False,
    "xtick.labelcolor": MUTED,
    "xtick.major.size": 1.5,
    "ytick.labelcolor": MUTED,
    "ytick.left": False,
    "ytick.major.size": 0,
    "svg.fonttype": "none",
    "svg.hashsalt": "reportgen",
}


def dots(color: str = BLUE, size: float = 5, marker: str = "o", hollow: bool = False) -> Style:
    """Markers without a line. A white rim keeps solid ones apart where they overlap."""
    return {
        "linestyle": "none",
        "marker": marker,
        "markersize": size - hollow,
        "markerfacecolor": "white" if hollow else color,
        "markeredgecolor": color if hollow else "white",
        "markeredgewidth": 0.9 if hollow else 0.5,
    }
