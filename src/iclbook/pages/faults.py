"""Everything that stops a build and can be found without running a page."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Any

from docutils.parsers.rst.directives.images import Figure, Image
from markdown_it import MarkdownIt
from markdown_it.token import Token
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments.lexers import find_lexer_class_by_name
from pygments.util import ClassNotFound

from iclbook.errors import InputError
from iclbook.pages import diagrams, editions
from iclbook.pages.book import Book
from iclbook.pages.cells import Cell, Page, Problem, walk
from iclbook.pages.links import Links
from iclbook.pages.markup import CALLOUTS, Writer
from iclbook.pages.patterns import FOOTNOTE, lines_before

TAGS = (
    *("hide-input", "hide-output", "hide-cell", "remove-input", "remove-output", "remove-cell"),
    *("slow", "workbench", "workbench-setup", "workbench-check"),
)
MATHML = LatexToMathML(fancy_error=False)

_MARKDOWN = MarkdownIt().enable("table").use(dollarmath_plugin)
_BLOCKS = MarkdownIt().enable("table").use(dollarmath_plugin).disable("inline")
_TOP_LEVEL = {"exercise", "self-check", "bibliography", "glossary"}
_HEADING_IN_FOLD = "a heading cannot stand in a fold: use bold text"
_Options = Mapping[str, Callable[[str], Any]]


def faults(book: Book, pages: Sequence[Page]) -> Iterator[Problem]:
    """The faults in some pages' markup, settings and links. A link may lead anywhere in the book."""
    try:
        links = Links(book)
    except InputError as error:
        yield Problem("_toc.yml", 1, str(error))
        return
    for page in pages:
        reader = _Proofreader(links, page)
        reader.read()
        yield from sorted({*reader.problems, *editions.unpaired(page), *_misnamed(links, page)})


def output_faults(output: Mapping[str, Any]) -> Iterator[str]:
    """The faults in something that a cell displays."""
    if "text/latex" in output and "text/html" not in output:
        yield from _bad_latex(output["text/latex"].strip().strip("$"))


def _misnamed(links: Links, page: Page) -> Iterator[Problem]:
    if page.name in {"search", "genindex"}:
        yield Problem(page.file, 1, f"the site needs {page.name}.html for itself: put this page in a folder")
    if page in links.book.pages and links.book.excludes(page.file):
        yield Problem(page.file, 1, "exclude_patterns in _config.yml leaves this page out")
    for place in links.labelled_on(page):
        if (first := links.places.get(place.label, place)) != place:
            message = f"the label {place.label!r} is already used at {first.page.file}:{first.line}"
            yield Problem(page.file, place.line, message)


class _Proofreader(Writer):
    """Rewrites a page only to hear the complaints, and checks the plain Markdown that is left."""

    def read(self) -> None:
        self._level = 0
        self._footnotes: list[tuple[str, bool, int]] = []
        for cell, fold in editions.with_folds(self.page):
            self._outline(cell, folded=bool(fold))
            if cell.kind == "code-cell":
                self.option(cell, "caption")
                self.option(cell, "alt")
            else:
                self.cell(cell)
        for cell in walk(self.page.cells):
            for message in (*_bad_options(cell), *_bad_tags(cell), *_bad_structure(self.page, cell)):
                self.complain(cell.line, message)
        if not self._level:
            self.complain(1, "a page needs a title, such as `# Title`")
        self._pair_footnotes()

    def diagram(self, cell: Cell, alt: str, caption: str) -> str:
        if not (alt and caption):
            self.complain(cell.line, "a figure needs both a caption and alt text")
        return diagrams.drawn(self.book, cell)

    def prose(self, text: str, line: int) -> str:
        plain = super().prose(text, line)
        for offset, message in _bad_markdown(plain):
            self.complain(line + offset, message)
        notes = FOOTNOTE.find(plain)
        self._footnotes += [(note["name"], bool(note["note"]), line + lines_before(note)) for note in notes]
        return plain

    def _outline(self, cell: Cell, *, folded: bool) -> None:
        headings = _headings(cell.body) if cell.kind == "markdown" else [(0, 2)] * (cell.kind == "exercise")
        for offset, level in headings:
            if folded or level > self._level + 1:
                jump = f"this heading is {'#' * level}, with no {'#' * (level - 1)} above it"
                self.complain(cell.line + offset, _HEADING_IN_FOLD if folded else jump)
            self._level = level

    def _pair_footnotes(self) -> None:
        counts = Counter((name, defined) for name, defined, _ in self._footnotes)
        for name, defined, line in self._footnotes:
            if counts[name, True] != 1:
                self.complain(
                    line, f"the footnote [^{name}] is defined {counts[name, True]} times instead of once"
                )
            elif defined and not counts[name, False]:
                self.complain(line, f"nothing refers to the footnote [^{name}]")


def _bad_structure(page: Page, cell: Cell) -> Iterator[str]:
    top_level, has_body = cell.kind in _TOP_LEVEL or editions.marker(cell)[0], cell.body.strip()
    if top_level and cell not in page.cells:
        yield f"{{{cell.kind}}} must stand at the top level, not in a list or a directive"
    if top_level and has_body and cell.kind != "glossary":
        yield f"text inside {{{cell.kind}}} would not be shown: put it after the closing line"
    if cell.kind == "figure" and has_body and _BLOCKS.parse(cell.body)[0].tag != "p":
        yield "a figure's caption must be a paragraph"
    if cell.is_dropdown and _headings(cell.body):
        yield _HEADING_IN_FOLD
    if cell.kind in {"code-block", "code"}:
        yield from _bad_language(cell.argument)


def _bad_tags(cell: Cell) -> Iterator[str]:
    if not isinstance(tags := cell.options.get("tags", []), list):
        yield f"tags must be a list, such as [hide-input], got {tags!r}"
    yield from (f"unknown tag {tag!r}{_perhaps(tag, TAGS)}" for tag in cell.tags if tag not in TAGS)
    if any(tag.startswith("workbench") for tag in cell.tags) and {"remove-input", "remove-cell"} & {
        *cell.tags
    }:
        yield "a workbench needs this cell's code in the page: fold it with hide-input instead of removing it"
    if cell.kind == "code-cell" and re.match(r"\s*#? *:?tags ?: *\[", cell.body):
        yield "tags must stand on the cell's first line, as `:tags: [hide-input]`"


def _bad_options(cell: Cell) -> Iterator[str]:
    if cell.fault:
        yield cell.fault
    if (allowed := _options(cell.kind)) is None:
        return
    for name in map(str, cell.options):
        if name not in allowed:
            yield f"{{{cell.kind}}} has no option {name!r}{_perhaps(name, list(allowed))}"
            continue
        try:
            allowed[name](cell.option(name))
        except ValueError as error:
            yield f"the option {name} cannot be {cell.option(name)!r}: {' '.join(str(error).split())}"


@cache
def _options(kind: str) -> _Options | None:
    """Each option of a directive and what reads it. None for a directive that is refused anyway."""
    if kind == "mermaid":
        from sphinxcontrib.mermaid import Mermaid  # It imports Sphinx, which most pages can do without.

        return Mermaid.option_spec
    known: dict[str, Any] = {
        "figure": Figure.option_spec,
        "image": Image.option_spec,
        "code-cell": dict.fromkeys(("tags", "caption", "alt", "name"), str),
        **dict.fromkeys((*CALLOUTS, "dropdown"), dict.fromkeys(("class", "name"), str)),
        **dict.fromkeys(("code-block", "code", "math"), {"name": str}),  # noqa: RUF024
        **dict.fromkeys(_TOP_LEVEL, {}),  # noqa: RUF024
    }
    return known.get(kind)


def _perhaps(word: str, choices: Sequence[str]) -> str:
    if near := get_close_matches(word, choices, n=1):
        return f": did you mean {near[0]!r}?"
    return f": the choices are {', '.join(choices)}" if choices else ""


@lru_cache(maxsize=8192)
def _headings(text: str) -> list[tuple[int, int]]:
    tokens = _BLOCKS.parse(text) if re.search(r"(?m)^ *(?:#|===|--)", text) else []
    return [(t.map[0], int(t.tag[1])) for t in tokens if t.type == "heading_open" and t.map and not t.level]


@lru_cache(maxsize=8192)
def _bad_markdown(text: str) -> list[tuple[int, str]]:
    """Each complaint, with how many lines come before it."""
    found, line = [], 0
    for block in _MARKDOWN.parse(text) if re.search(r"\$|<|```|~~~", text) else ():
        line = block.map[0] if block.map else line
        for token in block.children or [block]:
            found += [(line, message) for message in _bad_token(token)]
            line += token.type.endswith("break") + token.content.count("\n")
    return found


def _bad_token(token: Token) -> Iterator[str]:
    if token.type == "math_block_label":
        yield "equations are not numbered: to link to one, put `(label)=` on the line above it"
    elif token.type.startswith("math"):
        yield from _bad_latex(token.content)
    elif token.type == "fence":
        yield from _bad_language(token.info)
    elif token.type.startswith("html") and re.search(r"<[^>]*\ssrc=(?![\"']?data:)", token.content):
        yield "HTML cannot load a file, since none would be published: write ![alt](file) or {figure}"


def _bad_latex(latex: str) -> Iterator[str]:
    try:
        MATHML.convert_with_local_state(latex, displaystyle=True)
    except LatexError as error:
        yield f"bad LaTeX in ${latex.strip()}$: {error}"


def _bad_language(info: str) -> Iterator[str]:
    language = next(iter(info.split()), "none")
    try:
        if language not in {"none", "default"}:
            find_lexer_class_by_name(language)
    except ClassNotFound:
        yield f"unknown language {language!r} for a block of code"
