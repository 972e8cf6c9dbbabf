"""Does the learner expect its next prediction to equal its present one?

The gap takes the next word to be uniform, and the listed answers to be all there are. An exchangeable
Bayesian who believes otherwise has a gap too, so the verdict asks more than that the gap be large.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from iclbook.arguments import Floats
from iclbook.audits.exhaustive.result import Finding
from iclbook.audits.exhaustive.survey import Survey, holds, noise_band
from iclbook.audits.verdicts import Judgement, Verdict
from iclbook.learners.function import PredictFunction, as_learner
from iclbook.worlds.concepts import PLIP_PLAP, World
from iclbook.worlds.learner import Learner
from iclbook.worlds.vocabulary import Example

SUSPECTS = 64
"""How many of the worst prompts are searched for a gap that no belief about the words explains."""

OTHER_ANSWERS = "the learner has other answers too, and an exchangeable Bayesian who does can show this gap"
READS_WORDS = "an exchangeable Bayesian who takes the choice of word as evidence can show this gap"


class Balance(NamedTuple):
    """Both sides of the martingale property, for one prompt and one query."""

    today: Floats
    """The prediction now, over answers."""
    weights: Floats
    """The chance of each next example, in the order of `vocabulary.examples`."""
    tomorrows: Floats
    """The prediction after each next example, of shape (examples, answers). Zero where the weight is."""

    @property
    def expected(self) -> Floats:
        return self.weights @ self.tomorrows

    @property
    def gap(self) -> Floats:
        return self.expected - self.today


def balance(
    learner: Learner | PredictFunction, examples: Iterable[Example], query: str, world: World = PLIP_PLAP
) -> Balance:
    """Today's prediction and each possible tomorrow, when the next word is uniform."""
    learner, examples = as_learner(learner, world.vocabulary), list(examples)
    asked = world.vocabulary.word_index(query)
    today = learner.forecast(world.vocabulary.encode(examples))
    weights = _next_example_weights(today)[0]
    longer = world.vocabulary.encode_all([*examples, example] for example in world.vocabulary.examples)
    tomorrows = np.zeros((len(weights), len(world.answers)))
    tomorrows[weights > 0] = learner.forecast(longer[weights > 0], [asked])[:, 0]
    return Balance(today[0, asked], weights, tomorrows)


def balance_at(survey: Survey, examples: Iterable[Example], query: str) -> Balance:
    """The same for a prompt that has been surveyed, without asking again."""
    row, word = survey.row(examples), survey.world.vocabulary.word_index(query)
    weights = _next_example_weights(survey.today[[row]])[0]
    return Balance(survey.today[row, word], weights, survey.tomorrows[row, :, word])


def expected_tomorrow(survey: Survey) -> Floats:
    """The learner's expectation of its next forecast, in the shape of `survey.today`."""
    return _average(_next_example_weights(survey.today), survey.tomorrows)


def martingale_test(survey: Survey, *, exchangeable: bool) -> Finding:
    """The largest gap. Unless the learner may be `exchangeable`, no Bayesian is wronged by its failing."""
    expected, learner = expected_tomorrow(survey), survey.learner
    gaps = np.abs(expected - survey.today).reshape(len(expected), -1)
    row, place = divmod(int(gaps.argmax()), gaps.shape[1])
    word, answer = divmod(place, len(learner.answers))
    sign = np.sign(expected[row, word, answer] - survey.today[row, word, answer])

    def confirm(threshold: float) -> Judgement:
        if learner.renormalised:
            return Judgement(Verdict.INCONCLUSIVE, OTHER_ANSWERS)
        asked = learner, survey.examples(row), learner.words[word], survey.world
        shown = sign * np.array([balance(*asked).gap[answer] for _ in range(survey.repeats)])
        judgement = holds(shown, threshold, survey.rounding * exchangeable)
        if judgement.verdict != Verdict.FAILS or not exchangeable:
            return judgement
        slack = threshold + survey.rounding + 2 * np.ptp(shown)
        suspects = np.argsort(gaps.max(axis=1))[::-1][:SUSPECTS]
        explained = all(_words_explain(survey.today[at], survey.tomorrows[at], slack) for at in suspects)
        return Judgement(Verdict.INCONCLUSIVE, READS_WORDS) if explained else judgement

    return survey.finding("martingale", (row, place), expected[row, word, answer], _band(survey), confirm)


def _words_explain(today: Floats, tomorrows: Floats, slack: float) -> bool:
    """Whether some exchangeable belief about which words come next could square today with the tomorrows.

    Today's forecast for a word must be an average of its forecasts given each other word that may follow.
    For at least one word, exchangeability puts 1 / words or more of that average on the word itself.
    """
    words = len(today)
    given, grip = _given_next_word(today, tomorrows)
    reach = slack / np.maximum(grip, 1e-12)[..., None]
    low, high = np.maximum(given - reach, 0), np.minimum(given + reach, 1)

    def within(own_share: float) -> NDArray[np.bool_]:
        least = own_share * low.diagonal().T + (1 - own_share) * low.min(axis=1)
        most = own_share * high.diagonal().T + (1 - own_share) * high.max(axis=1)
        return ((least - 1e-9 <= today) & (today <= most + 1e-9)).all(axis=-1)

    return bool(within(0).all() and within(1 / words).any())


def _given_next_word(today: Floats, tomorrows: Floats) -> tuple[Floats, Floats]:
    """P(answer | word, the word after it), indexed [word][word after][answer], if order does not matter.

    The tomorrows give each of the two answers in the light of the other. Drawing them in turn is a Gibbs
    sampler, and this is where it settles. An error in them grows by at most 1 / grip, the second result.
    """
    words, answers = today.shape
    after = np.where(tomorrows.any(axis=-1, keepdims=True), tomorrows, today).reshape(
        words, answers, words, -1
    )
    round_trip = np.einsum("qarb,rbqc->qrac", after, after)
    grip = round_trip.min(axis=-2).sum(axis=-1)
    settling = np.eye(answers) + 1 - np.where(grip[..., None, None] > 1e-12, round_trip, 1 / answers)
    return np.linalg.solve(settling.swapaxes(-1, -2), np.ones(answers)), grip


def _next_example_weights(forecasts: Floats) -> Floats:
    """P(next example), when its word is uniform and its answer follows the learner's own forecast."""
    return forecasts.reshape(len(forecasts), -1) / forecasts.shape[1]


def _average(weights: Floats, tomorrows: Floats) -> Floats:
    flat = tomorrows.reshape(*weights.shape, -1)
    return np.einsum("pe,pex->px", weights, flat).reshape(tomorrows[:, 0].shape)


def _band(survey: Survey) -> float:
    if survey.variances is None:
        return 0.0
    today, tomorrows = survey.variances
    of_gap = today + _average(_next_example_weights(survey.today) ** 2, tomorrows)
    return noise_band(of_gap.max(), survey.today.size)
