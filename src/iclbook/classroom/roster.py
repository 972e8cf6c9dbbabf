"""Reading a class list: bare ids, a course system's export, or any sheet. No row goes unaccounted for."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from iclbook.classroom import headings
from iclbook.classroom.files import about
from iclbook.classroom.students import Layout, Student
from iclbook.classroom.systems import moodle, system_of
from iclbook.classroom.systems.base import Cells, System
from iclbook.errors import InputError
from iclbook.spreadsheets import Row, Table, read_table

MAX_STUDENTS = 10_000
MAX_CELL = 200
"""The most characters in an id or a name."""

_KNOWN = (*headings.IDENTIFYING, headings.FULL_NAME, *headings.NAME_PARTS)
_ADD_HEADING = "put a line that says 'id' just above the first student"


class Roster(NamedTuple):
    layout: Layout
    students: list[Student]
    system: System
    skipped: list[str]
    """The rows that were not taken for students."""
    moodle_rows: list[Cells]
    """If it is Moodle's grading worksheet, its rows as written."""


def read_roster(
    path: Path, *, id_column: str | None = None, preferred: str = "", encoding: str = "utf-8"
) -> Roster:
    """The students in a file. Ids come from `id_column`, else from `preferred` if the file has it."""
    with about(path):
        table = _read(path, id_column or preferred, encoding)
        roster = _roster(_headed(_tidied(table)), id_column, preferred)
        _require_distinct(roster.students)
        return roster._replace(moodle_rows=_moodle_rows(table))


def read_grading_worksheet(path: Path) -> list[Cells]:
    """The rows of Moodle's offline grading worksheet."""
    with about(path):
        if not (rows := _moodle_rows(_read(path, "", None))):
            raise InputError(
                "this is not Moodle's grading worksheet, with its 'Identifier', 'Grade' and 'Last modified "
                "(grade)' columns: enable 'Offline grading worksheet' in the assignment, and download it"
            )
        return rows


def _read(path: Path, id_column: str, encoding: str | None) -> Table:
    def familiar(cell: str) -> bool:
        return headings.is_a(cell, *_KNOWN) or bool(headings.named([cell], id_column))

    return read_table(path, familiar, encoding=encoding, max_rows=2 * MAX_STUDENTS)


def _moodle_rows(table: Table) -> list[Cells]:
    header = [cell.strip() for cell in table.header.cells]
    rows = table.rows if moodle.is_grading_worksheet(header) else []
    return [dict(zip(header, table.fitted(row).cells, strict=True)) for row in rows]


def tidy(cell: str) -> str:
    """A cell without what a spreadsheet, or pasting, adds to it."""
    if cell.isalnum() and cell.isascii():
        return cell
    text = " ".join(unicodedata.normalize("NFC", cell).replace("\N{ZERO WIDTH SPACE}", "").split())
    # Excel's two ways to keep leading zeros, and a whole number that has been through a float.
    return re.sub(r"""^="(.*)"$|^'(\d+)$|^(\d+)\.0$""", r"\1\2\3", text)


def _tidied(table: Table) -> Table:
    def tidied(rows: list[Row]) -> list[Row]:
        return [Row(line, tidy_cells) for line, cells in rows if any(tidy_cells := list(map(tidy, cells)))]

    header = Row(table.header.line, list(map(tidy, table.header.cells)))
    return table._replace(above=tidied(table.above), header=header, rows=tidied(list(table.rows)))


def _headed(table: Table) -> Table:
    """The table, with a header supplied if it is a bare list. A login such as "sid" is not a heading."""
    rows = [*table.above, table.header, *table.rows]
    wide = [row for row in rows if any(row.cells[1:])]
    if table.familiar and (wide or not _is_login(table)):
        return table
    if wide:
        raise InputError(
            f"no row names an id column (line {wide[0].line} has {_listed(wide[0].cells)}): "
            "put the heading 'id' above the ids, or name their column with --id-column"
        )
    _require_bare_ids(rows)
    return Table([], Row(0, ["id"]), rows, 1)


def _is_login(table: Table) -> bool:
    """Whether the apparent heading of a single column may be one of the logins."""
    word, below = table.header.cells[0], [row.cells[0] for row in table.rows]
    if any(" " not in row.cells[0] for row in table.above):
        return word.isalpha() and word.islower() and word != "id"
    if word == "sid" and any(id.isalnum() and id[0].islower() for id in below):
        raise InputError(f"line {table.header.line}, 'sid', may be a heading or a student: {_ADD_HEADING}")
    return False


def _require_bare_ids(rows: list[Row]) -> None:
    first, *rest = (bool(re.search(r"[\d@]", row.cells[0])) for row in rows)
    odd = rows[:1] if rest and all(rest) and not first else [row for row in rows if " " in row.cells[0]]
    if odd:
        raise InputError(
            f"line {odd[0].line}, {odd[0].cells[0]!r:.60}, may be a heading or a student: {_ADD_HEADING}"
        )


def _roster(table: Table, id_column: str | None, preferred: str) -> Roster:
    system = system_of(table.header.cells)
    header = system.respelt(table.header.cells)
    rows, others = _sorted_out(table, header, system)
    if not 0 < len(rows) <= MAX_STUDENTS:
        raise InputError(f"a roster must list from 1 to {MAX_STUDENTS:,} students")
    chosen = id_column or (preferred if len(headings.named(header, preferred)) == 1 else "")
    place = _named_place(header, chosen) if chosen else _id_place(header, rows, system)
    repeated = system.repeated(header, place)
    students = _students(header, rows, place, repeated, system)
    _require_no_student(table, place, students)
    layout = Layout(header[place], [header[column] for column in repeated], system.name == "Canvas")
    skipped = [_where(row) for row in (*table.above, *_doubtful_heading(table), *others)]
    return Roster(layout, students, system, skipped, [])


def _doubtful_heading(table: Table) -> list[Row]:
    """The header, if it is one word that could be a login, such as "mail"."""
    word, *others = table.header.cells
    return [table.header] if word.isalnum() and word.casefold() != "id" and not any(others) else []


def _sorted_out(table: Table, header: list[str], system: System) -> tuple[list[Row], list[Row]]:
    """The students' rows, and the rest."""
    students, others = list[Row](), list[Row]()
    for row in map(table.fitted, table.rows):
        cells = dict(zip(header, row.cells, strict=True))
        (students if row.cells != table.header.cells and system.is_student(cells) else others).append(row)
    return students, others


def _students(
    header: list[str], rows: list[Row], place: int, repeated: list[int], system: System
) -> list[Student]:
    names, spare = headings.name_places(header), system.spare_id(header)
    identifying = system.identifying(header)
    addresses = [
        *headings.matching(header, headings.EMAIL),
        *headings.matching(header, headings.LOGIN),
        place,
    ]

    def student(row: Row) -> Student:
        id = system.as_id(row.cells[place]) or ("" if spare is None else system.as_id(row.cells[spare]))
        emails = (system.as_id(row.cells[column]) for column in addresses if "@" in row.cells[column])
        return Student(
            id=_checked_id(id, row, header, place),
            name=" ".join(row.cells[name] for name in names).strip()[:MAX_CELL],
            email=next(emails, ""),
            cells={header[column]: row.cells[column] for column in (*repeated, *identifying)},
        )

    return list(map(student, rows))


def _named_place(header: list[str], id_column: str) -> int:
    if len(places := headings.named(header, id_column)) != 1:
        raise InputError(f"expected one column called {id_column!r}, among {_listed(header)}")
    return places[0]


def _id_place(header: list[str], rows: list[Row], system: System) -> int:
    """Where students need not have an id, a column with a gap is no mistake, and no use either."""
    spare = system.spare_id(header)
    for group in system.id_places(header):
        filled = any if spare is None or spare in group else all
        places = [place for place in group if filled(system.as_id(row.cells[place]) for row in rows)]
        if len(places) == 1:
            return places[0]
        if places:
            candidates = _listed([header[place] for place in places])
            raise InputError(f"the ids could be any of {candidates}: choose with --id-column")
    raise InputError(f"which column holds the ids? Choose with --id-column from {_listed(header)}")


def _checked_id(cell: str, row: Row, header: list[str], place: int) -> str:
    id = unicodedata.normalize("NFKC", cell)
    if not id:
        raise InputError(f"{_where(row)} has nothing under {header[place]!r}: give it an id, or delete it")
    if len(id) > MAX_CELL or not id.isprintable():
        raise InputError(f"{_where(row)}: an id is at most {MAX_CELL} printable characters")
    if re.fullmatch(r"\d([.,]\d+)?[Ee]\+\d+", id):
        raise InputError(f"{_where(row)}: a spreadsheet has rounded this id. Format the column as text")
    if re.fullmatch(r"(grand )?totals?\b.*|sum|count", id, re.IGNORECASE) or (
        " " in id and len(header) > 1 and sum(map(bool, row.cells)) == 1
    ):
        raise InputError(f"{_where(row)} looks like a note, not a student: delete it")
    return id


def _require_no_student(table: Table, place: int, students: list[Student]) -> None:
    """Raise if a row above the header has an id of the same build as those below it."""
    builds = {_build(student.id) for student in students} if table.above else set()
    for row in table.above:
        if len(row.cells) > place and _build(row.cells[place]) in builds and not row.cells[0].endswith(":"):
            raise InputError(
                f"{_where(row)} may be a student, but stands above the header, {_where(table.header)}: "
                "move the header to the top, or delete the line"
            )


def _build(id: str) -> str:
    """Its pattern of letters and digits, such as "a99" for "jo17". All addresses are alike."""
    return "@" if "@" in id else re.sub(r"\d", "9", re.sub(r"[^\W\d]+", "a", id))


def _require_distinct(students: list[Student]) -> None:
    groups = defaultdict(list)
    for student in students:
        groups[student.id.casefold()].append(student)
    repeated = [
        f"{group[0].id!r} "
        f"({', '.join(repr(student.name) for student in group[:5] if student.name) or 'no name'})"
        for group in groups.values()
        if len(group) > 1
    ]
    if repeated:
        more = f" and {len(repeated) - 20} more" if len(repeated) > 20 else ""
        raise InputError(f"these ids appear more than once: {', '.join(repeated[:20])}{more}")


def _where(row: Row) -> str:
    return f"line {row.line} ({_listed([cell for cell in row.cells if cell][:4])})"


def _listed(cells: Sequence[str]) -> str:
    return ", ".join(repr(cell[:40]) for cell in cells[:20] if cell)
