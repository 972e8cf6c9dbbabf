"""The plip and plap game and the coin, put to a language model."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from iclbook.arguments import Floats
from iclbook.audits.studies import SEED
from iclbook.audits.whole_examples import ExampleBound
from iclbook.learners.prompt_format import PromptFormat
from iclbook.learners.text import TextModel
from iclbook.worlds.concepts import plip_plap
from iclbook.worlds.learner import Learner
from iclbook.worlds.vocabulary import Example

Document = tuple[Example, ...]

WORLD = plip_plap(prior=0.7, slip=0.1)
"""The world that wrote the recorded prompts. It stays as it was recorded when a reader changes the book's."""

QUERY = "plip"
OPENING: Document = (("plip", "blue"), ("plap", "red"))
SWAPPED: Document = (("plip", "red"), ("plap", "blue"))
STORY, SWAPPED_STORY = (PromptFormat().text(examples, QUERY) for examples in (OPENING, SWAPPED))

TYPICAL_FLIPS = [("flip", side) for side in "HTTTHTTHTT" * 5]
"""One order of the standard experiment's flips, after which the answer mass is measured."""

DOCUMENTS = 40
SHOTS = (0, 1, 2, 4, 8, 16, 32)

LONG = (8, 16, 32)
"""The lengths at which each document is also read in a second order."""

BOUND_SHOTS, BOUND_DOCUMENTS = (4, *LONG), 20
"""Where the bound over whole examples is tested: at which lengths, and on how many of the documents."""


@cache
def _corpus() -> tuple[list[Document], NDArray[np.intp]]:
    """The documents, and each one's concept's usual answer to each word."""
    corpus, concepts = WORLD.sample_with_concepts(DOCUMENTS, SHOTS[-1], seed=SEED)
    decoded = [tuple(WORLD.vocabulary.decode(row)) for row in corpus.codes]
    return decoded, WORLD.likelihood[concepts].argmax(axis=-1)


def documents() -> list[Document]:
    """The documents on which the five models are scored."""
    return list(_corpus()[0])


def balanced_documents(count: int, length: int) -> list[Document]:
    """Other documents, written by the two concepts in turn. They need no JAX."""
    random = np.random.default_rng([SEED, length])
    words = random.integers(2, size=(count, length))
    slips = random.random((count, length)) < WORLD.likelihood.min()
    answers = words ^ slips ^ (np.arange(count)[:, None] % 2)
    return [tuple(WORLD.vocabulary.decode(row)) for row in 2 * words + answers]


def shuffles(examples: Sequence[Example], count: int, random: np.random.Generator) -> list[Document]:
    """The same examples, in `count` random orders."""
    orders = (random.permutation(len(examples)).tolist() for _ in range(count))
    return [tuple(examples[place] for place in order) for order in orders]


def learning_curve(learner: Learner, shots: Sequence[int] = SHOTS) -> Floats:
    """The probability given to the true concept's usual answer, of shape (shots, documents).

    It is averaged over both words, so that a liking for one colour earns nothing.
    """
    usual = _corpus()[1]
    forecasts = _forecasts(learner, [[document[:k] for document in documents()] for k in shots])
    return np.take_along_axis(forecasts, usual[None, :, :, None], axis=-1).mean(axis=(2, 3))


def order_effects(learner: Learner) -> Floats:
    """How far P(blue) moves when a document's first examples are shuffled, of shape (`LONG`, documents).

    It is averaged over both words. A document's own order is as random as the shuffle's.
    """
    random = np.random.default_rng([SEED, DOCUMENTS])
    written = [[document[:k] for document in documents()] for k in LONG]
    shuffled = [[shuffles(prompt, 1, random)[0] for prompt in prompts] for prompts in written]
    return abs(_forecasts(learner, written) - _forecasts(learner, shuffled))[..., 0].mean(axis=-1)


def example_bounds(model: TextModel) -> dict[int, list[ExampleBound]]:
    """`example_bound` for each of `BOUND_SHOTS` and each document. One request reads shared openings once."""
    layout, lines = PromptFormat(), [(example,) for example in WORLD.vocabulary.examples]
    prompts = [document[:k] for k in BOUND_SHOTS for document in documents()[:BOUND_DOCUMENTS]]
    texts = [layout.shown(prompt + more) for prompt in prompts for more in [(), *lines]]
    chances = np.exp(model.score(texts, [layout.shown(line) for line in lines]))
    tables = chances.reshape(len(BOUND_SHOTS), BOUND_DOCUMENTS, -1, len(lines))
    return {k: [ExampleBound(t[0], t[1:]) for t in row] for k, row in zip(BOUND_SHOTS, tables, strict=True)}


def _forecasts(learner: Learner, rows: Sequence[Sequence[Document]]) -> Floats:
    """Of shape (rows, prompts, words, answers), from one request."""
    forecasts = learner.forecast(WORLD.vocabulary.encode_all(prompt for row in rows for prompt in row))
    return forecasts.reshape(len(rows), -1, *forecasts.shape[1:])
