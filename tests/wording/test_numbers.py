"""How numbers are printed."""

import pytest

from reportgen.results.estimate import Estimate
from reportgen.wording import numbers


def printed(value, low, high, unit):
    figure = Estimate(value=value, low=low, high=high)
    return numbers.value(figure, unit), numbers.interval(figure, unit)


@pytest.mark.parametrize(
    ("figure", "expected"),
    [
        ((0.858769, 0.7961, 0.9047, "decimal"), ("0.86", "0.80–0.90")),
        ((0.858769, 0.8512, 0.8661, "decimal"), ("0.859", "0.851–0.866")),
        ((0.858769, 0.85801, 0.85952, "decimal"), ("0.8588", "0.8580–0.8595")),
        ((0.79558, 0.731, 0.848, "percent"), ("80%", "73–85%")),
        ((0.79558, 0.7871, 0.8034, "percent"), ("79.6%", "78.7–80.3%")),
        ((0.658612, 0.658581, 0.658643, "percent"), ("65.861%", "65.858–65.864%")),
        ((6.2815, 3.44, 11.46, "ratio"), ("6.3", "3.4–11.5")),
        ((1234.5, 300, 5000, "ratio"), ("1,234", "300–5,000")),
    ],
)
def test_digits_follow_the_width_of_the_interval(figure, expected):
    assert printed(*figure) == expected


def test_a_column_has_one_precision_unless_an_interval_would_vanish():
    wide = Estimate(value=0.912, low=0.85, high=0.96)
    narrow = Estimate(value=0.974, low=0.958, high=0.985)
    tight = Estimate(value=0.9712, low=0.9701, high=0.9723)
    tighter = Estimate(value=0.9712, low=0.971, high=0.9715)
    assert numbers.interval(narrow, "decimal", [wide, wide, narrow]) == "0.96–0.98"
    assert numbers.value(wide, "decimal", [wide, narrow, narrow]) == "0.912"
    assert numbers.beside(0.5, "decimal", [wide, narrow, narrow]) == "0.500"
    assert numbers.interval(tight, "decimal", [wide, wide, tight]) == "0.970–0.972"
    assert numbers.value(wide, "decimal", [wide, wide, tight]) == "0.912"
    assert numbers.interval(tighter, "decimal", [wide, wide, tighter]) == "0.9710–0.9715"


def test_negative_numbers_get_a_real_minus_and_no_dash_beside_it():
    assert printed(-0.12, -0.31, 0.07, "decimal") == ("−0.12", "−0.31 to 0.07")
    assert numbers.count(-35) == "−35"


@pytest.mark.parametrize(
    ("share", "expected"),
    [
        (1, "100%"),
        (0, "0%"),
        (0.996, "99.6%"),
        (0.0004, "0.04%"),
        (0.9999999, ">99.99%"),
        (1e-7, "<0.01%"),
        (-0.002, "−0.2%"),
        (-1e-17, "0%"),
    ],
)
def test_only_all_and_none_read_as_all_and_none(share, expected):
    assert numbers.percent(share) == expected


def test_an_imperfect_auc_never_reads_as_one():
    assert printed(0.9991, 0.9, 0.9999999, "decimal") == ("0.999", "0.90 to >0.9999")


def test_undefined_is_a_dash_without_an_interval():
    assert printed(None, None, None, "percent") == ("—", "")


@pytest.mark.parametrize(
    ("share", "expected"),
    [
        (0.5806, ("58", "100")),
        (0, ("0", "100")),
        (1, ("100", "100")),
        (0.002, ("2", "1,000")),
        (0.9997, ("9,997", "10,000")),
    ],
)
def test_a_natural_frequency_widens_its_base_until_it_is_true(share, expected):
    assert numbers.frequency(Estimate(value=share, n=50_000))[:2] == expected


def test_a_handful_of_rows_is_not_blown_up_to_a_hundred():
    assert numbers.frequency(Estimate(value=2 / 3, n=3)) == ("2", "the 3", "cases")
    assert numbers.frequency(Estimate(value=0, n=1)) == ("0", "the one", "case")
    assert numbers.frequency(Estimate(value=0.4, n=3), in_hundreds=True) == ("40", "100", "cases")


def test_a_half_rounds_the_same_way_as_a_share_and_as_a_decimal():
    assert (numbers.percent(65 / 200), numbers.number(65 / 200)) == ("32%", "0.32")
    assert (numbers.percent(135 / 200), numbers.number(135 / 200)) == ("68%", "0.68")


def test_a_near_miss_of_perfection_gets_no_more_than_four_places():
    assert printed(0.99997, 0.9991, 0.999997, "decimal") == (">0.9999", "0.9991 to >0.9999")


def test_weighted_totals_keep_their_size_at_any_scale():
    totals = [1234567, 99.99, 12.345, 0.01234, 0.0]
    assert list(map(numbers.count, totals)) == ["1,234,567", "100", "12.3", "0.0123", "0"]
    assert numbers.count(12.345, beside=900) == "12"


def test_a_p_value_near_either_end_is_a_bound():
    written = [numbers.number(p, "p") for p in (1e-9, 0.0312, 0.52, 1)]
    assert written == ["<0.001", "0.031", "0.52", ">0.99"]


def test_thresholds_keep_their_own_scale():
    thresholds = [0.1 + 0.2, 650.0, 123456.7, -0.000123456]
    assert list(map(numbers.significant, thresholds)) == ["0.3", "650", "123,457", "−0.0001235"]
