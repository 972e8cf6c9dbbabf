"""The book's own answers, and each student's, against computations that share no code with them."""

import math
from fractions import Fraction
from functools import cache
from itertools import count, permutations, product

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import logit
from scipy.stats import beta, mannwhitneyu

from iclbook.audits.exhaustive import balance
from iclbook.classroom.assignment import Assignment, Key
from iclbook.classroom.students import Layout, Student
from iclbook.course.catalogue import EXERCISES, WITH_VARIANTS
from iclbook.course.questions import Choice, Number
from iclbook.learners.controls import Switching, Tempered
from iclbook.worlds.concepts import AGREES, DISAGREES, World, plip_plap
from iclbook.worlds.regression import gradient_step, ridge

KNOWN = {
    "L1.2": "0 1 3",
    "L2.1": "9/25 1/25 9/10",
    "L2.2": "3 0 6",
    "L3.1": "8 8/9 1024 1024/1025 5",
    "L4.1": "7/4 5/4 2",
    "L4.2": "3 4 12",
    "L5.1": "1/2 5 0.6538 0.9597 9",
    "L5.2": "3 1 13",
    "B1": "9/34 33/50 153/1250 19/22",
    "B2": "57/100 9/100 1/4 112/187",
    "B4": "14 0.9774",
    "B5": "1/5 3/4 49/65",
    "B6": "0.6410 0.4594 0.3988 0.3631 0.3251",
    "B7": "4 6561/7561",
    "M1": "851/950 19/22 1503/1870",
    "M2": "83/200 133/200 0",
    "M3": "-8064/296875 21/1000",
    "M4": "-4/125 511/1150 1773/2650",
    "M5": "13/53 13/265000 0.0137",
    "M6": "1/3 27 1.5",
    "M7": "21/50 13/25 2/25",
    "M8": "11/20 17/20 33/40",
    "M9": "20/31 11/31 9/31",
}


def numbers(id):
    return [question for question in EXERCISES[id].questions if isinstance(question, Number)]


@pytest.mark.parametrize("id", KNOWN)
def test_the_books_answers(id):
    for question, text in zip(numbers(id), KNOWN[id].split(), strict=True):
        assert question.value == (pytest.approx(float(text), abs=5e-5) if "." in text else Fraction(text))


@pytest.mark.parametrize("id", EXERCISES)
def test_an_exercise_is_well_formed(id):
    questions = EXERCISES[id].questions
    assert len({question.key for question in questions}) == len(EXERCISES[id].answers) == len(questions) > 0
    for choice in (question for question in questions if isinstance(question, Choice)):
        assert [choice.judge(letter).status for letter in choice.lettered].count("right") == 1


def prompt(letters):
    return [AGREES if letter == "A" else DISAGREES for letter in letters]


def p(learner, letters):
    return learner(prompt(letters), "plip")[0]


def chance(world, letters):
    """By the chain rule, where the catalogue sums over concepts."""
    forecasts = (p(world, letters[:k]) for k in range(len(letters)))
    return math.prod(a if letter == "A" else 1 - a for a, letter in zip(forecasts, letters, strict=True))


def gap(learner):
    return balance(learner, [], "plip").gap[0]


def l2_1(prior, sentiment, topic):
    world = World([prior, 1 - prior], [[[sentiment, 1 - sentiment]], [[topic, 1 - topic]]], ["w"], ["y", "n"])
    return sentiment * sentiment, topic * topic, world.posterior([("w", "y")] * 2)[0]


def l2_2(x1, x2, y, q1, q2, rate):
    weights = gradient_step([[x1, x2]], [y], rate)
    return *weights, weights @ [q1, q2]


def l3_1(ratio, few, many, level):
    few, many = (plip_plap(0.5, 1 / (1 + ratio)).posterior([AGREES] * k) for k in (few, many))
    crossing = math.floor(math.log(level / (1 - level), ratio)) + 1
    return few[0] / few[1], few[0], many[0] / many[1], many[0], crossing


def l4_2(x1, x2, y, q1, q2, penalty, copies):
    data, query = ([[x1, x2]] * copies, [y] * copies), [q1, q2]
    return (
        ridge([[x1, x2]], [y], penalty) @ query,
        ridge(*data, penalty) @ query,
        gradient_step(*data, 1) @ query,
    )


def l5_2(a1, a2, ya, b1, b2, yb, q1, q2):
    inputs = np.array([[a1, a2], [b1, b2]])
    return *(inputs @ [q1, q2]), gradient_step(inputs, [ya, yb], 1) @ [q1, q2]


def b1(prior, slip):
    return [p(plip_plap(prior, slip), letters) for letters in ("D", "DA", "DD", "AAD")]


def b2(prior, slip):
    aa, ad, da, dd = (chance(plip_plap(prior, slip), letters) for letters in ("AA", "AD", "DA", "DD"))
    covariance = np.cov([[1, 1, 0, 0], [1, 0, 1, 0]], aweights=[aa, ad, da, dd])
    return aa, ad, dd, covariance[0, 1] / covariance[0, 0]


def b3(prior, slip, error):
    world = plip_plap(prior, slip)
    matches = world(prompt("AAA"), "plip").prod() / error**2
    return matches, 16 * matches / chance(world, "AAA")


def b4(prior, slip, documents):
    k, matches = 0, np.array([prior, 1 - prior]) * documents / 2
    while matches.sum() >= 1:
        k, matches = k + 1, matches * [1 - slip, slip] / 2
    return k, matches.sum()


def b5(aa, mixed, dd):
    total = aa + mixed + dd
    slip = brentq(lambda s: 2 * s * (1 - s) - mixed / total, 0, 0.5)
    prior = brentq(lambda share: share * (1 - slip) ** 2 + (1 - share) * slip**2 - aa / total, 0.02, 0.98)
    return slip, prior, p(plip_plap(prior, slip), "A")


def b6(prior, slip):
    """Each loss is the rise in the entropy of a whole document."""

    def entropy(length):
        slips = np.array([sum(document) for document in product((0, 1), repeat=length)])
        under_0 = slip**slips * (1 - slip) ** (length - slips)
        chances = prior * under_0 + (1 - prior) * under_0[::-1]
        return -chances @ np.log(chances)

    return *np.diff([entropy(length) for length in range(5)]), -np.log([slip, 1 - slip]) @ [slip, 1 - slip]


def b7(odds, slip):
    world = plip_plap(odds / (odds + 1), slip)
    k = next(k for k in count() if p(world, "D" * k) < 0.5)
    return k, world.posterior([DISAGREES] * k)[1]


def m1(prior, slip):
    world = plip_plap(prior, slip)
    return p(world, "AA"), p(world, "A"), np.dot([1 - slip, slip], [p(world, "A"), p(world, "D")])


def m2(start, step):
    return (1 - step) ** 2 * start + step * (1 - step), (1 - step) ** 2 * start + step


def m3(prior, slip):
    return [gap(Tempered(plip_plap(prior, slip), weight)) for weight in (2, 0.5)]


def m4(prior, slip, switch):
    learner = Switching(plip_plap(prior, slip), switch)
    return gap(learner), p(learner, "AD"), p(learner, "DA")


def m5(heads, tails, paths, length):
    mean, variance = beta.stats(heads + 1, tails + 1)
    spread = mean - mean**2 - variance
    of_t1 = 2 * spread / (length / 2) / paths
    return spread, of_t1, 1.96 * of_t1**0.5


def m6(first, second, ratio):
    shift = logit(second) - logit(first)
    return (
        math.exp(logit(first)),
        math.exp(shift),
        brentq(lambda clues: ratio**clues - math.exp(shift), 0, 20),
    )


def m7(a, b, after_a, after_b):
    least, most = (np.dot([a, b, 1 - a - b], [after_a, after_b, unknown]) for unknown in (0, 1))
    return least, most, abs(np.clip(a, least, most) - a)


def m8(**counts):
    good, bad = (
        np.repeat(
            [[0.3, 0.6, 0.9], [0.1, 0.4, 0.7]],
            [counts[f"{kind}_{group}"] for group in ("low", "middle", "high")],
            axis=1,
        )
        for kind in ("good", "bad")
    )
    accuracies = np.hstack([good > 0.5, bad < 0.5]).mean(axis=1)
    return *accuracies, mannwhitneyu(good[1], bad[1]).statistic / (good[1].size * bad[1].size)


def m9(fade, start):
    def after(letters):
        counts = np.zeros(2)
        for letter in letters:
            counts = fade * counts + [letter == "A", letter == "D"]
        return (counts[0] + start) / (counts + start).sum()

    return after("DDAA"), after("AADD"), np.ptp([after(order) for order in set(permutations("AADD"))])


@cache
def thousand_students():
    """Each exercise's problems, in the order in which they were handed out."""
    students = (Student(str(number), "", "", {}) for number in range(1000))
    empty = Assignment(Key("Test", list(WITH_VARIANTS), "a fixed secret"), Layout("id", ["id"], False), [])
    problems = zip(*(sheet.problems for sheet in empty.admit(students).worksheets), strict=True)
    return dict(zip(WITH_VARIANTS, problems, strict=True))


@pytest.mark.parametrize("id", WITH_VARIANTS)
def test_the_best_fixed_guess_earns_a_point_for_few_students(id):
    for questions in zip(*(problem.questions for problem in thousand_students()[id]), strict=True):
        low, high = np.transpose([question.accepted[:2] for question in questions])
        guesses = low[:, None]  # Wherever most bands overlap, one of them starts.
        assert ((low <= guesses) & (guesses <= high)).mean(axis=1).max() < 0.08, questions[0].key


@pytest.mark.parametrize("id", WITH_VARIANTS)
def test_variants_for_a_thousand_students(id):
    drawn, solve = thousand_students()[id], globals()[id.lower().replace(".", "_")]
    assert len({problem.signature for problem in drawn[:120]}) == 120
    for problem in set(drawn):
        parameters, questions = problem.parameters, problem.questions
        plain = {
            name: value if isinstance(value, int) else float(value) for name, value in parameters.items()
        }
        assert [float(question.value) for question in questions] == pytest.approx(solve(**plain), rel=1e-8)
        for question, public in zip(questions, problem.exercise.published, strict=True):
            assert question.working
            assert question.judge(f"{float(question.value):.3e}").status == "right"
            for guess in (0, 0.5, 1, public.value, *question.mistakes.values()):
                assert question.judge(f"{float(guess):.3e}").status == "wrong"
