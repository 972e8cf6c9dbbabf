"""Which queries are held out, and which examples are shown in which orders. Every learner gets the same."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np

from iclbook.arguments import Floats, whole_number
from iclbook.audits.measures import shuffles
from iclbook.audits.task.sample import FEWEST, Sample
from iclbook.audits.task.table import listed
from iclbook.errors import InputError
from iclbook.learners.labelling.labeller import Case
from iclbook.worlds.vocabulary import Example

SHOTS, SETS, ORDERS, QUERIES = (0, 4, 16), 10, 3, 32
MAX_SHOTS = 2000
MAX_QUESTIONS = 1_000_000
MAX_PROBABILITIES = 25_000_000

MARTINGALE_QUERIES = 8
LIKELIEST = 10
"""How many of the next example's labels the martingale test tries."""

CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True)
class Draw:
    """One set of examples."""

    orders: list[tuple[Example, ...]]
    next_text: str
    """The text of one example more, for the martingale test."""

    @property
    def reordered(self) -> float:
        """The share of the pairs of orders that are not the same order."""
        return float(np.mean([first != second for first, second in combinations(self.orders, 2)]))


@dataclass(frozen=True)
class Plan:
    sample: Sample
    queries: list[Example]
    pool: list[Example]
    """The rows from which examples are drawn."""
    shots: tuple[int, ...]
    sets: int
    orders: int
    seed: int

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.sample.counts)

    @cached_property
    def truths(self) -> np.ndarray:
        """Whether each query has each label."""
        return np.array([[label == truth for label in self.labels] for _, truth in self.queries])

    @cached_property
    def shares(self) -> Floats:
        """Of the table's rows, for each label."""
        counts = np.array(list(self.sample.counts.values()))
        return counts / counts.sum()

    @cached_property
    def weights(self) -> Floats:
        """For each query, what makes the classes count as they do in the table. They average 1."""
        return self.truths @ (self.shares / self.truths.mean(axis=0))

    @cached_property
    def draws(self) -> dict[int, list[Draw]]:
        return {shots: [self._draw(shots, number) for number in range(self.sets)] for shots in self.shots}

    @property
    def notes(self) -> list[str]:
        repeated = not {text for text, _ in self.queries}.isdisjoint(text for text, _ in self.pool)
        return (
            self.sample.notes
            + ["The table has so few different texts that queries recur as examples."] * repeated
        )

    def cases(self, shots: int) -> list[Case]:
        """By set, then order, then query."""
        shown = (examples for draw in self.draws[shots] for examples in draw.orders)
        return [Case(examples, query) for examples, (query, _) in product(shown, self.queries)]

    def longest_cases(self) -> list[Case]:
        query, label = max((text for text, _ in self.queries), key=len), max(self.labels, key=len)
        longest = self.draws[self.shots[-1]]
        shortest = Case(self.draws[self.shots[0]][0].orders[0], query)
        return [shortest, *(Case((*draw.orders[0], (draw.next_text, label)), query) for draw in longest)]

    def overlap(self, shots: int) -> float:
        """The variance that the sets share by coming from one pool, as a multiple of that between them."""
        return shots / (len(self.pool) - shots)

    def cost(self, *, repeating: bool) -> tuple[int, int]:
        """The most questions for one learner, and roughly the tokens of the texts and labels in them."""
        ahead = self.sets * (1 + min(len(self.labels), LIKELIEST) * len(self.queries[:MARTINGALE_QUERIES]))
        row = np.mean([len(text) + len(label) for text, label in self.pool]) / CHARACTERS_PER_TOKEN + 2
        counts = {}
        for shots, draws in self.draws.items():
            prompts = len({examples for draw in draws for examples in draw.orders})
            repeats = len({draw.orders[0] for draw in draws}) * repeating
            counts[shots] = (prompts + repeats) * len(self.queries) + ahead
        return sum(counts.values()), round(sum(count * (shots + 1) * row for shots, count in counts.items()))

    def _draw(self, shots: int, number: int) -> Draw:
        """A set grows with the shots by adding examples, so that the numbers of shots can be paired."""
        random = np.random.default_rng([self.seed, number])
        *examples, (next_text, _) = (self.pool[at] for at in random.permutation(len(self.pool))[: shots + 1])
        orders = shuffles(examples, self.orders, seed=int(random.integers(2**62)) + shots)
        return Draw(list(map(tuple, orders)), next_text)


@dataclass(frozen=True)
class Design:
    """How much to ask. None means the default, or as much of it as the table allows."""

    shots: Sequence[int] | None = None
    sets: int = SETS
    orders: int = ORDERS
    queries: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        whole_number(self.seed, "the seed")
        whole_number(len(self._shots), "the number of values of shots", least=1)
        sets = whole_number(self.sets, "sets", least=3)
        orders = whole_number(self.orders, "orders", least=2, most=100)
        queries = QUERIES if self.queries is None else whole_number(self.queries, "queries", least=4)
        questions = len(self._shots) * sets * orders * queries
        whole_number(questions, "shots × sets × orders × queries", most=MAX_QUESTIONS)

    @property
    def rows_wanted(self) -> int:
        """Enough that a long table's example sets seldom share a row."""
        return 2 * (self.queries or 0) + self.sets * (self._shots[-1] + 1)

    def plan(self, sample: Sample) -> Plan:
        labels = len(sample.counts)
        most = self.queries or max(2 * labels, min(QUERIES, len(sample.rows) // 2))
        if most < 2 * labels:
            raise InputError(f"{labels} classes need at least {2 * labels} queries, got {most}")
        whole_number(
            len(self._shots) * self.sets * self.orders * most * labels,
            "shots × sets × orders × queries × labels",
            most=MAX_PROBABILITIES,
        )
        queries, pool = _hold_out(sample, most, 1 if self.shots is None else self._shots[-1] + 1)
        shots = tuple(count for count in self._shots if count < len(pool))
        if len(queries) < (self.queries or 0) or (self.shots is not None and self._shots[-1] >= len(pool)):
            raise InputError(
                f"too few rows for {self._shots[-1]} shots and {self.queries or 2 * labels} queries: "
                f"holding out {len(queries)} leaves {len(pool)} rows, for {len(pool) - 1} shots at most"
            )
        return Plan(sample, queries, pool, shots, self.sets, self.orders, self.seed)

    @property
    def _shots(self) -> list[int]:
        given = SHOTS if self.shots is None else self.shots
        return sorted({whole_number(count, "shots", most=MAX_SHOTS) for count in given})


def _hold_out(sample: Sample, most: int, spare: int) -> tuple[list[Example], list[Example]]:
    """Up to `most` queries, and the other rows: `spare` or more if it can be. None has a query's text.

    Unless, that is, there are too few different texts to hold any out, as with plip and plap.
    """
    copies = Counter(text for text, _ in sample.rows)
    if len(copies) < FEWEST * len(sample.counts):
        queries = _in_proportion(sample.rows, sample.counts, most)
        queries = queries[: max(2 * len(sample.counts), len(sample.rows) - spare)]
        return queries, list((Counter(sample.rows) - Counter(queries)).elements())
    queries = _in_proportion(list({row[0]: row for row in sample.rows}.values()), sample.counts, most)
    left = len(sample.rows) - np.cumsum([copies[text] for text, _ in queries])
    queries = queries[: max(2 * len(sample.counts), int((left >= spare).sum()))]
    held = {text for text, _ in queries}
    return queries, [row for row in sample.rows if row[0] not in held]


def _in_proportion(rows: Sequence[Example], counts: dict[str, int], most: int) -> list[Example]:
    """Two rows of each class, and then more in the table's proportions. One of each is left behind."""
    by_label: dict[str, list[Example]] = {label: [] for label in counts}
    for row in rows:
        by_label[row[1]].append(row)
    if rare := [label for label, found in by_label.items() if len(found) < FEWEST]:
        raise InputError(f"too few different texts have the label {listed(rare, 5)}: a class needs {FEWEST}")
    turns = (
        ((min(place, 2), (place + 0.5) / counts[label]), row)
        for label, found in by_label.items()
        for place, row in enumerate(found[:-1])
    )
    return [row for _, row in sorted(turns)[:most]]
