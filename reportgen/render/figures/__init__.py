"""The report's vector figures. Importing this package does not load matplotlib."""

from reportgen.render.figures.plot import Plot
from reportgen.results.audit import Results

__all__ = ["Plot", "draw"]


def draw(results: Results) -> dict[str, Plot]:
    """Every figure that applies to these results, by name."""
    from reportgen.render.figures.catalogue import jobs

    return {name: job() for name, job in jobs(results).items()}
