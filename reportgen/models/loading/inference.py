"""Get a saved model's predictions. It is judged as it is, and never refitted."""

from dataclasses import replace
from typing import Any

import pandas as pd

from reportgen.dataset.dataset import Dataset
from reportgen.errors import InputError, listed
from reportgen.models.explaining.coefficients import with_coefficients
from reportgen.models.explaining.importance import permutation_importance
from reportgen.models.explaining.tuning import with_tuning
from reportgen.models.import_paths import library_of
from reportgen.models.inputs import Frame, LabelledInputs
from reportgen.models.loading.onnx_model import OnnxClassifier, with_scores_understood
from reportgen.models.loading.saved import SavedModel
from reportgen.models.predict import Fitted, predict
from reportgen.models.problems import as_problems, caught_warnings, gist, merge_problems
from reportgen.predictions import Codes, ModelOutput

_PROBED_ROWS = 1_000


def predict_saved(
    saved: SavedModel,
    dataset: Dataset,
    train: Codes | None,
    test: Codes,
    is_audited: bool,
    seed: int,
) -> ModelOutput:
    name = saved.info.name
    frame = _with_categories(dataset.saved_features[name], saved)
    table = Frame(frame, by_name=saved.inputs.features is not None)
    _check_width(saved, table)
    model = Fitted(
        estimator=saved.estimator,
        classes=pd.Index(list(saved.estimator.classes_)),
        codes=dataset.saved_classes[name],
        class_count=len(dataset.summary.classes),
    )
    try:
        with caught_warnings() as caught:
            if isinstance(model.estimator, OnnxClassifier):
                sample = table.take(test[:: max(1, len(test) // _PROBED_ROWS)]).frame
                model = replace(model, estimator=with_scores_understood(model.estimator, sample))
            on_test = predict(model, table, test)
            on_train = None if train is None else predict(model, table, train)
    except Exception as error:
        clashes = (problem.message for problem in saved.info.problems if problem.kind == "version")
        fix = next(clashes, "Check that the columns hold what it was trained on.")
        raise InputError(f'Model "{name}" could not predict: {gist(error)} {fix}') from error
    features = None
    if is_audited:
        data = LabelledInputs(table, dataset.y_true, dataset.weight)
        features = permutation_importance(data, model, on_test, seed)
        rows = test if train is None else train
        features = with_coefficients(features, model, table, table.frame, dataset.entity, rows)
    # LightGBM makes up names for a bare array's columns, and then warns that they are missing.
    relevant = (w for w in caught if table.by_name or "valid feature names" not in str(w))
    problems = merge_problems([*saved.info.problems, *as_problems(relevant)])
    info = saved.info.model_copy(update={"score_kind": on_test.kind, "problems": problems})
    info = with_tuning(info, model.estimator, on_test)
    return ModelOutput(info, on_test, on_train, features=features)


def _with_categories(frame: pd.DataFrame, saved: SavedModel) -> pd.DataFrame:
    """LightGBM and XGBoost take text only as pandas categories."""
    library = library_of(saved.estimator)
    text = [name for name, kind in frame.dtypes.items() if kind.kind == "O"]
    if library not in ("lightgbm", "xgboost") or not text:
        return frame
    if library == "xgboost" and not _stores_categories(saved.estimator.get_booster()):
        # It would go by the codes of this table's categories, whatever they were in training.
        raise InputError(
            f'Model "{saved.info.name}" does not store the categories of {listed(text)}. Give the '
            "numbers that it was trained on, or fit it on a DataFrame with XGBoost 3.1 or later."
        )
    return frame.astype(dict.fromkeys(text, "category"))


def _stores_categories(booster: Any) -> bool:
    return hasattr(booster, "get_categories") and not booster.get_categories().empty()


def _check_width(saved: SavedModel, table: Frame) -> None:
    expected = getattr(saved.estimator, "n_features_in_", None)
    if saved.inputs.features is None and expected and expected != len(table.names):
        raise InputError(
            f'Model "{saved.info.name}" takes {expected:,} columns and does not know their names, '
            f"and the table offers {len(table.names):,}: {listed(table.names)}. "
            "Name its columns with --feature, in the order that it was trained on."
        )
