"""Bayes and the corpus."""

import math
from fractions import Fraction
from functools import cache
from itertools import count

from iclbook.course.exercise import Exercise, Variants, hundredths
from iclbook.course.numerals import Real, show
from iclbook.course.problems.exact import (
    BOOK_WORLD,
    FORGOT_PRIOR,
    GAVE_ODDS,
    GAVE_POSTERIOR,
    HALF,
    WORLDS,
    TwoConcepts,
    chance,
    first_power_above,
    root,
)
from iclbook.course.questions import Choice, Number


def prediction(world: TwoConcepts, prompt: str) -> Number:
    """Ask for exact Bayes' p after a prompt."""
    odds, p = world.odds(prompt), world.p(prompt)
    belief = chance(odds)
    return Number(
        f"after_{prompt.lower()}",
        f"p after {prompt}",
        p,
        f"The odds for concept 0 are {show(odds)}, so p = {world.blend_working(belief)}",
        {
            GAVE_POSTERIOR: belief,
            FORGOT_PRIOR: TwoConcepts(HALF, world.slip).p(prompt),
            "Those are the odds for concept 0. Turn them into a posterior, and then a prediction.": odds,
            "That is the probability of red.": 1 - p,
        },
    )


def _net_count(prior: Fraction, slip: Fraction) -> list[Number]:
    return [prediction(TwoConcepts(prior, slip), prompt) for prompt in ("D", "DA", "DD", "AAD")]


B1 = Exercise(
    "B1",
    "Only the net count matters",
    "application",
    10,
    "04-exact-bayes",
    _net_count,
    BOOK_WORLD,
    variants=Variants(
        lambda prior, slip: f"{TwoConcepts(prior, slip).describe()} Find exact Bayes' p after each prompt.",
        WORLDS,
    ),
)


def _pairs(prior: Fraction, slip: Fraction) -> list[Number]:
    world = TwoConcepts(prior, slip)
    single, both = world.evidence("A"), world.evidence("AA")

    def pair(prompt: str) -> Number:
        first, second = (TwoConcepts(Fraction(sure), slip).evidence(prompt) for sure in (1, 0))
        independent = world.evidence(prompt[0]) * world.evidence(prompt[1])
        return Number(
            prompt.lower(),
            f"P({prompt})",
            world.evidence(prompt),
            f"{show(prior)} × {show(first)} + {show(1 - prior)} × {show(second)}",
            {"That treats the examples as independent. They are so only given the concept.": independent},
        )

    covariance = both - single**2
    correlation = Number(
        "correlation",
        "The correlation between the two examples",
        covariance / (single * (1 - single)),
        f"({show(both)} − {show(single)}²) / ({show(single)} × {show(1 - single)})",
        {"That is the covariance. Divide it by the variance.": covariance},
    )
    return [*map(pair, ("AA", "AD", "DD")), correlation]


B2 = Exercise(
    "B2",
    "Two examples together",
    "analysis",
    15,
    "04-exact-bayes",
    _pairs,
    BOOK_WORLD,
    fixed=[
        Choice(
            "da",
            "How does P(DA) compare with P(AD)?",
            {
                "It is smaller, since D is the less likely start.": "The second example makes up for it.",
                "The two are equal.": None,
                "It is larger, since A is the likelier ending.": "Write out both products for each concept.",
            },
        ),
    ],
    variants=Variants(
        lambda prior, slip: (
            f"{TwoConcepts(prior, slip).describe()} Consider a document's first two "
            "examples. For the correlation, score an A as 1 and a D as 0."
        ),
        WORLDS,
    ),
)


def _matching_share(world: TwoConcepts, shots: int) -> Fraction:
    """The share of documents that open with given words, all answered as A, and then a given query."""
    return world.evidence("A" * shots) / 2 ** (shots + 1)


def _corpus_size(prior: Fraction, slip: Fraction, error: Fraction) -> list[Number]:
    world = TwoConcepts(prior, slip)
    p, share = world.p("AAA"), _matching_share(world, 3)
    matches = p * (1 - p) / error**2
    return [
        Number(
            "matches",
            "The matching documents needed",
            matches,
            f"p(1 − p) / error² = {show(p)} × {show(1 - p)} / {show(error)}²",
            {"That takes p to be 1/2. Use its value after this prompt.": 1 / (4 * error**2)},
        ),
        Number(
            "documents",
            "The size of the whole corpus",
            matches / share,
            f"A share P(AAA) / 2⁴ = {show(share)} of documents match, so {show(matches)} / {show(share)}",
            {
                "The query has to match too, which halves the share.": matches / share / 2,
                "The four words have to match too, as well as the answers.": matches / share / 16,
            },
        ),
    ]


B3 = Exercise(
    "B3",
    "The price of a decimal place",
    "analysis",
    15,
    "05-corpus-predictor",
    _corpus_size,
    {**BOOK_WORLD, "error": Fraction(1, 1000)},
    variants=Variants(
        lambda prior, slip, error: (
            f"{TwoConcepts(prior, slip).describe()} A count table estimates p from the documents that open "
            "with plip → blue, plap → red, plip → blue and then the word plip. How many documents give "
            f"that estimate a standard error of {show(error)}?"
        ),
        {**WORLDS, "error": [Fraction(thousandths, 1000) for thousandths in range(2, 6)]},
    ),
)


def _round_numbers(low: int, high: int) -> list[int]:
    """From 10^low to below 10^high, so that an answer which goes as their logarithm is hard to guess."""
    return [tens * 10 ** (power - 1) for power in range(low, high) for tens in (10, 15, 20, 30, 40, 50, 80)]


def _running_out(prior: Fraction, slip: Fraction, documents: int) -> list[Number]:
    @cache
    def matches(shots: int) -> Fraction:
        return documents * _matching_share(TwoConcepts(prior, slip), shots)

    plenty = int(math.log(documents * prior / 2, 2 / (1 - slip)))  # Concept 0 alone has a match this long.
    k = next(shots for shots in count(max(0, plenty)) if matches(shots) < 1)
    return [
        Number(
            "shots",
            "The first k with under one expected match",
            k,
            f"{show(matches(k - 1))} matches are expected at k = {k - 1}, and under one at k",
            {"At that length, more than one match is still expected.": k - 1},
        ),
        Number(
            "matches",
            "The expected matches at that k",
            matches(k),
            f"{documents:,} × ({show(prior)} × {show(1 - slip)}^{k} + {show(1 - prior)} × {show(slip)}^{k})"
            f" / 2^{k + 1}",
            {"The query has to match too, which halves the count.": 2 * matches(k)},
        ),
    ]


B4 = Exercise(
    "B4",
    "When the table runs out",
    "analysis",
    10,
    "05-corpus-predictor",
    _running_out,
    {**BOOK_WORLD, "documents": 200_000},
    variants=Variants(
        lambda prior, slip, documents: (
            f"{TwoConcepts(prior, slip).describe()} A corpus holds {documents:,} "
            "long documents. A prompt is k particular examples, all A, and a query. A document matches if it "
            "opens with exactly those words and answers, and then the query. When do the matches run out?"
        ),
        {**WORLDS, "documents": _round_numbers(3, 12)},
    ),
)


def _fit(aa: int, mixed: int, dd: int) -> list[Number]:
    total = aa + mixed + dd
    mixed_share, lead = Fraction(mixed, total), Fraction(aa - dd, total)
    slip = (1 - root(1 - 2 * mixed_share)) / 2
    return [
        Number(
            "slip",
            "The fitted slip",
            slip,
            f"2s(1 − s) = {show(mixed_share)}, so s = (1 − √(1 − 2 × {show(mixed_share)})) / 2",
            {
                "That is the root above 1/2, which swaps the names of the concepts.": 1 - slip,
                "That is s(1 − s). Solve it for s.": mixed_share / 2,
            },
        ),
        Number(
            "prior",
            "The fitted prior of concept 0",
            (1 + lead / (1 - 2 * slip)) / 2,
            f"P(AA) − P(DD) = (2 × prior − 1)(1 − 2s), so (1 + {show(lead)} / {show(1 - 2 * slip)}) / 2",
            {"That is the share of examples that are A, which mixes prior and slip.": (1 + lead) / 2},
        ),
        Number(
            "after_a",
            "The fitted p after A",
            Fraction(2 * aa, 2 * aa + mixed),
            f"P(AA) / P(A) = {aa} / ({aa} + {mixed} / 2)",
            {"Only half of the mixed documents start with A.": Fraction(aa, aa + mixed)},
        ),
    ]


B5 = Exercise(
    "B5",
    "Learn the prior from the corpus",
    "synthesis",
    25,
    "10-learning-the-prior",
    _fit,
    {"aa": 490, "mixed": 320, "dd": 190},
    fixed=[
        Choice(
            "short",
            "Could documents of one exchange reveal both numbers?",
            {
                "Yes, given enough documents.": "However many there are, they measure only P(A).",
                "No, many worlds give the same share of A.": None,
            },
        ),
    ],
    variants=Variants(
        lambda aa, mixed, dd: (
            "One of two concepts writes each document. Concept 0 writes an A, except that with probability "
            "s, the slip, it writes a D. Concept 1 does the reverse. Among some documents of two examples, "
            f"{aa} are AA, {mixed} are mixed (AD or DA) and {dd} are DD. Find the slip, below 1/2, and the "
            "prior that make these counts most likely. Then find p, the chance of an A next, after one A."
        ),
        {"aa": range(420, 561, 5), "mixed": range(200, 341, 5), "dd": range(180, 281, 5)},
    ),
)


def _entropy(p: Real) -> float:
    return -float(p) * math.log(p) - float(1 - p) * math.log(1 - p)


def _log_losses(prior: Fraction, slip: Fraction) -> list[Number]:
    world = TwoConcepts(prior, slip)

    def loss(key: str, label: str, forecasts: list[tuple[Real, Real]]) -> Number:
        nats = sum(float(weight) * _entropy(p) for weight, p in forecasts)
        terms = " + ".join(f"{show(weight)} × H({show(p)})" for weight, p in forecasts)
        working = f"With H(p) = −p ln p − (1 − p) ln(1 − p), {terms}"
        return Number(key, label, nats, working, {"That is in bits. Use ln.": nats / math.log(2)})

    def forecasts(shots: int) -> list[tuple[Real, Real]]:
        prompts = {"A" * (shots - d) + "D" * d: math.comb(shots, d) for d in range(shots + 1)}
        return [(orders * world.evidence(prompt), world.p(prompt)) for prompt, orders in prompts.items()]

    return [
        *(loss(f"loss_{k + 1}", f"The loss at position {k + 1}", forecasts(k)) for k in range(4)),
        loss("floor", "The limit that it approaches", [(1, 1 - slip)]),
    ]


B6 = Exercise(
    "B6",
    "The loss along a document",
    "synthesis",
    25,
    "05-corpus-predictor",
    _log_losses,
    BOOK_WORLD,
    variants=Variants(
        lambda prior, slip: (
            f"{TwoConcepts(prior, slip).describe()} The log loss of an answer is −ln of the "
            "probability that was given to it. Find exact Bayes' expected log loss, in nats, on a document's "
            "first four answers, and its limit in a very long document."
        ),
        WORLDS,
    ),
)


def _overturning(odds: int, slip: Fraction) -> list[Number]:
    ratio = (1 - slip) / slip
    k = first_power_above(ratio, odds)
    for_flipped = ratio**k / odds
    return [
        Number(
            "shots",
            "The flipped examples needed",
            k,
            f"Each multiplies the odds by {show(ratio)}, and {show(ratio)}^k first exceeds {show(odds)} at k",
            {"After that many, the usual mapping is still ahead.": k - 1},
        ),
        Number(
            "posterior",
            "The posterior of the flipped mapping then",
            chance(for_flipped),
            f"{show(ratio**k)} / ({show(ratio**k)} + {show(odds)})",
            {
                GAVE_ODDS: for_flipped,
                "That is the posterior of the usual mapping.": 1 - chance(for_flipped),
                FORGOT_PRIOR: chance(ratio**k),
            },
        ),
    ]


B7 = Exercise(
    "B7",
    "Overturning a strong prior",
    "application",
    10,
    "07-prompts-as-evidence",
    _overturning,
    {"odds": 1000, "slip": BOOK_WORLD["slip"]},
    variants=Variants(
        lambda odds, slip: (
            f"A Bayesian gives odds of {show(odds)} to 1 that a task uses the usual labels, against the same "
            "labels flipped. Under either mapping, a label slips to the other with probability "
            f"{show(slip)}. How many examples in a row with flipped labels make the flipped mapping the "
            "likelier?"
        ),
        {"odds": _round_numbers(2, 7), "slip": hundredths(28, 46)},
    ),
)

EXERCISES = (B1, B2, B3, B4, B5, B6, B7)
