"""The task audit's measures against independent answers, and its verdicts on Bayesians and on faults."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from iclbook import PLIP_PLAP
from iclbook.audits.task import audit_task
from iclbook.errors import InputError
from iclbook.learners.labelling.labeller import Labeller
from iclbook.learners.labelling.readings import Readings

LABELS = ("a", "b", "c")
ROWS = [(f"{LABELS[(n + (n % 7 == 0)) % 3]} {n}", LABELS[n % 3]) for n in range(60)]


def run(learner, shots=6, **settings):
    return audit_task(learner, ROWS, shots, **{"sets": 5, "queries": 12, "progress": False} | settings)


def counter(prior=1.0, fade=1.0, weight=1, mass=1.0):
    """Counts the labels of the examples that open with the query's word: by default, Bayes' rule."""

    def predict(examples, query):
        counts = dict.fromkeys(LABELS, prior) | {"a": 2 * prior}
        for age, (text, label) in enumerate(reversed(examples)):
            counts[label] += weight * fade**age * (text[0] == query[0])
        return {label: mass * count / sum(counts.values()) for label, count in counts.items()}

    return predict


def passed_through(predict, change):
    return lambda *asked: dict(zip(LABELS, change(np.array([*predict(*asked).values()])), strict=True))


def jitter(size):
    random = np.random.default_rng(0)
    return lambda chances: random.dirichlet(chances / size**2)


def test_each_measure_is_what_loops_give():
    predict = counter(0.3, fade=0.5, mass=0.8)
    found = run(predict, orders=4)
    [row], plan = found.by_shots, found.plan
    truths = [LABELS.index(label) for _, label in plan.queries]

    def ask(examples, query):
        return np.array([*predict(list(examples), query).values()]) / 0.8

    def gap(draw, query):
        shown, text = draw.orders[0], draw.next_text
        expected = ask(shown, text) @ [ask([*shown, (text, label)], query) for label in LABELS]
        return np.abs(expected - ask(shown, query)).sum() / 2

    said = np.array([[[ask(order, q) for q, _ in plan.queries] for order in d.orders] for d in plan.draws[6]])
    pairs = [(said[:, i], said[:, j]) for i, j in combinations(range(4), 2)]
    areas = [
        stats.mannwhitneyu(said[..., side, n], said[..., ~side, n], axis=-1).statistic / (4 * 8)
        for n, side in enumerate(np.equal.outer(range(3), truths))
    ]
    right, averaged = said[:, :, range(12), truths], said.mean(axis=1)
    expected = {
        "accuracy": (said.argmax(axis=-1) == truths).mean(),
        "log_loss": -np.log(right).mean(),
        "auc": np.mean(areas),
        "answer_mass": 0.8,
        "order_effect": np.mean([np.abs(p - q).sum(axis=-1) / 2 for p, q in pairs]),
        "label_changes": np.mean([p.argmax(axis=-1) != q.argmax(axis=-1) for p, q in pairs]),
        "martingale_gap": np.mean([gap(d, q) for d in plan.draws[6] for q, _ in plan.queries[:8]]),
        "averaging_accuracy_gain": (averaged.argmax(axis=-1) == truths).mean() - row.accuracy.mean,
        "averaging_log_loss_gain": np.log(right.mean(axis=1)).mean() - np.log(right).mean(),
    }
    assert {name: found.mean for name, found in row.estimates.items()} == pytest.approx(expected)
    assert all(low <= mean <= high for mean, low, high in row.estimates.values())
    _, first, second = row.worst
    assert row.worst.distance == pytest.approx(max(np.abs(p - q).sum(axis=-1).max() / 2 for p, q in pairs))
    assert Counter(first.case.examples) == Counter(second.case.examples)
    assert [*second.prediction.values()] == pytest.approx(ask(*second.case))


def tipped(examples, query):
    """Exactly on a boundary of rounding, but for an error in the last bits that depends on the order."""
    error = 1e-15 * (1 if examples[0] < examples[-1] else -1) if examples else 0
    return {"a": round(0.125 + error, 2), "b": round(0.375 - error, 2), "c": 0.5}


BAYESIANS = {
    "flat prior": counter(),
    "sharp prior": counter(0.01),
    "other answers": counter(mass=0.3),
    "reads the texts": "naive-bayes",
    "rounded": passed_through(counter(), lambda chances: chances.round(2)),
    "rounded both ways": tipped,
    "single precision": passed_through(counter(), np.float32),
    "noisy": passed_through(counter(), jitter(0.05)),
}


@pytest.mark.parametrize("learner", BAYESIANS.values(), ids=BAYESIANS)
def test_no_exchangeable_bayesian_is_accused(learner):
    found = run(learner, [0, 6])
    assert {row.order.verdict for row in found.by_shots} <= {"cannot be tested", "passes", "inconclusive"}
    assert {row.martingale.verdict for row in found.by_shots} <= {"passes", "inconclusive"}
    assert "could be an exchangeable Bayesian" in found.answer
    assert "worst pair" not in str(found)


def test_a_gap_that_only_rounding_excuses_is_no_pass():
    [row] = run(tipped).by_shots
    assert row.order_effect.mean > 1e-3
    assert row.order.verdict == "inconclusive"
    assert "rounding" in row.order.caveat


def test_a_forgiven_order_effect_is_not_called_none():
    found = run(counter(fade=0.5), threshold=0.5)
    assert found.by_shots[0].order_effect.mean > 0.01
    assert "its order effect is within the threshold of 0.5;" in found.answer


def test_noise_is_taken_off_even_where_there_is_nothing_to_reorder():
    for row in run(passed_through(counter(), jitter(0.05)), [0, 1, 6]).by_shots:
        assert row.noise.low > 0.01
        assert row.martingale_gap.low == 0


@pytest.mark.parametrize(
    "learner", ["fading", counter(fade=0.99), passed_through(counter(fade=0.3), jitter(0.05))]
)
def test_order_is_caught_however_slight_and_through_noise(learner):
    found = run(learner, sets=10)
    assert found.by_shots[0].order.verdict == "fails"
    assert "is not an exchangeable Bayesian" in found.answer


def test_an_uneven_effect_far_above_the_noise_is_caught_in_a_small_run():
    [row] = run(passed_through(counter(fade=0.3), jitter(0.001)), sets=3, orders=2, queries=6).by_shots
    assert row.order.verdict == "fails"
    assert 0 < row.order_effect.low < row.order_effect.mean / 4


def test_noise_is_reported_apart_from_order():
    [row] = run(passed_through(counter(), jitter(0.1))).by_shots
    assert row.order_effect.low == 0
    assert row.order_effect.high < row.noise.low


def test_the_martingale_gap_is_zero_on_its_assumptions_and_sees_a_lean():
    def leaning(examples, query):
        return counter()([*examples, *(example for example in examples if example[1] == "b")], query)

    assert run(counter()).by_shots[0].martingale == ("passes", "")
    [row] = run(leaning, sets=10).by_shots
    assert (row.martingale_gap.low > 0, row.martingale.verdict) == (True, "inconclusive")


@pytest.mark.parametrize(("labels", "verdict"), [(10, "passes"), (14, "inconclusive")])
def test_with_many_labels_the_martingale_gap_is_only_bounded(labels, verdict):
    def laplace(examples, query):
        counts = Counter(label for _, label in examples)
        return {n: (counts[str(n)] + 1) / (len(examples) + labels) for n in range(labels)}

    rows = [(str(n), str(n % labels)) for n in range(90)]
    [row] = audit_task(laplace, rows, 8, sets=3, progress=False).by_shots
    assert row.martingale_gap.mean < 1e-12
    assert (row.martingale.verdict, row.martingale_gap.high > 0.1) == (verdict, labels > 10)


class Secretive(Labeller):
    """An exchangeable Bayesian behind a server that hides one label, under a bound that follows the order."""

    name, noisy = "secretive", True

    def ask(self, cases, labels):
        low = np.array([[0.5, 0.3, 0] for _ in cases])
        return Readings(low, low + [[0, 0, 0.1 + 0.1 * (shown[0] < shown[-1])] for shown, _ in cases])


def test_a_hidden_label_is_neither_an_order_effect_nor_a_zero():
    [row] = (found := run(Secretive())).by_shots
    assert (row.order_effect.high, row.order.verdict, row.hidden) == (0, "inconclusive", pytest.approx(1 / 3))
    assert row.log_loss.mean < 2 < 5 < row.log_loss.high
    assert "only a bound for up to 33.3%" in str(found)


def test_labels_that_are_hidden_one_example_on_earn_no_martingale_pass():
    class Tiring(Secretive):
        def ask(self, cases, labels):
            is_shown = [[len(examples) <= 6] for examples, _ in cases]
            return Readings(np.where(is_shown, [0.3] * 3, 0), np.full((len(cases), 3), 0.3))

    [row] = run(Tiring()).by_shots
    assert (row.order.verdict, row.martingale.verdict) == ("passes", "inconclusive")
    assert row.martingale_gap.high > 0.5


def test_one_example_cannot_be_reordered_and_says_so():
    found = run(counter(fade=0.5), [0, 1])
    assert [row.order.verdict for row in found.by_shots] == ["cannot be tested"] * 2
    assert "could not be tested for order" in found.answer


def test_a_threshold_forgives_a_mean_gap_below_it():
    effect = run(counter(fade=0.5)).by_shots[0].order_effect.mean
    verdicts = [
        run(counter(fade=0.5), threshold=effect * times).by_shots[0].order.verdict for times in (0.9, 1.1)
    ]
    assert verdicts == ["fails", "passes"]


def test_pairing_sees_a_difference_that_separate_intervals_hide():
    found = run({"one": counter(), "same": counter(), "softer": counter(1.3)}, 16, sets=10, queries=None)
    one, _, softer = (learner.by_shots[0].log_loss for learner in found.learners)
    same, paired, _ = (difference.by_shots[16]["log_loss"] for difference in found.differences)
    assert same == (0, 0, 0)
    assert paired.mean == pytest.approx(softer.mean - one.mean)
    assert softer.low < one.high
    assert paired.low > 0


def test_no_question_is_asked_twice_and_no_more_than_the_cost_says(capsys):
    asked = []
    run(
        lambda examples, query: asked.append((*examples, query)) or counter()(examples, query),
        [0, 1, 2, 6],
        progress=True,
    )
    stated = capsys.readouterr().err.split("up to ")[1].split()[0]
    assert len(set(asked)) == len(asked) <= int(stated.replace(",", "")) < 1.5 * len(asked)


def test_a_worlds_learner_can_sit_a_table_of_its_words():
    found = audit_task(PLIP_PLAP, [("plip", "blue"), ("plap", "red")] * 30, 8, progress=False)
    assert found.by_shots[0].log_loss.mean == pytest.approx(-np.log(0.9), abs=1e-6)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ([0.2, 0.3, 0.5], "must return a dict"),
        ({"a": 0.5, "B": 0.5, "c": 0}, r"each of \('a', 'b', 'c'\)"),
        ({"a": 1, "b": 1, "c": 1}, "sum to more than 1"),
        ({"a": 0, "b": 0, "c": 0, "d": 1}, "0 for every label"),
        ({"a": float("nan"), "b": 0.5, "c": 0.5}, "nan"),
    ],
)
def test_a_reply_that_is_no_prediction_is_refused(reply, cause):
    with pytest.raises(InputError, match=cause):
        run(lambda examples, query: reply)
