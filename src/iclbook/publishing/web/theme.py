"""The styles, scripts and header links that each page of the site gets."""

from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform

from iclbook.display import palette
from iclbook.display.charts import STYLESHEET
from iclbook.pages.book import Book
from iclbook.publishing.forms import ASSETS
from iclbook.publishing.web.fonts import icon_styles
from iclbook.writing import write_whole

TEMPLATES = Path(__file__).parents[1] / "templates"


def assets(book: Book, *, self_checks: bool) -> dict[str, str]:
    """The book's one stylesheet and one script, by file name."""
    light, dark = palette.variables(), palette.variables(dark=True)
    texts = {".css": [f"html{{{light}}}", f"@media screen{{html[data-theme=dark]{{{dark}}}}}"], ".js": []}
    texts[".css"].append(icon_styles())
    files = [STYLESHEET, *sorted(book.assets.glob("*.css")), *sorted(book.assets.glob("*.js"))]
    if self_checks and any(page.holds("self-check") for page in book.pages):
        files += map(Path, ASSETS)
    for file in files:
        texts[file.suffix].append(file.read_text(encoding="utf-8"))
    return {f"iclbook{suffix}": "\n".join(parts) for suffix, parts in texts.items()}


def add_assets(app: Sphinx, files: dict[str, str]) -> None:
    """They are written before the pages, which link to each by its checksum."""
    for name, text in files.items():
        write_whole(Path(app.outdir) / "_static" / name, text)
    app.add_css_file("iclbook.css", priority=900)
    app.add_js_file("iclbook.js")


def _tidy_doctree(_app: Sphinx, doctree: nodes.document) -> None:
    """A heading's link uses its permanent label, and search skips the data behind figures and explorers."""
    for section in doctree.findall(nodes.section):
        section["ids"].reverse()
    for raw in list(doctree.findall(nodes.raw)):
        if raw.astext().startswith(('<div class="icl-explorer"', '<div class="icl-figure')):
            raw.replace_self(_Drawing(html=raw.astext()))


def _name_folds(_app: Sphinx, _name: str, _template: str, context: dict[str, Any], _doctree: object) -> None:
    """A screen reader should say "Show the code", as the page does, and not myst-nb's label."""
    if "body" in context:
        context["body"] = context["body"].replace('<summary aria-label="Toggle hidden content">', "<summary>")


class _PlainRules(SphinxTransform):
    """Docutils refuses a horizontal rule in many places where Markdown allows one."""

    default_priority = 800

    def apply(self, **_options: Any) -> None:
        for rule in list(self.document.findall(nodes.transition)):
            rule.replace_self(nodes.raw("", "<hr>", format="html"))


class _Drawing(nodes.General, nodes.Element):
    """Raw HTML that the search index does not read."""


def _visit_drawing(translator: Any, node: _Drawing) -> None:
    translator.body.append(node["html"])
    raise nodes.SkipNode


def install(app: Sphinx) -> None:
    app.config.templates_path.insert(0, str(TEMPLATES))
    app.add_transform(_PlainRules)
    app.add_node(_Drawing, html=(_visit_drawing, None))
    app.connect("doctree-read", _tidy_doctree, priority=400)
    app.connect("html-page-context", _name_folds)
