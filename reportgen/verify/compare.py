"""Name what differs between what a report holds and what was recomputed."""

import json
import math
from collections.abc import Iterator
from typing import Any

from reportgen.documents.formats import FILE_OF_FORMAT
from reportgen.results.audit import Results
from reportgen.verify.outcome import Verification, from_differences
from reportgen.wording.numbers import counted

RELATIVE = 1e-6
ABSOLUTE = 1e-9

# Inputs are compared by their hashes, and `render` may change the title and the paper.
_APART: dict[str, Any] = {
    "title": True,
    "paper": True,
    "data": {"sources"},
    "models": {"__all__": {"info": {"file": {"name"}}}},
    "provenance": {"versions", "settings"},
}
_SUBJECTS = {
    "verdict": "The verdict",
    "gates": "The gates",
    "findings": "The findings and checks",
    "checks": "The findings and checks",
}
FIGURES = f"The figures, to a relative {RELATIVE:g} or an absolute {ABSOLUTE:g}"
_ABSENT = object()
_LONGEST = 160
_BEFORE, _AFTER = 30, 40


def compare_results(stored: Results, fresh: Results) -> list[Verification]:
    theirs, ours = (each.model_dump(mode="json", exclude=_APART) for each in (stored, fresh))
    found: dict[str, list[str]] = {subject: [] for subject in (FIGURES, *_SUBJECTS.values())}
    # The models come first, because their metrics are the ones that a reader knows.
    for key in sorted(ours, key=lambda key: key != "models"):
        found[_SUBJECTS.get(key, FIGURES)] += differences(key, theirs[key], ours[key])
    return [from_differences(subject, details) for subject, details in found.items()]


def differences(place: str, theirs: object, ours: object) -> Iterator[str]:
    if isinstance(theirs, dict) and isinstance(ours, dict):
        yield from _by_name(place, "{}.{}", theirs, ours)
    elif isinstance(theirs, list) and isinstance(ours, list):
        left, right = _named(theirs), _named(ours)
        if left is None or right is None:
            left, right = dict(enumerate(theirs)), dict(enumerate(ours))
        yield from _by_name(place, "{}[{}]", left, right)
    elif not _agree(theirs, ours):
        yield f"{place}: the report has {_shown(theirs)}; recomputed, {_shown(ours)}."


def _by_name(place: str, form: str, theirs: dict[Any, Any], ours: dict[Any, Any]) -> Iterator[str]:
    for name in ours | theirs:
        pair = theirs.get(name, _ABSENT), ours.get(name, _ABSENT)
        yield from differences(form.format(place, name), *pair)
    # Order has meaning: the first model is the one under audit, and the worst finding leads.
    if form.endswith("]") and theirs.keys() == ours.keys() and list(theirs) != list(ours):
        yield f"{place}: the report has them in another order."


def _named(items: list[Any]) -> dict[Any, Any] | None:
    """By their own names, so that one missing item does not shift all the rest."""
    named = {_name(item): item for item in items}
    return named if None not in named and len(named) == len(items) else None


def _name(item: object) -> object:
    if not isinstance(item, dict):
        return None
    own = item.get("info", item)
    keys = ("id", "text", "name", "column", "metric", "feature")
    return next((own[key] for key in keys if isinstance(own.get(key), str)), None)


def _agree(theirs: object, ours: object) -> bool:
    if isinstance(theirs, float) and isinstance(ours, float):
        return math.isclose(theirs, ours, rel_tol=RELATIVE, abs_tol=ABSOLUTE)
    return theirs == ours


def _shown(value: object) -> str:
    if value is _ABSENT or value is None:
        return "nothing"
    if isinstance(value, dict | list):
        return "an entry"
    text = f"{value:.8g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}..."


def compare_predictions(found: bytes, expected: bytes) -> Verification:
    """Differences are named by line, so that no row is printed."""
    theirs, ours = found.splitlines(), expected.splitlines()
    details = []
    if len(theirs) != len(ours):
        details.append(f"It has {counted(len(theirs), 'line')}; recomputed, {len(ours):,}.")
    pairs = enumerate(zip(theirs, ours, strict=False), start=1)
    if unequal := [number for number, pair in pairs if not _same_line(*pair)]:
        details.append(f"It differs on {counted(len(unequal), 'line')}, from line {unequal[0]:,}.")
    return from_differences(FILE_OF_FORMAT["predictions"], details)


def _same_line(found: bytes, expected: bytes) -> bool:
    """The score comes last, and another machine's fit may move its final digits."""
    if found == expected:
        return True
    (start, _, score), (due_start, _, due) = found.rpartition(b","), expected.rpartition(b",")
    try:
        return start == due_start and _agree(float(score), float(due))
    except ValueError:
        return False


def first_change(found: str, expected: str) -> str:
    """A predicate for a sentence whose subject is the text that was found."""
    unequal = (at for at, (a, b) in enumerate(zip(found, expected, strict=False)) if a != b)
    at = next(unequal, min(len(found), len(expected)))
    start = max(at - _BEFORE, expected.rfind("\n", 0, at) + 1)
    theirs, ours = (repr(text[start : at + _AFTER]) for text in (found, expected))
    line = found.count("\n", 0, at) + 1
    return f"has {theirs} on line {line}, where {ours} is expected."
