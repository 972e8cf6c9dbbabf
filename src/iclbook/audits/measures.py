"""Small measures of predictions, for any learner. The last axis of a prediction runs over the answers."""

from collections.abc import Iterable
from itertools import combinations, starmap
from math import comb

import numpy as np
from numpy.typing import ArrayLike, NDArray

from iclbook.arguments import Floats, as_floats, whole_number
from iclbook.errors import InputError
from iclbook.worlds.vocabulary import Example


def total_variation(first: Floats, second: Floats) -> Floats:
    """How much probability must move to turn one prediction into the other."""
    return np.abs(first - second).sum(axis=-1) / 2


def shuffles(examples: Iterable[Example], orders: int = 16, *, seed: int = 0) -> list[list[Example]]:
    """The same examples in independent random orders."""
    examples, random = list(examples), np.random.default_rng(whole_number(seed, "seed"))
    count = whole_number(orders, "orders", least=1, most=100_000)
    return [[examples[place] for place in random.permutation(len(examples))] for _ in range(count)]


def order_effect(predictions: ArrayLike) -> Floats:
    """The mean total variation distance between the predictions after two orders of the same examples.

    Args:
        predictions: of shape (orders, ..., answers). The result has the shape of the dots.
    """
    table = as_floats(predictions, "the predictions")
    if table.ndim < 2 or len(table) < 2:
        raise InputError(f"expected predictions after two orders or more, got shape {table.shape}")
    total = sum(starmap(total_variation, combinations(table, 2)), np.zeros(table.shape[1:-1]))
    return total / comb(len(table), 2)


def auc(scores: ArrayLike, positive: ArrayLike) -> Floats:
    """The chance that a positive item scores above a negative one, with ties counting half.

    Args:
        scores: of shape (..., items). The result has the shape of the dots.
        positive: true or false for each item.
    """
    return wins(scores, positive)[..., np.asarray(positive, dtype=bool)].mean(axis=-1)


def wins(scores: ArrayLike, positive: ArrayLike) -> Floats:
    """For each item, the share of the other class against which it is ranked rightly."""
    values, positive = as_floats(scores, "the scores"), np.asarray(positive, dtype=bool)
    if positive.ndim != 1 or values.shape[-1:] != positive.shape or np.isnan(values).any():
        raise InputError(f"AUC needs a score for each of {positive.size} items, got shape {values.shape}")
    if positive.all() or not positive.any():
        raise InputError("AUC needs at least one positive item and one negative")
    return np.apply_along_axis(_wins, -1, values, positive)


def _wins(scores: Floats, positive: NDArray[np.bool_]) -> Floats:
    def share_below(rivals: Floats) -> Floats:
        ranked = np.sort(rivals)
        return (ranked.searchsorted(scores, "left") + ranked.searchsorted(scores, "right")) / 2 / len(ranked)

    return np.where(positive, share_below(scores[~positive]), 1 - share_below(scores[positive]))
