"""Check a report's inputs, and its results against what those inputs give."""

from reportgen import pipeline
from reportgen.errors import InputError, listed
from reportgen.evaluation.provenance import MODEL_LIBRARIES
from reportgen.progress import Progress
from reportgen.results.audit import Results
from reportgen.results.release import other_release
from reportgen.settings.model import Settings
from reportgen.verify.compare import compare_predictions, compare_results
from reportgen.verify.context import judged_as
from reportgen.verify.inputs import DATA, check_model_files, check_queries, check_table_files
from reportgen.verify.libraries import other_libraries
from reportgen.verify.locate import Places
from reportgen.verify.outcome import Verification, blocked, conclusion, from_differences
from reportgen.verify.rebuild import departures, evasions, located_settings, runnable_settings
from reportgen.verify.releases import check_verdict, compare_figures, left_to
from reportgen.verify.report import Report
from reportgen.verify.window import WINDOW_OUTCOMES, as_of_then, moved_on

_REST = "The findings, change gates, wording and other fields"


def check_results(
    report: Report, places: Places, trust: bool, progress: Progress
) -> list[Verification]:
    stored = report.results
    release = other_release(stored.provenance)
    outcomes: list[Verification] = []
    try:
        settings = located_settings(stored, places)
        outcomes += check_table_files(stored, settings)
        outcomes += (models := check_model_files(stored, settings))
        if any(outcome.status == "differs" for outcome in models):
            raise InputError("A model file that is not the one in the report is never opened.")
        settings = runnable_settings(settings, places.audit, trust)
        if report.predictions is not None:
            settings = settings.model_copy(update={"formats": ("predictions",)})
        measured, rows = pipeline.measure(settings, stored.provenance.created, progress)
        has_moved = moved_on(stored, measured)
        fresh = as_of_then(stored, measured) if has_moved else measured
        if release is None:
            fresh = judged_as(stored, fresh)
    except Exception as error:
        # Settings that no run of ours wrote can fail in any way, and none is a pass.
        subject = "The figures" if outcomes else "The inputs and the figures"
        outcomes += [blocked(subject, error), *_check_reasoning(stored, release)]
        return [*outcomes, left_to(release, _REST)] if release else outcomes
    outcomes += _remade(check_queries(stored, fresh, settings), release)
    if has_moved:
        others = [outcome for outcome in outcomes if not outcome.subject.startswith(DATA)]
        outcomes = [*WINDOW_OUTCOMES, *others]
    exact = [] if release else compare_results(stored, fresh)
    other = release
    if conclusion(exact) == "differs":
        other = other_libraries(stored, MODEL_LIBRARIES.values())
    if other:
        outcomes += [*compare_figures(stored, fresh, other), *_check_reasoning(stored, release)]
        outcomes.append(left_to(other, _REST))
    else:
        outcomes += exact
    if report.predictions is not None and rows is not None:
        outcomes += _remade([compare_predictions(report.predictions, rows)], other)
    return outcomes + _on_settings(settings, places.audit) + _on_title(stored, fresh)


def _remade(outcomes: list[Verification], release: str | None) -> list[Verification]:
    """For checks of what each release makes in its own way, such as the hash of a query's rows."""
    return [
        left_to(release, each.subject, each.details)
        if release and each.status == "differs"
        else each
        for each in outcomes
    ]


def _check_reasoning(stored: Results, release: str | None) -> list[Verification]:
    """Without the data, the findings, gates and verdict must still follow from the metrics."""
    subject = "The findings, gates and verdict, against the report's own figures"
    try:
        if release is not None:
            return [check_verdict(stored)]
        outcomes = compare_results(stored, judged_as(stored, stored))
    except Exception as error:
        return [blocked(subject, error)]
    return [from_differences(subject, (detail for each in outcomes for detail in each.details))]


def _on_settings(settings: Settings, audit: Settings | None) -> list[Verification]:
    if audit is None:
        subject = "Whether the settings, gates and accepted findings are the agreed ones"
        return [
            Verification("beyond", subject, ("They are the report's own. --audit compares them.",))
        ]
    if details := evasions(settings, audit):
        return [
            Verification("differs", "The report's gates, against the audit file", tuple(details))
        ]
    if keys := departures(settings, audit):
        detail = f"They depart in {listed(keys, most=len(keys))}, as flags would make them."
        return [Verification("note", "The report's settings are not the audit file's", (detail,))]
    return [Verification("matches", "The settings, against the audit file")]


def _on_title(stored: Results, fresh: Results) -> list[Verification]:
    if stored.title == fresh.title:
        return []
    detail = f'It was "{fresh.title}" and is "{stored.title}", as render --title would make it.'
    return [Verification("note", "The title was changed after the run", (detail,))]
