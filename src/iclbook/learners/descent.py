"""Adam's steps, many to a compiled call, on one core or two.

XLA gains nothing from a second core within arrays this small. But it can run the two as separate devices,
each with half of every batch.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jaxtyping import Array, Float, Integer, PyTree

from iclbook.machine import cores

Mould = Callable[[Array], PyTree]
"""Turns a vector of weights into a model. It is a tree itself, and so can be an argument of compiled code."""
_Carry = tuple[Float[Array, " weights"], optax.OptState, Float[Array, " steps"]]

_ADAM = optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam(b2=0.99))
_AXIS = "part"


def ask_for_two_devices() -> None:
    """Unless JAX has started, or the user has chosen a number."""
    chosen = "device_count" in os.environ.get("XLA_FLAGS", "") or jax.config.values["jax_num_cpu_devices"] > 0
    if cores() > 1 and not chosen:
        with suppress(RuntimeError):
            jax.config.update("jax_num_cpu_devices", 2)


def descend(
    loss: Callable[..., Array],
    mould: Mould,
    weights: Array,
    chunks: Iterator[tuple[int, int, PyTree]],
    *,
    halves: bool,
) -> Iterator[tuple[int, int, Array, Array]]:
    """The weights and losses after each chunk. JAX works in the background while the next chunk is drawn."""
    (home,) = weights.devices()
    shared = halves and home.platform == "cpu" and cores() > 1
    mesh = Mesh(np.array(jax.local_devices(backend="cpu")[:2] if shared else [home]), (_AXIS,))
    weights, state = jax.device_put((weights, _ADAM.init(weights)), NamedSharding(mesh, PartitionSpec()))
    running: list[tuple[int, int, Array, Array]] = []
    for first, last, chunk in chunks:
        weights, state, losses = _steps(loss, mesh, mould, weights, state, chunk, np.array(last - first))
        yield from running
        running = [(first, last, weights, losses)]
    yield from running


@partial(jax.jit, static_argnames=("loss", "mesh"))
def _steps(loss: Callable[..., Array], mesh: Mesh, *arguments: Any) -> _Carry:
    """Run `_loop` on each device, with its share of every batch and its own copy of all else."""
    whole = PartitionSpec()
    batches = PartitionSpec(None, _AXIS) if mesh.size > 1 else whole
    layout = whole, whole, whole, (batches, whole), whole
    loop = jax.shard_map(partial(_loop, loss), mesh=mesh, in_specs=layout, out_specs=whole, check_vma=False)
    return loop(*arguments)


def _loop(
    loss: Callable[..., Array],
    mould: Mould,
    weights: Float[Array, " weights"],
    state: optax.OptState,
    chunk: tuple[PyTree, Float[Array, " steps"]],
    count: Integer[Array, ""],
) -> _Carry:
    """Take the first `count` steps of a chunk in one compiled loop, which reuses its working memory."""

    def step(index: Array, carry: _Carry) -> _Carry:
        weights, state, losses = carry
        batch, rate = jax.tree.map(lambda stack: stack[index], chunk)
        value, gradient = jax.value_and_grad(lambda flat: loss(mould(flat), batch))(weights)
        both = jax.lax.pmean(jnp.append(gradient, value), _AXIS)  # As one array, so that devices meet once.
        direction, state = _ADAM.update(both[:-1], state)
        return weights - rate * direction, state, losses.at[index].set(both[-1])

    return jax.lax.fori_loop(0, count, step, (weights, state, jnp.zeros_like(chunk[1])))
