"""Many classes at a glance: each one's recall against its precision."""

from collections.abc import Sequence
from dataclasses import replace
from math import sqrt

from reportgen.render.figures.axis import Axis, around
from reportgen.render.figures.backend import Sheet
from reportgen.render.figures.labels import label_points
from reportgen.render.figures.panel import chart
from reportgen.render.figures.plot import FULL_WIDTH
from reportgen.render.figures.style import BLUE, INK, ORANGE, SMALL, Dot
from reportgen.render.figures.text import fit
from reportgen.results.estimate import Estimate
from reportgen.results.performance import ClassResults

Place = tuple[float, float]
Places = dict[Place, list[tuple[str, ClassResults]]]

_MOST_NAMED = 8
_NEVER_PREDICTED = Dot(INK, 7, hollow=True)
_CLASS = Dot(BLUE, 7, opacity=0.45)
_WEAK = Dot(ORANGE, 7, "s")
_KINDS = {
    _CLASS: "Class, sized by its rows",
    _NEVER_PREDICTED: "Never predicted, so no precision",
    _WEAK: "Lowest F1",
}
"""In the order of drawing."""


def recall_against_precision(classes: Sequence[ClassResults], names: Sequence[str]) -> Sheet:
    """A dot per class that has test rows, with the weakest named."""
    places = _places(classes, names)
    weakest = [place for place in places if place != (1, 1)]
    weakest = weakest[: min(_MOST_NAMED, len(classes) // 2)]
    most_rows = max(result.rows for result in classes)
    largest = 15 if len(classes) <= 60 else 11
    dots: dict[Dot, dict[int, set[Place]]] = {kind: {} for kind in _KINDS}
    for place, here in places.items():
        for _, result in here:
            size = max(4, round(largest * sqrt(result.rows / most_rows)))
            kind = _WEAK if place in weakest else _CLASS
            if _value(result, "precision") is None:
                # Large enough to show as a ring around a class that is predicted but never found.
                kind, size = _NEVER_PREDICTED, max(size, 9)
            dots[kind].setdefault(size, set()).add(place)

    panel = chart(
        _up_to_all("Recall", [recall for recall, _ in places], 0.025),
        _up_to_all("Precision", [precision for _, precision in places], 0.05),
        [(name, kind) for kind, name in _KINDS.items() if dots[kind]],
        sheet=Sheet(FULL_WIDTH, 3.3),
    )
    for kind, by_size in dots.items():
        for size in sorted(by_size, reverse=True):
            recalls, precisions = zip(*sorted(by_size[size]), strict=True)
            panel.dots(recalls, precisions, replace(kind, size=size))
    labels = []
    firsts = fit([places[place][0][0] for place in weakest], 110, SMALL)
    for place, name in zip(weakest, firsts, strict=True):
        others = len(places[place]) - 1
        labels.append((*place, f"{name} and {others:,} more" if others else name))
    label_points(panel, labels)
    return panel.sheet


def _up_to_all(title: str, values: list[float], margin: float) -> Axis:
    """From the lowest class to 100%, with a margin that keeps a dot at either end inside."""
    axis = around(title, [*values, 1], percent=True)
    spare = margin * (axis.high - axis.low)
    return replace(axis, low=axis.low - spare, high=axis.high + spare)


def _places(classes: Sequence[ClassResults], names: Sequence[str]) -> Places:
    """The classes at each recall and precision, lowest F1 first. Small ones often coincide."""
    named = sorted(
        zip(names, classes, strict=True),
        key=lambda pair: (_value(pair[1], "f1") or 0, -pair[1].rows),
    )
    places: Places = {}
    for name, result in named:
        recall = _value(result, "recall")
        if recall is not None:
            place = (recall, _value(result, "precision") or 0)
            places.setdefault(place, []).append((name, result))
    return places


def _value(result: ClassResults, key: str) -> float | None:
    return result.figures.get(key, Estimate()).value
