"""The stages of an audit, in order."""

from datetime import UTC, datetime

from reportgen import provenance
from reportgen.data.load import load
from reportgen.data.source import input_files
from reportgen.evaluation.evaluate import evaluate
from reportgen.evaluation.per_row import per_row
from reportgen.evaluation.plan import make_plan
from reportgen.models.trial import open_saved, run_trial
from reportgen.output import check_folder
from reportgen.probes.probe import probe
from reportgen.progress import Progress, silent
from reportgen.render.documents import file_names, predictions_csv
from reportgen.results.audit import Results
from reportgen.review.findings import check_accepted
from reportgen.review.verdict import conclude
from reportgen.settings import Settings


def check_output(settings: Settings) -> None:
    """Refuse, before any work, an output folder that cannot be used."""
    check_folder(settings.out, file_names(settings.formats), input_files(settings))


def run(settings: Settings, progress: Progress = silent) -> tuple[Results, bytes | None]:
    """The results, and the content of predictions.csv if that format is asked for."""
    return _measure(settings, datetime.now(UTC).replace(microsecond=0), progress)


def measure(settings: Settings, now: datetime, progress: Progress = silent) -> Results:
    """All that the inputs alone decide: the results as if there were no baseline or history.

    Nothing is written. To judge them as a stored run was judged, copy its `about`, `baseline`
    and `history` into them and call `review.verdict.conclude`.
    """
    return _measure(settings, now, progress)[0]


def _measure(settings: Settings, now: datetime, progress: Progress) -> tuple[Results, bytes | None]:
    check_accepted(settings.accept)

    progress("Reading", 0, 1)
    saved = open_saved(settings)
    dataset = load(settings, [model.inputs for model in saved.values()], now=now)
    plan = make_plan(dataset, settings)

    trial = run_trial(dataset, settings, saved, progress)

    record = provenance.record(settings, dataset.summary, [c.info for c in trial.candidates], now)
    results = evaluate(dataset, trial, plan, settings, record, progress)

    progress("Checking", 0, 1)
    results = results.model_copy(update={"probes": probe(dataset, plan, trial, results)})
    results = conclude(results)

    if "predictions" not in settings.formats:
        return results, None
    return results, predictions_csv(per_row(dataset, trial, results))
