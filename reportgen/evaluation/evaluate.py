"""From a trial to the results, short of findings."""

from reportgen.data.dataset import Dataset
from reportgen.evaluation.comparison import compare
from reportgen.evaluation.decisions import plan_for, settle, test_rows
from reportgen.evaluation.fingerprint import fingerprint
from reportgen.evaluation.glossary import glossary, headline
from reportgen.evaluation.performance import assess
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.readings import read_figure, split_readings
from reportgen.evaluation.slices import break_down
from reportgen.predictions import Trial
from reportgen.progress import Progress
from reportgen.results.audit import Provenance, Results
from reportgen.results.lookup import base_metric
from reportgen.settings import Settings


def evaluate(
    dataset: Dataset,
    trial: Trial,
    plan: Plan,
    settings: Settings,
    provenance: Provenance,
    progress: Progress,
) -> Results:
    rows = test_rows(trial.candidates, plan)
    entrants = []
    for done, candidate in enumerate(trial.candidates):
        progress("Measuring", done, len(trial.candidates))
        own = plan_for(candidate, trial.candidates[0], plan)
        decided = settle(candidate, rows, own)
        results = assess(candidate, rows, decided, own)
        entrants.append((results, rows.of(candidate.test), decided.decisions))

    (first, test, decisions), *others = entrants
    slices = break_down(plan.cuts, rows.sample, test, decisions, plan.seed)
    comparisons = compare(rows.sample, entrants[0], others)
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
        split=trial.split,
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
    audited = trial.candidates[0]
    readings = {
        figure.name: dict(
            read_figure(figure, scope, audit, audited, rows.sample, test, decisions, plan)
        )
        for figure, scope in plan.gated_figures.items()
    }
    shown, withheld = split_readings(readings, plan.gated_figures, slices)
    return audit.model_copy(update={"readings": shown, "withheld_readings": withheld})
