"""The entries of a `{glossary}`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from iclbook.pages.cells import Cell

FORM = "**[Term](page.md).** What it means."
PREFIX = "term-"

_PARAGRAPH = re.compile(r"(?m)^[ \t]*\S.*(?:\n[ \t]*\S.*)*")
_ENTRY = re.compile(
    r"\*\*\[?(?P<name>[^\]*]+?)(?:\]\((?P<home>[^)]*)\))?\.?\*\*\s*(?P<meaning>.*)", re.DOTALL
)


class Entry(NamedTuple):
    line: int
    source: str
    name: str = ""
    """Empty if the paragraph is not an entry."""
    home: str = ""
    """The link to where the term is introduced."""
    meaning: str = ""

    @property
    def label(self) -> str:
        return PREFIX + re.sub(r"[^a-z0-9]+", "-", re.sub("['’]", "", self.name.lower())).strip("-")

    @property
    def spellings(self) -> list[str]:
        others = [
            name for names in re.findall(r"<!--also ([^>]*)-->", self.source) for name in names.split(",")
        ]
        return [spelling(name) for name in (self.name, *others)]

    @property
    def everyday(self) -> bool:
        """Whether the word has other senses too, so that only an author can say where it is the term."""
        return "<!--everyday-->" in self.source


def spelling(words: str) -> str:
    return " ".join(words.lower().replace("’", "'").split())


def entries(cell: Cell) -> Iterator[Entry]:
    for paragraph in _PARAGRAPH.finditer(cell.body if cell.kind == "glossary" else ""):
        entry = _ENTRY.match(paragraph[0])
        line = cell.body_line + cell.body.count("\n", 0, paragraph.start())
        yield Entry(line, paragraph[0], **(entry.groupdict("") if entry else {}))
