"""The operating point and the featured thresholds, marked on curves and on score axes."""

from dataclasses import dataclass, replace
from math import ceil

from reportgen.render.figures.labels import label_points
from reportgen.render.figures.legend import Entry
from reportgen.render.figures.panel import Panel
from reportgen.render.figures.style import INK, LEADER, MUTED, ORANGE, SMALL, Dot, Pen
from reportgen.render.figures.text import distinct_numbers, width
from reportgen.results.estimate import Figures
from reportgen.results.performance import ModelResults

HEADROOM = 10.0
"""The room above a panel for the labels of `rule_thresholds`."""

_OPERATING_DOT = Dot(ORANGE, 5.6, "D")
_OTHER_DOT = Dot(INK, 5.2, hollow=True)
_OPERATING_RULE = Pen(INK, 0.8)
_OTHER_RULE = Pen(MUTED, 0.6, (2, 2))
_GAP = 5.0
_MOST_OTHERS = 6
"""More marks would bury the curves, so a longer list of thresholds is thinned evenly."""


@dataclass(frozen=True)
class Mark:
    threshold: float | None
    label: str
    figures: Figures
    operating: bool


def marks(model: ModelResults) -> list[Mark]:
    """The operating point first. It has no threshold if the model gave its own labels."""
    point = model.operating_point
    rows = [(point.threshold, model.test, True)] if point else []
    others = [
        (row.threshold, row.figures, False)
        for row in model.thresholds
        if row.featured and not (point and row.threshold == point.threshold)
    ]
    rows += others[:: ceil(len(others) / _MOST_OTHERS) or 1]
    values = [threshold for threshold, _, _ in rows if threshold is not None]
    labels: dict[float | None, str] = dict(zip(values, distinct_numbers(values), strict=True))
    return [Mark(at, labels.get(at, ""), figures, operating) for at, figures, operating in rows]


def dot_entries(marked: list[Mark]) -> list[Entry]:
    entries: dict[bool, Entry] = {
        True: ("Operating point", _OPERATING_DOT),
        False: ("Other threshold", _OTHER_DOT),
    }
    return [entries[kind] for kind in dict.fromkeys(mark.operating for mark in marked)]


def on_curve(model: ModelResults, x: str, y: str) -> list[Mark]:
    """The marks at which both metrics are defined. Cross-fitted figures are of no one threshold."""
    pooled = model.choice is not None and model.choice.method == "cross_fitted"
    return [
        replace(mark, label="By the rule") if pooled and mark.operating else mark
        for mark in marks(model)
        if all(key in mark.figures and mark.figures[key].value is not None for key in (x, y))
    ]


def dot_thresholds(panel: Panel, marked: list[Mark], x: str, y: str) -> None:
    """Mark each threshold where its two metrics put it. Those that coincide share a label."""
    places: dict[tuple[float, float], list[Mark]] = {}
    for mark in marked:
        place = (mark.figures[x].value or 0.0, mark.figures[y].value or 0.0)
        places.setdefault(place, []).append(mark)
    for (across, up), here in reversed(places.items()):
        panel.dots([across], [up], _OPERATING_DOT if here[0].operating else _OTHER_DOT)
    labels = [(*place, _shared_label(here)) for place, here in places.items()]
    label_points(panel, [label for label in labels if label[2]])


def rule_thresholds(panel: Panel, marked: list[Mark]) -> None:
    """Rule a line at each threshold, and label as many as fit above the panel."""
    left, _, right, top = panel.box
    room = right - left
    labelled: list[tuple[float, Mark]] = []
    for mark in marked:
        if mark.threshold is None:
            continue
        panel.upright(mark.threshold, _OPERATING_RULE if mark.operating else _OTHER_RULE)
        room -= width(mark.label, SMALL) + _GAP
        if room >= 0:
            labelled.append((float(panel.x.place(mark.threshold, left, right)), mark))
    labelled.sort(key=lambda pair: pair[0])
    widths = [width(mark.label, SMALL) + _GAP for _, mark in labelled]
    centres = _spread([at for at, _ in labelled], widths, left - 12, panel.sheet.width)
    for (at, mark), centre in zip(labelled, centres, strict=True):
        panel.sheet.line([(at, top), (centre, top + 4.5)], LEADER)
        colour = INK if mark.operating else MUTED
        panel.sheet.text(centre, top + 9.5, mark.label, "center", colour, SMALL)


def _shared_label(here: list[Mark]) -> str:
    ordered = sorted((mark.threshold, mark.label) for mark in here if mark.threshold is not None)
    labels = [label for _, label in ordered]
    return ", ".join(labels) if len(labels) <= 2 else f"{labels[0]} to {labels[-1]}"


def _spread(wanted: list[float], widths: list[float], start: float, end: float) -> list[float]:
    """Centres for labels in rising order: those that would touch form a run about their mean."""
    runs: list[tuple[float, list[int]]] = []
    for index in range(len(wanted)):
        members = [index]
        while True:
            length = sum(widths[member] for member in members)
            middle = sum(wanted[member] for member in members) / len(members)
            begin = min(max(middle - length / 2, start), end - length)
            if not runs or runs[-1][0] + sum(widths[member] for member in runs[-1][1]) <= begin:
                break
            members = runs.pop()[1] + members
        runs.append((begin, members))
    return [
        begin + sum(widths[members[0] : member]) + widths[member] / 2
        for begin, members in runs
        for member in members
    ]
