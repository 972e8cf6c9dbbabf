"""Each measure as a table with a cell for each example set and query, whose mean is the measure."""

from itertools import combinations

import numpy as np

from iclbook.arguments import Floats
from iclbook.audits.measures import order_effect, total_variation, wins
from iclbook.audits.task.interview import Transcript, beyond, part, shown_distance
from iclbook.audits.task.plan import Plan
from iclbook.learners.labelling.readings import Readings

LEAST_CHANCE = 1e-12
"""The log loss takes no probability to be smaller, so that one certain mistake does not make it infinite."""

TIE = 1e-9
ALL = slice(None)


def score(transcript: Transcript, plan: Plan, shots: int) -> dict[str, Floats]:
    today, forecasts = transcript.today, transcript.today.forecasts
    noise, noisy_changes = _noise(transcript)
    reordered = np.array([[draw.reordered] for draw in plan.draws[shots]])
    right, loss = _right(forecasts, plan).mean(axis=1), _loss(forecasts, plan).mean(axis=1)
    averaged, (least, most) = forecasts.mean(axis=1), today.forecast_bounds
    changes = order_effect(_choices(forecasts).swapaxes(0, 1))
    tables = {
        "accuracy": right,
        "log_loss": loss,
        "least_log_loss": _loss(most, plan).mean(axis=1),
        "most_log_loss": _loss(least, plan).mean(axis=1),
        "answer_mass": today.masses.mean(axis=1),
        "doubt": _doubt(today).mean(axis=1),
        "order_effect": _shown_order_effect(today) - reordered * noise,
        "label_changes": changes - reordered * noisy_changes,
        "averaging_accuracy_gain": _right(averaged, plan) - right,
        "averaging_log_loss_gain": loss - _loss(averaged, plan),
    } | ({} if transcript.again is None else {"noise": noise})
    weighted = {name: _weighted(table, plan.weights) for name, table in tables.items()}
    gap = _martingale_gap(transcript, noise)
    untried = np.maximum(0, 1 - transcript.weights.sum(axis=1, keepdims=True))
    most_gap = gap + 2 * untried + np.einsum("sn,snq->sq", transcript.weights, _doubt(transcript.tomorrows))
    return weighted | {"auc": _auc(forecasts, plan), "martingale_gap": gap, "most_martingale_gap": most_gap}


def _doubt(readings: Readings) -> Floats:
    """The most that hidden labels could move any one probability of a forecast."""
    least, most = readings.forecast_bounds
    return (most - least).max(axis=-1)


def _choices(forecasts: Floats) -> Floats:
    """The likeliest label, shared out if there is a tie."""
    top = forecasts >= forecasts.max(axis=-1, keepdims=True) - TIE
    return top / top.sum(axis=-1, keepdims=True)


def _right(forecasts: Floats, plan: Plan) -> Floats:
    return (_choices(forecasts) * plan.truths).sum(axis=-1)


def _loss(forecasts: Floats, plan: Plan) -> Floats:
    return -np.log(np.maximum((forecasts * plan.truths).sum(axis=-1), LEAST_CHANCE))


def _auc(forecasts: Floats, plan: Plan) -> Floats:
    """Each label against the rest, averaged. A cell adds its query's influence, after DeLong's variance."""
    table = np.zeros(forecasts[:, 0, :, 0].shape)
    for label, positive in enumerate(plan.truths.T):
        won = wins(forecasts[..., label], positive).mean(axis=1)
        area = won[:, positive].mean(axis=1, keepdims=True)
        table += area + (won - area) / np.where(positive, positive.mean(), 1 - positive.mean())
    return table / len(plan.labels)


def _shown_order_effect(today: Readings) -> Floats:
    orders = [part(today, ALL, order) for order in range(today.low.shape[1])]
    return np.mean([shown_distance(*pair) for pair in combinations(orders, 2)], axis=0)


def _noise(transcript: Transcript) -> tuple[Floats, Floats]:
    """How far a prediction moves, and whether its label changes, when nothing is reordered."""
    first = part(transcript.today, ALL, 0)
    again = first if transcript.again is None else transcript.again
    return shown_distance(first, again), total_variation(_choices(first.forecasts), _choices(again.forecasts))


def _martingale_gap(transcript: Transcript, noise: Floats) -> Floats:
    """The distance from today's forecast to the expected next one, less what untried labels could undo."""
    weights, (least, most) = transcript.weights, transcript.tomorrows.forecast_bounds
    asked = slice(least.shape[2])
    low, high = (np.einsum("sn,snql->sql", weights, bound) for bound in (least, most))
    high += 1 - weights.sum(axis=1)[:, None, None]
    return beyond((low, high), part(transcript.today, ALL, 0, asked).forecast_bounds) - noise[:, asked]


def _weighted(table: Floats, weights: Floats) -> Floats:
    """A table with the weighted mean as its plain one, and with that mean's variance."""
    mean = (table * weights).mean()
    return mean + (table - mean) * weights
