"""Every state of an explorer, in a few dozen lines.

The first state and the effect of each control are written out, for review. The rest is condensed: words into
a hash, and numbers into signed sums, which any real change moves and in which rounding errors cancel.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from iclbook.display.charts import Axis, Chart
from iclbook.display.explorer import Explorer, View
from iclbook.display.tables import Trained
from iclbook.running.describing.series import (
    LISTED,
    NOISE,
    Scale,
    extremes,
    loose,
    series,
    signed_sums,
    spread,
)
from iclbook.writing import digest

_ROUNDED = re.compile(r"\d+\.(\d+)|\d+(?=%)")
Views = Mapping[tuple[int, ...], View]


@dataclass
class _Channel:
    """One kind of number, such as the heights of one learner's marks on one chart, over all the states."""

    scale: Scale
    values: list[float] = field(default_factory=list)
    runs: list[tuple[int, int, float]] = field(default_factory=list)
    """For each mark: its state, how many values it has, and their tolerance."""

    def lines(self, title: str) -> Iterator[str]:
        states, counts, tolerances = np.transpose(self.runs)
        states, tolerances = (np.repeat(column, counts.astype(int)) for column in (states, tolerances))
        places, scale = self.scale.along(self.values), self.scale.allowing(tolerances.max())
        seen = np.nan_to_num(places, posinf=0, neginf=0)
        slacks = 10 * NOISE * np.maximum(1, abs(seen)) + (np.log1p(tolerances) if scale.log else tolerances)
        yield f"  {title} {scale.heading}: {extremes(scale, places)}; sums {signed_sums(seen, slacks)}"
        if scale.within and scale.name != "digits":
            means = _means(seen, states)
            for row in range(0, len(means), LISTED):
                yield f"    mean by state {scale.write(means[row : row + LISTED])}"


class _Totals:
    def __init__(self) -> None:
        self.channels: dict[tuple[str, str, bool], _Channel] = {}
        self.words: list[Any] = []
        self.faults: dict[tuple[int, str, str], tuple[int, str]] = {}

    def add_view(self, state: int, view: View) -> None:
        self.words.append((len(view.charts), view.digits))
        for number, chart in enumerate(view.charts, start=1):
            self._add_chart(state, number, chart)
        for name, value in view.readout.items():
            self._add_text(state, name)
            self._add_value(state, _ROUNDED.sub("#", name), value)

    def _add_chart(self, state: int, number: int, chart: Chart) -> None:
        self._add_text(state, f"{_heading(chart)} {chart.alt}")
        x, y = _scale("x", chart.x), _scale("y", chart.y)
        widest = max((mark.within for mark in chart.marks), default=0)
        for scale, axis in ((x, chart.x), (y, chart.y)):
            self.words.append(len(axis.ticks))
            self._add(state, f"chart {number}, axis", scale, [axis.low, axis.high, *axis.ticks])
        for mark in chart.marks:
            self.words.append((mark.kind, mark.who, len(mark.ys), f"{mark.within:.3g}", mark.offset))
            title = f"chart {number}, {'labels' if mark.text else mark.who}"
            self._add(state, title, x, mark.xs)
            self._add(state, title, y, mark.ys, widest if mark.text else mark.within)
            if mark.size is not None:
                self._add(state, title, _PLAIN["size"], [mark.size])
            if mark.text:
                self._add_text(state, mark.text)
            elif fault := _outside(x, mark.xs, 0) or _outside(y, mark.ys, mark.within):
                self.faults.setdefault((number, mark.kind, mark.who), (state, fault))

    def _add_value(self, state: int, name: str, value: Any) -> None:
        value = value.tolist() if hasattr(value, "tolist") else value
        if isinstance(value, list | tuple):
            for item in value:
                self._add_value(state, name, item)
        elif isinstance(value, Trained):
            self.words.append(f"{value.within:.3g}")
            self._add(state, repr(name), _PLAIN["value"], [float(value.value)], value.within)
        elif isinstance(value, float):
            self._add(state, repr(name), _PLAIN["value"], [value])
        else:
            self._add_text(state, str(value))

    def _add_text(self, state: int, text: str) -> None:
        """A rounded number among words may fall either way, so it is kept out of the hash."""
        words, numbers = _taken_apart(text)
        self.words.append(words)
        for value, step in numbers:
            self._add(state, f"in words, to {step:g},", _PLAIN["digits"], [value], step)

    def _add(self, state: int, title: str, scale: Scale, values: list[float], within: float = 0) -> None:
        if values:
            key = title, scale.name, bool(within)
            channel = self.channels.get(key) or self.channels.setdefault(key, _Channel(scale))
            channel.values += values
            channel.runs.append((state, len(values), within))


_PLAIN = {name: Scale(name, 0, 1) for name in ("value", "size", "digits")}


def describe(explorer: Explorer, views: Views) -> dict[str, list[str]]:
    """The explorer's lines for the expectation, and its faults."""
    totals, states = _Totals(), list(views)
    for state, view in enumerate(views.values()):
        totals.add_view(state, view)
    controls = [
        vars(control) | {"values": (), "names": list(map(_without_digits, control.names))}
        for control in explorer.controls.values()
    ]
    words = digest(json.dumps([controls, totals.words], default=_plain))
    lines = [
        *(line for chart in views[tuple(explorer.start)].charts for line in _chart(chart)),
        *(line for place in range(len(explorer.controls)) for line in _sweep(explorer, views, place)),
        f"{f'All {len(views):,} states' if controls else 'In all'}: words {words[:10]}",
        *(line for (title, *_), channel in totals.channels.items() for line in channel.lines(title)),
    ]
    faults = [
        f"chart {number}'s {who} {kind} is cut off{_settings(explorer, states[state])}: {fault}"
        for (number, kind, who), (state, fault) in totals.faults.items()
    ]
    return {"lines": lines, "faults": faults}


def describe_chart(chart: Chart) -> dict[str, list[str]]:
    """A chart that a cell shows by itself is an explorer with no controls."""
    view = View([chart], {})
    return describe(Explorer("", lambda: view), {(): view})


def _chart(chart: Chart) -> Iterator[str]:
    """As it starts. Of many marks that look alike, the first few are enough to review."""
    yield f"Chart: {_heading(chart)}"
    alike: defaultdict[str, int] = defaultdict(int)
    widest = max((mark.within for mark in chart.marks), default=0)
    for mark in chart.marks:
        title = f"{mark.kind} {f'{_without_digits(mark.text)!r} ' * bool(mark.text)}{mark.who}"
        alike[title] += 1
        if alike[title] <= 3:
            y = _scale("y", chart.y).allowing(widest if mark.text else mark.within)
            yield from series(
                title, [(_scale("x", chart.x), mark.xs), (y, mark.ys)], joined=mark.kind != "dots"
            )


def _sweep(explorer: Explorer, views: Views, place: int) -> Iterator[str]:
    """What the readout does as one control moves, and the others stay where they start."""
    control, start = list(explorer.controls.values())[place], explorer.start
    stops = spread(len(control.values), LISTED if control.kind == "slider" else 6)
    names = " | ".join(_loosely(control.names[stop]) for stop in stops)
    yield f"Moving {control.label}, from {_loosely(control.names[control.start])}: {names}"
    readouts = [views[(*start[:place], stop, *start[place + 1 :])].readout for stop in stops]
    for name in readouts[0]:
        if all(isinstance(readout.get(name), Trained | float | np.floating) for readout in readouts):
            yield f"  {_without_digits(name)}: {' '.join(_number(readout[name]) for readout in readouts)}"


def _number(value: Any) -> str:
    number, within = (float(value.value), value.within) if isinstance(value, Trained) else (float(value), 0)
    precision = 2e-4 * max(1, abs(number))
    return loose(number, precision + within, precision)


def _means(values: Any, states: Any) -> Any:
    """The mean in each state, or in each run of neighbouring states if there are many."""
    ranks = np.unique(states, return_inverse=True)[1]
    groups = ranks * min(ranks.max() + 1, 5 * LISTED) // (ranks.max() + 1)
    return np.bincount(groups, values) / np.bincount(groups)


def _outside(scale: Scale, values: list[float], within: float) -> str | None:
    if not values or scale.low <= min(values) <= max(values) <= scale.high:
        return None
    return scale.allowing(within).outside(values)


@cache
def _scale(name: str, axis: Axis) -> Scale:
    return Scale(name, axis.low, axis.high, axis.log)


def _heading(chart: Chart) -> str:
    return f"{_axis(chart.y)} against {_axis(chart.x)}"


@cache
def _axis(axis: Axis) -> str:
    """Ticks that only say where they are go with the numbers, since they may be rounded either way."""
    plain = Axis(axis.label, axis.low, axis.high, axis.ticks).names
    notes = (
        ["log"] * axis.log + ["reversed"] * (axis.low > axis.high) + list(axis.names) * (axis.names != plain)
    )
    return repr(axis.label) + f" ({', '.join(notes)})" * bool(notes)


@cache
def _taken_apart(text: str) -> tuple[str, list[tuple[float, float]]]:
    """The words, with the place and precision of each rounded number, and those numbers with their steps."""
    numbers = [(float(found[0]), 10.0 ** -len(found[1] or "")) for found in _ROUNDED.finditer(text)]
    return _ROUNDED.sub(lambda found: "#" + "." * len(found[1] or ""), text), numbers


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else list(value)


def _without_digits(text: str) -> str:
    return _ROUNDED.sub("#", text)


def _loosely(text: str) -> str:
    """A control's setting. One with three digits or more may be a computed value, rounded either way."""

    def number(found: re.Match[str]) -> str:
        step = 10.0 ** -len(found[1] or "")
        return loose(float(found[0]), 1.5 * step, step) if float(found[0]) >= 100 * step else found[0]

    return _ROUNDED.sub(number, text)


def _settings(explorer: Explorer, positions: tuple[int, ...]) -> str:
    chosen = zip(explorer.controls.values(), positions, strict=True)
    settings = "; ".join(f"{control.label} at {control.names[position]}" for control, position in chosen)
    return settings and f" with {settings}"
