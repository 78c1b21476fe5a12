"""Given scores with an AUC of 0.75 and 10% events: what is found, and what is left in peace."""

from collections import Counter

import pandas as pd
from scipy.special import expit, logit

from reportgen.stats.decision_curve import decision_curve
from reportgen.stats.score_table import sort_scores
from reportgen.stats.tally import Sample
from tests.studies.detection_populations import (
    AUC,
    SHAPES,
    as_sites,
    audit,
    draw,
    sound,
    with_auc,
    with_ratio,
    with_slope,
)
from tests.studies.detection_runs import alarms, entry, report
from tests.studies.detection_worlds import pick

OFF = {
    "observed/expected 1.4": (with_ratio, 1.4),
    "observed/expected 0.7": (with_ratio, 0.7),
    "slope 0.65": (with_slope, 0.65),
    "slope 1.5": (with_slope, 1.5),
}
BLAME = {"performance_drop", "miscalibration", "slice_gap", "slice_miscalibration", "overfitting"}


def shaped(runs, case, count):
    return [(rng, pick(rng, list(SHAPES))) for rng in runs.of(case, count)]


def study_found(runs):
    for case, (make, size) in OFF.items():
        audits = [
            audit(draw(rng, make(shape, size), 500)) for rng, shape in shaped(runs, case, 100)
        ]
        found = [entry(each, "miscalibration").status == "found" for each in audits]
        warned = sum("miscalibration" in alarms(each) for each in audits)
        report(f"found: {case}", found, f"a warning in {warned}")

    case, hits = "a fall of 0.08 in AUC", []
    for rng, shape in shaped(runs, case, 120):
        later, earlier = (draw(rng, p, 500) for p in (with_auc(shape, AUC - 0.08), sound(shape)))
        hits.append("performance_drop" in alarms(audit(later, train=earlier)))
    report(f"found: {case}", hits)

    case, hits = "one of eight slices at twice its risk", []
    for rng, shape in shaped(runs, case, 80):
        parts = [draw(rng, p, 100) for p in (with_ratio(shape, 2), *[sound(shape)] * 7)]
        titles = [finding.title for finding in audit(as_sites(parts), slices="site").findings]
        hits.append("The probabilities are too low where site is s0" in titles)
    report(f"found and named: {case}", hits)


def study_sound_scores(runs):
    """Each audit has a development sample, eight slices and three features."""
    for events in (100, 500, 2_000):
        case, raised, passed = f"true risks as scores, {events} events", [], []
        for rng, shape in shaped(runs, case, 100):
            later, earlier = (with_features(rng, draw(rng, sound(shape), events)) for _ in range(2))
            results = audit(later, train=earlier, slices="site", features=["a", "b", "c"])
            raised.append(alarms(results))
            passed.append(entry(results, "miscalibration").status == "passed")
        named = dict(Counter(name for each in raised for name in each))
        report(f"any warning: {case}", list(map(bool, raised)), named)
        report(f"calibration passes: {case}", passed)


def with_features(rng, table):
    a, b, c = rng.normal(size=(3, len(table)))
    return table.assign(
        a=logit(table.score) + a / 2, b=b, c=c, site=rng.choice(list("ABCDEFGH"), len(a))
    )


def study_case_mix(runs):
    """The scores are still the true risks, of cases so alike that the AUC is 0.08 lower."""
    for case, name in (
        ("narrower test rows", "performance_drop"),
        ("a narrower slice", "slice_gap"),
    ):
        blamed, noted = [], 0
        for rng, shape in shaped(runs, case, 80):
            narrow, wide = (draw(rng, sound(shape, auc), 500) for auc in (AUC - 0.08, AUC))
            if name == "slice_gap":
                results = audit(as_sites([narrow, wide]), slices="site")
            else:
                results = audit(narrow, train=wide)
            blamed.append(bool(alarms(results) & BLAME))
            noted += (name, "note") in [(each.id, each.severity) for each in results.findings]
        report(f"model blamed: {case}", blamed, f"a note in {noted}")


def study_more_rows(runs):
    """An open calibration check of 100 events is given the rows that it asks for."""
    for ratio in (1, 1.15, 1.4):
        case, settled = f"the rows asked for, at observed/expected {ratio}", []
        for rng, shape in shaped(runs, case, 40):
            population = with_ratio(shape, ratio)
            first = draw(rng, population, 100)
            if more := entry(audit(first), "miscalibration").more_rows:
                table = pd.concat([first, draw(rng, population, more * population.risk.mean())])
                settled.append(entry(audit(table), "miscalibration").status != "inconclusive")
        report(f"settled: {case}", settled)


def study_noise(runs):
    """Scores that have nothing to do with the outcome, near the prevalence or spread widely."""
    for rate in (0.02, 0.1, 0.3, 0.5):
        for rows in (100, 500, 2_000, 10_000):
            case, useful = f"noise, {rows} rows with {rate:.0%} events", []
            for rng in runs.of(case, 500):
                label = (rng.random(rows) < rate) * 1
                scores = expit(logit(rate) + pick(rng, (0.1, 0.5, 1.5)) * rng.normal(size=rows))
                if label.any():
                    table = sort_scores(Sample(label, 2).tally, label, scores)
                    useful.append(decision_curve(table, None).useful is not None)
            report(f"called useful: {case}", useful)
