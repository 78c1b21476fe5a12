"""Files as people and programs save them."""

import hashlib
import io
import os
import random
import re
import sys
import zipfile
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from reportgen.settings.model import Settings
from reportgen.sources.locations import file_source, input_files


def csv(table, **options):
    return table.to_csv(index=False, **options)


SAVED_AS = {
    "semicolons and decimal commas": lambda t: csv(t, sep=";", decimal=","),
    "quoted decimal commas": lambda t: csv(t, decimal=","),
    "tabs": lambda t: csv(t, sep="\t"),
    "pipes": lambda t: csv(t, sep="|"),
    "a BOM and CRLF": lambda t: "\ufeff" + csv(t, lineterminator="\r\n"),
    "CR alone": lambda t: csv(t, lineterminator="\r"),
    "a sep line": lambda t: "sep=;\n" + csv(t, sep=";"),
    "title rows": lambda t: "Résumé, März\ny\n\n" + csv(t),
    "header case and spaces": lambda t: csv(t, header=[" Y", "S "]),
    "spaces after separators": lambda t: csv(t).replace(",", ", "),
    "empty rows": lambda t: csv(t).replace("\n", "\n\n", 3) + ",\n \n,,,\n",
    "empty columns": lambda t: "".join(f",,{line},,\n" for line in csv(t).splitlines()),
    "a trailing separator on rows": lambda t: "y,s\n" + csv(t, header=False).replace("\n", ",\n"),
    "a trailing separator on the header": lambda t: "y,s,\n" + csv(t, header=False),
    "a trailing separator on some rows": lambda t: csv(t).replace("\n", ",\n", 9),
    "R's row names": lambda t: '"y","s"\n' + t.rename(str).to_csv(header=False, quoting=2),
    "line breaks in a cell": lambda t: csv(t.assign(note="two\nlines")),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_variant_gives_the_clean_result(form, read, scored, assert_scored):
    dataset = read(SAVED_AS[form](scored).encode(), scores="s")
    assert_scored(dataset)
    assert dataset.summary.exclusions == ()
    assert dataset.source_rows.tolist() == list(range(1, 41))


@pytest.mark.parametrize(
    "form",
    [
        lambda t: csv(t) + "Total,19.5\n",
        lambda t: csv(t.assign(n="a")[["n", "y", "s"]]) + "Total,1,19.5\n",
        lambda t: csv(t).replace("\n", "\n(0/1),probability\n", 1),
        lambda t: csv(t).replace("\n", "\n-,-\n", 1),
        lambda t: csv(t) + "\nSource: the March export\n",
        lambda t: csv(t[:20]) + csv(t[20:]),
    ],
    ids=["totals", "totals named elsewhere", "units", "no units", "footnote", "repeated header"],
)
def test_a_row_that_is_not_data_is_counted_and_left_out(form, read, scored, assert_scored):
    dataset = read(form(scored), scores="s")
    assert_scored(dataset)
    assert [(one.kind, one.rows) for one in dataset.summary.exclusions] == [("not_data", 1)]


def test_a_row_blank_only_in_the_needed_columns_is_counted(read):
    summary = read("y,s,note\n0,0.1,a\n,,b\n,,\n1,0.9,c\n", scores="s").summary
    assert (summary.rows_read, summary.rows_used) == (3, 2)


def test_short_rows_keep_their_place_across_blocks(read):
    lines = [
        f"{row % 2},{row}" + ("" if row % 1000 == 7 else ",abcdefgh") for row in range(200_000)
    ]
    dataset = read("y,s,note\n\n" + "\n\n".join(lines), scores="s")
    assert dataset.given[0].test.scores.tolist() == list(range(200_000))


def test_a_row_with_too_many_cells_is_named(refusal):
    assert "data row 2 has 3 cells" in refusal("y,s\n0,0.1\n1,0,9\n0,0.2\n", scores="s")


@pytest.mark.parametrize("row", ['1,0.9,"b\n', '1,"0.9,b\n'])
@pytest.mark.parametrize("later_rows", [2, 1_000_000])
def test_an_unclosed_quote_does_not_swallow_rows(row, later_rows, refusal):
    assert "quot" in refusal("y,s,note\n0,0.1,a\n" + row + "0,0.2,c\n" * later_rows, scores="s")


def test_the_header_is_found_under_any_title(read, scored, assert_scored):
    rng = random.Random(0)
    pieces = ["y", "Report", "2024", "", " ", ",", ";", "\t", "|", "é", "a b", '"q"', "0,5"]
    for _ in range(100):
        titles = ["".join(rng.choices(pieces, k=rng.randrange(6))) for _ in range(rng.randrange(5))]
        end = rng.choice(["\n", "\r\n", "\r"])
        body = csv(scored, sep=rng.choice(",;\t|"), lineterminator=end)
        assert_scored(read(end.join([*titles, body]).encode(), scores="s"))


def test_a_label_that_repeats_the_targets_name_is_not_the_header(read):
    dataset = read(",spam,word\n0,spam,a\n1,ham,a\n2,spam,b\n", target="spam", positive="spam")
    assert dataset.y_true.tolist() == [1, 0, 1]


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zip"])
def test_compressed_files(suffix, read, scored, assert_scored, tmp_path):
    scored.to_csv(tmp_path / f"t.csv.{suffix}", index=False)
    assert_scored(read(tmp_path / f"t.csv.{suffix}", scores="s"))


def test_parquet(read, scored, assert_scored):
    assert_scored(read(scored.to_parquet(), name="t.parquet", scores="s"))


def test_json_lines(read, scored, assert_scored):
    lines = "".join(f'{{"y": {y}, "s": {s!r}}}\n' for y, s in scored.itertuples(index=False))
    assert_scored(read(lines, name="t.jsonl", scores="s"))


def test_standard_input(read, scored, assert_scored, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(csv(scored).encode())))
    dataset = read("-", scores="s")
    assert_scored(dataset)
    assert dataset.summary.sources[0].sha256 == hashlib.sha256(csv(scored).encode()).hexdigest()


def test_a_glob_joins_files_by_column_name(read, scored, assert_scored, tmp_path):
    (tmp_path / "part1.csv").write_text(csv(scored[:15]))
    (tmp_path / "part2.csv").write_text("y,s\n")
    (tmp_path / "part3.csv").write_text(csv(scored[15:][["s", "y"]], sep=";", decimal=","))
    dataset = read(tmp_path / "part*.csv", scores="s")
    assert_scored(dataset)
    assert [source.name for source in dataset.summary.sources] == [f"part{n}.csv" for n in "123"]


def test_an_error_in_a_glob_names_the_file_and_its_row(refusal, tmp_path):
    (tmp_path / "a.csv").write_text("y,s\n0,0.1\n1,0.9\n")
    (tmp_path / "b.csv").write_text("y,s\n0,0.1\n1,high\n")
    assert 'b.csv, data row 2, column "s": "high"' in refusal(tmp_path / "*.csv", scores="s")


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this export"])
    for title, score in (("March", 0.25), ("April", 1.125)):
        sheet = book.create_sheet(title)
        for row in (["Scores"], [], [None, "Y", "s"], [None, 0, score], [None, 1, "0,75"]):
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_a_workbook_is_read_from_the_sheet_that_names_the_target(read, workbook):
    dataset = read(workbook, scores="s")
    assert dataset.given[0].test.scores.tolist() == [0.25, 0.75]
    assert '"March"' in dataset.summary.notes[0]


def test_a_stored_number_is_not_reread_with_the_marks_of_typed_ones(read, workbook):
    assert read(workbook, scores="s", score_kind="higher", sheet="april").given[
        0
    ].test.scores.tolist() == [1.125, 0.75]


def test_an_error_cell_in_a_workbook_is_no_gap(refusal, workbook):
    book = openpyxl.load_workbook(workbook)
    book["March"]["C5"] = "#DIV/0!"
    book.save(workbook)
    assert ', row 5, column "s": "#DIV/0!"' in refusal(workbook, scores="s")


def test_an_error_gives_the_row_number_that_the_spreadsheet_shows(refusal, tmp_path):
    book = openpyxl.Workbook()
    rows = {3: ["Title"], 5: ["y", "s"], 6: [0, 0.1], 7: [1, 0.8], 10: [1, "high"], 11: [0, 0.2]}
    for number, cells in rows.items():
        for column, cell in enumerate(cells, 2):
            book.active.cell(number, column, cell)
    book.save(tmp_path / "gaps.xlsx")
    assert ', row 10, column "s": "high"' in refusal(tmp_path / "gaps.xlsx", scores="s")


def test_a_misspelt_sheet_gets_a_suggestion(refusal, workbook):
    assert 'Did you mean "April"?' in refusal(workbook, scores="s", sheet="Aprl")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_has_to_be_named(encoding, read, refusal):
    content = "y,s\nzoë,0.1\nrené,0.9\n".encode(encoding)
    assert "--encoding" in refusal(content, scores="s", positive="rené")
    assert read(content, scores="s", positive="rené", encoding=encoding).y_true.tolist() == [0, 1]


@pytest.mark.parametrize("name", ["t.parquet", "t.xlsx", "t.csv.gz", "t.zip", "t.xz", "t.jsonl"])
def test_a_damaged_file_is_named(name, refusal):
    assert name in refusal(b"y,s\n0,1\n", name=name, scores="s")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"", {}, "is empty"),
        (b"y,s\n", {}, "no rows"),
        (b"y,s", {}, "no rows"),
        (b"Title\nlabel,s\n0,1\n", {"target": "lable"}, 'Did you mean "label"?'),
        (b"y,s,s\n0,1,1\n", {}, 'more than one column called "s"'),
        (b"y,s\n0,1\n", {"sql": "select 1"}, "--sql needs a database"),
        (b"y,s\n0,1\n", {"sheet": "A"}, "--sheet needs a workbook"),
        (b"y,s\n0,1\n", {"encoding": "klingon"}, "--encoding"),
    ],
)
def test_a_refusal_names_the_cause(content, options, message, refusal):
    assert message in refusal(content, scores="s", **options)


def test_a_missing_file_gets_a_suggestion(refusal, tmp_path):
    (tmp_path / "scores.csv").touch()
    assert 'Did you mean "scores.csv"?' in refusal(tmp_path / "score.csv")


def test_a_source_is_named_without_an_absolute_path(tmp_path):
    file = tmp_path / "in" / "t.csv"
    file.parent.mkdir()
    file.write_bytes(b"abc")
    assert file_source(file, "data", tmp_path).name == "in/t.csv"
    assert file_source(file.parent / ".." / "in" / "t.csv", "data", tmp_path).name == "in/t.csv"
    assert file_source(file, "data", tmp_path / "other").name == "t.csv"
    assert file_source(file, "data", tmp_path).sha256.startswith("ba7816bf8f01cfea")


def test_input_files_cover_globs_databases_and_models(tmp_path):
    (tmp_path / "a.csv").touch()
    settings = Settings(
        data=tmp_path / "*.csv",
        train=f"sqlite:///{tmp_path}/t.db",
        target="y",
        models={"m": tmp_path / "m.skops"},
    )
    assert [file.name for file in input_files(settings)] == ["a.csv", "t.db", "m.skops"]


def test_a_dataframe_is_left_as_it_was(read):
    frame = pd.DataFrame(
        {
            "y": pd.array([True, False, None, True], dtype="boolean"),
            "n": pd.array([1, None, 3, 4], dtype="Int64"),
            "c": pd.Categorical(["u", "v", "w", None]),
            "band": pd.cut([1, 2, 3, 4], [0, 2, 4]),
            7: [1, "a", None, "b"],
        },
        index=["d", "d", "b", "a"],
    )
    before = frame.copy(deep=True)
    dataset = read(frame)
    pd.testing.assert_frame_equal(frame, before)
    assert dataset.y_true.tolist() == [1, 0, 1]
    assert dataset.features.n.fillna(-1).tolist() == [1, -1, 4]
    assert dataset.features.c.cat.categories.tolist() == ["u", "v"]
    assert dataset.features.band.tolist() == ["(0, 2]", "(0, 2]", "(2, 4]"]
    assert dataset.features["7"].tolist() == ["1", "a", "b"]


def test_a_dataframes_hash_follows_its_values(read, scored):
    tables = (scored, scored.set_axis(scored.index + 5), scored.assign(s=scored.s / 2))
    first, moved, changed = (read(table, scores="s").summary.sources[0].sha256 for table in tables)
    assert first == moved != changed


@pytest.mark.parametrize(
    "content",
    [
        "y,s,age\n0,0.1,50\n1,61\n0,0.2,40\n",
        "id,y,s,age\na,0,0.1,50\nb,1,61\nc,0,0.2,40\n",
        "y,s,age\n0,0.1,50\n1,61\n",
        "s,y,ward\n0.1,0,North\n0.9,North\n0.2,1,South\n",
    ],
)
def test_a_short_row_that_may_have_lost_a_cell_in_its_middle_is_named(refusal, content):
    assert re.search("data row 2 has . cells.* cannot be told", refusal(content, scores="s"))


@pytest.mark.parametrize(
    "content",
    [
        "y,s,note\n0,0.1,a\n1,0.9\n0,0.2,b\n",
        "y,s,ward,age,mass\n0,0.1,A,50,70\n1,0.9,B,61\n0,0.2,B,40,80\n",
        "y,s,age\n0,0.1,50\n1,0.9,61\n0,0.2,40\nTotal,1.2\n",
        "a,y,s\n50,0,0.1\n61,1,0.9\n40,0,0.2\nTotal,1\n,,\n",
        "y,s,age\n0,0.1,50\n1,0.9\n0,0.2,40\n",
        "s,a,y\n0.1,3.5,0\n0.5,7.25\n0.9,1.5,1\n0.2,2,0\n",
        "y,s,user_id,note\n0,0.1,U1,late\n1,0.9,U2\n0,0.2,U3,paid twice\n",
        "y,s,rival\n0,0.1\n1,0.9\n0,0.2\n,0.5,0.1\n,0.4,0.9\n",
    ],
)
def test_a_short_row_is_read_where_no_needed_cell_can_have_moved(read, content):
    assert read(content, scores="s").given[0].test.scores.tolist() == [0.1, 0.9, 0.2]


def test_a_nul_byte_is_located(refusal):
    assert "line 3 holds a NUL byte" in refusal(b"y,s\n0,0.1\n1,0.\x009\n", scores="s")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"y": 1, "s": 0.5}\n\n{"y": 0, "s"\n', "line 3 is not a JSON object"),
        (b"", "is empty"),
        (b'[{"y": 1, "s": 0.5}]', "one object per line"),
    ],
)
def test_json_that_is_no_table_gets_a_fix(content, message, refusal):
    assert message in refusal(content, name="t.json", scores="s")


@pytest.mark.parametrize(("suffix", "codec"), [("zst", "zstd"), ("lz4", "lz4")])
def test_newer_compression(suffix, codec, read, scored, assert_scored):
    content = pa.compress(csv(scored).encode(), codec, asbytes=True)
    assert_scored(read(content, name=f"t.csv.{suffix}", scores="s"))


def test_an_opendocument_sheet(read, tmp_path):
    rows = "".join(
        "<table:table-row>"
        + "".join(
            f'<table:table-cell office:value-type="string" office:string-value="{cell}"/>'
            if isinstance(cell, str)
            else f'<table:table-cell office:value-type="float" office:value="{cell}"/>'
            for cell in row
        )
        + "</table:table-row>"
        for row in [("y", "s"), (0, 0.25), (1, 0.75)]
    )
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="A">{rows}</table:table>')
    assert read(tmp_path / "t.ods", scores="s").given[0].test.scores.tolist() == [0.25, 0.75]


@pytest.mark.parametrize("damage", ["contents", "encryption"])
def test_a_zip_that_cannot_be_unpacked_is_named(damage, refusal, scored):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("t.csv", csv(scored))
    content = bytearray(packed.getvalue())
    first_block, flags = content.index(b"t.csv") + 5, content.rindex(b"PK\x01\x02") + 8
    content[first_block if damage == "contents" else flags] |= 0b111
    assert "t.zip" in refusal(bytes(content), name="t.zip", scores="s")


def test_json_lines_may_change_a_fields_type(read):
    lines = (
        '\ufeff{"y": 1, "s": 0.5, "who": 9007199254740993, "extra": [1]}\n'
        '{"y": "1", "s": "0.25", "who": 9007199254740992, "extra": "none"}\n\n'
        '{"y": 0.0, "s": 1e-7, "who": "9007199254740993"}\n'
        '{"y": null, "s": 1, "who": null}\n'
    )
    dataset = read(lines, name="t.jsonl", scores="s", group="who")
    assert dataset.y_true.tolist() == [1, 1, 0]
    assert dataset.given[0].test.scores.tolist() == [0.5, 0.25, 1e-7]
    assert dataset.entity.tolist() == [1, 0, 1]


@pytest.mark.parametrize("first", [2**53, 10**25])
def test_long_decimal_ids_stay_distinct(first, read, scored):
    table = scored.assign(who=[Decimal(first + row // 2) for row in range(40)])
    assert read(table, scores="s", group="who").summary.entities == 20


def test_a_time_among_dates_keeps_its_hour(read):
    seen = [date(2024, 1, 1), datetime(2024, 1, 1, 5)]
    table = pd.DataFrame({"y": [0, 1], "s": [0.1, 0.9], "seen": seen})
    assert read(table, scores="s", time="seen").summary.period.end == "2024-01-01T05:00:00"


def test_a_number_among_dates_is_not_a_day_since_1970(refusal):
    table = pd.DataFrame({"y": [0, 1] * 5, "s": 0.5, "seen": [date(2024, 1, 1)] * 9 + [45_000]})
    assert '"45000" is not a date' in refusal(table, scores="s", time="seen")


@pytest.mark.parametrize("first", [2**63 - 10, 2**63, 2**64, -(2**63) - 30])
def test_long_json_integers_stay_distinct(first, read):
    lines = "".join(f'{{"y": {n % 2}, "s": 0.5, "who": {first + n // 2}}}\n' for n in range(40))
    assert read(lines, name="t.jsonl", scores="s", group="who").summary.entities == 20


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
@pytest.mark.parametrize("in_place", [False, True])
def test_a_file_that_changes_while_it_is_read_is_refused(
    suffix, in_place, refusal, scored, tmp_path, monkeypatch
):
    old, new = tmp_path / f"old.{suffix}", tmp_path / f"new.{suffix}"
    for path, table in ((old, scored), (new, scored.assign(y=1 - scored.y))):
        getattr(table, f"to_{suffix}".replace("xlsx", "excel"))(path, index=False)
    os.utime(old, (0, 0))
    digest = hashlib.file_digest

    def digest_then_change(file, algorithm):
        found = digest(file, algorithm)
        if in_place:
            old.write_bytes(new.read_bytes())
        else:
            new.replace(old)
        return found

    monkeypatch.setattr(hashlib, "file_digest", digest_then_change)
    assert f"{old.name} changed while it was being read" in refusal(old, scores="s")
