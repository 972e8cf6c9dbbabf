"""Mixtures of hidden Markov models built like GINC, the data set of Xie et al. (2022), and its prompts.

Two things differ from GINC. The first state is exactly uniform, not nearly so. And a little of every
transition is spread evenly, since otherwise many prompts could not be written by any concept, and would
have no exact prediction.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax

from iclbook.arguments import MAX_NUMBERS, Floats, whole_number
from iclbook.errors import InputError
from iclbook.worlds.hmm import HMMMixture, Tokens

DELIMITER = 0
"""The token that property 0 writes, whatever the entity."""

PERMUTATIONS = 10
TEMPERATURE = 0.1
STAY = 0.9
"""The weight of the identity in the entity transitions."""

MAX_STATES = 1000
MAX_CONCEPTS = 10_000


class Predictor(Protocol):
    def predictions(self, sequences: ArrayLike) -> Floats:
        """P(next token | prefix) for every prefix, of shape (sequences, length + 1, vocabulary)."""


class Exam(NamedTuple):
    """Prompts of independent examples. Each example's last token is a test of the examples before it."""

    tokens: Tokens
    targets: NDArray[np.intp]
    """Shape (prompts, examples): the likeliest last token, given the concept and the example's opening."""
    concepts: NDArray[np.intp]
    length: int
    """The tokens in an example, without its delimiter."""

    def accuracy(self, predictor: Predictor) -> Floats:
        """How often the predictor's likeliest token is the target, after 0, 1, 2, … examples."""
        asked = predictor.predictions(self.tokens[:, :-1])[:, self.length - 1 :: self.length + 1]
        return (asked.argmax(axis=-1) == self.targets).mean(axis=0)


class Ginc(HMMMixture):
    """A hidden state is an entity and a property. Concepts differ only in which property follows which.

    The defaults are GINC's sizes. Worlds that differ only in `concepts` share everything else, and
    concept number c is the same in each.

    Args:
        concepts: how many there are, or a list of their numbers.
        entities: how many things a document can be about.
        properties: how many things can be said of each, counting the delimiter.
        vocabulary: how many tokens there are, counting the delimiter.
        smoothing: the share of each transition that is spread evenly. GINC has none.
        seed: decides the memory and the transitions.
    """

    def __init__(
        self,
        concepts: int | Sequence[int] = 5,
        *,
        entities: int = 10,
        properties: int = 10,
        vocabulary: int = 50,
        smoothing: float = 0.1,
        seed: int = 0,
    ) -> None:
        numbers = (
            concepts
            if isinstance(concepts, Sequence)
            else range(whole_number(concepts, "concepts", most=MAX_CONCEPTS))
        )
        shape = whole_number(entities, "entities", least=1), whole_number(properties, "properties", least=2)
        states = whole_number(entities * properties, "entities × properties", most=MAX_STATES)
        whole_number(len(numbers), "concepts", least=1, most=min(MAX_CONCEPTS, MAX_NUMBERS // states**2))
        vocabulary = whole_number(vocabulary, "vocabulary", least=2, most=10_000)
        if not 0 <= smoothing <= 1:
            raise InputError(f"the smoothing must be from 0 to 1, got {smoothing!r}")
        shared = np.random.default_rng(whole_number(seed, "seed"))
        self.memory = shared.integers(1, vocabulary, shape)
        """The token that each entity and property writes."""
        self.memory[:, 0] = DELIMITER
        self.entity_moves = STAY * np.eye(entities) + (1 - STAY) * _moves(entities, smoothing, shared)
        own = (np.random.default_rng([seed, 1 + whole_number(c, "a concept's number")]) for c in numbers)
        self.property_moves = np.stack([_moves(properties, smoothing, generator) for generator in own])
        super().__init__(
            prior=np.full(len(numbers), 1 / len(numbers)),
            start=np.full(states, 1 / states),
            transition=np.stack([np.kron(self.entity_moves, moves) for moves in self.property_moves]),
            emission=self.memory.reshape(-1, 1) == np.arange(vocabulary),
        )

    def exam(self, prompts: int, *, examples: int, length: int, seed: int = 0) -> Exam:
        """Write prompts of `examples` examples and one more, joined by delimiters.

        A prompt has one concept and one opening property. Each example starts afresh at a random entity.
        """
        shape = whole_number(prompts, "prompts", least=1), whole_number(examples, "examples") + 1
        length = whole_number(length, "an example's length", least=2)
        whole_number(shape[0] * shape[1] * max(length, len(self.start)), "the exam's size", most=MAX_NUMBERS)
        generator = np.random.default_rng([whole_number(seed, "seed"), length])
        entities, properties = self.memory.shape
        concepts = generator.integers(len(self.prior), size=prompts)
        openings = generator.integers(1, properties, size=prompts)
        first = generator.integers(entities, size=shape) * properties + openings[:, None]
        written = self._walk(concepts[:, None], first, length, generator)
        targets = np.empty(shape, np.intp)
        for concept, opening in np.unique(np.stack([concepts, openings], axis=1), axis=0).tolist():
            rows = (concepts == concept) & (openings == opening)
            targets[rows] = self._likeliest(concept, opening, written[rows, :, :-1])
        delimited = np.pad(written, ((0, 0), (0, 0), (0, 1)), constant_values=DELIMITER)
        return Exam(delimited.reshape(prompts, -1)[:, :-1], targets, concepts, length)

    def _likeliest(self, concept: int, opening: int, inputs: NDArray[np.integer]) -> NDArray[np.intp]:
        start = np.zeros(self.memory.shape)
        start[:, opening] = 1 / len(start)
        teacher = HMMMixture([1], start.ravel(), self.transition[[concept]], self.emission)
        *_, last = teacher.forward(inputs.reshape(-1, inputs.shape[-1]))
        return (last.next_state[0] @ self.emission).argmax(axis=-1).reshape(inputs.shape[:-1])


def _moves(size: int, smoothing: float, generator: np.random.Generator) -> Floats:
    """A transition table: a blend of random permutations, in which one or two have most of the weight."""
    weights = softmax(generator.random(PERMUTATIONS) / TEMPERATURE)
    blend = np.sum([weight * np.eye(size)[generator.permutation(size)] for weight in weights], axis=0)
    return (1 - smoothing) * blend + smoothing / size
