import csv
import io
import json
import unicodedata

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irg_bench.errors import InputError
from irg_bench.io.tables import read_table

COLUMNS = {"file_name": ("image",), "category": ("label",), "rating": ()}
PLAIN = "file_name,category,rating\na.png,schéma,1.5\nb.png,photo,7\n"
ROWS = [("a.png", "schéma", 1.5), ("b.png", "photo", 7)]


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, name="table.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / name, COLUMNS, [["file_name"]])

    return write_and_read


def values(table):
    pairs = zip(table.rows, table.numbers("rating"), strict=True)
    return [(row.text("file_name"), row.text("category"), rating) for row, rating in pairs]


def workbook(*sheets, merge=None):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


RECORDS = [dict(zip(COLUMNS, row, strict=True)) for row in ROWS]
SAVED = {
    "plain": PLAIN,
    "bom": PLAIN.encode("utf-8-sig"),
    "utf-16": PLAIN.replace(",", "\t").encode("utf-16"),
    "crlf": PLAIN.replace("\n", "\r\n"),
    "old mac": PLAIN.replace("\n", "\r"),
    "decomposed accents": unicodedata.normalize("NFD", PLAIN),
    "german": PLAIN.replace(",", ";").replace("1.5", "1,5"),
    "quoted decimal comma": PLAIN.replace("1.5", '"1,5"'),
    "sep line": "sep=:\n" + PLAIN.replace(",", ":"),
    "headings as typed": PLAIN.replace("file_name,category", " File Name , LABEL\xa0"),
    "padded": PLAIN.replace(",", " , "),
    "empty rows": PLAIN.replace("\n", "\n,,\n\n"),
    "empty columns": PLAIN.replace("\n", ",,\n"),
    "title rows": 'My "best images,,\nMarch; 2026\n\n' + PLAIN,
    "joined files": PLAIN.replace("b.png", "\ufefffile_name,category,rating\nb.png"),
    "json lines": "\n\n".join(map(json.dumps, RECORDS)),
    "json array": json.dumps(RECORDS, indent=2),
    "xlsx": workbook([["Notes"]], [["My images"], [], list(COLUMNS), ROWS[0], [], ROWS[1]]),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, way):
    assert values(read(SAVED[way])) == ROWS


def test_windows_1252_is_read_with_a_notice(read):
    with pytest.warns(UserWarning, match="Windows-1252"):
        assert values(read(PLAIN.encode("cp1252"))) == ROWS


def test_a_misspelt_heading_gets_a_notice(read):
    with pytest.warns(UserWarning, match="'catagory'.*Did you mean 'category'"):
        read("file_name,catagory\na.png,x\n")


def test_a_merged_cell_applies_to_each_of_its_rows(read):
    rows = [["image", "label"], ["a.png", 2024], ["b.png"], ["c.png"]]
    table = read(workbook(rows, merge="B2:B3"), "table.xlsx")
    assert [row.text("category") for row in table.rows] == ["2024", "2024", ""]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "needs a header with: file_name. It is empty"),
        ("name,kind\na,b\n", "needs a header with: file_name. It begins 'name,kind'"),
        ("file_name\n", "no rows"),
        ("file_name,File name\na,b\n", "line 1: two columns are named 'file_name'"),
        ("Title\n" + PLAIN.replace("1.5", "1,5"), "line 3: '5' lies beyond the last column"),
        (PLAIN.replace("schéma", '"open'), "line 2: the quotes"),
        (PLAIN.replace("photo", "ph\0to"), "line 3 holds a NUL"),
        ('{"file_name": "a"}\n{"file_name": \n', "line 2: .* is not JSON"),
        ('{"file_name": "a"}\n7\n', "line 2: 7 is not a JSON object"),
        (workbook([["image"], ["a"]], [["image"], ["b"]]), "sheets Sheet1, Sheet2. Keep one"),
        (SAVED["xlsx"][:200], "not a whole xlsx"),
        (PLAIN.replace("1.5", "high"), "line 2: rating 'high' is not a number"),
        (PLAIN.replace("1.5", "1e999"), "line 2: rating '1e999' is not a number"),
        ('file_name,rating\n"a\nb",1\nc,"1,234"\n', "line 4: rating '1,234' could mean 1234"),
        ("file_name;rating\na;1.234\n", "line 2: rating '1.234' could mean 1234"),
        ("file_name;rating\na;2,5\nb;1.234\n", "line 3: rating '1.234' could mean 1234"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_what_is_unclear_is_refused_with_its_place(read, content, message):
    with pytest.raises(InputError, match=rf"table\.csv.*{message}"):
        values(read(content))


def test_other_numbers_of_the_column_settle_the_decimal_mark(read):
    assert read("file_name;rating\na;2,5\nb;1,234\nc;n/a\n").numbers("rating") == [2.5, 1.234, None]
    assert read("file_name,rating\na,1.234\nb,−2\n").numbers("rating") == [1.234, -2]


@pytest.mark.parametrize("count", ["1.000", "2.5", "-1"])
def test_a_count_is_a_whole_number_from_zero(read, count):
    assert read("file_name,rating\na,3.0\n").counts("rating") == [3]
    with pytest.raises(InputError, match=f"line 2: rating '{count}' is not a"):
        read(f"file_name,rating\na,{count}\n").counts("rating")


def test_paths_written_on_windows_find_their_files(read, tmp_path):
    (tmp_path / "Charts").mkdir()
    (tmp_path / "Charts" / "Bar.PNG").write_bytes(b"found")
    found, missing = read("file_name\n.\\charts\\bar.png\nCharts\n").rows
    assert found.path("file_name").read_bytes() == b"found"
    with pytest.raises(InputError, match="line 3: file_name 'Charts' is not a file"):
        missing.path("file_name")


def test_an_old_spreadsheet_is_refused_with_the_way_to_convert_it(read):
    with pytest.raises(InputError, match="as CSV or xlsx"):
        read(b"\xd0\xcf", "table.xls")


WORDS = st.text("ab é漢,;\t|\"'\n\\=", min_size=1).map(lambda text: f"x{text}x")


@given(
    st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_a_csv_writer_wrote_comes_back(tmp_path_factory, rows, separator, encoding):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("file_name", "category"), *rows])
    assert [row[:2] for row in values(read_table(path, COLUMNS, [["file_name"]]))] == rows


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.sampled_from([b"", b"file_name,rating\n", b'{"file_name":', b"[{"]), st.binary())
def test_any_bytes_give_rows_or_a_message(tmp_path_factory, start, rest):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(start + rest)
    try:
        assert values(read_table(path, COLUMNS, [["file_name"]]))
    except InputError as error:
        assert "any.csv" in str(error)
