"""Run every probe that applies to the model under audit."""

from reportgen.dataset.dataset import Dataset
from reportgen.evaluation.decisions import decide
from reportgen.evaluation.plan import Plan
from reportgen.predictions import Experiment, Predictions
from reportgen.probes.drift import probe_drift
from reportgen.probes.duplicates import probe_duplicates
from reportgen.probes.leakage import probe_leakage
from reportgen.probes.segments import probe_segments
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimates
from reportgen.results.performance import ModelResults
from reportgen.results.probes import Probes, SimpleModel
from reportgen.stats.measure import measure
from reportgen.stats.metrics import METRICS
from reportgen.stats.paired import accuracy_difference, auc_difference, auc_influence
from reportgen.stats.tallied import tally_predictions
from reportgen.stats.tally import Sample


def probe(dataset: Dataset, plan: Plan, experiment: Experiment, results: Results) -> Probes:
    model, test = results.models[0], experiment.outputs[0].test
    sample = plan.sample.take(test.rows)
    duplicates = None
    if experiment.train_rows is not None:
        error_rate = 1 - (_value(model.test, "accuracy") or float(sample.shares.max()))
        error_rate = min(error_rate, 1 - float(sample.shares.max()))
        duplicates = probe_duplicates(
            dataset, experiment.train_rows, test.rows, error_rate, plan.seed
        )
    training_gap = (_value(model.train, "roc_auc") or 1) - (_value(model.test, "roc_auc") or 0)
    decisions = decide(test, model.operating_point)
    return Probes(
        segments=probe_segments(dataset, sample, test, decisions, plan.seed),
        drift=probe_drift(dataset, plan.sample, experiment, training_gap < 0.03, plan.seed),
        leakage=probe_leakage(dataset, plan.seed),
        duplicates=duplicates,
        simple_model=_simple_model(sample, model, test, experiment.simple_model, plan.seed),
    )


def _value(estimates: Estimates | None, key: str) -> float | None:
    return estimates[key].value if estimates and key in estimates else None


def _simple_model(
    sample: Sample, model: ModelResults, test: Predictions, simple: Predictions | None, seed: int
) -> SimpleModel | None:
    """How far the logistic preset is ahead of the model, on the same test rows."""
    if simple is None or simple.labels is None:
        return None
    tallied = tally_predictions(sample, simple, simple.labels, seed=seed)
    estimates = measure(tallied, [METRICS["roc_auc"], METRICS["accuracy"]]).overall
    if _value(model.test, "roc_auc") is not None:
        metric = "roc_auc"
        influence = auc_influence(tallied) - auc_influence(tally_predictions(sample, test, None))
        advantage, _ = auc_difference(sample, estimates[metric], model.test[metric], influence)
    elif test.labels is not None:
        metric = "accuracy"
        advantage, _ = accuracy_difference(sample, simple.labels, test.labels)
    else:
        return None
    return SimpleModel(metric=metric, value=estimates[metric].value or 0.0, advantage=advantage)
