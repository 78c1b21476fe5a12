"""Time zones, short years, and numbers that may stand for dates."""

import io
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

import reportgen


def table(times):
    return pd.DataFrame({"y": [row % 2 for row in range(len(times))], "s": 0.5, "t": times})


def in_utc(dataset):
    return [str(datetime(1970, 1, 1) + timedelta(microseconds=int(time))) for time in dataset.time]


@pytest.fixture
def timed(read):
    def timed(times, **options):
        return read(table(times).to_csv(index=False), scores="s", time="t", **options)

    return timed


@pytest.mark.parametrize(
    "text",
    [
        "Sat Oct 31 2026 12:00:00 GMT-0400",
        "Sat Oct 31 2026 12:00:00 GMT-0400 (Eastern Daylight Time)",
        "2026-10-31 12:00 GMT-0400",
        "2026-10-31 18:00 UTC+02:00",
        "2026-10-31 6:00 PM GMT+2",
        "31/10/2026 21:30 +05:30",
        "2026-10-31 12:30:00.000-03:30",
        "2026-10-31 12:00:00 -0400 EDT",
        "2026-10-31T16:00:00Z",
        "Sat, 31 Oct 2026 16:00:00 GMT",
        "Sat Oct 31 16:00:00 UTC 2026",
        "Sat Oct 31 17:00:00 +0100 2026",
    ],
)
def test_a_stated_zone_is_read_as_written_and_reaches_no_other_row(text, timed):
    dataset = timed([text, "2026-10-31 09:00"], timezone="Asia/Tokyo")
    assert in_utc(dataset) == ["2026-10-31 16:00:00", "2026-10-31 00:00:00"]


def test_a_format_with_an_offset_is_not_shifted_again(timed):
    times = ["01.02.2026 12:00 -0400"] * 2
    dataset = timed(times, date_format="%d.%m.%Y %H:%M %z", timezone="Asia/Tokyo")
    assert in_utc(dataset)[0] == "2026-02-01 16:00:00"


@pytest.mark.parametrize("text", ["31 Oct 2026 12:00 CST", "31 Oct 2026 12 GMT-4"])
def test_a_zone_that_is_not_understood_is_not_ignored(text, refusal):
    assert "is not a date" in refusal(table([text] * 2), scores="s", time="t")


@pytest.mark.parametrize("form", ["%d-%b-%y", "%d%b%y", "%B %d, %y", "%d %b %y %H:%M", "%d/%m/%y"])
def test_two_digits_are_a_year_from_1969_to_2068(form, timed):
    days = [datetime(year, 1, 31) for year in (1969, 1970, 1999, 2000, 2068)]
    assert in_utc(timed([day.strftime(form) for day in days])) == list(map(str, days))


def test_times_around_a_change_of_the_clocks(timed):
    times = ["2026-03-29 01:30", "2026-03-29 02:30", "2026-03-29 03:30", "2026-10-25 02:30"]
    assert in_utc(timed(times, timezone="Europe/Berlin")) == [
        "2026-03-29 00:30:00",
        "2026-03-29 01:00:00",
        "2026-03-29 01:30:00",
        "2026-10-25 00:30:00",
    ]


def test_bare_dates_keep_their_day_in_the_report(timed):
    dataset = timed(["2026-01-01", "2026-01-02"] * 2, timezone="Asia/Tokyo", slices="t")
    period = dataset.summary.period
    assert (period.start, period.end) == ("2026-01-01", "2026-01-02")
    assert dataset.slices["t"].tolist() == ["2026-01-01", "2026-01-02"] * 2


@pytest.mark.parametrize("value", ["2026-01-02", "2026-01-01 15:00Z", "2026-01-01 11:00 GMT-4"])
def test_a_rules_date_is_in_the_same_zone(value, timed):
    times = ["2026-01-01T14:59Z", "2026-01-01T15:00Z", "2026-01-01 23:59", "2026-01-02 00:00"]
    dataset = timed(times, timezone="Asia/Tokyo", keep=f"t >= {value}")
    assert dataset.source_rows.tolist() == [2, 4]


@pytest.mark.parametrize(
    ("first", "second", "hours"),
    [("Z", "+00:00", ["12", "12"]), ("", "", ["03", "03"]), ("Z", "", ["12", "03"])],
)
def test_json_keeps_whether_a_time_has_a_zone(first, second, hours, read):
    lines = "".join(
        f'{{"y": {y}, "t": "2026-01-01T12:00:00{zone}", "s": 0.5}}\n'
        for y, zone in enumerate([first, second])
    )
    dataset = read(lines, name="t.jsonl", scores="s", time="t", timezone="Asia/Tokyo")
    assert in_utc(dataset) == [f"2026-01-01 {hour}:00:00" for hour in hours]


@pytest.mark.parametrize("zone", ["Asia/Tokio", "UTC+2", "Asia", "", "../x"])
def test_an_unknown_zone_is_refused(zone, refusal):
    assert "not a known time zone" in refusal(table([1, 2]), scores="s", timezone=zone)


def test_local_times_east_of_utc_need_their_zone(read, refusal):
    now = datetime.now(ZoneInfo("Asia/Tokyo")).replace(tzinfo=None)
    recent = table([now - timedelta(hours=hours) for hours in (1, 12, 23, 25)])
    options = {"scores": "s", "time": "t", "last": "1d"}
    assert "--timezone" in refusal(recent, **options)
    assert read(recent, timezone="Asia/Tokyo", **options).source_rows.tolist() == [1, 2, 3]


def test_todays_date_east_of_utc_is_not_in_the_future(timed):
    now = datetime(2026, 1, 1, 16, tzinfo=UTC)
    dataset = timed(["2026-01-02"] * 2, last="12h", timezone="Asia/Tokyo", now=now)
    assert dataset.summary.rows_used == 2


def test_other_rows_in_the_future_have_their_own_reason(timed):
    now = datetime.now(UTC)
    times = [f"{now + timedelta(hours=hours):%F %T}" for hours in (-1, -2, -30, 0.05, 48)]
    summary = timed([*times, f"{now + timedelta(hours=3):%F %T}Z"], last="1d").summary
    assert [(one.kind, one.rows) for one in summary.exclusions] == [("window", 2), ("future", 2)]


def test_rows_added_since_a_past_run_are_not_taken_for_local_times(timed):
    times = ["2026-01-01 10:00", "2026-01-01 11:00", "2026-01-01 15:00"]
    dataset = timed(times, last="1d", now=datetime(2026, 1, 1, 12, tzinfo=UTC))
    assert dataset.source_rows.tolist() == [1, 2]


@pytest.mark.parametrize("name", ["candidate_salary", "revenue_per_day", "date"])
def test_a_name_makes_no_number_a_date(name, read):
    dataset = read(f"y,{name}\n0,25000\n1,74000\n0,25000\n", keep=f"{name} < 80000")
    assert dataset.features[name].tolist() == [25000, 74000, 25000]


SAS_DAYS = [(date(2026, 1, day) - date(1960, 1, 1)).days for day in (1, 2, 3, 31)]


def test_day_numbers_are_stated_with_their_range(timed):
    [note] = timed(SAS_DAYS).summary.notes
    assert "days since 1899-12-30" in note and "date_origin" in note
    assert "1965-12-31 to 1966-01-30" in note


def test_an_origin_gives_day_zero(timed):
    summary = timed(SAS_DAYS, date_origin="1960-01-01").summary
    assert (summary.period.start, summary.period.end) == ("2026-01-01", "2026-01-31")
    assert "days since 1960-01-01: 2026-01-01 to 2026-01-31" in summary.notes[0]


def test_an_origin_is_not_ignored(refusal):
    options = {"scores": "s", "time": "t", "date_origin": "1960-01-01"}
    assert "date_origin" in refusal(table([5e9, 6e9]), **options)


@pytest.mark.parametrize(
    ("numbers", "options"),
    [
        (SAS_DAYS, {"date_origin": "1960-01-01"}),
        ([46023, 46024, 46025, None], {}),
        ([20260101, 20260102, 20260103, 20260131], {}),
        ([1767225600, 1767312000, 1767398400, 1769817600], {}),
    ],
)
def test_a_date_rule_reads_numbers_as_dates_and_says_so(numbers, options, read):
    dataset = read(table(numbers), scores="s", keep="t <= 2026-01-02", **options)
    assert dataset.source_rows.tolist() == [1, 2]
    assert ": 2026-01-01 to " in dataset.summary.notes[0]


@pytest.mark.parametrize("zone", [None, "America/New_York"])
@pytest.mark.parametrize("store_schema", [False, True])
def test_far_dates_in_sparks_timestamps(zone, store_schema, read):
    times = pa.array([datetime(9999, 12, 31), datetime(2020, 1, 1)], pa.timestamp("us"))
    content = io.BytesIO()
    pyarrow.parquet.write_table(
        pa.table({"y": [0, 1], "s": [0.1, 0.9], "t": times}),
        content,
        use_deprecated_int96_timestamps=True,
        store_schema=store_schema,
    )
    dataset = read(content.getvalue(), name="t.parquet", scores="s", time="t", timezone=zone)
    assert dataset.summary.period.end == "9999-12-31"


def test_a_frame_may_mix_times_with_and_without_a_zone(read):
    times = pd.Series(
        [datetime(2026, 1, 1, 12, tzinfo=UTC), datetime(2026, 1, 1, 12)], dtype=object
    )
    dataset = read(table(times), scores="s", time="t", timezone="Asia/Tokyo")
    assert in_utc(dataset) == ["2026-01-01 12:00:00", "2026-01-01 03:00:00"]


def test_the_test_rows_period_is_on_the_zones_clock():
    newest = datetime.now(UTC).replace(microsecond=0) - timedelta(hours=1)
    local = (newest + timedelta(hours=9)).replace(tzinfo=None)
    results = reportgen.audit(
        table([local] * 4), target="y", scores="s", time="t", last="1d", timezone="Asia/Tokyo"
    )
    assert datetime.fromisoformat(results.split.test.period.end) == local
