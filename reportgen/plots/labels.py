"""Labels beside points, each in the nearest place that covers nothing."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product
from math import cos, dist, radians, sin
from typing import TYPE_CHECKING

from reportgen.plots.axes import font_size
from reportgen.plots.style import LEADER
from reportgen.plots.text import BEFORE_ANCHOR, width

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DISTANCES = (7.5, 12, 18, 26, 36, 48, 62, 80)
"""In points. All but the first get a leader."""
_ANGLES = (0, -45, -90, 135, 45, 180, 90, -135, -22, -68, 22, 68, 158, 112, -158, -112)


def label_points(ax: Axes, labels: Iterable[tuple[tuple[float, float], str]]) -> None:
    """The most important come first. One with no free place is left out."""
    from matplotlib.path import Path
    from matplotlib.transforms import Bbox

    point = ax.figure.dpi / 72
    em = font_size() * point
    lines, dots = [], []
    for line in ax.lines:
        path = line.get_transform().transform_path(line.get_path())
        if line.get_linestyle() == "None":
            reach = line.get_markersize() / 2 * point
            dots += [Bbox([at, at]).padded(reach) for at, _ in path.iter_segments(simplify=False)]
        else:
            lines.append(path)
    placed: list[Bbox] = []
    for place, label in labels:
        start = ax.transData.transform(place)
        others = [dot for dot in dots if not dot.padded(3 * point).contains(*start)]
        for distance, angle in product(_DISTANCES, map(radians, _ANGLES)):
            offset = (distance * cos(angle), distance * sin(angle))
            x, y = start + [point * each for each in offset]
            # The side nearest the point is anchored, so a narrower font stays as close to it.
            side = "left" if cos(angle) > 0.1 else "right" if cos(angle) < -0.1 else "center"
            rise = 0.5 * em * sin(angle)
            length = width(label) * em
            left = x - length * BEFORE_ANCHOR[side]
            box = Bbox.from_bounds(left, y + rise - em / 2, length, em).padded(1.2 * point)
            leader = Path([tuple(start), (x, y)])
            # Without a leader, a label seems to belong to the nearest dot.
            led = distance > _DISTANCES[0]
            nearest = min(dots, key=lambda dot: dist(dot.p0 + dot.p1, box.p0 + box.p1))
            if (
                (not led and dist((nearest.p0 + nearest.p1) / 2, start) > point)
                or ax.bbox.count_contains(box.corners()) < 4
                or box.count_overlaps([*placed, *dots])
                or any(line.intersects_bbox(box, filled=False) for line in lines)
                or any(leader.intersects_bbox(each, filled=False) for each in (*placed, *others))
            ):
                continue
            arrow = LEADER | {
                "shrinkA": 1.5,
                "shrinkB": 3.5,
                "relpos": (BEFORE_ANCHOR[side], 0.5 - sin(angle) / 2),
            }
            ax.annotate(
                label,
                place,
                (offset[0], offset[1] + rise / point),
                textcoords="offset points",
                ha=side,
                va="center",
                arrowprops=arrow if led else None,
                parse_math=False,
            )
            placed.append(box)
            lines.append(leader)
            break
