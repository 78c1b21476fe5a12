"""The words for each metric. They come from this package, and are never stored."""

from collections.abc import Collection
from functools import cache

from reportgen.results.audit import Results
from reportgen.results.data import Task
from reportgen.results.estimate import DIFFERENCE, MetricInfo
from reportgen.results.performance import ModelResults
from reportgen.stats.label_methods import DIRICHLET
from reportgen.stats.measure import averaged_keys
from reportgen.stats.metrics import METRICS, Metric
from reportgen.stats.score_methods import OfTable
from reportgen.wording.prose import lower_first

_HEADLINES = (
    ("roc_auc", "accuracy", "recall", "specificity", "precision", "f1"),
    ("accuracy", "recall", "specificity", "precision", "f1", "mcc"),
    ("roc_auc", "average_precision", "ks", "gini"),
)
_RISK_HEADLINE = (
    "roc_auc",
    "average_precision",
    "observed_expected",
    "calibration_slope",
    "ici",
    "brier",
)
_MANY_CLASS_HEADLINE = ("accuracy", "roc_auc", "recall", "precision", "f1", "mcc")

# These concern several slices or two models, so they have no declaration of their own.
_ACROSS = {
    "demographic_parity_ratio": MetricInfo(
        label="Demographic parity ratio",
        meaning="The lowest share flagged in any slice, over the highest: 1 if all are alike.",
        better="higher",
        unit="decimal",
        interval="Wilson, over all pairs of slices at once",
    ),
    "equalized_odds_difference": MetricInfo(
        label="Equalised odds difference",
        meaning="The widest gap between two slices in recall or in the false positive rate.",
        better="lower",
        unit="decimal",
        interval="Wilson, over all pairs of slices at once",
    ),
    "roc_auc_difference_p": MetricInfo(
        label="DeLong's p",
        meaning="The chance of so large a difference in AUC if the two models were equal.",
        better="none",
        unit="p",
        needs="scores",
    ),
    "mcnemar_p": MetricInfo(
        label="McNemar's p",
        meaning="The chance of so large a difference in accuracy if the two models were equal.",
        better="none",
        unit="p",
    ),
}


class Described(Results):
    """Results with the words for their metrics, for templates and for Python."""

    @property
    def glossary(self) -> dict[str, MetricInfo]:
        """Every metric that the results hold, with the interval method that they record."""
        known = glossary(self.data.task)
        return {
            key: known[key].model_copy(update={"interval": method})
            for key, method in self.interval_methods.items()
        }


def describe(results: Results, key: str) -> MetricInfo:
    return glossary(results.data.task)[key]


@cache
def glossary(task: Task) -> dict[str, MetricInfo]:
    described: dict[str, MetricInfo] = {}
    for metric in METRICS.values():
        described |= _entries(metric, task)
    differences = {key + DIFFERENCE: _difference(key, info) for key, info in described.items()}
    return described | differences | _ACROSS


def headline(first: ModelResults, task: Task, is_risk_model: bool) -> tuple[str, ...]:
    """The metrics of page one."""
    if is_risk_model:
        return _RISK_HEADLINE
    if task != "binary":
        return tuple(key for key in _MANY_CLASS_HEADLINE if key in first.test)
    return next(keys for keys in _HEADLINES if first.test.keys() >= set(keys))


def interval_methods(held: Collection[str], task: Task) -> dict[str, str | None]:
    return {key: info.interval for key, info in glossary(task).items() if key in held}


def _difference(key: str, info: MetricInfo) -> MetricInfo:
    method = "paired DeLong" if key in ("roc_auc", "gini") else "paired influence values"
    words = {
        "label": f"Difference in {lower_first(info.label)}",
        "meaning": "This model's figure minus the first model's, on the same rows.",
        "interval": info.interval and method,
    }
    return info.model_copy(update=words)


def _entries(metric: Metric, task: Task) -> dict[str, MetricInfo]:
    info = MetricInfo(
        label=metric.label,
        meaning=metric.meaning,
        better=metric.better,
        unit=metric.unit,
        interval=metric.method.interval,
        needs=metric.needs,
    )
    if task == "binary" or not metric.macro:
        return {metric.key: info}
    of_mean = "influence values" if isinstance(metric.method, OfTable) else DIRICHLET
    plain = {"macro": True, "meaning": metric.macro, "interval": of_mean}
    if of_mean != info.interval:
        plain["interval"] = f"{info.interval} for one class; {of_mean} for the average"
    weighted = {
        "label": f"{metric.label}, weighted",
        "meaning": "The mean over classes, each weighed by its share of the cases.",
        "interval": of_mean,
    }
    return {
        key: info.model_copy(update=weighted if by_size else plain)
        for key, by_size in averaged_keys(metric)
    }
