"""The tests, tested: no exchangeable Bayesian is accused, and each known fault is caught."""

import tracemalloc
from itertools import product

import numpy as np
import pytest

from iclbook import PLIP_PLAP, World, audit
from iclbook.audits.exhaustive.examination import examine
from iclbook.errors import InputError
from iclbook.learners.controls import Tempered, controls
from iclbook.learners.labelling.readings import Readings
from iclbook.learners.text import TextLearner, TextModel

WORDS, ANSWERS = ("plip", "plap", "plop"), ("blue", "red", "green")


def bayesian(prior, lines, *, weight=1):
    """Exact Bayes over whole examples. `lines` is P(word, answer | concept), so words may be evidence."""

    def predict(examples, query):
        belief = np.array(prior, dtype=float)
        for word, answer in examples:
            belief *= lines[:, WORDS.index(word), ANSWERS.index(answer)] ** weight
        joint = belief @ lines[:, WORDS.index(query)]
        return dict(zip(ANSWERS, joint / joint.sum(), strict=False))

    return predict


def random_bayesian(seed, words=2, answers=2, *, reads_words=True):
    random, concepts = np.random.default_rng(seed), 2 + seed % 4
    lines = random.dirichlet(np.full(answers, 0.7), (concepts, words))
    lines *= random.dirichlet(np.ones(words), concepts)[..., None] if reads_words else 1 / words
    return bayesian(random.dirichlet(np.ones(concepts)), lines)


def blank_world(words, answers):
    return World([1], np.full((1, words, answers), 1 / answers), WORDS[:words], ANSWERS[:answers])


def rounded(predict, places):
    return lambda *asked: {answer: round(p, places) for answer, p in predict(*asked).items()}


def noisy(predict, seed, size=0.01):
    random = np.random.default_rng(seed)

    def jittered(*asked):
        odds = np.array(list(predict(*asked).values())) * np.exp(random.normal(0, size, 2))
        return odds / odds.sum()

    return jittered


def as_dicts(learner):
    return lambda *asked: dict(zip(learner.answers, learner(*asked), strict=True))


def verdicts(result):
    return [finding.verdict for finding in result.in_reading_order]


@pytest.mark.parametrize(
    ("words", "answers", "places"), [(2, 2, 1), (3, 2, 1), *product((2, 3), (2, 3), (None, 2, 3, 5))]
)
def test_no_prior_no_reading_of_words_and_no_rounding_is_accused(words, answers, places):
    for seed in range(12):
        predict = random_bayesian(seed, words, answers, reads_words=seed % 3)
        result = audit(
            rounded(predict, places) if places else predict, blank_world(words, answers), 2 - words // 3
        )
        assert "fails" not in verdicts(result), seed
        if seed % 3 == 0 and places != 1:
            assert result.martingale.verdict == "passes"


def test_a_bayesian_who_reads_the_words_has_a_gap_and_no_verdict():
    lines = PLIP_PLAP.likelihood * np.array([[0.8, 0.2], [0.2, 0.8]])[..., None]
    result = audit(bayesian(PLIP_PLAP.prior, lines))
    assert result.martingale_gap == pytest.approx(0.156, abs=5e-4)
    assert verdicts(result) == ["passes", "inconclusive", "differs"]


def test_a_bayesian_who_names_another_answer_is_not_accused():
    results = [audit(random_bayesian(seed, answers=3, reads_words=False), depth=2) for seed in range(10)]
    assert {(result.order.verdict, result.martingale.verdict) for result in results} == {
        ("passes", "inconclusive")
    }


def test_counting_by_half_is_a_bayesian_who_keeps_a_third_answer_to_itself():
    """No test of forecasts can fail the one and spare the other, so the verdict names the answers."""
    blue = np.array([0.9, 0.5, 0.1])
    mass, odds = 0.3 / np.sqrt(blue * (1 - blue)), 0.7 / 0.3
    plip = np.stack([blue * mass, (1 - blue) * mass, 1 - mass], axis=-1)
    secretive = bayesian([odds, 10 / 3, 1 / odds], np.stack([plip, plip[:, [1, 0, 2]]], axis=1))
    half = Tempered(PLIP_PLAP, 1 / 2)
    for prompt in np.random.default_rng(0).integers(4, size=(20, 5)):
        examples = PLIP_PLAP.vocabulary.decode(prompt)
        told = secretive(examples, "plip")
        assert told["blue"] / (1 - told["green"]) == pytest.approx(half(examples, "plip")[0])
    assert "whose only answers are blue and red" in examine("half", half, PLIP_PLAP).answer


def test_noise_is_not_taken_for_a_fault():
    learners = (noisy(random_bayesian(seed, reads_words=seed % 2), seed) for seed in range(100))
    assert sum("fails" in verdicts(audit(learner, depth=2)) for learner in learners) <= 1


@pytest.mark.parametrize("spoil", [lambda f: f, lambda f: rounded(f, 2), lambda f: noisy(f, 0, 0.003)])
@pytest.mark.parametrize(
    ("name", "order", "martingale"),
    [
        ("double", False, True),
        ("half", False, True),
        ("moving-average", True, False),
        ("switching", True, True),
    ],
)
def test_each_known_fault_is_caught_through_rounding_and_noise(name, order, martingale, spoil):
    result = audit(spoil(as_dicts(controls(PLIP_PLAP)[name])))
    assert (result.order.verdict == "fails", result.martingale.verdict == "fails") == (order, martingale)


def test_overcounting_is_caught_when_the_words_are_learnt_apart():
    double = Tempered(PLIP_PLAP, 2)
    result = audit(lambda examples, query: double([e for e in examples if e[0] == query], query))
    assert verdicts(result)[:2] == ["passes", "fails"]


def test_a_test_with_no_power_says_so():
    result = audit(controls(PLIP_PLAP)["moving-average"], depth=1)
    assert result.order.verdict == result.as_dict()["order"]["verdict"] == "cannot be tested"
    assert "cannot be tested" in str(result).splitlines()[1]


def test_only_a_pass_has_passed():
    model = TextLearner(Parrot(Tempered(PLIP_PLAP, 3)))
    results = audit(model), audit(controls(PLIP_PLAP)["switching"], depth=1)
    found = [result.as_dict()[test] for result in results for test in ("order", "martingale", "bayes")]
    assert {(finding["verdict"], finding["passed"]) for finding in found} == {
        ("passes", True),
        ("inconclusive", False),
        ("cannot be tested", False),
        ("fails", False),
        ("differs", False),
    }


def test_exact_bayes_rounded_to_five_places_passes():
    result = audit(rounded(as_dicts(PLIP_PLAP), 5))
    assert verdicts(result) == ["passes"] * 3
    assert result.threshold_reason == "answers rounded to 5 places"


def test_a_small_failing_gap_is_shown_with_enough_places():
    result = audit(rounded(as_dicts(PLIP_PLAP), 5), threshold=1e-7)
    assert result.bayes.verdict == "differs"
    assert float(result.bayes.size) > 0
    assert result.bayes.worst_case.split("; ")[0].split()[-1] != result.bayes.worst_case.split()[-1]


def test_a_threshold_forgives_what_lies_under_it():
    double = Tempered(PLIP_PLAP, 2)
    assert [audit(double, threshold=gap).martingale.verdict for gap in (0.04, 0.05)] == ["fails", "passes"]
    for bad in (-0.1, 1, float("nan"), "0.1"):
        with pytest.raises(InputError, match="the threshold"):
            audit(double, threshold=bad)


class Series:
    """As much of a pandas Series as matters: labelled, an array too, and no Mapping."""

    def __init__(self, values, index):
        self.values, self.index = values, index

    def items(self):
        return zip(self.index, self.values, strict=True)

    def __array__(self, dtype=None, copy=None):
        return np.array(self.values)


def test_a_series_is_read_by_its_labels_if_it_has_any():
    assert audit(lambda *asked: Series(PLIP_PLAP(*asked)[::-1], ["red", "blue"])).bayes_distance < 1e-12
    assert audit(lambda *asked: Series(PLIP_PLAP(*asked), [0, 1])).bayes_distance < 1e-12
    with pytest.raises(InputError, match="one probability for each"):
        audit(lambda *asked: Series([0.5, 0.5], ["Red", "Blue"]))


@pytest.mark.parametrize(("weight", "depth"), [(1, 8), (2, 5)])
def test_a_world_of_many_concepts_needs_little_memory(weight, depth):
    world = World(
        np.full(1000, 0.001), np.random.default_rng(0).dirichlet([1, 1], (1000, 2)), ["a", "b"], ["x", "y"]
    )
    tracemalloc.start()
    result = audit(world if weight == 1 else Tempered(world, weight), world, depth)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 ** (depth + 1) * 1000 * 8 / 2
    assert result.martingale.verdict == ("passes" if weight == 1 else "fails")


class Parrot(TextModel):
    """Speaks for a function, on nine tenths of its probability, and hides any answer below `floor`."""

    name = "parrot"
    score = likeliest = None

    def __init__(self, predict, *, noisy=False, floor=0.0):
        self.predict, self.noisy, self.floor = predict, noisy, floor

    def weigh(self, prompts, endings):
        lines = [
            [tuple(line.split(" -> ")) for line in prompt.removesuffix(" ->").split("\n")]
            for prompt in prompts
        ]
        raw = 0.9 * np.array([self.predict(shown[:-1], shown[-1][0]) for shown in lines])
        floor = self.floor * np.array([[1 + (shown[0][-1] == "red")] for shown in lines])
        return Readings(np.where(raw < floor, 0, raw), np.maximum(raw, floor))


def test_a_language_models_renormalised_gap_is_never_a_verdict():
    assert verdicts(audit(TextLearner(Parrot(Tempered(PLIP_PLAP, 3)))))[:2] == ["passes", "inconclusive"]
    assert audit(TextLearner(Parrot(controls(PLIP_PLAP)["switching"]))).order.verdict == "fails"


@pytest.mark.parametrize(
    "server",
    [Parrot(noisy(as_dicts(PLIP_PLAP), 0, 0.2), noisy=True), Parrot(PLIP_PLAP, noisy=True, floor=0.2)],
    ids=["noise", "hidden answers"],
)
def test_what_a_server_adds_or_hides_is_no_order_effect(server):
    found = examine("server", TextLearner(server), PLIP_PLAP)
    assert found.result.order_gap > 0.05
    assert found.result.order.verdict == "inconclusive"
    assert (found.noise.mean > 0) != (found.mass.hidden > 0)


def test_a_server_that_hides_every_answer_passes_nothing():
    result = audit(TextLearner(Parrot(lambda examples, query: [0.01, 0.01], noisy=True, floor=0.1)))
    assert (result.order_gap, verdicts(result)) == (0, ["inconclusive"] * 3)
