import os
import random
import subprocess
import sys
from fractions import Fraction

import jax
import numpy as np
import pytest
from exact import ExactWorld
from scipy.stats import chisquare

from iclbook import PLIP_PLAP, World
from iclbook.errors import InputError
from iclbook.worlds.concepts import AGREES, DISAGREES, RUNNING_PROMPT, plip_plap
from iclbook.worlds.draws import draw

GOOD = {"prior": [0.5, 0.5], "likelihood": [[[1, 0]], [[0.5, 0.5]]], "words": ["w"], "answers": ["a", "b"]}


def test_running_prompt():
    path = [PLIP_PLAP.predictive(RUNNING_PROMPT[:k], "plip")[0] for k in range(4)]
    assert path == pytest.approx([33 / 50, 19 / 22, 851 / 950, 1531 / 1702], abs=1e-15)


@pytest.mark.parametrize("seed", range(40))
def test_agrees_with_fractions_on_random_worlds(seed):
    rng = random.Random(seed)
    exact = ExactWorld(rng, zeros=seed % 2)
    for length in range(12):
        prompt = rng.choices(exact.examples, k=length)
        if not exact.evidence(prompt):
            with pytest.raises(InputError, match="impossible prompt"):
                exact.library.posterior(prompt)
            continue
        posterior = [weight / exact.evidence(prompt) for weight in exact.joint(prompt)]
        assert exact.library.posterior(prompt) == pytest.approx(posterior, abs=1e-13)
        for word in exact.words:
            assert exact.library.predictive(prompt, word) == pytest.approx(
                exact.predictive(prompt, word), abs=1e-13
            )


def test_a_million_examples_that_nearly_cancel():
    prompt = [AGREES] * 500_000 + [DISAGREES] * 500_001
    assert PLIP_PLAP.posterior(prompt)[0] == pytest.approx(Fraction(7, 34), abs=1e-6)


def test_one_example_can_overturn_a_million():
    world = World(**GOOD)
    assert world.posterior([("w", "a")] * 1_000_000).tolist() == [1, 0]
    assert world.posterior([("w", "a")] * 1_000_000 + [("w", "b")]).tolist() == [0, 1]


def test_a_batch_counts_past_a_byte():
    prompts = PLIP_PLAP.vocabulary.encode_all(
        [[AGREES] * 300 + [DISAGREES] * 255, [AGREES] * 256 + [DISAGREES]]
    )
    assert PLIP_PLAP.posteriors(prompts)[:, 0] == pytest.approx([1, 1])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"prior": [0.5, 0.6]}, "prior is not a distribution.*sum to 1"),
        ({"prior": [1.5, -0.5]}, "negative"),
        ({"prior": [np.nan, 1]}, "not a finite number"),
        ({"prior": [np.inf, -np.inf]}, "not a finite number"),
        ({"prior": 0.7}, "one probability per concept"),
        ({"prior": ["0.5", "0.5"]}, "real numbers"),
        ({"prior": [1]}, r"shape .* = \(1, 1, 2\), got \(2, 1, 2\)"),
        ({"likelihood": [[[1, 0]], [[0.5, 0.4]]]}, "concept 1 for 'w' is not a distribution"),
        ({"likelihood": [[[1, 0]], [[1]]]}, "regular array"),
        ({"words": "w"}, "list of names"),
        ({"answers": {"a", "b"}}, "list of names"),
        ({"answers": ["a", "a"]}, "different strings"),
    ],
)
def test_refuses_a_bad_world(change, message):
    with pytest.raises(InputError, match=message):
        World(**GOOD | change)


@pytest.mark.parametrize(
    ("examples", "query", "message"),
    [
        ([], "plop", "unknown word 'plop'"),
        ([("plop", "blue")], "plip", "unknown word 'plop'"),
        ([("plip", "green")], "plip", "unknown answer 'green'"),
        (("plip", "blue"), "plip", "an example is a .word, answer. pair"),
        ("plip", "plip", "a prompt is a list"),
        (None, "plip", "a prompt is a list"),
    ],
)
def test_refuses_a_bad_prompt(examples, query, message):
    with pytest.raises(InputError, match=message):
        PLIP_PLAP.predictive(examples, query)


def test_a_world_keeps_its_own_copy():
    prior = np.array([0.5, 0.5])
    world = World(**GOOD | {"prior": prior})
    prior[:] = [1, 0]
    assert world.posterior([]).tolist() == [0.5, 0.5]
    with pytest.raises(ValueError, match="read-only"):
        world.prior[0] = 1


@pytest.mark.parametrize("seed", range(4))
def test_documents_occur_as_often_as_they_should(seed):
    exact = ExactWorld(random.Random(seed), zeros=True)
    corpus, kinds = exact.library.sample(20_000, 2, seed=seed), len(exact.examples)
    seen = np.bincount(corpus.codes @ np.array([kinds, 1]), minlength=kinds**2)
    chances = np.array(
        [exact.evidence(prompt) / len(exact.words) ** 2 for prompt in exact.prompts(2)[-(kinds**2) :]], float
    )
    assert not seen[chances == 0].any()
    assert chisquare(seen[chances > 0], 20_000 * chances[chances > 0]).pvalue > 0.001


def test_sampling_neither_depends_on_nor_changes_jax_settings():
    code = (
        "import jax, iclbook; print(iclbook.PLIP_PLAP.sample(20, 4).codes.tolist());"
        "assert jax.config.jax_enable_x64 and not jax.config.jax_threefry_partitionable"
    )
    settings = os.environ | {"JAX_ENABLE_X64": "1", "JAX_THREEFRY_PARTITIONABLE": "0"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=settings, text=True)
    assert printed.strip() == str(PLIP_PLAP.sample(20, 4).codes.tolist())


def test_refuses_a_corpus_past_the_limit():
    with pytest.raises(InputError, match="at most 100,000,000"):
        plip_plap().sample(10**9, 4)


@pytest.mark.parametrize("shape", [(300, 7), (2**18 + 1, 2)])
def test_draws_that_are_cut_from_a_longer_run_are_those_of_jax_for_that_shape(shape):
    prior = np.array([0.2, 0.5, 0.3])
    first, second, third = jax.random.split(jax.random.PRNGKey(5), 3)
    concepts, words, chances = draw(prior, 3, shape, seed=5)
    assert np.array_equal(concepts, jax.random.choice(first, 3, shape[:1], p=prior))
    assert np.array_equal(words, jax.random.choice(second, 3, shape))
    assert np.array_equal(chances, jax.random.uniform(third, shape))
