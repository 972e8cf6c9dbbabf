"""The MathML of the built site."""

from bs4 import BeautifulSoup, SoupStrainer
from whole_book import PAGES, SITE

CHILDREN = {
    **dict.fromkeys(("msub", "msup", "mfrac", "mroot", "mover", "munder"), 2),
    **dict.fromkeys(("msubsup", "munderover"), 3),
}


def test_every_script_and_fraction_has_all_its_parts():
    pages = ((SITE / f"{name}.html").read_bytes() for name in PAGES)
    formulas = (BeautifulSoup(page, "html.parser", parse_only=SoupStrainer("math")) for page in pages)
    parts = [part for found in formulas for part in found.find_all(list(CHILDREN))]
    assert len(parts) > 100
    assert [part for part in parts if len(part.find_all(recursive=False)) != CHILDREN[part.name]] == []
