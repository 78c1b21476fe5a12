"""Turn a model's settings into everything needed to fit it on any rows."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from reportgen.dataset.dataset import Dataset
from reportgen.errors import InputError
from reportgen.models.encoding import Encoding, describe_encoding
from reportgen.models.fitting import params
from reportgen.models.fitting.columns import check_monotone, column_references, takes_frame
from reportgen.models.import_paths import import_class, library_of
from reportgen.models.inputs import Arrays
from reportgen.models.labels import class_labels, sorted_ranks, typed_labels
from reportgen.models.predict import final_step
from reportgen.models.problems import gist
from reportgen.predictions import Codes
from reportgen.results.model import ModelInfo
from reportgen.settings.model import FittingSettings, ModelSettings

_PRESETS: dict[str, tuple[str, dict[str, Any]]] = {
    "logistic": ("sklearn.linear_model.LogisticRegression", {"max_iter": 1000}),
    "forest": ("sklearn.ensemble.RandomForestClassifier", {}),
    # The penalty tames overconfidence on a few thousand rows, and fades as rows are added. With
    # the usual leaves of 20, a table of under 40 training rows would get one constant score.
    "boosting": (
        "sklearn.ensemble.HistGradientBoostingClassifier",
        {"l2_regularization": 30.0, "min_samples_leaf": 5},
    ),
}

_MOST_CATEGORIES = 1_000
_MOST_BOOSTED_CATEGORIES = 254
"""Histogram boosting has 255 bins, and the pooled categories take one."""
_DENSE_COLUMNS = 100
_DENSE_CELLS = 30_000_000


@dataclass(frozen=True)
class ModelSpec:
    info: ModelInfo
    estimator: Any
    """Never fitted itself: every fit takes a clone."""
    encoding: Encoding | None
    """None for an estimator that takes the DataFrame."""
    ranks: Codes
    """The order in which the estimator meets the classes."""
    own_labels: NDArray[Any] | None
    """For an estimator from Python, whose scorers and grids may name the labels themselves."""
    by_class: params.ByClass
    weight_argument: str | None

    @property
    def is_thread_safe(self) -> bool:
        """Known only of the presets. liblinear draws from one generator for the whole process."""
        return self.info.preset is not None and self.info.params.get("solver") != "liblinear"


def make_spec(
    name: str, model: ModelSettings, settings: FittingSettings, table: Arrays, dataset: Dataset
) -> ModelSpec:
    preset = model.estimator if model.estimator in _PRESETS else None
    estimator = build(name, model, settings.trust)
    params.set_seed(estimator, settings.seed)
    described = params.describe_params(estimator)
    params.set_library_defaults(estimator)

    encoding = None
    if not takes_frame(estimator):
        check_monotone(name, estimator, table)
        encoding = _choose_encoding(estimator, preset, table)
    weight_argument = _weight_argument(estimator)
    if dataset.weight is not None and weight_argument is None:
        raise InputError(
            f'Model "{name}": {type(final_step(estimator)).__name__} takes no sample weights, so '
            f'it cannot learn from --weight "{dataset.summary.roles["weight"]}". Choose an '
            "estimator that does, or fit it yourself and audit the saved model, which is then "
            "judged with the weights."
        )
    info = ModelInfo(
        name=name,
        origin="trained",
        estimator=type(estimator).__name__,
        preset=preset,
        params=described,
        preprocessing=() if encoding is None else describe_encoding(encoding, table),
    )
    labels = class_labels(dataset)
    ranks = sorted_ranks(labels)
    # XGBoost takes only 0, 1, 2 and so on.
    numbered = any(library_of(part) == "xgboost" for part in params.trained_parts(estimator))
    if ranks.tolist() == [1, 0] and params.concerns_class_one(estimator):
        params.check_renumbering(name, estimator, positive=labels[1])
        ranks, numbered = np.arange(2), True
    return ModelSpec(
        info=info,
        estimator=estimator,
        encoding=encoding,
        ranks=ranks,
        own_labels=None if model.instance is None or numbered else typed_labels(labels),
        by_class=params.params_by_class(name, estimator, labels),
        weight_argument=weight_argument,
    )


def build(name: str, model: ModelSettings, trust: bool) -> Any:
    estimator = model.instance
    if model.estimator is not None:
        path, defaults = _PRESETS.get(model.estimator, (model.estimator, {}))
        estimator = params.construct(name, import_class(name, path, trust), defaults | model.params)
    if isinstance(estimator, type):
        raise InputError(f'Model "{name}" is a class. Pass an instance: {estimator.__name__}().')
    kind = getattr(_tags(estimator), "estimator_type", None)
    # A stack of classifiers may gain its predict method only when it is fitted.
    can_classify = kind == "classifier" or (kind is None and hasattr(estimator, "predict"))
    if not (can_classify and hasattr(estimator, "fit")):
        raise InputError(
            f'Model "{name}": {type(estimator).__name__} is not a classifier. '
            "Give an estimator with fit and predict methods that predicts classes."
        )
    try:
        return unfitted_copy(estimator)
    except Exception as error:
        raise InputError(f'Model "{name}" cannot be copied for each fit: {gist(error)}') from error


def unfitted_copy(estimator: Any) -> Any:
    try:
        return clone(estimator, safe=False)
    except RuntimeError:
        # `clone` refuses a class that copies its arguments, as CatBoost does with lists.
        return deepcopy(estimator)


def _tags(estimator: Any) -> Any:
    """None for an estimator that does not follow scikit-learn's conventions this far."""
    try:
        return get_tags(estimator)
    except (AttributeError, TypeError):
        return None


def _choose_encoding(estimator: Any, preset: str | None, table: Arrays) -> Encoding:
    references = column_references(estimator)
    in_place = bool(references)
    # Names go along only where they are used, since boosting libraries refuse some characters.
    named = in_place and any(name in str(references) for name in table.names)
    if preset == "forest":
        return Encoding(_MOST_CATEGORIES, in_place=in_place, named=named)
    if preset == "boosting":
        if table.sizes:
            order = table.order if in_place else table.names
            categories = table.names[table.numbers.shape[1] :]
            estimator.set_params(categorical_features=[order.index(name) for name in categories])
        return Encoding(_MOST_BOOSTED_CATEGORIES, in_place=in_place, named=named)

    takes = getattr(_tags(estimator), "input_tags", None)
    takes_gaps = getattr(takes, "allow_nan", False)
    if in_place:
        return Encoding(_MOST_CATEGORIES, fill=not takes_gaps, in_place=True, named=named)
    width = sum(min(size, _MOST_CATEGORIES) for size in table.sizes)
    wide = width > _DENSE_COLUMNS or width * len(table) > _DENSE_CELLS
    sparse = wide and getattr(takes, "sparse", False)
    most = _MOST_CATEGORIES
    if wide and not sparse:
        affordable = _DENSE_CELLS // (len(table) * len(table.sizes))
        most = max(2, min(_DENSE_COLUMNS, affordable))
    return Encoding(
        most,
        one_hot=True,
        sparse=sparse,
        fill=sparse or not takes_gaps,
        standardise=preset == "logistic",
    )


def _weight_argument(estimator: Any) -> str | None:
    """The keyword of `fit` that carries weights to the classifier."""
    if isinstance(estimator, Pipeline):
        step, last = estimator.steps[-1]
        inner = _weight_argument(last)
        return inner and f"{step}__{inner}"
    if has_fit_parameter(estimator, "sample_weight"):
        return "sample_weight"
    # These name no weights in their signature, and hand them to every member.
    if type(estimator).__name__ in ("VotingClassifier", "StackingClassifier"):
        members = [member for _, member in estimator.estimators if member != "drop"]
        if (final := getattr(estimator, "final_estimator", None)) is not None:
            members.append(final)
        takes = all(_weight_argument(member) == "sample_weight" for member in members)
        return "sample_weight" if takes else None
    # A search hands its keywords on to the estimator that it wraps.
    if type(estimator).__name__.endswith("SearchCV"):
        return _weight_argument(estimator.estimator)
    return None
