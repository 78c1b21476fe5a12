"""Results in, matplotlib Axes out.

Listing the plots loads neither matplotlib nor numpy. Only `layout` and `svg` import them at the
top; the other modules import them, and `stats`, inside their functions.
"""

from reportgen.plots.catalogue import PLOTS, available, plot

__all__ = ["PLOTS", "available", "plot"]
