"""Checks of the model: whether it has skill, and whether its decisions do their job."""

from reportgen.checks.check import (
    NO_DECISION,
    ONE_CLASS,
    Found,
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
from reportgen.errors import listed
from reportgen.results.audit import Results
from reportgen.results.estimate import DIFFERENCE
from reportgen.stats.auc import is_inverted
from reportgen.stats.glossary import describe
from reportgen.stats.tolerance import Tolerance, Weighed, together
from reportgen.wording.numbers import number, percent, significant

LEAST_SKILL = 0.05
USEFUL_SKILL = 0.15
"""Above guessing, in AUC or balanced accuracy."""
DIRECTION = Tolerance(0.5, low=0.45)
FLOOR_SLACK = 0.05
RIVAL = Tolerance(0, high=0.01)


@check("Does the model do better than guessing?", "skill")
def no_skill(results: Results) -> Outcome:
    model = results.models[0]
    key = "roc_auc" if "roc_auc" in model.test else "balanced_accuracy"
    estimate, name = model.test[key], label(results, key)
    if estimate.value is None:
        return ONE_CLASS
    if key == "roc_auc" and is_inverted(estimate):
        return NotRun("the scores run backwards, which is a finding of its own")
    chance, unit = model.no_skill[key], describe(results, key).unit
    skill = Tolerance(chance + USEFUL_SKILL, low=chance + LEAST_SKILL)
    weighed = skill.weigh(estimate)
    # Cross-validation rests on more rows, and can settle what a small test set cannot.
    is_random = results.split.method in ("stratified", "grouped")
    if weighed.status == "inconclusive" and model.cv and is_random:
        over_folds = skill.weigh(model.cv.mean[key])
        if over_folds.status != "inconclusive":
            weighed, estimate, name = over_folds, model.cv.mean[key], f"cross-validated {name}"
    size = f"{name} is {shown(results, key, estimate)}"
    if weighed.status != "found":
        return unless_passed(weighed, f"{size}; a pass needs {number(skill.low, unit)} or more")
    title = "The model does little or no better than guessing"
    if (estimate.high or 0) < chance - LEAST_SKILL:
        title = "The model does worse than guessing"
        advice = "Check that the predictions and the labels mean the same by each class."
    elif model.info.origin == "given":
        advice = "Check that the labels and the predictions belong to the same rows."
    else:
        advice = "Check that the labels belong to these rows, and that the features bear on them."
    return Found(
        "critical",
        title,
        f"Its {size}, and guessing scores {number(chance, unit)}.",
        advice,
        {key: estimate.value or 0.0, "guessing": chance},
    )


@check("Do the scores point the right way?", "the direction of the scores")
def inverted_scores(results: Results) -> Outcome:
    scored = [each for each in results.models if "roc_auc" in each.test]
    if not scored:
        return NotRun("the model gives no scores")
    if scored[0].test["roc_auc"].value is None:
        return ONE_CLASS
    inverted = [each for each in scored if is_inverted(each.test["roc_auc"])]
    if not inverted:
        weakest = min(scored, key=lambda each: each.test["roc_auc"].low or 0.0)
        area = weakest.test["roc_auc"]
        whose = f' of "{weakest.info.name}"' * (weakest is not results.models[0])
        reason = f"ROC AUC{whose} is {shown(results, 'roc_auc', area)}"
        return unless_passed(
            DIRECTION.weigh(area), f"{reason}; a pass needs {DIRECTION.low} or more"
        )
    model, area = inverted[0], inverted[0].test["roc_auc"]
    audited = model is results.models[0]
    whose = f" of {listed([each.info.name for each in inverted], 3)}" * (len(results.models) > 1)
    if model.info.origin != "given":
        advice = "Check that the classes mean the same in the test rows as in the training rows."
    elif not results.data.is_binary:
        advice = "Check that each column of scores is named after the class that it is for."
    else:
        advice = (
            "Check which class the scores are for (--positive), and whether a high or a low score "
            "means positive (--score-kind, which takes one kind for each score)."
        )
    return Found(
        "critical" if audited else "warning",
        f"The scores{whose} run backwards",
        f"ROC AUC is {shown(results, 'roc_auc', area)}, clearly below the 0.5 of guessing. "
        "The scores were not flipped"
        + (", and no comparison with them is concluded." if results.models[1:] else "."),
        advice,
        {"roc_auc": area.value or 0.0},
    )


@check("Does the model ever name each class that the test rows hold?")
def never_predicted(results: Results) -> Outcome:
    model, classes = results.models[0], results.data.classes
    if model.operating_point is None:
        return NotRun("there is no threshold")
    if results.is_risk_model:
        return NO_DECISION
    if not results.data.is_binary:
        precisions = [each.figures["precision"] for each in model.classes]
    else:
        precisions = [model.test["npv"], model.test["precision"]]
    ignored = [
        (each.name, share)
        for each, share, precision in zip(classes, results.test_shares, precisions, strict=True)
        if share > 0 and precision.value is None
    ]
    if not ignored:
        return None
    names, shares = zip(*ignored, strict=True)
    # Where nobody picked the threshold, the fault is with 0.5 and not with the model.
    unpicked = model.operating_point.source == "default" or (
        model.operating_point.source == "predict" and model.info.origin == "trained"
    )
    serious = sum(shares) >= 0.1 if not results.data.is_binary else not unpicked
    can_move = results.data.is_binary and model.info.score_kind is not None
    return Found(
        "warning" if serious else "note",
        f"The model never predicts {listed(names, most=2)}",
        f"In the test rows it misses every such case, and they are {percent(sum(shares))} of all."
        + (
            " Such a class's precision counts as 0 in the average."
            if not results.data.is_binary
            else ""
        ),
        "Pick a threshold for the job, with --threshold or --choose-threshold."
        if can_move
        else "Give the model more examples of what it misses, or more weight on them.",
        {"classes": len(names), "share": sum(shares)},
    )


@check("Can a threshold meet the floor that was asked for?", "the threshold's floor")
def floor_not_met(results: Results) -> Outcome:
    choice = results.models[0].choice
    if choice is None or not choice.floor:
        return NotRun("no floor on recall or precision was asked for")
    key, floor = choice.floor
    estimate = results.models[0].in_use[key]
    asked = f"floor of {significant(100 * floor, 10)}% {key}"
    outcome = (
        f"undefined, as {estimate.reason}" if estimate.reason else shown(results, key, estimate)
    )
    tolerance = Tolerance(floor, low=floor - min(FLOOR_SLACK, max(0.01, (1 - floor) / 2)))
    weighed = tolerance.weigh(estimate)
    if not choice.met:
        title = f"No threshold reaches the {asked}"
        message = (
            "None does on the rows that it was chosen on, so the nearest is used. On other rows, "
            f"its {key} is {outcome}."
        )
    elif estimate.high is None:
        return NotRun(f"on rows that did not choose the threshold, {estimate.reason}")
    elif weighed.status != "found":
        needs = (
            f"the floor is {significant(100 * floor, 10)}%, and a pass needs the whole interval "
            f"above {significant(100 * tolerance.low, 4)}%"
        )
        return unless_passed(
            weighed, f"on rows that did not choose the threshold, {key} is {outcome}; {needs}"
        )
    else:
        title = f"The {asked} does not hold"
        message = (
            f"On rows that did not choose the threshold, its {key} is {outcome}. Even the upper "
            f"end, {apart(estimate.high, floor)[0]}, is below the floor."
        )
    return Found(
        "warning",
        title,
        message,
        "Lower the floor, or improve the model.",
        {"floor": floor} | ({} if estimate.value is None else {key: estimate.value}),
    )


@check("Did the model fit, or load, without complaint?")
def fit_problem(results: Results) -> Outcome:
    if all(model.info.origin == "given" for model in results.models):
        return NotRun("no model was fitted or loaded")
    problems = [(m.info.name, problem) for m in results.models for problem in m.info.problems]
    if not problems:
        return None
    name, worst = min(problems, key=lambda each: each[1].kind == "warning")
    title, advice = {
        "not_converged": (
            f'"{name}" did not converge',
            "Scale the features or allow more iterations; an unfinished fit understates the model.",
        ),
        "version": (
            f'"{name}" was saved by another version of scikit-learn',
            "Audit it under the version that it will run with.",
        ),
        "warning": (f'"{name}" gave a warning', "Check that it does not affect the fit."),
    }[worst.kind]
    fits = ", ".join(worst.fits[:3]) + (f" and {len(worst.fits) - 3} more" * (len(worst.fits) > 3))
    return Found(
        "note" if worst.kind == "warning" else "warning",
        title,
        worst.message + (f" This came from {fits}." if fits else ""),
        advice,
        {"problems": len(problems)},
    )


@check("Does the model hold its own against those it is compared with?", "the comparison of models")
def outperformed(results: Results) -> Outcome:
    compared = [(m.info.name, m.comparison) for m in results.models if m.comparison]
    if not compared:
        return NotRun("there is no other model")
    if not any(comparison.basis for _, comparison in compared):
        if any(comparison.inverted for _, comparison in compared):
            return NotRun("some scores run backwards, which is a finding of its own")
        return NotRun("it has no defined figure in common with the other models")
    gaps = [
        (each.in_use[each.basis + DIFFERENCE], each.basis, name)
        for name, each in compared
        if each.basis
    ]
    weighed: list[Weighed] = [RIVAL.weigh(gap, len(gaps)) for gap, _, _ in gaps]
    overall = together(weighed)
    gap, key, name = max(
        (each for each, own in zip(gaps, weighed, strict=True) if own.status == overall.status),
        key=lambda each: each[0].value or 0.0,
    )
    size = shown_change(results, key, gap)
    if overall.status != "found":
        limit = shown_gap(results, key, RIVAL.high)
        reason = f'the {label(results, key)} of "{name}" differs by {size}'
        return unless_passed(overall, f"{reason}; a pass rules out a lead of {limit}")
    return Found(
        "note",
        f'"{name}" does better',
        f"On the same rows its {label(results, key)} is higher: {size}.",
        "Weigh that gain against the cost of changing models.",
        {key + DIFFERENCE: gap.value or 0.0},
    )
