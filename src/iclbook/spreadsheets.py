"""Reading a table as people save it, and writing one in which no text can act as a formula."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from iclbook.errors import InputError

MAX_BYTES = 20_000_000
MAX_ROWS = 1_000_000
MAX_TITLE_ROWS = 30
MAX_CELL = 10_000_000
"""The most characters in a cell of text."""
MAX_UNPACKED = 1_000_000_000
"""The most bytes in a workbook, once it is unpacked."""

_DELIMITERS = ",;\t|"
_FORMULA = re.compile(r"\s*([=+@]|-.)", re.DOTALL)
_GIVE_ENCODING = (
    ", or give its --encoding (Excel uses cp1252 in Western Europe and the Americas, and cp932 in Japan)"
)
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
"""How a true .xls file opens. Blackboard gives that ending to text."""


class Row(NamedTuple):
    line: int
    """Where it starts in the file, counting from 1."""
    cells: list[str]


class Table(NamedTuple):
    """The rows that are not blank. They may differ in length."""

    above: list[Row]
    header: Row
    rows: Iterable[Row]
    familiar: int
    """How many of the header's cells the caller knew. If none, it is just the first row of full width."""
    delimiter: str = ","

    def fitted(self, row: Row) -> Row:
        """A row with one cell under each heading."""
        width = len(self.header.cells)
        if any(cell.strip() for cell in row.cells[width:]):
            raise InputError(
                f"line {row.line} has more cells than the header: put quotes round a cell that holds "
                'the separator, as in "Last, First"'
            )
        return Row(row.line, (row.cells + [""] * width)[:width])


Familiar = Callable[[str], bool]


def plain(heading: str) -> str:
    """A heading without its case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).replace("#", "no")).casefold()


@contextmanager
def open_table(path: Path, familiar: Familiar, *, encoding: str | None = None) -> Iterator[Table]:
    """The table in an .xlsx workbook, or in text separated by commas, semicolons, tabs or bars.

    Its rows can be read once, and are not held. Cells come back as written, less the spaces after a
    separator. An error's message leaves out the path.

    Args:
        familiar: whether a cell is a heading that the caller knows. The early row with most is the header.
        encoding: of text that has no byte order mark, where the user can give one. Otherwise UTF-8.
    """
    if path.suffix.lower() in {".xlsx", ".xlsm"}:
        with closing(_workbook(path)) as book:
            yield _only_table(book, familiar)
    else:
        with _text(path, encoding) as lines:
            delimiter = max(_DELIMITERS, key=lambda mark: _promise(_early(lines(), mark), familiar))
            yield _table(_checked_rows(lines, delimiter), familiar)._replace(delimiter=delimiter)


def read_table(
    path: Path, familiar: Familiar, *, encoding: str | None = None, max_rows: int = MAX_ROWS
) -> Table:
    """As `open_table`, with the rows in a list."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"the file is over the limit of {MAX_BYTES // 10**6} MB")
    with open_table(path, familiar, encoding=encoding) as table:
        rows = list(islice(table.rows, max_rows))
    if len(rows) == max_rows:
        raise InputError(f"the file is over the limit of {max_rows:,} rows")
    return table._replace(rows=rows)


def as_csv(
    rows: Iterable[Iterable[object]], *, marked: bool = True, delimiter: str = ",", trusted: bool = False
) -> str:
    """CSV that is safe to open in a spreadsheet.

    Args:
        marked: open with the byte order mark that tells Excel it is UTF-8.
        trusted: leave formulas alone, since they are the reader's own.
    """
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows if trusted else (map(inert, row) for row in rows))
    return "\N{BYTE ORDER MARK}" * marked + text.getvalue()


def inert(cell: object) -> object:
    """A cell that cannot be taken for a formula. A lone dash is none."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _table(rows: Iterator[Row], familiar: Familiar) -> Table:
    if not (early := list(islice(rows, MAX_TITLE_ROWS + 1))):
        raise InputError("the file is empty")
    known, (width, _) = [_known(row, familiar) for row in early], _usual_width(early)
    place = max(range(len(early)), key=lambda n: (known[n], _width(early[n]) >= width))
    return Table(early[:place], early[place], chain(early[place + 1 :], rows), known[place])


def _known(row: Row, familiar: Familiar) -> int:
    return sum(map(familiar, row.cells))


def _promise(early: list[Row], familiar: Familiar) -> tuple[int, bool, float]:
    """How like a table some rows look: their most familiar headings, then how many agree in width."""
    width, agreeing = _usual_width(early)
    return max((_known(row, familiar) for row in early), default=0), width > 1, agreeing / max(len(early), 1)


def _width(row: Row) -> int:
    return max(place for place, cell in enumerate(row.cells, 1) if cell.strip())


def _usual_width(rows: list[Row]) -> tuple[int, int]:
    """The commonest width, and how many rows have it."""
    return max(Counter(map(_width, rows)).items(), key=lambda found: found[::-1], default=(0, 0))


@contextmanager
def _text(path: Path, encoding: str | None) -> Iterator[Callable[[], TextIO]]:
    """A way to read the file's lines from the start."""
    from bs4.dammit import EncodingDetector  # Slow to import, and a browser's Python lacks it.

    def lines() -> TextIO:
        file.seek(len(opening) - len(rest))
        return file

    with path.open("rb") as raw:
        opening = raw.read(4)
        if opening == _OLD_WORKBOOK or path.suffix.lower() in {".ods", ".numbers"}:
            raise InputError("this kind of workbook cannot be read: save it as .xlsx or 'CSV UTF-8'")
        rest, marked = EncodingDetector.strip_byte_order_mark(opening)
        try:
            file = io.TextIOWrapper(raw, marked or encoding or "utf-8", newline="")
        except LookupError:
            raise InputError(f"there is no text encoding called {encoding!r}") from None
        try:
            yield lines
        except UnicodeError:
            advice = f"save it as 'CSV UTF-8'{_GIVE_ENCODING if encoding else ''}"
            raise InputError(f"this is not {file.encoding} text: {advice}") from None


def _early(lines: Iterable[str], delimiter: str) -> list[Row]:
    rows: list[Row] = []
    with suppress(InputError):  # The wrong delimiter may make nonsense of the quotation marks.
        rows.extend(islice(_rows(lines, delimiter), MAX_TITLE_ROWS + 1))
    return rows


def _checked_rows(lines: Callable[[], TextIO], delimiter: str) -> Iterator[Row]:
    """A stray quotation mark would swallow rows. A space after a closing one is harmless."""
    loose = re.compile(rf'" +(?=[{delimiter}\r\n]|$)')
    snug = (loose.sub('"', line) if '" ' in line else line for line in lines())
    try:
        for _ in _rows(snug, delimiter, strict=True):
            pass
    except InputError:
        if delimiter != "\t":
            raise
        return _rows(lines(), delimiter, quoting=csv.QUOTE_NONE)  # Tab-separated text need not quote.
    return _rows(lines(), delimiter)


def _rows(lines: Iterable[str], delimiter: str, **dialect: Any) -> Iterator[Row]:
    csv.field_size_limit(max(MAX_CELL, csv.field_size_limit()))
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, **dialect), 1
    try:
        for cells in reader:
            if "".join(cells).strip() and (len(cells) > 1 or cells[0].strip(f" {_DELIMITERS}")):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line} is not CSV: look for a stray quotation mark ({error})") from None


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, SyntaxError) as error:
        raise InputError(f"this is not a whole .xlsx workbook, or it has a password ({error})") from None


def _workbook(path: Path) -> Any:
    import openpyxl  # Slow to import, and only workbooks need it.

    with _unpacking(), zipfile.ZipFile(path) as archive:
        size = sum(part.file_size for part in archive.infolist())
    if size > MAX_UNPACKED:
        raise InputError(f"the workbook unpacks to over the limit of {MAX_UNPACKED // 10**9} GB")
    with _unpacking(), warnings.catch_warnings(action="ignore"):  # They are about styles.
        return openpyxl.load_workbook(path, read_only=True, data_only=True)


def _only_table(book: Any, familiar: Familiar) -> Table:
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    tables = {
        sheet.title: _table(_sheet_rows(sheet), familiar) for sheet in sheets if any(_sheet_rows(sheet))
    }
    likely = [name for name, table in tables.items() if table.familiar] or list(tables)
    if len(likely) > 1:
        raise InputError(f"the sheets {', '.join(map(repr, likely))} all hold tables: save one by itself")
    return tables[likely[0]] if likely else _table(iter(()), familiar)


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs state the wrong ones.
    with _unpacking():
        for line, cells in enumerate(sheet.iter_rows(), 1):
            if "".join(shown := list(map(_shown, cells))).strip():
                yield Row(line, shown)


def _shown(cell: Any) -> str:
    """A whole number keeps the leading zeros that its format shows, as in 000123."""
    if type(value := cell.value) in (int, float) and value == int(value) and abs(value) < 1e15:
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return "" if value is None else str(value)
