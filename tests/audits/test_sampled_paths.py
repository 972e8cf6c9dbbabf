"""Falck et al.'s checks, against loops, closed forms and simulation."""

import numpy as np
import pytest
from scipy import stats

from iclbook import PLIP_PLAP, World
from iclbook.audits.band import Banded, quartiles, shuffled_statistics
from iclbook.audits.drift import alarm_rates, check_drift, statistics
from iclbook.audits.intervals import estimate
from iclbook.audits.paths import sample_paths
from iclbook.audits.scaling import SIZES, check_scaling, spread
from iclbook.errors import InputError
from iclbook.learners.counting import CountTable
from iclbook.learners.one_coin import CoinCounter


def laplace(examples, query):
    heads = (sum(side == "H" for _, side in examples) + 1) / (len(examples) + 2)
    return {"H": heads, "T": 1 - heads}


def without_outliers(items, size):
    low, high = np.quantile([size(item) for item in items], [0.25, 0.75])
    reach = 1.5 * (high - low) + 1e-9
    return [item for item in items if low - reach <= size(item) <= high + reach]


def statistics_by_loops(flips):
    paths = without_outliers(flips.astype(int).tolist(), np.mean)
    half = len(paths[0]) // 2

    def lagged(lag):
        products = [np.mean([path[i] * path[i + lag] for i in range(len(path) - lag)]) for path in paths]
        return np.mean(without_outliers(products, float)) / (1e-5 + np.mean([p[lag:-lag] for p in paths]))

    t1 = np.mean([path[:half] for path in paths]) - np.mean([path[half:] for path in paths])
    return [t1, *(lagged(lag) - lagged(1) for lag in (2, 3, 4, 5))]


@pytest.mark.parametrize("seed", range(10))
def test_statistics_match_loops(seed):
    random = np.random.default_rng(seed)
    biases = random.beta(1, 3, (3, random.integers(10, 40), 1))
    flips = random.random((*biases.shape[:2], random.integers(11, 300))) < biases
    np.testing.assert_allclose(statistics(flips), [statistics_by_loops(one) for one in flips], atol=1e-12)


def test_quartiles_match_numpy():
    random = np.random.default_rng(0)
    values, among = random.random((50, 23)), random.random((50, 23)) < 0.6
    expected = np.nanquantile(np.where(among, values, np.nan), [0.25, 0.75], axis=1, keepdims=True)
    np.testing.assert_allclose(quartiles(values, among), expected)


def test_a_function_and_the_batch_learner_draw_the_same_paths():
    design = {"heads": 3, "observed": 10, "steps": 12, "paths": 8}
    ours, theirs = sample_paths(CoinCounter(), **design), sample_paths(laplace, **design)
    assert (ours.flips == theirs.flips).all()
    np.testing.assert_allclose(ours.chances, theirs.chances)


def test_a_bayesians_heads_are_beta_binomial():
    heads = sample_paths(CoinCounter(), heads=2, observed=6, steps=5, paths=20_000).flips.sum(axis=1)
    expected = stats.betabinom(5, 3, 5).pmf(range(6)) * len(heads)
    assert stats.chisquare(np.bincount(heads), expected).pvalue > 0.001


@pytest.mark.parametrize(("orders", "distinct"), [(None, 12), (3, 3)])
def test_the_observed_flips_are_reshuffled(orders, distinct):
    seen = []
    sample_paths(
        lambda examples, _: seen.append(tuple(examples)) or [0.5, 0.5], steps=1, paths=12, orders=orders
    )
    assert len(set(seen)) == distinct
    assert {prompt.count(("flip", "H")) for prompt in seen} == {15}


def test_the_band_of_t1_matches_the_normal_approximation():
    t1 = check_drift(sample_paths(CoinCounter(), heads=25).flips).t1
    variance_of_a_flip = stats.beta(26, 26).expect(lambda bias: bias * (1 - bias))
    edge = 1.96 * np.sqrt(2 * variance_of_a_flip / (200 * 50))
    assert round(edge, 4) == 0.0137
    # A 2.5% quantile of 1,000 draws has a standard error of 4.3% of this edge.
    assert (*t1.low, *t1.high) == pytest.approx((-edge, edge), rel=3 * 0.043)


POSTERIORS = {
    "uniform prior": lambda random: random.beta(16, 36, 100),
    "half on a fair coin": lambda random: np.where(random.random(100) < 0.6, 0.5, random.beta(21, 31, 100)),
    "two coins": lambda random: random.choice([0.1, 0.9], 100),
    "one coin": lambda random: np.full(100, 0.3),
    "rare heads": lambda random: random.beta(1, 15, 100),
}


@pytest.mark.parametrize("biases", POSTERIORS.values(), ids=POSTERIORS)
def test_no_prior_is_accused_more_than_one_time_in_twenty(biases):
    random, runs = np.random.default_rng(0), 200
    experiments = (random.random((100, 25)) < biases(random)[:, None] for _ in range(runs))
    alarms = np.sum([[t.outside for t in check_drift(f, shuffles=199)] for f in experiments], axis=0)
    assert alarms.max() <= stats.binom(runs, 0.05).ppf(0.999)


def test_bands_from_ranks_leave_out_at_most_one_row_in_twenty():
    rows = np.random.default_rng(0).normal(size=(200, 4)).round(2)
    outside = [Banded.among(row, np.delete(rows, n, axis=0)).outside for n, row in enumerate(rows)]
    assert 0.02 < np.mean(outside) <= 0.05


def test_shuffling_keeps_the_heads_and_gives_each_place_the_same_chance():
    flips = np.arange(12) < np.array([[0], [3], [12]])
    shuffled = shuffled_statistics(lambda dealt: dealt, flips, 4000)
    assert (shuffled.sum(axis=-1) == [0, 3, 12]).all()
    assert stats.chisquare(shuffled[:, 1].sum(axis=0)).pvalue > 0.001


def test_t1_catches_a_learner_that_drifts():
    assert alarm_rates(CoinCounter(heads_weight=1.5), 20)["T1"] == 1


def test_t2_catches_a_learner_that_repeats_itself():
    def sticky(examples, query):
        return [0.6, 0.4] if examples[-1][1] == "H" else [0.4, 0.6]

    t2 = check_drift(sample_paths(sticky, heads=25).flips).t2
    assert t2.outside
    assert t2.values[-1] == pytest.approx(0.5 - 0.6, abs=0.02)


def test_several_bands_together_cover_95_in_100():
    random = np.random.default_rng(0)
    check = Banded.against(np.zeros(4), random.normal(size=(20_000, 4)))
    assert np.prod(stats.norm.cdf(check.high) - stats.norm.cdf(check.low)) == pytest.approx(0.95, abs=0.005)


@pytest.mark.parametrize(
    ("values", "passed"), [((0, 0), True), ((1, -1), True), ((0, 1.1), False), ((-2, 0), False)]
)
def test_a_check_passes_only_inside_every_band(values, passed):
    assert Banded(values, (-1, -1), (1, 1)).passed == passed
    assert Banded(values, (-1, -1), (1, 1)).outside != passed


def test_a_band_of_no_width_is_neither_passed_nor_an_alarm():
    check = Banded((0,), (0,), (0,))
    assert (check.verdict, check.passed, check.outside) == ("no test", False, False)


def test_paths_of_tails_alone_are_no_test():
    assert check_drift(np.zeros((200, 25), dtype=bool)).t2.verdict == "no test"


def test_a_bayesians_spread_shrinks_as_the_square_root():
    spreads, exponent = check_scaling(CoinCounter())
    for size, low, high in zip(SIZES, spreads.low, spreads.high, strict=True):
        deviation = stats.betabinom(size // 2, size // 2 + 1, size // 2 + 1).std() / (size // 2)
        assert low < 1.349 * deviation < high
    assert exponent.low[0] < -0.5 < exponent.high[0] < -0.2


def test_a_spread_that_does_not_shrink_is_caught():
    def forgetful(examples, query):
        return laplace(examples[-1:] * 30, query)

    spreads, exponent = check_scaling(forgetful)
    assert spreads.outside
    assert exponent.outside


def test_a_learner_that_never_doubts_has_no_exponent():
    assert check_scaling(lambda examples, query: [1, 0]).exponent is None


def test_differences_between_orders_add_no_spread():
    assert spread(np.repeat([True, False, True, False, True], 8)[:, None].repeat(10, axis=1)) == 0


@pytest.mark.parametrize(
    ("design", "cause"),
    [
        ({"heads": 51}, "heads can be at most 50"),
        ({"steps": 0}, "steps must be"),
        ({"paths": 10**9}, "at most 1,000,000"),
        ({"orders": 7}, "shared equally"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_a_bad_design_is_refused(design, cause):
    with pytest.raises(InputError, match=cause):
        sample_paths(CoinCounter(), **design)


def test_learners_and_paths_that_do_not_fit_are_refused():
    with pytest.raises(InputError, match="two sides"):
        sample_paths(World([1], [[[0.2, 0.3, 0.5]]], ["w"], ["a", "b", "c"]))
    with pytest.raises(InputError, match="149 examples, but this learner holds 3"):
        sample_paths(CountTable(PLIP_PLAP.sample(10, 4)))
    with pytest.raises(InputError, match="at least 10 paths of 11"):
        check_drift(np.zeros((200, 10), dtype=bool))


def test_an_interval_matches_the_standard_error():
    values = np.random.default_rng(0).normal(size=400)
    mean, low, high = estimate(values)
    assert mean == values.mean()
    assert high - low == pytest.approx(2 * 1.96 * stats.sem(values), rel=0.1)


def test_repeating_the_same_items_under_more_prompts_does_not_narrow_an_interval():
    values = np.random.default_rng(0).normal(size=30)
    once, repeated = estimate(values), estimate(np.tile(values, (50, 1)))
    assert repeated.high - repeated.low == pytest.approx(once.high - once.low, rel=0.1)
