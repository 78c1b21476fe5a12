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


@pytest.mark.parametrize(
    "ids",
    [
        [f"{first}{second}son" for first in "BCDFGH" for second in "aeiou"],
        [f"P{number}" for number in range(8)],
        ["AC-48213", "XK-90417", "AC-11952", "TT-73108"],
        ["ann@example.org", "bo@example.org", "cy@example.org"],
        [48213, 90417, 11952, 73108],
        list(range(700_101, 700_108)),
    ],
    ids=["many", "numbered", "serial", "address", "number", "consecutive"],
)
def test_a_frequent_id_under_any_name_is_withheld_and_its_column_named(ids):
    holder = np.where(noise(ROWS) < 0.2, 0, np.arange(ROWS) % len(ids))
    frame = flipped(table(ROWS), holder == 0).assign(holder=np.array(ids)[holder])
    results = scored(frame, features=[*FEATURES, "holder"])
    finding = next(each for each in results.findings if each.id == "weak_segment")
    assert re.search(r"where holder is .*\(withheld\)", finding.title)
    assert "could be an id" in finding.message
    written = results.model_dump_json()
    assert [each for each in ids if re.search(rf"(?<![\w.]){each}(?![\w.])", written)] == []


def test_small_numbers_that_match_the_groups_are_withheld():
    person = np.arange(ROWS) % 200
    frame = flipped(table(ROWS), person < 40).assign(who=[f"p{n}" for n in person], bed=person)
    assert segments(frame, ["bed"], group="who")[0].rule == "bed is below (withheld)"


@pytest.mark.parametrize(("low", "high"), [(2019, 2024), (52_500, 61_000), (0.12345, 0.23456)])
def test_a_year_or_a_measurement_is_printed(low, high):
    where = noise(ROWS) < 0.2
    frame = flipped(table(ROWS), where).assign(x=np.where(where, high, low))
    assert segments(frame, ["x"])[0].rule == f"x is at least {high}"


def test_a_value_that_the_slices_print_is_named():
    zone = np.where(noise(ROWS) < 0.2, 0, np.arange(ROWS) % 30)
    frame = flipped(table(ROWS), zone == 0).assign(zone=[f"Z{number}" for number in zone])
    assert segments(frame, ["zone"], slices="zone")[0].rule == 'zone is "Z0"'


def test_features_that_allow_no_rule_are_not_searched():
    assert scored(table().assign(x=1.0), features=["x"]).probes.segments is None
