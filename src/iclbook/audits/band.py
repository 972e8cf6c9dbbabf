"""The range in which a reference Bayesian's statistics fall, in the same experiment."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np

from iclbook.arguments import Floats
from iclbook.learners.one_coin import Flips

COVERAGE = 0.95
REPEATS = 1000
BATCH_FLIPS = 1_000_000


@dataclass(frozen=True)
class Banded:
    """One or more statistics, each with its band. The reference lies in all the bands 95 times in 100."""

    values: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]

    @staticmethod
    def against(values: Floats, reference: Floats) -> "Banded":
        """Cut equal tails off each column of `reference`, as thick as the coverage of all together allows.

        For one statistic, that gives the 2.5% and 97.5% quantiles.
        """
        ranks = reference.argsort(axis=0).argsort(axis=0) / (len(reference) - 1)
        tail = np.quantile(np.minimum(ranks, 1 - ranks).min(axis=1), 1 - COVERAGE)
        low, high = np.quantile(reference, [tail, 1 - tail], axis=0).tolist()
        return Banded(tuple(values.tolist()), tuple(low), tuple(high))

    @staticmethod
    def among(values: Floats, rivals: Floats) -> "Banded":
        """Bands from the ranks of `values` among rows that are exchangeable with it, however few.

        Every row is judged alike and at most 1 in 20 falls outside, so the rate of false alarms is exact.
        """
        rows = np.vstack([values, rivals])
        ranked = np.sort(rows, axis=0)
        outside = ((rows < ranked[cut]) | (rows > ranked[-1 - cut]) for cut in range(1, len(rows) // 2))
        cut = sum(1 for _ in takewhile(lambda out: out.any(axis=1).mean() <= 1 - COVERAGE, outside))
        return Banded(*(tuple(row.tolist()) for row in (values, ranked[cut], ranked[-1 - cut])))

    def widened(self, other: "Banded") -> "Banded":
        return Banded(
            self.values, tuple(map(min, self.low, other.low)), tuple(map(max, self.high, other.high))
        )

    @property
    def passed(self) -> bool:
        return self.verdict == "inside"

    @property
    def outside(self) -> bool:
        value, low, high = self.worst
        return not low <= value <= high

    @property
    def verdict(self) -> str:
        """A band of no width, as when nearly every flip is tails, cannot be said to have been passed."""
        if self.outside:
            return "outside"
        return "no test" if self.low == self.high else "inside"

    @property
    def worst(self) -> tuple[float, float, float]:
        """The statistic that is farthest outside its band, or nearest its edge, and that band."""
        rows = zip(self.values, self.low, self.high, strict=True)
        return max(rows, key=lambda row: max(row[1] - row[0], row[0] - row[2]))

    def as_dict(self) -> dict[str, Any]:
        return {"values": self.values, "low": self.low, "high": self.high, "verdict": self.verdict}


def reference_statistics(
    statistics: Callable[[Flips], Floats], *, heads: int, observed: int, paths: int, steps: int
) -> Floats:
    """The statistics of many repeats of an experiment on the Bayesian with a uniform prior, a row each.

    For each path that Bayesian draws a bias from the posterior, and flips a coin with that bias.
    """
    random = np.random.default_rng([heads, observed, paths, steps])

    def experiments(repeats: int) -> Flips:
        biases = random.beta(heads + 1, observed - heads + 1, (repeats, paths, 1)).astype(np.float32)
        return random.random((repeats, paths, steps), dtype=np.float32) < biases

    return np.concatenate([statistics(experiments(size)) for size in _batches(REPEATS, paths * steps)])


def shuffled_statistics(statistics: Callable[[Flips], Floats], flips: Flips, repeats: int) -> Floats:
    """The statistics after shuffling the flips within each path, a row for each repeat.

    Under any prior, an exchangeable Bayesian was as likely to draw the shuffled paths as the real ones.
    """
    (paths, steps), random = flips.shape, np.random.default_rng(flips.sum(axis=1))

    def experiments(size: int) -> Flips:
        heads_left = np.tile(flips.sum(axis=1, dtype=np.float32), (size, 1))
        dealt = np.empty((steps, size, paths), dtype=bool)
        for step, heads in enumerate(dealt):  # Several times as fast as `random.permuted`.
            np.less(random.random(heads.shape, dtype=np.float32), heads_left / (steps - step), out=heads)
            heads_left -= heads
        return np.moveaxis(dealt, 0, -1)

    return np.concatenate([statistics(experiments(size)) for size in _batches(repeats, flips.size)])


def _batches(repeats: int, flips_each: int) -> list[int]:
    size = max(1, BATCH_FLIPS // flips_each)
    return [min(size, repeats - done) for done in range(0, repeats, size)]


def quartiles(values: Floats, among: Flips | bool = True) -> tuple[Floats, Floats]:
    """The quartiles of the values `among`, over the last axis, which is kept with length 1.

    They equal those of `numpy.nanquantile`, which takes one row at a time.
    """
    ordered = np.sort(np.where(among, values, np.inf), axis=-1)
    last = np.isfinite(ordered).sum(axis=-1, keepdims=True) - 1

    def at(place: Floats) -> Floats:
        below, above = (
            np.take_along_axis(ordered, edge(place).astype(int), -1) for edge in (np.floor, np.ceil)
        )
        return below + place % 1 * (above - below)

    return at(0.25 * last), at(0.75 * last)
