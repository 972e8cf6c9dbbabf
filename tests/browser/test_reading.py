"""Every page, as readers meet it: both themes, a phone, a file on disk, and no JavaScript."""

import re

import pytest
from browsing import OPEN_FOLDS, PHONE, violations, visit
from fontTools.ttLib import TTFont
from playwright.sync_api import expect
from whole_book import BOOK, PAGES, SITE

SPILLING = """() => [...document.querySelectorAll("article *")].filter((element) =>
  element.getBoundingClientRect().right > innerWidth + 1
  && !element.parentElement.closest("pre, .icl-equation, .icl-table, .pst-scrollable-table-container, svg")
).map((element) => element.outerHTML.slice(0, 120))"""
SCROLLING = """() => [...document.querySelectorAll(".cell_input pre")]
  .filter((code) => !code.closest("details.hide") && code.scrollWidth > code.clientWidth)
  .map((code) => code.textContent.split("\\n").sort((a, b) => b.length - a.length)[0])"""
SPANS = """() => [...document.querySelectorAll(".icl-explorer")].flatMap((explorer) => {
  const readout = explorer.querySelector(".icl-readout").getBoundingClientRect();
  return [...explorer.querySelectorAll(".icl-control")]
    .map((control) => readout.bottom - control.getBoundingClientRect().top);
})"""
BARS = 180
"""The height that the site's header and a phone's own bars take."""


@pytest.mark.parametrize("name", [*PAGES, "search"])
def test_wide_and_light_over_http(page, site_url, name):
    page.emulate_media(color_scheme="light")
    page.set_viewport_size({"width": 1280, "height": 720})
    faults, responses = visit(page, site_url, name)
    assert sum(len(response.body()) for response in responses) <= 1_300_000
    assert [response.url for response in responses if "fontawesome" in response.url] == []
    page.evaluate(OPEN_FOLDS)
    assert page.evaluate(SCROLLING) == []
    assert faults == []
    assert violations(page) == []


@pytest.mark.parametrize("name", [*PAGES, "search"])
def test_dark_on_a_phone_from_a_file(page, name):
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size(PHONE)
    faults, _ = visit(page, f"{SITE.as_uri()}/", name)
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.evaluate(OPEN_FOLDS)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.evaluate(SPILLING) == []
    assert all(0 < span <= PHONE["height"] - BARS for span in page.evaluate(SPANS)), "a readout is far off"
    assert faults == []
    assert violations(page) == []
    for drawing in page.locator(".icl-figure > svg").all():
        assert len(drawing.get_attribute("aria-label")) > 20
        assert "fill: #" not in drawing.inner_html(), "a colour from outside the palette stays light"
        assert "stroke: #" not in drawing.inner_html()


@pytest.mark.parametrize("over_http", [True, False])
def test_menu_and_search_work_on_a_phone(page, site_url, over_http):
    page.set_viewport_size(PHONE)
    faults, _ = visit(page, site_url if over_http else f"{SITE.as_uri()}/", "index")
    page.locator("button.primary-toggle").click()
    page.locator(".bd-sidebar-primary").get_by_role("link", name="Exact Bayes").click()
    expect(page.locator("h1")).to_contain_text("Exact Bayes")
    page.locator(".article-header-buttons .search-button").click()
    page.keyboard.type("exchangeable")
    page.keyboard.press("Enter")
    page.locator("#search-results").get_by_role("link", name="The martingale test").first.click()
    expect(page.locator("h1")).to_contain_text("The martingale test")
    assert faults == []


@pytest.mark.parametrize("font", ["maths", "icons"])
def test_each_font_goes_with_its_terms(font):
    assert re.search("OFL|Open Font License", (SITE / f"_static/{font}-licence.txt").read_text("utf-8"))


def test_the_theme_button_recolours_figures(page, site_url):
    page.emulate_media(color_scheme="light")
    visit(page, site_url, "chapters/04-exact-bayes")
    label = page.locator(".icl-figure text", has_text="Examples read")
    expect(label).to_have_css("fill", "rgb(31, 39, 51)")
    page.locator(".theme-switch-button").click()
    expect(label).to_have_css("fill", "rgb(227, 232, 239)")
    assert page.evaluate(
        "[...document.fonts].some((f) => f.family.includes('Book Math') && f.status === 'loaded')"
    )


@pytest.mark.parametrize("name", PAGES)
def test_without_javascript(new_context, site_url, name):
    page, source = new_context(java_script_enabled=False).new_page(), BOOK.page(name).text
    page.goto(f"{site_url}{name}.html")
    expect(page.locator("h1")).to_be_visible()
    expect(page.locator(".search-button-field")).to_be_hidden()
    for solution in page.locator(".icl-solution").all():
        expect(solution.locator("p").first).to_be_hidden()
        solution.locator("summary").first.click()
        expect(solution.locator("p").first).to_be_visible()
    if "$$" in source:
        for fold in page.locator(".icl-dropdown:has(.icl-equation) > summary:visible").all():
            fold.click()
        expect(page.locator(".icl-equation math:visible").first).to_be_visible()
    for explorer in page.locator(".icl-explorer").all():
        expect(explorer.locator("svg").first).to_be_visible()
        expect(explorer.locator(".icl-readout b").first).to_be_visible()


def test_code_printed_from_the_dark_theme_is_dark_on_white(page, site_url):
    page.emulate_media(color_scheme="dark")
    visit(page, site_url, "chapters/04-exact-bayes")
    page.locator(".workbench").scroll_into_view_if_needed()
    expect(page.locator(".cm-content")).to_be_visible()
    page.emulate_media(media="print")
    styles = page.evaluate(
        """(selector) => [...document.querySelectorAll(selector)]
          .filter((one) => one.checkVisibility())
          .map((one) => getComputedStyle(one)).map((its) => [its.color, its.backgroundColor])""",
        "article :is(p, pre, pre *, code, td, .cell_input, .cm-line, .cm-line *)",
    )
    assert len(styles) > 100
    for ink, paper in {tuple(style) for style in styles}:
        assert sum(map(float, re.findall(r"[\d.]+", ink)[:3])) < 3 * 128
        assert paper.endswith(", 0)") or sum(map(float, re.findall(r"[\d.]+", paper)[:3])) > 3 * 220


def test_an_accent_stands_clear_of_its_letter(page, site_url):
    visit(page, site_url, "glossary")
    expect(page.locator('mover[accent="true"] > mo').first).not_to_have_css("margin-bottom", "0px")


def test_every_icon_of_the_theme_is_in_our_cut_of_its_font(page, site_url):
    visit(page, site_url, "chapters/04-exact-bayes")
    icons = page.locator("[class*='fa-']").evaluate_all(
        "(icons) => icons.map((icon) => getComputedStyle(icon, '::before').content)"
    )
    assert len(set(icons)) > 5
    assert {icon.strip('"') for icon in icons} <= set(
        map(chr, TTFont(SITE / "_static/icons.woff2").getBestCmap())
    )
