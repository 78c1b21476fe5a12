"""How well a two-class model's scores rank the rows: ROC, precision–recall and gains."""

from collections.abc import Sequence

from reportgen.render.figures.axis import around, shares
from reportgen.render.figures.backend import Sheet
from reportgen.render.figures.legend import Entry
from reportgen.render.figures.panel import Panel, Values, chart
from reportgen.render.figures.style import BLUE, MAIN, REFERENCE, THIRD, Dot
from reportgen.render.figures.thresholds import dot_entries, dot_thresholds, on_curve
from reportgen.results.estimate import Curve
from reportgen.results.performance import Decile, ModelResults

NO_SKILL: Entry = ("No skill", REFERENCE)


def roc_chart(entries: Sequence[Entry]) -> Panel:
    panel = chart(shares("False positive rate"), shares("Recall"), entries)
    panel.line([0, 1], [0, 1], REFERENCE)
    return panel


def precision_recall_chart(entries: Sequence[Entry], prevalence: float, heights: Values) -> Panel:
    highest = 1.1 * max([prevalence, *(height or 0 for height in heights)])
    y = shares("Precision") if highest > 0.5 else around("Precision", [0, highest], percent=True)
    panel = chart(shares("Recall"), y, entries)
    panel.level(prevalence, REFERENCE)
    return panel


def roc(model: ModelResults, curve: Curve) -> Sheet:
    marked = on_curve(model, "fpr", "recall")
    panel = roc_chart([*dot_entries(marked), NO_SKILL])
    if curve.low and curve.high:
        panel.band(curve.x, curve.low, curve.high)
    panel.curve(curve, MAIN)
    dot_thresholds(panel, marked, "fpr", "recall")
    return panel.sheet


def precision_recall(model: ModelResults, curve: Curve, prevalence: float) -> Sheet:
    marked = on_curve(model, "recall", "precision")
    heights = [*curve.y, *(mark.figures["precision"].value for mark in marked)]
    entries = [*dot_entries(marked), NO_SKILL]
    panel = precision_recall_chart(entries, prevalence, heights)
    panel.curve(stepped(curve), MAIN)
    dot_thresholds(panel, marked, "recall", "precision")
    return panel.sheet


def gains(deciles: Sequence[Decile], prevalence: float, lowest_first: bool) -> Sheet:
    panel = chart(
        shares(f"Share of rows, {'lowest' if lowest_first else 'highest'} scores first"),
        shares("Share of positives found"),
        [("Model", MAIN), ("Perfect", THIRD), NO_SKILL],
    )
    taken = [decile.share for decile in deciles]
    found = [decile.gain for decile in deciles]
    panel.line([0, 1], [0, 1], REFERENCE)
    panel.line([0, prevalence, 1], [0, 1, 1], THIRD)
    panel.line([0, *taken], [0, *found], MAIN)
    panel.dots(taken, found, Dot(BLUE, 4.5))
    return panel.sheet


def stepped(curve: Curve) -> Curve:
    """Precision as average precision sums it. Straight lines would flatter tied scores."""
    x = [recall for recall in curve.x for _ in range(2)]
    y = [precision for precision in curve.y for _ in range(2)]
    return Curve(x=tuple(x[:-1]), y=tuple(y[1:]))
