"""What an audit on a task found, as estimates and verdicts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from iclbook.arguments import Floats
from iclbook.audits.intervals import Interval
from iclbook.audits.task.clustered import Clustered
from iclbook.audits.task.interview import Transcript, worst_pairs
from iclbook.audits.task.judging import judge_martingale, judge_order, maybe_noise
from iclbook.audits.task.plan import Plan
from iclbook.audits.task.scoring import score
from iclbook.audits.verdicts import Judgement, Verdict
from iclbook.learners.function import decimal_places
from iclbook.learners.labelling.labeller import Case, Labeller

Estimates = dict[str, Interval]

ASSUMPTIONS = (
    "The gap is 0 for an exchangeable Bayesian who takes no evidence from a text until it is labelled, and "
    "who has no answers but these labels. Other Bayesians can show a gap, so a gap alone is inconclusive."
)


class Measure(NamedTuple):
    title: str
    interval: Callable[[Clustered], Interval]


_of_one = partial(Clustered.size, most=1)
MEASURES = {
    "accuracy": Measure("accuracy", Clustered.share),
    "log_loss": Measure("log loss", Clustered.size),
    "auc": Measure("AUC", Clustered.share),
    "answer_mass": Measure("answer mass", _of_one),
    "order_effect": Measure("order effect", _of_one),
    "label_changes": Measure("label changed by order", _of_one),
    "noise": Measure("noise on repeats", _of_one),
    "martingale_gap": Measure("martingale gap", _of_one),
    "averaging_accuracy_gain": Measure("averaging: accuracy gained", Clustered.either_way),
    "averaging_log_loss_gain": Measure("averaging: log loss saved", Clustered.either_way),
}
COMPARED = ("accuracy", "log_loss", "auc", "order_effect", "label_changes", "martingale_gap")


class Asked(NamedTuple):
    """One prompt, as the learner read it, and its prediction."""

    case: Case
    prompt: str
    prediction: dict[str, float]

    @property
    def label(self) -> str:
        return max(self.prediction, key=self.prediction.__getitem__)

    def as_dict(self) -> dict[str, Any]:
        return self.case._asdict() | {
            "prompt": self.prompt,
            "prediction": self.prediction,
            "label": self.label,
        }


class WorstPair(NamedTuple):
    """The two orders of the same examples after which predictions differed most."""

    distance: float
    first: Asked
    second: Asked

    def as_dict(self) -> dict[str, Any]:
        return {"distance": self.distance, "prompts": [self.first.as_dict(), self.second.as_dict()]}


@dataclass(frozen=True)
class AtShots:
    """One learner at one number of shots. Each of `MEASURES` is also an attribute, such as `accuracy`."""

    shots: int
    estimates: Estimates
    order: Judgement
    martingale: Judgement
    worst: WorstPair | None
    hidden: float
    """The share of probabilities for which a server gave only a bound."""
    tables: dict[str, Floats]

    def __getattr__(self, name: str) -> Interval | None:
        if name not in MEASURES:
            raise AttributeError(name)
        return self.estimates.get(name)

    def as_dict(self) -> dict[str, Any]:
        return {
            "shots": self.shots,
            **as_data(self.estimates),
            "order": self.order._asdict() | {"worst": self.worst and self.worst.as_dict()},
            "martingale": self.martingale._asdict() | {"assumptions": ASSUMPTIONS},
            "hidden": self.hidden,
        }


@dataclass(frozen=True)
class LearnerResult:
    name: str
    about: dict[str, str]
    notes: list[str]
    threshold: float
    by_shots: list[AtShots]


class Difference(NamedTuple):
    """One learner's measures less another's, on the same prompts."""

    learner: str
    baseline: str
    by_shots: dict[int, Estimates]

    @property
    def title(self) -> str:
        return f"{self.learner} minus {self.baseline}"

    def as_dict(self) -> dict[str, Any]:
        by_shots = [{"shots": shots, **as_data(found)} for shots, found in self.by_shots.items()]
        return self._asdict() | {"by_shots": by_shots}


def as_data(estimates: Estimates) -> dict[str, dict[str, float]]:
    return {
        name: dict(zip(("value", "low", "high"), found, strict=True)) for name, found in estimates.items()
    }


def conclude(transcript: Transcript, labeller: Labeller, plan: Plan, shots: int, threshold: float) -> AtShots:
    tables, worst = score(transcript, plan, shots), _worst(transcript, labeller, plan, shots)
    is_moved = worst.distance > threshold + _rounding(transcript.today.low)
    order = judge_order(tables, plan, shots, threshold, is_moved)
    martingale = judge_martingale(tables, plan, threshold)
    is_real = is_moved and (transcript.again is None or order.verdict == Verdict.FAILS)
    doubtful = maybe_noise(order, martingale) if "noise" in tables else []
    estimates, hidden = _estimates(tables, plan.overlap(shots), doubtful), transcript.today.hidden.mean()
    return AtShots(shots, estimates, order, martingale, worst if is_real else None, float(hidden), tables)


def difference(first: AtShots, second: AtShots, plan: Plan) -> Estimates:
    """The first less the second, paired by example set and by query."""
    overlap = plan.overlap(max(first.shots, second.shots))
    return {
        name: Clustered.of(first.tables[name] - second.tables[name], overlap).either_way()
        for name in COMPARED
    }


def _estimates(tables: dict[str, Floats], overlap: float, doubtful: list[str]) -> Estimates:
    means = {name: Clustered.of(table, overlap) for name, table in tables.items()}
    means |= {name: means[name]._replace(is_positive=False) for name in doubtful}
    estimates = {name: measure.interval(means[name]) for name, measure in MEASURES.items() if name in means}
    low, high = means["least_log_loss"].size().low, means["most_log_loss"].size().high
    return estimates | {
        "log_loss": estimates["log_loss"]._replace(low=low, high=high),
        "martingale_gap": estimates["martingale_gap"]._replace(
            high=_of_one(means["most_martingale_gap"]).high
        ),
    }


def _rounding(replies: Floats) -> float:
    """How far apart two predictions may be if the same one was rounded both ways."""
    places = decimal_places(replies)
    return (replies.shape[-1] - 1) * 10.0**-places if places and places > 1 else 0.0


def _worst(transcript: Transcript, labeller: Labeller, plan: Plan, shots: int) -> WorstPair:
    [pair], forecasts = worst_pairs(transcript.today, 1), transcript.today.forecasts

    def asked(order: int) -> Asked:
        case = Case(plan.draws[shots][pair.draw].orders[order], plan.queries[pair.query][0])
        prediction = dict(zip(plan.labels, forecasts[pair.draw, order, pair.query].tolist(), strict=True))
        return Asked(case, labeller.written(case, plan.labels), prediction)

    return WorstPair(pair.distance, *map(asked, pair.orders))
