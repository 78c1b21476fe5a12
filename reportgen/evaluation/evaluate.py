"""From every model's predictions to the results, short of findings and gates."""

from dataclasses import dataclass

from reportgen.dataset.dataset import Dataset
from reportgen.evaluation.comparison import compare
from reportgen.evaluation.decisions import choose_operating_point, plan_for, test_rows
from reportgen.evaluation.fingerprint import fingerprint
from reportgen.evaluation.performance import assess
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.slices import break_down
from reportgen.predictions import Codes, Experiment, FoldPredictions, Predictions
from reportgen.progress import Progress
from reportgen.results.audit import Provenance, Results
from reportgen.results.lookup import estimates_of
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
    outputs, task = experiment.outputs, dataset.summary.task
    rows = test_rows(outputs, plan)
    evaluated = []
    for done, output in enumerate(outputs):
        progress("Measuring", done, len(outputs))
        own = plan_for(output, outputs[0], plan)
        decided = choose_operating_point(output, rows, own)
        model = assess(output, rows, decided, own)
        evaluated.append((model, rows.of(output.test), decided.decisions))

    (first, test, decisions), *others = evaluated
    slices = break_down(plan.cuts, rows.sample, test, decisions, plan.seed)
    comparisons = compare(rows.sample, evaluated[0], others)
    models = (
        first.model_copy(update={"slices": slices}),
        *(
            model.model_copy(update={"comparison": comparison})
            for (model, _, _), comparison in zip(others, comparisons, strict=True)
        ),
    )
    results = Results(
        title=f"Model audit: {first.info.name}",
        data=dataset.summary,
        split=experiment.split,
        test_shares=tuple(rows.sample.shares),
        test_effective_rows=rows.sample.effective_rows,
        test_entities=rows.sample.class_entities,
        prevalence_in_use=plan.prevalence,
        headline=headline(first, task),
        models=models,
        interval_methods={},
        fingerprint=fingerprint(dataset, rows.sample, test),
        provenance=provenance,
    )
    held = {at.metric for model in models for at, _ in estimates_of(results, model)}
    results = results.model_copy(update={"interval_methods": interval_methods(held, task)})
    return Evaluation(results, plan, rows.sample, test, decisions, outputs[0].folds)
