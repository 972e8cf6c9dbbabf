import csv
import io
import tracemalloc
from random import Random

import openpyxl
import pytest

from iclbook.errors import InputError
from iclbook.spreadsheets import as_csv, open_table, plain, read_table


def familiar(cell):
    return plain(cell) in {"text", "label"}


def read(tmp_path, content, name="table.csv", **options):
    (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path, familiar, **options)


def cells(table):
    return [table.header.cells, *(row.cells for row in table.rows)]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        sheet["A3"].number_format = "000000"
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("header", [["Text", "Label"], ["review", "stars"]])
def test_any_text_comes_back_as_written(tmp_path, delimiter, encoding, header):
    random = Random(0)
    pieces = ["é", "word", ",", ";", "|", "\t", '"', '" ,', "\n", "\r\n", " ", "猫"]
    rows = [header, *(["x" + "".join(random.choices(pieces, k=6)), random.choice("ab")] for _ in range(50))]
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([["A title"], [], *rows])
    table = read(tmp_path, text.getvalue().encode(encoding))
    assert cells(table) == rows
    assert (table.header.line, [row.cells for row in table.above]) == (3, [["A title"]])


def test_a_stray_quotation_mark_swallows_no_rows(tmp_path):
    with pytest.raises(InputError, match=r"line 2 .* stray quotation mark"):
        read(tmp_path, 'text,label\n"open,a\nnext,b\n')
    assert cells(read(tmp_path, 'text\tlabel\n"open\ta\nnext\tb\n'))[1:] == [['"open', "a"], ["next", "b"]]


def test_a_workbook_reads_as_it_shows(tmp_path):
    data = workbook(notes=[["Read me"]], data=[["Text", "Label"], ["two\nlines", 1.0], [123, None, 0.5]])
    assert cells(read(tmp_path, data, "t.xlsx"))[1:] == [["two\nlines", "1"], ["000123", "", "0.5"]]


@pytest.mark.parametrize(
    ("content", "name", "options", "message"),
    [
        (workbook(a=[["text"]], b=[["text"]]), "t.xlsx", {}, "'a', 'b' all hold tables"),
        (b"text,label", "t.xlsx", {}, "not a whole .xlsx"),
        ("é".encode("cp1252"), "t.csv", {"encoding": "utf-8"}, "--encoding"),
        ("é".encode("cp1252"), "t.csv", {}, "not utf-8 text: save it as 'CSV UTF-8'$"),
        (" \n,\n", "t.csv", {}, "empty"),
        ("a\nb\nc\n", "t.csv", {"max_rows": 2}, "limit of 2 rows"),
    ],
    ids=range(6),
)
def test_refusals_name_the_cause(tmp_path, content, name, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, name, **options)


def test_no_text_is_written_as_a_formula():
    assert as_csv([["=1+1", " @a", "-2+3", "-", -2]], marked=False) == "'=1+1,' @a,'-2+3,-,-2\r\n"


def test_an_open_table_holds_no_rows_and_takes_long_cells(tmp_path):
    (path := tmp_path / "t.csv").write_text(
        "text,label\n" + f'"{"x" * 200_000}",a\n' * 3 + "y,b\n" * 50_000, "utf-8"
    )
    tracemalloc.start()
    with open_table(path, familiar) as table:
        assert sum(len(row.cells[0]) for row in table.rows) == 650_000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6_000_000
