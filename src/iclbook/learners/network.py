"""A small causal transformer: the one network behind every experiment."""

import hashlib
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float
from numpy.typing import NDArray

from iclbook.arguments import MAX_NUMBERS, whole_number
from iclbook.errors import InputError
from iclbook.worlds.corpus import reproducible

Stream = Float[Array, "width tokens"]
"""A column for each position of each document. A CPU sums down columns far faster than along short rows."""
Shares = Float[Array, "heads documents positions positions"]
Items = Float[Array, "documents items size"]

REACH = 8
"""Attention tells apart distances below this many positions. Anything farther back looks equally far."""

MAX_ITEMS = 1023
"""The longest sequence that `Network.read` takes."""

_POSITIONS_AT_ONCE = 4096
_WORTH_COMPILING = 2**20
"""Running this many positions takes about as long as compiling for a new shape."""
_SHORT_ROW = 12
"""Rows up to this long are quicker to sum after they are turned into columns."""


class Linear(eqx.Module):
    """Like Equinox's own, but drawn with NumPy: JAX takes seconds to compile a network's first draws."""

    weight: Float[Array, "inputs outputs"]
    bias: Float[Array, " outputs"]

    def __init__(self, inputs: int, outputs: int, generator: np.random.Generator, *, gain: float) -> None:
        self.weight = _single(generator.normal(0, gain / inputs**0.5, (inputs, outputs)))
        self.bias = _single(np.zeros(outputs))

    def __call__(self, columns: Float[Array, "inputs tokens"]) -> Float[Array, "outputs tokens"]:
        # The weights' gradient is quickest to work out with its longer side as its rows.
        rows = self.weight.T if len(columns) >= len(self.bias) else _as_columns(self.weight)
        return rows @ columns + self.bias[:, None]


class Attention(eqx.Module):
    """Each position averages over itself and the earlier ones, weighed by content and by distance."""

    query: Linear
    key: Linear
    value: Linear
    merge: Linear
    by_distance: Float[Array, "heads reach"]

    def __init__(self, width: int, heads: int, generator: np.random.Generator) -> None:
        self.query, self.key, self.value, self.merge = (
            Linear(width, width, generator, gain=0.5) for _ in range(4)
        )
        self.by_distance = _single(np.zeros((heads, REACH)))

    def __call__(self, stream: Stream, positions: int) -> tuple[Stream, Shares]:
        """What attention adds to the stream, and the share that each position gives to each other."""
        shape = len(self.by_distance), -1, stream.shape[1] // positions, positions
        *parts, merge = self._project(stream)
        queries, keys, values = (part.reshape(shape) for part in parts)
        distance = np.subtract.outer(np.arange(positions), np.arange(positions))
        bias = self.by_distance @ (distance.clip(0, REACH - 1).ravel() == np.arange(REACH)[:, None])
        bias = jnp.where(distance[None, None] >= 0, bias.reshape(-1, 1, positions, positions), -jnp.inf)
        shares = _softmax(jnp.einsum("hwdq,hwdk->hdqk", queries, keys) / keys.shape[1] ** 0.5 + bias)
        return merge(jnp.einsum("hdqk,hwdk->hwdq", shares, values).reshape(stream.shape)), shares

    def _project(self, stream: Stream) -> tuple[Stream, Stream, Stream, Linear]:
        """Queries, keys and values, and the map that takes their averages back to the stream.

        A single head can take the stream itself as its keys and values, if their weights are folded into the
        other two maps. That is half the arithmetic. The key's bias drops out, as softmax ignores a constant.
        """
        if len(self.by_distance) > 1:
            return self.query(stream), self.key(stream), self.value(stream), self.merge
        query = jax.tree.map(lambda part: part @ self.key.weight.T, self.query)
        folded = [
            self.value.weight @ self.merge.weight,
            self.value.bias @ self.merge.weight + self.merge.bias,
        ]
        return query(stream), stream, stream, eqx.tree_at(jax.tree.leaves, self.merge, folded)


class Layer(eqx.Module):
    """Attention, then a small network applied to each position alone. Each adds to the stream."""

    attend: Attention
    expand: Linear
    contract: Linear

    def __init__(self, width: int, heads: int, generator: np.random.Generator) -> None:
        self.attend = Attention(width, heads, generator)
        self.expand = Linear(width, 2 * width, generator, gain=1.0)
        self.contract = Linear(2 * width, width, generator, gain=0.5)

    def __call__(self, stream: Stream, positions: int) -> tuple[Stream, tuple[Stream, Shares]]:
        """The new stream, and what its attention returned."""
        attended = self.attend(_normalise(stream), positions)
        stream += attended[0]
        return stream + self.contract(jax.nn.silu(self.expand(_normalise(stream)))), attended


class Reading(NamedTuple):
    """What a network made of some documents. Position k is its state after k items."""

    activations: NDArray[np.float32]
    """Shape (documents, positions, width): what the last layer hands to the read-out."""
    scores: NDArray[np.float32]
    """Shape (documents, positions, size): logits for the next item."""


class Network(eqx.Module):
    """Reads a sequence of vectors, and scores what comes next after none of them, after one, and so on.

    Args:
        size: the length of each item's vector, and the number of scores.
        width: how many activations each position has.
        layers: how many times attention is applied.
        heads: how many separate averages each attention takes. It must divide the width.
        seed: decides the untrained weights.
    """

    embed: Linear
    layers: tuple[Layer, ...]
    read_out: Linear

    def __init__(self, size: int, *, width: int = 16, layers: int = 1, heads: int = 1, seed: int = 0) -> None:
        size = whole_number(size, "size", least=1, most=10_000)
        width = whole_number(width, "width", least=1, most=1024)
        if width % whole_number(heads, "heads", least=1):
            raise InputError(f"the number of heads must divide the width, got {heads} and {width}")
        layers = whole_number(layers, "layers", least=1, most=24)
        generator = np.random.default_rng(whole_number(seed, "seed"))
        self.embed = Linear(size + 1, width, generator, gain=0.5 * (size + 1) ** 0.5)
        self.layers = tuple(Layer(width, heads, generator) for _ in range(layers))
        self.read_out = Linear(width, size, generator, gain=0.1)

    @property
    def size(self) -> int:
        return len(self.read_out.bias)

    @property
    def weight_count(self) -> int:
        return sum(array.size for array in jax.tree.leaves(self))

    def fingerprint(self) -> str:
        """The SHA-256 hash of every weight."""
        return hashlib.sha256(b"".join(array.tobytes() for array in jax.tree.leaves(self))).hexdigest()

    def __call__(self, items: Items) -> Float[Array, "documents items+1 size"]:
        # One blank document more, since rows whose length is a large power of two compete for the cache.
        spare = int(len(items) * (items.shape[1] + 1) % 512 == 0)
        padded = jnp.pad(items, ((0, spare), (0, 0), (0, 0)))
        return _by_document(self.read_out(self._run(padded)[0]), len(padded))[: len(items)]

    def activations(self, items: Items) -> Float[Array, "documents items+1 width"]:
        return _by_document(self._run(items)[0], len(items))

    def attention(self, items: NDArray[np.generic]) -> NDArray[np.float32]:
        """Where each position looks, of shape (documents, layers, heads, positions, positions looked at)."""
        return self._in_blocks(_attend_block, items, [self._shape_of_shares(items)])[0]

    def knocked_out(self, layer: int, items: NDArray[np.generic]) -> "Network":
        """A copy in which one layer's attention always adds what it adds on average over these items."""
        layer, width = whole_number(layer, "the layer", most=len(self.layers) - 1), len(self.embed.bias)
        documents, *_, positions = self._shape_of_shares(items)
        shape = documents, positions, width
        (added,) = self._in_blocks(lambda *block: [_attend_block(*block)[1 + layer]], items, [shape])
        return eqx.tree_at(
            lambda network: jax.tree.leaves(network.layers[layer].attend.merge),
            self,
            [_single(np.zeros((width, width))), _single(added.mean(axis=(0, 1), dtype=float))],
        )

    def read(self, items: NDArray[np.generic]) -> Reading:
        """Run on an array of shape (documents, items, size)."""
        shapes = [(len(items), self._length(items) + 1, width) for width in self.read_out.weight.shape]
        return Reading(*self._in_blocks(_read_block, items, shapes))

    def _run(self, items: Items) -> tuple[Stream, list[tuple[Stream, Shares]]]:
        # Every sequence opens with a start marker, which has an input of its own.
        marked = jnp.pad(items, ((0, 0), (1, 0), (0, 1))).at[:, 0, -1].set(1)
        stream, attended = self.embed(marked.reshape(-1, self.size + 1).T), []
        for layer in self.layers:
            stream, found = layer(stream, marked.shape[1])
            attended.append(found)
        return _normalise(stream), attended

    def _in_blocks(
        self, run: Callable[..., list[Array]], items: NDArray[np.generic], shapes: Sequence[Sequence[int]]
    ) -> list[NDArray[np.float32]]:
        """Fill arrays with the first results of `run`, on padded blocks of so few shapes that few compile."""
        length, results = self._length(items), [np.empty(shape, np.float32) for shape in shapes]
        snug = max(REACH, 1 << length.bit_length())
        loose = snug if snug.bit_length() % 2 else 2 * snug  # A power of four, which more jobs share.
        positions = loose if len(items) * loose < _WORTH_COMPILING else snug
        rows = _POSITIONS_AT_ONCE // positions
        for first in range(0, len(items), rows):
            some = items[first : first + rows].astype(np.float32)
            padded = np.pad(some, ((0, rows - len(some)), (0, positions - 1 - length), (0, 0)))
            with reproducible():
                for whole, block in zip(results, run(self, padded), strict=False):
                    part = whole[first : first + rows]
                    part[:] = np.asarray(block)[tuple(map(slice, part.shape))]
        return results

    def _shape_of_shares(self, items: NDArray[np.generic]) -> tuple[int, ...]:
        heads, positions = len(self.layers[0].attend.by_distance), self._length(items) + 1
        shape = len(items), len(self.layers), heads, positions, positions
        whole_number(math.prod(shape), "the attention shares", least=1, most=MAX_NUMBERS)
        return shape

    def _length(self, items: NDArray[np.generic]) -> int:
        if items.ndim != 3 or items.shape[2] != self.size:
            raise InputError(f"items must have shape (documents, items, {self.size}), got {items.shape}")
        return whole_number(items.shape[1], "the length of a sequence", most=MAX_ITEMS)


@jax.jit
def _read_block(network: Network, items: Items) -> list[Array]:
    stream, _ = network._run(items)
    return [_by_document(stream, len(items)), _by_document(network.read_out(stream), len(items))]


@jax.jit
def _attend_block(network: Network, items: Items) -> list[Array]:
    """All the shares, and then what each layer's attention adds to the stream."""
    added, shares = zip(*network._run(items)[1], strict=True)
    return [jnp.moveaxis(jnp.stack(shares), 2, 0), *(_by_document(part, len(items)) for part in added)]


def surprise(
    scores: Float[Array, "..."], outcomes: Float[Array, "..."], choices: int
) -> Float[Array, " events"]:
    """Minus the log of the probability that each run of `choices` scores gives to its one-hot outcome."""
    scores, outcomes = (_as_columns(part.reshape(-1, choices)) for part in (scores, outcomes))
    return -(jax.nn.log_softmax(scores, axis=0) * outcomes).sum(axis=0)


def _softmax(scores: Shares) -> Shares:
    if scores.shape[-1] > _SHORT_ROW:
        return jax.nn.softmax(scores)
    shares = jax.nn.softmax(_as_columns(scores.reshape(-1, scores.shape[-1])), axis=0)
    return _as_columns(shares).reshape(scores.shape)


def _as_columns(rows: Array) -> Array:
    """A transpose that the compiler must really make."""
    return jax.lax.optimization_barrier(jax.lax.optimization_barrier(rows).T)


def _by_document(
    columns: Float[Array, "rows tokens"], documents: int
) -> Float[Array, "documents positions rows"]:
    return columns.T.reshape(documents, -1, len(columns))


def _normalise(stream: Stream) -> Stream:
    return stream * jax.lax.rsqrt(jnp.mean(stream**2, axis=0, keepdims=True) + 1e-5)


def _single(values: NDArray[np.float64]) -> Array:
    return jax.device_put(values.astype(np.float32))
