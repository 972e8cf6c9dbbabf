"""The corpus predictor: look up what followed this prompt, and count."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from iclbook.arguments import Floats
from iclbook.errors import InputError
from iclbook.worlds.concepts import PLIP_PLAP, World
from iclbook.worlds.corpus import Corpus
from iclbook.worlds.learner import Learner
from iclbook.worlds.vocabulary import PAD, Example, Prompts, lengths


class CountTable(Learner):
    """Predicts from the documents that open with exactly the prompt, followed by the query.

    Each document is read as one long number, an exchange to a digit. Once those are sorted, the documents
    that share an opening stand together, so a count is the distance between two binary searches.
    """

    tolerance_reason = "sampling noise"

    def __init__(self, corpus: Corpus) -> None:
        self.vocabulary = corpus.vocabulary
        length, base = corpus.codes.shape[1], len(self.vocabulary.examples)
        self.max_examples = length - 1
        number = np.promote_types(np.min_scalar_type(base**length), np.uint32)  # Narrower sorts slower.
        self._place_values = np.array([base**place for place in reversed(range(length))], dtype=number)
        self._documents = self._as_numbers(corpus.codes)
        self._documents.sort()

    def counts(self, examples: Iterable[Example], query: str) -> NDArray[np.intp]:
        """How many documents continue the examples with the query and each answer."""
        prompts = self.vocabulary.encode(examples)
        self._require_room(prompts)
        return self._counts(prompts, [self.vocabulary.word_index(query)])[0, 0]

    def standard_errors(self, prompts: Prompts) -> Floats:
        # A share of n documents has standard error √(p(1 − p)/n), which is largest at p = 1/2.
        return 0.5 / np.sqrt(self._counts(prompts, range(len(self.words))).sum(axis=-1))

    def _forecast(self, prompts: Prompts, queries: Sequence[int]) -> Floats:
        counts = self._counts(prompts, queries)
        matches = counts.sum(axis=-1, keepdims=True)
        if not matches.all():
            row, query, _ = np.argwhere(matches == 0)[0].tolist()
            raise InputError(
                f"the corpus never saw this context: none of its {len(self._documents):,} documents "
                f"asks {self._situation(prompts[row], queries[query])}"
            )
        return counts / matches

    def _counts(self, prompts: Prompts, queries: Sequence[int]) -> NDArray[np.intp]:
        openings = self._as_numbers(np.where(prompts == PAD, 0, prompts))
        next_codes = np.add.outer(np.multiply(queries, len(self.answers)), np.arange(len(self.answers) + 1))
        steps = self._place_values[lengths(prompts)]
        edges = openings[:, None, None] + steps[:, None, None] * next_codes.astype(steps.dtype)
        return np.diff(np.searchsorted(self._documents, edges))

    def _as_numbers(self, codes: Prompts) -> NDArray[np.unsignedinteger]:
        numbers = np.zeros(len(codes), dtype=self._place_values.dtype)
        for digits, place_value in zip(codes.T, self._place_values, strict=False):
            numbers += digits.astype(numbers.dtype) * place_value
        return numbers


def book_table(world: World = PLIP_PLAP) -> CountTable:
    """The table that the chapter counts from its corpus."""
    return CountTable(world.sample(200_000, 4))
