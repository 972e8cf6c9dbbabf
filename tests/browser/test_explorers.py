"""Move every control by mouse and by keyboard, and ask the page's own Python what should be shown."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise

import pytest
from live_explorers import ask, load
from playwright.sync_api import expect
from whole_book import BOOK

from iclbook.gate.expected import TRAINED, agree, expected_file

WITH_EXPLORERS = {
    page.name: count
    for page in BOOK.pages
    if (BOOK.root / expected_file(page)).exists()
    and (count := BOOK.read(expected_file(page)).count("Explorer: "))
}
OVERPRINTED = """(explorer) => {
  const labels = [...explorer.querySelectorAll("svg text")]
    .map((text) => [text.textContent, text.getBoundingClientRect()]);
  const shared = (a, b, low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low]);
  return labels.flatMap(([one, a], i) => labels.slice(0, i)
    .filter(([, b]) => shared(a, b, "left", "right") > 2 && shared(a, b, "top", "bottom") > a.height / 3)
    .map(([other]) => [one, other]));
}"""


def shown(explorer, wanted):
    """The readout, with Python's tolerances written in, so that it compares as in the gate."""
    lines = explorer.locator(".icl-readout p").all_inner_texts()
    for number, line in enumerate(wanted.split("\n")):
        if trained := TRAINED.search(line):
            lines[number] += f"~{trained['within']}"
    return "\n".join(lines)


def moves(page, element, control, position):
    """Work one control. Yields the position that each action should lead to."""
    last = len(control.names) - 1
    if control.kind == "slider":
        slider = element.locator("input")
        box = slider.bounding_box()
        for x, target in ((2, 0), (box["width"] - 2, last)):
            slider.click(position={"x": x, "y": box["height"] / 2})
            yield target
        for key, target in (("Home", 0), ("ArrowRight", 1), ("End", last), ("ArrowLeft", last - 1)):
            page.keyboard.press(key)
            yield target
    elif control.kind == "choice":
        for target in range(last + 1):
            element.locator("select").select_option(index=target)
            yield target
        for key, target in (("Home", 0), ("ArrowDown", 1)):
            element.locator("select").press(key)
            yield target
    else:
        *additions, removal = control.moves
        for name in [
            removal,
            *(name for addition in additions for name in (addition, removal)),
            *additions * 2,
        ]:
            button = element.get_by_role("button", name=name)
            for work in (lambda b=button: b.click(force=True), lambda b=button: b.press("Enter")):
                target = control.moves[name][position]
                expect(button).to_have_attribute("aria-disabled", str(target is None).lower())
                work()
                yield (position := position if target is None else target)


@pytest.mark.parametrize("name", WITH_EXPLORERS)
def test_every_control_shows_what_python_gives(page, site_url, name):
    page.goto(f"{site_url}{name}.html")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as python:
        cells = [cell.body for cell in BOOK.page(name).code_cells]
        explorers = python.submit(load, cells, WITH_EXPLORERS[name]).result()
        for number, (explorer, controls) in enumerate(
            zip(page.locator(".icl-explorer").all(), explorers, strict=True)
        ):
            positions = [control.start for control in controls]
            for place, (element, control) in enumerate(
                zip(explorer.locator(".icl-control").all(), controls, strict=True)
            ):
                pictures = set()
                for position in moves(page, element, control, control.start):
                    positions[place] = position
                    wanted = python.submit(ask, number, positions).result()
                    assert agree(shown(explorer, wanted), wanted), (control.label, positions)
                    expect(element).to_contain_text(control.names[positions[place]])
                    pictures.add(explorer.locator(".icl-charts").inner_html())
                assert len(pictures) > 1, f"{control.label} changes nothing"


def explorer_on(page, site_url, name):
    page.goto(f"{site_url}chapters/{name}.html")
    return page.locator(".icl-explorer").first


@pytest.mark.parametrize("name", WITH_EXPLORERS)
def test_no_labels_overprint_with_a_slider_at_either_end(page, site_url, name):
    page.goto(f"{site_url}{name}.html")
    for explorer in page.locator(".icl-explorer").all():
        assert explorer.evaluate(OVERPRINTED) == []
        for slider in explorer.get_by_role("slider").all():
            start = slider.input_value()
            for key in ("Home", "End"):
                slider.press(key)
                assert explorer.evaluate(OVERPRINTED) == [], slider.get_attribute("aria-valuetext")
            slider.fill(start)


def test_weak_evidence_gives_a_chance_that_can_be_read_and_a_chart_that_gets_there(page, site_url):
    explorer = explorer_on(page, site_url, "08-evidence-adds-up")
    explorer.get_by_label("Likelihood ratio").press("Home")
    for prior in ("End", "Home"):
        explorer.get_by_label("Prior of concept 0").press(prior)
        needed, chance = explorer.locator(".icl-readout b").all_inner_texts()[:2]
        assert "1 in" in chance
        ticks = explorer.locator("svg").first.locator("text.muted.middle").all_text_contents()
        assert int(ticks[-1]) >= int(needed)


def test_the_strength_slider_moves_by_even_steps_from_a_round_start(page, site_url):
    slider = explorer_on(page, site_url, "10-learning-the-prior").get_by_label("Prior strength")
    stops = []
    for position in range(int(slider.get_attribute("max")) + 1):
        slider.fill(str(position))
        stops.append(int(slider.get_attribute("aria-valuetext")))
    assert all(1.5 <= after / before <= 3 for before, after in pairwise(stops))


def test_exact_bayes_is_marked_beside_any_other_learner(page, site_url):
    explorer = explorer_on(page, site_url, "06-martingale-test")
    for index in range(1, explorer.locator("option").count()):
        explorer.locator("select").select_option(index=index)
        expect(explorer.locator("svg text.blue")).to_contain_text("exact Bayes")
        assert explorer.locator("svg path.blue").count() == 4
