"""A page's source, cut into cells."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

VERBATIM = {"code-cell", "code-block", "code", "math", "mermaid"}
"""The directives whose body is not Markdown."""

_BLOCKS = MarkdownIt().use(colon_fence_plugin).disable("inline")
_PAGE = MarkdownIt().use(colon_fence_plugin).use(front_matter_plugin).disable("inline")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_DIRECTIVE = re.compile(r"\s*\{([\w:-]+)\}\s*(.*)")
_OPTIONS = re.compile(r"---\n(?P<block>(?:.*\n)*?)---\n|(?P<lines>(?::[\w-]+:.*\n)*)")


def without_comments(text: str) -> str:
    """The text as a reader gets it, with its lines still in their places."""
    return _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)


class Problem(NamedTuple):
    """One reason why the book cannot be published."""

    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


@dataclass(frozen=True)
class Cell:
    """A run of Markdown, or one directive. A code cell is the directive `code-cell`."""

    kind: str
    """Either `markdown` or the name of the directive."""
    line: int
    """Where the cell opens, counting from 1."""
    body_line: int
    body: str
    argument: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    file: str = ""
    fault: str = ""
    """Why the options could not be read, if they could not."""

    @property
    def tags(self) -> list[str]:
        tags = self.options.get("tags")
        return list(map(str, tags)) if isinstance(tags, list) else []

    @property
    def is_dropdown(self) -> bool:
        return "dropdown" in (self.kind, *self.option("class").split())

    def option(self, name: str) -> str:
        """An option as one line of text, which is empty if it is not given."""
        value = self.options.get(name)
        return "" if value is None else " ".join(str(value).split())

    @cached_property
    def inner(self) -> list[tuple["Cell", range]]:
        """The directives in the body, each with the lines of the body that it takes up."""
        if self.kind in VERBATIM or not re.search(r"[:`~]{3} *\{", self.body):
            return []
        return [
            (cell, range(*token.map))
            for token in _BLOCKS.parse(f"{self.body}\n")
            if token.map and (cell := _directive(token, self.file, self.body_line + token.map[0]))
        ]

    @property
    def prose(self) -> list[tuple[int, str]]:
        """The stretches of the body around its directives, each with its line."""
        if self.kind in VERBATIM:
            return []
        lines = self.body.split("\n")
        starts = [0, *(span.stop for _, span in self.inner)]
        ends = [*(span.start for _, span in self.inner), len(lines)]
        return [(self.body_line + a, "\n".join(lines[a:b])) for a, b in zip(starts, ends, strict=True)]


def walk(cells: Iterable[Cell]) -> Iterator[Cell]:
    """Each cell, followed by the directives inside it."""
    for cell in cells:
        yield cell
        yield from walk(inner for inner, _ in cell.inner)


@dataclass(frozen=True)
class Page:
    name: str
    """The path from the book's root, without `.md`."""
    text: str

    @property
    def file(self) -> str:
        return f"{self.name}.md"

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).name

    @property
    def cells(self) -> list[Cell]:
        return _cells(self)

    @property
    def code_cells(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.kind == "code-cell"]

    def holds(self, kind: str) -> bool:
        return any(cell.kind == kind for cell in self.cells)


@lru_cache(maxsize=1024)
def _cells(page: Page) -> list[Cell]:
    lines, cells, done = page.text.split("\n"), [], 0

    def markdown(end: int) -> None:
        if (body := "\n".join(lines[done:end])).strip():
            cells.append(Cell("markdown", done + 1, done + 1, body, file=page.file))

    for token in _PAGE.parse(page.text):
        if token.map and not token.level:
            cell = _directive(token, page.file, token.map[0] + 1)
            if cell or token.type == "front_matter":
                markdown(token.map[0])
                cells += [cell] if cell else []
                done = token.map[1]
    markdown(len(lines))
    return cells


def _directive(token: Token, file: str, line: int) -> Cell | None:
    if not (token.type.endswith("fence") and (opening := _DIRECTIVE.match(token.info))):
        return None
    header = _OPTIONS.match(token.content)
    assert header, "the pattern matches an empty header"
    options, fault = _options(header)
    body, body_line = token.content[header.end() :].rstrip("\n"), line + 1 + header[0].count("\n")
    return Cell(opening[1], line, body_line, body, opening[2].strip(), options, file, fault)


def _options(header: re.Match[str]) -> tuple[dict[str, Any], str]:
    """A block between dashes is YAML. After `:name:` comes text, unless it opens like a list or a string."""
    pairs = re.findall(r":([\w-]+):[ \t]*(.*)", header["lines"] or "")
    try:
        options = yaml.load(header["block"] or "", yaml.CSafeLoader) or {
            name: yaml.load(text, yaml.CSafeLoader)
            if re.fullmatch(r"""\[[^]]*\]?|".*"|'.*'""", text)
            else text
            for name, text in ((name, text.strip()) for name, text in pairs)
        }
    except yaml.YAMLError as error:
        return {}, f"the options are not valid YAML: {' '.join(str(error).split())}"
    if not isinstance(options, dict) or len(options) < len(pairs):
        return {}, "each option must be given once, as `name: value`"
    return options, ""
