"""What a report is made of, whichever kind of audit it tells of."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from textwrap import wrap
from typing import NamedTuple

from bs4 import BeautifulSoup

from iclbook.audits.task.summary import Grid
from iclbook.audits.verdicts import Verdict, printable
from iclbook.display import palette
from iclbook.display.charts import HEIGHT, STYLESHEET, WIDTH, Axis, Chart

LINE = 18
"""The height of a line of an exported figure's key."""


class Figure(NamedTuple):
    """A chart, whose alt text is its caption. `key` says what each letter on it stands for."""

    name: str
    chart: Chart
    key: Sequence[str] = ()

    @property
    def markup(self) -> str:
        return "".join(self.chart.pieces)

    def standalone(self) -> str:
        """Well-formed XML with its own style, in plain colours, for any program that reads SVG."""
        soup = BeautifulSoup(self.markup, "html.parser")
        key = [line for entry in self.key for line in wrap(entry, 46)]
        height = HEIGHT + LINE * len(key)
        [svg] = soup.select("svg")
        svg.attrs = {"xmlns": "http://www.w3.org/2000/svg", "viewBox": f"0 0 {WIDTH} {height}", "role": "img"}
        svg.attrs |= {
            "width": str(WIDTH),
            "height": str(height),
            "font-family": "sans-serif",
            "font-size": "13",
        }
        paper = soup.new_tag("rect", width="100%", height="100%", fill=palette.colour("paper"))
        svg.insert(
            0, soup.new_tag("title", string=self.chart.alt), soup.new_tag("style", string=_style()), paper
        )
        for place, line in enumerate(key):
            svg.append(soup.new_tag("text", string=line, x="6", y=str(HEIGHT + 12 + LINE * place)))
        return printable(str(svg))


class Prompt(NamedTuple):
    text: str
    outcome: str


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: Sequence[str]
    verdict: Verdict | None = None
    figures: Sequence[Figure] = ()
    tables: Sequence[Grid] = ()
    prompts: Sequence[Prompt] = ()


class Page(NamedTuple):
    title: str
    answers: Sequence[str]
    """The first thing read: a sentence for each learner."""
    setting: Sequence[str]
    sections: Sequence[Section]
    record: Mapping[str, Mapping[str, object]]
    """What it takes to repeat the audit, under headings."""
    exports: Mapping[str, Sequence[Sequence[object]]]
    """Tables at full precision, by file name."""


def fitted_axis(label: str, least: float, most: float) -> Axis:
    """An axis with round ticks that takes in both values."""
    rough = (most - least) / 5 or 0.01
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
    first = math.floor(least / step + 1e-9)
    ticks = [step * count for count in range(first, max(math.ceil(most / step - 1e-9), first + 1) + 1)]
    return Axis(label, ticks[0], ticks[-1], ticks, list(map(_tick, ticks)))


def _tick(value: float) -> str:
    """At most five characters fit beside an axis."""
    plain = f"{value:.3g}".replace("-0.0", "-.0")
    short = plain if len(plain) <= 5 else f"{value:.1e}".replace(".0e", "e").replace("e-0", "e-")
    return short.replace("-", "−")


def _style() -> str:
    rules = re.findall(r"^\.icl-charts (?!svg)(.*)", STYLESHEET.read_text(encoding="utf-8"), re.MULTILINE)
    rules.append("text { stroke: none; }")  # Not every program can paint the halo behind its letters.
    return re.sub(r"var\(--icl-(\w+)\)", lambda found: palette.colour(found[1]), "\n".join(rules))
