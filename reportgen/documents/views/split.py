"""The headline metrics on the training rows, the test rows and the folds."""

from typing import NamedTuple

from reportgen.documents.tables import present
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimates
from reportgen.results.performance import CrossValidation, Fold


class SplitView(NamedTuple):
    keys: list[str]
    fold_keys: list[str]
    lead: str | None
    train: Estimates
    cv: CrossValidation
    """Empty if the model was not cross-validated."""
    folds: dict[str, Fold]
    """By name: "3", or "2.3" for the third fold of the second repeat."""
    is_repeated: bool
    has_periods: bool
    has_entities: bool
    has_partial_mean: bool
    has_undefined_fold: bool


def view(results: Results) -> SplitView:
    model, split = results.models[0], results.split
    train, cv = model.train or {}, model.cv or CrossValidation(mean={}, spread={}, folds=())
    keys = present(results.headline, [train, cv.mean])
    if model.development and not model.cv:
        # The next section sets these side by side, with their intervals.
        keys = [key for key in keys if key not in model.development.figures]
    lead = next((key for key in ("roc_auc", "accuracy", *keys) if key in keys), None)
    fold_keys = [key for key in keys if cv.folds and key in cv.folds[0].values]
    is_repeated = split.folds is not None and split.folds.repeats > 1
    is_partial = any(spread.folds < len(cv.folds) for spread in cv.spread.values())
    return SplitView(
        keys=keys,
        fold_keys=fold_keys,
        lead=lead if lead and model.test[lead].value is not None else None,
        train=train,
        cv=cv,
        folds={f"{f.repeat}.{f.fold}" if is_repeated else str(f.fold): f for f in cv.folds[:20]},
        is_repeated=is_repeated,
        has_periods=bool(split.train and split.train.period and split.test.period),
        has_entities=bool(split.train and split.train.entities and split.test.entities),
        has_partial_mean=is_partial,
        has_undefined_fold=is_partial or not cv.spread.keys() >= set(fold_keys),
    )
