"""A world in which one hidden concept writes each document, and exact Bayes for it."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from iclbook.arguments import MAX_NUMBERS, Floats, as_floats, require_distributions, whole_number
from iclbook.errors import InputError
from iclbook.worlds.corpus import Corpus
from iclbook.worlds.learner import Learner
from iclbook.worlds.vocabulary import Example, Prompts, Vocabulary, distinct_names, spell


class World(Learner):
    """Draw a concept from the prior; then, for each exchange, a uniform word and the concept's answer.

    As a learner, a world is the exact Bayesian who knows this recipe.

    Args:
        prior: P(concept).
        likelihood: P(answer | word, concept), indexed [concept][word][answer].
        words: the names of the words.
        answers: the names of the answers.
    """

    def __init__(
        self, prior: ArrayLike, likelihood: ArrayLike, words: Iterable[str], answers: Iterable[str]
    ) -> None:
        self.vocabulary = Vocabulary(distinct_names(words, "words"), distinct_names(answers, "answers"))
        self.prior = as_floats(prior, "the prior")
        self.likelihood = as_floats(likelihood, "the likelihood")
        if self.prior.ndim != 1:
            raise InputError(f"the prior must list one probability per concept, got {prior!r}")
        if self.likelihood.shape != (shape := (len(self.prior), len(self.words), len(self.answers))):
            raise InputError(
                f"the likelihood must have shape (concepts, words, answers) = {shape}, "
                f"got {self.likelihood.shape}"
            )
        require_distributions(self.prior, lambda: "the prior")
        require_distributions(
            self.likelihood,
            lambda concept, word: f"the likelihood of concept {concept} for {self.words[word]!r}",
        )
        for table in (self.prior, self.likelihood):
            table /= table.sum(axis=-1, keepdims=True)
            table.setflags(write=False)
        with np.errstate(divide="ignore"):
            self._log_prior = np.log(self.prior)[:, None]
        per_example = self.likelihood.reshape(len(self.prior), -1)
        self._ruled_out = (per_example == 0).astype(np.float64)
        self._log_likelihood = np.log(per_example + self._ruled_out)

    def __repr__(self) -> str:
        return f"World({self.prior.tolist()}, {self.likelihood.tolist()}, {self.words}, {self.answers})"

    def posterior(self, examples: Iterable[Example]) -> Floats:
        """P(concept | examples)."""
        return self.posteriors(self.vocabulary.encode(examples))[0]

    def posteriors(self, prompts: Prompts, *, weight: float = 1.0) -> Floats:
        """P(concept | prompt) for a batch, with each example counted `weight` times."""
        log_joint = self.log_joint(prompts, weight=weight)
        peak = log_joint.max(axis=0)
        if peak.min(initial=0) == -np.inf:
            prompt = spell(self.vocabulary.decode(prompts[peak.argmin()]))
            raise InputError(f"impossible prompt: no concept of this world can write {prompt}")
        joint = np.exp(np.subtract(log_joint, peak, out=log_joint), out=log_joint)
        joint /= joint.sum(axis=0)
        return joint.T

    def log_joint(self, prompts: Prompts, *, weight: float = 1.0) -> Floats:
        """log P(concept, the prompt's answers | its words), of shape (concepts, prompts)."""
        # Multiplying counts, unlike adding one log per example, piles up no rounding error.
        counts = self.vocabulary.tally(prompts).astype(np.float64)
        log_joint = (weight * self._log_likelihood) @ counts
        log_joint += self._log_prior
        if self._ruled_out.any():
            log_joint[self._ruled_out @ counts > 0] = -np.inf
        return log_joint

    def possible(self, prompts: Prompts) -> NDArray[np.bool_]:
        """Whether some concept with prior weight can write each prompt."""
        if not self._ruled_out.any():
            return np.ones(len(prompts), dtype=bool)
        return self.log_joint(prompts).max(axis=0) > -np.inf

    def blend(self, beliefs: Floats, queries: Sequence[int]) -> Floats:
        """Average the concepts' answers under beliefs of shape (prompts, concepts)."""
        asked = self.likelihood[:, list(queries)]
        return (beliefs @ asked.reshape(len(asked), -1)).reshape(len(beliefs), *asked.shape[1:])

    def _forecast(self, prompts: Prompts, queries: Sequence[int]) -> Floats:
        return self.blend(self.posteriors(prompts), queries)

    def sample(self, documents: int, length: int, *, seed: int = 0) -> Corpus:
        """Write `documents` documents of `length` exchanges each."""
        return self.sample_with_concepts(documents, length, seed=seed)[0]

    def sample_with_concepts(
        self, documents: int, length: int, *, seed: int = 0
    ) -> tuple[Corpus, NDArray[np.int32]]:
        """The same corpus as `sample`, and the concept that wrote each document."""
        from iclbook.worlds.draws import draw  # Here, since exact Bayes and the audit need no JAX.

        shape = (whole_number(documents, "documents", least=1), whole_number(length, "length", least=1))
        whole_number(shape[0] * shape[1], "documents × length", most=MAX_NUMBERS)
        seed = whole_number(seed, "seed", most=2**32 - 1)
        concepts, words, draws = draw(self.prior, len(self.words), shape, seed)
        codes = words * len(self.answers)
        for edges in np.moveaxis(self.likelihood.cumsum(axis=-1).astype(np.float32), -1, 0)[:-1]:
            edge = edges[concepts[:, None], words]
            codes += (draws > edge) | (edge == 0)  # A draw of exactly 0 must not pick an impossible answer.
        return Corpus(self.vocabulary, codes), concepts


PRIOR = 0.7
"""P(concept 0) in the book's world. Every page and exercise takes it from here."""

SLIP = 0.1
"""The chance that an answer goes against its concept."""


def plip_plap(prior: float = PRIOR, slip: float = SLIP) -> World:
    """The book's world, with P(concept 0) and the chance of a slip as given."""
    mostly_blue, mostly_red = [1 - slip, slip], [slip, 1 - slip]
    return World(
        prior=[prior, 1 - prior],
        likelihood=[[mostly_blue, mostly_red], [mostly_red, mostly_blue]],
        words=["plip", "plap"],
        answers=["blue", "red"],
    )


PLIP_PLAP = plip_plap()

RUNNING_PROMPT: list[Example] = [("plip", "blue"), ("plap", "red"), ("plip", "blue")]

AGREES: Example = ("plip", "blue")
"""An example that concept 0 favours: the book's A."""

DISAGREES: Example = ("plip", "red")
"""An example that concept 1 favours: the book's D."""
