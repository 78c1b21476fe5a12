"""What kind of scores the model under audit can give, as far as is known before any fitting."""

from reportgen.dataset.dataset import Dataset
from reportgen.models.loading.onnx_model import OnnxClassifier
from reportgen.models.loading.saved import SavedModel
from reportgen.models.predict import final_step
from reportgen.results.model import ModelInfo, ScoreKind
from reportgen.settings.model import PRESETS, FittingSettings


def expected_model(
    dataset: Dataset, settings: FittingSettings, saved: dict[str, SavedModel]
) -> ModelInfo:
    """Its name, origin and kind of scores. In doubt, it is taken to give probabilities."""
    if not settings.chosen_models:
        return dataset.given[0].info
    name, model = next(iter(settings.chosen_models.items()))
    if name in saved:
        return ModelInfo(name=name, origin="saved", score_kind=_kind(saved[name].estimator))
    kind: ScoreKind | None = "probability"
    if model.estimator not in PRESETS:
        from sklearn.base import MetaEstimatorMixin

        from reportgen.models.fitting.specs import build

        estimator = build(name, model, settings.trust)
        # A wrapper of other estimators may gain its methods only when it is fitted.
        if not isinstance(final_step(estimator), MetaEstimatorMixin):
            kind = _kind(estimator)
    return ModelInfo(name=name, origin="trained", score_kind=kind)


def _kind(estimator: object) -> ScoreKind | None:
    if isinstance(estimator, OnnxClassifier) or hasattr(estimator, "predict_proba"):
        return "probability"
    return "higher" if hasattr(estimator, "decision_function") else None
