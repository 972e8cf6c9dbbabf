"""The report of an audit over every short prompt. Its figures show all the prompts that were judged."""

from collections.abc import Mapping

import numpy as np

from iclbook.arguments import Floats
from iclbook.audits.exhaustive.examination import CoinChecks, Examination
from iclbook.audits.exhaustive.martingale import balance_at, expected_tomorrow
from iclbook.audits.exhaustive.order import order_ranges
from iclbook.audits.exhaustive.result import Finding
from iclbook.audits.exhaustive.survey import Survey
from iclbook.audits.verdicts import versions
from iclbook.audits.whole_examples import WholeExamples
from iclbook.display.charts import HEIGHT, WIDTH, Axis, Chart
from iclbook.display.report.page import Figure, Page, Prompt, Section, fitted_axis
from iclbook.learners.labelling.labeller import Case
from iclbook.learners.labelling.text import TextLabeller
from iclbook.learners.one_coin import Paths
from iclbook.learners.text import TextLearner
from iclbook.worlds.vocabulary import spell

TICKS = (0, 0.25, 0.5, 0.75, 1)

QUESTIONS = {
    "order": "Do the same examples give the same prediction in every order? For every exchangeable "
    "Bayesian they do, whatever its prior.",
    "martingale": "Does the learner expect its next prediction to equal its present one? The gap takes "
    "the next word to be uniform, and the listed answers to be all there are.",
    "Bayes distance": "Does it agree with the exact Bayesian who knows this world? Others need not.",
}


def short_prompts_page(found: Examination) -> Page:
    survey, result = found.survey, found.result
    setting = (
        f"The learner was asked about {' and '.join(survey.world.words)}, with the answers "
        f"{' and '.join(survey.world.answers)}, after each of {result.prompts:,} prompts of at most "
        f"{result.depth} examples. Thresholds allow for {result.threshold_reason}."
    )
    sections = [
        _test(survey, result.order, _reorderings(survey, result.order)),
        _test(
            survey,
            result.martingale,
            _drifts(survey, result.martingale),
            _worst_balance(survey, result.martingale),
        ),
        *([_whole_examples(found.whole_examples)] if found.whole_examples else []),
        _test(survey, result.bayes, _against_bayes(survey, result.bayes)),
        *([_coin(found.coin)] if found.coin else []),
    ]
    run = {"depth": result.depth, "seed": found.seed, **versions()}
    record: dict[str, Mapping[str, object]] = {"The learner": found.about, "The run": run}
    return Page(
        f"Audit of {found.name}", [found.answer], [setting, *found.notes], sections, record, _exports(found)
    )


def _exports(found: Examination) -> dict[str, list[list[object]]]:
    tests: list[list[object]] = [["test", "gap", "threshold", "verdict", "worst case"]]
    tests += [[f.test, f.gap, f.threshold, f.verdict, f.worst_case] for f in found.result.in_reading_order]
    if bounds := found.whole_examples:
        tests.append(["whole examples", bounds.breach, bounds.threshold, bounds.verdict, bounds.summary])
    if not found.coin:
        return {"tests": tests}
    checks = ([name, *check.worst, found.coin.verdict(name)] for name, check in found.coin.checks.items())
    return {"tests": tests, "paths": [["check", "value", "low", "high", "verdict"], *checks]}


def _test(survey: Survey, finding: Finding, *figures: Figure) -> Section:
    outcome = f"The largest gap is {finding.size}, against a threshold of {finding.threshold:.2g}."
    outcome += f" Worst: {finding.worst_case}." * finding.is_visible
    caveat = [f"There is no verdict, since {finding.caveat}."] * bool(finding.caveat)
    title = finding.test[0].upper() + finding.test[1:]
    paragraphs = [QUESTIONS[finding.test], outcome, *caveat]
    return Section(title, paragraphs, finding.verdict, figures, prompts=_worst_pair(survey, finding))


def _worst_pair(survey: Survey, finding: Finding) -> list[Prompt]:
    learner = survey.learner
    if not (isinstance(learner, TextLearner) and finding.reordered and finding.is_visible):
        return []
    written = TextLabeller(learner.model, learner.layout).written
    return [
        Prompt(written(Case(examples, finding.query), learner.answers), f"P({finding.answer}) = {value:.4f}")
        for examples, value in zip((finding.examples, finding.reordered), finding.values, strict=True)
    ]


def _reorderings(survey: Survey, finding: Finding) -> Figure:
    least, most = order_ranges(survey)
    caption = "How far reordering moves each probability, for every set of examples."
    return Figure("order", _gaps("least probability", least, "most − least", most - least, finding, caption))


def _drifts(survey: Survey, finding: Finding) -> Figure:
    gaps = expected_tomorrow(survey) - survey.today
    caption = "The expected next probability less the present one, for every prompt, query and answer."
    return Figure(
        "martingale", _gaps("probability now", survey.today, "expected − now", gaps, finding, caption)
    )


def _against_bayes(survey: Survey, finding: Finding) -> Figure:
    gaps = survey.today - survey.exact
    caption = "The learner's probability less that of exact Bayes, for every prompt, query and answer."
    return Figure("distance", _gaps("exact Bayes", survey.exact, "learner − Bayes", gaps, finding, caption))


def _gaps(across: str, places: Floats, up: str, gaps: Floats, finding: Finding, caption: str) -> Chart:
    """The scale follows the largest gap, so a failure is as plain to see as it is small."""
    signed, reach = finding.test != "order", 1.1 * max(finding.gap, finding.threshold)
    y = fitted_axis(up, -reach * signed, reach)
    chart = Chart(Axis(across, 0, 1, TICKS), y, f"{caption} A dotted line marks the threshold.")
    for side in (1, -1)[: 1 + signed]:
        chart.level(side * finding.threshold, "orange")
    column, row = np.rint(places * WIDTH), np.rint((gaps - y.low) / (y.high - y.low) * HEIGHT)
    apart = np.unique(column * (HEIGHT + 1) + row, return_index=True)[1]  # One dot to a pixel.
    return chart.dots(places.ravel()[apart], gaps.ravel()[apart], "green", size=5)


def _worst_balance(survey: Survey, worst: Finding) -> Figure:
    sides, answer = balance_at(survey, worst.examples, worst.query), survey.world.answers.index(worst.answer)
    today, expected = sides.today[answer], sides.expected[answer]
    caption = (
        f"The worst case: P({worst.answer} | {worst.query}) after {spell(worst.examples)}. Each green dot is "
        "the prediction after one possible next example, larger if the learner thinks that example "
        "likelier. Their average should equal the prediction now."
    )
    moments = Axis("", -0.5, 2.5, (0, 1, 2), ("now", "one example on", "average"))
    chart = Chart(moments, Axis("probability", 0, 1, TICKS), caption).level(today)
    for weight, tomorrow in zip(sides.weights, sides.tomorrows[:, answer], strict=True):
        if weight:
            chart.line([0, 1, 2], [today, tomorrow, expected], "muted", faint=True)
            chart.dots([1], [tomorrow], "green", size=3 + 14 * weight**0.5)
    return Figure("balance", chart.dots([0, 2], [today, expected], "ink", size=10))


def _whole_examples(found: WholeExamples) -> Section:
    caption = "How far outside its bounds the worst next example lay. A dotted line marks the threshold."
    places = range(1, len(found.bounds) + 1)
    y = fitted_axis("breach", 0, 1.1 * max(found.breach, found.threshold))
    chart = Chart(Axis("prompt", 0.5, len(places) + 0.5, places), y, caption).level(found.threshold, "orange")
    chart.dots(places, [bound.breach for bound in found.bounds], "green")
    question = (
        "The martingale property again, on the model's raw probability of each whole next line. This assumes "
        f"nothing about the next word or about other answers. Here {found.summary}."
    )
    return Section("Whole examples", [question], found.verdict, [Figure("whole-examples", chart)])


def _coin(coin: CoinChecks) -> Section:
    method = (
        f"{coin.design} T1 compares the first half of each path with the second. T2 compares flips that are "
        "neighbours with flips that are further apart. Scaling measures how far the paths spread. The checks "
        "are those of Falck, Wang and Holmes (arXiv:2406.00793)."
    )
    table = [["Check", "Value", "Band", "Verdict"]] + [
        [name, f"{check.worst[0]:.4f}", "{:.4f} to {:.4f}".format(*check.worst[1:]), coin.verdict(name)]
        for name, check in coin.checks.items()
    ]
    return Section("A coin", [method], None, [_in_bands(coin), _along_paths(coin.paths)], [table])


def _in_bands(coin: CoinChecks) -> Figure:
    values, lows, highs = np.transpose([check.worst for check in coin.checks.values()])
    middles, places = (lows + highs) / 2, range(len(values))
    names = [name.removesuffix(" flips").replace(", ", "/") for name in coin.checks]
    y = fitted_axis(
        "from the band's middle",
        min(np.minimum(lows, values) - middles),
        max(np.maximum(highs, values) - middles),
    )
    chart = Chart(
        Axis("check / flips", -0.5, len(places) - 0.5, places, names),
        y,
        "Each statistic (dot) against its band.",
    )
    chart.whiskers(places, lows - middles, highs - middles, "blue")
    return Figure("bands", chart.dots(places, values - middles, "green"))


def _along_paths(paths: Paths) -> Figure:
    steps = np.arange(paths.chances.shape[1])
    caption = (
        "The forecast of heads while the learner continues the flips itself: three paths, and in bold the "
        "average of all. For a Bayesian the average stays level."
    )
    flips = Axis("flips imagined", 0, len(steps), [share * len(steps) for share in TICKS])
    chart = Chart(flips, Axis("probability of heads", 0, 1, TICKS), caption)
    for chances in paths.chances[:3]:
        chart.line(steps, chances, "muted", faint=True)
    return Figure("paths", chart.line(steps, paths.chances.mean(axis=0), "green"))
