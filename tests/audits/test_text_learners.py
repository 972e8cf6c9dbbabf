"""Prompts as text, and recordings, with a rule of thumb standing in for a language model."""

import numpy as np
import pytest

from iclbook import PLIP_PLAP, audit
from iclbook.audits.paths import sample_paths
from iclbook.audits.studies import game, reviews, sentiment
from iclbook.errors import InputError
from iclbook.learners.one_coin import COIN, CoinCounter
from iclbook.learners.prompt_format import COIN_FORMAT, PromptFormat
from iclbook.learners.recorded import Recorder, Recording, recorded
from iclbook.learners.text import TextLearner, TextModel
from iclbook.worlds.vocabulary import Vocabulary

ABOUT = {"model": "someone/counter", "revision": "a"}


class Counter(TextModel):
    """Gives each ending a hundredth for every time that it has occurred, and one more."""

    name = "counter"

    def __init__(self):
        self.asked = []

    def score(self, texts, endings):
        self.asked += texts
        return np.log([[(text.count(ending) + 1) / 100 for ending in endings] for text in texts])

    def likeliest(self, text):
        return text[-1], 0.5


def test_the_space_before_an_answer_goes_with_the_answer():
    layout = PromptFormat()
    assert layout.text([("plip", "blue"), ("plap", "red")], "plip") == "plip -> blue\nplap -> red\nplip ->"
    assert layout.ending("blue") == " blue"


def test_a_format_with_an_opening_and_text_after_the_answer():
    layout = PromptFormat('{"{word}": "{answer}"}', ", ", "[")
    assert layout.text([("{answer}", "b")], "c") == '[{"{answer}": "b"}, {"c": "'
    assert layout.text([], "c") + layout.ending("b") + layout.bridge("c") == layout.text([("c", "b")], "c")


@pytest.mark.parametrize("line", ["{word}", "{answer} {word}", "{word} {answer} {answer}", "{answer}"])
def test_a_format_that_cannot_ask_the_question_is_refused(line):
    with pytest.raises(InputError, match="the format"):
        TextLearner(Counter(), layout=PromptFormat(line))


def test_answers_are_renormalised_and_their_mass_is_reported():
    model, prompt = Counter(), [("plip", "blue"), ("plap", "blue")]
    learner = TextLearner(model)
    np.testing.assert_allclose(learner.predictive(prompt, "plip"), [0.75, 0.25])
    assert learner.answer_mass(prompt, "plip") == pytest.approx(0.04)
    assert len(model.asked) == 1


def test_a_text_model_draws_the_paths_of_the_rule_that_it_follows():
    ours = sample_paths(TextLearner(Counter(), COIN, COIN_FORMAT), paths=5)
    np.testing.assert_allclose(ours.chances, sample_paths(CoinCounter(), paths=5).chances)


def test_too_many_questions_are_refused_before_any_is_asked():
    with pytest.raises(InputError, match="at most 200,000 questions"):
        audit(TextLearner(model := Counter()), depth=8)
    assert not model.asked


def test_a_blank_answer_is_refused():
    with pytest.raises(InputError, match="blank"):
        TextLearner(Counter(), Vocabulary(("a",), (" ", "b")))


def test_a_recording_replays_what_the_model_said(tmp_path):
    def measure(model):
        paths = sample_paths(TextLearner(model, COIN, COIN_FORMAT), paths=4, orders=1)
        return [*model.score(["a a", "b", "a a"], ["a", "b"]).flat, *paths.flips.flat, *paths.chances.flat]

    measure(Recorder("counter", ABOUT, Counter(), path := tmp_path / "r.xz"))
    np.testing.assert_allclose(measure(Recording.read(path)), measure(Counter()), atol=5.1e-6)


def test_recording_resumes_and_finally_drops_what_was_not_asked(tmp_path):
    Recorder("counter", ABOUT, Counter(), path := tmp_path / "r.xz").score(["old", "kept"], ["a"])
    recorder = Recorder("counter", ABOUT, model := Counter(), path)
    recorder.score(["kept", "new"], ["a"])
    assert model.asked == ["new"]
    assert Recording.read(path).score(["old", "kept", "new"], ["a"]).shape == (3, 1)
    recorder.finish()
    with pytest.raises(InputError, match=r"no reply to 'old'.*someone/counter"):
        Recording.read(path).score(["old"], ["a"])


def test_another_revision_or_another_take_is_measured_again(tmp_path):
    Recorder("counter", ABOUT, Counter(), path := tmp_path / "r.xz").score(["x"], ["a"])
    recorder = Recorder("counter", ABOUT | {"revision": "b"}, model := Counter(), path)
    recorder.score(["x"], ["a"])
    recorder.take("later").score(["x"], ["a"])
    assert model.asked == ["x", "x"]


def test_a_damaged_or_unknown_recording_is_named(tmp_path):
    (path := tmp_path / "r.xz").write_bytes(b"cut short")
    with pytest.raises(InputError, match="not a recording"):
        Recording.read(path)
    with pytest.raises(InputError, match="expected one of distilgpt2"):
        recorded("gpt5")


def test_the_learning_curve_of_exact_bayes_reaches_the_ceiling():
    curve = game.learning_curve(PLIP_PLAP)
    assert set(curve[0].round(2)) == {0.66, 0.34}
    np.testing.assert_allclose(curve[-1], 0.9)


def test_no_test_review_is_also_an_example():
    everything = reviews.POSITIVE + reviews.NEGATIVE + sentiment.TESTS
    assert len(set(everything)) == len(everything)


@pytest.mark.parametrize(
    ("condition", "good", "bad"),
    [("correct", "positive", "negative"), ("flipped", "negative", "positive"), ("invented", "plip", "plap")],
)
def test_each_condition_labels_reviews_as_it_says(condition, good, bad):
    text = sentiment.opening(condition, 0, shots=32)
    assert all(f"Review: {review}\nSentiment: {good}\n\n" in text for review in reviews.POSITIVE)
    assert all(f"Review: {review}\nSentiment: {bad}\n\n" in text for review in reviews.NEGATIVE)


def test_random_labels_are_balanced_and_right_about_half_the_time():
    texts = [sentiment.opening("random", draw, shots=32) for draw in range(100)]
    right = [f"{review}\nSentiment: positive" in text for text in texts for review in reviews.POSITIVE]
    assert {text.count("Sentiment: positive") for text in texts} == {16}
    assert np.mean(right) == pytest.approx(0.5, abs=0.03)


def test_calibration_removes_a_constant_bias():
    fair = np.linspace(0.2, 0.8, 24)[None, ::-1]
    biased = sentiment.Verdicts(9 * fair / (9 * fair + 1 - fair), np.array([[0.9]]), np.ones_like(fair))
    assert biased.accuracy.mean() == 0.5
    assert biased.calibrated().accuracy.mean() == 1
    np.testing.assert_allclose(biased.calibrated().tests, fair)
