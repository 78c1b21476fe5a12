"""One validated model behind the flags, the audit file and the Python API."""

import os
import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from reportgen.settings import limits

PRESETS = ("logistic", "forest", "boosting")
MODEL_SUFFIXES = (".skops", ".onnx", ".joblib", ".pkl", ".pickle")


def _as_tuple(value: object) -> object:
    if value is None:
        return ()
    return (value,) if isinstance(value, str | int | float) else value


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _paper(value: object) -> object:
    return value.strip().capitalize() if isinstance(value, str) else value


def _label(value: object) -> object:
    # Python passes an argument's undecodable bytes on as surrogates, which no file can hold.
    if isinstance(value, str) and re.search("[\ud800-\udfff]", value):
        raise ValueError("it holds bytes that are not UTF-8 text")
    if getattr(value, "ndim", 0):
        raise ValueError("give the column's name, not its values")
    return str(value) if isinstance(value, int | float) or hasattr(value, "dtype") else value


def _percentage(value: object) -> object:
    percent = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*%\s*", str(value))
    return float(f"{percent[1]}e-2") if percent else value


def _formats(value: Any) -> object:
    given = [value] if isinstance(value, str) else value
    if not isinstance(given, list | tuple):
        return value
    names = (name.strip().lower() for entry in given for name in str(entry).split(","))
    return tuple(dict.fromkeys(name for name in names if name))


def _table(value: object) -> object:
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    if hasattr(value, "iloc") and hasattr(value, "columns"):
        return value
    raise ValueError("expected a path, a database URL or a pandas DataFrame")


def _model(value: object) -> object:
    if isinstance(value, os.PathLike):
        return {"file": value}
    if isinstance(value, str):
        return {"file" if value.lower().endswith(MODEL_SUFFIXES) else "estimator": value}
    if hasattr(value, "predict") or hasattr(value, "fit"):
        return {"instance": value}
    return value


Label = Annotated[str, BeforeValidator(_label)]
Names = Annotated[tuple[Label, ...], BeforeValidator(_as_tuple)]
TableLocation = Annotated[str | SkipJsonSchema[Any], BeforeValidator(_table)]
"""A path, a glob, a database URL, "-" for standard input, or a DataFrame."""
Format = Literal["html", "pdf", "md", "junit", "svg", "predictions"]
Formats = Annotated[tuple[Format, ...], BeforeValidator(_formats)]
Paper = Annotated[Literal["A4", "Letter"], BeforeValidator(_paper)]
GivenKind = Annotated[
    Literal["probability", "higher", "lower", "confidence"], BeforeValidator(_lower)
]
Share = Annotated[float, Field(gt=0, lt=1), BeforeValidator(_percentage)]


class Section(BaseModel):
    """A table of the audit file."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class ModelSettings(Section):
    """One model: something to fit, a saved file, or an estimator passed from Python."""

    estimator: str | None = Field(None, description="A preset or an import path.")
    params: dict[str, Any] = Field({}, description="Arguments of the estimator.")
    file: Path | None = Field(None, description="A saved model.")
    instance: SkipJsonSchema[Any] = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(part is not None for part in (self.estimator, self.file, self.instance)) != 1:
            raise ValueError('give either "estimator" or "file"')
        if self.params and self.estimator is None:
            raise ValueError('"params" goes with "estimator"; a saved model is judged as it is')
        return self


class AboutSettings(Section):
    """The facts of a model card."""

    owner: Label | None = Field(None, description="Who answers for the model.")
    version: Label | None = Field(None, description="The model's version.")
    intended_use: str | None = Field(None, description="What the model is for.")
    data_source: str | None = Field(None, description="Where the rows come from.")
    limitations: Names = Field((), description="Where the model should not be relied on.")
    reviewers: Names = Field((), description="Who signs the report off.")
    logo: Path | None = Field(None, description="A PNG, JPEG or SVG file.")


class Rendering(Section):
    """What to write, and where."""

    out: Path = Field(Path("report"), description="The folder to write to.")
    formats: Formats = Field(("html", "pdf"), description="The documents to write.")
    title: Label | None = Field(None, description="The report's title.")
    paper: Paper = Field("A4", description="The PDF's page size.")
    template: Path | None = Field(None, description="A folder of overriding templates.")

    @property
    def template_files(self) -> list[Path]:
        return [] if self.template is None else list(self.template.rglob("*"))


class SourceSettings(Section):
    """Where the tables are, and how they are written."""

    data: TableLocation = Field(description="The table: a path, a glob or a database URL.")
    sql: str | None = Field(None, description="The query, for a database URL.")
    sheet: Label | None = Field(None, description="The worksheet of a workbook.")
    encoding: str | None = Field(None, description="The text encoding, if not UTF-8.")
    date_format: str | None = Field(None, description="How dates are written, as for strptime.")
    date_origin: date | None = Field(None, description="Day 0 of day numbers in the time column.")
    timezone: str | None = Field(None, description="The zone of times that have none: UTC.")
    train: TableLocation | None = Field(
        None, description="The training table; data is then all test."
    )
    root: SkipJsonSchema[Path] = Field(default_factory=Path.cwd)
    """The folder that the report names its inputs from. Paths above are ready to open."""


class ColumnSettings(Section):
    """Which rows count, and the part that each column plays."""

    keep: Names = Field((), description="Row rules, such as BMI != 0.")
    last: str | None = Field(None, description="Only the latest window of time, such as 7d.")
    target: Label = Field(description="The column of true labels.")
    positive: Label | None = Field(None, description="The positive class.")
    class_names: dict[Label, Label] = Field({}, description="The display name of each label.")
    features: Names = Field((), description="The columns to learn from.")
    drop: Names = Field((), description="Columns not to learn from.")
    id: Label | None = Field(None, description="The column that holds each row's key.")
    weight: Label | None = Field(None, description="The column of sampling weights.")
    count: Label | None = Field(None, description="The column of identical-row counts.")
    group: Label | None = Field(None, description="The column of entities that rows belong to.")
    time: Label | None = Field(None, description="The column of dates or times.")
    fold: Label | None = Field(None, description="The column of fixed folds.")
    slices: Names = Field((), description="Columns to break the results down by.")


class PredictionSettings(Section):
    """The models, and the columns that hold predictions."""

    models: dict[str, Annotated[ModelSettings, BeforeValidator(_model)]] = Field(
        {}, description="Models by name. The first is the one under audit."
    )
    scores: Names = Field((), description="Columns of scores, one model each.")
    score_kind: Annotated[tuple[GivenKind, ...], BeforeValidator(_as_tuple)] = Field(
        (), description="How to read the scores: one kind for all, or one for each."
    )
    class_scores: str | None = Field(None, description="The prefix of per-class probabilities.")
    prediction: Label | None = Field(None, description="The column of predicted labels.")

    @property
    def has_given_predictions(self) -> bool:
        return bool(self.scores) or self.class_scores is not None or self.prediction is not None

    @property
    def chosen_models(self) -> dict[str, ModelSettings]:
        """The models to fit or load: the logistic preset when nothing else is asked for."""
        if self.models or self.has_given_predictions:
            return self.models
        return {"logistic": ModelSettings(estimator="logistic")}


class SplitSettings(Section):
    """The hold-out and the folds."""

    test_size: Annotated[float, Field(ge=0, lt=1), BeforeValidator(_percentage)] = Field(
        0.25, description="The share of rows held out; 0 judges all rows by cross-validation."
    )
    folds: int = Field(10, ge=0, description="Cross-validation folds; 0 skips it.")
    repeats: int = Field(1, ge=1, description="Repeats of the cross-validation.")
    seed: int = Field(0, ge=0, lt=2**32, description="The seed of splits, fits and resampling.")
    shuffle: bool = Field(True, description="Shuffle rows before cutting folds.")


class AnalysisSettings(SplitSettings):
    """What is measured."""

    thresholds: Annotated[tuple[float, ...], BeforeValidator(_as_tuple)] = Field(
        (), max_length=limits.THRESHOLDS, description="The first is the operating point."
    )
    choose_threshold: str | None = Field(None, description="A rule, such as recall>=0.9.")
    prevalence: Share | None = Field(None, description="The share of positives expected in use.")
    learning_curve: bool = Field(False, description="Add a learning curve.")


class ReviewSettings(Section):
    """What the results are held to."""

    accept: dict[str, str] = Field({}, description="The reason each finding is accepted, by id.")
    gates: Names = Field((), description="Conditions on figures, such as roc_auc >= 0.8.")
    baseline: Path | None = Field(None, description="An earlier results.json to compare with.")
    history: Path | None = Field(None, description="The folder that keeps every run.")
    about: AboutSettings | None = Field(None, description="The facts of a model card.")
    new_baseline: SkipJsonSchema[bool] = False


class DatasetSettings(PredictionSettings, ColumnSettings, SourceSettings):
    """All that turns tables into a dataset."""


class FittingSettings(AnalysisSettings, PredictionSettings):
    """All that turns a dataset into predictions."""

    jobs: int | None = Field(None, ge=1, description="Local workers; all usable cores by default.")
    cluster: str | None = Field(None, description="The address of a Dask scheduler.")
    trust: SkipJsonSchema[bool] = False


class Settings(ReviewSettings, FittingSettings, DatasetSettings, Rendering):
    """Everything that decides an audit. Each stage takes only the part that it needs."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        models = len(self.models) + len(self.scores)
        conflicts = {
            "--folds must be at least 2, or 0 to skip cross-validation": self.folds == 1,
            f"--folds times --repeats is limited to {limits.FOLDS:,}": (
                self.folds * self.repeats > limits.FOLDS
            ),
            f"one audit is limited to {limits.MODELS} models, and this has {models:,}": (
                models > limits.MODELS
            ),
            "--repeats needs shuffled folds; without shuffling, every repeat is the same": (
                self.repeats > 1 and not self.shuffle
            ),
            "--repeats cannot go with --time or --fold, which fix the folds": (
                self.repeats > 1 and (self.time is not None or self.fold is not None)
            ),
            "--test-size 0 takes the test figures from cross-validation, which --folds 0 skips": (
                self.test_size == 0 and self.folds == 0
            ),
            "--test-size 0 cannot go with --time, since the earliest rows have no past to be "
            "predicted from": self.test_size == 0 and self.time is not None,
            "--learning-curve needs held-out rows, and --test-size 0 leaves none": (
                self.test_size == 0 and self.learning_curve
            ),
            "--cluster takes a Dask address, such as tcp://host:8786. For rows that belong to "
            "the same patient or customer, use --group": (
                self.cluster is not None and ":" not in self.cluster
            ),
            "--last needs --time, to name the column of dates": (
                self.last is not None and self.time is None
            ),
            "--new-baseline needs --history, the folder whose baseline starts from this run": (
                self.new_baseline and self.history is None
            ),
            "--count works with given predictions only; a model needs the rows themselves": (
                self.count is not None and bool(self.chosen_models)
            ),
            "give --score for two classes or --class-scores for several, not both": (
                bool(self.scores) and self.class_scores is not None
            ),
            "--prediction goes with one --score; with several it is unclear whose it is": (
                self.prediction is not None and len(self.scores) > 1
            ),
            "--score-kind describes --score columns, and none is given": (
                bool(self.score_kind) and not self.scores
            ),
            "give --score-kind once for all --score columns, or once for each in their order": (
                len(self.score_kind) not in (0, 1, len(self.scores))
            ),
            "--score-kind confidence needs --prediction, the label that the confidence is in": (
                "confidence" in self.score_kind and self.prediction is None
            ),
            "two models have the same name; give each --score column once": (
                len({*self.models, *self.scores}) < models
            ),
        }
        for message, found in conflicts.items():
            if found:
                raise ValueError(message)
        return self
