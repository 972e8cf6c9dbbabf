import jax
import numpy as np
import pytest
from jaxtyping import TypeCheckError
from scipy.special import expit, softmax

from iclbook import PLIP_PLAP, audit
from iclbook.display.explorers.shrinkage import shrinkage_explorer
from iclbook.display.explorers.training import training_explorer
from iclbook.errors import InputError
from iclbook.learners.controls import IgnoresPrompt
from iclbook.learners.flips import FlipTransformer, flip_loss
from iclbook.learners.network import MAX_ITEMS, REACH, Network
from iclbook.learners.streams import StreamTransformer, next_token_loss
from iclbook.learners.transformer import Transformer, answer_loss, pretrain
from iclbook.worlds.beta_binomial import BetaBinomial
from iclbook.worlds.concepts import AGREES, RUNNING_PROMPT


def disturbed(heads):
    """Every weight is disturbed, since some start at zero and could hide a mistake."""
    rng = np.random.default_rng(0)
    return jax.tree.map(
        lambda weights: np.float32(np.asarray(weights) + rng.normal(0, 0.3, weights.shape)),
        Network(4, width=8, layers=2, heads=heads),
    )


NETWORK = disturbed(heads=2)


@pytest.fixture(scope="module")
def corpus():
    return PLIP_PLAP.sample(50_000, 4)


def by_loops(network, items):
    """The scores after the last item, one position and one head at a time."""

    def apply(linear, vector):
        return vector @ linear.weight + linear.bias

    def normalise(vector):
        return vector / np.sqrt(np.mean(vector**2) + 1e-5)

    stream = [
        apply(network.embed, vector) for vector in (np.eye(5)[4], *(np.append(item, 0) for item in items))
    ]
    for layer in network.layers:
        roles = layer.attend.query, layer.attend.key, layer.attend.value
        shape = 3, len(layer.attend.by_distance), -1
        parts = [np.reshape([apply(role, normalise(v)) for role in roles], shape) for v in stream]
        scale = np.sqrt(parts[0].shape[-1])
        for here in range(len(stream)):
            averages = []
            for head, bias in enumerate(layer.attend.by_distance):
                scores = [
                    parts[here][0, head] @ parts[there][1, head] / scale + bias[min(here - there, REACH - 1)]
                    for there in range(here + 1)
                ]
                averages.extend(softmax(scores) @ [part[2, head] for part in parts[: here + 1]])
            vector = stream[here] + apply(layer.attend.merge, np.array(averages))
            hidden = apply(layer.expand, normalise(vector))
            stream[here] = vector + apply(layer.contract, hidden * expit(hidden))
    return apply(network.read_out, normalise(stream[-1]))


@pytest.mark.parametrize("heads", [1, 2])
def test_each_position_is_what_plain_loops_make_of_the_items_before_it(heads):
    network, items = disturbed(heads), np.random.default_rng(1).normal(size=(300, 11, 4))
    scores = network.read(items).scores
    for document in (0, 255, 256, 299):
        for k in range(12):
            assert scores[document, k] == pytest.approx(by_loops(network, items[document, :k]), abs=1e-4)


def test_prompts_of_different_lengths_share_a_batch():
    learner = Transformer(NETWORK, PLIP_PLAP.vocabulary)
    prompts = [RUNNING_PROMPT[:k] for k in range(4)]
    together = learner.forecast(PLIP_PLAP.vocabulary.encode_all(prompts))
    for prompt, forecast in zip(prompts, together, strict=True):
        scores = by_loops(NETWORK, np.eye(4)[PLIP_PLAP.vocabulary.encode(prompt)[0]])
        assert forecast == pytest.approx(softmax(scores.reshape(2, 2), axis=1), abs=1e-5)
        assert learner.predictive(prompt, "plap") == pytest.approx(forecast[1], abs=1e-6)


def test_each_loss_is_the_surprise_of_its_own_learner():
    rng = np.random.default_rng(2)
    codes, flips = rng.integers(4, size=(3, 5)), rng.random((3, 5, 4)) < 0.5
    learner = Transformer(NETWORK, PLIP_PLAP.vocabulary)
    answers = [learner.forecast(codes[:, :k]).reshape(3, 4)[range(3), codes[:, k]] for k in range(5)]
    tokens = np.take_along_axis(StreamTransformer(NETWORK).predictions(codes[:, :-1]), codes[..., None], 2)
    heads = FlipTransformer(NETWORK).predictions(flips[:, :-1])
    for loss, batch, chances in (
        (answer_loss, np.eye(4)[codes].reshape(3, 5, 2, 2), answers),
        (next_token_loss, codes, tokens),
        (flip_loss, flips, np.where(flips, heads, 1 - heads)),
    ):
        assert jax.jit(loss)(NETWORK, batch) == pytest.approx(-np.log(chances).mean(), rel=1e-5)


def test_shapes_are_checked_while_the_tests_run():
    with pytest.raises(TypeCheckError, match="documents items size"):
        NETWORK(jax.numpy.zeros((3, 4)))
    with pytest.raises(ValueError, match="rank_promotion"):
        jax.numpy.zeros((3, 4)) + jax.numpy.zeros(4)


def test_a_short_training_moves_from_ignorance_to_near_bayes(corpus):
    run = pretrain(corpus, steps=600)
    before, after = (audit(learner, depth=2) for learner in (run.snapshots[0], run.model))
    assert after.bayes_distance < 0.05 < 0.3 < before.bayes_distance
    assert not before.bayes.passed
    assert after.bayes.threshold == 0.02


def test_jax_settings_do_not_change_the_training(corpus):
    def fingerprint(seed):
        return pretrain(corpus, steps=10, seed=seed).model.network.fingerprint()

    usual = fingerprint(0)
    before = jax.config.read("jax_enable_x64")
    jax.config.update("jax_enable_x64", True)
    try:
        with jax.threefry_partitionable(False):
            assert fingerprint(0) == usual
    finally:
        jax.config.update("jax_enable_x64", before)
    assert fingerprint(1) != usual


def test_the_training_explorer_reports_each_snapshots_worst_error():
    explorer = training_explorer({0: IgnoresPrompt(PLIP_PLAP), 10: PLIP_PLAP})
    blind, exact = (next(iter(explorer.view([step, 0]).readout.values())).value for step in (0, 1))
    assert (blind, exact) == pytest.approx((audit(IgnoresPrompt(PLIP_PLAP), depth=4).bayes_distance, 0))


def test_the_shrinkage_explorer_starts_at_two_lunches_of_tonkatsu():
    explorer = shrinkage_explorer(BetaBinomial(3, 2))
    assert list(explorer.view(explorer.start).readout.values()) == pytest.approx([5 / 7, 2 / 7])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Network(4, width=16, heads=3), "must divide"),
        (lambda: Network(4, width=10**6), "width can be at most"),
        (lambda: NETWORK.read(np.zeros((1, 2, 3))), r"\(documents, items, 4\)"),
        (lambda: NETWORK.attention(np.zeros((30, 1000, 4))), "attention shares can be at most"),
        (lambda: NETWORK.knocked_out(0, np.zeros((30, 1000, 4))), "attention shares can be at most"),
        (lambda: Transformer(Network(3), PLIP_PLAP.vocabulary), "size 4"),
        (lambda: Transformer(NETWORK, PLIP_PLAP.vocabulary)([AGREES] * (MAX_ITEMS + 1), "plip"), "at most"),
        (lambda: StreamTransformer(NETWORK).predictions([[4]]), "from 0 to 3"),
        (lambda: StreamTransformer(NETWORK).predictions([[0] * (MAX_ITEMS + 1)]), "at most 1,023"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
