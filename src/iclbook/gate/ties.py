"""Judging each tie against the record that it names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from iclbook.display.records import Record
from iclbook.gate.prose import Tie, scan
from iclbook.gate.rewriting import loosens
from iclbook.pages.book import Book
from iclbook.pages.cells import Page, Problem
from iclbook.running.execution import Run

_BORROWED = re.compile(r"(?:(?P<page>[^:\[]+):)?(?P<name>.*)")


def lenders(book: Book, pages: Sequence[Page]) -> list[Page]:
    """The pages whose records these pages state."""
    named = {_parts(tie)[0] for page in pages for tie in scan(page).ties if tie.kind in "nc"}
    return [found[0] for name in sorted(named - {""}) if len(found := _called(book, name)) == 1]


class Ledger:
    """What some runs recorded, by page and name."""

    def __init__(self, book: Book, runs: Mapping[str, Run]) -> None:
        self._book, self._runs = book, runs
        self._records: defaultdict[tuple[str, str], list[Record]] = defaultdict(list)
        for name, run in runs.items():
            for _, record in run.records:
                self._records[name, record.name].append(record)

    def problems(self, page: Page) -> Iterator[Problem]:
        ties = scan(page).ties
        for tie in ties:
            check = self._quotation if tie.kind == "q" else self._tie
            if tie.kind != "x" and (message := check(page, tie)):
                yield Problem(page.file, tie.line, message)
        cited = {tie.name for tie in ties if tie.kind in "nc"}
        for line, record in self._runs[page.name].records:
            if record.holds is False and record.name not in cited:
                yield Problem(page.file, line, f"the claim {record.name} is false{_detail(record)}")

    def outdated(self, page: Page) -> Iterator[tuple[Tie, Record]]:
        """The literals that differ from their records. A bound that is broken is not among them."""
        for tie in scan(page).ties:
            record = self._find(page, tie) if tie.kind == "n" else None
            if isinstance(record, Record) and record.holds is not False and _differs(tie, record):
                yield tie, record

    def _find(self, page: Page, tie: Tie) -> Record | str | None:
        """The record, or why there is none. Nothing, if the page failed before it could record."""
        lender, name = _parts(tie)
        sources = _called(self._book, lender) if lender else [page]
        if len(sources) > 1:
            choices = " or ".join(f"/{source.name}:{name}" for source in sources)
            return f"but several pages are called {lender}: write {choices}"
        if not sources:
            return "but the book has no such page"
        found = self._records[sources[0].name, name]
        if len(found) == 1:
            return found[0]
        if self._runs[sources[0].name].failure:
            return None
        return f"which is recorded {len(found)} times instead of once"

    def _tie(self, page: Page, tie: Tie) -> str | None:
        written = (
            f"{tie.literal.text} is tied to {tie.name}" if tie.literal else f"the text claims {tie.name}"
        )
        record = self._find(page, tie)
        if not isinstance(record, Record):
            return record and f"{written}, {record}"
        if record.holds is False:
            return f"{written}, which is false{_detail(record)}"
        if tie.literal is None:
            return None if record.holds else f"{written}, which is a number, not a claim"
        if record.value is None:
            return f"{written}, which is a claim, not a number"
        if not _differs(tie, record):
            return None
        looser = ", a looser bound, which only a person may write" * loosens(tie.literal, record)
        return f"{tie.literal.text} is written, but {tie.name} is {record.value:.12g}{looser}"

    def _quotation(self, page: Page, tie: Tie) -> str | None:
        if tie.name not in self._book.references:
            return f"a number is quoted from {tie.name}, which is not in references.bib"
        if not re.search(rf"\{{cite(?::\w+)?\}}`[^`]*\b{re.escape(tie.name)}\b", page.text):
            return f"a number is quoted from {tie.name}, which this page does not cite"
        return None


def _parts(tie: Tie) -> tuple[str, str]:
    parts = _BORROWED.fullmatch(tie.name)
    assert parts, "any name without spaces matches"
    return parts["page"] or "", parts["name"]


def _called(book: Book, name: str) -> list[Page]:
    """The pages whose paths end so. A leading slash picks the one in the book's own folder."""

    def among(pages: list[Page]) -> list[Page]:
        return [page for page in pages if f"/{page.name}" == name or f"/{page.name}".endswith(f"/{name}")]

    return among(book.pages) or among(book.dropped)


def _differs(tie: Tie, record: Record) -> bool:
    if tie.literal is None or record.value is None:
        return False
    return not tie.literal.states(record.value, exactly=record.holds is not None)


def _detail(record: Record) -> str:
    return f": {record.detail}" if record.detail else ""
