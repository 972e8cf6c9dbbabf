"""Finding one's way: search, terms, the two sidebars, and a page's notebook."""

import pytest
from browsing import PHONE, violations, visit
from playwright.sync_api import expect
from whole_book import BOOK, PAGES, SITE

from iclbook.pages.links import Links

LAPTOP = {"width": 1280, "height": 620}
ON_DISK = f"{SITE.as_uri()}/"


def search(page, root, words):
    page.goto(f"{root}index.html")
    page.locator(".search-button-field").click()
    page.keyboard.type(words)
    page.keyboard.press("Enter")
    expect(page.locator(".search-summary")).to_contain_text("Search finished", timeout=60_000)
    return page.locator("#search-results li > a")


@pytest.mark.parametrize(("words", "term"), [("prior", "Prior"), ("Martingales", "Martingale")])
@pytest.mark.parametrize("over_http", [True, False])
def test_the_first_hit_opens_at_the_definition(page, site_url, over_http, words, term):
    first = search(page, site_url if over_http else ON_DISK, words).first
    expect(first).to_have_text(f"Definition: {term.lower()}")
    first.click()
    expect(page.locator(":target strong").first).to_have_text(f"{term}.")
    expect(page.locator(":target")).to_be_in_viewport(ratio=1)


def test_any_other_hit_opens_at_the_word(page, site_url):
    search(page, site_url, "Finetti").filter(has_text="The martingale test").last.click()
    expect(page.locator("article .highlighted:visible").first).to_be_in_viewport()
    assert page.evaluate("scrollY") > 0


def test_the_magnifier_stands_clear_of_what_is_typed(page, site_url):
    visit(page, site_url, "search")
    visible = ".bd-search:visible"
    for show in (
        lambda: None,
        lambda: (visit(page, site_url, "index"), page.locator(".search-button-field").click()),
    ):
        show()
        glass, box = (page.locator(f"{visible} {part}").first.bounding_box() for part in ("i", "input"))
        assert glass["x"] + glass["width"] <= box["x"]


def test_a_term_on_a_later_page_shows_its_definition_at_one_tap(new_context, site_url):
    page = new_context(viewport=PHONE, has_touch=True).new_page()
    faults, _ = visit(page, site_url, "chapters/08-evidence-adds-up")
    term, card = page.locator('article a[href$="#term-posterior"]').first, page.get_by_role("dialog")
    term.tap()
    expect(card).to_contain_text("Posterior: The probability of each concept")
    expect(card).to_be_in_viewport(ratio=1)
    assert faults == []
    assert violations(page) == []
    page.keyboard.press("Escape")
    expect(card).to_have_count(0)
    expect(term).to_be_focused()
    term.press("Enter")
    card.get_by_role("link").tap()
    expect(page.locator("#term-posterior")).to_be_in_viewport(ratio=1)


def test_the_glossary_defines_what_a_newcomer_meets():
    links = Links(BOOK)
    for term in ("next-token loss", "query", "odds", "sigmoid", "attention head"):
        assert links.term(term).label in links.places


def test_the_notebook_is_saved_from_disk_as_it_is_from_a_server(page, site_url):
    for root in (ON_DISK, site_url):
        faults, _ = visit(page, root, "chapters/04-exact-bayes")
        with page.expect_download() as saving:
            page.get_by_role("link", name="Notebook", exact=True).click()
        assert saving.value.suggested_filename == "04-exact-bayes.ipynb"
        assert saving.value.path().read_bytes() == (SITE / "notebooks/04-exact-bayes.ipynb").read_bytes()
        assert faults == []


def test_the_sidebar_shows_this_page_and_the_search_button_wherever_it_was_left(page, site_url):
    page.set_viewport_size(LAPTOP)
    for name, left_at in ((PAGES[-1], 9999), (PAGES[1], 0), (PAGES[-2], 0)):
        page.goto(f"{site_url}{name}.html")
        for part in (".current > a", ".search-button-field"):
            expect(page.locator(f".bd-sidebar-primary {part}")).to_be_in_viewport(ratio=1)
            page.locator(f".bd-sidebar-primary {part}").click(trial=True)
        page.locator(".bd-sidebar-primary").evaluate(
            "(sidebar, top) => { sidebar.scrollTop = top; }", left_at
        )


def test_the_menu_on_a_phone_opens_at_this_pages_entry(page, site_url):
    page.set_viewport_size(PHONE)
    visit(page, site_url, PAGES[-1])
    page.locator("button.primary-toggle").click()
    expect(page.locator(".bd-sidebar-primary .current > a")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("size", [PHONE, LAPTOP])
def test_the_headers_links_and_buttons_stay_inside_it(page, site_url, size):
    page.set_viewport_size(size)
    visit(page, site_url, "chapters/04-exact-bayes")
    header = page.locator(".bd-header-article")
    bar = header.bounding_box()
    boxes = [one.bounding_box() for one in header.locator("a:visible, button:visible").all()]
    assert len(boxes) >= 3
    assert all(bar["y"] <= box["y"] <= bar["y"] + bar["height"] - box["height"] for box in boxes)


def test_the_drawer_closes_over_the_section_that_was_chosen(page, site_url):
    page.set_viewport_size(PHONE)
    visit(page, site_url, "chapters/04-exact-bayes")
    page.locator("button.secondary-toggle").click()
    entry = page.locator(".bd-sidebar-secondary a.nav-link").nth(2)
    heading = page.locator(f"{entry.get_attribute('href')} > h2")
    entry.click()
    expect(page.locator(".bd-sidebar-secondary")).not_to_be_in_viewport()
    expect(heading).to_be_in_viewport()
