"""What the terminal shows: progress while the work runs, then the headline metrics."""

import logging
import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from reportgen.checks.run import TOPICS
from reportgen.cli.messages import harmless, print_warning
from reportgen.documents.views.summary import headline
from reportgen.logs import logging_from
from reportgen.progress import Progress, silent
from reportgen.results.audit import Results
from reportgen.results.gates import Gate
from reportgen.results.review import Finding
from reportgen.stats.glossary import describe
from reportgen.wording import numbers

MOST_FINDINGS = 5
CONCLUSIONS = {
    "better": "better than",
    "worse": "worse than",
    "indistinguishable": "not clearly better or worse than",
    None: "no figure in common with",
}
READABLE = ("report.html", "report.pdf", "summary.md")
"""The documents that a failure points to, best first."""


@contextmanager
def progress_bar(quiet: bool) -> Iterator[Progress]:
    """A bar that leaves no trace, shown only on a terminal. `quiet` also mutes warnings."""
    if quiet:
        with muted():
            yield silent
        return
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress
    from rich.console import Console

    parts = "{task.description:<12}", progress.BarColumn(), progress.TimeElapsedColumn()
    with progress.Progress(*parts, console=Console(stderr=True), transient=True) as bar:
        tasks = {"Starting": bar.add_task("Starting", total=None)}

        def report(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                bar.remove_task(tasks.popitem()[1])
                tasks[stage] = bar.add_task(stage, total=total if total > 1 else None)
            bar.update(tasks[stage], completed=done)

        yield report


def muted() -> AbstractContextManager[object]:
    return logging_from("reportgen", logging.ERROR)


def print_summary(results: Results, paths: Sequence[Path]) -> None:
    model = results.models[0]
    lines = [f"{model.info.name}, on {numbers.counted(results.split.test.rows, 'test row')}", ""]
    lines += [*_headline_table(results), ""]
    if model.operating_point and model.operating_point.source == "default":
        outcome = "none is assumed here" if results.is_risk_model else "0.5 is assumed"
        lines += [f"No threshold was given, and {outcome}.", ""]
    if model.choice is not None:
        threshold = numbers.significant(model.choice.threshold, 17)
        lines += [f"Threshold chosen by {model.choice.rule}: {threshold}", ""]
    if compared := [
        f"{other.info.name}: {CONCLUSIONS[other.comparison.conclusion]} {model.info.name}"
        for other in results.models
        if other.comparison is not None
    ]:
        lines += [*compared, ""]
    counting = [finding for finding in results.findings if finding.accepted is None]
    if counting:
        lines += map(_finding_line, counting[:MOST_FINDINGS])
        more = len(counting) - MOST_FINDINGS
        lines += [f"The report has {more} more.", ""] if more > 0 else [""]
    if unsettled := [TOPICS[each.id] for each in results.checks if each.status == "inconclusive"]:
        lines += [f"Inconclusive: {', '.join(unsettled)}", ""]
    if results.baseline is not None:
        doubts = "; ".join((*results.baseline.reasons, *results.baseline.cautions))
        created = f"{results.baseline.created:%Y-%m-%d %H:%M} UTC"
        lines += [f"Baseline: the run of {created}{f'. Take care: {doubts}' if doubts else ''}", ""]
    if results.history is not None and results.history.skipped:
        skipped = results.history.skipped[:MOST_FINDINGS]
        lines += [*(f"Skipped in the history: {s.id}, as {s.reason}" for s in skipped), ""]
    if others := [gate for gate in results.gates if gate.status != "failed"]:
        lines += [*map(_gate_line, others), ""]
    # Metrics are many, so their folder stands for them.
    places = dict.fromkeys(path.parent if path.suffix == ".svg" else path for path in paths)
    print(harmless([*lines, *(f"Wrote {place}" for place in places)]), flush=True)


def print_failure(results: Results, paths: Sequence[Path], pdf_failure: Exception | None) -> None:
    """Enough for a mail from cron to stand alone."""
    failed = [gate for gate in results.gates if gate.status == "failed"]
    lines = [
        f"{results.title}: {len(failed)} of {numbers.counted(len(results.gates), 'gate')} failed"
    ]
    lines += map(_gate_line, failed)
    serious = [f for f in results.findings if f.accepted is None and f.severity != "note"]
    lines += map(_finding_line, serious[:MOST_FINDINGS])
    readable = (path for name in READABLE for path in paths if path.name == name)
    document = next(readable, paths[0])
    lines.append(f"See {document.absolute()}")
    if results.history is not None:
        lines.append(f"The history keeps it as {results.history.run}.")
    if pdf_failure is not None:
        lines.append(f"There is no PDF. {pdf_failure}")
    print(harmless(lines), file=sys.stderr)


def print_unguarded(results: Results) -> None:
    """Even with --quiet, or a renamed model would slip past its change gates in silence."""
    skipped = any(gate.status == "not_run" for gate in results.gates)
    if skipped and results.history and results.history.other_runs:
        print_warning(
            f'the change gates were not run. The history has no baseline for "'
            f'{results.models[0].info.name}", only runs of another model, target or positive '
            "class. If the model was renamed, give it its old name, or give --baseline."
        )


def _finding_line(finding: Finding) -> str:
    return f"{finding.severity.capitalize()}: {finding.title}"


def _gate_line(gate: Gate) -> str:
    details = []
    if gate.figure.value is not None:
        interval = numbers.gate_interval(gate)
        details.append(
            numbers.gate_figure(gate)
            + (f" (95% interval {interval})" if interval else "")
            + (f" for {gate.where}" if gate.where else "")
        )
    closeness = gate.more_rows and f"about {gate.more_rows:,} more test rows may settle it"
    details += filter(None, (_shortfall(gate), gate.reason, closeness or None))
    return f"{gate.status.replace('_', ' ').capitalize()}: {gate.text}   {'; '.join(details)}"


def _shortfall(gate: Gate) -> str | None:
    if gate.status != "failed" or gate.compared is None or gate.metric is None:
        return None
    subject = {None: "it", "low": "the lower end", "high": "the upper end"}[gate.end]
    if math.isclose(gate.compared, gate.limit):
        return f"{subject} is at the limit"
    gap = abs(gate.compared - gate.limit)
    size = {
        "percent": f"{numbers.significant(100 * gap, 2)} pts",
        "count": numbers.count(gap),
    }.get(gate.unit, numbers.significant(gap, 2))
    return f"{subject} is {size} too {'low' if gate.compared < gate.limit else 'high'}"


def _headline_table(results: Results) -> list[str]:
    figures = headline(results)
    restated = "At the prevalence in use" * any(each.is_restated for each in figures)
    rows = [(restated, "Figure", "95% interval", "No skill")]
    for key, figure, column, _, no_skill, _ in figures:
        info = describe(results, key)
        rows.append(
            (
                f"{info.label} (macro)" if info.macro else info.label,
                numbers.value(figure, info.unit, column),
                numbers.interval(figure, info.unit, column) or figure.reason or "",
                "" if no_skill is None else numbers.beside(no_skill, info.unit, column),
            )
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "   ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for label, *cells in rows
    ]
