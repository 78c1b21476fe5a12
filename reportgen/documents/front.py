"""The levels of detail of page one. Whatever a level leaves out is given in a later section."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from reportgen.documents.tables import failed_first
from reportgen.results.audit import Results
from reportgen.results.gates import Gate

_MOST_GATES_ON_SCREEN = 10
_MOST_GATES, _FEWEST_GATES = 30, 3


@dataclass(frozen=True)
class Front:
    gates: tuple[Gate, ...]
    """Those on page one, failed ones first."""
    gates_in_full: bool = True
    """If not, page one gives each a single line, and a section gives them all."""
    meanings: bool = True
    """Whether each headline metric is explained."""
    strips: bool = True
    """Whether the natural frequencies are drawn too."""
    message_length: int = 330
    """The most characters of a finding's message; 0 for its title alone."""


def on_screen(results: Results) -> Front:
    """A screen has no page to fill, but many gates would bury the headline metrics."""
    gates = tuple(failed_first(results.gates))
    return Front(gates[:_MOST_GATES_ON_SCREEN], len(gates) <= _MOST_GATES_ON_SCREEN)


def on_paper(results: Results, fits: Callable[[Front], bool]) -> Front:
    """The fullest level that fits, or else the shortest. Most reports need one trial."""
    fullest = Front(tuple(failed_first(results.gates)))
    if fits(fullest):
        return fullest
    shorter = list(_ever_shorter(fullest))
    return shorter[bisect_left(shorter, True, hi=len(shorter) - 1, key=fits)]


def _ever_shorter(front: Front) -> Iterator[Front]:
    yield (front := replace(front, message_length=150))
    yield (front := replace(front, meanings=False))
    yield (front := replace(front, strips=False))
    yield (front := replace(front, message_length=0))
    gates = front.gates[:_MOST_GATES]
    for count in range(len(gates), 0, -1):
        yield replace(front, gates=gates[:count], gates_in_full=False)
        if count <= _FEWEST_GATES:
            break
