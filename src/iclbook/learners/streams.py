"""The network on plain streams of tokens, as a language model reads them."""

from dataclasses import dataclass

import jax
import numpy as np
from jaxtyping import Array, Float, Integer
from numpy.typing import ArrayLike
from scipy.special import softmax

from iclbook.arguments import Floats
from iclbook.learners.network import Network, surprise
from iclbook.learners.training import batches, train
from iclbook.worlds.hmm import as_tokens

BATCH = 16
RATE = 0.007
"""At 0.01, training magnifies rounding until each processor ends with a different network."""


@dataclass(frozen=True, eq=False, repr=False)
class StreamTransformer:
    """A network that answers as an `HMMMixture` does, so that both can sit the same exam."""

    network: Network

    def predictions(self, sequences: ArrayLike) -> Floats:
        """P(next token | prefix) for every prefix, of shape (sequences, length + 1, vocabulary)."""
        tokens = as_tokens(sequences, self.network.size)
        scores = self.network.read(tokens[..., None] == np.arange(self.network.size)).scores
        return softmax(scores.astype(np.float64), axis=-1)


def next_token_loss(network: Network, documents: Integer[Array, "documents tokens"]) -> Float[Array, ""]:
    """The mean surprise, in nats, at each token, given those before it."""
    tokens = jax.nn.one_hot(documents, network.size)
    return surprise(network(tokens[:, :-1]), tokens, network.size).mean()


def pretrain_on_streams(
    documents: ArrayLike, vocabulary: int, *, steps: int, seed: int = 0
) -> StreamTransformer:
    """Train a two-layer transformer to predict each token of the documents."""
    network = Network(vocabulary, width=32, layers=2, heads=2, seed=seed)
    sample = batches(as_tokens(documents, vocabulary), BATCH)
    run = train(network, next_token_loss, sample, steps=steps, learning_rate=RATE, seed=seed, divisible=True)
    return StreamTransformer(run.model)
