"""Results in, matplotlib Axes out.

Listing the plots does not load matplotlib. Only `layout` and `svg` import it at the top; the
other modules import what they need of it inside their functions.
"""

from reportgen.plots.catalogue import PLOTS, available, plot

__all__ = ["PLOTS", "available", "plot"]
