"""How often a check passes a population that lies just beyond its tolerance.

A case gives the results of one audit. To save time, it may be beyond the tolerance of several
checks that do not depend on each other. A test that is exactly right passes 2.5% of them.
"""

from datetime import UTC, datetime, timedelta
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtri

from tests.studies.detection_populations import (
    AUC,
    CASES,
    SHAPES,
    as_sites,
    audit,
    draw,
    sound,
    with_auc,
    with_ratio,
    with_slope,
)
from tests.studies.detection_runs import entry, report
from tests.studies.detection_worlds import pick
from tests.studies.nightly import recorded

EVENTS = (30, 100, 500, 3_000)
LIMITS = []


def beyond(**defects):
    """Declare a case, with the defect that it has for each check."""

    def declare(case):
        LIMITS.append((case, defects))
        return case

    return declare


def apart_by(auc):
    """The gap between two unit normals that gives this AUC."""
    return np.sqrt(2) * ndtri(auc)


@beyond(miscalibration="observed/expected 1.255", drift="a feature moved by 0.101")
def too_low(rng, shape, events):
    later, earlier = (draw(rng, with_ratio(shape, 1.255), events) for _ in range(2))
    later["x"] = rng.normal(2 * ndtri((1 + 0.101) / 2), size=len(later))
    return audit(later, train=earlier.assign(x=rng.normal(size=len(earlier))), features="x")


@beyond(miscalibration="observed/expected 0.797", performance_drop="a fall of 0.051")
def too_high(rng, shape, events):
    earlier = draw(rng, sound(shape, AUC + 0.051), events)
    return audit(draw(rng, with_ratio(shape, 0.797), events), train=earlier)


@beyond(miscalibration="slope 0.797", drift="events from 15.1% to 10%")
def too_extreme(rng, shape, events):
    population = with_slope(shape, 0.797)
    earlier = draw(rng, population.assign(risk=0.151), 1.51 * events)
    return audit(draw(rng, population, events), train=earlier)


@beyond(miscalibration="slope 1.255", target_leakage="a feature with an AUC of 0.9705")
def too_cautious(rng, shape, events):
    table = draw(rng, with_slope(shape, 1.255), events)
    leak, other = rng.normal(apart_by(0.9705) * table.label), rng.normal(size=len(table))
    return audit(table.assign(leak=leak, other=other), features=["leak", "other"])


@beyond(miscalibration="a curve 5.1 points off")
def wavy(rng, shape, events):
    score = np.linspace(0.055, 0.145, 10)
    risk = score + 0.051 * np.array([1, -1, -1, 1, -1, 1, 1, -1, -1, 1])
    return audit(draw(rng, pd.DataFrame({"risk": risk, "score": score}), events))


@beyond(slice_miscalibration="one of two at 1.255", slice_gap="an AUC 0.051 lower")
def weak_site(rng, shape, events):
    populations = with_ratio(shape, 1.255, AUC - 0.051), sound(shape)
    return audit(as_sites([draw(rng, each, events) for each in populations]), slices="site")


@beyond(slice_gap="a recall 10.1 points lower")
def missed_at_one_site(rng, shape, events):
    sites = []
    for recall in (0.599, 0.7):
        table = draw(rng, sound(), events)
        sites.append(
            table.assign(call=(rng.random(len(table)) < np.where(table.label, recall, 0.2)) * 1)
        )
    return audit(as_sites(sites), scores=(), prediction="call", slices="site")


@beyond(no_skill="an AUC of 0.549", outperformed="a rival 0.0101 ahead")
def feeble(rng, shape, events):
    table = draw(rng, sound(), events)
    shared, first, second = rng.normal(size=(3, len(table)))
    for name, auc, own in (("score", 0.549, first), ("rival", 0.5591, second)):
        table[name] = expit(apart_by(auc) * table.label + 0.96 * shared + 0.28 * own - 2.5)
    return audit(table, scores=["score", "rival"])


@beyond(inverted_scores="an AUC of 0.449")
def backwards(rng, shape, events):
    return audit(draw(rng, with_auc(shape, 0.449), events))


@beyond(floor_not_met="a recall of 74.9% for a floor of 80%")
def short_of_the_floor(rng, shape, events):
    """With two grades, the training rows all but surely choose the upper one."""

    def graded(recall, events):
        table = draw(rng, sound(), events)
        return table.assign(score=(rng.random(len(table)) < np.where(table.label, recall, 0.3)) * 1)

    settings = {"scores": (), "features": "score", "models": {"model": "logistic"}, "folds": 2}
    results = audit(
        graded(0.749, events), train=graded(0.95, 100), choose_threshold="recall>=0.8", **settings
    )
    assert results.models[0].test["recall"].value < 1
    return results


@beyond(weak_segment="a tenth with 10.1 points more events")
def hidden_segment(rng, shape, events):
    population = sound(shape).assign(a=np.arange(CASES) % 10)
    population["risk"] = np.minimum(1, population.risk + 0.101 * (population.a == 9))
    table = draw(rng, population, events)
    return audit(table.assign(b=rng.normal(size=len(table))), features=["a", "b"])


@beyond(overfitting="a logistic regression 0.061 ahead")
def learnt_by_heart(rng, shape, events):
    """With one feature, a logistic regression ranks as the feature does."""
    later, earlier = draw(rng, sound(), events), draw(rng, sound(), 200)
    for table in (later, earlier):
        table["x"] = rng.normal(apart_by(AUC) * table.label)
    blur = np.sqrt((apart_by(AUC) / apart_by(AUC - 0.061)) ** 2 - 1)
    later["score"] = expit(rng.normal(later.x, blur) - 2.5)
    return audit(later, train=earlier.assign(score=0.01 + 0.98 * earlier.label), features="x")


@beyond(overfitting="a training AUC 0.101 higher")
def flattered_by_training(rng, shape, events):
    earlier = draw(rng, with_auc(shape, AUC + 0.101), events)
    return audit(draw(rng, sound(shape), events), train=earlier)


@beyond(unstable_folds="AUCs drawn with a standard deviation of 0.041")
def unlike_folds(rng, shape, events):
    sites = [draw(rng, sound(), events) for _ in range(5)]
    gaps = apart_by(rng.normal(AUC, 0.041, len(sites)))
    table = as_sites(
        [t.assign(x=rng.normal(gap * t.label)) for t, gap in zip(sites, gaps, strict=True)]
    )
    return audit(table, scores=(), features="x", models={"model": "logistic"}, fold="site")


@beyond(
    score_shift="a distance of 0.101",
    balance_shift="events from 15.1% to 10%",
    sudden_drop="a fall of 0.0201",
)
def second_night(rng, shape, events):
    runs, now = [], datetime(2026, 1, 1, tzinfo=UTC)
    recorded(draw(rng, _first_night(), 1.51 * events), runs, now)
    return recorded(draw(rng, sound(), events), runs, now + timedelta(days=1))


@cache
def _first_night():
    """Its scores are the second night's, moved along their normal log odds."""
    score = sound().score
    moved = expit(logit(score) + logit(score).std() * 2 * ndtri((1 + 0.101) / 2))
    return sound("logistic", AUC + 0.0201, 0.151).assign(score=moved)


def study_limits(runs):
    for case, defects in LIMITS:
        passed = {name: [] for name in defects}
        for events in EVENTS:
            rngs = runs.of(f"{case.__name__}, {events} events", 30)
            audits = [case(rng, pick(rng, list(SHAPES)), events) for rng in rngs]
            for name, by_size in passed.items():
                statuses = [entry(results, name).status for results in audits]
                assert set(statuses) != {"not_run"}, name
                by_size.append([status == "passed" for status in statuses])
        for name, by_size in passed.items():
            detail = f"by size {[sum(each) for each in by_size]}, in {case.__name__}"
            report(f"passed: {name}, {defects[name]}", np.concatenate(by_size), detail)
