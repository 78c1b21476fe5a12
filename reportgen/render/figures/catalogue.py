"""Which figures a report has, each as a job that can run in any process."""

from collections.abc import Callable, Iterator
from functools import partial

from reportgen.render.figures import ranking
from reportgen.render.figures.backend import Sheet, own_settings
from reportgen.render.figures.plot import Plot
from reportgen.results.audit import Results

Drawings = Iterator[tuple[str, Callable[[], Sheet]]]


def jobs(results: Results) -> dict[str, Callable[[], Plot]]:
    """The figures that apply, by name. The jobs are independent and can be pickled."""
    return {name: partial(_finish, drawing) for name, drawing in _scores(results)}


def _finish(drawing: Callable[[], Sheet]) -> Plot:
    with own_settings():
        return drawing().finish()


def _scores(results: Results) -> Drawings:
    model = results.models[0]
    curves = model.ranking
    if not curves:
        return
    prevalence = results.test_shares[-1]
    if curves.roc:
        yield "roc", partial(ranking.roc, model, curves.roc)
    if curve := curves.precision_recall:
        yield "precision_recall", partial(ranking.precision_recall, model, curve, prevalence)
    if curves.deciles:
        lowest_first = model.info.score_kind == "lower"
        yield "gains", partial(ranking.gains, curves.deciles, prevalence, lowest_first)
