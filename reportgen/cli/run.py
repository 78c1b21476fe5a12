"""`reportgen run`: every flag, under the name of the audit file's key."""

from pathlib import Path
from typing import Annotated

import typer

from reportgen.cli.options import (
    NO_VALUE,
    Debug,
    Formats,
    Paper,
    Quiet,
    Template,
    analysis,
    columns,
    models,
    output,
    review,
    running,
    splits,
    table,
)

EXAMPLES = """Examples:

reportgen run patients.csv --target outcome

reportgen run scores.csv --target label --score risk --threshold 0.3 --slice sex

reportgen run test.parquet --target churned --model saved.skops

reportgen run audit.toml --history runs --gate "roc_auc.change.high >= 0" --quiet"""

Text = str | None
Texts = list[str] | None


def run(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE",
            help="An audit file (.toml), a table, a glob, a database URL, or - for standard input.",
        ),
    ],
    target: Annotated[Text, columns("--target", "COLUMN", "The true labels.")] = None,
    positive: Annotated[
        Text, columns("--positive", "LABEL", "The positive class. Known for 0/1 and yes/no.")
    ] = None,
    features: Annotated[
        Texts,
        columns("--feature", "COLUMN", "Learn from this column. Default: all without a role."),
    ] = None,
    drop: Annotated[Texts, columns("--drop", "COLUMN", "Do not learn from this column.")] = None,
    id: Annotated[Text, columns("--id", "COLUMN", "Each row's key. Never a feature.")] = None,
    weight: Annotated[Text, columns("--weight", "COLUMN", "Sampling weights.")] = None,
    count: Annotated[
        Text, columns("--count", "COLUMN", "How many identical rows each row stands for.")
    ] = None,
    group: Annotated[
        Text, columns("--group", "COLUMN", "The entity that each row belongs to.")
    ] = None,
    time: Annotated[
        Text, columns("--time", "COLUMN", "Dates: train on the past, test on the future.")
    ] = None,
    model: Annotated[
        Texts,
        models(
            "--model",
            "MODEL",
            "logistic (the default), forest, boosting, an import path or a saved model.",
        ),
    ] = None,
    scores: Annotated[
        Texts, models("--score", "COLUMN", "The positive class's score, from your own model.")
    ] = None,
    score_kind: Annotated[
        Texts,
        models(
            "--score-kind",
            "KIND",
            "probability, higher, lower (low is positive) or confidence (in --prediction). "
            "One for all scores, or one for each.",
        ),
    ] = None,
    class_scores: Annotated[
        Texts, models("--class-scores", "PREFIX", "Probabilities in columns named PREFIX + label.")
    ] = None,
    prediction: Annotated[Texts, models("--prediction", "COLUMN", "Predicted labels.")] = None,
    keep: Annotated[
        Texts, table("--keep", "RULE", 'Keep only rows that meet a rule, such as "BMI != 0".')
    ] = None,
    last: Annotated[
        Text, table("--last", "SPAN", "With --time, keep only the latest span, such as 7d.")
    ] = None,
    sql: Annotated[Text, table("--sql", "QUERY", "The query, for a database URL.")] = None,
    sheet: Annotated[Text, table("--sheet", "NAME", "The worksheet of a workbook.")] = None,
    encoding: Annotated[Text, table("--encoding", "NAME", "Text encoding. Default: UTF-8.")] = None,
    date_format: Annotated[
        Text, table("--date-format", "FORMAT", "How dates are written, such as %d/%m/%Y.")
    ] = None,
    timezone: Annotated[
        Text, table("--timezone", "ZONE", "Of times without one, as in Asia/Tokyo. Default: UTC.")
    ] = None,
    train: Annotated[
        Text, splits("--train", "TABLE", "A training table. SOURCE is then the whole test set.")
    ] = None,
    test_size: Annotated[
        Text, splits("--test-size", "SHARE", "The share of rows held out. Default: 0.25.")
    ] = None,
    folds: Annotated[
        int | None, splits("--folds", "N", "Cross-validation folds; 0 skips it. Default: 10.")
    ] = None,
    fold: Annotated[Text, splits("--fold", "COLUMN", "Take the folds from this column.")] = None,
    repeats: Annotated[
        int | None, splits("--repeats", "N", "Repeats of the cross-validation. Default: 1.")
    ] = None,
    shuffle: Annotated[
        bool | None, splits("--shuffle/--no-shuffle", NO_VALUE, "Shuffle the folds. Default: yes.")
    ] = None,
    seed: Annotated[
        int | None, splits("--seed", "N", "For splits, fits and resampling. Default: 0.")
    ] = None,
    thresholds: Annotated[
        list[float] | None,
        analysis("--threshold", "SCORE", "Compare this one. The first is the operating point."),
    ] = None,
    choose_threshold: Annotated[
        Text,
        analysis(
            "--choose-threshold", "RULE", 'youden, f1, "recall>=0.9", "precision>=0.9" or cost=1:5.'
        ),
    ] = None,
    prevalence: Annotated[
        Text, analysis("--prevalence", "SHARE", "The share of positives expected in use.")
    ] = None,
    slices: Annotated[
        Texts, analysis("--slice", "COLUMN", "Break the results down by this column.")
    ] = None,
    learning_curve: Annotated[
        bool | None,
        analysis("--learning-curve", NO_VALUE, "Add a learning curve; costs extra fits."),
    ] = None,
    gates: Annotated[
        Texts, review("--gate", "RULE", 'Exit with 3 unless it holds, as in "roc_auc >= 0.8".')
    ] = None,
    baseline: Annotated[
        Path | None, review("--baseline", "RESULTS", "An earlier results.json to compare with.")
    ] = None,
    history: Annotated[
        Path | None, review("--history", "FOLDER", "Keep every run here, with trends.")
    ] = None,
    new_baseline: Annotated[
        bool, review("--new-baseline", NO_VALUE, "Accept this run as the history's baseline.")
    ] = False,
    out: Annotated[Path | None, output("--out", "FOLDER", "Default: report.")] = None,
    formats: Formats = None,
    title: Annotated[Text, output("--title", "TEXT", "The report's title.")] = None,
    paper: Paper = None,
    template: Template = None,
    jobs: Annotated[
        int | None, running("--jobs", "N", "Local workers. Default: every usable core.")
    ] = None,
    cluster: Annotated[
        Text, running("--cluster", "ADDRESS", "Send the fits to this Dask scheduler.")
    ] = None,
    trust: Annotated[
        bool, running("--trust", NO_VALUE, "Allow what can run code, such as a pickled model.")
    ] = False,
    quiet: Quiet = False,
    debug: Debug = False,
) -> None:
    """Audit a model or its predictions, and write the report.

    A flag overrides the audit file. Only that file can hold display names of
    classes, accepted findings, the model card and a few rare settings.

    Repeat --model, --score, --feature, --drop, --slice, --keep, --threshold or
    --gate to give several.

    Exits with 3 if a gate fails, and with 2 if the input is wrong.
    """
    flags = {name: value for name, value in locals().items() if value not in (None, [])}
    from reportgen.cli.actions import run_audit

    del flags["debug"]
    run_audit(flags.pop("source"), flags)
