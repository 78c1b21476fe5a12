"""Settings that repeat a report's run, from what it records and what the user supplies."""

from pathlib import Path

from reportgen.dataset.rows.rules import parse_row_rule
from reportgen.errors import InputError, listed
from reportgen.evaluation.provenance import query_hash, recorded_estimator
from reportgen.gates.syntax import parse_gate
from reportgen.results.audit import Results
from reportgen.results.data import WITHHELD
from reportgen.results.gates import CRITICAL, Condition
from reportgen.settings.gather import validated
from reportgen.settings.model import ModelSettings, Settings
from reportgen.verify.locate import Places, locate_files, locate_table
from reportgen.verify.parameters import check_parameters

REPEATED = frozenset(
    {
        *("sheet", "encoding", "date_format", "date_origin", "timezone", "last"),
        *("target", "positive", "class_names", "features", "drop", "slices"),
        *("id", "weight", "count", "group", "time", "fold"),
        *("scores", "score_kind", "class_scores", "prediction"),
        *("test_size", "folds", "repeats", "seed", "shuffle"),
        *("thresholds", "choose_threshold", "prevalence", "learning_curve"),
        *("accept", "gates", "title", "paper"),
    }
)
"""Taken from the report as they are, since none can name a file, a server or code."""

VETTED = frozenset({"data", "train", "sql", "keep", "models"})
"""Used only as the functions below allow."""


def located_settings(results: Results, places: Places) -> Settings:
    """The report's settings, with every input found. Enough to check hashes, but not to run."""
    claimed = _claimed(results)
    tables = {
        role: locate_table(role, name, [s for s in results.data.sources if s.role == role], places)
        for role, name in (("data", claimed.data), ("train", claimed.train))
        if name is not None
    }
    models = {name: _located(name, model, places) for name, model in claimed.models.items()}
    return claimed.model_copy(update={**tables, "models": models, "root": places.root})


def runnable_settings(located: Settings, audit: Settings | None, trust: bool) -> Settings:
    """With what the report withholds filled in from the audit file."""
    for name, model in located.models.items():
        if not trust and not (audit and audit.models.get(name) == model):
            check_parameters(name, model)
    withheld = {"sql": _query(located.sql, audit), "keep": _rules(located.keep, audit)}
    return located.model_copy(update={**withheld, "trust": trust})


def departures(settings: Settings, audit: Settings) -> list[str]:
    """The keys in which a run departed from an audit file, as flags or an edit would make it."""

    def compared(one: Settings) -> dict[str, object]:
        models = [
            (name, model.file.name if model.file else model) for name, model in one.models.items()
        ]
        plain = {key: getattr(one, key) for key in REPEATED - {"title", "paper"}}
        rules = [rule.strip() for rule in one.keep]
        return plain | {"keep": rules, "models": models, "train": one.train is None}

    ours, theirs = compared(audit), compared(settings)
    return sorted(key for key in ours if ours[key] != theirs[key])


def evasions(settings: Settings, audit: Settings) -> list[str]:
    """How a run's verdict was easier to earn than the audit file's gates would make it."""

    def conditions(one: Settings) -> dict[Condition, str]:
        return {parse_gate(gate).model_copy(update={"text": ""}): gate for gate in one.gates}

    asked, checked = conditions(audit), conditions(settings)
    found = [f'It leaves out the gate "{asked[gate]}".' for gate in asked if gate not in checked]
    if any(gate.at.metric == CRITICAL for gate in asked):
        found += [
            f'It accepts the finding "{name}", which the audit file does not.'
            for name in settings.accept
            if name not in audit.accept
        ]
    return found


def _claimed(results: Results) -> Settings:
    # The templates are known by their hash alone, and change no metric.
    recorded = {
        key: value for key, value in results.provenance.settings.items() if key != "template"
    }
    if unknown := sorted(recorded.keys() - REPEATED - VETTED):
        raise InputError(
            f"The report has settings that this reportgen never records: {listed(unknown)}. "
            "Verify it with the version that made it."
        )
    models = recorded.get("models")
    for name, model in models.items() if isinstance(models, dict) else ():
        if isinstance(model, dict) and "instance" in model:
            raise InputError(
                f'The model "{name}" was an object in Python, which cannot be made again. For a '
                "report that can be verified, give a preset, an import path or a saved file."
            )
    return validated(Settings, recorded, {}, Path("the report"))


def _located(name: str, model: ModelSettings, places: Places) -> ModelSettings:
    own = places.audit.models.get(name) if places.audit else None
    if model.file is None:
        # The audit file's own has the parameters that the report withholds.
        return own if own and recorded_estimator(own) == recorded_estimator(model) else model
    location = locate_files(model.file.as_posix(), own.file if own else None, places)
    return ModelSettings(file=Path(location))


def _query(recorded: str | None, audit: Settings | None) -> str | None:
    if recorded is None:
        return None
    if audit is not None and audit.sql is not None and query_hash(audit.sql) == recorded:
        return audit.sql
    raise InputError(
        'The "sql" of the audit file is not the query whose hash the report holds, so it was '
        "not run. Give --audit the file as it was when the report was made."
    )


def _rules(recorded: tuple[str, ...], audit: Settings | None) -> tuple[str, ...]:
    """A withheld rule takes its value from the audit file's next rule of that column and sign."""
    unused = [parse_row_rule(text) for text in audit.keep] if audit else []
    rules = []
    for text in recorded:
        rule = next((rule for rule in unused if text in (rule.withheld, rule.text)), None)
        if rule is not None:
            unused.remove(rule)
        elif text.endswith(f" {WITHHELD}"):
            raise InputError(
                f'The report withholds the value of the rule "{text}". Give --audit the audit '
                "file that holds that rule."
            )
        rules.append(text if rule is None else rule.text)
    return tuple(rules)
