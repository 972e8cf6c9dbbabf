"""The MyST inside a paragraph: links, images, roles and marks."""

import posixpath
import re
from collections.abc import Callable
from functools import cached_property
from html import escape
from pathlib import Path

from iclbook.errors import InputError
from iclbook.pages import citations
from iclbook.pages.cells import Cell, Page, Problem, walk
from iclbook.pages.links import ELSEWHERE, Links, Place
from iclbook.pages.patterns import (
    LINK,
    LINK_BY_NAME,
    LINK_DEFINITION,
    MARK,
    REMARK,
    ROLE,
    Construct,
    lines_before,
)

SEE_THE_LIST = "docs/authoring.md lists those that a page may use"

HTML_ROLES = {"sub": "sub", "subscript": "sub", "sup": "sup", "superscript": "sup", "kbd": "kbd"}
"""The roles that are written as an HTML element, and its tag."""


class ProseWriter:
    """Rewrites one page's prose. What it cannot, it leaves as it is and notes in `problems`.

    By itself it writes prose that travels alone, with no link into the book and no picture. The site and the
    notebooks each override the methods for what Markdown has no way to say.
    """

    def __init__(self, links: Links, page: Page) -> None:
        self.links, self.book, self.page = links, links.book, page
        self.problems: list[Problem] = []

    def picture(self, cell: Cell, file: Path, alt: str, caption: str) -> str:
        """An image or a figure, whose cell holds any other options."""
        return caption or alt

    def link(self, text: str, to: Place | Path) -> str:
        return text

    def figure_number(self, text: str, figure: Place) -> str:
        """`text` may hold `%s` or `{number}` where the number goes."""
        return self.link(figure.title if re.search(r"%s|\{number\}|^$", text) else text, figure)

    def for_screens(self, text: str) -> str:
        return text

    def prose(self, text: str, line: int) -> str:
        steps: list[tuple[Construct, Callable[[re.Match[str]], str]]] = [
            (MARK, self._mark),
            (REMARK, lambda remark: "\n" * remark[0].count("\n")),
            *[(LINK_DEFINITION, lambda _: ""), (LINK_BY_NAME, self._link_by_name)] * bool(self._named_links),
            (LINK, self._link),
            (ROLE, self._role),
        ]
        for construct, rewrite in steps:
            text = construct.replace(text, self._noting(rewrite, line))
        return text

    def relative(self, file: Path | str) -> str:
        """The way from this page to a file of the book."""
        return posixpath.relpath(
            (self.book.root / file).as_posix(), (self.book.root / self.page.file).parent.as_posix()
        )

    def complain(self, line: int, message: object) -> None:
        self.problems.append(Problem(self.page.file, line, str(message)))

    def _picture(self, cell: Cell, address: str, alt: str, caption: str) -> str:
        if ELSEWHERE.match(address):
            raise InputError(f"{address} is on another site: save the image in the book")
        if not (file := self.links.file(self.page.file, address)).is_file():
            raise InputError(f"there is no image {address!r}")
        if not alt.strip() or (cell.kind == "figure" and not caption):
            needs = "a figure needs both a caption and" if cell.kind == "figure" else "an image needs"
            raise InputError(f"{needs} alt text")
        return self.picture(cell, file, alt, caption)

    def _noting(self, rewrite: Callable[[re.Match[str]], str], line: int) -> Callable[[re.Match[str]], str]:
        def noting(found: re.Match[str]) -> str:
            try:
                return rewrite(found)
            except InputError as error:
                self.complain(line + lines_before(found), error)
                return re.sub(r"[\[\]{}`]", r"\\\g<0>", found[0])

        return noting

    def _mark(self, mark: re.Match[str]) -> str:
        if mark["condition"] not in {"solutions", "screen"}:
            raise InputError(
                f"a mark must be <!--if solutions--> or <!--if screen-->, got {mark['condition']!r}"
            )
        if mark["text"] is None or "<!--if " in mark["text"]:
            raise InputError(
                f"<!--if {mark['condition']}--> needs <!--end--> before the paragraph or another mark"
            )
        if mark["condition"] == "screen":
            return self.for_screens(mark["text"])
        return "" if self.links.student else mark["text"]

    @cached_property
    def _named_links(self) -> dict[str, str]:
        texts = (text for cell in walk(self.page.cells) for _, text in cell.prose if "]: " in text)
        return {
            link["name"].lower(): link["address"] for text in texts for link in LINK_DEFINITION.find(text)
        }

    def _link_by_name(self, link: re.Match[str]) -> str:
        address = self._named_links.get((link["name"] or link["text"]).lower())
        return f"[{link['text']}]({address})" if address else link[0]

    def _link(self, link: re.Match[str]) -> str:
        if link["address"].startswith("data:image/"):
            return link[0]
        if link["image"]:
            return self._picture(Cell("markdown", 0, 0, ""), link["address"], link["text"], "")
        text = LINK.replace(link["text"], self._link)
        if ELSEWHERE.match(link["address"].lstrip("<")):
            return f"[{text}{link.string[link.end('text') : link.end()]}"
        return self._linked(text, self.links.find(self.page.file, link["address"]))

    def _linked(self, text: str, to: Place | Path) -> str:
        if isinstance(to, Path):
            return self.link(text or to.name, to)
        return self.link(text or to.title, to) if self.links.has(to) else text or to.title

    def _role(self, found: re.Match[str]) -> str:
        role, content = found["role"], found["content"]
        titled = re.fullmatch(r"(.*?)\s*<(.*)>", content, re.DOTALL)
        text, name = titled.groups() if titled else ("", content)
        match role:
            case _ if role in citations.ROLES:
                return citations.citation(self.book, role, content, self._cited)
            case _ if role in HTML_ROLES:
                return f"<{HTML_ROLES[role]}>{escape(content)}</{HTML_ROLES[role]}>"
            case "math":
                return f"${content}$"
            case "ref" | "doc" | "download":
                return self._linked(text, self.links.find(self.page.file, "#" * (role == "ref") + name))
            case "term":
                return self._linked(text or name, self.links.find("", f"#{self.links.term(name).label}"))
            case "numref":
                return self._numbered(text, name)
        raise InputError(f"unknown role {{{role}}}: {SEE_THE_LIST}")

    def _cited(self, text: str, key: str) -> str:
        reference = self.links.places.get(key.lower())
        return self.link(text, reference) if reference else text

    def _numbered(self, text: str, label: str) -> str:
        figure = self.links.find("", f"#{label}")
        if not (isinstance(figure, Place) and figure.figure):
            raise InputError(f"{{numref}} needs the name of a figure, got {label!r}")
        return self.figure_number(text, figure) if self.links.has(figure) else "a figure that is left out"
