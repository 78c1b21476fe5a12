"""Place a run after the earlier ones: its baseline, its trend and its own brief entry."""

from collections.abc import Sequence

from reportgen.gates.baseline import compared_with
from reportgen.gates.verdict import conclude
from reportgen.results.audit import Results
from reportgen.results.history import MOST_IN_TREND, MOST_SHARES, History, Run, Skipped, baseline_of
from reportgen.results.identity import (
    newest_row,
    selection_digest,
    shares_by_label,
    subject_of,
    tables_digest,
)


def baseline_run(results: Results, runs: Sequence[Run]) -> Run | None:
    """Of the same subject: the latest --new-baseline run, else the first that did not fail."""
    return baseline_of(_alike(results, runs))


def placed(
    results: Results,
    run_id: str,
    runs: Sequence[Run],
    skipped: Sequence[Skipped],
    new_baseline: bool,
    baseline: tuple[Results, str] | None,
) -> Results:
    """The results as the next of `runs`. `baseline` is its results and its id in the history."""
    own = _alike(results, runs)
    history = History(
        run=run_id,
        number=max((run.number for run in runs), default=0) + 1,
        new_baseline=new_baseline,
        earlier_runs=len(own),
        other_runs=len(runs) - len(own),
        trend=tuple(own[1 - MOST_IN_TREND :]),
        skipped=tuple(skipped),
    )
    results = conclude(results.model_copy(update={"history": history}))
    if baseline is not None:
        results = compared_with(results, *baseline)
    history = history.model_copy(update={"trend": (*history.trend, in_brief(results, run_id))})
    return results.model_copy(update={"history": history})


def in_brief(results: Results, run_id: str) -> Run:
    history, model = results.history, results.models[0]
    commonest = sorted(shares_by_label(results).items(), key=lambda pair: -pair[1])
    statuses = {gate.status for gate in results.gates}
    return Run(
        id=run_id,
        number=history.number if history else 0,
        created=results.provenance.created,
        subject=subject_of(results),
        verdict=results.verdict,
        set_aside=bool(statuses) and statuses <= {"waived", "not_run"},
        failed_gates=tuple(gate.text for gate in results.gates if gate.status == "failed"),
        findings={f.id: f.severity for f in results.findings if f.accepted is None},
        new_baseline=bool(history and history.new_baseline),
        baseline=results.baseline.run if results.baseline else None,
        rows=results.split.test.rows,
        effective_rows=sum(results.test_effective_rows),
        shares=dict(commonest[:MOST_SHARES]),
        figures={
            key: (model.in_use if results.is_risk_model else model.test)[key]
            for key in results.headline
        },
        tables=tables_digest(results),
        selection=selection_digest(results),
        fingerprint=results.fingerprint,
        newest=newest_row(results),
    )


def _alike(results: Results, runs: Sequence[Run]) -> list[Run]:
    subject = subject_of(results)
    return [run for run in runs if run.subject == subject]
