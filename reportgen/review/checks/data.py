"""Checks of the rows: whether they are all there, and enough."""

from reportgen.errors import listed
from reportgen.results.audit import Results
from reportgen.review.check import (
    ENOUGH_OF_A_CLASS,
    ONE_CLASS,
    Found,
    NotRun,
    Outcome,
    check,
    shown,
)
from reportgen.wording.numbers import count, counted, percent


@check("Could every row that the settings keep be used?")
def excluded_rows(results: Results) -> Outcome:
    unusable = [e for e in results.data.exclusions if e.kind not in ("rule", "window") and e.rows]
    rows = sum(exclusion.rows for exclusion in unusable)
    if rows == 0:
        return None
    share = rows / (rows + results.data.rows_used)
    reasons = "; ".join(f"{e.reason} ({count(e.rows)})" for e in unusable)
    advice = "Find out why. If such rows differ from the rest, the figures do not hold for them."
    if all(exclusion.kind == "not_data" for exclusion in unusable):
        advice = "Nothing, if these are totals, units or notes and not cases."
    return Found(
        "critical" if share >= 0.5 else "warning" if share >= 0.05 else "note",
        f"{counted(rows, 'row')} could not be used",
        f"The figures leave out {percent(share)} of the rows: {reasons}.",
        advice,
        {"rows": rows, "share": share},
    )


@check("Is each class spelt one way?")
def similar_labels(results: Results) -> Outcome:
    alike = results.data.lookalikes
    if not alike:
        return None
    more = f"; and {counted(len(alike) - 3, 'more such set')}" if len(alike) > 3 else ""
    return Found(
        "warning",
        "Some labels look like one class spelt two ways",
        f"These are counted as separate classes: {'; '.join(map(listed, alike[:3]))}{more}.",
        "If they mean the same, give them one spelling in the table.",
        {"sets": len(alike)},
    )


@check("Do the test rows hold every class?")
def missing_class(results: Results) -> Outcome:
    rows = results.split.test.class_rows
    absent = [each.name for each, n in zip(results.data.classes, rows, strict=True) if n == 0]
    if not absent:
        return None
    one_left = len(rows) - len(absent) < 2
    title, cause = "A class has no test rows", f"No test row is {listed(absent)}"
    if len(absent) > 1:
        title, cause = "Some classes have no test rows", f"{listed(absent, 4)} have no test rows"
    return Found(
        "warning" if one_left else "note",
        "The test rows hold only one class" if one_left else title,
        f"{cause}, so the audit cannot say whether the model would find such cases.",
        "Test on more rows, or on a longer period.",
        {"classes": len(absent)},
    )


@check("Are there enough test rows to trust the intervals?")
def small_sample(results: Results) -> Outcome:
    test = results.split.test
    sizes = sorted(
        (worth, rows, each.name)
        for each, rows, worth in zip(
            results.data.classes, test.class_rows, results.test_effective_rows, strict=True
        )
        if rows
    )
    small = [size for size in sizes if round(size[0]) < ENOUGH_OF_A_CLASS]
    if not small:
        return None
    worth, rows, name = small[0]
    message = f'The test set has {counted(rows, "row")} of "{name}"'
    if round(worth) < rows:
        message += f", which may be worth as few as {counted(round(worth), 'independent row')}"
    if len(small) == len(sizes) > 1:
        message += "; both classes are small" if len(sizes) == 2 else "; every class is small"
    elif len(small) > 1:
        message += f"; {len(small)} of its {len(sizes)} classes are small"
    # With many classes, a few small ones leave the overall figures sound.
    minor = len(results.data.classes) > 2 and len(small) <= len(sizes) / 2
    # With a training table the folds hold none of the test rows.
    folds_help = results.models[0].cv and results.split.method != "table"
    which = "A class has" if len(small) == 1 else "Some classes have"
    return Found(
        "note" if minor else "warning",
        f"{which} few test rows" if minor else "The test set is small",
        f"{message}. With fewer than {ENOUGH_OF_A_CLASS} in a class, intervals can claim "
        "more certainty than the rows give.",
        "Test on more rows before relying on these figures."
        + (" Cross-validation rests on more rows." if folds_help else ""),
        {"rows": rows, "effective_rows": worth},
    )


@check("Is accuracy a fair summary, given the class balance?")
def class_imbalance(results: Results) -> Outcome:
    model = results.models[0]
    share = max(results.test_shares)
    if "accuracy" not in model.test:
        return NotRun("there is no threshold, so no accuracy")
    if share == 1:
        return ONE_CLASS
    accuracy = model.test["accuracy"]
    if share < (0.7 if (accuracy.value or 0.0) < share else 0.85):
        return None
    name = results.data.classes[results.test_shares.index(share)].name
    return Found(
        "note",
        "Accuracy can mislead here",
        f'Always answering "{name}" is right {percent(share)} of the time. The model\'s accuracy '
        f"is {shown(results, 'accuracy', accuracy)}.",
        "Judge the model by recall and precision, not by accuracy.",
        {"commonest_share": share, "accuracy": accuracy.value or 0.0},
    )
