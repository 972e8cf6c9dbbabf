"""Build a prompt of new words, and watch where each of the two heads looks."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from iclbook.arguments import Floats
from iclbook.display.charts import Axis, Chart
from iclbook.display.controls import choice, prompt_builder
from iclbook.display.explorer import Explorer, View
from iclbook.display.tables import Trained
from iclbook.learners.words import WordTransformer
from iclbook.worlds.concepts import PLIP_PLAP
from iclbook.worlds.lexicon import Games, Lexicon
from iclbook.worlds.vocabulary import Example

LONGEST = 4
QUERY = "plip"
START = (("plip", "blue"), ("plap", "red"))
_KNOCK_OUTS = {"neither head": None, "head 1": 0, "head 2": 1}
_ITEMS = Axis("", -0.6, 2 * LONGEST + 1.6, ())
_LOOKERS = ("Head 1, from the last colour", "Head 2, from the query")


def circuit_explorer(learner: WordTransformer, usual: Games, plip: int, plap: int) -> Explorer:
    """`plip` and `plap` are words' numbers. A knocked-out head gives its mean over the `usual` games."""
    builder = prompt_builder(PLIP_PLAP.vocabulary.examples, LONGEST, START)
    rows = {prompt: row for row, prompt in enumerate(builder.values)}
    games = _as_games(builder.values, {"plip": plip, "plap": plap})
    exact = Lexicon().predictions(games)

    @cache
    def inside(off: int | None) -> tuple[NDArray[np.float32], Floats]:
        network = learner if off is None else learner.knocked_out(off, usual)
        return network.attention(games), network.predictions(games)

    def draw(prompt: tuple[Example, ...], off: int | None) -> View:
        (shares, said), row, read = inside(off), rows[prompt], len(prompt)
        items = ["start", *(item for example in prompt for item in example), f"{QUERY}?"]
        charts = [
            _looks(head, items, None if head == off else shares[head, row, 2 * read + head])
            for head in (0, 1)
        ]
        readout = {"P(blue), network": Trained(said[row, read], 0.02), "P(blue), Bayes": exact[row, read]}
        return View(charts, readout, digits=2)

    off = choice("Knock out", _KNOCK_OUTS, "neither head")
    return Explorer("Watch the attention", draw, prompt=builder, off=off)


def _as_games(prompts: Sequence[Sequence[Example]], numbers: dict[str, int]) -> Games:
    """Each prompt, then the query until the row is full. Nothing looks ahead, so that does no harm."""
    table = np.array([[*prompt, *[(QUERY, "blue")] * (LONGEST + 1 - len(prompt))] for prompt in prompts])
    return Games(np.vectorize(numbers.get)(table[..., 0]), table[..., 1] == "blue")


def _looks(head: int, items: Sequence[str], shares: NDArray[np.float32] | None) -> Chart:
    alt = f"{_LOOKERS[head]}: the share of attention that each item of the prompt receives"
    chart = Chart(_ITEMS, Axis(_LOOKERS[head], 0, 1, (0, 0.5, 1)), alt)
    for place, item in enumerate(items):
        chart.label(
            place, 0, item, "ink" if place % 2 else "muted", anchor="middle", dy=-13 if place % 2 else -28
        )
    if shares is None:
        return chart.label(LONGEST + 0.5, 0.6, "knocked out", "muted", anchor="middle")
    seen = len(items) - 1 + head
    return chart.bars(range(seen), shares[:seen], "transformer", width=18, within=0.03)
