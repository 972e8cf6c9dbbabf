"""An exercise's words and code, taken from its page to be set somewhere else."""

from itertools import takewhile
from typing import NamedTuple

from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin

from iclbook.errors import InputError
from iclbook.pages import editions
from iclbook.pages.book import Book
from iclbook.pages.cells import Cell, Page
from iclbook.pages.inline import ProseWriter
from iclbook.pages.links import Links


class Section(NamedTuple):
    """The cells from one exercise's heading to the next, each with the fold that it is in."""

    writer: ProseWriter
    cells: list[tuple[Cell, str | None]]

    @property
    def prose(self) -> str:
        """Its first paragraphs as a student gets them, without links, since they travel alone."""
        cell = self._first("markdown", None)
        text = self.writer.prose(cell.body, cell.line)
        if self.writer.problems:
            raise InputError(str(self.writer.problems[0]))
        return text.strip()

    def code(self, fold: str | None = None) -> str:
        return self._first("code-cell", fold).body

    def _first(self, kind: str, fold: str | None) -> Cell:
        return next(cell for cell, where in self.cells if (cell.kind, where) == (kind, fold))


def sections(book: Book, page: Page) -> dict[str, Section]:
    """By the exercise's id. What comes before the first is under ""."""
    writer = ProseWriter(Links(book, student=True), page)
    found = {"": (section := Section(writer, []))}
    for cell, fold in editions.cells(page, student=False):
        if cell.kind == "exercise":
            section = found[cell.argument] = Section(writer, [])
        section.cells.append((cell, fold))
    return found


def statement_html(book: Book, id: str) -> Markup:
    r"""An exercise's statement and the code that it shows. Its maths is in \( \), for MathJax."""
    pages = (
        page for page in book.pages for cell in page.cells if (cell.kind, cell.argument) == ("exercise", id)
    )
    if not (page := next(pages, None)):
        raise InputError(f"no page of the book states {id}")
    section = sections(book, page)[id]
    opening = takewhile(lambda entry: entry[0].kind != "self-check" and not entry[1], section.cells)
    listings = (f"<pre>{escape(cell.body)}</pre>" for cell, _ in opening if cell.kind == "code-cell")
    parser = MarkdownIt().use(dollarmath_plugin, renderer=lambda tex, _: rf"\({escape(tex)}\)")
    return Markup(parser.render(section.prose) + "".join(listings))
