"""From every model's predictions to the results, short of findings and gates."""

from dataclasses import dataclass, replace

from reportgen.dataset.dataset import Dataset
from reportgen.evaluation.comparison import compare, concluded, sides_of
from reportgen.evaluation.decisions import plan_for, test_rows
from reportgen.evaluation.fingerprint import fingerprint
from reportgen.evaluation.folds import test_sample
from reportgen.evaluation.performance import assess
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.slices import break_down
from reportgen.predictions import Codes, Experiment, FoldPredictions, Predictions
from reportgen.progress import Progress
from reportgen.results.audit import Provenance, Results
from reportgen.results.lookup import estimates_of
from reportgen.results.performance import ModelResults
from reportgen.stats.glossary import headline, interval_methods
from reportgen.stats.tally import Sample


@dataclass(frozen=True)
class Evaluation:
    """The results, and the rows of the model under audit from which more can be measured."""

    results: Results
    plan: Plan
    sample: Sample
    test: Predictions
    decisions: Codes | None
    folds: tuple[FoldPredictions, ...]


def evaluate(
    dataset: Dataset, experiment: Experiment, plan: Plan, provenance: Provenance, progress: Progress
) -> Evaluation:
    outputs, task, split = experiment.outputs, dataset.summary.task, experiment.split
    rows = test_rows(outputs, test_sample(experiment, plan), plan)
    progress("Measuring", 0, len(outputs))
    audited = assess(outputs[0], rows, plan, experiment)
    sides, others, comparisons = sides_of(audited), [], []
    for done, output in enumerate(outputs[1:], start=1):
        progress("Measuring", done, len(outputs))
        other = assess(output, rows, plan_for(output, outputs[0], plan), experiment)
        others.append(other.results)
        comparisons.append(compare(sides_of(other), sides))

    first, test, decisions = audited.results, audited.test, audited.decisions
    models = (
        first.model_copy(update={"slices": break_down(audited, plan)}),
        *(
            model.model_copy(update={"comparison": comparison})
            for model, comparison in zip(others, concluded(comparisons), strict=True)
        ),
    )
    counted = replace(rows.sample, inflation=1.0) if split.method == "folds" else rows.sample
    is_risk_model = _is_risk_model(first)
    results = Results(
        title=f"Model audit: {first.info.name}",
        data=dataset.summary,
        split=split,
        test_shares=tuple(rows.sample.shares),
        test_effective_rows=counted.effective_rows,
        test_entities=rows.sample.class_entities,
        prevalence_in_use=plan.prevalence,
        is_risk_model=is_risk_model,
        headline=headline(first, task, is_risk_model),
        models=models,
        interval_methods={},
        fingerprint=fingerprint(dataset, rows.sample, test),
        provenance=provenance,
    )
    held = {at.metric for model in models for at, _ in estimates_of(results, model)}
    results = results.model_copy(update={"interval_methods": interval_methods(held, task)})
    return Evaluation(results, plan, rows.sample, test, decisions, outputs[0].folds)


def _is_risk_model(model: ModelResults) -> bool:
    """Whether a threshold that nobody chose flags under half as many rows as are positive."""
    if model.operating_point is None or not model.operating_point.is_assumed:
        return False
    flagged, positive = (
        model.in_use[key].value or 0 for key in ("selection_rate", "observed_rate")
    )
    return flagged < positive / 2
