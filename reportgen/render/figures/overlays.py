"""Many curves on one panel: a few named, and the rest faint behind them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reportgen.render.figures.backend import Sheet
from reportgen.render.figures.legend import Entry
from reportgen.render.figures.panel import Panel
from reportgen.render.figures.ranking import NO_SKILL, precision_recall_chart, roc_chart, stepped
from reportgen.render.figures.style import FAINT, SERIES
from reportgen.results.estimate import Curve

_NAMED_IN_A_CROWD = 4


@dataclass(frozen=True)
class Overlay:
    curves: Sequence[tuple[str, Curve]]
    """With their names; those that most deserve naming come first."""
    plural: str
    """What the curves are of, such as "models"."""

    @property
    def named(self) -> int:
        return len(self.curves) if len(self.curves) <= len(SERIES) else _NAMED_IN_A_CROWD


def roc(overlay: Overlay) -> Sheet:
    return _draw(roc_chart(_entries(overlay)), overlay)


def precision_recall(overlay: Overlay, prevalence: float) -> Sheet:
    heights = [height for _, curve in overlay.curves for height in curve.y]
    steps = replace(overlay, curves=[(name, stepped(curve)) for name, curve in overlay.curves])
    return _draw(precision_recall_chart(_entries(overlay), prevalence, heights), steps)


def _entries(overlay: Overlay) -> list[Entry]:
    named = overlay.curves[: overlay.named]
    entries: list[Entry] = [(name, pen) for (name, _), pen in zip(named, SERIES, strict=False)]
    if len(overlay.curves) > overlay.named:
        entries.append((f"{len(overlay.curves) - overlay.named} more {overlay.plural}", FAINT))
    return [*entries, NO_SKILL]


def _draw(panel: Panel, overlay: Overlay) -> Sheet:
    for index, (_, curve) in reversed(list(enumerate(overlay.curves))):
        panel.curve(curve, SERIES[index] if index < overlay.named else FAINT)
    return panel.sheet
