import re

import numpy as np
import pandas as pd
import pytest

from tests.probes.tables import FEATURES, flipped, noise, scored, table, with_risk

ROWS = 4_000


def segments(frame, extra=(), **settings):
    return scored(frame, features=[*FEATURES, *extra], **settings).probes.segments.confirmed


def test_a_corner_is_found_and_stated_in_round_numbers():
    frame = table(ROWS)
    first = segments(flipped(frame, (frame.b >= 0) & (frame.c >= 0.5)))[0]
    assert re.fullmatch(r"b is at least 0 and c is at least 0\.[456]", first.rule)
    assert first.share == pytest.approx(0.5 * 0.31, abs=0.03)
    assert first.error.low > first.expected_error + 0.3


@pytest.mark.parametrize(
    ("inside", "outside", "rule"),
    [
        ("web", "shop", 'x is "web"'),
        (np.nan, 1.0, "x is missing"),
        (True, False, "x is true"),
        (pd.Timestamp("2024-03-01"), pd.Timestamp("2024-01-01"), "x is on or after 2024-03-01"),
    ],
)
def test_a_rule_reads_naturally_for_each_kind_of_feature(inside, outside, rule):
    where = noise(ROWS) < 0.2
    frame = flipped(table(ROWS), where).assign(x=[inside if each else outside for each in where])
    assert segments(frame, ["x"])[0].rule == rule


def test_a_segment_is_found_where_errors_are_rare():
    frame = table(ROWS, intercept=-5)
    assert segments(flipped(frame, (frame.c > 1) & (noise(ROWS) < 0.15)))[0].rule.startswith("c is")


@pytest.mark.parametrize("seed", range(5))
def test_a_merely_harder_segment_is_no_defect(seed):
    frame = table(ROWS, seed)
    assert not segments(with_risk(frame, np.where(frame.c > 0.5, 0.1, 4) * frame.a, seed))


@pytest.mark.parametrize(("name", "settings"), [("customer_id", {}), ("who", {"group": "who"})])
def test_no_id_reaches_a_rule(name, settings):
    person = np.arange(ROWS) % 40
    frame = flipped(table(ROWS), person < 8).assign(**{name: person})
    results = scored(frame, features=[*FEATURES, name], **settings)
    assert not any(name in segment.rule for segment in results.probes.segments.confirmed)
    assert results.probes.segments.features == len(FEATURES)


def test_no_rare_category_reaches_the_results():
    where = np.arange(600) < 19
    frame = flipped(table(600), where).assign(town=np.where(where, "Tinyville", "City"))
    assert "Tinyville" not in scored(frame, features=[*FEATURES, "town"]).model_dump_json()


def test_the_unit_of_weight_changes_nothing():
    frame = table(ROWS)
    frame = flipped(frame, frame.c > 1).assign(w=1 + noise(ROWS))
    small, large = (segments(frame.assign(w=frame.w * k), weight="w")[0] for k in (1, 100))
    assert (small.rule, small.error.low) == (large.rule, pytest.approx(large.error.low))


def test_a_wide_table_is_searched_on_a_sample():
    frame = table(ROWS)
    wide = pd.DataFrame(np.random.default_rng(3).normal(size=(ROWS, 600))).add_prefix("x")
    frame = flipped(frame, frame.c > 0.8).join(wide)
    search = scored(frame, features=[*wide, *FEATURES]).probes.segments
    assert search.sampled
    assert search.confirmed[0].rule.startswith("c is at least")
