"""Which rows are the header, which are data, and what a workbook's cells cover."""

import zipfile

import openpyxl
import pandas as pd
import pytest


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("1,1\n0,0\n0,1\n1,0\n", {"target": "0", "prediction": "1"}),
        ("0,1\n0,0\n0,1\n1,1\n", {"target": "0", "prediction": "1"}),
        ("0,1\n0,0\n0,0\n", {"target": "0", "prediction": "1"}),
        ("1,0.93\n0,0.21\n1,0.77\n", {"target": "0", "scores": "1"}),
        ("1,0.93\n0,1\n1,0.77\n0,0.2\n", {"target": "0", "scores": "1"}),
        ("0,5.1,red,\n1,4.9,blue,2\n0,4.7,green,3\n", {"target": "0"}),
        ("yes,no\nyes,yes\nno,no\n", {"target": "yes", "prediction": "no"}),
        ("1,0.93\n0,0.21\n1,0.77\n", {"target": "label", "scores": "score"}),
    ],
)
def test_a_header_that_could_be_data_is_refused(content, options, refusal):
    assert "no header" in refusal(content, **options)


@pytest.mark.parametrize(
    "content",
    [
        "0,1,2\n0,1,0.7\n0,0,0.1\n0,1,0.6\n1,1,0.9\n",
        "0,1,2\n0,1,1\n0,0,0\n0,1,0\n1,1,1\n",
        ",0,1\n0,0,1\n1,0,0\n2,0,1\n3,1,1\n",
        "0,1,age\n0,1,50\n0,0,41\n0,1,33\n1,1,60\n",
    ],
)
def test_numbers_may_name_columns_and_rows_like_them_are_kept(content, read):
    assert read(content, target="0", prediction="1").y_true.tolist() == [0, 0, 0, 1]


def test_years_may_name_columns(read):
    dataset = read("2020,2021\n0.3,1\n0.5,0\n0.9,1\n", target="2021", scores="2020")
    assert dataset.y_true.tolist() == [1, 0, 1]


def test_pandas_header_above_labels_and_scores(read, scored, assert_scored):
    assert_scored(read(scored.to_csv(index=False, header=["0", "1"]), target="0", scores="1"))


@pytest.mark.parametrize(
    ("declared", "rows"),
    [
        ("discrete\tdiscrete\tcontinuous\nclass\tmeta\t\n", 2),
        ("d\td\tc\nclass\t\t\n", 2),
        ("no yes\tno yes\tc\nc\tm\tm\n", 2),
        ("d\tstring\tc\n\t\tmeta\n", 2),
        ("d\td\tc\n\t\t\n", 1),
    ],
)
def test_oranges_types_and_roles_are_counted_and_left_out(declared, rows, read):
    content = f"y\tp\tx\n{declared}yes\tyes\t1\nno\tyes\t2\nno\tno\t3\nyes\tno\t4\n"
    dataset = read(content, name="t.tab", prediction="p")
    assert dataset.y_true.tolist() == [1, 0, 0, 1]
    assert [(one.kind, one.rows) for one in dataset.summary.exclusions] == [("not_data", rows)]


def test_classes_may_be_spelt_like_oranges_types(read):
    assert read("y,p\nd,c\nc,c\nd,d\nc,d\nb,c\n", prediction="p").summary.rows_used == 5


@pytest.mark.parametrize("word", ["average", "Total"])
def test_a_last_row_with_a_valid_label_is_kept(word, read):
    content = f"size,y,s\nsmall,0,0.1\nlarge,1,0.8\nsmall,0,0.3\nlarge,1,0.7\n{word},1,0.9\n"
    assert read(content, scores="s").summary.rows_used == 5


def test_a_row_of_averages_is_left_out(read):
    content = "size,y,s\nsmall,0,0.1\nlarge,1,0.8\nsmall,0,0.3\nlarge,1,0.8\naverage,0.5,0.5\n"
    assert read(content, scores="s").summary.rows_used == 4


def test_quotes_after_a_space_are_no_part_of_the_value(read):
    content = '"y", "s", "x"\n1, "0.9", "north"\n0, 0.1, "a, b"\n1, 0.8, "5"" pipe"\n0, 0.2, ""\n'
    dataset = read(content, scores="s", features="x")
    assert dataset.given[0].test.scores.tolist() == [0.9, 0.1, 0.8, 0.2]
    assert dataset.features.x[:3].tolist() == ["north", "a, b", '5" pipe']
    assert dataset.features.x.isna().tolist() == [False, False, False, True]


@pytest.fixture
def workbook(tmp_path):
    def workbook(rows, merged):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return workbook


def test_a_merged_index_has_its_value_in_every_row(read, scored, tmp_path):
    regions = ["east"] * 15 + ["west"] * 25
    table = scored.assign(region=regions, row=range(40)).set_index(["region", "row"])
    table.to_excel(tmp_path / "t.xlsx", startrow=2, startcol=1)
    assert (
        read(tmp_path / "t.xlsx", scores="s", slices="region").slices["region"].tolist() == regions
    )


@pytest.mark.parametrize("merged", [["A1:A2", "B1:C1"], ["B1:C1"]])
def test_a_header_of_two_rows(merged, read, workbook):
    book = workbook([["y", "Model"], [None, "s", "p"], [0, 0.25, 0], [1, 0.75, 1]], merged)
    assert read(book, scores="s").given[0].test.scores.tolist() == [0.25, 0.75]
    assert read(book).features.to_dict("list")["s"] == [0.25, 0.75]


def test_columns_with_two_levels_as_pandas_writes_them(read, tmp_path):
    columns = {("y", ""): [0, 1], ("old", "s"): 0.5, ("old", "p"): 1, ("new", "s"): [0.25, 0.75]}
    pd.DataFrame(columns).to_excel(tmp_path / "t.xlsx")
    assert read(tmp_path / "t.xlsx", scores="new s").given[0].test.scores.tolist() == [0.25, 0.75]


def test_merged_titles_totals_and_footnotes_stay_out(read, workbook):
    cases = [["a", "n", 0, 0.25], ["b", "n", 1, 0.75], ["c", "s", 1, 0.5]]
    rows = [["March"], ["id", "x", "y", "s"], *cases, ["Total", None, 2, 1.5], ["Source: export"]]
    dataset = read(workbook(rows, ["A1:D1", "A6:B6", "A7:D7"]), scores="s", slices="x")
    assert dataset.y_true.tolist() == [0, 1, 1]
    assert [(one.kind, one.rows) for one in dataset.summary.exclusions] == [("not_data", 2)]


def test_merged_rows_in_an_opendocument_sheet_are_refused(refusal, tmp_path):
    cell = 'table:number-rows-spanned="2" office:value-type="string" office:string-value="y"'
    row = f"<table:table-row><table:table-cell {cell}/></table:table-row>"
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="A">{row}</table:table>')
    assert "merged" in refusal(tmp_path / "t.ods")


def test_a_workbook_needs_a_header_too(refusal, workbook):
    book = workbook([[1, 1], [0, 1], [0, 0], [1, 0]], [])
    assert "no header" in refusal(book, target="0", prediction="1")


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_by_name(state, read, tmp_path):
    book = openpyxl.Workbook()
    for sheet, score in ((book.active, 0.25), (book.create_sheet("current"), 0.75)):
        for row in (["y", "s"], [0, 0.5], [1, score]):
            sheet.append(row)
    book["Sheet"].sheet_state, book.active = state, 1
    book.save(tmp_path / "t.xlsx")
    assert read(tmp_path / "t.xlsx", scores="s").given[0].test.scores[1] == 0.75
    assert read(tmp_path / "t.xlsx", scores="s", sheet="Sheet").given[0].test.scores[1] == 0.25
