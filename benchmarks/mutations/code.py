"""Changes to code. Each runs for real, in a copy of the book, and is then judged as a build would judge it.

Whether a reader sees a change is decided without the gate, from the raw outputs: text, HTML and SVG.
"""

import json
import os
import random
import re
from collections import Counter, defaultdict
from contextlib import contextmanager
from importlib.util import cache_from_source
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.copies import copy_book
from benchmarks.mutations.operators import Mutant, mutants
from benchmarks.mutations.text import EditedBook
from iclbook.gate.judgement import problems
from iclbook.gate.ties import lenders
from iclbook.pages.book import Book
from iclbook.pages.cells import Page
from iclbook.running.execution import execute
from iclbook.running.runner import Runner

KINDS = ("visible cells", "figure cells", "explorers", "worlds", "audits")
LAYOUT = "layout"
FOLDERS = {"explorers": "display/explorers", "worlds": "worlds", "audits": "audits"}
TARGET = 0.98
PAGES_TRIED = 3
"""A change to the library that alters nothing on this many of the pages that run its line is given up."""

UNSEEN = 0.3
"""Points in a figure's SVG: half a pixel on the site."""
PLACE = re.compile(r' (?:d|x|y|width|height|transform)="[^"]*"')
NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e-\d+)?")
SVG_ID = re.compile(r"\b[a-zA-Z]\w?[0-9a-f]{10}\b")

TRACE = """
import sys as _sys
_lines = set()
def _step(frame, *_): _lines.add((frame.f_code.co_filename, frame.f_lineno)); return _step
_sys.settrace(lambda frame, *_: _step if frame.f_code.co_filename.startswith({folders!r}) else None)
"""
UNTRACE = "_sys.settrace(None); print(__import__('json').dumps(list(_lines)))"


class Trial(NamedTuple):
    kind: str
    file: str
    mutant: Mutant
    pages: list[Page]
    """Where the change may show, quickest first. For a change to a cell, the changed page."""

    def __str__(self):
        old, new = (
            text if len(text) < 90 else f"{text[:90]}…" for text in (self.mutant.old, self.mutant.new)
        )
        return f"{self.file}:{self.mutant.line}: {old}  →  {new}"


class Laboratory:
    """A scratch copy of a book that passes, and a runner that uses the copy's library."""

    def __init__(self, folder, runs, runner):
        self.book, self.runs, self.runner = Book(folder, folder / "_build"), runs, runner

    def trials(self, pages):
        """Every possible change to these pages' cells, and to the lines of the library that they run."""
        for page in pages:
            yield from self._cell_trials(page)
        running = self._lines_run(pages)
        for kind, folder in self._folders.items():
            for path in sorted(folder.rglob("*.py")):
                for mutant in mutants(path.read_text(encoding="utf-8")):
                    if found := running[str(path), mutant.line]:
                        file = path.relative_to(self.book.root).as_posix()
                        yield Trial(
                            LAYOUT if mutant.layout and kind == "explorers" else kind, file, mutant, found
                        )

    def outcome(self, trial):
        """One of: raised, caught, survived, unseen, and unfinished if it ran out of time."""
        seen = False
        with self._applied(trial):
            for tried, page in enumerate(trial.pages):
                if tried == PAGES_TRIED and not seen:
                    break
                run = self._run([page])[page.name]
                if run.failure:
                    return "unfinished" if "took more than" in run.failure.message else "raised"
                if self._problems(page, run):
                    return "caught"
                seen |= not looks_alike(_shown(page, run), _shown(page, self.runs[page.name]))
        return "survived" if seen else "unseen"

    @property
    def _folders(self):
        return {kind: self.book.root / "src/iclbook" / folder for kind, folder in FOLDERS.items()}

    def _cell_trials(self, page):
        lines = page.text.split("\n")
        for cell in page.code_cells:
            draws = any("image/svg+xml" in output for output in self.runs[page.name].outputs[cell.line])
            if draws or not {"hide-input", "remove-input", "remove-cell", "hide-cell"} & set(cell.tags):
                before, after = lines[: cell.body_line - 1], lines[cell.body_line + cell.body.count("\n") :]
                for mutant in mutants(cell.body, cell.body_line):
                    kind = "visible cells" if not draws else LAYOUT if mutant.layout else "figure cells"
                    changed = Page(page.name, "\n".join([*before, mutant.source, *after]))
                    yield Trial(kind, page.file, mutant, [changed])

    def _lines_run(self, pages):
        """The pages that run each line. Also the control: unchanged, a page shows the same and passes."""
        start = TRACE.format(folders=tuple(map(str, self._folders.values())))
        traced = [
            Page(
                page.name,
                _cell(start) + "".join(_cell(cell.body) for cell in page.code_cells) + _cell(UNTRACE),
            )
            for page in pages
        ]
        runs, running = self._run(traced), defaultdict(list)
        for page in sorted(pages, key=lambda page: self.runs[page.name].seconds):
            _, *outputs, last = runs[page.name].outputs.values()
            if outputs != list(self.runs[page.name].outputs.values()):
                raise SystemExit(f"{page.file} does not show the same twice. {runs[page.name].failure or ''}")
            if found := self._problems(Page(page.name, f"{page.text}\n"), self.runs[page.name]):
                raise SystemExit(f"The copy fails before it is changed: {found[0]}")
            for file, line in json.loads(last[0]["stream"]):
                running[file, line].append(page)
        return running

    def _problems(self, page, run):
        book = EditedBook(self.book.root, self.book.work, {page.file: page.text})
        return problems(book, [page, *self._borrowers(page)], self.runs | {page.name: run})

    def _run(self, pages):
        with TemporaryDirectory() as empty_cache:
            return execute(Book(self.book.root, Path(empty_cache)), pages, lambda _: None, self.runner)

    def _borrowers(self, page):
        return [
            other
            for other in self.book.pages
            if other.name in self.runs and page.name in (p.name for p in lenders(self.book, [other]))
        ]

    @contextmanager
    def _applied(self, trial):
        if not trial.file.endswith(".py"):
            yield
            return
        path = self.book.root / trial.file
        original = path.read_text(encoding="utf-8")
        rewrite_module(path, trial.mutant.source)
        try:
            yield
        finally:
            rewrite_module(path, original)


def rewrite_module(path, source):
    """Python would trust its bytecode after an edit of the same length within the same second."""
    path.write_text(source, encoding="utf-8")
    Path(cache_from_source(path)).unlink(missing_ok=True)


@contextmanager
def laboratory(book, runs):
    with TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        copy_book(folder, with_cache=False, root=book.root)
        with patch.dict(os.environ, PYTHONPATH=str(folder / "src")), Runner(timeout=180) as runner:
            yield Laboratory(folder, runs, runner)


def measure(book, runs, pages, each, *, seed=0, kinds=(*KINDS, LAYOUT)):
    """Yield a seeded sample of each kind of change, with its outcome. The kinds take turns."""
    with laboratory(book, runs) as lab:
        pools = {kind: [] for kind in kinds}
        for trial in lab.trials([page for page in pages if page.code_cells]):
            pools.get(trial.kind, []).append(trial)
        print(
            "Possible changes:",
            "; ".join(f"{len(pool):,} to {kind}" for kind, pool in pools.items()),
            flush=True,
        )
        for pool in pools.values():
            random.Random(seed).shuffle(pool)
        for place in range(each):
            for pool in pools.values():
                if place < len(pool):
                    yield pool[place], lab.outcome(pool[place])


def report(results):
    """Print each outcome that needs a look, then the counts. Returns the share that the target is for."""
    counts = defaultdict(Counter)
    for trial, outcome in results:
        counts[trial.kind][outcome] += 1
        if outcome == "survived" or (outcome == "unseen" and trial.kind == "visible cells"):
            print(
                f"{'SURVIVED' if outcome == 'survived' else 'No output changed'} ({trial.kind}): {trial}",
                flush=True,
            )
    total = sum((counts[kind] for kind in KINDS), Counter())
    print("\n| Changes to | Tried | Changed an output | Failed the build | Of those, by raising | Survived |")
    for kind, count in [
        *((kind, counts[kind]) for kind in KINDS),
        ("all five", total),
        (LAYOUT, counts[LAYOUT]),
    ]:
        failed = count["raised"] + count["caught"]
        row = kind, count.total(), failed + count["survived"], failed, count["raised"], count["survived"]
        print("|", " | ".join(map(str, row)), "|")
    return 1 - total["survived"] / max(total.total() - total["unseen"] - total["unfinished"], 1)


def _cell(source):
    return f"``````{{code-cell}}\n{source}\n``````\n"


def _shown(page, run):
    cells = (cell for cell in page.code_cells if "remove-cell" not in cell.tags)
    return [part for cell in cells for output in run.outputs[cell.line] for part in output.items()]


def looks_alike(first, second):
    """Whether two lists of outputs are the same, but for shifts in a figure of under half a pixel."""
    (words, places), (other_words, other_places) = map(_taken_apart, (first, second))
    return words == other_words and all(
        abs(a - b) < UNSEEN for a, b in zip(places, other_places, strict=True)
    )


def _taken_apart(outputs):
    places = []

    def take(attribute):
        places.extend(map(float, NUMBER.findall(attribute[0])))
        return NUMBER.sub("#", attribute[0])

    return [
        PLACE.sub(take, SVG_ID.sub("", part)) if kind == "image/svg+xml" else part for kind, part in outputs
    ], places
