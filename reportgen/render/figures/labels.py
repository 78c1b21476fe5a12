"""Labels beside points, each in the nearest place that covers nothing."""

from collections.abc import Sequence

import numpy as np

from reportgen.render.figures.backend import BEFORE_ANCHOR, Align, Points
from reportgen.render.figures.panel import Box, Panel
from reportgen.render.figures.style import LEADER, SMALL
from reportgen.render.figures.text import width

_DISTANCES = (7, 11, 17, 24, 32, 42, 54, 68, 84)
_ANGLES = np.radians([0, -45, -90, 135, 45, 180, 90, -135, -22, -68, 22, 68, 158, 112, -158, -112])
_LEADER_FROM = 11
_HALF_HEIGHT = SMALL * 0.6


def label_points(panel: Panel, labels: Sequence[tuple[float, float, str]]) -> None:
    """Label each x and y, the most important first. One with no free place is left out."""
    taken = _Taken(panel)
    for x, y, words in labels:
        [point] = panel.place([x], [y])
        place = _free_place(taken, point, width(words, SMALL))
        if place is None:
            continue
        box, align, leader = place
        anchor = box.left + (box.right - box.left) * BEFORE_ANCHOR[align]
        panel.sheet.text(anchor, box.bottom + _HALF_HEIGHT, words, align, size=SMALL)
        taken.labels.append(box)
        if leader is not None:
            panel.sheet.line(leader, LEADER)
            taken.cover(_along(leader))


class _Taken:
    """Where a sheet has ink, to the nearest point, and the labels placed so far."""

    def __init__(self, panel: Panel) -> None:
        self.within = panel.box
        self.labels: list[Box] = []
        self._spots = panel.spots
        self._ink = np.zeros((int(panel.sheet.width) + 1, int(panel.sheet.height) + 1), dtype=bool)
        for line in panel.lines:
            self.cover(_along(line))
        for centres, radius in panel.spots:
            for x, y in centres:
                self._ink[_cells(Box(x - radius, y - radius, x + radius, y + radius))] = True

    def cover(self, points: Points) -> None:
        cells = points.astype(int).clip(0, np.array(self._ink.shape) - 1)
        self._ink[cells[:, 0], cells[:, 1]] = True

    def admits(self, box: Box) -> bool:
        left, bottom, right, top = self.within
        if box.left < left + 1 or box.bottom < bottom + 1 or box.right > right or box.top > top:
            return False
        padded = Box(box.left - 1, box.bottom, box.right + 1, box.top)
        return not self._ink[_cells(padded)].any() and not any(
            _overlap(padded, label) for label in self.labels
        )

    def misleads(self, point: Points, leader: Points) -> bool:
        """Whether a leader crosses a label, or a dot that it could be taken to come from."""
        path = _along(leader)
        x, y = path.T
        if any(
            ((left < x) & (x < right) & (bottom < y) & (y < top)).any()
            for left, bottom, right, top in self.labels
        ):
            return True
        return self.near_other_dot(point, path, 1)

    def near_other_dot(self, point: Points, places: Points, gap: float) -> bool:
        for centres, radius in self._spots:
            others = centres[np.linalg.norm(centres - point, axis=1) > radius + 3]
            if (np.linalg.norm(others[:, None] - places, axis=2) < radius + gap).any():
                return True
        return False


def _free_place(
    taken: _Taken, point: Points, length: float
) -> tuple[Box, Align, Points | None] | None:
    directions = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
    for distance in _DISTANCES:
        for direction in directions:
            x, y = point + distance * direction
            # The side nearest the point is anchored, so a narrower font stays as close to it.
            align: Align = (
                "left" if direction[0] > 0.1 else "right" if direction[0] < -0.1 else "center"
            )
            left = x - length * BEFORE_ANCHOR[align]
            middle = y + _HALF_HEIGHT * direction[1]
            box = Box(left, middle - _HALF_HEIGHT, left + length, middle + _HALF_HEIGHT)
            if not taken.admits(box):
                continue
            if distance < _LEADER_FROM:
                if taken.near_other_dot(point, np.array([(x, middle)]), distance):
                    continue
                return box, align, None
            leader = point + np.outer([3.5, distance - 1], direction)
            if not taken.misleads(point, leader):
                return box, align, leader
    return None


def _along(line: Points) -> Points:
    """Points about one point apart along a line."""
    corners = line[np.isfinite(line).all(axis=1)]
    travelled = np.concatenate([[0], np.hypot(*np.diff(corners, axis=0).T).cumsum()])
    steps = np.linspace(0, travelled[-1], int(travelled[-1]) + 2)
    return np.column_stack([np.interp(steps, travelled, side) for side in corners.T])


def _cells(box: Box) -> tuple[slice, slice]:
    left, bottom, right, top = (max(int(side), 0) for side in box)
    return slice(left, right + 1), slice(bottom, top + 1)


def _overlap(one: Box, other: Box) -> bool:
    return (
        one.left < other.right
        and other.left < one.right
        and one.bottom < other.top
        and other.bottom < one.top
    )
