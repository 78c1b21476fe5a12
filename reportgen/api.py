"""The Python interface: the command's settings and errors, with results to explore."""

import html
import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self, cast

import pandas as pd

from reportgen import pipeline, plots
from reportgen.documents.formats import make_documents
from reportgen.documents.metrics_csv import COLUMNS, metric_rows
from reportgen.settings.gather import gather, validated
from reportgen.settings.model import Rendering
from reportgen.stats.glossary import Described
from reportgen.store.publish import publish, warn_of_rows_left, write_again
from reportgen.store.results_file import read_results

PathLike = str | os.PathLike[str]


class Results(Described):
    """The outcome of an audit: frozen, and made of aggregates only."""

    @property
    def metrics(self) -> pd.DataFrame:
        """The table of metrics.csv. A cell that is undefined or does not apply is missing."""
        numbers = dict.fromkeys(("threshold", "value", "low", "high"), "float64")
        return pd.DataFrame(metric_rows(self), columns=list(COLUMNS)).astype(numbers)

    def plot(self, name: str, ax: Any = None) -> Any:
        """Draw one of the report's plots with matplotlib.

        Parameters
        ----------
        name : str
            The plot's name, as in `figures/NAME.svg`: "roc", "calibration", "slices_0" and so on.
            `reportgen.plots.available(results)` lists those that apply.
        ax : matplotlib Axes or array of Axes, optional
            Where to draw, in your own matplotlib style. "folds" and "slices_N" need one Axes for
            each metric that they show. By default a new pyplot figure is made in the report's
            style, which a notebook or `plt.show()` shows.

        Returns
        -------
        matplotlib Axes, or an array of Axes if the plot has several panels.

        Raises
        ------
        InputError
            If the plot is unknown or does not apply, or `ax` holds the wrong number of Axes.

        Examples
        --------
        >>> results = reportgen.Results.load("report")
        >>> figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
        >>> results.plot("roc", ax=left)
        >>> results.plot("calibration", ax=right).set_title("Calibration")
        """
        return plots.plot(self, name, ax)

    def save(
        self,
        folder: PathLike,
        formats: str | Sequence[str] = ("html", "pdf"),
        template: PathLike | None = None,
    ) -> list[Path]:
        """Write results.json, metrics.csv and the documents. Returns their paths."""
        options = {"out": folder, "formats": formats, "template": template}
        how = validated(Rendering, options, options)
        written = write_again(self, how)
        warn_of_rows_left(how.out)
        if written.pdf_failure is not None:
            raise written.pdf_failure
        return written.paths

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a results.json, or the folder that holds one."""
        return cast(Self, cls.model_construct(**dict(read_results(Path(path)))))

    def __repr__(self) -> str:
        return f"<Results {self.title!r}: {self.verdict}, findings: {len(self.findings)}>"

    __str__ = __repr__

    def _repr_html_(self) -> str:
        # The frame keeps the report's styles and the notebook's apart.
        page = html.escape(make_documents(self, ["html"]).files["report.html"].decode())
        style = "width:100%;height:48rem;border:0"
        return f'<iframe title="Audit report" sandbox style="{style}" srcdoc="{page}"></iframe>'


def audit(data: pd.DataFrame | PathLike, **settings: Any) -> Results:
    """Audit a DataFrame, a table's path, a database URL or an audit file.

    The keywords are the audit file's keys. `models` maps a name to a preset, an import path, a
    saved file or an estimator; one that is already fitted is judged as it is. Nothing is written
    unless `out` or `history` is given. Bad input raises `InputError`. A failed gate raises
    nothing: look at `verdict` and `gates`.
    """
    chosen = gather(data, settings)
    to_out = "out" in settings
    pipeline.check_output(chosen, to_out)
    results, predictions = pipeline.run(chosen)
    if to_out or chosen.history is not None:
        written = publish(results, predictions, chosen, to_out=to_out)
        results = written.results
        if to_out:
            warn_of_rows_left(chosen.out)
        if written.pdf_failure is not None:
            if results.verdict != "fail":
                raise written.pdf_failure
            logging.getLogger(__name__).warning("There is no PDF. %s", written.pdf_failure)
    return Results.model_construct(**dict(results))
