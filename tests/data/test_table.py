import csv
import datetime
import math

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grammarkit import DataError, Error, Notice, SettingsError
from grammarkit.data import cells
from grammarkit.data.datasets import load_dataset
from grammarkit.data.table import read_table

ROWS = [[1.5, 1200.25, -3], [2.5, 980.5, 4], [4.25, 15000.75, 7], [8.5, 20.5, -1]]
CLEAN = "a,b,y\n1.5,1200.25,-3\n2.5,980.5,4\n4.25,15000.75,7\n8.5,20.5,-1\n"
BODY = CLEAN.partition("\n")[2]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def read(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


SAME = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": "  " + CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "decimal commas": GERMAN,
    "decimal commas and blanks": GERMAN.replace(";", " "),
    "thousands points": GERMAN.replace("1200", "1.200").replace("15000", "15.000"),
    "thousands spaces": GERMAN.replace("1200", "1\u202f200"),
    "thousands commas": CLEAN.replace("1200.25", '"1,200.25"'),
    "separator line": "sep=;\n" + GERMAN,
    "title": "Sales, by month\n\n" + CLEAN,
    "padded title": "Sales,,\nRows,4,\n,,\n" + CLEAN,
    "title as wide as the table": "Sales,by,month\n\n" + CLEAN,
    "title with a stray quote": 'Pipes of 12" bore\n' + CLEAN,
    "comments": "# made on Monday\n" * 80 + CLEAN,
    "long preamble": "".join(f"setting {i} is on\n" for i in range(3)) + CLEAN,
    "header in a comment": "# " + CLEAN.replace(",", " "),
    "group names": "In,,Out\n" + CLEAN,
    "blank rows": CLEAN.replace("\n2.5", "\n\n,,\n  \n2.5") + "\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in rows": "a,b,y\n" + BODY.replace("\n", ",\n"),
    "offset": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "spaces": CLEAN.replace(",", " , "),
    "accountant's minus": CLEAN.replace("-3", "(3)").replace("-1", "\N{MINUS SIGN}1"),
    "units": "a,b,y\n" + "".join(f"{a} kg,${b},{y} °C\n" for a, b, y in ROWS),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SAME)
def test_reads_like_a_clean_file(read, name):
    table = read(SAME[name])
    assert list(table.columns) == ["a", "b", "y"]
    assert table.to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (CLEAN.replace("y\n", "y\nkg,m,s\n"), r"\(no numbers\): row 2; .* --skip 1"),
        (CLEAN + "Total,17202,7\n", r"\(totals or statistics of other rows\): row 6"),
        (CLEAN + ",17202,7\n", "totals.*row 6"),
        (CLEAN + "Total,17202,7\nAverage,4300.5,1.75\n", "totals.*rows 6, 7"),
        (CLEAN.replace("y\n", "y\nGrand total,17202,7\n"), "totals.*row 2"),
        (
            CLEAN.replace("\n4.25", "\nSubtotal,2180.75,1\n4.25") + "Subtotal,15021.25,6\n",
            "totals.*rows 4, 7",
        ),
        (CLEAN + "\nSource: a survey\nIn metres,,\n", "text below the table.*rows 7, 8"),
        (GERMAN + ";;\nQuelle: Amt;;\n", "text below the table.*row 7"),
        (CLEAN.replace("\n4.25", "\na,b,y\n4.25"), "the header again.*row 4"),
        (CLEAN + "\nMin,20.5,-3\nMax,15000.75,7\n", "statistics.*rows 7, 8"),
        (CLEAN.replace("y\n", "y\n# 1,2,3\n"), "comments.*1 line"),
        (CLEAN.replace("\n2.5", "\n# checked, twice, by, hand\n2.5"), "comments.*1 line"),
    ],
)
def test_rows_that_are_not_data_are_left_out_with_a_note(read, content, note):
    with pytest.warns(Notice, match=note):
        assert read(content).to_numpy().tolist() == ROWS


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "content",
    [
        "n,b,y\nA,1,3\nB,1,5\nC,1,8\nD,3,9\n",
        "brand,b,y\nEsso,1,3\nTotal,2,5\nShell,4,8\nTotal,9,9\n",
        "grade,b,y\nPoor,1,3\nAverage,2,5\nGood,3,7\nAverage,2,5\n",
        "name,b,y\nAnn,1,3\nBob,2,5\nEve,3,7\nMax,3,4\n",
        "dose,b,y\nmin,1,3\nmax,2,5\nmid,2,4\nmin,1,3\n",
        "town,b,y\nYork,1,3\nBath,2,5\nBath,3,7\nYork,,\n",
    ],
)
def test_data_that_looks_like_a_total_or_a_footnote_stays(read, content):
    assert len(read(content)) == 4


@pytest.mark.parametrize(
    "block", ["Median,3,2,5", "\nAverage,3,2.6,5.6\nMin:,1,1,3\nMAX,5,5,9\nSt. dev.,1.4,1.4,2.2"]
)
def test_statistics_below_named_rows_are_not_data(read, block):
    rows = "name,a,b,y\nAl,1,2,3\nBo,2,3,4\nCy,3,5,5\nDi,4,1,7\nEd,5,2,9\n"
    with pytest.warns(Notice, match="statistics of other rows"):
        assert read(rows + block)["y"].tolist() == [3, 4, 5, 7, 9]


def test_titles_are_skipped_with_a_note(read, caplog):
    with caplog.at_level("INFO", "grammarkit"):
        read("Sales\nby month\n" + CLEAN)
    assert "skipped: rows 1, 2" in caplog.text


def test_commas_in_names_do_not_decide_the_separator(read):
    table = read("Area, m2;Price, EUR\n1,5;2,5\n2,5;3,5\n3,5;4,5\n")
    assert table["Price, EUR"].tolist() == [2.5, 3.5, 4.5]


def test_the_decimal_mark_may_show_late(read):
    assert read("a;y\n" + "1;2\n" * 400 + "1.500;2,5\n").iloc[-1].tolist() == [1500, 2.5]


def test_a_slip_does_not_lose_the_decimal_mark(read):
    assert read("a;y\n1,500;0,5\nsoon;\n2,250;1\n")["a"].tolist() == ["1.5", "soon", "2.25"]


def test_amounts_are_what_the_workbook_holds():
    assert cells.numbers(["5%", "0.7 %", "0"]) == [0.05, 0.007, 0]
    assert cells.numbers(["$1,200.50", "$ -", "$(7.00)", "($8)"]) == [1200.5, 0, -7, -8]


def test_without_a_header_columns_are_positions(read):
    for content in BODY, "A title\n" + BODY:
        table = read(content)
        assert (list(table.columns), table.to_numpy().tolist()) == ([0, 1, 2], ROWS)
    assert len(read("0,1,2\n3,4,5\n6,7,8\n")) == 3
    assert len(read("about 2,1\n3,4\n5,6\n7,8\n")) == 4
    assert len(read("?,?,1\n" + BODY)) == len(read("about 2,1.5,1\n" + BODY)) == 5


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("0,1,2", ["0", "1", "2"]),
        ("2019,2020,2021", ["2019", "2020", "2021"]),
        ("2019,2020,y", ["2019", "2020", "y"]),
        (",a,a", ["column 0", "a", "a (2)"]),
        ("10m,20m,50m", ["10m", "20m", "50m"]),
        ("#,Größe (m²),y", ["#", "Größe (m²)", "y"]),
    ],
)
def test_odd_headers(read, header, names):
    assert list(read(f"{header}\n{BODY}").columns) == names


def test_aligned_names_may_have_spaces(read):
    table = read("floor area   age   sale price\n" + BODY.replace(",", "   "))
    assert list(table.columns) == ["floor area", "age", "sale price"]


def test_options_settle_what_the_file_does_not(read):
    assert list(read("7,8,9\n" + BODY, header=True).columns) == ["7", "8", "9"]
    assert read("a;y\n1,250;1\n2,500;2\n", decimal=",")["a"].tolist() == [1.25, 2.5]
    assert read("a;y\n1.250;1\n2.500;2\n", decimal=",")["a"].tolist() == [1250, 2500]
    below = read("Sales,by,month\n" * 400 + CLEAN, skip=400)
    assert (list(below.columns), below.index[0]) == (["a", "b", "y"], 402)
    assert read("a:y\n1:2\n3:4\n", separator=":").shape == (2, 2)
    for content in "a,y\n-999,1\n2,2\n", "a y\n-999 1\n2 2\n":
        assert read(content, missing=["-999"])["a"].isna().tolist() == [True, False]
    with pytest.raises(SettingsError):
        read(CLEAN, separator=";;")


def test_a_row_of_markers_is_still_a_row(read):
    table = read("a,y\n1,2\nNA,?\n\n3,#DIV/0!\n4,5\n")
    assert table.index.tolist() == [2, 3, 5, 6]
    assert table.isna().sum().tolist() == [1, 2]


def test_as_text_keeps_cells_as_written(read):
    table = read('genome,phenotype\n"[1, 02]","a\n# b"\n007,NA\n1,\n', as_text=True, header=True)
    assert table.to_numpy().tolist() == [["[1, 02]", "a\n# b"], ["007", "NA"], ["1", ""]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no table"),
        ("a,b,y\n", "no rows below the header"),
        ("a;y\n1,250;1\n2,500;2\n", "'1,250' in row 2, column 'a', .* --decimal"),
        ("a;y\n1.250;1\n2.500;2\n", "'1.250' in row 2 .* --decimal"),
        ("x\n1,5\n2,5\n", "'1,5' in row 2 may be one number or two"),
        (CLEAN + "1,2,3,4\n", "row 6 has 4 cells and the table has 3"),
        (CLEAN + BODY * 30 + "1,2,3,4\n", "row 126 has 4 cells and the table has 3"),
        (CLEAN.replace(",", " ") + "1 2\n", "row 6 has 2 cells and the table has 3"),
        (CLEAN + "1,2\n" + BODY, "row 6 has 2 cells and the table has 3"),
        ('n,y\n"big,1\nsmall,2\n"x,3\nfoo,4\n', "quote in row 2"),
        ("a\ty\n1.250\t1\n980\t2\n", "'1.250' in row 2 .* --decimal"),
        ("a;y\n" + "1;2\n" * 400 + "1.250;2\n", "'1.250' in row 402 .* --decimal"),
        ("a;y\n1,5;2\n1.5;3\n2,5;4\n", "'1,5' in row 2, .* other numbers have a decimal point"),
        (CLEAN + '1,"2,3\n', "quote in row 6"),
        (b"a\0b,c\n1,2\n", "not a text file"),
        (b"PK\x03\x04 and no more", "not a workbook"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(DataError, match=f"table.csv: .*{message}"):
        read(content)


def test_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["A cover sheet"])
    sheet = book.create_sheet("Data")
    for row in [["Title"], [], [None, "day", "a", "b", "y"]]:
        sheet.append(row)
    for row in ROWS:
        sheet.append([None, datetime.date(2024, 1, 2), *row])
    book.save(path := tmp_path / "book.xlsx")
    table = read_table(path)
    assert table.index.tolist() == [4, 5, 6, 7]
    assert table[["a", "b", "y"]].to_numpy().tolist() == ROWS
    with pytest.raises(DataError, match="no sheet 'Other'; it has Sheet, Data"):
        read_table(path, sheet="Other")


@given(
    st.lists(st.tuples(*[st.floats(allow_infinity=False)] * 2), min_size=2, max_size=8),
    st.sampled_from([(",", "."), ("\t", "."), (";", ","), ("\t", ","), (" ", ".")]),
)
def test_every_digit_survives(read, rows, style):
    frame = pd.DataFrame([(0.5, 0.25), (1.5, 2.5), *rows], columns=["a", "b"]).assign(y=1.5)
    table = read(frame.to_csv(index=False, sep=style[0], decimal=style[1], na_rep="NA"))
    np.testing.assert_array_equal(table.to_numpy(float), frame.to_numpy())


@settings(max_examples=200)
@pytest.mark.filterwarnings("ignore::grammarkit.Notice")
@given(st.lists(st.sampled_from([*'12.,,;\t \n\n\n"#a-?e$(', "NA", "1,5", "sep="])), st.booleans())
def test_any_text_gives_a_table_or_an_error(read, pieces, as_text):
    try:
        assert read("".join(pieces), as_text=as_text).size
    except Error as error:
        assert "table.csv" in str(error)


def test_mixed_units_are_not_compared():
    assert cells.numbers(["1 m", "2 m", "1 km"]) == [1, 2, None]
    assert math.isnan(cells.numbers(["n/a"])[0])


def test_files_as_their_owners_saved_them(reference):
    folder = reference / "data" / "as_saved"
    with (folder / "expected.tsv").open() as file:
        expected = list(csv.DictReader(file, delimiter="\t"))
    assert expected
    for each in expected:
        data = load_dataset(folder / each["file"], target=each["target"])
        assert data.X.shape == (int(each["rows"]), int(each["columns"]) - 1)
        assert data.y.mean() == pytest.approx(float(each["target_mean"]), abs=1e-6)
