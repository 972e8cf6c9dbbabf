"""The network on Chibany's game with any words, where a word and its colour are separate items."""

from dataclasses import dataclass

import numpy as np
import optax
from jaxtyping import Array, Float
from numpy.typing import NDArray
from scipy.special import expit

from iclbook.arguments import Floats
from iclbook.learners.network import Network
from iclbook.learners.training import train
from iclbook.worlds.lexicon import SIGNS, WORDS, Games, Lexicon, as_games

EXAMPLES = 8
BATCH = 60
"""It keeps a batch under 1,024 tokens, where XLA's matrix products can lose almost half their speed."""
WIDTH = 32
RATE = 0.003
"""At 0.005, training magnifies rounding until each processor ends with a different network."""

_BLUE, _RED = SIGNS, SIGNS + 1
_ITEMS = np.zeros((WORDS + 2, SIGNS + 2), np.float32)
"""The vector of each word, then of blue and of red. A word has its signs; a colour has its own place."""
_ITEMS[:WORDS, :SIGNS] = np.where(np.arange(WORDS)[:, None] >> np.arange(SIGNS) & 1, 1, -1)
_ITEMS[WORDS:, SIGNS:] = np.eye(2)


@dataclass(frozen=True, eq=False, repr=False)
class WordTransformer:
    """A network that reads word, colour, word, colour. After the start marker, words are at odd positions."""

    network: Network

    def predictions(self, games: Games) -> Floats:
        """P(blue | its word, the examples before it) for each example, as `Lexicon.predictions` gives it."""
        scores = self.network.read(_prompts(games)).scores[:, 1::2].astype(np.float64)
        return expit(scores[..., _BLUE] - scores[..., _RED])

    def attention(self, games: Games) -> NDArray[np.float32]:
        """Each layer's shares, indexed [layer][document][position][position seen], up to the last word."""
        return self.network.attention(_prompts(games)).mean(axis=2).swapaxes(0, 1)

    def knocked_out(self, layer: int, games: Games) -> "WordTransformer":
        """A copy in which that layer's head always gives its mean output over these games."""
        return WordTransformer(self.network.knocked_out(layer, _prompts(games)))


def as_items(games: Games) -> NDArray[np.float32]:
    """The vectors that the network reads, of shape (documents, 2 × examples, signs + 2)."""
    codes = np.stack([games.words, WORDS + ~games.blue], axis=-1)
    return _ITEMS.take(codes.reshape(len(codes), -1), axis=0)


def colour_loss(network: Network, items: Float[Array, "documents items size"]) -> Float[Array, ""]:
    """The mean surprise, in nats, at each colour, given all the items before it."""
    scores = network(items[:, :-1])[:, 1::2]
    blue = items[:, 1::2, _BLUE]
    return optax.sigmoid_binary_cross_entropy(scores[..., _BLUE] - scores[..., _RED], blue).mean()


def untrained_on_words(*, layers: int = 2, seed: int = 0) -> WordTransformer:
    """The network that `pretrain_on_words` starts from."""
    return WordTransformer(Network(SIGNS + 2, width=WIDTH, layers=layers, seed=seed))


def pretrain_on_words(pool: Lexicon, *, steps: int, layers: int = 2, seed: int = 0) -> WordTransformer:
    """Train a transformer with one head to a layer on new games, played with the pool's words."""
    run = train(
        untrained_on_words(layers=layers, seed=seed).network,
        colour_loss,
        lambda generator: as_items(pool.sample(BATCH, EXAMPLES, seed=generator)),
        steps=steps,
        learning_rate=RATE,
        seed=seed,
        divisible=True,
    )
    return WordTransformer(run.model)


def _prompts(games: Games) -> NDArray[np.float32]:
    return as_items(as_games(*games))[:, :-1]
