import equinox as eqx
import jax
import numpy as np
import optax
import pytest

from iclbook.errors import InputError
from iclbook.learners.probe import probe
from iclbook.learners.training import batches, schedule, train

RNG = np.random.default_rng(0)
INPUTS = RNG.normal(size=(200, 3))
TARGETS = INPUTS @ [1, -2, 0.5] + 0.3 + RNG.normal(0, 0.1, 200)
ROWS = np.column_stack([INPUTS, TARGETS])


def squared_error(model, rows):
    return ((jax.vmap(model)(rows[:, :3]) - rows[:, 3]) ** 2).mean()


def fit(sample=None, **settings):
    model = eqx.nn.Linear(3, "scalar", key=jax.random.key(0))
    return train(model, squared_error, sample or batches(ROWS, 200), **settings)


def test_training_finds_the_least_squares_line():
    run = fit(lambda _: ROWS, steps=400, learning_rate=0.1)
    best, residual, *_ = np.linalg.lstsq(np.column_stack([INPUTS, np.ones(200)]), TARGETS)
    assert [*run.model.weight[0], *run.model.bias] == pytest.approx(best, abs=1e-4)
    assert run.losses[-1] == pytest.approx(residual[0] / 200, rel=1e-4)


def test_a_snapshot_is_the_model_that_the_next_step_starts_from():
    run = fit(lambda _: ROWS, steps=20, keep=[20, 0, 7])
    assert list(run.snapshots) == [0, 7, 20]
    for step in (0, 7):
        assert squared_error(run.snapshots[step], ROWS) == pytest.approx(run.losses[step], rel=1e-5)
    assert eqx.tree_equal(run.snapshots[20], run.model)


def test_a_dict_of_parameters_is_trained_with_its_floats_and_keeps_the_rest():
    def loss(model, rows):
        return (
            (rows[:, model["columns"]] @ model["line"]["slopes"] + model["level"] - rows[:, 3]) ** 2
        ).mean()

    start = {"line": {"slopes": np.zeros(3)}, "level": 0.0, "columns": np.arange(3), "name": "a line"}
    model = train(start, loss, lambda _: ROWS, steps=400, learning_rate=0.1).model
    best = np.linalg.lstsq(np.column_stack([INPUTS, np.ones(200)]), TARGETS)[0]
    assert [*model["line"]["slopes"], model["level"]] == pytest.approx(best, abs=1e-4)
    assert (model["columns"].tolist(), model["name"], start["level"]) == ([0, 1, 2], "a line", 0)


def test_chunks_take_the_steps_that_a_plain_optax_loop_takes():
    run, generator = fit(steps=230, keep=[0, 13, 101], cooling=2, seed=3), np.random.default_rng(3)
    adam = optax.chain(optax.clip_by_global_norm(1), optax.adam(schedule(0.01, 230, 2), b2=0.99))

    @jax.jit
    def step(model, state, rows):
        value, gradient = jax.value_and_grad(squared_error)(model, rows)
        nudges, state = adam.update(gradient, state)
        return optax.apply_updates(model, nudges), state, value

    model, state = run.snapshots[0], adam.init(run.snapshots[0])
    for loss in run.losses:
        model, state, value = step(model, state, batches(ROWS, 200)(generator))
        assert value == pytest.approx(loss, rel=1e-4)
    assert np.asarray(model.weight) == pytest.approx(np.asarray(run.model.weight), abs=1e-4)


def test_the_rate_climbs_and_then_falls_with_the_given_power():
    assert schedule(2, 200, 2)(np.array([0, 5, 10, 105, 200])) == pytest.approx([0, 1, 2, 0.5, 0])
    assert schedule(2, 1)(0) == 2, "even a single step must move"


def test_the_seed_decides_the_batches():
    first, again, other = (fit(steps=5, seed=seed).losses.tolist() for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("seed", range(4))
def test_the_probe_is_scored_on_rows_that_it_never_saw(seed):
    rng = np.random.default_rng(seed)
    activations = rng.normal(size=(120, 50))
    assert probe(activations, activations @ rng.normal(size=50) + 3).r_squared == pytest.approx(1)
    assert probe(activations, rng.normal(size=120)).r_squared < 0


def test_the_probes_score_is_the_share_of_variance_explained():
    signal, noise = np.random.default_rng(0).normal(size=(2, 100_000))
    assert probe(signal[:, None], 3 * signal + noise).r_squared == pytest.approx(0.9, abs=0.005)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: fit(steps=0), "steps"),
        (lambda: fit(steps=10**9), "at most 1,000,000"),
        (lambda: fit(steps=5, learning_rate=-1), "learning rate"),
        (lambda: fit(steps=5, keep=[6]), "a step to keep"),
        (lambda: fit(lambda _: ROWS * np.nan, steps=5), "loss is nan at step 1"),
        (lambda: fit(lambda rng: ROWS[: rng.integers(1, 200)], steps=5), "keep one shape"),
        (lambda: fit(lambda rng: ROWS.astype(rng.choice(["i", "f"])), steps=20), "kind of number"),
        (lambda: train({"w": 1}, squared_error, batches(ROWS, 4), steps=5), "no floating-point weights"),
        (lambda: fit(lambda _: (ROWS, 1.0), steps=5, divisible=True), "same number of rows"),
        (lambda: fit(lambda _: (ROWS, ROWS[2:]), steps=5, divisible=True), "same number of rows"),
        (lambda: batches(ROWS[:0], 4), "documents"),
        (lambda: probe(INPUTS, TARGETS[1:]), "one target"),
        (lambda: probe(INPUTS[:8], TARGETS[:8]), "needs 10 rows"),
        (lambda: probe(INPUTS, np.ones(200)), "never vary"),
        (lambda: probe(INPUTS * np.inf, TARGETS), "finite"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
