"""The stages of an audit, in order."""

from datetime import UTC, datetime

from reportgen.checks.run import check_accepted
from reportgen.dataset.load import load
from reportgen.documents.formats import file_names, predictions_csv
from reportgen.documents.templating import check_template
from reportgen.evaluation import provenance
from reportgen.evaluation.about import read_about
from reportgen.evaluation.evaluate import evaluate
from reportgen.evaluation.per_row import per_row
from reportgen.evaluation.plan import make_plan
from reportgen.gates.planning import check_gates, check_spelling, plan_gates
from reportgen.gates.readings import with_requirements
from reportgen.gates.syntax import parse_gate, refusal
from reportgen.gates.verdict import conclude
from reportgen.models.expected import expected_model
from reportgen.models.experiment import open_saved, run_experiment
from reportgen.probes.probe import probe
from reportgen.progress import Progress, silent
from reportgen.results.audit import RESULTS_FILE, Results
from reportgen.settings.model import Settings
from reportgen.sources.locations import input_files
from reportgen.store.folder import check_folder
from reportgen.store.results_file import read_results


def check_output(settings: Settings, to_out: bool = True) -> None:
    """Refuse, before any work, a folder that cannot be used."""
    check_template(settings.template)
    if settings.history is not None:
        from reportgen.store.history import check_history

        check_history(settings.history, settings.out if to_out else None)
    if to_out:
        inputs = [*input_files(settings), *settings.template_files]
        if settings.baseline is not None:
            inputs += [settings.baseline, settings.baseline / RESULTS_FILE]
        check_folder(settings.out, file_names(settings.formats), inputs)


def run(settings: Settings, progress: Progress = silent) -> tuple[Results, bytes | None]:
    """The results, and the content of predictions.csv if that format is asked for.

    Nothing is written, and a history plays no part until the results are published.
    """
    for gate in map(parse_gate, settings.gates):
        if gate.change and settings.baseline is None and settings.history is None:
            raise refusal(
                gate.text,
                "needs an earlier run. Give --baseline, or --history with a folder, which also "
                "lets a first run go ahead without one.",
            )
    earlier = None if settings.baseline is None else read_results(settings.baseline)
    now = datetime.now(UTC).replace(microsecond=0)
    results, predictions = measure(settings, now, progress)
    if earlier is not None:
        from reportgen.gates.baseline import compared_with

        results = compared_with(results, earlier)
    return results, predictions


def measure(
    settings: Settings, now: datetime, progress: Progress = silent
) -> tuple[Results, bytes | None]:
    """As `run`, but only what the inputs decide: as if there were no baseline or history."""
    check_accepted(settings.accept)
    for gate in settings.gates:
        check_spelling(parse_gate(gate))
    about = read_about(settings.about)

    progress("Reading", 0, 1)
    saved = open_saved(settings, settings.root)
    dataset = load(settings, [model.inputs for model in saved.values()], now=now)
    plan = make_plan(dataset, settings)
    gates = plan_gates(settings.gates, plan.cuts, dataset.summary.classes)
    if gates:
        check_gates(gates, expected_model(dataset, settings, saved), dataset.summary, settings)

    experiment = run_experiment(dataset, settings, saved, progress)
    infos = [output.info for output in experiment.outputs]
    # Some models show only when fitted what kind of scores they give.
    check_gates(gates, infos[0], dataset.summary, settings)

    record = provenance.record(settings, dataset.summary, infos, now)
    results = with_requirements(evaluate(dataset, experiment, plan, record, progress), gates)

    progress("Checking", 0, 1)
    stated = {"about": about, "accepted": settings.accept, "paper": settings.paper}
    found = {"probes": probe(dataset, plan, experiment, results)}
    title = {"title": settings.title or results.title}
    results = conclude(results.model_copy(update=stated | found | title))

    if "predictions" not in settings.formats:
        return results, None
    return results, predictions_csv(per_row(dataset, experiment, results))
