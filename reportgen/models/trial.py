"""Get every model's answers for the same test rows.

scikit-learn takes over a second to import, so it is loaded only when a model is fitted or opened.
"""

from dataclasses import replace

import numpy as np

from reportgen.data.dataset import Dataset
from reportgen.models.judging import judge_saved
from reportgen.models.parts import describe_split, skill_of
from reportgen.models.saved import SavedModel, open_saved
from reportgen.predictions import Candidate, Codes, Predictions, Trial
from reportgen.progress import Progress, silent
from reportgen.settings import Settings

__all__ = ["SavedModel", "open_saved", "run_trial"]

_SUSPECT_GAP = 0.05
"""Training skill this far above test skill may be overfitting."""


def run_trial(
    dataset: Dataset, settings: Settings, saved: dict[str, SavedModel], progress: Progress = silent
) -> Trial:
    """The chosen models in order, and then the predictions that came with the table."""
    to_train = {name: model for name, model in settings.chosen_models.items() if name not in saved}
    table_rows = np.arange(dataset.train_rows) if dataset.train_rows else None
    if to_train:
        from reportgen.models.training import train_models

        trial = train_models(dataset, settings, to_train, progress)
        test = trial.candidates[0].test.rows
    else:
        test = np.arange(dataset.train_rows, len(dataset.truth))
        split = describe_split(dataset, "none" if table_rows is None else "table", table_rows, test)
        trial = Trial(split, table_rows, ())

    trained = {candidate.info.name: candidate for candidate in trial.candidates}
    chosen = [
        trained.get(name)
        or judge_saved(saved[name], dataset, table_rows, test, place == 0, settings.seed)
        for place, name in enumerate(settings.chosen_models)
    ]
    given = [_on_rows(candidate, test) for candidate in dataset.given]
    trial = replace(trial, candidates=(*chosen, *given))
    return replace(trial, yardstick=_yardstick(trial, dataset, settings))


def _on_rows(given: Candidate, test: Codes) -> Candidate:
    if len(given.test.rows) == len(test):
        return given
    places = np.searchsorted(given.test.rows, test)
    return replace(given, test=given.test.take(places))


def _yardstick(trial: Trial, dataset: Dataset, settings: Settings) -> Predictions | None:
    first = trial.candidates[0]
    if first.train is None or first.info.preset == "logistic":
        return None
    on_train = skill_of(dataset.truth, dataset.weight, first.train)
    on_test = skill_of(dataset.truth, dataset.weight, first.test)
    if on_train is None or on_test is None or on_train - on_test <= _SUSPECT_GAP:
        return None
    from reportgen.models.training import fit_yardstick

    return fit_yardstick(dataset, settings, first.train.rows, first.test.rows)
