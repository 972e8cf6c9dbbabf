import random
from fractions import Fraction

import jax.numpy as jnp
import numpy as np
import pytest
from exact import ExactWorld, random_distribution

from iclbook import PLIP_PLAP, World, audit
from iclbook.audits.exhaustive import balance
from iclbook.errors import InputError
from iclbook.learners.controls import controls
from iclbook.learners.counting import book_table
from iclbook.worlds.concepts import AGREES, DISAGREES, plip_plap


def figures(result):
    return result.martingale_gap, result.order_gap, result.bayes_distance


@pytest.mark.parametrize("seed", range(24))
def test_agrees_with_fractions_on_random_worlds_and_learners(seed):
    exact, depth = ExactWorld(random.Random(seed), zeros=seed % 2), seed % 3

    def learner(examples, query):
        return random_distribution(
            random.Random(repr((seed, examples, query))), len(exact.answers), zeros=True
        )

    *expected, skipped = exact.audit(learner, depth)
    result = audit(learner, exact.library, depth)
    assert figures(result) == pytest.approx(expected, abs=1e-13)
    assert result.skipped == skipped
    for finding in result.findings:
        slot = exact.answers.index(finding.answer)
        assert finding.values[0] == pytest.approx(learner(list(finding.examples), finding.query)[slot])
    assert sorted(result.order.reordered) == sorted(result.order.examples)
    assert figures(audit(exact.library, exact.library, 2)) == pytest.approx((0, 0, 0), abs=1e-14)


@pytest.mark.parametrize(
    ("name", "expected", "first_gap"),
    [
        ("double", (0.0464, 0, 0.1423), Fraction(-8064, 296875)),
        ("half", (0.0253, 0, 0.1853), Fraction(21, 1000)),
        ("moving-average", (0, 0.375, 0.4061), 0),
        ("ignore", (0, 0, 0.5574), 0),
        ("switching", (0.0622, 0.3185, 0.3867), Fraction(-4, 125)),
    ],
)
def test_controls(name, expected, first_gap):
    control = controls(PLIP_PLAP)[name]
    result = audit(control, PLIP_PLAP, depth=3)
    assert figures(result) == pytest.approx(expected, abs=5e-5)
    assert [finding.passed for finding in result.findings] == [not gap for gap in expected]
    assert balance(control, [], "plip").gap[0] == pytest.approx(first_gap, abs=1e-15)


def test_order_sensitive_controls_by_hand():
    learners = controls(PLIP_PLAP)
    for name, values in {
        "moving-average": (83 / 200, 133 / 200),
        "switching": (511 / 1150, 1773 / 2650),
    }.items():
        orders = [AGREES, DISAGREES], [DISAGREES, AGREES]
        assert [learners[name](order, "plip")[0] for order in orders] == pytest.approx(values)


def test_a_world_without_slips_skips_its_impossible_prompts():
    world = plip_plap(slip=0)
    result = audit(world, world, depth=2)
    assert (result.prompts, result.skipped) == (13, 8)
    assert balance(world, [AGREES], "plip", world).gap.tolist() == [0, 0]


@pytest.mark.parametrize("wrap", [list, tuple, jnp.asarray, lambda p: {"red": p[1], "blue": p[0]}])
def test_a_function_may_answer_in_any_usual_form(wrap):
    result = audit(lambda examples, query: wrap(PLIP_PLAP.predictive(examples, query)), depth=2)
    assert all(finding.passed for finding in result.findings)


def test_a_function_cannot_spoil_the_prompt_for_the_next_query():
    def careless(examples, query):
        answer = PLIP_PLAP(examples, query)
        examples.clear()
        return answer

    assert audit(careless, depth=2).bayes_distance < 1e-12


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (None, "one probability for each"),
        (0.5, "one probability for each"),
        ([0.2, 0.3, 0.5], "one probability for each"),
        ("blue", "real numbers"),
        ({"blue": 1}, "one probability for each"),
        ([0.5, 0.6], "does not sum to 1"),
        ([-0.1, 1.1], "negative"),
        ([np.nan, np.nan], "not a finite number"),
    ],
)
def test_refuses_an_answer_that_is_not_a_distribution(reply, message):
    with pytest.raises(InputError, match=message):
        audit(lambda examples, query: reply if len(examples) == 2 else [0.5, 0.5])


@pytest.mark.parametrize(
    ("depth", "message"),
    [(11, "limit .* is depth 10"), (10**9, "depth 10"), (-1, "whole number"), (2.0, "whole number")],
)
def test_refuses_a_depth_past_the_limit(depth, message):
    with pytest.raises(InputError, match=message):
        audit(PLIP_PLAP, depth=depth)


def test_refuses_a_learner_that_does_not_fit():
    with pytest.raises(InputError, match="past this learner's limit of 2"):
        audit(book_table(), depth=3)
    with pytest.raises(InputError, match="the learner knows"):
        audit(World([1], [[[1, 0]]], ["w"], ["a", "b"]), PLIP_PLAP)
