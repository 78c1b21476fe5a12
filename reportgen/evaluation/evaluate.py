"""From an experiment to the results, short of findings."""

from reportgen.dataset.dataset import Dataset
from reportgen.evaluation.comparison import compare
from reportgen.evaluation.decisions import choose_operating_point, plan_for, test_rows
from reportgen.evaluation.fingerprint import fingerprint
from reportgen.evaluation.performance import assess
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.slices import break_down
from reportgen.gates.readings import read_figure, split_readings
from reportgen.predictions import Experiment
from reportgen.progress import Progress
from reportgen.results.audit import Provenance, Results
from reportgen.results.lookup import base_metric
from reportgen.settings.model import Settings
from reportgen.stats.glossary import glossary, headline


def evaluate(
    dataset: Dataset,
    experiment: Experiment,
    plan: Plan,
    settings: Settings,
    provenance: Provenance,
    progress: Progress,
) -> Results:
    rows = test_rows(experiment.outputs, plan)
    evaluated = []
    for done, output in enumerate(experiment.outputs):
        progress("Measuring", done, len(experiment.outputs))
        own = plan_for(output, experiment.outputs[0], plan)
        decided = choose_operating_point(output, rows, own)
        results = assess(output, rows, decided, own)
        evaluated.append((results, rows.of(output.test), decided.decisions))

    (first, test, decisions), *others = evaluated
    slices = break_down(plan.cuts, rows.sample, test, decisions, plan.seed)
    comparisons = compare(rows.sample, evaluated[0], others)
    models = (
        first.model_copy(update={"slices": slices}),
        *(
            results.model_copy(update={"comparison": comparison})
            for (results, _, _), comparison in zip(others, comparisons, strict=True)
        ),
    )
    audit = Results(
        title=settings.title or f"Model audit: {first.info.name}",
        paper=settings.paper,
        data=dataset.summary,
        split=experiment.split,
        test_shares=tuple(rows.sample.shares),
        test_effective_rows=rows.sample.effective_rows,
        test_entities=rows.sample.class_entities,
        prevalence_in_use=settings.prevalence,
        headline=headline(first),
        models=models,
        glossary=glossary(models, (base_metric(gate.figure.metric) for gate, _ in plan.gates)),
        fingerprint=fingerprint(dataset, rows.sample, test),
        provenance=provenance,
    )
    audited = experiment.outputs[0]
    readings = {
        estimate.name: dict(
            read_figure(estimate, scope, audit, audited, rows.sample, test, decisions, plan)
        )
        for estimate, scope in plan.gated_figures.items()
    }
    shown, withheld = split_readings(readings, plan.gated_figures, slices)
    return audit.model_copy(update={"readings": shown, "withheld_readings": withheld})
