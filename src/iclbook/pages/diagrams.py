"""A Mermaid diagram's source, and where its drawing is committed: under the hash of that source."""

import json
import posixpath
from pathlib import Path

from iclbook.display.palette import colour
from iclbook.errors import InputError
from iclbook.pages.book import Book
from iclbook.pages.cells import Cell, without_comments
from iclbook.pages.patterns import MARK
from iclbook.writing import digest

SETTINGS = {
    "theme": "base",
    "htmlLabels": False,
    "fontFamily": "Arial, Helvetica, sans-serif",
    "themeVariables": {
        **dict.fromkeys(("primaryColor", "clusterBkg"), colour("wash")),
        **dict.fromkeys(("primaryTextColor", "textColor", "titleColor"), colour("ink")),
        **dict.fromkeys(("primaryBorderColor", "lineColor", "arrowheadColor"), colour("muted")),
        "clusterBorder": colour("grid"),
        "edgeLabelBackground": colour("paper"),
    },
}


def body(book: Book, cell: Cell) -> str:
    """What stands in the directive, or in the file that it names."""
    if bool(cell.argument) == bool(cell.body.strip()):
        raise InputError("a diagram needs either its source or the name of a file")
    file = posixpath.join(posixpath.dirname(cell.file), cell.argument).lstrip("/")
    text = book.read(file) if cell.argument else cell.body
    if MARK.find(text) or MARK.find(cell.option("title")):
        raise InputError("a diagram is drawn once for all readers, so it cannot hold <!--if ...-->")
    return without_comments(text)


def source(book: Book, cell: Cell) -> str:
    """What Mermaid draws. The options `config` and `title` reach it as front matter."""
    settings = {"config": config(book, cell), "title": without_comments(cell.option("title"))}
    front = "".join(f"{name}: {json.dumps(value)}\n" for name, value in settings.items() if value)
    return f"---\n{front}---\n" * bool(front) + body(book, cell)


def config(book: Book, cell: Cell) -> object:
    """The directive's own settings, or else `mermaid_config` from `_config.yml`."""
    given = cell.options.get("config") or book.sphinx_config.get("mermaid_config")
    try:
        return json.loads(given) if isinstance(given, str) else given
    except ValueError as error:
        raise InputError(f"a diagram's config must be JSON: {error}") from None


def drawing(book: Book, cell: Cell) -> Path:
    return book.assets / "diagrams" / f"{digest(source(book, cell), repr(SETTINGS))}.svg"


def drawn(book: Book, cell: Cell) -> str:
    """The committed SVG."""
    if not (path := drawing(book, cell)).exists():
        raise InputError("this diagram has changed since it was drawn: run `make diagrams`")
    return path.read_text(encoding="utf-8")
