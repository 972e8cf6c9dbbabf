"""Putting a plan's questions to one learner, each only once."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from iclbook.arguments import Floats
from iclbook.audits.task.plan import LIKELIEST, MARTINGALE_QUERIES, Plan
from iclbook.audits.task.store import Replies, question
from iclbook.learners.labelling.labeller import Case, Labeller
from iclbook.learners.labelling.readings import Readings
from iclbook.learners.labelling.text import TextLabeller

SUSPECTS = 5
"""How many of the worst pairs are asked again, to find out whether a learner is noisy."""


class Pair(NamedTuple):
    """One query after two orders of one set, each as a place in the plan."""

    distance: float
    draw: int
    orders: tuple[int, int]
    query: int


class Transcript(NamedTuple):
    """All that a learner said at one number of shots. The last axis runs over the labels."""

    today: Readings
    """By set, order and query."""
    again: Readings | None
    """The first order asked a second time, by set and query, if the learner is noisy."""
    weights: Floats
    """By set, the learner's chances of its likeliest labels for the next text."""
    tomorrows: Readings
    """By set, each of those labels, and query: after the first order and that next example."""


def is_unproven(labeller: Labeller) -> bool:
    """Whether it may be noisy without saying so, as a reader's own code may."""
    return not labeller.noisy and not isinstance(labeller, TextLabeller)


def shown_distance(first: Readings, second: Readings) -> Floats:
    """The total variation distance between two forecasts, or as much of it as hidden labels cannot undo."""
    return beyond(first.forecast_bounds, second.forecast_bounds)


def beyond(first: tuple[Floats, Floats], second: tuple[Floats, Floats]) -> Floats:
    """A lower bound on the total variation distance between two distributions, from bounds on each."""
    (low, high), (other_low, other_high) = first, second
    return np.maximum(*(np.maximum(gap, 0).sum(axis=-1) for gap in (low - other_high, other_low - high)))


def part(readings: Readings, *index: int | slice) -> Readings:
    return Readings(readings.low[index], readings.high[index])


def worst_pairs(today: Readings, count: int) -> list[Pair]:
    orders = list(combinations(range(today.low.shape[1]), 2))
    distances = np.array([shown_distance(*(part(today, slice(None), at) for at in pair)) for pair in orders])
    worst = np.argsort(-distances, axis=None, kind="stable")[:count]
    places = np.transpose(np.unravel_index(worst, distances.shape)).tolist()
    return [
        Pair(float(distances[pair, draw, query]), draw, orders[pair], query) for pair, draw, query in places
    ]


class Interview:
    """Asks whatever `replies` does not hold yet.

    Args:
        threshold: differences up to this size are not looked into.
        tick: called after each reply that is new.
    """

    def __init__(
        self, labeller: Labeller, plan: Plan, replies: Replies, threshold: float, tick: Callable[[], object]
    ) -> None:
        self._labeller, self._plan, self._replies = labeller, plan, replies
        self._threshold, self._tick = threshold, tick

    def at(self, shots: int) -> Transcript:
        plan = self._plan
        today, (weights, tomorrows) = self._today(shots), self._look_ahead(shots)
        again = None
        if self._is_noisy:
            cases = [Case(draw.orders[0], query) for draw in plan.draws[shots] for query, _ in plan.queries]
            again = self._ask(cases, (plan.sets,), take=1)
        return Transcript(today, again, weights, tomorrows)

    @cached_property
    def _is_noisy(self) -> bool:
        """Noise belongs to the learner, though it shows only where there are orders to compare."""
        labeller = self._labeller
        return labeller.noisy or (is_unproven(labeller) and any(map(self._wavers, self._plan.shots)))

    def _today(self, shots: int) -> Readings:
        return self._ask(self._plan.cases(shots), (self._plan.sets, self._plan.orders))

    def _look_ahead(self, shots: int) -> tuple[Floats, Readings]:
        plan, draws = self._plan, self._plan.draws[shots]
        chances = self._ask([Case(draw.orders[0], draw.next_text) for draw in draws]).forecasts
        likeliest = np.argsort(-chances, axis=1, kind="stable")[:, :LIKELIEST]
        cases = [
            Case((*draw.orders[0], (draw.next_text, plan.labels[label])), query)
            for draw, labels in zip(draws, likeliest, strict=True)
            for label in labels
            for query, _ in plan.queries[:MARTINGALE_QUERIES]
        ]
        return np.take_along_axis(chances, likeliest, 1), self._ask(cases, likeliest.shape)

    def _wavers(self, shots: int) -> bool:
        """If noise made the worst pairs differ, they will not come back the same."""
        pairs = [
            pair for pair in worst_pairs(self._today(shots), SUSPECTS) if pair.distance > self._threshold
        ]
        draws, queries = self._plan.draws[shots], self._plan.queries
        cases = [Case(draws[p.draw].orders[at], queries[p.query][0]) for p in pairs for at in p.orders]
        return bool(
            cases and shown_distance(self._ask(cases), self._ask(cases, take=1)).max() > self._threshold / 10
        )

    def _ask(self, cases: Sequence[Case], outer: tuple[int, ...] = (), take: int = 0) -> Readings:
        labeller, labels, known = self._labeller, self._plan.labels, self._replies.known
        names = [question(case, labels, take) for case in cases]
        new = list({name: case for name, case in zip(names, cases, strict=True) if name not in known}.items())
        size = _whole_runs(labeller.batch, len(self._plan.queries))
        for start in range(0, len(new), size):
            batch = new[start : start + size]
            for row, readings in labeller.ask_each([case for _, case in batch], labels):
                self._replies.add(batch[row][0], readings)
                self._tick()
        bounds = np.array([known[name] for name in names]).swapaxes(0, 1)
        return Readings(*bounds.reshape(2, *outer, -1, len(labels)))


def _whole_runs(batch: int, run: int) -> int:
    """A batch that does not part the queries that share their examples, if they fit in one."""
    return batch // run * run or batch
