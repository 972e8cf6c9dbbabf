from fractions import Fraction
from itertools import product

import ipywidgets
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.stats import binom

from iclbook.display import Trained, above, below, near, record, records, table
from iclbook.display.charts import Axis, Chart
from iclbook.display.controls import choice, slider
from iclbook.display.explorer import Explorer, View
from iclbook.display.explorers import evidence, votes
from iclbook.display.explorers.martingale import martingale_explorer
from iclbook.display.explorers.prompt import prompt_explorer
from iclbook.display.grid import all_views, static_html
from iclbook.display.palette import COLOURS
from iclbook.errors import InputError


def test_a_table_writes_each_kind_of_value_and_keeps_text_as_text():
    values = [
        -1e-9,
        np.float32(-0.25),
        jnp.array(1234),
        Fraction(-4, 125),
        True,
        Trained(0.0123, 0.005),
        "<b>",
    ]
    shown = table({"<i>": values}, digits=2)
    assert repr(shown).split("\n") == ["<i>", "0.00", "−0.25", "1,234", "−4/125", "yes", "0.01~0.005", "<b>"]
    assert not any(text in shown._repr_html_() for text in ("<b>", "<i>", "~"))


def test_a_table_shows_a_sequence_of_any_length():
    assert repr(table({"a": [(), [1], (0.5, Trained(0.25, 0.1))]}, 2)) == "a\n()\n(1)\n(0.50, 0.25~0.1)"


def test_recording_never_judges():
    records.LOG.clear()
    record(
        grid={"a": np.array([1, 2])}, no=np.False_, bounds=[below(2, 1), above(np.nan, 0), near(1.05, 1, 0.1)]
    )
    assert [(item.name, item.value, item.holds) for item in records.LOG] == [
        ("grid[a][0]", 1, None),
        ("grid[a][1]", 2, None),
        ("no", None, False),
        ("bounds[0]", 1, False),
        ("bounds[1]", 0, False),
        ("bounds[2]", 1, True),
    ]
    with pytest.raises(InputError, match="must be a number, a truth value or a bound"):
        record(loss=Trained(0.1, 0.01))


def test_text_colours_have_enough_contrast_in_both_themes():
    def luminance(code):
        channels = np.array(list(bytes.fromhex(code[1:]))) / 255
        linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722] + 0.05

    for name, ground, theme in product(list(COLOURS)[:-3], ("paper", "wash"), (0, 1)):
        pair = [luminance(COLOURS[which][theme]) for which in (name, ground)]
        assert max(pair) / min(pair) >= 4.5, (name, ground, theme)


def test_the_live_widgets_redraw():
    _, prompt, prior, _, picture = prompt_explorer().widget().children
    assert "0.8995" in picture.value
    *additions, remove = prompt.children[1].children
    for _ in range(3):
        remove.click()
    assert remove.disabled
    additions[1].click()
    assert f"{9 / 34:.4f}" in picture.value
    assert isinstance(prior.children[0], ipywidgets.SelectionSlider)
    prior.children[0].label = "0.5"
    assert "0.1800" in picture.value


def test_the_balance_shows_the_controls_known_gaps():
    explorer = martingale_explorer()
    learners, prompts = (explorer.controls[name].names for name in ("learner", "prompt"))
    twice = explorer.view([learners.index("counts twice"), 0]).readout
    assert twice["Martingale gap"] == pytest.approx(-8064 / 296875)
    moving = explorer.view(
        [learners.index("moving average"), prompts.index("plip → blue, plip → red")]
    ).readout
    assert (moving["Martingale gap"], moving["Order gap"]) == pytest.approx((0, 133 / 200 - 83 / 200))


def test_the_evidence_needed_agrees_with_counting_up_in_fractions():
    for settings in product(*(control.values for control in evidence.evidence_explorer().controls.values())):
        ratio, prior, threshold = (Fraction(str(value)) for value in settings)
        needed = next(k for k in range(99) if prior * ratio**k / (prior * ratio**k + 1 - prior) > threshold)
        readout = evidence.draw(*settings).readout
        assert readout["Agreeing examples needed"] == needed
        chance = binom.pmf(needed, needed, float(ratio / (1 + ratio)))
        shown = readout["Chance of getting those in a row"]
        if chance >= 0.01:
            assert shown == pytest.approx(chance)
        elif shown.startswith("1 in "):
            assert float(shown[5:].replace(",", "")) == float(f"{1 / chance:.2g}")
        else:
            assert (shown, chance < 1.005e-9) == ("under 1 in a billion", True)


def test_votes_by_hand():
    readout = votes.draw(votes.EXAMPLES["identical"], 1, 0.4).readout
    assert list(readout.values()) == pytest.approx([2, 2, 4, 8 / 3])


def test_a_grid_keeps_text_as_text_and_has_a_limit():
    def draw(text):
        axis = Axis(text, 0, 1, (0, 1))
        return View([Chart(axis, axis, text).label(0, 0, text)], {text: text})

    text = "</script><!--<script>'"
    explorer = Explorer(text, draw, text=choice(text, {text: text}, text))
    page = static_html(explorer, all_views(explorer))
    assert (page.count("<script"), page.count("</script"), page.count("<!--")) == (1, 1, 0)
    with pytest.raises(InputError, match="10,000 states"):
        all_views(Explorer("Too many", draw, text=slider("n", range(10_001), 0)))
