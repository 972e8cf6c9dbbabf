"""The Sphinx extension. It runs the gate before anything is written, and leaves no site after a failure."""

import atexit
import json
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from iclbook.errors import InputError
from iclbook.gate.judgement import judge
from iclbook.pages.book import Book
from iclbook.pages.links import Links, title
from iclbook.publishing.exports.notebooks import notebooks
from iclbook.publishing.receipts import Receipt
from iclbook.publishing.repository import notebook_file, repository_links
from iclbook.publishing.shelf import Shelf
from iclbook.publishing.site import ORDER, PAGES, Order
from iclbook.publishing.warning_count import WarningCount
from iclbook.publishing.web import fonts, maths, theme
from iclbook.publishing.web.pages import SitePage
from iclbook.publishing.web.terms import Terms
from iclbook.workbench import extension as workbenches
from iclbook.writing import digest, write_whole


class _Build:
    """One build's state, with a method for each of Sphinx's events."""

    def __init__(self, app: Sphinx) -> None:
        self.book, self.state = Book(Path(app.srcdir), Path(app.outdir).parent), Path(app.doctreedir)
        self.shelf = Shelf(self.book, Path(app.outdir), receipt=self.state / "finished")
        # Sphinx replaces whatever is in its way, so it gets a folder that holds nobody else's files.
        app.outdir = app.doctreedir / PAGES
        self.site = Path(app.outdir)
        self.written: set[str] = set()
        self.warnings = WarningCount(app)
        self.shelf.close()
        atexit.register(self.shelf.withdraw)

    def start(self, app: Sphinx) -> None:
        book, student, order = self.book, app.config.iclbook_student, ORDER.get(Order())
        with self._failing_on_bad_input():
            self.judgement = judge(book, progress=partial(print, flush=True), runner=order.runner)
            if self.judgement.problems and not order.draft:
                self._fail(str(self.judgement))
            self.links, runs = Links(book, student=student), self.judgement.runs
            self.pages = {
                name: SitePage(self.links, page, runs[name]) for name, page in self.links.pages.items()
            }
            self.terms = Terms(self.links)
            self.downloads = notebooks(book, runs, student=student)
            self.buttons = {
                name: (notebook_file(book, page), {} if student else repository_links(book, page))
                for name, page in self.links.pages.items()
            }
        assets = theme.assets(book, self_checks=not student)
        self.layout = digest(repr(self.buttons), *assets.values(), *_renderer())
        last = Receipt.load(self.state)
        self.doubtful = set(last.doubtful if last.layout == self.layout else self.pages)
        Receipt().save(self.state)
        if last.layout != self.layout:
            shutil.rmtree(self.site, ignore_errors=True)
        theme.add_assets(app, assets)

    def outdated(self, _app: Sphinx, env: BuildEnvironment, *_changes: set[str]) -> list[str]:
        """Outputs can change while a page's file does not."""
        return [
            name
            for name, page in self.pages.items()
            if name in self.doubtful
            or env.metadata.get(name, {}).get("source_digest") != digest(*page.inputs)
        ]

    def read(self, _app: Sphinx, name: str, source: list[str]) -> None:
        if name not in self.pages:
            self._fail(f"{name}.md is not in _toc.yml, so it would be published unchecked\nFAILED.")
        source[0] = self.pages[name].source

    def note(self, app: Sphinx, doctree: nodes.document) -> None:
        page = self.pages[app.env.docname]
        page.complete(doctree)
        app.env.metadata[app.env.docname]["source_digest"] = digest(*page.inputs)

    def relink(self, _app: Sphinx, env: BuildEnvironment) -> list[str]:
        """Every page is written again when a label moves, or a page's title or a definition changes."""
        places = [(label, place.page.name) for label, place in self.links.places.items()]
        targets = repr([places, list(map(title, self.links.pages.values())), self.terms])
        before, env.iclbook_targets = getattr(env, "iclbook_targets", None), targets  # type: ignore[attr-defined]
        # Sphinx keeps the search's index entries only for the pages that it writes, so a glossary always is.
        return [
            name for name, page in self.links.pages.items() if before != targets or page.holds("glossary")
        ]

    def resolved(self, app: Sphinx, doctree: nodes.document, name: str) -> None:
        self.written.add(name)
        self.terms.decorate(app, doctree, name)

    def decorate(
        self, _app: Sphinx, name: str, _template: str, context: dict[str, Any], _doctree: object
    ) -> None:
        if name in self.buttons:
            context["notebook_file"], context["repository_links"] = self.buttons[name]

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        if error:
            return
        fonts.write_fonts(self.site / "_static", self.book.work / "cache" / "fonts", maths.characters(app))
        self._write_notebooks()
        read = sorted({str(file) for files in app.env.dependencies.values() for file in files})
        doubtful = sorted(self.written) if self.warnings.total else []
        receipt = Receipt(self.layout, doubtful, list(self.judgement.runs), read, f"{self.judgement}.")
        receipt.save(self.state)
        if self.judgement.problems:
            self._fail(str(self.judgement))
        if self.warnings.total:
            self._fail(f"FAILED: {self.warnings.total} warning(s), shown above.")
        with self._failing_on_bad_input():
            self.shelf.fill(self.site)
        atexit.unregister(self.shelf.withdraw)
        print(receipt.summary, flush=True)

    def _write_notebooks(self) -> None:
        """Each is a script too, which is the only way in which a page on disk can read another file."""
        for name, text in self.downloads.items():
            write_whole(self.site / "notebooks" / name, text)
            write_whole(
                self.site / "_static" / "notebooks" / f"{name}.js",
                f"saveNotebook({json.dumps([name, text])});",
            )

    @contextmanager
    def _failing_on_bad_input(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._fail(f"{error}\nFAILED.")

    def _fail(self, message: str) -> NoReturn:
        """Stop without the traceback that Sphinx and Jupyter Book would print over the message."""
        self.shelf.withdraw()
        atexit.unregister(self.shelf.withdraw)
        print(f"\n{message}\nNo site was written.", file=sys.stderr, flush=True)
        raise SystemExit(1)


def _renderer() -> list[bytes]:
    """The code and templates that turn a page's source into HTML."""
    files = sorted(Path(__file__).parent.rglob("*"))
    return [file.read_bytes() for file in files if file.suffix in {".py", ".html"}]


def setup(app: Sphinx) -> dict[str, Any]:
    build = _Build(app)
    app.add_config_value("iclbook_student", False, "env")
    # Jupyter Book sets this for an extension that we leave out.
    app.add_config_value("comments_config", {}, "")
    maths.install(app)
    theme.install(app)
    workbenches.install(app, build.book)
    app.connect("builder-inited", build.start)
    app.connect("env-get-outdated", build.outdated)
    app.connect("source-read", build.read)
    app.connect("doctree-read", build.note, priority=300)
    app.connect("env-updated", build.relink)
    app.connect("doctree-resolved", build.resolved)
    app.connect("html-page-context", build.decorate)
    app.connect("build-finished", build.finish, priority=900)
    return {"parallel_read_safe": False, "parallel_write_safe": True}
