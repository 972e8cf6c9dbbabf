"""Martingales."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial

from iclbook.course.exercise import Exercise, Variants, hundredths
from iclbook.course.numerals import Real, show
from iclbook.course.problems.bayes import prediction
from iclbook.course.problems.exact import BOOK_WORLD, WORLDS, TwoConcepts, chance, root
from iclbook.course.questions import Choice, Number

Predictor = Callable[[str], Real]
"""A learner's p after a prompt such as "AD"."""

GAP = "A gap is the expected next p, under the learner's own forecast of the next example, minus its p now."
EVEN_WEIGHTS = "That gives A and D equal weight. Weigh them by how likely they are."
NORMAL_QUANTILE = 1.96


def _tomorrow(p: Predictor, prompt: str, weight: Real) -> tuple[Real, str]:
    """The expected next p when an A has this weight, and the working."""
    after_a, after_d = p(prompt + "A"), p(prompt + "D")
    working = f"{show(weight)} × {show(after_a)} + {show(1 - weight)} × {show(after_d)}"
    return weight * after_a + (1 - weight) * after_d, working


def gap(key: str, label: str, p: Predictor, prompt: str = "") -> Number:
    """Ask for a learner's signed martingale gap."""
    today = p(prompt)
    expected, working = _tomorrow(p, prompt, today)
    mistakes = {
        "That is the expected next p. Subtract the present one.": expected,
        EVEN_WEIGHTS: _tomorrow(p, prompt, 0.5)[0] - today,
    }
    return Number(key, label, expected - today, f"{working} − {show(today)}", mistakes)


def _by_hand(prior: Fraction, slip: Fraction) -> list[Number]:
    world = TwoConcepts(prior, slip)
    return [
        prediction(world, "AA"),
        Number(
            "expected",
            "After one A, the expected next p",
            *_tomorrow(world.p, "A", world.p("A")),
            {
                EVEN_WEIGHTS: _tomorrow(world.p, "A", 0.5)[0],
                "Those weights are concept 0's. Use the learner's.": _tomorrow(world.p, "A", 1 - slip)[0],
            },
        ),
        Number(
            "under_concept_0",
            "The mean p after one example written by concept 0",
            *_tomorrow(world.p, "", 1 - slip),
            {
                "Those weights are the learner's. Use concept 0's.": world.p(""),
                "That is p after an A, but concept 0 sometimes slips.": world.p("A"),
            },
        ),
    ]


M1 = Exercise(
    "M1",
    "The martingale, by hand",
    "application",
    15,
    "06-martingale-test",
    _by_hand,
    BOOK_WORLD,
    variants=Variants(
        lambda prior, slip: (
            f"{TwoConcepts(prior, slip).describe()} The learner is exact Bayes. For the expected next p, "
            "average over its own forecast of the next example. For the last answer, start from the empty "
            "prompt and average over what concept 0 writes."
        ),
        WORLDS,
    ),
)


def _moving_average(start: Fraction, step: Fraction) -> list[Number]:
    def move(p: Fraction, example: str) -> Fraction:
        return (1 - step) * p + step * (example == "A")

    return [
        Number(
            f"after_{first}{second}".lower(),
            f"p after {first}{second}",
            move(move(start, first), second),
            f"After {first}, p is {show(move(start, first))}. Then {show(1 - step)} × "
            f"{show(move(start, first))} + {show(step)} × {int(second == 'A')}",
            {"That is the other order.": move(move(start, second), first)},
        )
        for first, second in (("A", "D"), ("D", "A"))
    ]


M2 = Exercise(
    "M2",
    "The moving average",
    "analysis",
    10,
    "06-martingale-test",
    _moving_average,
    {"start": Fraction(TwoConcepts(**BOOK_WORLD).p("")), "step": Fraction(1, 2)},
    fixed=[
        Number("gap", "The martingale gap, at any prompt", Fraction(0)),
        Choice(
            "bayesian",
            "Is it an exchangeable Bayesian?",
            {
                "Yes, since it is a martingale.": "The property is necessary, but not sufficient.",
                "No, since it fails the martingale test.": "Work out its gap again.",
                "No, since reordering a prompt changes its prediction.": None,
            },
        ),
    ],
    variants=Variants(
        lambda start, step: (
            f"A learner keeps one number, p, which starts at {show(start)}. After each example it replaces "
            f"p with {show(1 - step)} p + {show(step)} x, where x is 1 for an example of kind A and 0 for "
            "one of kind D. Find p after the same two examples in each order."
        ),
        {"start": hundredths(55, 85), "step": hundredths(15, 45)},
    ),
)


def _miscounting(prior: Fraction, slip: Fraction) -> list[Number]:
    world = TwoConcepts(prior, slip)

    def using(ratio: Real) -> Predictor:
        return lambda prompt: world.blend(
            chance(world.odds("") * ratio ** (prompt.count("A") - prompt.count("D")))
        )

    return [
        gap("twice", "The gap when each example counts twice", using(world.ratio**2)),
        gap("half", "The gap when each example counts by half", using(root(world.ratio))),
    ]


M3 = Exercise(
    "M3",
    "Too eager and too timid",
    "analysis",
    15,
    "06-martingale-test",
    _miscounting,
    BOOK_WORLD,
    variants=Variants(
        lambda prior, slip: (
            f"{TwoConcepts(prior, slip).describe()} Two learners follow Bayes' rule, except that one "
            "updates its odds by the square of each likelihood ratio and the other by the square root. "
            f"{GAP} Find each learner's gap at the empty prompt, with its sign."
        ),
        {"prior": hundredths(62, 88), "slip": hundredths(6, 25)},
    ),
)


def switching_belief(world: TwoConcepts, switch: Fraction, prompt: str) -> Real:
    """P(concept 0 writes the next example), if the concept may switch after each."""
    belief: Real = world.prior
    for example in prompt:
        belief = chance(belief / (1 - belief) * (world.ratio if example == "A" else 1 / world.ratio))
        belief = belief * (1 - switch) + (1 - belief) * switch
    return belief


def _switching(prior: Fraction, slip: Fraction, switch: Fraction) -> list[Number]:
    world = TwoConcepts(prior, slip)
    belief = cache(partial(switching_belief, world, switch))

    def p(prompt: str) -> Real:
        return world.blend(belief(prompt))

    def after(prompt: str) -> Number:
        first, second = belief(prompt[0]), belief(prompt)
        return Number(
            f"after_{prompt.lower()}",
            f"p after {prompt}",
            p(prompt),
            f"After each update and switch, the belief in concept 0 is {show(first)} and then "
            f"{show(second)}, so p = {world.blend_working(second)}",
            {
                "That is the belief in concept 0. The prediction also allows for a slip.": second,
                "That leaves out the switches.": world.p(prompt),
                "That is the other order.": p(prompt[::-1]),
            },
        )

    return [gap("gap", "The gap at the empty prompt", p), after("AD"), after("DA")]


M4 = Exercise(
    "M4",
    "A concept that switches",
    "synthesis",
    20,
    "06-martingale-test",
    _switching,
    {**BOOK_WORLD, "switch": Fraction(1, 10)},
    variants=Variants(
        lambda prior, slip, switch: (
            f"{TwoConcepts(prior, slip).describe()} A Bayesian believes all this, except that after each "
            f"example the concept switches to the other with probability {show(switch)}. {GAP} Give the gap "
            "with its sign."
        ),
        {**WORLDS, "switch": hundredths(5, 25, 5)},
    ),
)


def _band(heads: int, tails: int, paths: int, length: int) -> list[Number]:
    a, b = heads + 1, tails + 1
    spread = Fraction(a * b, (a + b) * (a + b + 1))
    variance = 4 * spread / (paths * length)
    return [
        Number(
            "spread",
            "The posterior mean of θ(1 − θ)",
            spread,
            f"The posterior is Beta({a}, {b}), so {a} × {b} / ({a + b} × {a + b + 1})",
            {"That puts the mean of θ in place of θ.": Fraction(a * b, (a + b) ** 2)},
        ),
        Number(
            "variance",
            "The variance of T1",
            variance,
            f"4 × {show(spread)} / ({paths} × {length})",
            {
                "That is the variance of one half's mean. T1 is a difference of two.": variance / 2,
                "That is the variance of the mean of all the flips.": variance / 4,
            },
        ),
        Number(
            "band",
            "The half-width of the band",
            NORMAL_QUANTILE * math.sqrt(variance),
            f"{NORMAL_QUANTILE} × √{show(variance)}",
            {f"That is one standard deviation. The band is {NORMAL_QUANTILE}.": math.sqrt(variance)},
        ),
    ]


M5 = Exercise(
    "M5",
    "How much drift is just noise?",
    "mastery",
    30,
    "14-real-models",
    _band,
    {"heads": 25, "tails": 25, "paths": 200, "length": 100},
    variants=Variants(
        lambda heads, tails, paths, length: (
            f"A Bayesian with a uniform prior on a coin's chance of heads, θ, sees {heads} heads and "
            f"{tails} tails. It samples {paths} independent paths of {length} more flips, each with its own "
            "θ from the posterior. T1 is the share of heads in the first halves of all paths minus the "
            f"share in the second halves. Its band is 0 ± {NORMAL_QUANTILE} standard deviations. (Under a "
            "Beta(a, b) distribution, the mean of θ(1 − θ) is ab / ((a + b)(a + b + 1)).)"
        ),
        {"heads": range(3, 25), "tails": range(5, 45), "paths": range(50, 301, 50), "length": (20, 40, 60)},
    ),
)

EXERCISES = (M1, M2, M3, M4, M5)
