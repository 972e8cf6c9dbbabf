"""Testing real models: order, whole examples, and rankings."""

import math
from fractions import Fraction

from iclbook.course.exercise import Exercise, Variants, hundredths
from iclbook.course.numerals import show
from iclbook.course.problems.exact import HALF
from iclbook.course.questions import Choice, Number


def _two_orders(first: Fraction, second: Fraction, ratio: int) -> list[Number]:
    before, after = first / (1 - first), second / (1 - second)
    factor = after / before
    return [
        Number(
            "odds",
            "The odds of blue in the first order",
            before,
            f"{show(first)} / {show(1 - first)}",
            {
                "That is the probability. Divide it by the probability of red.": first,
                "Those are the odds of red.": 1 / before,
            },
        ),
        Number(
            "factor",
            "The factor by which the shuffle multiplies the odds",
            factor,
            f"The second order gives odds of {show(after)}, so {show(after)} / {show(before)}",
            {"That is the ratio of the probabilities. Use the odds.": second / first},
        ),
        Number(
            "clues",
            "The number of clues that the shuffle is worth",
            math.log(factor) / math.log(ratio),
            f"ln {show(factor)} / ln {ratio}",
            {"Clues multiply the odds, so divide the logarithms.": factor / ratio},
        ),
    ]


M6 = Exercise(
    "M6",
    "What a shuffle is worth",
    "application",
    10,
    "16-a-chatbot",
    _two_orders,
    {"first": Fraction(1, 4), "second": Fraction(9, 10), "ratio": 9},
    fixed=[
        Choice(
            "ruled_out",
            "What do the two answers rule out?",
            {
                "Only a Bayesian with this book's prior.": "Does the prior depend on the order?",
                "Every exchangeable Bayesian.": None,
                "Every Bayesian.": "Switching Bayes depends on order, and reasons correctly.",
            },
        ),
    ],
    variants=Variants(
        lambda first, second, ratio: (
            f"A model reads some examples and gives blue a probability of {show(first)}, against red. With "
            f"the same examples shuffled, it gives {show(second)}. Odds are the probability of blue divided "
            f"by that of red. A clue multiplies them by {ratio}. How many clues would move the odds as far "
            "as the shuffle did? The answer need not be whole."
        ),
        {"first": hundredths(12, 45), "second": hundredths(62, 95), "ratio": range(2, 8)},
    ),
)


def _whole_examples(a: Fraction, b: Fraction, after_a: Fraction, after_b: Fraction) -> list[Number]:
    listed, left = a * after_a + b * after_b, 1 - a - b
    return [
        Number(
            "least",
            "The least that P(the second line is X) can be",
            listed,
            f"{show(a)} × {show(after_a)} + {show(b)} × {show(after_b)}",
            {"That shares all the probability between X and Y. Use the raw values.": listed / (a + b)},
        ),
        Number(
            "most",
            "The most that it can be",
            listed + left,
            f"Other first lines hold {show(left)}, and might all lead to X, so {show(listed)} + {show(left)}",
            {"That is only what the other first lines hold.": left},
        ),
        Number(
            "breach",
            "How far P(the first line is X) lies outside that range",
            a - listed - left,
            f"{show(a)} − {show(listed + left)}",
            {"That is the distance from the far end of the range.": a - listed},
        ),
    ]


M7 = Exercise(
    "M7",
    "A bound with no assumptions",
    "synthesis",
    20,
    "14-real-models",
    _whole_examples,
    {"a": Fraction(3, 5), "b": Fraction(3, 10), "after_a": HALF, "after_b": Fraction(2, 5)},
    fixed=[
        Choice(
            "power",
            "When can this test catch almost nobody?",
            {
                "When the listed lines hold nearly all the probability.": "Then the range is narrowest.",
                "When the listed lines hold little of it.": None,
                "When the model's prior is unknown.": "The prior appears nowhere in the bound.",
            },
        ),
    ],
    variants=Variants(
        lambda a, b, after_a, after_b: (
            f"After some prompt, a model gives probability {show(a)} to X as the next whole line, and "
            f"{show(b)} to Y. The rest goes to lines that we did not try. If the first new line is X, it "
            f"gives {show(after_a)} to X as the second. If the first is Y, it gives {show(after_b)}. An "
            "exchangeable Bayesian thinks X as likely to be the second line as the first."
        ),
        {
            "a": hundredths(58, 70),
            "b": hundredths(22, 28),
            "after_a": hundredths(30, 45),
            "after_b": hundredths(10, 30),
        },
    ),
)


def _rankings(
    good_low: int, good_middle: int, good_high: int, bad_low: int, bad_middle: int, bad_high: int
) -> list[Number]:
    good, bad = good_low + good_middle + good_high, bad_low + bad_middle + bad_high
    wins = good_high * (bad_low + bad_middle) + good_middle * bad_low
    ties = good_low * bad_low + good_middle * bad_middle + good_high * bad_high

    def accuracy(name: str, good_right: int, bad_right: int) -> Number:
        return Number(
            name,
            f"The {name} model's accuracy",
            Fraction(good_right + bad_right, good + bad),
            f"It is right on {good_right} positive reviews and {bad_right} negative ones, so "
            f"{good_right + bad_right} / {good + bad}",
            {"That counts only the positive reviews.": Fraction(good_right, good)},
        )

    return [
        accuracy("first", good_middle + good_high, bad_low),
        accuracy("second", good_high, bad_low + bad_middle),
        Number(
            "auc",
            "The AUC of either model",
            (wins + HALF * ties) / (good * bad),
            f"Of {good * bad} pairs, {wins} are in the right order and {ties} are tied, so ({wins} + {ties} "
            f"/ 2) / {good * bad}",
            {"A tie counts as half.": Fraction(wins, good * bad)},
        ),
    ]


M8 = Exercise(
    "M8",
    "Same ranking, different accuracy",
    "analysis",
    15,
    "15-quirks",
    _rankings,
    {"good_low": 1, "good_middle": 1, "good_high": 8, "bad_low": 2, "bad_middle": 7, "bad_high": 1},
    fixed=[
        Choice(
            "better",
            "Which model is better at telling the reviews apart?",
            {
                "The first, since its scores are higher.": "They are higher for negative reviews too.",
                "The second, since it is more accurate.": "Move the first model's cut from 0.5 to 0.75.",
                "Neither. They differ only in where one half falls.": None,
            },
        ),
    ],
    variants=Variants(
        lambda good_low, good_middle, good_high, bad_low, bad_middle, bad_high: (
            "Two models sort some reviews into the same three groups. The first gives the groups a "
            "probability of positive of 0.3, 0.6 and 0.9, and the second gives 0.1, 0.4 and 0.7. In that "
            f"order, the groups hold {good_low}, {good_middle} and {good_high} positive reviews, and "
            f"{bad_low}, {bad_middle} and {bad_high} negative ones. A model answers positive above one "
            "half. Its AUC is the chance that a random positive review scores above a random negative one, "
            "with a tie counted as half."
        ),
        {
            **dict.fromkeys(("good_low", "bad_high"), range(1, 6)),
            **dict.fromkeys(("good_middle", "bad_low"), range(3, 12)),
            **dict.fromkeys(("good_high", "bad_middle"), range(12, 30)),
        },
    ),
)


def _fading(fade: Fraction, start: int) -> list[Number]:
    old, new = fade**3 + fade**2, fade + 1
    total = 2 * start + old + new
    gap = (new - old) / total

    def after(prompt: str, votes: Fraction) -> Number:
        return Number(
            f"after_{prompt.lower()}",
            f"p after {prompt}",
            (start + votes) / total,
            f"The As are worth {show(votes)} and the Ds {show(old + new - votes)}, so ({start} + "
            f"{show(votes)}) / {show(total)}",
            {
                "That leaves out the head starts.": votes / (old + new),
                "That is the other order.": 1 - (start + votes) / total,
            },
        )

    return [
        after("DDAA", new),
        after("AADD", old),
        Number(
            "gap",
            "The order gap, over all six orders",
            gap,
            f"No order gives the As more weight than DDAA, or less than AADD, so ({show(new)} − "
            f"{show(old)}) / {show(total)}",
            {"That is the distance from one half. Take the highest less the lowest.": gap / 2},
        ),
    ]


M9 = Exercise(
    "M9",
    "A counter that forgets",
    "analysis",
    15,
    "16-a-chatbot",
    _fading,
    {"fade": HALF, "start": 1},
    fixed=[
        Choice(
            "no_fading",
            "What is this learner when nothing fades?",
            {
                "Still sensitive to order, but less so.": "Every example then has the same weight.",
                "An exchangeable Bayesian.": None,
                "A learner that ignores its prompt.": "Its counts still grow.",
            },
        ),
    ],
    variants=Variants(
        lambda fade, start: (
            "A learner counts examples of kinds A and D. The newest is worth 1, and each is worth "
            f"{show(fade)} times as much as the one after it. It adds a head start of {start} to each "
            "count, and p is A's share of the total. It reads two As and two Ds."
        ),
        {"fade": hundredths(25, 90), "start": range(1, 6)},
    ),
)

EXERCISES = (M6, M7, M8, M9)
