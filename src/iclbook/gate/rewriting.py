"""Bringing a page's tied literals up to date, in its source."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from iclbook.display.records import Record
from iclbook.gate.literals import Literal
from iclbook.gate.prose import Tie, scan
from iclbook.gate.spelling import Edit, respell
from iclbook.pages.book import Book
from iclbook.pages.cells import Page
from iclbook.writing import write_whole


class Rewrite(NamedTuple):
    file: str
    line: int
    old: str
    new: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: rewrote {self.old} as {self.new}"


def loosens(literal: Literal, record: Record) -> bool:
    """Whether a bound in the code promises less than the prose does."""
    if literal.value is None or record.value is None:
        return False
    looser = {"below": record.value > literal.value, "above": record.value < literal.value}
    return looser.get(record.side, False)


def rewrite(book: Book, page: Page, wrong: Iterable[tuple[Tie, Record]]) -> list[Rewrite]:
    """Rewrite those literals that can be, unless the file was edited while the pages ran."""
    edits, done = {}, []
    for tie, record in wrong:
        literal = tie.literal
        if literal and not loosens(literal, record) and (changes := respell(literal, record)):
            placed = list(_in_source(page, changes))
            if len(placed) == len(changes) and placed[-1][0] not in edits:
                edits.update({edit[0]: edit for edit in placed})
                new = _apply(
                    literal.text, [(a - literal.start, b - literal.start, text) for a, b, text in changes]
                )
                done.append(Rewrite(page.file, tie.line, literal.text, new))
    if not edits or book.read(page.file) != page.text:
        return []
    _save(book, page, _apply(page.text, edits.values()))
    return done


def _in_source(page: Page, changes: list[Edit]) -> Iterator[Edit]:
    """Each change at its place in the source, unless markup or a comment runs through it."""
    seen = scan(page).seen
    for start, end, new in changes:
        old = seen.text[start:end].rstrip()
        first, last = seen.offsets[start], seen.offsets[start + len(old) - 1] + 1
        if _same(page.text[first:last], old):
            yield first, last + (len(old) < end - start and page.text[last] == " "), new


def _same(source: str, seen: str) -> bool:
    return source.replace("-", "−").split() == seen.replace("-", "−").split()


def _apply(text: str, edits: Iterable[Edit]) -> str:
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _save(book: Book, page: Page, text: str) -> None:
    """Keep the file's byte order mark, line ends and permissions, and any link to it."""
    path = (book.root / page.file).resolve()
    before, mode = path.read_bytes(), path.stat().st_mode
    ends = iter(re.findall(rb"\r\n?|\n", before))
    write_whole(
        path, BOM_UTF8 * before.startswith(BOM_UTF8) + re.sub(rb"\n", lambda _: next(ends), text.encode())
    )
    path.chmod(mode)
