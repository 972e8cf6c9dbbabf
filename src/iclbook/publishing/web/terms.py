"""The glossary on the site: each term leads to its definition, from later pages and from the search."""

import re
from collections.abc import Callable
from contextlib import suppress

from docutils import nodes
from markdown_it import MarkdownIt
from sphinx import addnodes
from sphinx.application import Sphinx

from iclbook.errors import InputError
from iclbook.pages import glossary
from iclbook.pages.cells import Page
from iclbook.pages.inline import ProseWriter
from iclbook.pages.links import Links, Place

_NOT_PROSE = (nodes.reference, nodes.literal, nodes.math, nodes.raw, nodes.strong, nodes.thead)
_INLINE = MarkdownIt()


class Terms:
    def __init__(self, links: Links) -> None:
        self._links = links
        self._entries = {entry.label: (page, entry) for page, entry in links.terms}
        self._homes = {label: self._home(*found) for label, found in self._entries.items()}
        self._definitions = {label: self._definition(*found) for label, found in self._entries.items()}

    def __repr__(self) -> str:
        return repr([[entry.source for _, entry in self._entries.values()], self._homes, self._definitions])

    def decorate(self, app: Sphinx, doctree: nodes.document, name: str) -> None:
        page = self._links.pages.get(name)
        if page and page.holds("glossary"):
            self._index(doctree)
        elif page and not page.holds("bibliography"):
            self._link_first_uses(doctree, name, lambda other: app.builder.get_relative_uri(name, other))
        for link in doctree.findall(nodes.reference):
            if definition := self._definitions.get(link.get("refuri", "").partition("#")[2]):
                link["classes"].append("icl-term")
                link["reftitle"] = definition

    def _home(self, page: Page, entry: glossary.Entry) -> int:
        """The position of the page that introduces a term. One that is left out comes before all."""
        with suppress(InputError, ValueError):
            if isinstance(place := self._links.find(page.file, entry.home), Place):
                return list(self._links.pages).index(place.page.name)
        return -1

    def _index(self, doctree: nodes.document) -> None:
        """Search puts a main index entry first, and opens at it."""
        entries = [
            ("single", re.sub("[;,!]", "", form), label, "main", None)
            for label, (_, entry) in self._entries.items()
            for spelling in entry.spellings
            for form in (spelling, f"{spelling}s", spelling.replace("-", " "))
            if label in doctree.ids
        ]
        doctree.append(addnodes.index(entries=entries))

    def _link_first_uses(self, doctree: nodes.document, name: str, address: Callable[[str], str]) -> None:
        """Once in each section, since a reader may arrive at any."""
        position, seen = list(self._links.pages).index(name), set()
        labels = {
            spelling: label for label, (_, entry) in self._entries.items() for spelling in entry.spellings
        }

        def link(use: re.Match[str], section: nodes.Node) -> nodes.reference | None:
            page, entry = self._entries[labels[glossary.spelling(use[1])]]
            if entry.everyday or self._homes[entry.label] >= position or (id(section), entry.label) in seen:
                return None
            seen.add((id(section), entry.label))
            return nodes.reference("", use[0], refuri=f"{address(page.name)}#{entry.label}", internal=True)

        uses = _uses(labels)
        for text in list(doctree.findall(nodes.Text)) if labels else ():
            if (section := _section_of_prose(text)) is not None:
                _split(text, [(use, made) for use in uses.finditer(text) if (made := link(use, section))])

    def _definition(self, page: Page, entry: glossary.Entry) -> str:
        meaning = ProseWriter(self._links, page).prose(entry.meaning, entry.line)
        (line,) = _INLINE.parseInline(" ".join(meaning.split()))
        words = "".join(token.content for token in line.children or () if token.type != "html_inline")
        return f"{entry.name}: {words.replace('$', '')}"


def _uses(spellings: dict[str, str]) -> re.Pattern[str]:
    """The longest term wins, so that "posterior predictive" is not taken for "posterior"."""
    patterns = (
        r"\s+".join(map(re.escape, spelling.split())) for spelling in sorted(spellings, key=len)[::-1]
    )
    return re.compile(rf"(?<![\w-])({'|'.join(patterns)})s?(?![\w-])".replace("'", "['’]"), re.IGNORECASE)


def _section_of_prose(text: nodes.Text) -> nodes.Node | None:
    node, in_paragraph = text.parent, False
    while node is not None and not isinstance(node, (nodes.section, *_NOT_PROSE)):
        node, in_paragraph = node.parent, in_paragraph or isinstance(node, nodes.paragraph)
    return node if in_paragraph and isinstance(node, nodes.section) else None


def _split(text: nodes.Text, links: list[tuple[re.Match[str], nodes.reference]]) -> None:
    pieces: list[nodes.Node] = []
    done = 0
    for use, link in links:
        pieces += [nodes.Text(text[done : use.start()]), link]
        done = use.end()
    if links:
        parent = text.parent
        place = next(place for place, child in enumerate(parent.children) if child is text)
        parent[place : place + 1] = [*pieces, nodes.Text(text[done:])]
