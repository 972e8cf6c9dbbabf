"""The text that a reader sees, from markdown-it's tokens, with each character's place in the source."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.myst_blocks import myst_block_plugin
from mdit_py_plugins.myst_role import myst_role_plugin

from iclbook.pages.cells import VERBATIM, Cell, Page
from iclbook.pages.inline import HTML_ROLES

CODE, BREAK = "\0", "\1"
"""Stand for something that is not prose, and for the end of a block."""

_MARKDOWN = (
    MarkdownIt("commonmark")
    .enable("table")
    .disable("text_join")
    .use(front_matter_plugin)
    .use(colon_fence_plugin)
    .use(deflist_plugin)
    .use(dollarmath_plugin, double_inline=True)
    .use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    .use(myst_block_plugin)
    .use(myst_role_plugin)
)
# An opening inside code must not swallow the prose after it, so markdown-it is left any comment in doubt.
_COMMENT = re.compile(r"<!--(?:[nqcx] (?:(?!<!--|\n\n).)*?|(?:(?!<!--|\n\n)[^`])*?)-->", re.DOTALL)
_TAKE_A_NAME = {*VERBATIM, "figure", "image", "exercise"}
_PROSE_OPTIONS = {"caption", "alt", "title"}
_LOOK_UP = {"ref", "doc", "numref"}
_BARE_NUMBER = re.compile(r"[-−+]?[\d.,/]*\d(?:e[-+]?\d+)?%?")
_WORD = re.compile(r"(?:\S|(?<=\d)[\u202f\u2009](?=\d))+|\s+")
_ADDRESS = re.compile(r"\(?https?://")
_DESTINATION = re.compile(r"\](?:\[[^\]\n]*\]|\(\s*(?:<[^>\n]*>|(?:\\.|[^\s()]|\([^\s()]*\))*+))?")
_INLINE_TAGS = {"a", "abbr", "b", "code", "em", "i", "kbd", "mark", "s", "small", "span", "strong", "u"}
_SCRIPTS = {"sup": "^{", "sub": "_{"}
_DEEPEST = 20


class Spans(list[tuple[int, int]]):
    """Stretches of a text, in order."""

    def around(self, place: int) -> tuple[int, int] | None:
        found = bisect_right(self, place, key=lambda span: span[0]) - 1
        return self[found] if found >= 0 and place < self[found][1] else None


@dataclass(frozen=True)
class Visible:
    text: str
    """Maths is still LaTeX, without its dollars and with true minus signs."""
    offsets: Sequence[int] = ()
    """Where each character is in the page's source."""
    maths: Spans = field(default_factory=Spans)
    links: Spans = field(default_factory=Spans)
    comments: Sequence[tuple[re.Match[str], int]] = ()
    """Each comment outside code, and the last character that the reader sees before it."""


def visible(page: Page) -> Visible:
    """As on the site, comments are taken out before the Markdown is read."""
    comments = list(_COMMENT.finditer(page.text))
    kept, done = list[int](), 0
    for comment in comments:
        kept += range(done, comment.start())
        kept += (comment.start() + newline.start() for newline in re.finditer("\n", comment[0]))
        done = comment.end()
    kept += range(done, len(page.text))
    reader = _Reader("".join(map(page.text.__getitem__, kept)))
    reader.blocks(reader.source, 0)
    kept.append(len(page.text))
    text, offsets = "".join(reader.pieces), [kept[place] for place in reader.places]
    marks = [place for place, character in enumerate(text) if character not in f" {BREAK}"]
    before = []
    for comment in comments:
        if not reader.code.around(bisect_left(kept, comment.start())):
            seen = bisect_left(marks, comment.start(), key=offsets.__getitem__)
            before.append((comment, marks[seen - 1] if seen else -1))
    return Visible(text, offsets, reader.maths, reader.links, before)


class _Reader:
    """Tokens know only their lines, so each word is found again in the source, after the one before it."""

    def __init__(self, source: str) -> None:
        self.source, self.cursor, self.limit, self.depth = source, 0, len(source), 0
        self.starts = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]
        self.pieces: list[str] = []
        self.places: list[int] = []
        self.maths, self.links, self.code = Spans(), Spans(), Spans()

    def blocks(self, text: str, first_line: int) -> None:
        in_table = False
        for token in _MARKDOWN.parse(text):
            in_table = token.type == "table_open" or (in_table and token.type != "table_close")
            if token.map:
                first, last = (first_line + line for line in token.map)
                self.cursor, self.limit = max(self.cursor, self._start(first)), self._start(last + 1)
                if token.type == "inline" and not in_table:  # Past any list marker.
                    opening = token.content.partition("\n")[0]
                    self.cursor = max(
                        self.cursor, self.source.rfind(opening, self.cursor, self._start(first + 1))
                    )
                self._block(token, first, last)
                self.put(BREAK)

    def words(self, text: str) -> None:
        for word in _WORD.findall(text):
            if word.isspace():
                self.put(" ")
            elif (found := self.skip(word)) is None:
                self.put(word)
            elif _ADDRESS.match(word):
                self.put(CODE)
            else:
                self.pieces.append(word)
                self.places += range(found, self.cursor)

    def skip(self, text: str) -> int | None:
        """Move past the next occurrence of a text, and return where it began."""
        if (found := self.source.find(text, self.cursor, self.limit)) < 0:
            return None
        self.cursor = found + len(text)
        return found

    def skip_words(self, text: str) -> None:
        for word in text.split():
            self.skip(word)

    def put(self, text: str) -> None:
        """Add something that is not in the source as it stands."""
        if not (text in (" ", BREAK) and self.pieces[-1:] in ([text], [BREAK])):
            self.pieces.append(text)
            self.places += [max(self.cursor - 1, 0)] * len(text)

    def _start(self, line: int) -> int:
        return min(self.starts[min(line, len(self.starts) - 1)], len(self.source))

    def _block(self, token: Token, first: int, last: int) -> None:
        if token.type == "inline":
            self._inline(token.children)
        elif token.type.startswith("math_block"):
            self._maths(token.content)
        elif token.type == "html_block":
            _Html(self).read(token.content)
        elif token.type == "ordered_list_open" and int(start := token.attrs.get("start", 1)) > 9:
            self.words(str(start))  # More likely the end of a sentence than the start of a list.
        elif token.type.endswith("fence") and token.info.lstrip().startswith("{"):
            cell = Page("", f"{token.markup}{token.info}\n{token.content}{token.markup}").cells[0]
            self._directive(cell, first, last)
        elif token.type == "colon_fence":
            self._nested(token.content, first + 1)
        elif token.type in {"fence", "code_block"}:
            self._code(first, last)

    def _directive(self, cell: Cell, first: int, last: int) -> None:
        self.skip("}")
        if cell.kind == "math":
            self._maths(cell.argument)
        elif cell.kind not in _TAKE_A_NAME:
            self._phrase(cell.argument)
        for name in cell.options:
            if name in _PROSE_OPTIONS:
                key = re.compile(rf"(?m)^[ >]*:?{name}:").search(self.source, self.cursor, self.limit)
                self.cursor = key.end() if key else self.cursor
                self._phrase(cell.option(name))
        body = first + cell.body_line - 1
        self.cursor = max(self.cursor, self._start(body))
        if cell.kind == "math":
            self._maths(cell.body)
        elif cell.kind == "mermaid":
            self.words(cell.body)
        elif cell.kind in VERBATIM:
            self._code(body, last)
        elif cell.kind == "glossary":  # Its definitions are indented, and are not code.
            self._nested(re.sub(r"(?m)^ +", "", cell.body), body)
        else:
            self._nested(cell.body, body)

    def _nested(self, text: str, first_line: int) -> None:
        self.depth += 1
        self.blocks(text, first_line) if self.depth <= _DEEPEST else self.words(text)
        self.depth -= 1

    def _code(self, first: int, last: int) -> None:
        self.code.append((self._start(first), self._start(last) - 1))
        self.cursor = max(self.cursor, self._start(last) - 1)
        self.put(CODE)

    def _phrase(self, text: str) -> None:
        self._inline(_MARKDOWN.parseInline(text)[0].children)
        self.put(BREAK)

    def _maths(self, latex: str) -> None:
        done = len(self.pieces)
        with self._within(self.maths):
            self.words(latex.strip())
        self.pieces[done:] = [piece.replace("-", "−") for piece in self.pieces[done:]]

    @contextmanager
    def _within(self, spans: Spans) -> Iterator[None]:
        start = len(self.places)
        yield
        spans.append((start, len(self.places)))

    def _inline(self, tokens: Sequence[Token] | None) -> None:
        opened, start = None, 0
        for token in tokens or ():
            if token.type == "link_open":
                opened, start = token, len(self.places)
            elif token.type == "link_close" and opened and opened.markup != "autolink":
                self.links.append((start, len(self.places)))
                self._destination(opened)
            elif token.type == "image":
                self.put(BREAK)
                self._inline(token.children)
                self._destination(token)
                self.put(BREAK)
            else:
                self._span(token)

    def _span(self, token: Token) -> None:
        if token.type == "text" or (token.type == "code_inline" and _BARE_NUMBER.fullmatch(token.content)):
            self.words(token.content)
        elif token.type == "text_special":
            self.skip(token.markup)
            self.put(" " if token.content == "\xa0" else token.content)
        elif token.type.endswith("break"):
            self.put(" ")
        elif token.type.startswith("math_inline"):
            self._maths(token.content)
        elif token.type == "html_inline":
            _Html(self).read(token.content)
        elif token.type == "myst_role":
            self._role(token.meta["name"], token.content)
        elif token.type == "footnote_ref":
            self.skip(f"[^{token.meta['label']}]")
        elif token.type == "code_inline":
            self._opaque(token.content)

    def _role(self, name: str, content: str) -> None:
        self.skip(f"{{{name}}}")
        shown, bracket, target = content.partition("<")
        if name == "math":
            self._maths(content)
        elif name.startswith("cite") or (name in _LOOK_UP and not bracket):
            self._opaque(content)
        elif opening := _SCRIPTS.get(HTML_ROLES.get(name, "")):
            self.put(opening)
            self.words(content)
            self.put("}")
        else:
            with self._within(self.links if name in _LOOK_UP else Spans()):
                self.words(shown.rstrip() if content.endswith(">") else content)
            self.skip_words(target * content.endswith(">"))

    def _opaque(self, content: str) -> None:
        start = self.cursor
        self.skip_words(content)
        self.code.append((start + 1, self.cursor))
        self.put(CODE)

    def _destination(self, token: Token) -> None:
        if found := _DESTINATION.search(self.source, self.cursor, self.limit):
            self.cursor = found.end()
        if title := token.attrs.get("title"):
            self.put(BREAK)
            self.words(str(title))
            self.put(BREAK)


class _Html(HTMLParser):
    def __init__(self, reader: _Reader) -> None:
        super().__init__()
        self.reader, self.hidden = reader, False

    def read(self, html: str) -> None:
        self.feed(html)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.hidden = tag in {"script", "style", "pre"}
        for name, value in attrs:
            self.reader.skip(name)
            if name in {"alt", "title", "aria-label"}:
                self.reader.words(value or "")
                self.reader.put(BREAK)
            else:
                self.reader.skip_words(value or "")
        self._edge(tag, _SCRIPTS | {"br": " "})

    def handle_endtag(self, tag: str) -> None:
        self.hidden = False
        self.reader.skip("</")
        self._edge(tag, {"sup": "}", "sub": "}", "br": " "})

    def handle_comment(self, data: str) -> None:
        self.reader.skip_words(data)

    def handle_data(self, data: str) -> None:
        self.reader.skip_words(data) if self.hidden else self.reader.words(data)

    def _edge(self, tag: str, signs: dict[str, str]) -> None:
        if tag not in _INLINE_TAGS:
            self.reader.put(signs.get(tag, BREAK))
        self.reader.skip(">")
