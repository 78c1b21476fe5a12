"""Check another release's report as far as this one can.

A release may reword, add metrics and fields, and change intervals, checks, and how it reads or
fits. So only two things count as a difference: another value for the same metric of the same
predictions, and a report that contradicts itself. All else that disagrees is left unchecked.
"""

import csv
import io
from collections.abc import Iterator, Sequence
from typing import Any

from reportgen.documents.formats import METRICS_FILE
from reportgen.documents.metrics_csv import COLUMNS, metric_row, metric_rows, to_csv
from reportgen.gates.judging import judge_gate
from reportgen.results.audit import Results
from reportgen.results.performance import ModelResults
from reportgen.stats.glossary import glossary
from reportgen.verify.compare import FIGURES, differences
from reportgen.verify.outcome import Verification, from_differences
from reportgen.wording.numbers import counted

_ESTIMATE = ("value", "low", "high", "n")
_COORDINATES = tuple(column for column in COLUMNS if column not in _ESTIMATE)

Row = dict[str, Any]


def left_to(release: str, subject: str, details: Sequence[str] = ()) -> Verification:
    cause = f"Not checked, as the report comes from {release}. Install that to check it."
    return Verification("blocked", subject, (cause, *details))


def compare_figures(stored: Results, fresh: Results, release: str) -> list[Verification]:
    """The metrics that both hold, matched by their coordinates in metrics.csv."""
    ours = {_place(row): row for row in _rows(fresh)}
    alike = set(_judged_alike(stored, fresh))
    matched, wrong, unsettled = 0, [], []
    for theirs in _rows(stored):
        place = _place(theirs)
        if (own := ours.get(place)) is None:
            unsettled.append(f"{place}: this release has no such figure.")
            continue
        is_fixed = (theirs["model"], theirs["sample"]) in alike and _is_fixed(theirs, own, fresh)
        moved = list(differences(place, theirs["value"], own["value"]))
        matched += not moved
        if is_fixed:
            wrong += moved
        else:
            unsettled += moved
        for column in _ESTIMATE[1:]:
            unsettled += differences(f"{place}, {column}", theirs[column], own[column])
    outcomes = []
    if wrong:
        outcomes.append(Verification("differs", FIGURES, tuple(wrong)))
    elif matched:
        outcomes.append(Verification("matches", f"{FIGURES}: {counted(matched, 'value')}"))
    if unsettled:
        outcomes.append(
            left_to(release, "Figures and intervals that a release may change", unsettled)
        )
    return outcomes


def check_verdict(stored: Results) -> Verification:
    """Change gates are left out, since each release has its own allowance for noise."""
    held = {gate.text: gate for gate in stored.gates}
    statuses = {gate.status for gate in stored.gates}
    details: list[str] = []
    for requirement in stored.requirements:
        gate = requirement.condition
        if gate.text not in held:
            details.append(f'The gate "{gate.text}" is missing.')
        elif not gate.change:
            theirs, due = held[gate.text], judge_gate(requirement, stored)
            place = f"gates[{gate.text}]"
            details += differences(f"{place}.status", theirs.status, due.status)
            # This release may withhold a metric that the other printed.
            if due.figure.value is not None:
                details += differences(f"{place}.figure", theirs.figure.value, due.figure.value)
    # 0.1.0 gave a pass where no gate was judged.
    unfailed = ("pass", "ungated") if statuses else ("ungated",)
    if stored.verdict not in (("fail",) if "failed" in statuses else unfailed):
        details.append(f'The verdict "{stored.verdict}" does not follow from the gates.')
    subject = "The verdict, and all gates but change gates, against the report's own figures"
    return from_differences(subject, details)


def check_metrics_file(stored: Results, content: bytes) -> Verification:
    """Its rows and columns vary by release, but its numbers are always those of the results."""
    ours = {_place(row): row for row in _parsed(to_csv(stored))}
    details: list[str] = []
    shared = [row for row in _parsed(content.decode(errors="replace")) if _place(row) in ours]
    for theirs in shared:
        own = ours[place := _place(theirs)]
        # An empty cell may be one that this release withholds.
        details += [
            f"{place}: its {column} is {theirs.get(column)!r}, and the results have {own[column]}."
            for column in _ESTIMATE
            if own[column] and theirs.get(column) != own[column]
        ]
    subject = f"{METRICS_FILE}, in {counted(len(shared), 'row')} that the results give"
    return Verification(
        "differs" if details else "matches" if shared else "blocked", subject, tuple(details)
    )


def _parsed(text: str) -> Iterator[Row]:
    return csv.DictReader(io.StringIO(text, newline=""))


def _rows(results: Results) -> Iterator[Row]:
    """Those of metrics.csv, and the metrics that gates are judged by."""
    for row in metric_rows(results):
        yield dict(zip(COLUMNS, row, strict=True))
    for reading in (reading for each in results.requirements for reading in each.readings):
        row = metric_row(results.models[0], reading.at, reading.estimate)
        yield dict(zip(COLUMNS, row, strict=True)) | {"metric": f"{reading.at.name} for gates"}


def _place(row: Row) -> str:
    return ", ".join(f"{key} {row[key]}" for key in _COORDINATES if row.get(key) not in (None, ""))


def _judged_alike(stored: Results, fresh: Results) -> Iterator[tuple[str, str]]:
    """Each model and sample for which both releases had the same predictions and decisions."""
    then, now = stored.fingerprint, fresh.fingerprint
    if then is None or now is None or then.predictions != now.predictions:
        return
    for place, (theirs, ours) in enumerate(zip(stored.models, fresh.models, strict=False)):
        is_alike = not any(differences("", _reading(theirs), _reading(ours)))
        if place == 0 and not is_alike:
            # The others' differences are taken from this one.
            return
        # The digest is of the first model's test rows. Any other fit may have come out otherwise.
        if is_alike and (place == 0 or ours.info.origin == "given"):
            yield ours.info.name, "test"


def _reading(model: ModelResults) -> list[object]:
    """How its scores were read, and turned into decisions."""
    point, choice = model.operating_point, model.choice
    thresholds = [point and point.threshold, *(choice.part_thresholds if choice else ())]
    return [model.info.score_kind, *thresholds]


def _is_fixed(theirs: Row, ours: Row, fresh: Results) -> bool:
    """Whether the predictions alone decide a value. A p-value rests on a method as well."""
    # Parity counts hidden slices as one, and 0.1.0 hid none.
    if any(each.pooled and each.column == ours["slice"] for each in fresh.models[0].slices):
        return False
    info = glossary(fresh.data.task).get(ours["metric"])
    is_defined = theirs["value"] is not None and ours["value"] is not None
    return is_defined and theirs["n"] == ours["n"] and not (info and info.unit == "p")
