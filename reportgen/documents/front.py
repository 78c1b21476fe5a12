"""Decides what page one has room for.

The HTML and the PDF are the same page, so this estimates heights and does not measure them.
Lengths are millimetres on A4, taken from report.css and rounded up.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil

from reportgen.documents.tables import failed_first
from reportgen.results.audit import Results
from reportgen.results.gates import Gate
from reportgen.wording.prose import opening

_ROOM = {"A4": 254.0, "Letter": 250.0}
"""Letter has 242 mm, but is set 4% smaller."""
_FEWEST_GATES = 3


@dataclass(frozen=True)
class Front:
    gates: tuple[Gate, ...]
    """Those on page one, failed ones first."""
    gates_in_full: bool = True
    """If not, page one gives each a single line, and a section gives them all."""
    meanings: bool = True
    """Whether each headline figure is explained."""
    strips: bool = True
    """Whether the natural frequencies are drawn too."""
    message_length: int = 330
    """The most characters of a finding's message; 0 for its title alone."""


def plan(results: Results) -> Front:
    """The fullest page that fits. Whatever it leaves out is given in a later section."""
    for front in _ever_shorter(Front(tuple(failed_first(results.gates)))):
        if _height(results, front) <= _ROOM[results.paper]:
            break
    return front


def _ever_shorter(front: Front) -> Iterator[Front]:
    yield front
    yield (front := replace(front, message_length=150))
    yield (front := replace(front, meanings=False))
    yield (front := replace(front, strips=False))
    yield (front := replace(front, message_length=0))
    for count in range(min(len(front.gates), 30), min(len(front.gates), _FEWEST_GATES) - 1, -1):
        if count:
            yield replace(front, gates=front.gates[:count], gates_in_full=False)


def _height(results: Results, front: Front) -> float:
    callout = (32 if front.strips else 15) + 5.5 * (len(_class_names(results)) > 34)
    callout += 16.5 * bool(results.models[0].choice)
    callout += 6 * any(cell.predicted is None for cell in results.models[0].confusion)
    row = 11.5 if front.meanings else 6.8
    headline = 24 + 4 * bool(results.prevalence_in_use) + row * len(results.headline)
    return (
        _opening(results)
        + _verdict(results, front)
        + callout
        + headline
        + _findings(results, front)
    )


def _opening(results: Results) -> float:
    about, title = results.about, results.title
    masthead = 9  # With a logo, or the like in a house style.
    heading = 6 + (6.1 * _lines(title, 58) if title[60:] else 8.7 * _lines(title, 42))
    byline = 5 * _lines(f"{about.owner}{about.version}", 95) if about else 0
    names = [
        results.data.target,
        _class_names(results) * 2,
        results.data.roles.get("group", ""),
        *(model.info.name for model in (*results.models[:3], *results.models[:1])),
        *(source.name for source in results.data.sources[:2]),
    ]
    words = 165 + 90 * len(results.models[1:2]) + 80 * bool(results.split.test.entities)
    words += 50 * bool(results.data.window) + sum(map(len, names))
    return masthead + heading + byline + 5.2 * ceil(words / 100)


def _verdict(results: Results, front: Front) -> float:
    if not (results.gates or results.baseline or results.history):
        return 0
    rows = sum(_gate(gate, front.gates_in_full) for gate in front.gates)
    table = 10 + rows + 3.5 * (not front.gates_in_full) if results.gates else 0
    since = 2 * bool(results.baseline) + bool(results.history and results.history.new_baseline)
    since += bool(results.baseline and results.baseline.cautions)
    return 13 + 4.7 * (since or bool(results.history)) + table


def _gate(gate: Gate, in_full: bool) -> float:
    named = f"{gate.text} {gate.where or ''}"
    if not in_full:
        return 1.8 + 4.0 * _lines(named[:140], 62)
    small = f"{named} {gate.reason or ''}"
    return 1.8 + 4.0 * _lines(gate.description, 76) + 3.5 * _lines(small, 90)


def _findings(results: Results, front: Front) -> float:
    shown = [found for found in results.findings if not found.accepted][:3]
    texts = [
        found.title + opening(found.message, front.message_length)
        if front.message_length and found.severity != "note"
        else found.title
        for found in shown
    ]
    accepted = "; ".join([found.title[:60] for found in results.findings if found.accepted][:3])
    return 17 + 4.8 * _lines(accepted, 98) + sum(1.8 + 4.8 * _lines(text, 98) for text in texts)


def _class_names(results: Results) -> str:
    classes = results.data.classes
    return "".join(each.name for each in classes) if len(classes) == 2 else ""


def _lines(text: str, per_line: int) -> int:
    """An ideograph is as wide as two letters."""
    return ceil((len(text) + sum(letter >= "\u2e80" for letter in text)) / per_line)
