"""Get every model's predictions for the same test rows.

scikit-learn takes over a second to import, so it is loaded only when a model is fitted or opened.
"""

from dataclasses import replace

import numpy as np

from reportgen.dataset.dataset import Dataset
from reportgen.models.loading.inference import predict_saved
from reportgen.models.loading.saved import SavedModel, open_saved
from reportgen.models.splitting.describe import describe_split, skill_of
from reportgen.predictions import Codes, Experiment, ModelOutput, Predictions
from reportgen.progress import Progress, silent
from reportgen.settings.model import FittingSettings

__all__ = ["SavedModel", "open_saved", "run_experiment"]

_SUSPECT_GAP = 0.05
"""Training skill this far above test skill may be overfitting."""


def run_experiment(
    dataset: Dataset,
    settings: FittingSettings,
    saved: dict[str, SavedModel],
    progress: Progress = silent,
) -> Experiment:
    """The chosen models in order, and then the predictions that came with the table."""
    to_train = {name: model for name, model in settings.chosen_models.items() if name not in saved}
    table_rows = np.arange(dataset.train_rows) if dataset.train_rows else None
    if to_train:
        from reportgen.models.fitting.training import train_models

        experiment = train_models(dataset, settings, to_train, progress)
        test = experiment.outputs[0].test.rows
    else:
        test = np.arange(dataset.train_rows, len(dataset.y_true))
        split = describe_split(dataset, "none" if table_rows is None else "table", table_rows, test)
        experiment = Experiment(split, table_rows, ())

    trained = {output.info.name: output for output in experiment.outputs}
    chosen = [
        trained.get(name)
        or predict_saved(saved[name], dataset, table_rows, test, place == 0, settings.seed)
        for place, name in enumerate(settings.chosen_models)
    ]
    given = [_on_rows(output, test) for output in dataset.given]
    experiment = replace(experiment, outputs=(*chosen, *given))
    return replace(experiment, simple_model=_simple_model(experiment, dataset, settings))


def _on_rows(given: ModelOutput, test: Codes) -> ModelOutput:
    if len(given.test.rows) == len(test):
        return given
    places = np.searchsorted(given.test.rows, test)
    return replace(given, test=given.test.take(places))


def _simple_model(
    experiment: Experiment, dataset: Dataset, settings: FittingSettings
) -> Predictions | None:
    first = experiment.outputs[0]
    if first.train is None or first.info.preset == "logistic":
        return None
    on_train = skill_of(dataset.y_true, dataset.weight, first.train)
    on_test = skill_of(dataset.y_true, dataset.weight, first.test)
    if on_train is None or on_test is None or on_train - on_test <= _SUSPECT_GAP:
        return None
    from reportgen.models.fitting.training import fit_simple_model

    return fit_simple_model(dataset, settings, experiment.train_rows, first.test.rows)
