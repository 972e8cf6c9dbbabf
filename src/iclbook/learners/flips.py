"""The network on rounds of coin flips."""

from dataclasses import dataclass

import jax
import numpy as np
from jaxtyping import Array, Bool, Float
from numpy.typing import ArrayLike
from scipy.special import expit

from iclbook.arguments import Floats
from iclbook.learners.network import Network
from iclbook.learners.training import train
from iclbook.worlds.coins import CoinWorld, as_flips

ROUNDS = 16
BATCH = 32
RATE = 0.007
"""At 0.01, training magnifies rounding until each processor ends with a different network."""


@dataclass(frozen=True, eq=False, repr=False)
class FlipTransformer:
    """A network that reads a round at each position, with heads as 1 and tails as −1."""

    network: Network

    def predictions(self, flips: ArrayLike) -> Floats:
        """P(heads next | prefix) for every prefix, of shape (documents, rounds + 1, coins)."""
        signs = 2.0 * as_flips(flips, self.network.size) - 1
        return expit(self.network.read(signs).scores.astype(np.float64))


def flip_loss(network: Network, flips: Bool[Array, "documents rounds coins"]) -> Float[Array, ""]:
    """The mean surprise, in nats, at each flip, given the rounds before it."""
    signs = 2.0 * flips - 1
    return -jax.nn.log_sigmoid(signs * network(signs[:, :-1])).mean()


def pretrain_on_flips(world: CoinWorld, *, steps: int, seed: int = 0) -> FlipTransformer:
    """Train a one-layer transformer on new documents from the world. It sees flips, never biases."""
    network = Network(world.coins, width=32, seed=seed)
    run = train(
        network,
        flip_loss,
        lambda generator: world.sample(BATCH, ROUNDS, seed=generator),
        steps=steps,
        learning_rate=RATE,
        seed=seed,
        divisible=True,
    )
    return FlipTransformer(run.model)
