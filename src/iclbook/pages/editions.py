"""Which cells each edition holds."""

import re
from collections.abc import Iterator
from dataclasses import replace

from iclbook.pages.book import Book
from iclbook.pages.cells import Cell, Page, Problem
from iclbook.pages.patterns import MARK, Construct

INSTRUCTORS = "instructors"
"""The page that the student edition leaves out."""

FOLDS = {"hint": "Hint", "solution": "Solution", "answers": "Answers"}
"""What may stand between `NAME-start` and `NAME-end` markers, and the title on its fold."""

_NOT_FOR_STUDENTS = {"solution", "answers"}
_LABEL = r"(?:\([^)\n]+\)=\s*)*"
_LEVEL = re.compile(rf"\s*{_LABEL}(#+) ")
_BARE_HEADING = Construct(rf"^{_LABEL}(?P<level>##+) [^\n]*\s*(?:\Z|(?=^{_LABEL}(?P<next>#+) ))")


def pages(book: Book, *, student: bool) -> list[Page]:
    return [page for page in book.pages if not (student and page.name == INSTRUCTORS)]


def cells(page: Page, *, student: bool) -> list[tuple[Cell, str | None]]:
    """The cells that readers get, each with the fold that it is in. A fold's markers are in it too."""
    shown = [(cell, fold) for cell, fold in with_folds(page) if "remove-cell" not in cell.tags]
    if not student:
        return shown
    kept: list[tuple[Cell, str | None]] = []
    for cell, fold in reversed(shown):
        if fold in _NOT_FOR_STUDENTS:
            continue
        if cell.kind == "markdown":
            cell = _without_bare_headings(cell, kept[0][0] if kept else None)
        if cell.kind != "markdown" or cell.body.strip():
            kept.insert(0, (cell, fold))
    return kept


def with_folds(page: Page) -> Iterator[tuple[Cell, str | None]]:
    fold = None
    for cell in page.cells:
        name, edge = marker(cell)
        fold = name if edge == "start" else fold
        yield cell, fold
        fold = None if edge == "end" else fold


def marker(cell: Cell) -> tuple[str, str]:
    """The fold that a cell marks, and `start` or `end`. Both are empty for any other cell."""
    name, _, edge = cell.kind.rpartition("-")
    return (name, edge) if name in FOLDS and edge in {"start", "end"} else ("", "")


def unpaired(page: Page) -> Iterator[Problem]:
    """The folds' markers that are out of place."""
    opened: Cell | None = None
    for cell in page.cells:
        name, edge = marker(cell)
        if edge and (opened and marker(opened)[0]) != (None if edge == "start" else name):
            message = f"{cell.kind} is out of place; folds come in pairs and do not nest"
            yield Problem(page.file, cell.line, message)
        opened = {"start": cell, "end": None}.get(edge, opened)
    if opened:
        yield Problem(page.file, opened.line, f"{opened.kind} has no {marker(opened)[0]}-end")


def _without_bare_headings(cell: Cell, following: Cell | None) -> Cell:
    """Drop each heading that has nothing left under it, once the words for readers of solutions are gone."""

    def cut(heading: re.Match[str]) -> str:
        level = len(heading["next"]) if heading["next"] else _opening_level(following)
        return "" if level <= len(heading["level"]) else heading[0]

    left = MARK.replace(cell.body, lambda mark: "" if mark["condition"] == "solutions" else mark[0])
    return replace(cell, body=_BARE_HEADING.replace(left, cut))


def _opening_level(cell: Cell | None) -> float:
    if cell is None or cell.kind == "exercise":
        return 2
    heading = _LEVEL.match(cell.body) if cell.kind == "markdown" else None
    return len(heading[1]) if heading else float("inf")
