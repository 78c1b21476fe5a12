"""Bring stored results up to the current format, one version at a time."""

import re
from dataclasses import replace
from typing import Any

from reportgen.gates.syntax import parse_gate
from reportgen.results.estimate import Coordinates

Document = dict[str, Any]


def migrated(document: Document) -> Document:
    return _from_version_1(document) if document["schema_version"] == 1 else document


def migrated_run(run: Document) -> Document:
    """One entry of a trend. Version 1 kept its metrics' labels and units there."""
    return {key: value for key, value in run.items() if key not in ("labels", "percent")}


def _from_version_1(old: Document) -> Document:
    new = {key: value for key, value in old.items() if key not in ("glossary", "readings")}
    settings, probes = old["provenance"]["settings"], dict(old["probes"])
    columns = [slicing["column"] for slicing in old["models"][0]["slices"]]
    task = "binary" if len(old["data"]["classes"]) == 2 else "multiclass"
    requirements = [
        _requirement(text, old["readings"], columns) for text in settings.get("gates", ())
    ]
    every = {each["condition"].text for each in requirements if each["every"]}
    probes["simple_model"] = probes.pop("yardstick")
    new |= {
        "schema_version": 2,
        "data": old["data"] | {"task": task, "window": settings.get("last")},
        "accepted": settings.get("accept", {}),
        "requirements": requirements,
        "gates": [_gate(gate, gate["text"] in every) for gate in old["gates"]],
        "checks": [{k: v for k, v in check.items() if k != "question"} for check in old["checks"]],
        "interval_methods": {key: info["interval"] for key, info in old["glossary"].items()},
        "probes": probes,
    }
    if baseline := old["baseline"]:
        held = baseline["readings"]
        readings = [each for name in held for each in _readings(name, held[name], columns)]
        new["baseline"] = baseline | {"readings": readings}
    if history := old["history"]:
        new["history"] = history | {"trend": list(map(migrated_run, history["trend"]))}
    return new


def _requirement(text: str, readings: Document, columns: list[str]) -> Document:
    gate = parse_gate(text)
    names = (name for name in readings if _named(name) == (gate.at, gate.within))
    return {
        "condition": gate,
        "every": (gate.within or "").strip() in (*columns, "class"),
        "readings": [each for name in names for each in _readings(name, readings[name], columns)],
    }


def _gate(gate: Document, every: bool) -> Document:
    failures = re.search(r"it fails for ([\d,]+) of", gate["reason"] or "")
    return gate | {
        "is_worst": every and gate["where"] is not None,
        "failures": int(failures[1].replace(",", "")) if failures else 0,
    }


def _named(name: str) -> tuple[Coordinates, str | None]:
    """A reading was kept under a gate's left side, such as "cv.recall@0.3"."""
    gate = parse_gate(f"{name} > 0")
    return gate.at, gate.within


def _readings(name: str, estimates: Document, columns: list[str]) -> list[Document]:
    """Each was kept under "", "region", "region=North" or "class=fraud"."""
    at, _ = _named(name)

    def located(where: str) -> Coordinates:
        for column in sorted(columns, key=len, reverse=True):
            if where == column or where.startswith(f"{column}="):
                return replace(at, column=column, value=where[len(column) + 1 :] or None)
        return replace(at, label=where.removeprefix("class=") or None)

    return [{"at": located(where), "estimate": each} for where, each in estimates.items()]
