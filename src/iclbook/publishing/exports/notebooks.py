"""Pages as plain Jupyter notebooks: Markdown and code, with no MyST left in them."""

import json
import mimetypes
import re
from collections.abc import Iterator, Mapping
from itertools import count, groupby
from pathlib import Path
from typing import Any
from urllib.parse import quote

from iclbook.course.exercise import Exercise
from iclbook.course.selfcheck import notebook_cell
from iclbook.errors import InputError
from iclbook.pages import diagrams, editions
from iclbook.pages.book import Book
from iclbook.pages.cells import Cell
from iclbook.pages.faults import faults
from iclbook.pages.links import Links, Place
from iclbook.pages.markup import Writer, fenced
from iclbook.pages.patterns import FOOTNOTE, TARGET, Construct
from iclbook.publishing.drawings import SVG, Drawing, panel_alt
from iclbook.publishing.repository import install_address, notebook_file
from iclbook.running.execution import Run, execute
from iclbook.writing import Output, digest

_HIDDEN = {"hide-input", "hide-cell", "remove-input"}
_DEFINITION = Construct(r"\n+: +")
_FIRST_CELL = '''\
# This notebook needs the iclbook package. If it is missing, this cell says how to get it.
from importlib.util import find_spec

if not find_spec("iclbook"):
    raise SystemExit("""iclbook is not installed here.
{advice}
Then restart the kernel.""")'''

NotebookCell = dict[str, Any]


def notebooks(book: Book, runs: Mapping[str, Run], *, student: bool) -> dict[str, str]:
    """Every page's notebook, by file name. The runs give the values that are shown in folds."""
    links = Links(book, student=student)
    return {
        notebook_file(book, page): _notebook(_NotebookWriter(links, page).cells(runs.get(name, Run())))
        for name, page in links.pages.items()
    }


def write_notebooks(book: Book, folder: Path, *, student: bool) -> int:
    """Write the notebooks into a folder, unless that would lose someone's work. Returns how many."""
    pages = editions.pages(book, student=student)
    folded = [
        page
        for page in pages
        if any(fold and cell.kind == "code-cell" for cell, fold in editions.cells(page, student=student))
    ]
    problems = list(faults(book, pages))
    runs = {} if problems else execute(book, folded)
    if problems := problems or [run.failure for run in runs.values() if run.failure]:
        raise InputError("\n".join(["the notebooks cannot be written:", *map(str, problems)]))
    fresh = notebooks(book, runs, student=student)
    output = Output(folder, "notebooks", vouch=_untouched)
    everyones = [notebook_file(book, page) for page in book.pages]
    dropped = output.free(f"{page.stem}.ipynb" for page in book.dropped)
    output.write(fresh, only=True, formerly=[*everyones, *dropped])
    return len(fresh)


def _untouched(path: Path) -> bool:
    """Release 0.1.0 stored in each notebook a hash of its cells."""
    try:
        notebook = json.loads(path.read_bytes())
        cells = ("".join(cell["source"]) + repr(cell.get("outputs")) for cell in notebook["cells"])
        return notebook["metadata"]["iclbook"]["written"] == digest(*cells)
    except (ValueError, KeyError, TypeError):
        return False


def _notebook(cells: list[NotebookCell]) -> str:
    metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        "language_info": {"name": "python"},
    }
    numbered = [{"id": f"cell-{number}", **cell} for number, cell in enumerate(cells)]
    notebook = {"cells": numbered, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


class _NotebookWriter(Writer):
    def cells(self, run: Run) -> list[NotebookCell]:
        self._footnotes: dict[str, str] = {}
        cells = []
        for fold, members in groupby(
            editions.cells(self.page, student=self.links.student), lambda pair: pair[1]
        ):
            if fold:  # One Markdown cell, code and all, so that running the notebook gives nothing away.
                cells.append(
                    _markdown("\n\n".join(text for cell, _ in members for text in self._folded(cell, run)))
                )
            else:
                cells += [converted for cell, _ in members for converted in self._unfolded(cell)]
        notes = (
            f'<a id="note-{number}"></a><sup>{number}</sup> {note}'
            for number, note in enumerate(self._footnotes.values(), start=1)
            if note
        )
        first = [self._first_cell()] if any(cell["cell_type"] == "code" for cell in cells) else []
        return [cell for cell in (*first, *cells, _markdown("\n\n".join(notes))) if cell["source"]]

    def prose(self, text: str, line: int) -> str:
        """Jupyter has no targets, footnotes or lists of definitions."""
        text = TARGET.replace(super().prose(text, line), lambda found: self.target(found["label"].lower()))
        return _DEFINITION.replace(FOOTNOTE.replace(text, self._footnote), lambda _: "<br>\n&emsp;")

    def picture(self, cell: Cell, file: Path, alt: str, caption: str) -> str:
        drawing = Drawing(mimetypes.guess_type(file)[0] or "image/png", file.read_bytes())
        return self._figure(cell, drawing.element(alt), caption)

    def diagram(self, cell: Cell, alt: str, caption: str) -> str:
        svg = diagrams.drawn(self.book, cell).replace('style="', 'style="background:white;', 1)
        return self._figure(cell, Drawing(SVG, svg.encode()).element(alt), caption)

    def self_check(self, exercise: Exercise) -> str:
        return notebook_cell(exercise.id)

    def link(self, text: str, to: Place | Path) -> str:
        if isinstance(to, Path):
            return f"{text} (`{to.relative_to(self.book.root).as_posix()}` in the book's source)"
        return f"[{text}]({quote(notebook_file(self.book, to.page))}{f'#{to.label}' * bool(to.label)})"

    def target(self, label: str) -> str:
        return f'<a id="{label}"></a>\n'

    def _figure(self, cell: Cell, image: str, caption: str) -> str:
        name = cell.option("name").lower()
        parts = (name and self.target(name), image, caption and f"**Figure.** {caption}")
        return "\n\n".join(filter(None, parts))

    def _caption(self, cell: Cell) -> str:
        return self._figure(cell, "", self.option(cell, "caption"))

    def _unfolded(self, cell: Cell) -> list[NotebookCell]:
        if cell.kind == "code-cell":
            return [
                _code(cell.body, hidden=bool(_HIDDEN.intersection(cell.tags))),
                _markdown(self._caption(cell)),
            ]
        runs = cell.kind == "self-check" and not self.links.student
        return [(_code if runs else _markdown)(self.cell(cell))]

    def _folded(self, cell: Cell, run: Run) -> Iterator[str]:
        if cell.kind != "code-cell":
            yield self.cell(cell).strip()
            return
        if not _HIDDEN.intersection(cell.tags):
            yield fenced("python", cell.body)
        alts = (panel_alt(self.option(cell, "alt"), number) for number in count())
        for output in run.outputs.get(cell.line, ()) if "remove-output" not in cell.tags else ():
            yield drawing.element(next(alts)) if (drawing := Drawing.of(output)) else _as_markdown(output)
        yield self._caption(cell)

    def _footnote(self, found: re.Match[str]) -> str:
        self._footnotes.setdefault(found["name"], "")
        if found["note"]:
            self._footnotes[found["name"]] = re.sub(r"\n {4}", "\n", found["note"][1:]).strip()
            return ""
        number = list(self._footnotes).index(found["name"]) + 1
        return f'<sup><a href="#note-{number}">{number}</a></sup>'

    def _first_cell(self) -> NotebookCell:
        address = None if self.links.student else install_address(self.book)
        advice = f'Run this in a new cell:  %pip install "{address or "/path/to/the/book"}"'
        where = "That is the folder of the book's source, which holds pyproject.toml."
        return _code(_FIRST_CELL.format(advice=advice if address else f"{advice}\n{where}"))


def _as_markdown(output: dict[str, Any]) -> str:
    """Jupyter strips styles and scripts from Markdown, so what needs them is given as text."""
    html = output.get("text/html", "")
    if html and not re.search("<style|<script|<svg", html):
        return re.sub(r"\n\s*\n", "\n", html).replace("$", "<span>$</span>")
    text = output.get("stream") or output.get("text/plain", "")
    return output.get("text/markdown") or fenced("text", text.rstrip())


def _markdown(source: str) -> NotebookCell:
    return {"cell_type": "markdown", "metadata": {}, "source": source.strip()}


def _code(source: str, *, hidden: bool = False) -> NotebookCell:
    metadata = {"jupyter": {"source_hidden": True}, "cellView": "form"} if hidden else {}
    return {
        "cell_type": "code",
        "metadata": metadata,
        "execution_count": None,
        "outputs": [],
        "source": source,
    }
