"""What the evaluation will do, settled before any model is fitted so that mistakes cost no time."""

from dataclasses import dataclass

from reportgen.dataset.dataset import Dataset
from reportgen.errors import InputError
from reportgen.evaluation.bands import Cut, cut_slices
from reportgen.settings.model import AnalysisSettings
from reportgen.stats.choice import ThresholdRule, parse_threshold_rule
from reportgen.stats.tally import Sample


@dataclass(frozen=True)
class Plan:
    sample: Sample
    """Every row of the dataset."""
    thresholds: tuple[float, ...]
    rule: ThresholdRule | None
    rule_text: str
    prevalence: float | None
    cuts: tuple[Cut, ...]
    seed: int
    random_folds: bool = True
    """Otherwise they go by time or by a column, and differ in their base rates."""


def make_plan(dataset: Dataset, settings: AnalysisSettings) -> Plan:
    classes = len(dataset.summary.classes)
    two_class_only = {
        "--threshold": bool(settings.thresholds),
        "--choose-threshold": settings.choose_threshold is not None,
        "--prevalence": settings.prevalence is not None,
    }
    for flag, used in two_class_only.items():
        if used and not dataset.summary.is_binary:
            raise InputError(
                f'{flag} needs two classes, and "{dataset.summary.target}" has {classes:,}. '
                f"Leave {flag} out, or audit one class against the rest in a column of its own."
            )
    rule = settings.choose_threshold
    cuts = cut_slices(dataset)
    return Plan(
        Sample(dataset.y_true, classes, dataset.weight, dataset.count, dataset.entity),
        tuple(dict.fromkeys(settings.thresholds)),
        None if rule is None else parse_threshold_rule(rule),
        rule or "",
        settings.prevalence,
        cuts,
        settings.seed,
        dataset.fold is None and dataset.time is None,
    )
