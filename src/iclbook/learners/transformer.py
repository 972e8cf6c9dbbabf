"""The network as a learner: trained on bare documents, then asked about prompts like any other."""

from collections.abc import Sequence
from functools import cache

import jax
import numpy as np
from jaxtyping import Array, Float, Integer
from numpy.typing import NDArray
from scipy.special import softmax

from iclbook.arguments import Floats, whole_number
from iclbook.errors import InputError
from iclbook.learners.network import MAX_ITEMS, Network, Reading, surprise
from iclbook.learners.training import Loss, Training, batches, train
from iclbook.worlds.concepts import PLIP_PLAP
from iclbook.worlds.corpus import Corpus
from iclbook.worlds.learner import Learner
from iclbook.worlds.vocabulary import Prompts, Vocabulary, lengths

DOCUMENTS = 1_000_000
LENGTH = 8
STEPS = 8_000
BATCH = 250
MILESTONES = (0, *(lead * 10**power for power in range(1, 6) for lead in (1, 2, 3, 5)))
"""The steps at which a snapshot is kept, besides the last."""

_EXAMPLES_AT_ONCE = 2**18


class Transformer(Learner):
    """A network that reads one token per exchange, and scores every answer to every next word."""

    max_examples = MAX_ITEMS
    tolerance = 0.02
    tolerance_reason = "a trained network's imprecision, set at two points of probability"

    def __init__(self, network: Network, vocabulary: Vocabulary) -> None:
        if network.size != len(vocabulary.examples):
            raise InputError(f"{vocabulary} needs a network of size {len(vocabulary.examples)}")
        self.network, self.vocabulary = network, vocabulary

    def activations(self, prompts: Prompts) -> NDArray[np.float32]:
        """The last layer's state at the end of each prompt, of shape (prompts, width)."""
        return self._read(prompts).activations

    def _forecast(self, prompts: Prompts, queries: Sequence[int]) -> Floats:
        parts = np.array_split(prompts, prompts.size // _EXAMPLES_AT_ONCE + 1)
        scores = np.concatenate([self._read(part).scores for part in parts], dtype=np.float64)
        return softmax(scores.reshape(-1, len(self.words), len(self.answers)), axis=-1)[:, list(queries)]

    def _read(self, prompts: Prompts) -> Reading:
        reading = self.network.read(prompts[..., None] == np.arange(self.network.size))
        return Reading(*(states[np.arange(len(prompts)), lengths(prompts)] for states in reading))


def answer_loss(
    network: Network, documents: Float[Array, "documents exchanges words answers"]
) -> Float[Array, ""]:
    """The mean surprise, in nats, at each answer, given its word and the exchanges before it.

    An exchange is a table of words by answers, with a single 1.
    """
    scores = network(documents.reshape(*documents.shape[:2], -1)[:, :-1])
    return surprise(scores, documents, documents.shape[-1]).mean() * documents.shape[-2]


@cache
def _loss_on_codes(words: int) -> Loss[Network]:
    def loss(network: Network, codes: Integer[Array, "documents exchanges"]) -> Float[Array, ""]:
        return answer_loss(network, jax.nn.one_hot(codes, network.size).reshape(*codes.shape, words, -1))

    return loss


def pretrain(corpus: Corpus, *, steps: int = STEPS, seed: int = 0) -> Training[Transformer]:
    """Train a one-layer transformer on the corpus, keeping snapshots from the untrained network on."""
    vocabulary, steps = corpus.vocabulary, whole_number(steps, "steps", least=1)
    network, draw = Network(len(vocabulary.examples), seed=seed), batches(corpus.codes, BATCH)
    run = train(
        network,
        _loss_on_codes(len(vocabulary.words)),
        draw,
        steps=steps,
        learning_rate=0.02,
        cooling=2,  # The worst prompts are rare ones, and a gentle end leaves less noise in their answers.
        seed=seed,
        keep={min(step, steps) for step in (*MILESTONES, steps)},
        divisible=True,
    )
    snapshots = {step: Transformer(network, vocabulary) for step, network in run.snapshots.items()}
    return Training(snapshots[steps], run.losses, snapshots)


def trained_transformer(*, seed: int = 0) -> Transformer:
    """The book's transformer for plip and plap, trained afresh."""
    return pretrain(PLIP_PLAP.sample(DOCUMENTS, LENGTH, seed=seed), seed=seed).model
