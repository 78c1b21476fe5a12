"""The Python interface: the command's settings and errors, with results to explore."""

from __future__ import annotations

import html
import logging
import os
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Literal, Never, Self, cast

import pandas as pd

from reportgen import pipeline, plots
from reportgen.documents.formats import make_documents
from reportgen.documents.metrics_csv import COLUMNS, metric_rows
from reportgen.results import audit as stored
from reportgen.settings.gather import gather, validated
from reportgen.settings.model import GivenKind, Rendering, Settings
from reportgen.settings.spelling import spelt_as
from reportgen.stats.glossary import Described
from reportgen.store.publish import publish, warn_of_rows_left, write_again
from reportgen.store.results_file import read_results

PathLike = str | os.PathLike[str]
Label = str | int | float
Names = Label | Sequence[Label]


class Results(Described):
    """The outcome of an audit: frozen, and made of aggregates only.

    Attributes
    ----------
    verdict : "pass", "fail" or "ungated"
    findings, checks, gates
        As at the top of results.json.
    models
        The model under audit first. `models[0].test["roc_auc"]` has `value`, `low` and `high`.
    metrics : DataFrame
        Every estimate, one to a row.
    """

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
        """Write the report: results.json, metrics.csv and the documents.

        Parameters
        ----------
        folder : path
            Made if need be. An earlier report there is replaced.
        formats : str or list of str
            Any of "html", "pdf", "md", "junit" and "svg".
        template : path, optional
            A folder of templates that override the built-in ones.

        Returns
        -------
        The paths of the files written.

        Examples
        --------
        >>> results.save("report", formats="html")
        """
        options = {"out": folder, "formats": formats, "template": template}
        with spelt_as(options, "="):
            how = validated(Rendering, options, options)
            written = write_again(self, how)
            warn_of_rows_left(how.out)
            if written.pdf_failure is not None:
                raise written.pdf_failure
        return written.paths

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open the results that this release, or any earlier one, saved.

        Parameters
        ----------
        path : path
            A results.json, or the folder that holds one.

        Examples
        --------
        >>> reportgen.Results.load("report").verdict
        'pass'
        """
        return cast(Self, cls.model_construct(**dict(read_results(Path(path)))))

    def __repr__(self) -> str:
        return f"<Results {self.title!r}: {self.verdict}, findings: {len(self.findings)}>"

    __str__ = __repr__

    def _repr_html_(self) -> str:
        # The frame keeps the report's styles and the notebook's apart.
        page = html.escape(make_documents(self, ["html"]).files["report.html"].decode())
        style = "width:100%;height:48rem;border:0"
        return f'<iframe title="Audit report" sandbox style="{style}" srcdoc="{page}"></iframe>'


def audit(
    data: pd.DataFrame | PathLike,
    *,
    target: Label | None = None,
    positive: Label | None = None,
    scores: Names | None = None,
    score_kind: GivenKind | Sequence[GivenKind] | None = None,
    class_scores: str | None = None,
    prediction: Label | None = None,
    models: Mapping[str, Any] | None = None,
    features: Names | None = None,
    drop: Names | None = None,
    slices: Names | None = None,
    id: Label | None = None,
    weight: Label | None = None,
    count: Label | None = None,
    group: Label | None = None,
    time: Label | None = None,
    fold: Label | None = None,
    class_names: Mapping[Any, Label] | None = None,
    keep: str | Sequence[str] | None = None,
    last: str | None = None,
    sql: str | None = None,
    sheet: Label | None = None,
    encoding: str | None = None,
    date_format: str | None = None,
    date_origin: date | str | None = None,
    timezone: str | None = None,
    train: pd.DataFrame | PathLike | None = None,
    test_size: float | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    shuffle: bool | None = None,
    seed: int | None = None,
    thresholds: float | Sequence[float] | None = None,
    choose_threshold: str | None = None,
    prevalence: float | None = None,
    learning_curve: bool | None = None,
    gates: str | Sequence[str] | None = None,
    accept: Mapping[str, str] | None = None,
    about: Mapping[str, Any] | None = None,
    baseline: PathLike | None = None,
    history: PathLike | None = None,
    new_baseline: bool | None = None,
    out: PathLike | None = None,
    formats: str | Sequence[str] | None = None,
    title: str | None = None,
    paper: Literal["A4", "Letter"] | None = None,
    template: PathLike | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    trust: bool | None = None,
    **unknown: Never,
) -> Results:
    """Audit a classifier, or a table of its predictions.

    The keywords are the audit file's keys. One that is None keeps the file's value, or else its
    default. Nothing is written unless `out` or `history` is given.

    Parameters
    ----------
    data : DataFrame, path or str
        The table, a glob, a database URL, or an audit file (.toml).
    target, positive
        The column of true labels, and the positive class if it is not 1, true or yes.
    scores, score_kind
        Columns of the positive class's scores, one model each, and how to read them.
    class_scores, prediction
        The prefix of one probability column per class; the column of predicted labels.
    models : mapping
        By name: a preset, an import path, a saved file or an estimator. A fitted estimator is
        judged as it is, and any other is copied and trained. The first is under audit. Without
        models or predictions, a logistic regression is trained.
    features, drop
        Columns to learn from, or not. By default, all that have no other role.
    slices
        Columns to break the results down by.
    id, weight, count, group, time, fold
        The columns of row keys, sampling weights, counts of identical rows, entities that rows
        belong to, dates, and fixed folds.
    class_names : mapping
        What the report calls each label.
    keep, last
        Row rules, such as "BMI != 0"; only the latest span of `time`, such as "7d".
    sql, sheet, encoding, date_format, date_origin, timezone
        How to read the table.
    train
        A training table. `data` is then the whole test set.
    test_size, folds, repeats, shuffle, seed
        The hold-out and cross-validation: 0.25, 10, 1, True and 0 by default.
    thresholds, choose_threshold
        Thresholds to compare, of which the first is the operating point; or a rule that
        chooses it, such as "recall>=0.9".
    prevalence, learning_curve
        The share of positives expected in use; whether to add a learning curve.
    gates, accept, about
        Conditions, such as "roc_auc.low >= 0.8"; the reason for accepting a finding, by its
        id; the facts of a model card.
    baseline, history, new_baseline
        Earlier results to compare with; a folder that keeps every run; whether this run
        becomes its baseline.
    out, formats, title, paper, template
        Where to write the report, and how. See `Results.save`.
    jobs, cluster, trust
        Local workers; a Dask scheduler's address; whether to open what can run code.

    Returns
    -------
    Results
        A failed gate raises nothing: read `verdict` and `gates`.

    Raises
    ------
    InputError
        For bad input, or an unknown keyword. It is a ValueError.

    Examples
    --------
    >>> results = reportgen.audit(frame, target="default", scores="risk", slices="region")
    >>> results.metrics.query("metric == 'roc_auc'")
    >>> results.save("report")
    """
    named = {key: value for key, value in locals().items() if key not in ("data", "unknown")}
    given = {key: value for key, value in named.items() if value is not None} | unknown
    with spelt_as(Settings.model_fields, "="):
        results = _audit(gather(data, given), to_out=out is not None)
    return Results.model_construct(**dict(results))


def _audit(settings: Settings, to_out: bool) -> stored.Results:
    pipeline.check_output(settings, to_out)
    results, predictions = pipeline.run(settings)
    if not to_out and settings.history is None:
        return results
    written = publish(results, predictions, settings, to_out=to_out)
    if to_out:
        warn_of_rows_left(settings.out)
    if written.pdf_failure is not None:
        if written.results.verdict != "fail":
            raise written.pdf_failure
        logging.getLogger(__name__).warning("There is no PDF. %s", written.pdf_failure)
    return written.results
