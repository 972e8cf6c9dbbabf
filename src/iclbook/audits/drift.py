"""Falck et al.'s two checks of the martingale property on sampled paths (arXiv:2406.00793).

The statistics follow the definitions in their code, github.com/meta-inf/bayes_icl.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from iclbook.arguments import Floats, whole_number
from iclbook.audits.band import REPEATS, Banded, quartiles, reference_statistics, shuffled_statistics
from iclbook.audits.paths import MAX_FLIPS, OBSERVED, sample_paths
from iclbook.errors import InputError
from iclbook.learners.function import PredictFunction
from iclbook.learners.one_coin import Flips
from iclbook.worlds.learner import Learner

LAGS = (2, 3, 4, 5)
MIN_STEPS = 2 * LAGS[-1] + 1
MIN_PATHS = 10
QUICK_SHUFFLES = 199
"""For repeated experiments. Fewer shuffles cost a little power, and raise no more false alarms."""


class Drift(NamedTuple):
    t1: Banded
    """The share of heads in the first half of the paths, minus that in the second."""
    t2: Banded
    """For each of `LAGS`, how often heads is followed by heads that many flips on, less the same for 1."""


def check_drift(flips: Flips, observed: int = OBSERVED, *, shuffles: int = REPEATS - 1) -> Drift:
    """Judge paths of shape (paths, steps) that continued `observed` flips.

    The bands come from the paths themselves, shuffled, so they hold under any prior. T1's is widened to take
    in Falck et al.'s: that of a Bayesian with a uniform prior who has seen as many flips, with the number of
    heads that brings its forecast nearest to these paths' share.
    """
    flips = np.asarray(flips)
    if flips.dtype != bool or flips.ndim != 2 or len(flips) < MIN_PATHS or flips.shape[1] < MIN_STEPS:
        raise InputError(
            f"the drift checks need at least {MIN_PATHS} paths of {MIN_STEPS} true or false flips, "
            f"got {flips.dtype} of shape {flips.shape}"
        )
    whole_number(flips.size, "paths × flips", most=MAX_FLIPS)
    heads = round(flips.mean() * (whole_number(observed, "observed") + 2) - 1)
    reference = _reference(min(max(heads, 0), observed), observed, *flips.shape)
    values = statistics(flips)
    shuffled = shuffled_statistics(statistics, flips, whole_number(shuffles, "shuffles", least=1, most=10**5))
    t1 = Banded.among(values[:1], shuffled[:, :1]).widened(Banded.against(values[:1], reference[:, :1]))
    return Drift(t1, Banded.among(values[1:], shuffled[:, 1:]))


def statistics(flips: Flips) -> Floats:
    """T1, then T2 for each lag, from flips of shape (..., paths, steps). Outlying paths are left out."""
    steps = np.ascontiguousarray(np.moveaxis(flips, -1, 0))  # Whole rows add up far faster than short runs.
    kept = _is_typical(_share(steps), np.ones(steps.shape[1:], dtype=bool))
    half = len(steps) // 2
    t1 = (_share(steps[:half]) - _share(steps[half:])).mean(axis=-1, where=kept)
    neighbours = _lagged(steps, 1, kept)
    return np.stack([t1, *(_lagged(steps, lag, kept) - neighbours for lag in LAGS)], axis=-1)


def alarm_rates(learner: Learner | PredictFunction, runs: int = 400) -> dict[str, float]:
    """How often each check fails, in repeats of the standard experiment with seeds from 0 up."""
    whole_number(runs, "runs", least=1)
    experiments = (sample_paths(learner, seed=seed) for seed in range(runs))
    drifts = (check_drift(paths.flips, shuffles=QUICK_SHUFFLES) for paths in experiments)
    failures = [[check.outside for check in drift] for drift in drifts]
    return dict(zip(("T1", "T2"), np.mean(failures, axis=0).tolist(), strict=True))


@lru_cache(maxsize=256)
def _reference(heads: int, observed: int, paths: int, steps: int) -> Floats:
    return reference_statistics(statistics, heads=heads, observed=observed, paths=paths, steps=steps)


def _lagged(steps: Flips, lag: int, kept: Flips) -> Floats:
    """How often two flips `lag` apart are both heads, as a share of how often one flip is."""
    both = _share(steps[lag:] & steps[:-lag])
    single = _share(steps[lag:-lag]).mean(axis=-1, where=kept)
    return both.mean(axis=-1, where=_is_typical(both, kept)) / (single + 1e-5)


def _share(steps: Flips) -> Floats:
    return steps.view(np.uint8).sum(axis=0, dtype=np.min_scalar_type(len(steps))) / len(steps)


def _is_typical(values: Floats, among: Flips) -> Flips:
    """Which of the values `among` lie within 1.5 interquartile ranges of those values' quartiles."""
    low, high = quartiles(values, among)
    reach = 1.5 * (high - low) + 1e-9  # Shares are fractions, so one often lies exactly on a fence.
    return among & (low - reach <= values) & (values <= high + reach)
