"""Checks of the model: whether it has skill, and whether its answers mean what they say."""

from reportgen.checks.calibration import off_by_bin, off_by_class
from reportgen.checks.check import (
    ONE_CLASS,
    Found,
    NotRun,
    Outcome,
    apart,
    check,
    label,
    pass_if_enough,
    shown,
)
from reportgen.errors import listed
from reportgen.results.audit import Results
from reportgen.stats.auc import is_inverted
from reportgen.stats.glossary import describe
from reportgen.wording.numbers import number, percent, shift, shift_interval, significant


@check("Does the model do better than guessing?")
def no_skill(results: Results) -> Outcome:
    model = results.models[0]
    key = "roc_auc" if "roc_auc" in model.test else "balanced_accuracy"
    estimate = model.test[key]
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return ONE_CLASS
    if key == "roc_auc" and is_inverted(estimate):
        return NotRun("the scores run backwards, which is a finding of its own")
    chance = model.no_skill[key]
    # Cross-validation rests on more rows, and can show skill that a small test set cannot.
    over_folds = model.cv.mean[key].low if model.cv and results.split.method != "table" else None
    inconclusive = estimate.high > chance + 0.2 and results.split.method != "time"
    if inconclusive and over_folds is not None and over_folds > chance + 0.05:
        return None
    if estimate.low > chance + 0.02 and estimate.value >= chance + 0.05:
        return None
    useless = estimate.high < chance + 0.15
    title = "The model does little or no better than guessing"
    if not useless:
        slight = estimate.low > chance
        title = "The model may do little better than guessing" if slight else "Skill is not shown"
        advice = "Test on more rows: these cannot tell a useful model from a useless one."
    elif estimate.high < chance - 0.05:
        title = "The model does worse than guessing"
        advice = "Check that the predictions and the labels mean the same by each class."
    elif model.info.origin == "given":
        advice = "Check that the labels and the predictions belong to the same rows."
    else:
        advice = "Check that the labels belong to these rows, and that the features bear on them."
    return Found(
        "critical" if useless else "warning",
        title,
        f"Its {label(results, key)} is {shown(results, key, estimate)}, and guessing scores "
        f"{number(chance, describe(results, key).unit)}.",
        advice,
        {key: estimate.value, "guessing": chance},
    )


@check("Do the scores point the right way?")
def inverted_scores(results: Results) -> Outcome:
    scored = [each for each in results.models if "roc_auc" in each.test]
    if not scored:
        return NotRun("the model gives no scores")
    if scored[0].test["roc_auc"].value is None:
        return ONE_CLASS
    inverted = [each for each in scored if is_inverted(each.test["roc_auc"])]
    if not inverted:
        clear = (scored[0].test["roc_auc"].low or 0.0) > 0.5
        return (
            None if clear else NotRun("the scores are too near to guessing for these rows to tell")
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


@check("Can the probabilities be taken at face value?")
def miscalibration(results: Results) -> Outcome:
    if (calibration := results.models[0].calibration) is None:
        return NotRun("the model gives no probabilities")
    if max(results.test_shares) == 1:
        return ONE_CLASS
    found = [each for each in (off_by_bin(results, calibration), off_by_class(results)) if each]
    return (
        min(found, key=lambda each: each.severity == "note") if found else pass_if_enough(results)
    )


@check("Does the model ever name each class that the test rows hold?")
def never_predicted(results: Results) -> Outcome:
    model, classes = results.models[0], results.data.classes
    if model.operating_point is None:
        return NotRun("there is no threshold")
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


@check("Can a threshold meet the floor that was asked for?")
def floor_not_met(results: Results) -> Outcome:
    choice = results.models[0].choice
    if choice is None or not choice.floor:
        return NotRun("no floor on recall or precision was asked for")
    key, floor = choice.floor
    estimate = results.models[0].test[key]
    asked = f"floor of {significant(100 * floor, 10)}% {key}"
    outcome = (
        f"undefined, as {estimate.reason}" if estimate.reason else shown(results, key, estimate)
    )
    if not choice.met:
        title = f"No threshold reaches the {asked}"
        message = (
            "None does on the rows that it was chosen on, so the nearest is used. On other rows, "
            f"its {key} is {outcome}."
        )
    elif estimate.high is None:
        return NotRun(f"on rows that did not choose the threshold, {estimate.reason}")
    elif estimate.high >= floor:
        return None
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


@check("Does the model hold its own against those it is compared with?")
def outperformed(results: Results) -> Outcome:
    compared = [(m.info.name, m.comparison) for m in results.models if m.comparison]
    if not compared:
        return NotRun("there is no other model")
    if not any(comparison.basis for _, comparison in compared):
        if any(comparison.inverted for _, comparison in compared):
            return NotRun("some scores run backwards, which is a finding of its own")
        return NotRun("it has no defined figure in common with the other models")
    better = [
        (comparison.figures[f"{comparison.basis}_difference"], comparison.basis, name)
        for name, comparison in compared
        if comparison.conclusion == "better" and comparison.basis
    ]
    if not better:
        undecided = any(each.conclusion == "indistinguishable" for _, each in compared)
        return pass_if_enough(results) if undecided else None
    gap, key, name = max(better, key=lambda each: each[0].value or 0.0)
    unit = describe(results, key).unit
    return Found(
        "note",
        f'"{name}" does better',
        f"On the same rows its {label(results, key)} is higher: {shift(gap, unit)} "
        f"(95% interval {shift_interval(gap, unit)}).",
        "Weigh that gain against the cost of changing models.",
        {f"{key}_difference": gap.value or 0.0},
    )
