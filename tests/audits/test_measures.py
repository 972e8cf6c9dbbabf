"""AUC, the order effect and the whole-example bound, against independent answers."""

import numpy as np
import pytest
from scipy import stats

from iclbook import PLIP_PLAP
from iclbook.audits.exhaustive.examination import examine
from iclbook.audits.measures import auc, order_effect, shuffles
from iclbook.audits.whole_examples import example_bound
from iclbook.errors import InputError
from iclbook.learners.controls import Tempered
from iclbook.learners.prompt_format import ChatFormat
from iclbook.learners.text import TextLearner, TextModel
from iclbook.worlds.concepts import RUNNING_PROMPT, plip_plap

LINES = [f"{word} -> {answer}\n" for word in ("plip", "plap", "plop") for answer in ("blue", "red", "green")]


class LineMixture(TextModel):
    """An exchangeable Bayesian about whole lines, with a third word and a third colour, if `weight` is 1."""

    name = "mixture"

    def __init__(self, seed, *, others=1.0, weight=1):
        shares = [others if "plop" in line or "green" in line else 1 for line in LINES]
        self.concepts, self.weight = np.random.default_rng(seed).dirichlet(shares, 3), weight

    def score(self, texts, endings):
        if not endings[0].endswith("\n"):  # Asked for an answer, and not for a line.
            return np.log(np.full((len(texts), len(endings)), 0.5))
        counts = np.array([[text.count(line) for line in LINES] for text in texts])
        beliefs = (self.concepts ** (self.weight * counts[:, None])).prod(axis=-1)
        lines = beliefs @ self.concepts / beliefs.sum(axis=1, keepdims=True)
        return np.log(lines[:, [LINES.index(ending) for ending in endings]])

    def likeliest(self, text):
        raise NotImplementedError


@pytest.mark.parametrize("seed", range(5))
def test_auc_is_the_mann_whitney_statistic(seed):
    random = np.random.default_rng(seed)
    scores, positive = random.integers(6, size=(3, 30)), np.arange(30) < 11
    expected = stats.mannwhitneyu(scores[:, positive], scores[:, ~positive], axis=1).statistic / (11 * 19)
    np.testing.assert_allclose(auc(scores, positive), expected)


def test_auc_needs_both_classes():
    with pytest.raises(InputError, match="one positive item and one negative"):
        auc([0.1, 0.2], [True, True])


def test_the_order_effect_by_hand():
    assert order_effect([[0.2, 0.8], [0.5, 0.5], [0.9, 0.1]]) == pytest.approx((0.3 + 0.7 + 0.4) / 3)
    assert order_effect([PLIP_PLAP(order, "plip") for order in shuffles(RUNNING_PROMPT)]) == 0


def test_no_exchangeable_model_of_lines_breaks_the_bound():
    for seed in range(100):
        model = LineMixture(seed, others=(0.05, 1.0)[seed % 2])
        assert example_bound(model, RUNNING_PROMPT[: seed % 4]).breach < 1e-12


def test_a_model_that_counts_lines_twice_breaks_it():
    bounds = [example_bound(LineMixture(seed, others=0.01, weight=2), []) for seed in range(20)]
    assert np.median([bound.breach for bound in bounds]) > 0.005


def test_the_verdict_over_whole_examples_says_when_it_has_no_power():
    def verdict(model):
        return examine(
            "model", TextLearner(model), PLIP_PLAP, depth=0, whole_examples=True
        ).whole_examples.verdict

    class Cycler(LineMixture):
        """Expects the line after the last, in a cycle."""

        def score(self, texts, endings):
            if not endings[0].endswith("\n"):
                return super().score(texts, endings)
            lasts = [endings.index(text.splitlines(keepends=True)[-1]) for text in texts]
            return np.log(np.eye(4)[(np.array(lasts) + 1) % 4] * 0.9 + 0.02)

    assert verdict(LineMixture(0, others=0.01)) == "passes"
    assert verdict(LineMixture(0, others=20)) == "cannot be tested"
    assert verdict(Cycler(0)) == "fails"


def test_a_chat_has_no_bound_over_whole_examples():
    with pytest.raises(InputError, match="whole examples need plain text"):
        example_bound(TextLearner(LineMixture(0), layout=ChatFormat()), [])


def test_an_exact_learner_leaves_nothing_over():
    assert example_bound(plip_plap(slip=0), RUNNING_PROMPT).breach == 0
    bound = example_bound(Tempered(PLIP_PLAP, 2), [])
    assert (bound.left_over, bound.breach) == pytest.approx((0, 8064 / 296875 / 2))
