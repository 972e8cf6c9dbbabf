"""The random draws behind a world's documents: those of page 3, made without waiting for the compiler."""

from functools import partial

import jax
import numpy as np
from jax import Array, random
from numpy.typing import NDArray

from iclbook.arguments import Floats
from iclbook.worlds.corpus import reproducible

_FEWEST_DOCUMENTS, _FEWEST_EXCHANGES = 2**18, 2**21
"""Drawing this many takes a twentieth of the time that compiling for a new size does."""


def draw(
    prior: Floats, words: int, shape: tuple[int, int], seed: int
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]]:
    """Each document's concept, each exchange's word, and the number from 0 to 1 that decides its answer.

    A key's first draws are the same however many follow, so all but large corpora are cut from one size.
    """
    documents, exchanges = shape[0], shape[0] * shape[1]
    sizes = max(documents, _FEWEST_DOCUMENTS), max(exchanges, _FEWEST_EXCHANGES)
    with reproducible():
        concepts, *rest = map(np.asarray, _draw(np.uint32(seed), prior.astype(np.float32), words, *sizes))
    spoken, chances = (flat[:exchanges].reshape(shape) for flat in rest)
    return concepts[:documents].copy(), spoken, chances


@partial(jax.jit, static_argnames=("words", "documents", "exchanges"))
def _draw(
    seed: Array, prior: Array, words: int, documents: int, exchanges: int
) -> tuple[Array, Array, Array]:
    first, second, third = random.split(random.PRNGKey(seed), 3)
    return (
        random.choice(first, len(prior), (documents,), p=prior),
        random.choice(second, words, (exchanges,)),
        random.uniform(third, (exchanges,)),
    )
