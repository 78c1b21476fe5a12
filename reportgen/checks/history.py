"""Checks against the recent runs of a history, for what unattended jobs get wrong."""

import math
from datetime import time, timedelta
from itertools import takewhile
from statistics import NormalDist, median, median_low

import numpy as np

from reportgen.checks.check import (
    Found,
    NotRun,
    Outcome,
    apart,
    check,
    label,
    shown,
    shown_change,
    shown_gap,
    unless_passed,
)
from reportgen.errors import listed
from reportgen.results.audit import Results
from reportgen.results.fingerprint import QUANTILES
from reportgen.results.history import MOST_SHARES, Run
from reportgen.results.identity import (
    BALANCE_GAP,
    newest_row,
    overlap_of,
    selection_digest,
    shares_by_label,
    tables_digest,
)
from reportgen.stats.intervals import Z, difference, p_of, wilson, with_interval
from reportgen.stats.tolerance import Tolerance, Weighed, together
from reportgen.wording.numbers import count, counted, number, percent, significant
from reportgen.wording.prose import upper_first

RECENT = 7
# A check that runs every night must be wrong far less often than once in twenty.
RARE = 0.001
RARE_Z = 3.29
LONG_STALE = timedelta(days=3, hours=12)
"""Longer than a weekend without deliveries explains."""
SCORE_GAP = 0.1
LEAST_DROP = 0.02
WATCHED = ("roc_auc", "recall", "specificity")
"""These do not move with the class balance."""


@check("Is the data new since the last run?")
def stale_data(results: Results) -> Outcome:
    earlier = _earlier(results)
    if not earlier:
        return _no_runs(results)
    tables, selection, mark = tables_digest(results), selection_digest(results), results.fingerprint
    # On a small table, two nights' predicted labels can add up alike by chance.
    telling = bool(mark and mark.score_quantiles) or results.split.test.rows >= 1000

    def is_same(run: Run) -> bool:
        overlap = overlap_of(mark, run.fingerprint)
        if telling and overlap == "identical":
            return True
        # One file can hold many weeks. Where the rules are not known, the rows themselves tell.
        is_known = selection and run.selection
        same_part = run.selection == selection if is_known else overlap != "independent"
        return run.tables == tables and same_part

    newest, rows = newest_row(results), results.split.test.rows
    today = results.provenance.created.date()

    def had_it_all(run: Run) -> bool:
        if newest is None or run.newest is None or run.selection not in (None, selection):
            return False
        # With dates alone, or late labels, rows can arrive while the latest time stays.
        same_day = newest.time() == time.min and run.created.date() == today
        return newest <= run.newest and rows <= run.rows and not same_day

    same = list(takewhile(lambda run: is_same(run) or had_it_all(run), reversed(earlier)))
    if not same:
        return None
    age = results.provenance.created - same[-1].created
    unchanged = all(map(is_same, same))
    return Found(
        "critical" if age > LONG_STALE else "warning",
        "The data is the same as last time" if unchanged else "No newer row has arrived",
        f"{'It has not changed' if unchanged else 'None has'} since "
        f"{same[-1].created:%Y-%m-%d %H:%M} UTC, "
        f"{counted(len(same), 'run')} ago, so this run says nothing of newer cases.",
        "Check that the job that delivers the table still runs.",
        {"runs": len(same), "days": age / timedelta(days=1)},
    )


@check("Are there about as many rows as usual?")
def fewer_rows(results: Results) -> Outcome:
    recent = _recent(results)
    if not recent:
        return _no_runs(results)
    rows, usual = results.split.test.rows, median(run.rows for run in recent)
    if rows >= usual / 2 or usual - rows < RARE_Z * math.sqrt(usual):
        return None
    return Found(
        "warning",
        "There are far fewer rows than usual",
        f"This run has {counted(rows, 'test row')}, and recent runs had about {count(usual)}. "
        "Fewer rows widen the intervals, so a drop is harder to see.",
        "Check that the table was complete when it was read, and that its labels have arrived.",
        {"rows": rows, "usual_rows": usual},
    )


@check("Are the scores spread as in recent runs?", "a shift in the scores")
def score_shift(results: Results) -> Outcome:
    if not _recent(results):
        return _no_runs(results)
    now = results.fingerprint.score_quantiles if results.fingerprint else ()
    scored = [
        (run, run.fingerprint.score_quantiles)
        for run in _recent(results)
        if run.fingerprint and run.fingerprint.score_quantiles
    ]
    if not (now and scored):
        return NotRun("there are no scores to compare")
    distance = median_low(_least_distance(now, then) for _, then in scored)
    size = _joint_size(results, [run for run, _ in scored])
    if distance < max(SCORE_GAP, math.sqrt(math.log(2 / RARE) / (2 * size))):
        # The quantiles prove only the least distance, which can be a whole step of theirs short.
        step, margin = QUANTILES[0], Z / 2 / math.sqrt(size)
        most = distance + step + margin
        gap = with_interval(distance + step / 2, (distance - margin, most), 0)
        return unless_passed(
            Tolerance(0, high=SCORE_GAP).weigh(gap),
            f"the distance from recent runs could be {number(min(1, most))}; a pass "
            f"needs {SCORE_GAP} or less",
        )
    usual = median(median(then) for _, then in scored)
    return Found(
        "warning",
        "The scores have shifted",
        f"Their distribution is at least {number(distance)} from that of recent runs, on the "
        f"Kolmogorov–Smirnov scale of 0 to 1. The median score is {significant(median(now), 3)}, "
        f"and was about {significant(usual, 3)}.",
        "Look for a change in the model, its inputs or the cases"
        + ("." if not results.data.is_binary else ", and check that the threshold still suits."),
        {"distance": distance, "median": median(now), "usual_median": usual},
    )


@check("Is the class balance as in recent runs?", "a shift in the class balance")
def balance_shift(results: Results) -> Outcome:
    recent = _recent(results)
    if not recent:
        return _no_runs(results)
    shares, size = shares_by_label(results), _joint_size(results, recent)
    names = {each.label: each.name for each in results.data.classes}
    usual_shares = _usual_shares(shares, recent, results.data.is_binary)
    if not usual_shares:
        return NotRun("no class has been among the commonest in all recent runs")
    z = -NormalDist().inv_cdf(RARE / 2 / (1 if results.data.is_binary else len(shares)))
    moved, unsettled = [], []
    for name, usual in usual_shares.items():
        share = shares.get(name, 0.0)
        low, high = wilson(share, size, z)
        matters = abs(share - usual) >= BALANCE_GAP or max(share, usual) >= 2 * min(share, usual)
        if matters and not low <= usual <= high:
            moved.append((abs(share - usual), names.get(name, name), share, usual))
        steady = Tolerance(
            usual, max(usual - BALANCE_GAP, usual / 2), min(usual + BALANCE_GAP, 2 * usual)
        )
        weighed = steady.weigh(with_interval(share, wilson(share, size), 0))
        if weighed.status != "passed" and share + usual > 0:
            now, before = apart(share, usual)
            reason = (
                f'"{names.get(name, name)}" makes up {now} of the test rows, and about {before} in '
                f"recent runs; a pass needs an interval within {percent(steady.low)} to "
                f"{percent(min(1, steady.high))}"
            )
            unsettled.append((weighed, reason))
    if not moved:
        weighed = together(each for each, _ in unsettled)
        return unless_passed(weighed, unsettled[0][1]) if unsettled else None
    _, name, share, usual = max(moved)
    now, before = apart(share, usual)
    return Found(
        "warning",
        "The class balance has shifted",
        f'"{name}" makes up {now} of the test rows, and about {before} in recent runs. '
        "That alone moves accuracy and precision.",
        "Check whether labels are late or missing, or whether the cases have changed.",
        {"share": share, "usual_share": usual},
    )


@check("Does the model do as well as in recent runs?", "a sudden drop")
def sudden_drop(results: Results) -> Outcome:
    recent = _recent(results)
    if not recent:
        return _no_runs(results)
    changes: list[tuple[Weighed, str]] = []
    for key in WATCHED[:1] if results.is_risk_model else WATCHED:
        now = results.models[0].test.get(key)
        then = [f for run in recent if (f := run.figures.get(key)) and f.low is not None]
        if now is None or now.low is None or not then:
            continue
        usual = sorted(then, key=lambda estimate: estimate.value or 0.0)[(len(then) - 1) // 2]
        gap = difference(now, usual)
        if (gap.value or 0.0) <= -LEAST_DROP and p_of(gap) < RARE:
            return Found(
                "warning",
                f"{upper_first(label(results, key))} has dropped suddenly",
                f"It is {shown(results, key, now)}. In the middle one of the recent runs it was "
                f"{shown(results, key, usual)}, and noise does not explain the gap.",
                "Find out what changed since the last run, even if the gates still pass.",
                {"value": now.value or 0.0, "usual": usual.value or 0.0},
            )
        reason = (
            f"{label(results, key)} changed by {shown_change(results, key, gap)}; a pass rules "
            f"out a fall of {shown_gap(results, key, LEAST_DROP)}"
        )
        changes.append((Tolerance(0, low=-LEAST_DROP).weigh(gap), reason))
    if not changes:
        return NotRun("this run and the recent ones have no figure in common")
    _, reason = min(changes, key=lambda each: each[0].status == "passed")
    return unless_passed(together(weighed for weighed, _ in changes), reason)


@check("Does this run continue the history, against the same baseline?")
def broken_history(results: Results) -> Outcome:
    history = results.history
    if history is None:
        return _no_runs(results)
    if history.other_runs and not history.earlier_runs and not history.new_baseline:
        return Found(
            "warning",
            "The history holds only other audits",
            f"Its {counted(history.other_runs, 'earlier run')} had another target, positive class "
            "or model name, so this run starts a trend and a baseline of its own.",
            "If it is the same model, give it its earlier name. Otherwise give it its own history.",
            {"other_runs": history.other_runs},
        )
    if history.skipped:
        names = [entry.id for entry in history.skipped]
        lost = any(run.baseline in names for run in _recent(results))
        return Found(
            "warning" if lost else "note",
            "The baseline's results cannot be read" if lost else "Part of the history is skipped",
            f"The results of {listed(names, 3)} cannot be read, so the trend and the choice of "
            "baseline do without them.",
            "Restore each such folder from a backup, or move it out of the history.",
            {"skipped": len(names)},
        )
    return None


def _earlier(results: Results) -> list[Run]:
    history = results.history
    return [run for run in history.trend if run.id != history.run] if history else []


def _recent(results: Results) -> list[Run]:
    """The last few runs, from the latest new baseline on: that declared a change to be meant."""
    if results.history and results.history.new_baseline:
        return []
    runs = _earlier(results)[-RECENT:]
    return runs[max((i for i, run in enumerate(runs) if run.new_baseline), default=0) :]


def _no_runs(results: Results) -> NotRun:
    if results.history is None:
        return NotRun("there is no history")
    if results.history.new_baseline:
        return NotRun("this run starts a new baseline")
    return NotRun("the history has no earlier run of this audit")


def _joint_size(results: Results, runs: list[Run]) -> float:
    """The rows that a comparison of this run with a typical earlier one is worth."""
    now, then = sum(results.test_effective_rows), median(run.effective_rows for run in runs)
    return now * then / (now + then)


def _usual_shares(shares: dict[str, float], runs: list[Run], is_binary: bool) -> dict[str, float]:
    """The median share of each class that all the runs give one for."""
    # With two classes one share tells all, and the positive's is the one that people know.
    names = list(shares)[1:] if is_binary else list(shares | runs[-1].shares)
    # A run keeps only its commonest classes, so one that a full list lacks may still have had rows.
    return {
        name: median(run.shares.get(name, 0.0) for run in runs)
        for name in names
        if all(name in run.shares or len(run.shares) < MOST_SHARES for run in runs)
    }


def _least_distance(first: tuple[float, ...], second: tuple[float, ...]) -> float:
    """The Kolmogorov–Smirnov distance that two sets of quantiles prove, ties or not.

    If one sample's 60% point lies below the other's 40% point, they are at least 0.2 apart.
    """
    levels, one, other = np.array(QUANTILES), np.array(first), np.array(second)
    gaps = levels[:, None] - levels
    crossed = (one[:, None] < other) | (other[:, None] < one)
    return round(float(np.max(gaps, where=crossed, initial=0.0)), 6)
