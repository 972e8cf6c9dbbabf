"""The workbenches' part in a Sphinx build."""

import shutil
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from iclbook.pages.book import Book
from iclbook.workbench import markup
from iclbook.workbench.library import library
from iclbook.workbench.runtime import PLACE, UnavailableError, runtime
from iclbook.writing import digest, write_whole

_HERE = Path(__file__).parent
_STATIC = _HERE / "static"


def install(app: Sphinx, book: Book) -> None:
    workbenches = _Workbenches(book)
    app.add_node(markup.Division, html=(markup.open_division, markup.close_division))
    app.connect("builder-inited", workbenches.supply, priority=600)
    app.connect("env-get-outdated", workbenches.outdated)
    app.connect("doctree-read", workbenches.mark)
    app.connect("html-page-context", workbenches.link)


class _Workbenches:
    """One build's state, with a method for each of Sphinx's events."""

    def __init__(self, book: Book) -> None:
        self._book = book
        self._pages: list[str] = []
        self._runtime: Path | None = None
        self._version = ""
        """Names the folder of scripts and runtime, so that a browser never mixes old ones with new."""

    def supply(self, app: Sphinx) -> None:
        """Write what the pages will load. A book with no workbench needs nothing, and fetches nothing."""
        folder = Path(app.outdir) / PLACE
        shutil.rmtree(folder, ignore_errors=True)
        self._pages = [
            page.name for page in self._book.pages if any(markup.TAG in cell.tags for cell in page.cells)
        ]
        if not self._pages:
            return
        self._runtime = self._fetched()
        sources = [path.read_bytes() for path in sorted([*_STATIC.iterdir(), *_HERE.glob("*.py")])]
        self._version = digest(self._runtime.name if self._runtime else "", *sources)[:8]
        shutil.copytree(_STATIC, folder / self._version)
        if self._runtime:
            shutil.copytree(self._runtime, folder / self._version, dirs_exist_ok=True)
            for name, content in library(student=app.config.iclbook_student).items():
                write_whole(folder / "library" / name, content)

    def outdated(self, _app: Sphinx, env: BuildEnvironment, *_changes: set[str]) -> list[str]:
        return [name for name in self._pages if env.metadata.get(name, {}).get("workbench") != self._version]

    def mark(self, app: Sphinx, doctree: nodes.document) -> None:
        if app.env.docname in self._pages:
            markup.mark_workbenches(doctree, bundled=bool(self._runtime))
            app.env.metadata[app.env.docname]["workbench"] = self._version

    def link(self, app: Sphinx, name: str, *_page: Any) -> None:
        if name in self._pages:
            app.add_css_file(f"workbench/{self._version}/workbench.css", priority=950)
        if name in self._pages and self._runtime:
            size = sum(
                path.stat().st_size for path in self._runtime.iterdir() if path.suffix in {".wasm", ".zip"}
            )
            app.add_js_file(f"workbench/{self._version}/start.js", **{"data-bytes": str(size)})  # type: ignore[arg-type]

    def _fetched(self) -> Path | None:
        try:
            return runtime(self._book.work)
        except UnavailableError as error:
            print(f"The workbenches will show their code, but cannot run it: {error}", flush=True)
            return None
