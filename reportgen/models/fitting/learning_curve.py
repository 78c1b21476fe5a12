"""The learning curve: skill on the test rows after training on ever more of the others."""

import numpy as np
import pandas as pd

from reportgen.dataset.dataset import Dataset
from reportgen.errors import InputError
from reportgen.models.fitting.fit import HoldoutFit, fit_holdout
from reportgen.models.fitting.specs import ModelSpec
from reportgen.models.inputs import LabelledInputs
from reportgen.models.splitting.describe import skill_of
from reportgen.predictions import Codes
from reportgen.results.model import LearningPoint

_SHARES = (0.1, 0.2, 0.4, 0.7)


def nested_samples(dataset: Dataset, train: Codes, seed: int) -> list[Codes]:
    """Growing shares of the training rows: of each class, or of the entities if there are any."""
    rng = np.random.default_rng(seed)
    if dataset.entity is None:
        draws = pd.Series(rng.random(len(train))).groupby(dataset.y_true[train])
        turn = ((draws.rank() - 1) / draws.transform("size")).to_numpy()
    else:
        unit, entities = pd.factorize(dataset.entity[train])
        turn = rng.permutation(len(entities))[unit] / len(entities)
    by_size = {len(rows): rows for rows in (train[turn < share] for share in _SHARES)}
    return [rows for size, rows in by_size.items() if size < len(train)]


def fit_point(data: LabelledInputs, spec: ModelSpec, train: Codes, test: Codes) -> LearningPoint:
    try:
        return point_of(data, fit_holdout(data, spec, train, test))
    except InputError:
        # The fit on all training rows worked, so these are too few for this estimator.
        return LearningPoint(rows=len(train), train=None, test=None)


def point_of(data: LabelledInputs, fit: HoldoutFit) -> LearningPoint:
    return LearningPoint(
        rows=len(fit.train.rows),
        train=skill_of(data.y_true, data.weight, fit.train),
        test=skill_of(data.y_true, data.weight, fit.test),
    )
