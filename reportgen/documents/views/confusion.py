"""The confusion matrix, and the mistakes that stand out in it."""

from typing import Literal, NamedTuple

from reportgen.documents.tables import classes_held, longest_name, needing
from reportgen.results.audit import Results
from reportgen.results.performance import Cell


class ConfusionView(NamedTuple):
    lead: Literal["both", "positive", "negative", "commonest", "tied", "faultless"]
    """With two classes, which have test rows. With more, how the top mistake stands."""
    keys: list[str]
    mistakes: list[Cell]
    unanswered: list[Cell]
    grid: list[list[tuple[Literal["right", "wrong", "slight"], Cell | None]]]
    """By actual and then predicted class. Empty if there are too many for a table."""
    is_lettered: bool
    """Names too long for their columns stand in the rows only, and letters refer to them."""


def view(results: Results) -> ConfusionView:
    cells, classes = results.models[0].confusion, range(len(results.data.classes))
    mistakes = [cell for cell in cells if cell.predicted not in (cell.actual, None)]
    unanswered = [cell for cell in cells if cell.predicted is None]
    is_tied = len(mistakes) > 1 and mistakes[0].count == mistakes[1].count
    top: Literal["commonest", "tied"] = "tied" if is_tied else "commonest"
    filled = {(cell.actual, cell.predicted): cell for cell in cells}
    rows = classes if len(classes) <= 8 else ()
    columns = [*classes, None] if unanswered else classes
    return ConfusionView(
        lead=classes_held(results) if results.data.is_binary else top if mistakes else "faultless",
        keys=needing(results, "labels"),
        mistakes=mistakes,
        unanswered=unanswered,
        grid=[[_shaded(filled.get((row, column))) for column in columns] for row in rows],
        is_lettered=longest_name(results.data) * len(classes) > 84,
    )


def _shaded(cell: Cell | None) -> tuple[Literal["right", "wrong", "slight"], Cell | None]:
    if cell and cell.actual == cell.predicted:
        return "right", cell
    return "wrong" if cell and cell.share >= 0.05 else "slight", cell
