"""Intervals for the mean of a table whose rows (example sets) and columns (queries) are both samples.

A cell is taken to be a row's effect, plus a column's, plus noise of its own. The variance of each is
estimated as in a two-way analysis of variance. Student's t then takes Satterthwaite's degrees of freedom.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from iclbook.arguments import Floats
from iclbook.audits.band import COVERAGE
from iclbook.audits.intervals import Interval

TAIL = (1 - COVERAGE) / 2


class Clustered(NamedTuple):
    mean: float
    error: float
    """The standard error of the mean."""
    freedom: float
    queries: int
    is_positive: bool = True
    """Whether a mean above 0 shows that the truth is. It does not once noise has been taken off it."""

    @staticmethod
    def of(table: Floats, overlap: float = 0.0) -> "Clustered":
        """`overlap` is the variance that all the rows share, as a multiple of that between them."""
        sets, queries = table.shape
        rows, columns = table.mean(axis=1), table.mean(axis=0)
        own = (
            float(((table - rows[:, None] - columns + table.mean()) ** 2).sum()) / (sets - 1) / (queries - 1)
        )
        by_set = max(float(rows.var(ddof=1)) - own / queries, 0) * (1 / sets + overlap) + own / table.size
        by_query = max(float(columns.var(ddof=1)) - own / sets, 0) / queries
        share = by_set / (by_set + by_query) if by_set else 0.0
        freedom = 1 / (share**2 / (sets - 1) + (1 - share) ** 2 / (queries - 1))
        return Clustered(float(table.mean()), (by_set + by_query) ** 0.5, freedom, queries)

    def reach(self, tail: float = TAIL) -> float:
        return float(stdtrit(self.freedom, 1 - tail)) * self.error

    def either_way(self) -> Interval:
        """For a difference."""
        return Interval(self.mean, self.mean - self.reach(), self.mean + self.reach())

    def size(self, most: float = np.inf) -> Interval:
        """For what cannot be negative, up to `most`.

        A sample that misses the rare large values also understates their spread, so the interval reaches up
        to twice as far up as down. Below half the mean it only nears 0, if the mean is known to be above 0.
        """
        mean, reach = self.mean, self.reach()
        stretch = 1 + min(1, reach / mean) * max(0, 1 - 2 * mean / most) if mean > 0 else 1
        low = mean**2 / (4 * reach) if self.is_positive and 0 < mean < 2 * reach else mean - reach
        return Interval(*np.clip([mean, low, mean + stretch * reach], 0, most).tolist())

    def share(self) -> Interval:
        """For a proportion: Wilson's interval, at the sample size that would give this error.

        It also leaves room for a kind of query too rare to have been drawn, so it is never 1 to 1.
        """
        mean, unseen = min(max(self.mean, 0.0), 1.0), 1 - TAIL ** (1 / self.queries)
        pull = self.reach() ** 2 / max(mean * (1 - mean), 1e-12)
        centre, half = mean + pull / 2, (self.reach() ** 2 + pull**2 / 4) ** 0.5
        low, high = (centre - half) / (1 + pull), (centre + half) / (1 + pull)
        return Interval(
            mean, max(0.0, min(low, mean * (1 - unseen))), min(1.0, max(high, mean + (1 - mean) * unseen))
        )
