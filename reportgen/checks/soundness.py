"""Checks of the evaluation itself: whether the test metrics will hold in use."""

import math

from reportgen.checks.check import (
    NO_FEATURES,
    ONE_CLASS,
    Found,
    Inconclusive,
    NotRun,
    Outcome,
    apart,
    check,
    label,
    shown,
    shown_change,
    shown_gap,
    unless_passed,
)
from reportgen.checks.development import implied_aucs, is_case_mix
from reportgen.errors import listed
from reportgen.results.audit import Results
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.probes import Drift, Shift
from reportgen.stats.glossary import describe
from reportgen.stats.intervals import difference, largest_variance, reach, with_interval
from reportgen.stats.tolerance import LEAST_TIMES, Tolerance, Weighed, times_to_clear, together
from reportgen.wording.numbers import counted, number, percent, significant

NO_TRAINING = NotRun("the training rows are not known")
SIMPLIFY = "Simplify or regularise the model, or train it on more rows."
LEAK = 0.97
SURE_LEAK = 0.998
COPIES_MATTER = 0.02
BEHIND_SIMPLE = Tolerance(0, high=0.06)
TRAINING_GAP = Tolerance(0, high=0.1)
FOLD_SPREAD = 0.04


@check("Does no single feature give the answer away?", "leakage")
def target_leakage(results: Results) -> Outcome:
    if (leakage := results.probes.leakage) is None:
        return NotRun("the classes have too few rows") if results.data.features else NO_FEATURES
    areas = [each.roc_auc for each in leakage.strongest]
    # Honest features that are this strong come in company; a leak stands clear of the rest.
    limit = min(SURE_LEAK, max(LEAK, 1 - (1 - areas[1]) / 4)) if areas[1:] else SURE_LEAK
    suspects = [each for each in leakage.strongest if each.roc_auc >= limit]
    if not suspects:
        first = leakage.strongest[0]
        if (high := first.high or first.roc_auc) < limit:
            return None
        area = with_interval(first.roc_auc, (first.roc_auc, high), 0)
        now, most, needed = (number(each, like=[area]) for each in (first.roc_auc, high, limit))
        return Inconclusive(
            f'"{first.feature}" alone has an AUC of {now}, and it could be {most}; a pass needs '
            f"less than {needed}",
            times_to_clear(area, limit),
        )
    names = listed([each.feature for each in suspects], most=3)
    return Found(
        "critical" if areas[0] >= 0.99 else "warning",
        f"{names} may give the answer away",
        f'By itself, "{suspects[0].feature}" tells the classes apart with an AUC of '
        f"{number(areas[0])}. A feature that strong is often recorded after the outcome, or "
        "derived from it.",
        "Check that it is known at the time of prediction. If it is not, leave it out with --drop.",
        {"roc_auc": areas[0]},
    )


@check("Are the test rows new to the model?")
def duplicate_rows(results: Results) -> Outcome:
    if (duplicates := results.probes.duplicates) is None:
        return NO_FEATURES if results.split.train or results.split.folds else NO_TRAINING
    share, by_chance = duplicates.share, duplicates.by_chance
    noise = math.sqrt(2 * by_chance * (1 - by_chance) * share / max(duplicates.rows, 1))
    if duplicates.rows < 3 or share - by_chance < max(COPIES_MATTER, 4 * noise, share / 3):
        if duplicates.rows < 3 or share < COPIES_MATTER:
            return None
        if by_chance >= 0.5:
            return NotRun("most rows would match by chance alone")
        return Inconclusive(
            f"{percent(share)} of the test rows match a training row, and chance could explain "
            f"{percent(by_chance)}, so copies cannot be told from rows that are merely alike"
        )
    return Found(
        "critical" if share - by_chance >= 0.2 else "warning",
        "Test rows repeat training rows",
        f"{counted(duplicates.rows, 'test row')} ({percent(share)}) have exactly the features of "
        f"a training row, and chance explains about {percent(by_chance)}. A model can recall "
        "such rows, which can flatter its test figures.",
        "Remove the copies, or keep them on one side of the split with --group.",
        {"share": share, "by_chance": by_chance},
    )


@check("Are rows of the same person treated as such?")
def repeated_entities(results: Results) -> Outcome:
    if (ids := results.data.ungrouped) is None:
        return None if "group" in results.data.roles else NotRun("no column is named like an id")
    if ids.rows < 1.1 * ids.distinct or not ids.distinct:
        return None
    trained = results.models[0].info.origin == "trained"
    return Found(
        "warning",
        f'Rows share values of "{ids.name}" but are treated as independent',
        f"{ids.rows:,} rows hold only {counted(ids.distinct, 'distinct value')} of it, so the "
        "intervals may be too narrow"
        + (", and the model may be tested on people it was trained on." if trained else "."),
        f'Give "{ids.name}" as --group.',
        {"rows": ids.rows, "entities": ids.distinct},
    )


@check("Does each entity stay on one side of the split?")
def shared_entities(results: Results) -> Outcome:
    split = results.split
    if split.train is None and split.method != "folds":
        return NO_TRAINING
    if split.test.entities is None:
        return NotRun("no group column was given")
    if not split.shared_entities:
        return None
    return Found(
        "note",
        f"{'An entity is' if split.shared_entities == 1 else 'Some entities are'} in both the "
        "training and the test rows",
        f"That is so for {split.shared_entities:,} of the {split.test.entities:,} in the test "
        "rows. The figures hold for a like mix of known and new entities.",
        "If the model will meet only new entities, test it on those alone.",
        {"entities": split.shared_entities},
    )


@check("Has the model learnt patterns, and not just its training rows?", "overfitting")
def overfitting(results: Results) -> Outcome:
    model, simple_model = results.models[0], results.probes.simple_model
    if model.train is None:
        return (
            NotRun("the training rows have no predictions") if results.split.train else NO_TRAINING
        )
    if simple_model is None:
        return _without_simple_model(results, model.train)
    key = simple_model.metric
    advantage, below, _ = reach(simple_model.advantage)
    if (weighed := BEHIND_SIMPLE.weigh(simple_model.advantage)).status != "found":
        size = shown_change(results, key, simple_model.advantage)
        return unless_passed(
            weighed,
            f"a logistic regression's {label(results, key)} differs by {size}; a pass rules out a "
            f"lead of {shown_gap(results, key, BEHIND_SIMPLE.high)}",
        )
    # A sound forest can trail a logistic model by 0.07 where the true risk is itself logistic.
    serious = advantage >= 0.08 and advantage - below >= 0.04
    test = model.test[key]
    return Found(
        "warning" if serious else "note",
        "The model is overfitted" if serious else "The model is somewhat overfitted",
        f"{_both_sides(results, key, model.train)} A plain logistic regression does better on "
        f"the same test rows, by {shown(results, key, simple_model.advantage)}.",
        SIMPLIFY,
        {"train": model.train[key].value or 0.0, "test": test.value or 0.0, "advantage": advantage},
    )


@check("Do the folds agree as well as their size allows?", "agreement of the folds")
def unstable_folds(results: Results) -> Outcome:
    model = results.models[0]
    if model.cv is None:
        return NotRun("there was no cross-validation")
    key = "roc_auc" if "roc_auc" in model.test else "accuracy"
    if key not in model.cv.spread:
        return NotRun("too few folds hold both classes")
    spread = model.cv.spread[key]
    by_chance, unit = spread.by_chance, describe(results, key).unit
    if by_chance is None:
        return NotRun("the folds' own precision is not known")
    if spread.sd < max(FOLD_SPREAD, 2.5 * by_chance):
        most = math.sqrt(max(0.0, largest_variance(spread.sd, spread.folds) - by_chance**2))
        if most <= FOLD_SPREAD:
            return None
        return Inconclusive(
            f"their {label(results, key)} could differ by a standard deviation of "
            f"{number(most, unit)} beyond chance; a pass needs {number(FOLD_SPREAD, unit)} or less",
            max(LEAST_TIMES, (most / FOLD_SPREAD) ** 2),
        )
    return Found(
        "warning" if spread.sd >= 0.1 else "note",
        "The folds disagree",
        f"Their {label(results, key)} runs from {number(spread.least, unit)} to "
        f"{number(spread.most, unit)}, a spread {spread.sd / by_chance:.1f} times what their size "
        "explains.",
        _advice_on_folds(results, key),
        {"sd": spread.sd, "by_chance": by_chance},
    )


def _advice_on_folds(results: Results, key: str) -> str:
    cv, folds = results.models[0].cv, results.split.folds
    if cv and folds and folds.method == "time" and cv.folds[0].values[key] == cv.spread[key].least:
        return (
            "The weakest is the first fold, which had the fewest training rows. If the later ones "
            "agree, the model needed more data, and no period is at fault."
        )
    return "Find what sets the weak folds apart, such as a period, a site or the order of the rows."


@check("Do later rows look like earlier ones?")
def drift(results: Results) -> Outcome:
    if (probe := results.probes.drift) is None:
        comparable = results.split.method == "table" or "time" in results.data.roles
        return NotRun(
            "there are too few rows to compare"
            if comparable
            else "there is no training table or time column"
        )
    drifted = [shift for shift in probe.shifts if shift.drifted]
    if not drifted:
        return _unless_all_steady(probe)
    names = list(map(_shifted, drifted))
    changed = ", ".join(names[:4]) + (f" and {len(names) - 4} more" * (len(names) > 4))
    later, earlier = ("later", "earlier") if probe.between == "halves" else ("test", "training")
    message = f"What changed: {changed}."
    for name, before, after in (s.moved_most for s in drifted if s.moved_most):
        message += ' The share of "{}" went from {} to {}.'.format(name, *apart(before, after))
    if drifted[0].kind != "label":
        message += (
            f" The largest shift, in {names[0]}, is {number(drifted[0].distance)} on a scale "
            "from 0 (the same) to 1 (no overlap)."
        )
    return Found(
        "warning",
        f"The {later} rows differ from the {earlier} rows",
        message,
        "Find out whether the world, the sampling or the data feed changed, and whether the model "
        "needs retraining.",
        {"drifted": len(drifted), "distance": drifted[0].distance},
    )


def _shifted(shift: Shift) -> str:
    return {"score": "the scores", "label": "the class balance"}.get(shift.kind, f'"{shift.name}"')


def _unless_all_steady(probe: Drift) -> Inconclusive | None:
    shifts, fixed = probe.shifts, 0.0
    if probe.between != "halves":
        # More test rows add nothing to what is known of the training rows.
        fixed = probe.later_rows / (probe.earlier_rows + probe.later_rows)

    def weighed(shift: Shift) -> Weighed:
        margin = shift.margin or 1
        ends = shift.distance - margin, shift.distance + margin
        return Tolerance(0, high=shift.tolerance or 0).weigh(
            with_interval(shift.distance, ends, 0), len(shifts), fixed
        )

    worst = max(
        shifts, key=lambda each: (each.distance + (each.margin or 1)) / (each.tolerance or 1)
    )
    return unless_passed(
        together(map(weighed, shifts)),
        f"the shift in {_shifted(worst)} is {significant(worst.distance, 2)} and could be "
        f"{significant(min(1, worst.distance + (worst.margin or 1)), 2)}; a pass needs "
        f"{significant(worst.tolerance or 0, 2)} or less",
    )


def _without_simple_model(results: Results, train: Estimates) -> Outcome:
    """The gap is small, or the model is itself the logistic preset, or that could not be fitted."""
    model = results.models[0]
    key = "roc_auc" if "roc_auc" in model.test else "balanced_accuracy"
    fitted, test = train[key].value, model.test[key]
    if fitted is None or test.value is None:
        return ONE_CLASS
    # The training figure has no interval of its own, so it borrows the test's, at its own size.
    _, below, above = reach(test)
    scale = math.sqrt((test.n or 1) / (train[key].n or 1))
    ends = fitted - scale * below, min(1.0, fitted + scale * above)
    gap = difference(with_interval(fitted, ends, 0), test)
    weighed = TRAINING_GAP.weigh(gap)
    if weighed.status == "found" and _is_case_mix(results, gap):
        return NotRun("the test cases are more alike than the training rows, which lowers any AUC")
    if weighed.status != "found" or TRAINING_GAP.holds(gap.low or 0):
        return unless_passed(
            weighed,
            f"on the training rows, {label(results, key)} differs by "
            f"{shown_change(results, key, gap)}; a pass rules out a lead of "
            f"{shown_gap(results, key, TRAINING_GAP.high)}",
        )
    if model.info.preset != "logistic":
        return NotRun("no logistic regression could be fitted, to hold the model against")
    return Found(
        "note",
        "The model does much better on its training rows",
        f"{_both_sides(results, key, train)} It is the logistic preset, so there is no simpler "
        "model to hold it against.",
        SIMPLIFY,
        {"train": fitted, "test": test.value},
    )


def _is_case_mix(results: Results, lead: Estimate) -> bool:
    """Whether the mix of cases explains the training rows' lead in AUC."""
    implied = implied_aucs(results.models[0])
    fall = difference(with_interval(0, (0, 0), 0), lead)
    return implied is not None and is_case_mix(fall, implied[1] - implied[0])


def _both_sides(results: Results, key: str, train: Estimates) -> str:
    unit, test = describe(results, key).unit, results.models[0].test[key]
    return (
        f"Its {label(results, key)} is {number(train[key].value, unit, [test])} on the training "
        f"rows and {number(test.value, unit, [test])} on the test rows."
    )
