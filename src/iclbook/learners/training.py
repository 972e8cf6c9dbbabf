"""The one training loop: Adam on batches, for any tree of parameters and any loss."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, Generic, TypeVar

import equinox as eqx
import jax
import numpy as np
import optax
from jaxtyping import Array, Float, PyTree
from numpy.typing import NDArray
from tqdm.auto import tqdm

from iclbook.arguments import Floats, whole_number
from iclbook.errors import InputError
from iclbook.learners.descent import ask_for_two_devices, descend
from iclbook.worlds.corpus import reproducible

Model = TypeVar("Model")
Loss = Callable[[Model, Any], Float[Array, ""]]
"""Takes the model and one batch; returns the number to make small."""
Sampler = Callable[[np.random.Generator], PyTree]
"""Draws one batch: an array, or a tuple of arrays, of the same shape each time."""

MAX_STEPS = 1_000_000
WARM_UP = 0.05
"""The share of the steps over which the learning rate climbs to its peak. It then falls to zero."""

_STEPS_AT_ONCE = 100
_BYTES_AT_ONCE = 2**22

ask_for_two_devices()  # By the first call of `train`, making its model has started JAX.


@dataclass(frozen=True, eq=False, repr=False)
class Training(Generic[Model]):
    """What a run of `train` leaves behind."""

    model: Model
    losses: Floats
    """The loss on each step's batch, before that step's update."""
    snapshots: dict[int, Model]
    """The model after each number of steps that `keep` asked for."""


def train(
    model: Model,
    loss: Loss[Model],
    sample: Sampler,
    *,
    steps: int,
    learning_rate: float = 0.01,
    cooling: int = 1,
    seed: int = 0,
    keep: Collection[int] = (),
    divisible: bool = False,
) -> Training[Model]:
    """Fit every floating-point array of the model, in single precision, with a progress bar.

    A second run with the same loss function and the same shapes is not compiled again.

    Args:
        model: where training starts: an Equinox module, or a dict, list or tuple of arrays, floats
            and modules. It is not changed.
        loss: `loss(model, batch)`.
        sample: `sample(generator)` draws a batch with the NumPy generator that it is given.
        steps: how many batches to learn from.
        learning_rate: Adam's rate at its peak.
        cooling: the power with which the rate falls to zero. 1 is a straight line; 2 ends more gently.
        seed: decides the batches.
        keep: step counts at which to keep a snapshot; 0 is the untrained model.
        divisible: whether the loss is a mean over the batch's rows, so that two cores can each take half.
    """
    steps = whole_number(steps, "steps", least=1, most=MAX_STEPS)
    generator = np.random.default_rng(whole_number(seed, "seed"))
    keep = {whole_number(step, "a step to keep", most=steps) for step in keep}
    with reproducible():
        rates = np.asarray(jax.jit(schedule(learning_rate, steps, cooling))(np.arange(steps)))
        start, mould = _flatten(model)
        kept, losses = {0: start}, np.empty(steps)
        opening = sample(generator)
        drawn = chain([opening], (sample(generator) for _ in range(steps - 1)))
        chunks = _chunks(zip(drawn, rates, strict=True), keep | {steps})
        halves = divisible and _rows(opening) % 2 == 0
        with tqdm(total=steps, desc="Training", unit="step", leave=False, mininterval=0.5) as progress:
            for first, last, weights, found in descend(loss, mould, start, chunks, halves=halves):
                losses[first:last] = _finite(np.asarray(found)[: last - first], first)
                if last in keep:
                    kept[last] = weights
                progress.update(last - first)
        snapshots = {step: mould(np.asarray(kept[step])) for step in sorted(keep)}
        return Training(mould(np.asarray(weights)), losses, snapshots)


def schedule(peak: float, steps: int, cooling: int = 1) -> optax.Schedule:
    """The learning rate at each step: it climbs to `peak`, then falls to zero with the power `cooling`."""
    if not 0 < peak < np.inf:
        raise InputError(f"the learning rate must be a positive number, got {peak!r}")
    warm, power = int(WARM_UP * steps), whole_number(cooling, "cooling", least=1)
    climb, fall = (
        optax.linear_schedule(0, peak, warm),
        optax.polynomial_schedule(peak, 0, power, steps - warm),
    )
    return optax.join_schedules([climb, fall], [warm])


def batches(documents: NDArray[Any], size: int) -> Sampler:
    """A sampler that draws `size` of the documents at random, with replacement."""
    size = whole_number(size, "the batch size", least=1)
    whole_number(len(documents), "the number of documents", least=1)
    return lambda generator: documents.take(generator.integers(len(documents), size=size), axis=0)


class _Mould(eqx.Module):
    """Turns a vector of weights back into a model. Runs whose moulds are alike share one compilation."""

    fixed: PyTree
    shapes: tuple[tuple[int, ...], ...] = eqx.field(static=True)
    places: Any = eqx.field(static=True)
    settings: tuple[Any, ...] = eqx.field(static=True)
    structure: Any = eqx.field(static=True)

    def __call__(self, weights: Array | NDArray[np.float32]) -> PyTree:
        """A NumPy vector is cut up by NumPy, where `ravel_pytree` would compile for half a second."""
        ends = np.cumsum([math.prod(shape) for shape in self.shapes])
        parts = weights.__array_namespace__().split(weights, ends[:-1])
        arrays = jax.device_put([part.reshape(shape) for part, shape in zip(parts, self.shapes, strict=True)])
        return eqx.combine(self.places.unflatten(arrays), self.fixed, self.structure.unflatten(self.settings))


def _flatten(model: PyTree) -> tuple[Float[Array, " weights"], _Mould]:
    """The weights as one vector, which costs Adam a single operation, and the way back."""
    # A float in a dict is a parameter. In a module it is a setting, such as a dropout rate.
    model = jax.tree.map(
        lambda leaf: np.asarray(leaf) if isinstance(leaf, float) else leaf,
        model,
        is_leaf=lambda node: isinstance(node, eqx.Module),
    )
    arrays, rest = eqx.partition(model, eqx.is_inexact_array)
    if not jax.tree.leaves(arrays):
        raise InputError(f"the model has no floating-point weights to train, got {model!r}")
    leaves = _leaves(arrays)
    weights = jax.device_put(np.concatenate(leaves, axis=None, dtype=np.float32))
    fixed, others = eqx.partition(rest, eqx.is_array)
    settings, structure = jax.tree.flatten(others)
    shapes = tuple(leaf.shape for leaf in leaves)
    return weights, _Mould(fixed, shapes, jax.tree.structure(arrays), tuple(settings), structure)


def _chunks(inputs: Iterator[PyTree], stops: set[int]) -> Iterator[tuple[int, int, PyTree]]:
    """Runs of steps that end at each stop, with their inputs stacked to one shape, which compiles once."""
    first = next(inputs)
    leaves, inputs = _leaves(first), chain([first], inputs)
    size = int(np.clip(_BYTES_AT_ONCE // sum(leaf.nbytes for leaf in leaves), 1, _STEPS_AT_ONCE))
    for start, stop in pairwise(sorted({*range(0, max(stops), size), *stops})):
        stacks = [np.zeros((size, *leaf.shape), leaf.dtype) for leaf in leaves]
        for row in range(stop - start):
            for stack, leaf in zip(stacks, _leaves(next(inputs)), strict=True):
                if (now := (leaf.shape, leaf.dtype.kind)) != (was := (stack.shape[1:], stack.dtype.kind)):
                    raise InputError(f"batches must keep one shape and kind of number, got {was} and {now}")
                stack[row] = leaf
        yield start, stop, jax.tree.unflatten(jax.tree.structure(first), stacks)


def _leaves(tree: PyTree) -> list[NDArray[Any]]:
    return [np.asarray(leaf) for leaf in jax.tree.leaves(tree)]


def _rows(batch: PyTree) -> int:
    shapes = [leaf.shape for leaf in _leaves(batch)]
    if not all(shapes) or len({shape[0] for shape in shapes}) != 1:
        raise InputError(f"the arrays of a divisible batch need the same number of rows, got shapes {shapes}")
    return shapes[0][0]


def _finite(losses: NDArray[np.float32], before: int) -> NDArray[np.float32]:
    if len(bad := np.flatnonzero(~np.isfinite(losses))):
        raise InputError(
            f"the loss is {losses[bad[0]]} at step {before + bad[0] + 1}: check the data and the rate"
        )
    return losses
