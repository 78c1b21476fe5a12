"""Search half of the test rows for where the model fails, and confirm it on the other half."""

import math
from dataclasses import replace

import numpy as np

from reportgen.dataset.dataset import Dataset
from reportgen.dataset.identifiers import named_like_id
from reportgen.predictions import NO_ANSWER, Codes, Floats, Predictions
from reportgen.probes.conditions import LEAST_ROWS, FeatureCondition, conditions_on, rule_text
from reportgen.probes.sampling import draw, halves, row_budget, values
from reportgen.results.data import DataSummary, Feature
from reportgen.results.probes import Segment, SegmentSearch
from reportgen.stats.calibration import intercept
from reportgen.stats.intervals import Z, two_sided_p
from reportgen.stats.label_methods import proportion
from reportgen.stats.score_table import sort_scores
from reportgen.stats.tally import Mask, Sample, Tally

LEAST_TEST_ROWS = 200
PAIRED_FEATURES = 20
CANDIDATES = 3
LEVEL = 0.005
MATTERS = 0.1
"""The least excess of errors that counts, or half of it if that doubles them."""
LARGE = 0.08
"""The share of the searched rows that a segment of a tenth of all cases is sure to hold."""
PROMISING = 3
"""The z-score that earns a rule a test on fresh rows."""

Conjunction = tuple[FeatureCondition, ...]


def probe_segments(
    dataset: Dataset,
    sample: Sample,
    test: Predictions,
    decisions: Codes | None,
    as_risks: bool,
    seed: int,
) -> SegmentSearch | None:
    """`sample` and `decisions` are of the test rows. None where there is too little to search."""
    features = _describable(dataset.summary)
    if decisions is None or not features or sample.rows < LEAST_TEST_ROWS:
        return None
    if as_risks:
        # With nobody flagged, the errors are the positive cases, and no threshold plays a part.
        decisions = np.zeros_like(decisions)
    places, sampled = draw(len(decisions), sample.count, row_budget(len(features)), seed)
    sample, test = replace(sample.take(places), count=None), test.take(places)
    wrong = decisions[places] != sample.y_true
    expected = _chance_of_error(test, decisions[places])
    confirms = halves(np.arange(len(places)), sample.entity, seed) == 1
    search, confirm = np.flatnonzero(~confirms), np.flatnonzero(confirms)
    if min(len(search), len(confirm)) < LEAST_TEST_ROWS / 4:
        return None

    columns = {f.name: values(dataset.features, f.name, test.rows) for f in features}
    excess = wrong - (0.0 if expected is None else expected)
    options = [conditions_on(f, columns[f.name][search]) for f in features]
    if not any(options):
        return None
    rules, most_excess = _search(
        options, columns, search, excess[search], sample.take(search).tally.weight
    )

    tally = sample.take(confirm).tally
    own = None if expected is None else expected[confirm]
    confirmed = []
    for rule in rules:
        inside = _inside(rule, columns, confirm)
        words, withheld = rule_text(rule, dataset, test.rows)
        segment = _confirm(words, inside, wrong[confirm], own, tally, len(rules))
        if segment is None:
            continue
        if shifted := _shifted(test, sample, confirm[~inside]):
            # It must be more than the error in the general level of the probabilities.
            fair = _chance_of_error(shifted.take(confirm), decisions[places][confirm])
            if not _confirm(words, inside, wrong[confirm], fair, tally, len(rules)):
                continue
        confirmed.append(segment.model_copy(update={"withheld": withheld}))
    return SegmentSearch(
        against="other_rows" if expected is None else "risks" if as_risks else "probabilities",
        features=len(features),
        search_rows=len(search),
        confirm_rows=len(confirm),
        sampled=sampled,
        confirmed=tuple(confirmed),
        most_excess=most_excess,
    )


def _describable(summary: DataSummary) -> list[Feature]:
    """The features that a rule may name. A rule on an id would point at a person."""
    group = summary.roles.get("group")
    return [f for f in summary.features if f.name != group and not named_like_id(f.name)]


def _chance_of_error(test: Predictions, decisions: Codes) -> Floats | None:
    if test.kind != "probability" or test.scores is None or (decisions == NO_ANSWER).any():
        return None
    if test.scores.ndim == 1:
        return np.where(decisions == 1, 1 - test.scores, test.scores)
    return 1 - test.scores[np.arange(len(decisions)), decisions]


def _shifted(test: Predictions, sample: Sample, others: Codes) -> Predictions | None:
    """Two-class probabilities at the level of the other rows, if that is clearly another."""
    if test.kind != "probability" or test.scores is None or test.scores.ndim > 1:
        return None
    rest = sample.take(others)
    if not rest.shares.all():
        return None
    shift = intercept(sort_scores(rest.tally, rest.y_true, test.scores[others]))
    if shift is None or shift.value**2 < 9 * shift.variance:
        return None
    raised = test.scores * math.exp(shift.value)
    return replace(test, scores=raised / (raised + (1 - test.scores)))


def _inside(rule: Conjunction, columns: dict[str, Floats], rows: Codes) -> Mask:
    held = [part.holds(columns[part.feature.name][rows]) for part in rule]
    return held[0] & held[-1]


def _search(
    options: list[list[FeatureCondition]],
    columns: dict[str, Floats],
    rows: Codes,
    excess: Floats,
    weight: Floats,
) -> tuple[list[Conjunction], float]:
    """The few rules, of one or two conditions, under which errors most exceed expectation.

    With them comes the highest upper end of the excess, among all rules that hold many rows.
    """
    weight = weight / weight.mean()
    surprise = (weight * (excess - max(0.0, float(weight @ excess) / len(rows)))).astype(np.float32)
    # In standard deviations, so that a strength is a z-score however rare errors are.
    spread = max(float(surprise.std()), 0.01)
    surprise /= spread

    def indicators(conditions: list[FeatureCondition]) -> np.ndarray:
        held = [_inside((each,), columns, rows) for each in conditions]
        return np.array(held, dtype=np.float32).reshape(len(conditions), len(rows))

    def strength(totals: np.ndarray, sizes: np.ndarray) -> Floats:
        usable = (sizes >= max(LEAST_ROWS, len(rows) / 100)) & (sizes <= 0.6 * len(rows))
        return np.where(usable, totals / np.sqrt(np.maximum(sizes, 1)), 0.0)

    def strongest_alone(conditions: list[FeatureCondition]) -> float:
        held = indicators(conditions)
        return float(np.abs(strength(held @ surprise, held.sum(axis=1))).max(initial=0))

    if len(options) > PAIRED_FEATURES:
        options = sorted(options, key=strongest_alone, reverse=True)[:PAIRED_FEATURES]
    conditions = [each for of_feature in options for each in of_feature]
    held = indicators(conditions)
    sizes = held @ held.T
    large = sizes >= LARGE * len(rows)
    means, squares = (
        ((held * each) @ held.T)[large] / sizes[large] for each in (surprise, surprise**2)
    )
    most = (means + Z * np.sqrt(np.maximum(squares - means**2, 1) / sizes[large])).max(initial=0)
    rules: list[Conjunction] = []
    while len(rules) < CANDIDATES:
        scores = strength((held * surprise) @ held.T, held @ held.T)
        # The diagonal holds the single conditions. A second one has to earn its place.
        scores -= 0.5 * (1 - np.eye(len(conditions)))
        first, second = np.unravel_index(np.argmax(scores), scores.shape)
        if scores[first, second] < PROMISING:
            break
        parts = {conditions[first], conditions[second]}
        rules.append(tuple(sorted(parts, key=lambda part: (part.feature.name, part.test))))
        rest = held[first] * held[second] == 0
        held, surprise = held[:, rest], surprise[rest]
    return rules, min(1.0, spread * float(most))


def _confirm(
    rule: str, inside: Mask, wrong: Mask, expected: Floats | None, tally: Tally, tests: int
) -> Segment | None:
    """The segment, if fresh rows bear it out at a size that matters."""
    if min(inside.sum(), (~inside).sum()) < LEAST_ROWS / 2:
        return None
    own, other = (tally.weight * side / (tally.weight @ side) for side in (inside, ~inside))
    excess = wrong - (0.0 if expected is None else expected)
    error, own_excess, other_excess = float(own @ wrong), own @ excess, other @ excess
    # Errors beyond expectation everywhere are a matter of calibration, not of this segment.
    general = max(0.0, float(other_excess))
    gap = float(own_excess) - general
    influence = (own * (excess - own_excess) - other * (excess - other_excess)) / tally.weight
    fair = error - gap
    least_variance = fair * (1 - fair) / tally.effective_size(inside) if 0 < fair < 1 else 0
    variance = max(tally.variance(influence), least_variance, 1e-12)
    adjusted_p = min(1.0, tests * two_sided_p(gap / math.sqrt(variance)) / 2)
    matters = gap >= MATTERS or (gap >= MATTERS / 2 and error >= 2 * fair)
    if adjusted_p >= LEVEL or not matters:
        return None
    rest_error = float(other @ wrong)
    return Segment(
        rule=rule,
        share=float(tally.weight @ inside / tally.weight.sum()),
        error=proportion(tally, wrong, inside, "", seed=0),
        expected_error=rest_error if expected is None else float(own @ expected),
        rest_error=rest_error,
        adjusted_p=adjusted_p,
    )
