"""The book in print: the built pages, joined and set by Chromium."""

import io
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

from iclbook.errors import InputError
from iclbook.pages import editions
from iclbook.pages.book import Book
from iclbook.pages.cells import Page
from iclbook.publishing.chromium import browser_tab
from iclbook.publishing.exports import paper
from iclbook.publishing.site import build_site
from iclbook.writing import Output

_FOOTER = (
    '<div style="width:100%;text-align:center;font:9px sans-serif"><span class="pageNumber"></span></div>'
)
_FILL = """([title, html]) => {
  document.title = title;
  document.body.className = "icl-print";
  document.body.innerHTML = html;
  document.body.offsetHeight; // Laying the text out starts the fonts loading.
  return Promise.all([document.fonts.ready, ...[...document.images].map((image) => image.decode())]);
}"""
_NUMBER = """(sheets) => document.querySelectorAll("[data-sheet]").forEach((slot) => {
  slot.textContent = sheets[slot.dataset.sheet];
})"""
_PRINTINGS = 5


def write_pdfs(book: Book) -> list[Path]:
    """The chapter, the exercises alone (from the student edition), and the exercises with solutions."""
    site, student_site = build_site(book), build_site(book, student=True)
    exercises = [page for page in book.pages if page.holds("exercise")]
    chapter = [page for page in editions.pages(book, student=True) if page not in exercises]
    volumes = {
        "chapter": ("An executable chapter on in-context learning", site, chapter),
        "exercises": ("Exercises", student_site, exercises),
        "solutions": ("Exercises with solutions", site, exercises),
    }
    volumes = {name: volume for name, volume in volumes.items() if volume[2]}
    output = Output(book.work / "pdf", "print")
    output.require_free(f"{name}.pdf" for name in volumes)
    with browser_tab() as tab:
        files = {f"{name}.pdf": _volume(tab, book, *volume) for name, volume in volumes.items()}
    output.write(files)
    return [output.folder / name for name in files]


def _volume(tab: Any, book: Book, subtitle: str, site: Path, pages: Sequence[Page]) -> bytes:
    articles = [paper.article(site, page, pages) for page in pages]
    contents = "".join(
        f'<li><a href="#{article["id"]}">{escape(" ".join(article.select("h1")[0].get_text().split()))}</a>'
        f'<span data-sheet="{article["id"]}"></span></li>'
        for article in articles
    )
    title = str(book.config.get("title", ""))
    cover = f"<header><p>{escape(title)}</p><p>{subtitle}</p><ol>{contents}</ol></header>"
    tab.goto((site / "index.html").as_uri())
    tab.evaluate(_FILL, [f"{title} {subtitle}", cover + "".join(map(str, articles))])
    return _numbered(tab)


def _numbered(tab: Any) -> bytes:
    """Each printing tells on which sheets things fall, and writing that in may move them."""
    from pypdf import PdfReader

    sheets: dict[str, int] = {}
    for _ in range(_PRINTINGS):
        draft = PdfReader(io.BytesIO(printed := _print(tab)))
        places = draft.named_destinations.items()
        found = {name[1:]: (draft.get_destination_page_number(place) or 0) + 1 for name, place in places}
        if found == sheets:
            return printed
        tab.evaluate(_NUMBER, sheets := found)
    raise InputError("the page numbers did not settle: change some text near the foot of a sheet")


def _print(tab: Any) -> bytes:
    return tab.pdf(
        format="A4",
        margin=dict.fromkeys(("top", "bottom", "left", "right"), "22mm"),
        print_background=True,
        display_header_footer=True,
        header_template="<span></span>",
        footer_template=_FOOTER,
        tagged=True,
        outline=True,
    )
