"""Labels that look like no class: a missing truth, no valid answer, or another numbering."""

import re
from collections.abc import Collection, Sequence

from reportgen.dataset.values.labels import NUMBER, PAIRS, Labels, natural
from reportgen.errors import InputError, listed
from reportgen.predictions import Floats
from reportgen.sources.numerals import GAPS
from reportgen.sources.table import Column

NO_LABEL = re.compile(
    r"(?i)unk(nown)?|missing|error|invalid|refus(al|ed)|abstain(ed)?|un(labell?ed|sure|clear)"
    r"|indeterminate|inconclusive|pending|tbd|time.?out|-(100|9{2,})|.*\?"
)
"""What people and tools write where there is no label."""
APOLOGY = re.compile(r"(?i)(i (can|am|do|apol|won)|i['’]m|sorry|as an ai|unable|cannot)")
FEWEST_OF_A_THIRD_CLASS = 5


def means_no_label(label: str) -> bool:
    return label.casefold() in GAPS or NO_LABEL.fullmatch(label) is not None


def is_free_text(label: str, classes: Sequence[str]) -> bool:
    """Whether a prediction that names no class is unlike them all in form."""
    if means_no_label(label):
        return True
    if all(NUMBER.fullmatch(name) for name in classes):
        return NUMBER.fullmatch(label) is None
    other_signs = set(re.findall(r"[^\w\s-]", label)) - set("".join(classes))
    is_wordier = len(label.split()) > max(len(name.split()) for name in classes)
    return bool(other_signs or is_wordier or APOLOGY.match(label))


def refuse_other_numbering(
    labels: Collection[str], classes: Collection[str], owner: str, target: str
) -> None:
    """Where a model numbers the target's classes in another way, no prediction is right."""
    own, true = _whole_numbers(labels), _whole_numbers(classes)
    if own ^ true == {-1, 0} and own & true == {1}:
        # Outlier detectors write -1 for the positive, and margin classifiers for the negative.
        raise InputError(
            f'{owner} and the target "{target}" differ: one has -1 and 1, the other 0 and 1, and '
            "-1 could stand for either class. Use the same labels in both."
        )
    shifted = ({number + step for number in own} for step in (1, -1))
    is_shifted = not own <= true and any(each <= true for each in shifted)
    # Networks and XGBoost number the classes from 0, and the target may lack one in the middle.
    from_zero = own == set(range(len(own))) and 0 not in true and len(own) in true
    if len(own) > 1 and (is_shifted or from_zero):
        raise InputError(
            f'{owner} and the target "{target}" are off by one: {listed(sorted(own))} against '
            f"{listed(sorted(true))}. Number the classes alike in both."
        )


def refuse_stray_truth(
    column: Column,
    y_true: Labels,
    sizes: Floats,
    named: Collection[str],
    predicted: Collection[str],
) -> None:
    """A word for a missing label must not become a class, least of all a third one.

    `named` are the labels that the settings or a model declare, and `predicted` those that a
    model predicts.
    """
    pair = next((pair for pair in PAIRS if set(pair) <= set(y_true.keys)), ())
    rows = dict(zip(y_true.keys, sizes, strict=True))
    others = [name for name in y_true.keys if name not in pair]

    def is_third_class(name: str) -> bool:
        is_rare = rows[name] < min(FEWEST_OF_A_THIRD_CLASS, max(2, sizes.sum() / 20))
        if name in named or means_no_label(name):
            return name in named
        if name in predicted:
            return not is_rare or bool(rows[name] > sizes.sum() / 10)
        if is_rare or "1" not in pair or name == "-1":
            return not (is_rare or predicted)
        return re.match(r"[23](?!\d)", name) is not None

    if pair and len(others) <= 2 and not any(map(is_third_class, others)):
        strays = others
    elif all(NUMBER.fullmatch(name) for name in y_true.keys):
        strays = [
            name for name in others if means_no_label(name) and name not in {*named, *predicted}
        ]
    else:
        strays = []
    if strays:
        classes = sorted(set(y_true.keys) - set(strays), key=natural)
        raise column.error(
            y_true.codes == y_true.keys.index(strays[0]),
            f"is unlike the labels {listed(classes)}. If it stands for a missing label, leave "
            f'such rows out with --keep "{column.name} != {strays[0][:60]}". If it is a class, '
            "give it a name under [class_names].",
        )


def refuse_lists(name: str, labels: Sequence[str]) -> None:
    """Cells such as ["a", "b"], or "a|b" beside "a" and "b"."""
    bracketed = all(label[0] + label[-1] in ("[]", "()", "{}") for label in labels)
    known = set(labels)
    joined = [
        label
        for label in labels
        if len(parts := re.split(r"\s*[,;|]\s*", label)) > 1
        and not NUMBER.fullmatch(label)
        and (bracketed or known.issuperset(parts))
    ]
    if len(joined) > (0 if bracketed else 1):
        raise InputError(
            f'"{name}" holds lists of labels, and reportgen does not audit multi-label models. '
            "Give each label a column of 0 and 1, and audit those one at a time."
        )


def _whole_numbers(labels: Collection[str]) -> set[int]:
    return {int(label) for label in labels if re.fullmatch(r"-?\d{1,9}", label, re.ASCII)}
