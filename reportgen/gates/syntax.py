"""The syntax of a gate. What its names mean in one audit is settled by the plan."""

import math
import re
from decimal import Decimal
from typing import cast

from reportgen.errors import InputError, did_you_mean
from reportgen.results.estimate import AT_PREVALENCE, Coordinates
from reportgen.results.gates import Condition, Operator

# The exponent is short so that no number can exhaust Decimal.
_NUMBER = r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d{1,3})?"
# Anchored at the end, since a slice's name may hold operators of its own.
_COMPARISON = re.compile(rf"(>=|<=|==|!=|>|<)\s*({_NUMBER})\s*(%?)\Z", re.ASCII)
_METRIC = re.compile(
    rf"(?P<cv>cv\.)?(?P<metric>\w+)\s*(?:@\s*(?P<at>{_NUMBER})\s*)?"
    rf"(?:\[(?P<within>.*)\](?:@(?P<at_after>{_NUMBER}))?)?(?P<endings>(?:\.[a-z]+)*)",
    re.ASCII | re.DOTALL | re.IGNORECASE,
)
_ENDINGS = ("", ".low", ".high", ".change", ".change.low", ".change.high")


def refusal(text: str, cause: str) -> InputError:
    return InputError(f'The gate "{text}" {cause}')


def parse_gate(text: str) -> Condition:
    text = text.strip()
    comparison = _COMPARISON.search(text)
    if comparison is None or text[: comparison.start()].endswith(("=", "<", ">")):
        raise refusal(
            text,
            "must be a figure, then one of >=, <=, >, <, == and !=, then a number, as in "
            '"roc_auc >= 0.8", with a decimal point. In a shell, put it in quotes.',
        )
    parts = _METRIC.fullmatch(text[: comparison.start()].strip())
    if parts is None or (parts["at"] and parts["at_after"]):
        raise refusal(
            text,
            "names no figure that can be read. Write it as in roc_auc, cv.roc_auc, recall@0.3, "
            "recall[region=North].low or roc_auc.change.high, and give each gate one condition.",
        )
    endings = parts["endings"].lower()
    if endings not in _ENDINGS:
        hint = did_you_mean(endings, _ENDINGS) or f" Use one of {', '.join(_ENDINGS[1:])}."
        raise refusal(text, f'cannot end its figure with "{endings}".{hint}')
    at = parts["at"] or parts["at_after"]
    threshold = None if at is None else float(at)
    limit = float(Decimal(comparison[2]) / (100 if comparison[3] else 1))
    if not (math.isfinite(limit) and math.isfinite(threshold or 0)):
        raise refusal(text, "holds a number that is too large.")
    name = parts["metric"].lower()
    return Condition(
        text=text,
        at=Coordinates(
            name.removesuffix(AT_PREVALENCE),
            "cv" if parts["cv"] else "test",
            threshold,
            at_prevalence=name.endswith(AT_PREVALENCE),
        ),
        within=parts["within"],
        change=endings.startswith(".change"),
        end="low" if endings.endswith(".low") else "high" if endings.endswith(".high") else None,
        operator=cast(Operator, comparison[1]),
        limit=limit,
    )
