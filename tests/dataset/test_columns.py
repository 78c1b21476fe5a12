"""Numbers, dates and categories, and which columns become features."""

import numpy as np
import pandas as pd
import pytest

from reportgen.dataset.dataset import SavedInputs
from reportgen.errors import InputError
from reportgen.settings import limits


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["1,234.5", "2,000"], ",", [1234.5, 2000]),
        (["1.234,5", "2.000"], ";", [1234.5, 2000]),
        (["1.234.567", "2.000"], ";", [1234567, 2000]),
        (["0,125", "1,250"], ";", [0.125, 1.25]),
        (["1.234", "2.345"], ",", [1.234, 2.345]),
        (["1 234 567,5", "1\u00a0000"], ";", [1234567.5, 1000]),
        (["1'234.5", " 7 "], ";", [1234.5, 7]),
        (["12.3%", "7 %"], ",", [0.123, 0.07]),
        (["$1,200.50", "(3.5)", "−2", "4-"], ",", [1200.5, -3.5, -2, -4]),
        (["1,5E-3", "+2"], ";", [0.0015, 2]),
        (["NA", "?", "", "1.5"], ",", [np.nan, np.nan, np.nan, 1.5]),
        (["12 kg", "7.5 kg"], ",", [12, 7.5]),
    ],
)
def test_numbers_in_any_spelling(cells, separator, expected, feature):
    np.testing.assert_array_equal(feature(cells, separator).features.x, expected)


def test_floats_survive_a_round_trip(feature):
    rng = np.random.default_rng(0)
    values = (rng.normal(size=2000) * 10.0 ** rng.integers(-200, 200, 2000)).tolist()
    assert feature(list(map(repr, values))).features.x.tolist() == values
    assert feature([repr(x).replace(".", ",") for x in values], ";").features.x.tolist() == values


@pytest.mark.parametrize(("cell", "separator"), [("1,234", ","), ("1,234", ";"), ("1.234", ";")])
def test_an_unclear_decimal_mark_is_an_error(cell, separator, feature):
    with pytest.raises(InputError, match=r"data row 2.*decimal mark or a thousands"):
        feature(["5", cell], separator)


def test_another_column_settles_the_decimal_mark(read):
    assert read("y;x;z\n0;1.234;0,5\n1;2.000;1\n").features.x.tolist() == [1234, 2000]


@pytest.mark.parametrize("stray", ["12 kg", "#DIV/0!", "inf", "unknown"])
def test_a_stray_among_numbers_is_placed(stray, feature):
    with pytest.raises(InputError, match=f'data row 31, column "x": "{stray}"'):
        feature([*np.linspace(0, 1, 30), stray, 0.5])


@pytest.mark.parametrize("cells", [["1", "2", "3+"], ["00501", "10001"], ["1st", "2nd"]])
def test_codes_are_categories(cells, feature):
    assert feature(cells).features.x.tolist() == cells


def test_booleans_are_zero_and_one(feature):
    dataset = feature(["TRUE", "false", ""])
    np.testing.assert_array_equal(dataset.features.x, [1, 0, np.nan])
    assert [(one.kind, one.missing) for one in dataset.summary.features] == [("boolean", 1)]


DAYS = pd.to_datetime(["2024-02-01", "2023-12-31", "2024-03-13"])


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%y",
        "%d-%b-%y",
        "%B %d, %Y",
        "%a, %d %B %Y",
        "%Y-%m-%dT02:00:00+02:00",
        "%m/%d/%Y 12:00 AM",
    ],
)
def test_dates_in_any_spelling(form, feature):
    assert feature(DAYS.strftime(form)).features.x.tolist() == DAYS.tolist()


@pytest.mark.parametrize("cells", [[45323, 45291, 45364], [20240201, 20231231, 20240313], DAYS])
def test_a_date_column_may_hold_serial_numbers(cells, read):
    dataset = read(pd.DataFrame({"y": [0, 1, 0], "x": 1.0, "date": cells}), time="date")
    assert dataset.time.tolist() == [day.timestamp() * 1e6 for day in DAYS]
    period = dataset.summary.period
    assert (period.start, period.end, dataset.summary.dated) == ("2023-12-31", "2024-03-13", True)


def test_plain_numbers_serve_as_time(read):
    dataset = read("y,x,year\n0,1,2021\n1,2,2019\n", time="year")
    assert (dataset.time.tolist(), dataset.summary.dated) == ([2021, 2019], False)


@pytest.mark.parametrize("cells", [["01/02/2024", "03/04/2024"], ["13/02/2024", "02/13/2024"]])
def test_unclear_days_and_months_need_a_format(cells, feature):
    with pytest.raises(InputError, match="--date-format"):
        feature(cells)


def test_a_format_settles_day_and_month(feature):
    dataset = feature(["01/02/2024", "03/04/2024"], date_format="%d/%m/%Y")
    assert dataset.features.x.dt.month.tolist() == [2, 4]


def test_an_impossible_date_is_placed(refusal):
    assert "data row 2" in refusal("y,x,t\n0,1,2024-02-01\n1,1,2024-02-30\n", time="t")


@pytest.fixture
def raw():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "y": np.arange(30) % 2,
            "line": rng.permutation(30) + 100,
            "CustomerID": rng.choice(10**6, 30, replace=False),
            "name": [f"person {n}" for n in range(30)],
            "income": rng.choice(10**6, 30, replace=False),
            "height": rng.random(30),
            "joined": pd.date_range("2020-01-01", periods=30).strftime("%d %b %Y"),
            "region": ["North", "South", "East"] * 10,
            "nothing": None,
        }
    )


def test_row_ids_are_not_learnt_from_but_measurements_are(read, raw):
    dataset = read(raw.to_csv(), keep="region != East")
    assert list(dataset.features) == ["income", "height", "joined", "region"]
    assert {one.name: one.kind for one in dataset.summary.unused} == {
        "Unnamed: 0": "row_id",
        "line": "row_id",
        "CustomerID": "row_id",
        "name": "row_id",
        "nothing": "empty",
    }


def test_a_slice_stays_a_feature_and_other_roles_do_not(read, raw):
    dataset = read(raw, slices="REGION", weight="height", time="joined", drop="name")
    assert list(dataset.features) == ["income", "region"]


def test_named_features_are_taken_as_named(read, raw):
    assert list(read(raw, features=["Height ", "line"]).features) == ["height", "line"]


def test_given_predictions_have_no_features_unless_named(read, raw):
    assert read(raw, scores="height").features.shape == (30, 0)
    assert list(read(raw, scores="height", features="income").features) == ["income"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": "y"}, "is the target"),
        ({"scores": "y"}, "is the target"),
        ({"slices": "name"}, "row id"),
        ({"slices": "region", "group": "region"}, "--group"),
        ({"drop": "hieght"}, 'Did you mean "height"?'),
        ({"drop": ["income", "height", "joined", "region"]}, "No column is left"),
    ],
)
def test_a_column_in_the_wrong_role_is_refused(options, message, refusal, raw):
    assert message in refusal(raw, **options)


def test_too_many_columns_are_refused(refusal):
    names = ",".join(f"x{n}" for n in range(limits.COLUMNS))
    assert "the limit is 20,000" in refusal(f"y,{names}\n0{',1' * limits.COLUMNS}\n")


def test_dates_and_booleans_are_sliced_by_name(read):
    slices = read("y,d,b\n0,2024-01-02 09:00,true\n1,2024-01-02 10:00,\n", slices=["d", "b"]).slices
    assert slices["d"].tolist() == ["2024-01-02"] * 2
    assert slices["b"].cat.categories.tolist() == ["True"]


def test_a_saved_model_gets_its_columns_as_pandas_reads_them(read, raw, tmp_path):
    names = ("region", "joined", "height", "line", "flag")
    text = raw.assign(flag=raw.height > 0.5).to_csv(index=False)
    model = SavedInputs("m", tuple(name.upper() for name in names), ("1", "0"))
    dataset = read(text, models={"m": "m.skops"}, saved=[model])
    expected = pd.read_csv(tmp_path / "table.csv")[list(names)]
    pd.testing.assert_frame_equal(dataset.saved_features["m"], expected.rename(columns=str.upper))
    assert list(dataset.features) == list(names)


def test_a_saved_model_without_names_gets_the_default_features(read, raw):
    dataset = read(raw, models={"m": "m.onnx"}, saved=[SavedInputs("m", None, ("0", "1"))])
    assert list(dataset.saved_features["m"]) == ["income", "height", "joined", "region"]


def test_a_column_that_a_saved_model_lacks_is_named(refusal, raw):
    model = SavedInputs("m", ("hight",), ("0", "1"))
    assert 'the model "m" needs' in refusal(raw, models={"m": "m.skops"}, saved=[model])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["North", "north", "North", "NORTH ", "South", "South"], ["North", "South"]),
        (["M", "m", "M", "F", "F", "f"], ["F", "M"]),
        (["McLean", "mclean", "McLean", "Leeds", "Leeds", "Leeds"], ["Leeds", "McLean"]),
        (["aB", "Ab", "aB", "Ab", "cd", "cd"], ["Ab", "aB", "cd"]),
        (["a", "A", "b", "c", "d", "d"], ["A", "a", "b", "c", "d"]),
    ],
)
def test_letter_case_makes_no_new_category_unless_the_values_are_codes(feature, cells, expected):
    dataset = feature(cells, slices="x")
    assert list(dataset.features.x.cat.categories) == expected
    assert list(dataset.slices["x"].cat.categories) == expected
    assert len(dataset.summary.notes) == (len(expected) == 2)


def test_a_saved_model_finds_a_column_whose_spaces_it_turned_into_underscores(read):
    model = SavedInputs("boosted", ("blood_sugar",), ("0", "1"))
    dataset = read("y,blood sugar\n0,4.5\n1,9.5\n", saved=[model])
    assert dataset.saved_features["boosted"].to_dict("list") == {"blood_sugar": [4.5, 9.5]}


@pytest.mark.parametrize(
    "bands", [["<25", "25-34", "35-49", "50+"], ["Under 25", "25 to 64", "Over 64"]]
)
def test_bands_with_open_ends_are_in_order(bands, feature):
    assert list(feature(bands[::-1] * 2).features.x.cat.categories) == bands


def test_slices_by_long_codes_stay_apart(read, scored):
    shops = ["9007199254740992", "9007199254740993"] * 20
    dataset = read(scored.assign(shop=shops).to_csv(index=False), scores="s", slices="shop")
    assert dataset.slices["shop"].tolist() == shops
