"""A page of the site, as it should read on paper."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote, urljoin

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString
from markdown_it import MarkdownIt

from iclbook.course.catalogue import EXERCISES
from iclbook.pages.cells import Page
from iclbook.pages.markup import exercise_before, questions

_NEEDS_A_SCREEN = (
    "script, noscript, button, input, .headerlink, .toctree-wrapper, details.hide, .icl-try, .icl-screen, "
    ".workbench-advice"
)
_NOTE = "On the site, this figure can be changed. It is shown here as it starts."
_WEB_PAGE = re.compile(
    r"\b(?:(?P<before>(?:this|that|these|those|each|every|first|next|last|previous|earlier|later)\s+"
    r"(?:(?:two|three|four|few)\s+)?)|(?=pages?\s+\d))(?P<page>page)(?=s?\b)",
    re.IGNORECASE,
)


def article_id(page: Page, volume: Sequence[Page]) -> str:
    return f"part{volume.index(page)}"


def article(site: Path, page: Page, volume: Sequence[Page]) -> Tag:
    """A page's text with its folds open, and its links pointing within the volume or nowhere."""
    file = site / f"{page.name}.html"
    text = BeautifulSoup(file.read_bytes(), "html.parser").select("article")[0]
    _ask_questions(text, page)
    _still_explorers(text)
    for element in text.select(_NEEDS_A_SCREEN):
        element.decompose()
    for fold in text.select("details"):
        fold["open"] = ""
    _drop_empty(text)
    _relink(text, page, volume)
    for image in text.select("img[src]"):  # The volume is in another folder than the page.
        image["src"] = urljoin(file.as_uri(), str(image["src"]))
    _call_pages_sections(text)
    return text


def _html(markup: str) -> BeautifulSoup:
    return BeautifulSoup(markup, "html.parser")


def _ask_questions(text: Tag, page: Page) -> None:
    ids = (exercise_before(page, cell) for cell in page.cells if cell.kind == "self-check")
    for form, exercise_id in zip(text.select(".self-check"), ids, strict=False):
        form.replace_with(_html(MarkdownIt().render(questions(EXERCISES[exercise_id]))))


def _still_explorers(text: Tag) -> None:
    for menu in text.select(".icl-control select"):
        chosen = _html("<b></b>").select("b")[0]
        chosen.string = menu.select("[selected]")[0].get_text()
        menu.find_previous_siblings("span")[0].extend([": ", chosen])
        menu.decompose()
    for explorer in text.select(".icl-explorer"):
        explorer.append(_html(f'<p class="icl-still">{_NOTE}</p>'))


def _drop_empty(text: Tag) -> None:
    """Paragraphs and sections that held only what needs a screen."""
    for element in reversed(text.select("p, li, section section")):
        parts = element.find_all(recursive=False) if element.name == "section" else [element]
        body = [part for part in parts if not re.fullmatch(r"h\d", part.name)]
        if not any(part.get_text().strip() or part.select("img, svg") for part in body):
            element.decompose()


def _relink(text: Tag, page: Page, volume: Sequence[Page]) -> None:
    for element in text.select("[id]"):
        if not element.find_parent("svg"):
            element["id"] = f"{article_id(page, volume)}-{element['id']}"
    text["id"] = article_id(page, volume)
    for link in text.select("a[href]"):
        if re.match(r"[a-z]+:", str(link["href"])):
            continue
        file, _, label = unquote(str(link["href"])).partition("#")
        name = posixpath.normpath(posixpath.join(posixpath.dirname(page.name), file)) if file else page.name
        if other := next((other for other in volume if other.name == name.removesuffix(".html")), None):
            link["href"] = f"#{article_id(other, volume)}" + f"-{label}" * bool(label)
            if re.fullmatch(r"[Pp]age\s\d+", link.get_text()):
                link.append(_html(f' (p.&nbsp;<span data-sheet="{link["href"][1:]}">00</span>)'))
        else:
            link.unwrap()


def _call_pages_sections(text: Tag) -> None:
    """On paper, a page is a sheet, and has another number."""

    def section(found: re.Match[str]) -> str:
        return (found["before"] or "") + ("Section" if found["page"][0] == "P" else "section")

    text.smooth()
    for words in text.find_all(string=_WEB_PAGE):
        if type(words) is NavigableString and not words.find_parent(["pre", "code"]):
            words.replace_with(_WEB_PAGE.sub(section, words))
