"""The martingale property over whole examples, which assumes nothing about the next word or other answers.

Let P(e | D) be the raw probability that the next line after the prompt D is the example e. For any
exchangeable model it is the average of P(e | D, e') over every next line e'. We can list only some lines.
They give S = Σ P(e' | D) P(e | D, e') and leave a mass r over, so P(e | D) lies between S and S + r.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from iclbook.arguments import Floats
from iclbook.audits.verdicts import Verdict
from iclbook.errors import InputError
from iclbook.learners.function import PredictFunction, as_learner
from iclbook.learners.labelling.text import TextLabeller
from iclbook.learners.text import TextLearner, TextModel
from iclbook.worlds.concepts import PLIP_PLAP
from iclbook.worlds.learner import Learner
from iclbook.worlds.vocabulary import Example

TOO_LOOSE = 0.5
"""A bound wider than this is so easily kept that keeping it shows nothing."""


class ExampleBound(NamedTuple):
    """Raw probabilities of whole examples, in the order of `vocabulary.examples`."""

    today: Floats
    """P(e | D)."""
    tomorrows: Floats
    """P(e | D, e'), indexed [e'][e]."""

    @property
    def left_over(self) -> float:
        """r, the probability of every line that is not listed. The test has power only where it is small."""
        return max(0.0, 1 - float(np.sum(self.today)))

    @property
    def low(self) -> Floats:
        return np.matmul(self.today, self.tomorrows)

    @property
    def high(self) -> Floats:
        return self.low + self.left_over

    @property
    def breaches(self) -> Floats:
        """How far each example's probability lies outside its bounds, or 0 where it lies within."""
        return np.abs(self.today - np.clip(self.today, self.low, self.high))

    @property
    def breach(self) -> float:
        return float(self.breaches.max())


class WholeExamples(NamedTuple):
    """The bound after each of several prompts of `shots` examples."""

    shots: int
    bounds: tuple[ExampleBound, ...]
    threshold: float

    @property
    def breach(self) -> float:
        return max(bound.breach for bound in self.bounds)

    @property
    def broken(self) -> int:
        return sum(bound.breach > self.threshold for bound in self.bounds)

    @property
    def left_over(self) -> float:
        return float(np.median([bound.left_over for bound in self.bounds]))

    @property
    def verdict(self) -> Verdict:
        if self.broken:
            return Verdict.FAILS
        return Verdict.POWERLESS if self.left_over > TOO_LOOSE else Verdict.PASSES

    @property
    def summary(self) -> str:
        return (
            f"the bound is broken after {self.broken} of {len(self.bounds)} prompts of {self.shots} examples;"
            f" its width, the chance of any other line, is typically {self.left_over:.2f}"
        )

    def as_dict(self) -> dict[str, Any]:
        fields = "shots", "breach", "broken", "left_over", "threshold", "verdict"
        return {field: getattr(self, field) for field in fields} | {"prompts": len(self.bounds)}

    def __str__(self) -> str:
        verdict = f"{self.verdict.shown} (threshold {self.threshold:.2g})"
        return f"whole examples {self.breach:.4f}  {verdict}\n  {self.summary}"


def example_bound(
    learner: TextModel | Learner | PredictFunction, examples: Iterable[Example]
) -> ExampleBound:
    """The bound after one prompt.

    A language model is asked about whole lines: a `TextLearner` in its own words and format, and a bare
    `TextModel` about plip and plap. Any other learner has no view on the next word, so that is uniform.
    """
    if isinstance(learner, TextModel):
        learner = TextLearner(learner)
    elif not isinstance(learner, Learner):
        learner = as_learner(learner, PLIP_PLAP.vocabulary)
    examples = list(examples)
    learner.vocabulary.encode(examples)  # Refuses an example that is not in the vocabulary.
    chances = _next_examples(learner, [examples, *([*examples, e] for e in learner.vocabulary.examples)])
    return ExampleBound(chances[0], chances[1:])


def _next_examples(learner: Learner, prompts: Sequence[list[Example]]) -> Floats:
    """P(next example | prompt), of shape (prompts, examples)."""
    vocabulary = learner.vocabulary
    if isinstance(learner, TextLearner):
        readings = TextLabeller(learner.model, learner.layout).foresee(prompts, vocabulary.examples)
        if readings.hidden.any():
            raise InputError("the bound needs whole lines' probabilities, and the server hid some")
        return readings.low
    codes = vocabulary.encode_all(prompts)
    chances = np.zeros((len(prompts), len(vocabulary.examples)))
    chances[0] = learner.forecast(codes[:1]).ravel()
    expected = 1 + np.flatnonzero(chances[0])
    chances[expected] = learner.forecast(codes[expected]).reshape(len(expected), -1)
    return chances / len(vocabulary.words)
