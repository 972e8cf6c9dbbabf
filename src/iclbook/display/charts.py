"""The small SVG charts that explorers draw. Matplotlib is too slow to draw thousands of states."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path
from typing import Literal, NamedTuple, Self

from iclbook.display.palette import look, variables

STYLESHEET = Path(__file__).with_name("explorer.css")
WIDTH, HEIGHT = 340, 250
LEFT, RIGHT, TOP, BOTTOM = 54, 326, 14, 204

Numbers = Iterable[float]


@dataclass(frozen=True)
class Axis:
    """A label, a range and ticks. `names`, if given, replace the ticks' numbers."""

    label: str
    low: float
    high: float
    ticks: Sequence[float]
    names: Sequence[str] = ()
    log: bool = False

    def __post_init__(self) -> None:
        names = self.names or (f"{tick:,.10g}".replace("-", "−") for tick in self.ticks)
        object.__setattr__(self, "names", tuple(names))
        object.__setattr__(self, "ticks", tuple(self.ticks))

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        if self.log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)


class Mark(NamedTuple):
    """What one call drew, in the axes' own units, for the build to check."""

    kind: str
    who: str
    xs: list[float]
    ys: list[float]
    within: float = 0
    text: str = ""
    size: float | None = None
    """A dot's size or a bar's width, in pixels."""
    offset: str = ""
    """How a label stands to its point."""


class Chart:
    """A pair of axes and the marks on them. Each method adds one piece of SVG and returns the chart.

    `who` is a learner or a colour from the palette. The site stores each different piece once, so draw
    what stays the same apart from what changes. Heights that come from training may move by `within`.
    """

    def __init__(self, x: Axis, y: Axis, alt: str) -> None:
        self.x, self.y, self.alt = x, y, alt
        self.marks: list[Mark] = []
        self._pieces = [_frame(x, y, alt)]

    @property
    def pieces(self) -> list[str]:
        return [*self._pieces, "</svg>"]

    def __repr__(self) -> str:
        return f"Chart: {self.alt}"

    def _repr_html_(self) -> str:
        """With its styles, for a notebook. They are in a layer, so that the site's own prevail."""
        styles = f"@layer{{html{{{variables()}}}{STYLESHEET.read_text(encoding='utf-8')}}}"
        charts = f"<div class='icl-charts'>{''.join(self.pieces)}</div>"
        return f"<style>{styles}</style><div class='icl-live'>{charts}</div>"

    def line(
        self,
        xs: Numbers,
        ys: Numbers,
        who: str,
        *,
        dashed: bool = False,
        faint: bool = False,
        within: float = 0,
    ) -> Self:
        classes = "line" + " dashed" * (dashed or look(who).dashed) + " faint" * faint
        return self._path(classes, who, "M" + " ".join(self._mark(classes, who, xs, ys, within)))

    def dots(self, xs: Numbers, ys: Numbers, who: str, *, size: float = 8, within: float = 0) -> Self:
        """Round dots, or square ones for a learner whose marker is not round. `size` is in pixels."""
        shape = "dot" if look(who).marker == "o" else "square"
        places = dict.fromkeys(self._mark("dots", who, xs, ys, within, size=size))
        return self._path(shape, who, "".join(f"M{place}h0" for place in places), size)

    def bars(self, xs: Numbers, tops: Numbers, who: str, *, width: float = 28, within: float = 0) -> Self:
        """Bars from zero, `width` pixels wide."""
        base, places = _down(self.y, 0), self._mark("bars", who, xs, tops, within, size=width)
        return self._path("bar", who, "".join(f"M{place}V{base}" for place in places), width)

    def whiskers(self, xs: Numbers, lows: Numbers, highs: Numbers, who: str, *, within: float = 0) -> Self:
        xs = list(xs)
        feet, heads = (self._mark("whisker ends", who, xs, ends, within) for ends in (lows, highs))
        strokes = (f"M{foot}m-4 0h8m-4 0L{head}m-4 0h8" for foot, head in zip(feet, heads, strict=True))
        return self._path("line", who, "".join(strokes))

    def level(self, y: float, who: str = "muted", *, within: float = 0) -> Self:
        self.marks.append(Mark("level", who, [], [float(y)], within))
        return self._path("level", who, f"M{LEFT} {_down(self.y, y)}H{RIGHT}")

    def label(
        self,
        x: float,
        y: float,
        text: str,
        who: str = "ink",
        *,
        anchor: Literal["start", "middle", "end"] = "start",
        dx: int = 0,
        dy: int = 0,
    ) -> Self:
        """Write beside a point, `dx` pixels to the right and `dy` up."""
        self.marks.append(Mark("label", who, [float(x)], [float(y)], text=text, offset=f"{anchor} {dx} {dy}"))
        place = f"x={_across(self.x, x) + dx} y={_down(self.y, y) - dy + 4}"
        self._pieces.append(f"<text {place} class='{look(who).colour} {anchor}'>{escape(text)}</text>")
        return self

    def _path(self, classes: str, who: str, path: str, width: float | None = None) -> Self:
        stroke = "" if width is None else f" stroke-width='{width:.3g}'"
        self._pieces.append(f"<path class='{classes} {look(who).colour}'{stroke} d='{path}'/>")
        return self

    def _mark(
        self, kind: str, who: str, xs: Numbers, ys: Numbers, within: float, size: float | None = None
    ) -> list[str]:
        """Keep some points for the build, and return their places in pixels."""
        mark = Mark(kind, who, list(map(float, xs)), list(map(float, ys)), within, size=size)
        self.marks.append(mark)
        return [f"{_across(self.x, x)} {_down(self.y, y)}" for x, y in zip(mark.xs, mark.ys, strict=True)]


def _across(axis: Axis, value: float) -> int:
    return round(LEFT + axis.share(float(value)) * (RIGHT - LEFT))


def _down(axis: Axis, value: float) -> int:
    return round(BOTTOM - axis.share(float(value)) * (BOTTOM - TOP))


@cache
def _frame(x: Axis, y: Axis, alt: str) -> str:
    columns, rows = [_across(x, tick) for tick in x.ticks], [_down(y, tick) for tick in y.ticks]
    grid = "".join(f"M{LEFT} {row}H{RIGHT}" for row in rows)
    ticks = "".join(
        [*(f"M{column} {BOTTOM}v4" for column in columns), *(f"M{LEFT} {row}h-4" for row in rows)]
    )
    texts = [
        *(
            (f"x={at} y={BOTTOM + 19} class='muted middle'", name)
            for at, name in zip(columns, x.names, strict=True)
        ),
        *(
            (f"x={LEFT - 7} y={at + 4} class='muted end'", name)
            for at, name in zip(rows, y.names, strict=True)
        ),
        (f"x={(LEFT + RIGHT) // 2} y={HEIGHT - 7} class='ink middle'", x.label),
        (f"x={-(TOP + BOTTOM) // 2} y=13 transform='rotate(-90)' class='ink middle'", y.label),
    ]
    return (
        f"<svg viewBox='0 0 {WIDTH} {HEIGHT}' role='img' aria-label='{escape(alt)}'>"
        f"<path class='rule grid' d='{grid}'/>"
        f"<path class='rule muted' d='M{LEFT} {TOP}V{BOTTOM}H{RIGHT}{ticks}'/>"
        + "".join(f"<text {attributes}>{escape(text)}</text>" for attributes, text in texts)
    )
