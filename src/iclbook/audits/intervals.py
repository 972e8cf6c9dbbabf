"""Means with 95% intervals, by the bootstrap."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from iclbook.arguments import Floats, as_floats
from iclbook.audits.band import COVERAGE
from iclbook.errors import InputError

RESAMPLES = 2000


class Interval(NamedTuple):
    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        interval = f"({self.low:z.2f} to {self.high:z.2f})".replace(" ", "\N{NO-BREAK SPACE}")
        return f"{self.mean:z.2f} {interval}".replace("-", "−")


def estimate(values: ArrayLike) -> Interval:
    """The mean of a list or a table, and the middle 95% of the means of its resamples.

    Every axis of a table is resampled, since each is a sample: prompts, say, and test items.
    """
    table = np.atleast_2d(as_floats(values, "the values"))
    if not table.size or not np.isfinite(table).all():
        raise InputError(f"the values must be a list or a table of finite numbers, got shape {table.shape}")
    first, *others = _resamples(table.shape)
    sums = np.tensordot(first, table, 1)
    for counts in others:
        sums = np.einsum("ri,ri...->r...", counts, sums)
    means = sums / table.size
    low, high = np.quantile(means, [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2]).tolist()
    return Interval(float(table.mean()), low, high)


@lru_cache(maxsize=2)  # The points of a curve, or the rows of a table, all have one shape.
def _resamples(shape: tuple[int, ...]) -> list[Floats]:
    """For each axis, how many times each resample takes each of its entries."""
    random = np.random.default_rng(0)
    return [random.multinomial(size, np.full(size, 1 / size), RESAMPLES).astype(float) for size in shape]
