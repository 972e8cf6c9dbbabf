"""Building the site as `jupyter-book build` does, unless nothing has changed."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from iclbook.errors import InputError
from iclbook.pages.book import Book
from iclbook.pages.editions import INSTRUCTORS
from iclbook.publishing.receipts import Receipt, sources
from iclbook.publishing.shelf import Shelf
from iclbook.running.execution import runner_for
from iclbook.running.runner import Runner
from iclbook.workbench.runtime import is_awaited
from iclbook.writing import write_whole

PAGES = "iclbook-site"
"""Where Sphinx writes, in the folder of its state."""


class Order(NamedTuple):
    """What the command that called Sphinx has to tell the extension."""

    runner: Runner | None = None
    draft: bool = False
    """Whether Sphinx writes to `PAGES` even pages that fail the check."""


ORDER: ContextVar[Order] = ContextVar("order")


def site_folder(book: Book, *, student: bool) -> Path:
    return book.work.resolve() / ("student" if student else "html")


def state_folder(book: Book, *, student: bool) -> Path:
    return book.work / (".doctrees-student" if student else ".doctrees")


def build_site(book: Book, *, student: bool = False) -> Path:
    """Check and build one edition, and return its folder. A failed check ends the process with status 1."""
    site, state = site_folder(book, student=student), state_folder(book, student=student)
    before, receipt = _sources(book, site), Receipt.load(state)
    if receipt.seal and not is_awaited(site) and receipt.seal == receipt.sealed_with(book, before, site):
        print(receipt.summary, flush=True)
        return site
    with runner_for(book) as runner:  # Its libraries load on one core while Sphinx's load on another.
        _run_sphinx(book, site, state, Order(runner), _student_settings(book) if student else {})
    receipt = Receipt.load(state)
    replace(receipt, seal=receipt.sealed_with(book, before, site)).save(state)
    return site


def build_draft(book: Book, state: Path, runner: Runner) -> None:
    """Like `build_site`, with Sphinx's state in another folder."""
    site = site_folder(book, student=False)
    _sources(book, site)
    _run_sphinx(book, site, state, Order(runner, draft=True), {})


def _sources(book: Book, site: Path) -> str:
    """A fault in the settings gets a plain message here, and would get a traceback later."""
    try:
        return sources(book)
    except InputError:
        Shelf(book, site).withdraw()
        raise


def _run_sphinx(book: Book, site: Path, state: Path, order: Order, settings: dict[str, Any]) -> None:
    usual = {"latex_individualpages": False, "external_toc_path": (book.root / "_toc.yml").as_posix()}
    ORDER.set(order)
    with _without_collecting():
        from jupyter_book.sphinx import build_sphinx  # It takes longer to import than an idle build takes.

        status = build_sphinx(
            book.root,
            site,
            noconfig=True,
            path_config=book.root / "_config.yml",
            confoverrides=usual | settings,
            doctreedir=state,
            quiet=True,
        )
    if status:
        Shelf(book, site).withdraw()
        raise SystemExit(1)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Sphinx's trees all live until it ends, and searching them for garbage takes a quarter of its time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # Nor are they searched afterwards, as Python exits.
        gc.enable()


def _student_settings(book: Book) -> dict[str, Any]:
    toc = book.work / "student-toc.yml"
    write_whole(toc, yaml.safe_dump(_without_instructors(book.toc)))
    return {"iclbook_student": True, "external_toc_path": toc.as_posix()}


def _without_instructors(entry: dict[str, Any]) -> dict[str, Any]:
    def kept(children: list[dict[str, Any]]) -> list[dict[str, Any]]:
        rest = (_without_instructors(child) for child in children if child.get("file") != INSTRUCTORS)
        return [child for child in rest if child.get("chapters") != []]

    return {key: kept(value) if isinstance(value, list) else value for key, value in entry.items()}
