"""A night's report, checked against a database or a glob that has moved on since."""

from reportgen.results.audit import Results
from reportgen.verify.inputs import DATA
from reportgen.verify.outcome import Verification

_OUTSIDE = ("rule", "window", "future")
"""The exclusions that are counted over the whole table. The others concern the window."""

WINDOW_OUTCOMES = (
    Verification(
        "matches", f"{DATA} in the report's window, by digests of its rows and predictions"
    ),
    Verification(
        "beyond",
        "The rows that were left out by the window or a row rule",
        ("The table has changed since, so its SHA-256 and their counts are the report's word.",),
    ),
)


def moved_on(stored: Results, measured: Results) -> bool:
    """Whether the table changed, but every row that the audit used is as it was."""
    then, now = stored.fingerprint, measured.fingerprint
    if not stored.data.window or then is None or now is None:
        return False
    # The digests cover test rows only.
    if measured.split.test.rows != measured.data.rows_used:
        return False
    before, after = stored.data.sources, measured.data.sources
    if [source.kind for source in before] == [source.kind for source in after] == ["database"]:
        has_moved = before[0].sha256 != after[0].sha256 and before[0].name == after[0].name
    else:
        has_moved = bool(before) and set(before) < set(after)
    return has_moved and (then.rows, then.predictions) == (now.rows, now.predictions)


def as_of_then(stored: Results, measured: Results) -> Results:
    """The recomputed results, with what the report says of the table beyond its window."""
    outside = [each for each in stored.data.exclusions if each.kind in _OUTSIDE]
    inside = [each for each in measured.data.exclusions if each.kind not in _OUTSIDE]
    exclusions = (*outside, *inside)
    if set(exclusions) == set(stored.data.exclusions):
        exclusions = stored.data.exclusions
    then = {
        "sources": stored.data.sources,
        "exclusions": exclusions,
        "rows_read": measured.data.rows_used + sum(each.rows for each in exclusions),
    }
    # A query need not give its rows in the same order twice, and one digest follows the order.
    labels = {"labels": stored.fingerprint and stored.fingerprint.labels}
    fingerprint = measured.fingerprint and measured.fingerprint.model_copy(update=labels)
    data = measured.data.model_copy(update=then)
    return measured.model_copy(update={"data": data, "fingerprint": fingerprint})
