"""Which rows each gate concerns, and the refusal of a gate that cannot apply to this audit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.errors import did_you_mean, listed
from reportgen.evaluation.bands import Cut
from reportgen.gates.syntax import parse_gate, refusal
from reportgen.predictions import Predictions
from reportgen.results.data import Class, DataSummary
from reportgen.results.estimate import AT_PREVALENCE, Coordinates
from reportgen.results.gates import CRITICAL, Condition
from reportgen.results.model import ModelInfo
from reportgen.settings.model import Settings
from reportgen.stats.label_methods import AtThreshold, OfAnswers
from reportgen.stats.measure import averaged_keys, declaration, measure
from reportgen.stats.metrics import METRICS, UNIT_RANGE, Metric
from reportgen.stats.parity import PARITY
from reportgen.stats.score_methods import TopK
from reportgen.stats.tallied import tally_predictions
from reportgen.stats.tally import Sample

_RESTATED = tuple(f"{key}{AT_PREVALENCE}" for key, metric in METRICS.items() if metric.restated)
_AVERAGES = tuple(key for metric in METRICS.values() for key, _ in averaged_keys(metric))
_KNOWN = tuple(dict.fromkeys((*METRICS, *_AVERAGES, *PARITY, *_RESTATED, CRITICAL)))
_ALIASES = {alias: metric.key for metric in METRICS.values() for alias in metric.aliases}


@dataclass(frozen=True)
class Scope:
    """The rows of a metric: all of them, slices of one column, or classes against the rest."""

    cut: Cut | None = None
    places: tuple[int, ...] = ()
    """Among the cut's names or, without a cut, among the classes."""
    every: bool = False

    @property
    def of_class(self) -> bool:
        return self.cut is None and bool(self.places)


def check_spelling(gate: Condition) -> None:
    """The checks that need no table."""
    key = gate.at.name
    if key not in _KNOWN:
        hint = did_you_mean(_ALIASES.get(key, key), _KNOWN)
        raise refusal(
            gate.text,
            f'names "{key}", which is not a figure of the model under audit.'
            + (hint or " Use a name from the metric column of metrics.csv."),
        )
    if key == CRITICAL:
        if gate.at != Coordinates(CRITICAL) or gate.within is not None or gate.change or gate.end:
            raise refusal(gate.text, f'is a plain count. Write "{CRITICAL} == 0".')
        return
    metric = _declared(gate.at.metric)
    if metric and metric.unit == "p" and (gate.end or gate.change or gate.at.sample == "cv"):
        raise refusal(gate.text, f"names a p-value, which has only a value. Write {key} alone.")
    if metric and metric.unit == "count" and (gate.end or gate.at.sample == "cv"):
        raise refusal(
            gate.text,
            "names a count, which has no interval and no mean over folds. "
            "Use a rate, such as recall or fpr.",
        )
    # The number of classes is not known yet, and many give the widest range.
    if cause := _against_range(gate, classes=3):
        raise refusal(gate.text, cause)


def plan_gates(
    texts: Sequence[str], cuts: Sequence[Cut], classes: Sequence[Class]
) -> list[tuple[Condition, Scope]]:
    return [(gate, _find_scope(gate, cuts, classes)) for gate in map(parse_gate, texts)]


def _find_scope(gate: Condition, cuts: Sequence[Cut], classes: Sequence[Class]) -> Scope:
    """Read the brackets against the names that exist, since those may hold any character."""
    within = gate.within
    if within is None:
        return Scope()
    choices: list[tuple[str, Cut | None, Sequence[str]]] = [(c.column, c, c.names) for c in cuts]
    choices += [("class", None, [each.label for each in classes])]
    choices += [("class", None, [each.name for each in classes])]
    near = None
    for column, cut, names in choices:
        if column in (within, within.strip()):
            return Scope(cut, tuple(range(len(names))), every=True)
        rest = within.lstrip().removeprefix(column).lstrip()
        if within.lstrip().startswith(column) and rest.startswith("="):
            for value in (rest[1:], rest[1:].strip(), rest[1:].strip().strip("\"'")):
                if value in names:
                    return Scope(cut, (names.index(value),))
            near = near or (column, names, rest[1:].strip())
    if near:
        column, names, value = near
        hint = did_you_mean(value, names) or f" It has {listed(names)}."
        raise refusal(gate.text, f'names "{value}", which is not a value of "{column}".{hint}')
    column = within.partition("=")[0].strip()
    hint = did_you_mean(column, [name for name, _, _ in choices])
    if owner := next((name for name, _, values in choices if column in values), None):
        hint = f" Write [{owner}={column}]."
    raise refusal(
        gate.text,
        f'names "{column}", which is not a slice column.' + (hint or f' Add --slice "{column}".'),
    )


def check_gates(
    gates: Sequence[tuple[Condition, Scope]],
    model: ModelInfo,
    data: DataSummary,
    settings: Settings,
) -> None:
    """Refuse a gate that cannot apply to this model."""
    classes = len(data.classes)
    for gate, scope in gates:
        cause = gate.at.metric != CRITICAL and (
            _against_form(gate.at, scope, model, data, settings)
            or _against_model(gate.at, model, settings)
            or _against_classes(gate.at, scope, classes)
            or _against_range(gate, 2 if scope.of_class else classes)
        )
        if cause:
            raise refusal(gate.text, cause)


def _declared(key: str) -> Metric | None:
    """None for a metric across slices."""
    return None if key in PARITY else declaration(key)


def _against_range(gate: Condition, classes: int) -> str | None:
    metric = _declared(gate.at.metric)
    least, most = metric.bounds_with(classes) if metric else UNIT_RANGE
    least, most = (least - most, most - least) if gate.change else (least, most)
    if least <= gate.limit <= most:
        return None
    return (
        f"has a limit outside the figure's range, {least:g} to {most:g}. "
        "Write a share as 0.9 or as 90%."
    )


def _against_form(
    at: Coordinates, scope: Scope, model: ModelInfo, data: DataSummary, settings: Settings
) -> str | None:
    key = at.metric
    if at.sample == "cv" and model.origin != "trained":
        return f'needs cross-validation, and "{model.name}" is not fitted here. Leave "cv." out.'
    if at.sample == "cv" and settings.folds == 0:
        return "needs cross-validation, which --folds 0 skips. Leave one of the two out."
    if at.sample == "cv" and scope != Scope():
        return 'cannot apply: folds are not broken down by slice or class. Leave "cv." out.'
    if not data.is_binary and (at.threshold is not None or key in PARITY or at.at_prevalence):
        return f"needs two classes, and there are {len(data.classes):,}. Try recall[class=LABEL]."
    if key in PARITY and (scope.cut is None or not scope.every):
        return f"compares the slices of one column. Write {key}[COLUMN]."
    if at.at_prevalence and settings.prevalence is None:
        return "needs --prevalence, the share of positives expected in use."
    if at.at_prevalence and (at.sample == "cv" or scope.of_class):
        return "is restated for the test rows and their slices, not for folds or classes."
    if key == "jeffreys_p" and settings.prevalence is not None:
        return "counts the cases as sampled, so it cannot go with --prevalence."
    return None


def _against_model(at: Coordinates, model: ModelInfo, settings: Settings) -> str | None:
    key, threshold, kind = at.metric, at.threshold, model.score_kind
    metric = _declared(key)
    needs = metric.needs if metric else "labels"
    weighs_threshold = metric is not None and isinstance(metric.method, AtThreshold)
    if metric and isinstance(metric.method, OfAnswers) and model.label_column is None:
        return f'needs a column of predicted labels, as "{model.name}" always gives an answer.'
    if threshold is not None and needs != "labels":
        return f'names a threshold, and {key} does not depend on one. Leave "@" out.'
    if kind is None and (needs != "labels" or threshold is not None or weighs_threshold):
        return (
            f'needs scores, and "{model.name}" gives labels only. '
            "Gate a figure such as recall, or name a column of scores with --score."
        )
    if kind != "probability" and (needs == "probabilities" or weighs_threshold):
        return f'needs probabilities, which "{model.name}" does not give. Try roc_auc.'
    if kind == "probability" and not 0 <= (threshold or 0) <= 1:
        return f'needs a threshold from 0 to 1, since "{model.name}" gives probabilities.'
    decides = (
        model.origin != "given"
        or kind == "probability"
        or model.label_column is not None
        or settings.class_scores is not None
        or bool(settings.thresholds or settings.choose_threshold)
    )
    if needs == "labels" and threshold is None and not decides:
        return (
            f'needs a threshold, since the scores of "{model.name}" are not probabilities. '
            f"Give --threshold, or write {key}@THRESHOLD."
        )
    return None


def _against_classes(at: Coordinates, scope: Scope, classes: int) -> str | None:
    """Measure a made-up model that gives everything: what it lacks, this many classes rule out."""
    if at.metric in PARITY or at.at_prevalence:
        return None
    metric = declaration(at.metric)
    few = 2 if scope.of_class else min(classes, 6)
    y_true = np.tile(np.arange(few), 2)
    scores = np.full(len(y_true) if few == 2 else (len(y_true), few), 1 / few)
    made_up = Predictions(np.arange(len(y_true)), y_true, scores, "probability", True)
    tallied = tally_predictions(Sample(y_true, few), made_up, y_true, 0.5)
    if at.metric in measure(tallied, [metric]).overall:
        return None
    if few > 2 and at.metric in METRICS and not isinstance(metric.method, TopK):
        return f"needs one class of the {classes:,}. Write {at.metric}[class=LABEL]."
    return f"needs more classes than {'one against the rest' if scope.of_class else classes}."
