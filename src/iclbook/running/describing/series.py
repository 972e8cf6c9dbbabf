"""A drawing's numbers as text. Each carries its slack, so that no comparison hangs on a rounding."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from iclbook.arguments import Floats
from iclbook.display.records import SLACK_MARK
from iclbook.display.tables import TOLERANCE_MARK

LISTED = 12
"""A series with more points than this is summarised."""
RESOLUTION = 2e-4
"""The share of an axis by which an exact value may move: a twentieth of a pixel."""
NOISE = 1e-6
"""What rounding in single precision may add to a value, as a share of it or of one."""
SUMS = 4
SIGMAS = 3
"""How many standard deviations a signed sum may move, if every value moved by all of its slack."""


@dataclass(frozen=True)
class Scale:
    """An axis, and how far one mark's values may move along it."""

    name: str
    low: float
    high: float
    log: bool = False
    within: float = 0

    def allowing(self, within: float) -> "Scale":
        return replace(self, within=within)

    def along(self, values: ArrayLike) -> Floats:
        """The values in the units in which the axis is even."""
        values = np.asarray(values, dtype=float)
        with np.errstate(all="ignore"):
            return np.log(np.maximum(values, 0)) if self.log else values

    @property
    def ends(self) -> list[float]:
        return sorted(self.along([self.low, self.high]).tolist())

    @property
    def exact_slack(self) -> float:
        low, high = self.ends
        return max(RESOLUTION * (high - low), NOISE * max(1, abs(low), abs(high)))

    @property
    def trained_slack(self) -> float:
        return math.log1p(self.within) if self.log else self.within

    @property
    def slack(self) -> float:
        return self.exact_slack + self.trained_slack

    @property
    def heading(self) -> str:
        return self.name + f"{TOLERANCE_MARK}{self.within:g}" * bool(self.within)

    def write(self, places: ArrayLike) -> str:
        """Places along the axis, as the values that they stand for."""
        flat = np.ravel(places)
        return " ".join(map(self._write, (np.exp(flat) if self.log else flat).tolist()))

    def outside(self, values: ArrayLike) -> str | None:
        """A complaint if a value cannot be seen. A marker that is just over the edge still can."""
        (low, high), values = self.ends, np.ravel(values)
        places, margin = self.along(values), self.slack + 0.005 * (high - low)
        lost = values[(places < low - margin) | (places > high + margin)]
        if not lost.size:
            return None
        return f"{self.name} = {lost[0]:.6g} is outside the axis, from {self.low:.6g} to {self.high:.6g}"

    def _write(self, value: float) -> str:
        if not self.log:
            return loose(value, self.slack, self.exact_slack)
        return loose(value, value * math.expm1(self.slack), value * self.exact_slack)


def loose(value: float, slack: float, precision: float | None = None) -> str:
    """A number that may move by `slack`, written finely enough to show a change of `precision`."""
    if not (math.isfinite(value) and slack > 0):
        return f"{value:g}"
    places = max(0, math.ceil(-math.log10((precision or slack) / 2)))
    digits = f"{value:z.{places}f}"
    return f"{digits.rstrip('0').rstrip('.') if places else digits}{SLACK_MARK}{slack:.3g}{SLACK_MARK}"


def series(title: str, columns: list[tuple[Scale, ArrayLike]], *, joined: bool) -> Iterator[str]:
    """A mark's points, or for many of them a summary."""
    places = [(scale, scale.along(values).ravel()) for scale, values in columns if np.size(values)]
    count = max((len(values) for _, values in places), default=0)
    if count <= LISTED:
        yield f"  {title}: " + "; ".join(f"{scale.heading} {scale.write(values)}" for scale, values in places)
        return
    yield f"  {title}: {count} points"
    for scale, values in places:
        yield f"    {scale.heading}: {_summary(scale, values, joined)}"
    pairs = [(a, b) for a, b in combinations(places, 2) if len(a[1]) == len(b[1])]
    if pairs and not joined:
        yield "    lean: " + ", ".join(f"{b[0].name} with {a[0].name} {_lean(*a, *b)}" for a, b in pairs)


def spread(count: int, most: int) -> list[int]:
    """Up to `most` positions, evenly from the first to the last."""
    return list(range(count)) if count <= most else [i * (count - 1) // (most - 1) for i in range(most)]


def extremes(scale: Scale, places: Floats) -> str:
    finite = places[np.isfinite(places)]
    found = (
        f"least, mean, most {scale.write([finite.min(), finite.mean(), finite.max()])}" if finite.size else ""
    )
    return found + f"; {places.size - finite.size} missing" * (finite.size < places.size)


def signed_sums(values: Floats, slacks: Floats) -> str:
    """A change to any one value moves one of these, while errors of rounding cancel in them.

    The weights are fixed: NumPy promises never to change this generator's stream.
    """
    draws = np.random.RandomState(0).uniform(-0.5, 0.5, len(values))
    weights = draws + np.copysign(0.5, draws)
    parts = [slice(first, None, SUMS) for first in range(min(SUMS, len(values)))]
    return " ".join(
        loose(
            float(weights[part] @ values[part]), SIGMAS * float(np.linalg.norm(weights[part] * slacks[part]))
        )
        for part in parts
    )


def overview(scale: Scale, places: Floats) -> str:
    """Trained values get no sums, so that they may all move by the whole of their tolerance."""
    seen = np.nan_to_num(places, posinf=0, neginf=0).ravel()
    sums = "" if scale.within else f"; sums {signed_sums(seen, np.full(seen.size, scale.slack / 4))}"
    return extremes(scale, places) + sums


def _summary(scale: Scale, places: Floats, joined: bool) -> str:
    """Dots have no order that a reader can see, so theirs is not compared."""
    places = places if joined else np.sort(places)
    samples = places[spread(len(places), 9)]
    return f"{'through' if joined else 'sorted'} {scale.write(samples)}; {overview(scale, places)}"


def _lean(across: Scale, xs: Floats, up: Scale, ys: Floats) -> str:
    """The covariance, over the range of x: sorted columns alone would not show which way the dots slope."""
    seen = np.isfinite(xs + ys)
    xs, ys = (xs[seen], ys[seen]) if seen.any() else (np.zeros(1), np.zeros(1))
    width = max(np.ptp(xs), 100 * across.exact_slack)
    lean = np.mean((xs - xs.mean()) * (ys - ys.mean())) / width
    slack = up.slack / 2 + 2 * ys.std() * across.slack / width
    return loose(lean, slack, up.exact_slack / 2)
