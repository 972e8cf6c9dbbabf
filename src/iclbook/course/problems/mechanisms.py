"""The two stories of the mechanism, in five levels."""

import math
from fractions import Fraction
from itertools import count

from iclbook.course.exercise import Exercise, Variants, hundredths
from iclbook.course.numerals import Real, show
from iclbook.course.problems.exact import (
    BOOK_WORLD,
    FORGOT_PRIOR,
    GAVE_ODDS,
    GAVE_POSTERIOR,
    HALF,
    TwoConcepts,
    chance,
    first_power_above,
)
from iclbook.course.questions import Choice, Number

LINEAR_MODEL = "A model predicts ŷ = Wx, with loss ½ Σ (y − Wx)² over the examples. It starts at W = (0, 0)."
FORGOT_RATE = "That leaves out the learning rate."
SMALL = range(1, 6)

L1_1 = Exercise(
    "L1.1",
    "Two spam filters",
    "recognition",
    3,
    "01-a-new-word",
    fixed=[
        Choice(
            "who",
            "Whose filter uses in-context learning?",
            {
                "Jamal's": "His training changed the weights.",
                "Alyssa's": None,
                "Both": "Both learn from examples, but one of them keeps what it learned in the weights.",
            },
        ),
        Choice(
            "why",
            "What decides it?",
            {
                "Whether any weight changes": None,
                "How many examples there are": "A prompt can hold thousands, and training can use four.",
                "How accurate the filter is": "Either filter could be the better one.",
            },
        ),
    ],
)

L1_2 = Exercise(
    "L1.2",
    "Count the shots",
    "recognition",
    3,
    "01-a-new-word",
    fixed=[
        Number(
            key, f"Shots in the {key} prompt", shots, mistakes={"Count only the solved examples.": shots + 1}
        )
        for key, shots in (("first", 0), ("second", 1), ("third", 3))
    ],
)


def _two_tasks(prior: Fraction, sentiment: Fraction, topic: Fraction) -> list[Number]:
    def likelihood(task: str, each: Fraction) -> Number:
        mistakes = {"Likelihoods multiply. They do not add.": 2 * each, "That is for one example.": each}
        return Number(task, f"The prompt's likelihood under {task}", each**2, f"{show(each)}²", mistakes)

    ours, other = prior * sentiment**2, (1 - prior) * topic**2
    posterior = Number(
        "posterior",
        "The posterior of sentiment",
        chance(ours / other),
        f"Prior × likelihood is {show(ours)} against {show(other)}, so {show(ours)} / {show(ours + other)}",
        {
            GAVE_ODDS: ours / other,
            FORGOT_PRIOR: chance((sentiment / topic) ** 2),
            "That uses one example of the two.": chance(ours / other * topic / sentiment),
            "That is prior × likelihood. Divide by the total over both tasks.": ours,
        },
    )
    return [likelihood("sentiment", sentiment), likelihood("topic", topic), posterior]


L2_1 = Exercise(
    "L2.1",
    "Sentiment or topic?",
    "application",
    5,
    "08-evidence-adds-up",
    _two_tasks,
    {"prior": HALF, "sentiment": Fraction(3, 5), "topic": Fraction(1, 5)},
    variants=Variants(
        lambda prior, sentiment, topic: (
            f"A prompt's task is either to label sentiment, with prior probability {show(prior)}, or to "
            "label topic. Its two examples are independent given the task. Each has likelihood "
            f"{show(sentiment)} under sentiment and {show(topic)} under topic."
        ),
        {"prior": hundredths(20, 45, 5), "sentiment": hundredths(52, 85), "topic": hundredths(15, 40)},
    ),
)


def _one_step(x1: int, x2: int, y: int, q1: int, q2: int, rate: Fraction) -> list[Number]:
    def weight(place: int, x: int) -> Number:
        working = f"η y x = {show(rate)} × {y} × {x}"
        mistakes = {
            FORGOT_RATE: Fraction(y * x),
            "The ½ in the loss cancels the 2 from the square.": 2 * rate * y * x,
        }
        return Number(f"w{place}", f"Entry {place} of W after the step", rate * y * x, working, mistakes)

    dot = x1 * q1 + x2 * q2
    working = f"η y (x · query) = {show(rate)} × {y} × {dot}"
    mistakes: dict[str, Real] = {FORGOT_RATE: y * dot, "That leaves out the example's answer, y.": rate * dot}
    return [
        weight(1, x1),
        weight(2, x2),
        Number("prediction", "The prediction", rate * y * dot, working, mistakes),
    ]


ONE_EXAMPLE = {"x1": 1, "x2": 0, "y": 3, "q1": 2, "q2": 0}
EXAMPLES = {"x1": SMALL, "x2": SMALL, "y": range(2, 10), "q1": SMALL, "q2": SMALL}

L2_2 = Exercise(
    "L2.2",
    "One gradient step, two ways",
    "application",
    10,
    "09-gradient-step",
    _one_step,
    {**ONE_EXAMPLE, "rate": Fraction(1)},
    variants=Variants(
        lambda x1, x2, y, q1, q2, rate: (
            f"{LINEAR_MODEL} Take one gradient step, at learning rate η = {show(rate)}, on the example x = "
            f"({x1}, {x2}), y = {y}. Then predict for the query ({q1}, {q2})."
        ),
        {**EXAMPLES, "rate": hundredths(10, 45, 5)},
    ),
)


def _first_above(ratio: Real, level: Fraction) -> Number:
    needed = level / (1 - level)
    k = first_power_above(ratio, needed)
    return Number(
        "crossing",
        f"The first k with a posterior above {show(level)}",
        k,
        f"The odds must exceed {show(needed)}, and {show(ratio)}^k first does so at k",
        {"After that many examples it is still just short. Round up.": k - 1},
    )


def _plateau(ratio: Real, few: int, many: int, level: Fraction) -> list[Number]:
    def after(key: str, k: int) -> list[Number]:
        odds = ratio**k
        mistakes = {
            "That is the posterior. The odds are a ratio.": chance(odds),
            "Ratios multiply.": ratio * k,
        }
        share = f"{show(odds)} / (1 + {show(odds)})"
        return [
            Number(f"odds_{key}", f"The odds after {k} examples", odds, f"{show(ratio)}^{k}", mistakes),
            Number(f"posterior_{key}", f"The posterior after {k}", chance(odds), share, {GAVE_ODDS: odds}),
        ]

    return [*after("few", few), *after("many", many), _first_above(ratio, level)]


L3_1 = Exercise(
    "L3.1",
    "Why the curve flattens",
    "analysis",
    15,
    "08-evidence-adds-up",
    _plateau,
    {"ratio": 2, "few": 3, "many": 10, "level": Fraction(19, 20)},
    fixed=[
        Choice(
            "plateau",
            "Why does the curve flatten?",
            {
                "Later examples carry less evidence.": "Each one doubles the odds, just as the first did.",
                "The log-odds keep growing, but a probability cannot pass 1.": None,
                "The learner has reached its best accuracy.": "This curve is a posterior, not an accuracy.",
            },
        ),
    ],
    variants=Variants(
        lambda ratio, few, many, level: (
            f"Two concepts start with equal priors. Every example is exactly {show(ratio)} times as likely "
            "under the true concept as under the other. Follow the odds for the true concept, and its "
            "posterior, as the number of examples, k, grows."
        ),
        {"ratio": hundredths(103, 130), "few": (2, 3, 4), "many": (6, 7, 8), "level": hundredths(88, 99)},
    ),
)


def _flipped_labels(odds: int, slip: Fraction, shots: int) -> list[Number]:
    def usual(name: str, prior: Fraction) -> Number:
        world, prompt = TwoConcepts(prior, slip), "D" * shots
        mistakes = {GAVE_POSTERIOR: chance(world.odds(prompt))}
        return Number(name, f"P(usual label) with the {name} prior", world.p(prompt), mistakes=mistakes)

    return [usual("strong", Fraction(odds, odds + 1)), usual("flat", HALF)]


L3_2 = Exercise(
    "L3.2",
    "Are the labels useless?",
    "analysis",
    15,
    "07-prompts-as-evidence",
    _flipped_labels,
    {"odds": 1_000_000, "slip": BOOK_WORLD["slip"], "shots": 4},
    fixed=[
        Choice(
            "labels",
            "What does the small drop in accuracy show?",
            {
                "A strong prior can outweigh a few labels.": None,
                "Labels carry no evidence.": "They moved both learners' odds by the same factor.",
                "Flipped labels are as good as random ones.": "Flipped labels teach a consistent mapping.",
            },
        ),
    ],
)


def _two_orders(rate: Fraction) -> list[Number]:
    examples = [((1, 0), 1), ((1, 1), 3)]

    def stepwise(order: int) -> Fraction:
        w1 = w2 = Fraction(0)
        for (x1, x2), y in examples[::order]:
            error = y - w1 * x1 - w2 * x2
            w1, w2 = w1 + rate * error * x1, w2 + rate * error * x2
        return w1

    batch = rate * sum(y * x[0] for x, y in examples)
    mistakes = {"That is the batch step. In SGD, the second error is measured after the first step.": batch}
    return [
        Number("forwards", "Entry 1 of W after SGD in the order given", stepwise(1), mistakes=mistakes),
        Number("backwards", "Entry 1 of W after SGD in the reverse order", stepwise(-1), mistakes=mistakes),
        Number(
            "batch", "Entry 1 of W after one batch step", batch, mistakes={"Sum, do not average.": batch / 2}
        ),
    ]


L4_1 = Exercise(
    "L4.1",
    "Conditioning, or a weight update?",
    "synthesis",
    25,
    "09-gradient-step",
    _two_orders,
    {"rate": HALF},
    fixed=[
        Choice(
            "order",
            "A model's answer changes when its examples are reordered. What follows?",
            {
                "It is conditioning, not updating weights.": "SGD updates weights, and it depends on order.",
                "It is updating weights.": "A frozen network can depend on order too.",
                "It is neither exchangeable Bayes nor one batch step.": None,
            },
        ),
    ],
)


def _two_stories(x1: int, x2: int, y: int, q1: int, q2: int, penalty: int, copies: int) -> list[Number]:
    dot, length = x1 * q1 + x2 * q2, x1**2 + x2**2

    def bayes(key: str, label: str, n: int) -> Number:
        return Number(
            key,
            label,
            Fraction(n * y * dot, n * length + penalty),
            f"n y (x · query) / (n x · x + λ) = {n} × {y} × {dot} / ({n} × {length} + {penalty})",
            {"That is least squares, which leaves out the prior's λ.": Fraction(y * dot, length)},
        )

    return [
        bayes("bayes_once", "Bayes' prediction from one copy", 1),
        bayes("bayes_copies", f"Bayes' prediction from {copies} copies", copies),
        Number(
            "step_copies",
            f"The gradient step's prediction from {copies} copies",
            copies * y * dot,
            f"n η y (x · query) = {copies} × 1 × {y} × {dot}",
            {"The loss is a sum, so every copy adds to the step.": y * dot},
        ),
    ]


L4_2 = Exercise(
    "L4.2",
    "Reconcile the two stories",
    "synthesis",
    25,
    "09-gradient-step",
    _two_stories,
    {**ONE_EXAMPLE, "penalty": 1, "copies": 2},
    fixed=[
        Choice(
            "stories",
            "How are the two stories related?",
            {
                "They agree for suitable inputs and learning rate, and otherwise differ.": None,
                "They always agree, since a dot product is a likelihood.": "A dot product can be negative.",
                "At most one of them can describe a given computation.": "Try η = 1/2 on the single example.",
            },
        ),
    ],
    variants=Variants(
        lambda x1, x2, y, q1, q2, penalty, copies: (
            f"{LINEAR_MODEL} The prompt holds copies of the example x = ({x1}, {x2}), y = {y}, and the "
            f"query is ({q1}, {q2}). One learner takes one gradient step at learning rate η = 1. A Bayesian "
            f"predicts with the ridge weights, which minimise the loss plus ½ λ W · W, for λ = {penalty}."
        ),
        {**EXAMPLES, "penalty": range(2, 10), "copies": (2, 3, 4)},
    ),
)


def _noisy_evidence(ratio: int, level: Fraction, bias: Fraction) -> list[Number]:
    coins = TwoConcepts(HALF, 1 - bias)

    def expected(k: int) -> float:
        return sum(
            math.comb(k, tails) * float(bias ** (k - tails) * coins.slip**tails * chance(coins.odds(flips)))
            for tails in range(k + 1)
            for flips in ["A" * (k - tails) + "D" * tails]
        )

    def after(k: int) -> Number:
        mistakes = {"That is the posterior at the mean log-odds, not the mean posterior.": chance(ratio**k)}
        return Number(
            f"coins_{k}", f"With coins, the expected posterior at k = {k}", expected(k), mistakes=mistakes
        )

    steady = _first_above(ratio, level)
    crossing = Number(
        "coins_crossing",
        f"With coins, the first k at which it is above {show(level)}",
        next(k for k in count() if expected(k) > level),
        mistakes={"That is the answer when every example has the same ratio.": steady.value},
    )
    return [
        Number("start", "The posterior at k = 0", chance(ratio**0)),
        steady,
        after(1),
        after(10),
        crossing,
    ]


L5_1 = Exercise(
    "L5.1",
    "The sigmoid and its small print",
    "mastery",
    30,
    "08-evidence-adds-up",
    _noisy_evidence,
    {"ratio": 2, "level": Fraction(19, 20), "bias": Fraction("0.777282")},
)


def _two_votes(a1: int, a2: int, ya: int, b1: int, b2: int, yb: int, q1: int, q2: int) -> list[Number]:
    first, second = a1 * q1 + a2 * q2, b1 * q1 + b2 * q2
    total = ya * first + yb * second
    mistakes: dict[str, Real] = {
        "The second example's answer is negative.": ya * first - yb * second,
        "Linear attention does not divide by the total similarity.": Fraction(total, first + second),
    }
    return [
        Number("first", "The first example's similarity to the query", first, f"{a1} × {q1} + {a2} × {q2}"),
        Number("second", "The second example's similarity", second, f"{b1} × {q1} + {b2} × {q2}"),
        Number("prediction", "The prediction", total, f"{ya} × {first} − {-yb} × {second}", mistakes),
    ]


L5_2 = Exercise(
    "L5.2",
    "Which example dominates?",
    "mastery",
    10,
    "09-gradient-step",
    _two_votes,
    {"a1": 1, "a2": 0, "ya": 5, "b1": 0, "b2": 1, "yb": -2, "q1": 3, "q2": 1},
    fixed=[
        Choice(
            "dominant",
            "Which example dominates, and why?",
            {
                "The first, since it comes first.": "A sum does not depend on order.",
                "The first, by its similarity and by the size of its answer.": None,
                "The second, since it is the more recent.": "A sum does not depend on order.",
            },
        ),
    ],
    variants=Variants(
        lambda a1, a2, ya, b1, b2, yb, q1, q2: (
            f"{LINEAR_MODEL} It takes one gradient step, at learning rate η = 1, on two examples together: "
            f"x = ({a1}, {a2}), y = {ya} and x = ({b1}, {b2}), y = {show(yb)}. The query is ({q1}, {q2}). "
            "An example's similarity is the dot product of its x with the query."
        ),
        {
            **dict.fromkeys(("a1", "a2", "b1", "b2", "q1", "q2"), SMALL),
            "ya": range(2, 10),
            "yb": range(-9, -1),
        },
    ),
)

EXERCISES = (L1_1, L1_2, L2_1, L2_2, L3_1, L3_2, L4_1, L4_2, L5_1, L5_2)
