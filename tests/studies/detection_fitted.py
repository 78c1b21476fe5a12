"""Audits of many kinds: gross defects, and models that are judged against their true figures."""

from collections import Counter
from unittest.mock import patch

import numpy as np
from scipy.special import softmax

import reportgen
from reportgen import pipeline
from tests.studies.detection_defects import DEFECTS, sound
from tests.studies.detection_populations import true_slope
from tests.studies.detection_runs import alarms, entry, report
from tests.studies.detection_worlds import make_world

SOUND_FOLDS = 3


def study_defects(runs):
    for make in DEFECTS:
        found = []
        for rng in runs.of(make.__name__, 100):
            table, settings = make(rng).arguments(rng)
            found.append(make.__name__ in alarms(reportgen.audit(table, **settings)))
        report(f"found: {make.__name__}", found)


def study_sound_models(runs):
    """A fitted model is sound only if its true calibration is within the tolerances."""
    raised = {"true risks as scores": [], "fitted and sound": [], "fitted, and truly off": []}
    found = Counter()
    for rng in runs.of("sound models", 300):
        world = sound(rng)
        results, _, is_sound = with_truth(world, rng, SOUND_FOLDS)
        kind = list(raised)[0 if world.model is None else 1 if is_sound else 2]
        raised[kind].append(alarms(results))
        found[kind] += entry(results, "miscalibration").status == "found"
    for kind, each in raised.items():
        named = dict(Counter(name for names in each for name in names))
        report(
            f"any warning: many kinds, {kind}",
            list(map(bool, each)),
            f"{named}; miscalibration found in {found[kind]}",
        )


def study_presets(runs):
    """The presets as they ship, on 7,500 training rows and 5,000 test rows with 10% events."""
    traits = {"balance": [(0.9, 0.1)], "design": ["plain"], "layout": ["split"]}
    for preset in ("logistic", "forest", "boosting"):
        for risk in ("logistic", "curved"):
            case, slopes, outcomes = f"the {preset} preset, {risk} risks", [], Counter()
            for rng in runs.of(case, 10):
                world = make_world(
                    rng, rows=(5_000, 5_001), model=["logistic"], risk=[risk], **traits
                )
                world.model, world.slices = {"estimator": preset}, []
                results, slope, is_sound = with_truth(world, rng, 0)
                slopes.append(slope)
                truth = "sound" if is_sound else "off"
                outcomes[f"{truth}, {entry(results, 'miscalibration').status}"] += 1
            if slopes:
                spread = np.quantile(slopes, [0, 0.5, 1]).round(2)
                print(f"{case}: true slopes {spread}, {dict(outcomes)}", flush=True)


def with_truth(world, rng, folds):
    """The results, the true slope, and whether the model is sound, by the test rows' true risks."""
    table, settings = world.arguments(rng)
    if world.model is None:
        return reportgen.audit(table, **settings), 1, True
    with patch.object(pipeline, "probe", wraps=pipeline.probe) as probe:
        results = reportgen.audit(table, **settings | {"folds": folds})
    dataset, _, experiment, _ = probe.call_args.args
    assert (dataset.y_true == world.table.label).all()
    test = experiment.outputs[0].test
    rows, risks = world.table.iloc[test.rows], softmax(world.logits[test.rows], axis=1)
    weight = np.asarray(rows.get("weight", np.ones(len(rows))))
    if test.scores.ndim > 1:
        slopes = [true_slope(*each, weight) for each in zip(risks.T, test.scores.T, strict=True)]
        slope, ratios = np.mean(slopes), weight @ risks / (weight @ test.scores)
        named = risks[np.arange(len(rows)), test.scores.argmax(axis=1)]
        curve_holds = _curve_error(named, test.scores.max(axis=1), weight) <= 0.06
    else:
        risk, score = risks[:, 1], test.scores
        parts = [np.ones(len(rows), dtype=bool)]
        for slicing in results.models[0].slices:
            parts += [] if slicing.banded else _large_slices(rows[slicing.column])
        slope = true_slope(risk, score, weight)
        # A forest can give a whole slice a probability of 0.
        ratios = [weight * part @ risk / max(weight * part @ score, 1e-12) for part in parts]
        curve_holds = _curve_error(risk, score, weight) <= min(0.06, risk.mean() / 2)
    return results, slope, curve_holds and all(0.8 <= each <= 1.25 for each in (slope, *ratios))


def _curve_error(risk, score, weight):
    tenths = np.array_split(np.argsort(score), 10)
    return sum(abs(weight[each] @ (risk - score)[each]) for each in tenths) / weight.sum()


def _large_slices(column):
    counts = column.value_counts()
    return [(column == value).to_numpy() for value in counts.index[counts >= 100]]
