"""What tells one run from another: its subject, its tables and its rows."""

import hashlib
import json
from datetime import UTC, datetime

from reportgen.results.audit import Results
from reportgen.results.baseline import Overlap
from reportgen.results.data import WITHHELD
from reportgen.results.fingerprint import Fingerprint
from reportgen.results.history import Subject

BALANCE_GAP = 0.05
"""The change in a class's share that matters between two runs."""


def subject_of(results: Results) -> Subject:
    classes = results.data.classes
    return Subject(
        target=results.data.target,
        positive=classes[1].label if results.data.is_binary else None,
        model=results.models[0].info.name,
    )


def tables_digest(results: Results) -> str:
    digests = sorted(source.sha256 for source in results.data.sources if source.role != "model")
    return hashlib.sha256("".join(digests).encode()).hexdigest()[:16]


def selection_digest(results: Results) -> str | None:
    """None where a rule's value is withheld, since two such rules read alike."""
    rules = sorted(results.data.rules)
    if any(rule.endswith(WITHHELD) for rule in rules):
        return None
    chosen = json.dumps([results.provenance.settings.get("sheet"), rules])
    return hashlib.sha256(chosen.encode()).hexdigest()[:16]


def newest_row(results: Results) -> datetime | None:
    """Only with `last`, whose window moves on whether or not rows arrive."""
    period = results.data.period
    if period is None or not results.data.window:
        return None
    return datetime.fromisoformat(period.end).replace(tzinfo=UTC)


def shares_by_label(results: Results) -> dict[str, float]:
    labels = (each.label for each in results.data.classes)
    return dict(zip(labels, results.test_shares, strict=True))


def overlap_of(now: Fingerprint | None, then: Fingerprint | None) -> Overlap:
    if now is None or then is None:
        return "independent"
    if now.predictions == then.predictions:
        return "identical"
    pairs = (now.ids, then.ids), (now.rows, then.rows), (now.labels, then.labels)
    return "same_rows" if any(a is not None and a == b for a, b in pairs) else "independent"
