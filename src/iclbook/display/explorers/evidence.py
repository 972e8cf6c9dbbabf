"""How fast evidence adds up: a steady climb beside the random walks that really happen."""

import math

import numpy as np

from iclbook.arguments import Floats
from iclbook.display.charts import Axis, Chart
from iclbook.display.controls import slider
from iclbook.display.explorer import Explorer, View
from iclbook.worlds.concepts import PRIOR

SPANS, WALKS = (12, 24, 72), 14
"""The chart shows the shortest of these spans in which the posterior passes the threshold."""

_POSTERIOR = Axis("P(concept 0)", 0, 1, (0, 0.5, 1))
_DRAWS = np.random.default_rng(0).random((WALKS, SPANS[-1]))


def _log_odds(probability: float) -> float:
    return math.log(probability / (1 - probability))


def draw(ratio: float, prior: float, threshold: float) -> View:
    """An example has likelihood ratio `ratio` if it agrees with concept 0, and 1 / `ratio` if not."""
    start, step, agrees = _log_odds(prior), math.log(ratio), ratio / (1 + ratio)
    lead = max(0, math.floor((_log_odds(threshold) - start) / step + 1e-9) + 1)
    span = next((span for span in SPANS if span >= lead), SPANS[-1])
    read = Axis("Examples read", 0, span, range(0, span + 1, span // 4))
    # The same draws serve every setting, so that the walks bend instead of jumping about.
    steps = np.where(agrees > _DRAWS[:, :span], step, -step)
    walks = start + np.pad(steps.cumsum(axis=1), ((0, 0), (1, 0)))
    return View(
        [_steady(read, start + step * np.arange(span + 1), threshold), _real(read, walks, threshold)],
        {
            "Agreeing examples needed": lead,
            "Chance of getting those in a row": _chance(agrees**lead),
            "Mean step (nats)": (2 * agrees - 1) * step,
        },
        digits=3,
    )


def _chance(probability: float) -> float | str:
    """A small chance is given as one in so many, to two figures."""
    if probability >= 0.01:
        return probability
    many = float(f"{1 / probability:.2g}")
    return f"1 in {many:,.0f}" if many < 1e9 else "under 1 in a billion"


def _steady(read: Axis, log_odds: Floats, threshold: float) -> Chart:
    chart = Chart(read, _POSTERIOR, "The posterior if every example agrees: a sigmoid")
    chart.label(read.high, 0.08, "every example agrees", "bayes", anchor="end").level(threshold)
    shots, curve, every = np.arange(len(log_odds)), 1 / (1 + np.exp(-log_odds)), len(log_odds) // SPANS[0]
    return chart.line(shots, curve, "bayes").dots(shots[::every], curve[::every], "bayes", size=6)


def _real(read: Axis, walks: Floats, threshold: float) -> Chart:
    bar = _log_odds(threshold)
    lowest = min(walks.min().round(9), 0)  # A walk that comes back to zero may miss it by a rounding.
    low, high = 5 * math.floor(lowest / 5), 5 * math.ceil(max(walks.max(), bar + 1) / 5 + 0.4)
    axis = Axis("Log-odds (nats)", low, high, range(low, high + 1, 5 if high - low <= 30 else 10))
    chart = Chart(read, axis, "Log-odds for prompts that concept 0 really writes: random walks")
    shots = np.arange(0, walks.shape[1], walks.shape[1] // SPANS[0])
    for walk in walks:
        chart.line(shots, walk[shots], "bayes", faint=True)
    chart.label(0, high, "concept 0 writes the examples", "bayes", dx=6, dy=-6)
    return chart.level(bar, "ink").label(read.high, bar, "threshold", anchor="end", dy=-9)


def evidence_explorer() -> Explorer:
    return Explorer(
        "How much evidence is enough?",
        draw,
        ratio=slider("Likelihood ratio", (1.2, 1.5, 2, 3, 5, 9), 9),
        prior=slider("Prior of concept 0", sorted({0.01, 0.1, 0.3, 0.5, PRIOR, 0.9}), PRIOR),
        threshold=slider("Threshold", (0.8, 0.9, 0.95, 0.99, 0.999), 0.99),
    )
