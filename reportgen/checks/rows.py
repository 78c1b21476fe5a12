"""Checks of the rows: whether they are all there, and enough."""

from reportgen.checks.check import NO_DECISION, ONE_CLASS, Found, NotRun, Outcome, check, shown
from reportgen.errors import listed
from reportgen.results.audit import Results
from reportgen.results.review import Severity
from reportgen.stats.intervals import ENOUGH_OF_A_CLASS
from reportgen.wording.numbers import count, counted, percent


@check("Could every row that the settings keep be used?")
def excluded_rows(results: Results) -> Outcome:
    unusable = [e for e in results.data.exclusions if e.kind not in ("rule", "window") and e.rows]
    rows = sum(exclusion.rows for exclusion in unusable)
    if rows == 0:
        return None
    # A large training table must not hide what the test table lost.
    split, separate = results.split, results.split.method == "table"
    used = {"data": split.test.rows if separate else results.data.rows_used}
    used["train"] = results.data.rows_used - used["data"]
    lost = {table: sum(e.rows for e in unusable if e.table == table) for table in used}
    share, table = max((n / (n + used[table]), table) for table, n in lost.items() if n)
    whose = {"data": "test ", "train": "training "}[table] if separate else ""
    reasons = "; ".join(f"{e.reason} ({count(e.rows)})" for e in unusable if e.table == table)
    advice = "Find out why. If such rows differ from the rest, the figures do not hold for them."
    if all(exclusion.kind == "not_data" for exclusion in unusable):
        advice = "Nothing, if these are totals, units or notes and not cases."
    return Found(
        _by_share_of_rows(share),
        f"{counted(rows, 'row')} could not be used",
        f"The figures leave out {percent(share)} of the {whose}rows: {reasons}.",
        advice,
        {"rows": rows, "share": share},
    )


@check("Does every row get a valid answer?")
def no_valid_answer(results: Results) -> Outcome:
    test = results.models[0].test
    if "coverage" not in test:
        return NotRun("no column of predicted labels is under audit")
    share = 1 - (test["coverage"].value or 0.0)
    if share == 0:
        return None
    rows = (test["coverage"].n or 0) - (test["accuracy_answered"].n or 0)
    return Found(
        _by_share_of_rows(share),
        f"{counted(rows, 'row has', 'rows have')} no valid answer",
        f"For {percent(share)} of the test rows the prediction is blank or names no class, which "
        f"counts as not right. Accuracy is {shown(results, 'accuracy', test['accuracy'])} over all "
        f"rows, and {shown(results, 'accuracy', test['accuracy_answered'])} over the others.",
        "Find out why. If some are a class under another spelling, respell them in the table.",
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


@check("Does the saved model know the categories that it is given?")
def unseen_categories(results: Results) -> Outcome:
    info, split = results.models[0].info, results.split
    columns = [each for each in results.data.unseen if each.model == info.name]
    if not columns:
        saved = info.origin == "saved"
        return NotRun(
            "the categories that it knows cannot be read"
            if saved
            else "no saved model is under audit"
        )
    found = sorted((each for each in columns if each.rows), key=lambda each: -each.rows)
    if not found:
        return None
    share = found[0].rows / (split.test.rows if split.method == "table" else results.data.rows_used)
    others = (
        f" There are more in {listed([each.column for each in found[1:]], 3)}." if found[1:] else ""
    )
    return Found(
        _by_share_of_rows(share),
        "The model is given categories that it never saw",
        f'In "{found[0].column}", that is so for {counted(found[0].rows, "row")} '
        f"({percent(share)}), whose value the model cannot use.{others}",
        "Code the columns as they were coded in training, or retrain on the new categories.",
        {"rows": found[0].rows, "share": share},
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
    if results.test_entities and rows >= ENOUGH_OF_A_CLASS:
        return _few_entities(results, name, minor=len(small) <= len(sizes) / 2 and len(sizes) > 2)
    message = f'The test set has {counted(rows, "row")} of "{name}"'
    if round(worth) < rows and not results.test_entities:
        message += f", whose unequal weights make them worth about {round(worth):,}"
    if len(small) == len(sizes) > 1:
        message += "; both classes are small" if len(sizes) == 2 else "; every class is small"
    elif len(small) > 1:
        message += f"; {len(small)} of its {len(sizes)} classes are small"
    # With many classes, a few small ones leave the overall metrics sound.
    minor = not results.data.is_binary and len(small) <= len(sizes) / 2
    # With a training table the folds hold none of the test rows.
    folds_help = results.models[0].cv and results.split.method not in ("table", "folds")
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
    prevalence = results.prevalence_in_use
    shares = (1 - prevalence, prevalence) if prevalence else results.test_shares
    share = max(shares)
    if "accuracy" not in model.test:
        return NotRun("there is no threshold")
    if results.is_risk_model:
        return NO_DECISION
    if max(results.test_shares) == 1:
        return ONE_CLASS
    accuracy = model.in_use["accuracy"]
    if share < (0.6 if (accuracy.value or 0.0) < share + 1e-12 else 0.85):
        return None
    name = results.data.classes[shares.index(share)].name
    always = "At the expected prevalence, always" if prevalence else "Always"
    return Found(
        "note",
        "Accuracy can mislead here",
        f'{always} answering "{name}" is right {percent(share)} of the time. The model\'s accuracy '
        f"is {shown(results, 'accuracy', accuracy)}.",
        "Judge the model by recall and precision, not by accuracy.",
        {"commonest_share": share, "accuracy": accuracy.value or 0.0},
    )


def _few_entities(results: Results, name: str, minor: bool) -> Found:
    """A class has rows enough, but they belong to few entities, or mostly to a few."""
    position = [each.name for each in results.data.classes].index(name)
    rows, entities = results.split.test.class_rows[position], results.test_entities[position]
    column = results.data.roles["group"]
    uneven = ", and a few of those carry most of the weight" * (entities >= ENOUGH_OF_A_CLASS)
    return Found(
        "note" if minor else "warning",
        f'The test rows come from few values of "{column}"',
        f'The {count(rows)} test rows of "{name}" come from {counted(entities, "value")} of '
        f'"{column}"{uneven}. The intervals rest on how those differ, and with fewer than '
        f"{ENOUGH_OF_A_CLASS} of like size they can claim too much certainty.",
        f'Test on more of them. If the model will meet only these, give "{column}" as --slice '
        "and not as --group.",
        {"rows": rows, "entities": entities},
    )


def _by_share_of_rows(share: float) -> Severity:
    return "critical" if share >= 0.5 else "warning" if share >= 0.05 else "note"
