"""Empirical Bayes: choose the prior under which the whole corpus is likeliest."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import gammaln
from jaxtyping import Array, Float
from numpy.typing import ArrayLike
from scipy.optimize import Bounds, minimize
from scipy.special import logsumexp

from iclbook.arguments import Floats
from iclbook.errors import InputError
from iclbook.worlds.beta_binomial import BetaBinomial, Journal, as_counts
from iclbook.worlds.concepts import PLIP_PLAP, World, plip_plap
from iclbook.worlds.corpus import Corpus, reproducible

_EDGE = 1e-4
"""How far the search keeps from the ends of a range, where a likelihood may be zero."""

LogLikelihood = Callable[..., Float[Array, ""]]
"""Takes a guess, which is two numbers, and then the data."""


class Estimate(NamedTuple):
    value: float
    standard_error: float


class PlipPlapFit(NamedTuple):
    prior: Estimate
    slip: Estimate

    @property
    def world(self) -> World:
        """The Bayesian who takes the estimates for the truth."""
        return plip_plap(self.prior.value, self.slip.value)


class CampusFit(NamedTuple):
    mean: Estimate
    strength: Estimate

    @property
    def world(self) -> BetaBinomial:
        return BetaBinomial.with_mean(self.mean.value, self.strength.value)


def marginal_likelihood(corpus: Corpus) -> Callable[[World], float]:
    """A function that gives any world's log P(the corpus's answers | its words), concepts summed out."""
    # Order does not matter to a world, so documents with the same examples are scored once.
    kinds, copies = np.unique(np.sort(corpus.codes, axis=1), axis=0, return_counts=True)

    def log_marginal(world: World) -> float:
        if world.vocabulary != corpus.vocabulary:
            raise InputError(f"the corpus has {corpus.vocabulary}, but the world has {world.vocabulary}")
        return float(logsumexp(world.log_joint(kinds), axis=0) @ copies)

    return log_marginal


def fit_plip_plap(corpus: Corpus) -> PlipPlapFit:
    """The likeliest prior and slip. Concept 0 is taken to be the one that mostly answers plip with blue."""
    if corpus.codes.shape[1] < 2:
        raise InputError("documents of one exchange cannot tell the prior from the slip: use two or more")
    if corpus.vocabulary != PLIP_PLAP.vocabulary:
        raise InputError(f"the corpus has {corpus.vocabulary}, but the world has {PLIP_PLAP.vocabulary}")
    copies = np.bincount((corpus.words == corpus.answers).sum(axis=1), minlength=corpus.codes.shape[1] + 1)
    return PlipPlapFit(*_maximise(_two_concepts, [copies], {"prior": (0, 0.5, 1), "slip": (0, 0.25, 0.5)}))


def fit_campus(journal: Journal) -> CampusFit:
    """The Beta distribution of rates under which the journal is likeliest."""
    hits, misses = (counts.ravel() for counts in as_counts(*journal))
    entries, copies = np.unique([hits, misses], axis=1, return_counts=True)
    if entries.sum(axis=0).max(initial=0) < 2:
        raise InputError("one lunch each cannot show how much students differ: some need two or more")
    return CampusFit(*_maximise(_campus, [*entries, copies], {"mean": (0, 0.5, 1), "strength": (0, 2, 1000)}))


def _two_concepts(guess: Array, copies: Array) -> Float[Array, ""]:
    """The log marginal likelihood of a corpus in which `copies[n]` documents have n agreeing exchanges."""
    prior, slip = guess
    agreeing = jnp.arange(len(copies))
    by_0 = agreeing * jnp.log1p(-slip) + agreeing[::-1] * jnp.log(slip)
    return copies @ jnp.logaddexp(jnp.log(prior) + by_0, jnp.log1p(-prior) + by_0[::-1])


def _campus(guess: Array, hits: Array, misses: Array, copies: Array) -> Float[Array, ""]:
    """The log marginal likelihood of a journal's lunches, in the order in which they were brought."""
    mean, strength = guess
    starts = jnp.array([mean, 1 - mean, 1]) * strength
    counts = jnp.stack([hits, misses, hits + misses], axis=1)
    return copies @ (gammaln(starts[None] + counts) - gammaln(starts[None])) @ jnp.array([1, 1, -1])


@partial(jax.jit, static_argnums=0)
def _derivatives(function: LogLikelihood, guess: Floats, *data: ArrayLike) -> tuple[Array, Array, Array]:
    return *jax.value_and_grad(function)(guess, *data), jax.hessian(function)(guess, *data)


def _maximise(
    log_likelihood: LogLikelihood, data: Sequence[ArrayLike], ranges: dict[str, tuple[float, float, float]]
) -> Sequence[Estimate]:
    """The peak, with standard errors from its curvature. A range is (lowest, first guess, highest)."""

    def valley(guess: Floats) -> list[Floats]:
        """Minus the log-likelihood, with its gradient and its second derivatives."""
        with reproducible(double=True):
            return [-np.asarray(part) for part in _derivatives(log_likelihood, guess, *data)]

    low, guess, high = np.array(list(ranges.values()), dtype=float).T
    bounds, precise = Bounds(low + _EDGE, high - _EDGE), {"ftol": 1e-15, "gtol": 1e-10}
    peak = minimize(lambda point: valley(point)[:2], guess, jac=True, bounds=bounds, options=precise).x
    for name, value, room in zip(ranges, peak, np.minimum(peak - low, high - peak), strict=True):
        if room <= 3 * _EDGE * max(value, 1):
            raise InputError(
                f"the likeliest {name} for these data is at the end of its range, near {value:.3g}"
            )
    information = valley(peak)[2]
    if np.linalg.eigvalsh(information).min() <= 0:
        raise InputError(
            f"these data do not single out one {' and '.join(ranges)}: the likelihood has no peak"
        )
    errors = np.sqrt(np.diag(np.linalg.inv(information)))
    return [Estimate(float(value), float(error)) for value, error in zip(peak, errors, strict=True)]
