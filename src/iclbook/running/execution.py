"""Getting each page's outputs and records, from the cache or by running it."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any
from warnings import catch_warnings

from iclbook.display.records import Record
from iclbook.pages.book import Book
from iclbook.pages.cells import Page, Problem
from iclbook.running.cache import RunCache
from iclbook.running.runner import Runner, worth_preloading


@dataclass(frozen=True)
class Run:
    """What a page's code cells did. Each thing is listed under the line where its cell opens."""

    outputs: dict[int, list[dict[str, Any]]] = field(default_factory=dict)
    records: list[tuple[int, Record]] = field(default_factory=list)
    failure: Problem | None = None
    seconds: float = 0.0
    drawings: dict[int, list[list[str]]] = field(default_factory=dict)
    """The data and labels of each figure and explorer, as lines of text."""
    faults: list[Problem] = field(default_factory=list)
    """What is wrong besides any failure, such as data outside its axes."""


@contextmanager
def runner_for(book: Book) -> Iterator[Runner]:
    """A runner that is already starting, if the cache cannot answer for every page."""
    cache = RunCache(book)
    stale = sum(cache.load(page) is None for page in book.pages if page.code_cells)
    with Runner(worth_preloading(stale)) as runner:
        if stale:
            runner.start()
        yield runner


def execute(
    book: Book, pages: Sequence[Page], progress: Callable[[str], None] = print, runner: Runner | None = None
) -> dict[str, Run]:
    """Run whichever pages the cache cannot answer for, side by side. Returns the runs by page name."""
    cache, runs, waiting = RunCache(book), {}, {}
    for page in pages:
        if (cached := cache.load(page) if page.code_cells else {"cells": [], "seconds": 0}) is not None:
            runs[page.name] = _as_run(page, cached)
        elif refused := list(_not_python(page)):
            runs[page.name] = Run(failure=refused[0], faults=refused[1:])
        else:
            runs[page.name], waiting[page.name] = _as_run(page, {"crash": "could not be run"}), page
    if not waiting:
        return runs
    progress(f"Running {len(waiting)} of {len(pages)} pages")
    with nullcontext(runner) if runner else Runner(worth_preloading(len(waiting))) as started:
        for done, result in enumerate(started.run(book, list(waiting.values())), start=1):
            page, inputs = waiting[result.pop("name")], result.pop("inputs", None)
            run = runs[page.name] = _as_run(page, result)
            if inputs and not run.failure:
                cache.store(page, result, inputs)
            outcome = "failed" if run.failure else f"{run.seconds:.1f} s"
            progress(f"  [{done}/{len(waiting)}] {page.file}: {outcome}")
    return runs


def _not_python(page: Page) -> Iterator[Problem]:
    """Shell commands and magics do what the cache cannot follow, and what a reader's machine may not."""
    for cell in page.code_cells:
        try:
            with catch_warnings(action="ignore"):
                ast.parse(cell.body)
        except (SyntaxError, ValueError) as error:
            line, text = getattr(error, "lineno", None) or 1, (getattr(error, "text", None) or "").strip()
            message = (
                f"a cell must be plain Python, with no shell command or magic (SyntaxError): {text or error}"
            )
            yield Problem(page.file, cell.body_line + line - 1, message)


def _as_run(page: Page, result: dict[str, Any]) -> Run:
    if "crash" in result:
        return Run(failure=Problem(page.file, 1, f"the page {result['crash']}"))
    cells = [(cell.line, ran) for cell, ran in zip(page.code_cells, result["cells"], strict=False)]
    errors = (
        Problem(page.file, line, f"this cell raised\n{ran['error']}") for line, ran in cells if ran["error"]
    )
    return Run(
        outputs={line: ran["outputs"] for line, ran in cells},
        records=[(line, Record(**record)) for line, ran in cells for record in ran["records"]],
        failure=next(errors, None),
        seconds=result["seconds"],
        drawings={line: [drawing["lines"] for drawing in ran["drawings"]] for line, ran in cells},
        faults=[
            Problem(page.file, line, fault)
            for line, ran in cells
            for drawing in ran["drawings"]
            for fault in drawing["faults"]
        ],
    )
