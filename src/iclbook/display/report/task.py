"""The report of an audit on a task: a figure for each measure, at every number of shots."""

from collections.abc import Sequence
from itertools import cycle, islice
from string import ascii_uppercase

import numpy as np

from iclbook.audits.intervals import Interval
from iclbook.audits.task.result import ASSUMPTIONS, MEASURES, Estimates, LearnerResult
from iclbook.audits.task.summary import TaskAudit, describe, difference_grid, grid, most_moved, predicted
from iclbook.audits.verdicts import versions
from iclbook.display.charts import Axis, Chart
from iclbook.display.report.page import Figure, Page, Prompt, Section, fitted_axis

COLOURS = ("green", "purple", "orange", "pink", "gold", "blue")
MOST_TICKS = 9

CAPTIONS = {
    "order_effect": "How much probability moves between two random orders of the same examples.",
    "label_changes": "How often two random orders of the same examples give different labels.",
    "noise": "How much probability moves when the very same prompt is asked again.",
    "accuracy": "How often the likeliest label is right. The dotted line is guessing the commonest label.",
    "log_loss": "Minus the natural logarithm of the right label's probability. Lower is better.",
    "auc": "How well the probabilities rank each class above the rest. The dotted line is chance.",
    "answer_mass": "The probability that the labels held together, before it was scaled up to 1.",
    "martingale_gap": "The distance from the prediction now to the one expected after one example more.",
    "averaging_accuracy_gain": "The accuracy of the averaged prediction, less that of a single order.",
    "averaging_log_loss_gain": "The log loss of a single order, less that of the averaged prediction.",
}
AXES = {"averaging_accuracy_gain": "accuracy gained", "averaging_log_loss_gain": "log loss saved"}
TOPICS = {
    "Does order matter?": (
        "An exchangeable Bayesian gives the same prediction in every order, whatever its prior. Noise alone "
        "fails this test at most 1 time in 20.",
        ("order_effect", "label_changes", "noise"),
    ),
    "Does it learn?": (
        "A leaning towards one label can hide ability from the accuracy. AUC ignores such a leaning.",
        ("accuracy", "log_loss", "auc", "answer_mass"),
    ),
    "Does it expect to change its mind?": (
        f"The learner is shown one more text, and weighs each label by its own forecast. {ASSUMPTIONS}",
        ("martingale_gap",),
    ),
    "What would averaging over orders gain?": (
        "Here the predictions after all of a set's orders are averaged. That costs a request for each order, "
        "and also averages away any noise.",
        ("averaging_accuracy_gain", "averaging_log_loss_gain"),
    ),
}

Series = dict[str, list[Interval]]
"""For each line's name, its estimate at each number of shots."""


def task_page(found: TaskAudit) -> Page:
    plan, learners = found.plan, found.learners
    order, *others = (_topic(found, title, *topic) for title, topic in TOPICS.items())
    sections = [order, *filter(None, (_worst_pair(one) for one in learners)), *others]
    sections += [_comparison(found)] if found.differences else []
    notes = [
        f"{one.name}: " * (len(learners) > 1) + note for one in learners for note in found.notes_for(one)
    ]
    sections.append(Section("All the numbers", notes, tables=[grid(one) for one in learners]))
    setting = [f"{describe(plan, found.source)} Whiskers and brackets are 95% intervals.", *plan.notes]
    run = {
        **{name.replace("_", " "): value for name, value in found.source.items()},
        "digest of its rows": plan.sample.digest,
        "seed": plan.seed,
        **versions(),
    }
    record = {one.name: {**one.about, "threshold": one.threshold} for one in learners} | {"The run": run}
    title = f"Audit of {' and '.join(one.name for one in learners)}"
    return Page(title, list(map(found.answer_for, learners)), setting, sections, record, _exports(found))


def _topic(found: TaskAudit, title: str, paragraph: str, measures: Sequence[str]) -> Section:
    levels = {"accuracy": found.plan.shares.max(), "auc": 0.5}
    figures = []
    for measure in measures:
        series = {
            one.name: [row.estimates[measure] for row in one.by_shots if measure in row.estimates]
            for one in found.learners
        }
        if any(series.values()):
            up = AXES.get(measure, MEASURES[measure].title)
            figures.append(
                _by_shots(measure, found.plan.shots, series, up, CAPTIONS[measure], levels.get(measure, 0))
            )
    return Section(title, [paragraph], figures=figures)


def _worst_pair(learner: LearnerResult) -> Section | None:
    if not (worst := most_moved(learner).worst):
        return None
    paragraph = f"The same examples, in two orders. The predictions are {worst.distance:.2g} apart."
    prompts = [Prompt(asked.prompt, predicted(asked)) for asked in (worst.first, worst.second)]
    return Section(f"The worst pair for {learner.name}", [paragraph], prompts=prompts)


def _comparison(found: TaskAudit) -> Section:
    def figure(measure: str) -> Figure:
        series: Series = {
            one.title: [at[measure] for at in one.by_shots.values()] for one in found.differences
        }
        caption = f"The difference in {MEASURES[measure].title}: {', '.join(series)}."
        up = f"difference in {MEASURES[measure].title}"
        return _by_shots(f"{measure}_difference", found.plan.shots, series, up, caption, 0)

    paragraph = "Every learner had the same prompts, so these intervals are paired."
    figures = [figure("accuracy"), figure("order_effect")]
    tables = list(map(difference_grid, found.differences))
    return Section("How do they differ?", [paragraph], figures=figures, tables=tables)


def _by_shots(name: str, shots: Sequence[int], series: Series, up: str, caption: str, level: float) -> Figure:
    """Several lines are lettered, since a learner's name may be far too long for a chart."""
    ends = [end for line in series.values() for found in line for end in found]
    ticks = range(0, len(shots), -(-len(shots) // MOST_TICKS))
    x = Axis("examples in the prompt", -0.5, len(shots) - 0.5, ticks, [str(shots[tick]) for tick in ticks])
    chart = Chart(x, fitted_axis(up, min(0, *ends), max(level, 0.01, *ends)), caption).level(level)
    letters = list(islice(cycle(ascii_uppercase), len(series))) if len(series) > 1 else [""]
    shifts = np.linspace(-0.3, 0.3, len(series) + 2)[1:-1]
    for line, letter, shift, colour in zip(series.values(), letters, shifts, cycle(COLOURS)):
        _draw(chart, [(place + shift, found) for place, found in enumerate(line)], letter, colour)
    key = [f"{letter}: {title}" for letter, title in zip(letters, series, strict=True) if letter]
    return Figure(name.replace("_", "-"), chart, key)


def _draw(chart: Chart, points: Sequence[tuple[float, Interval]], letter: str, colour: str) -> None:
    if points:
        places, (means, lows, highs) = [place for place, _ in points], np.transpose([at for _, at in points])
        chart.line(places, means, colour, faint=True).whiskers(places, lows, highs, colour)
        chart.dots(places, means, colour).label(places[-1], highs[-1], letter, colour, anchor="middle", dy=11)


def _exports(found: TaskAudit) -> dict[str, list[list[object]]]:
    def rows(estimates: Estimates, *who: object) -> list[list[object]]:
        return [[*who, measure, *estimate] for measure, estimate in estimates.items()]

    columns = ["shots", "measure", "value", "low", "high"]
    each = [(one.name, row) for one in found.learners for row in one.by_shots]
    tables: dict[str, list[list[object]]] = {
        "measures": [
            ["learner", *columns],
            *(r for name, row in each for r in rows(row.estimates, name, row.shots)),
        ],
        "verdicts": [
            ["learner", "shots", "order", "martingale"],
            *([name, row.shots, row.order.verdict, row.martingale.verdict] for name, row in each),
        ],
    }
    for one in found.differences:
        for shots, estimates in one.by_shots.items():
            tables.setdefault("differences", [["learner", "minus", *columns]]).extend(
                rows(estimates, one.learner, one.baseline, shots)
            )
    return tables
