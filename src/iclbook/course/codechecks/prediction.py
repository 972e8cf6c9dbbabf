"""Cases for the posterior and for the smoothed count table."""

from collections.abc import Iterator
from random import Random

import numpy as np

from iclbook.course.codechecks.trials import Case, random_prompt, returns
from iclbook.worlds.concepts import PLIP_PLAP, World
from iclbook.worlds.vocabulary import Example

LONG_PROMPT = 10_000

Document = list[Example]

_OTHER = {"plip": "plap", "plap": "plip", "blue": "red", "red": "blue"}


def posterior_cases(random: Random) -> Iterator[Case]:
    yield _posterior("No examples", PLIP_PLAP, [])
    yield _posterior("One example", PLIP_PLAP, random_prompt(random, 1))
    yield _posterior("Three examples", PLIP_PLAP, random_prompt(random, 3))
    for concepts, words, answers in ((3, 2, 4), (4, 3, 2)):
        world = _random_world(random, concepts, words, answers)
        yield _posterior(f"A world of {concepts} concepts", world, random_prompt(random, 4, world))
    certain = World([0.2, 0.3, 0.5], [[[1.0, 0.0]], [[0.5, 0.5]], [[0.0, 1.0]]], ["u"], ["a", "b"])
    yield _posterior("A likelihood of zero", certain, [("u", "a")] * random.randint(1, 4))
    # Never the prompt that the exercise goes on to ask about.
    agree = LONG_PROMPT // 2 - random.randint(1, 2)
    prompt = [("plip", "blue")] * agree + [("plap", "blue")] * (LONG_PROMPT - agree)
    yield _posterior(f"{LONG_PROMPT:,} examples", PLIP_PLAP, prompt)


def _posterior(name: str, world: World, prompt: list[Example]) -> Case:
    pairs = [(world.words.index(word), world.answers.index(answer)) for word, answer in prompt]
    tables = {"prior": world.prior.round(12), "likelihood": world.likelihood.round(12)}
    return returns(name, world.posterior(prompt), **tables, examples=pairs)


def _random_world(random: Random, concepts: int, words: int, answers: int) -> World:
    def twentieths(count: int) -> np.ndarray:
        return np.diff([0, *sorted(random.sample(range(1, 20), count - 1)), 20]) / 20

    likelihood = [[twentieths(answers) for _ in range(words)] for _ in range(concepts)]
    return World(twentieths(concepts), likelihood, [*"uvwx"[:words]], [*"abcd"[:answers]])


def smoothing_cases(random: Random) -> Iterator[Case]:
    """Each corpus is a few documents that count, and a few that only look as if they did."""
    query = random.choice(PLIP_PLAP.words)
    a, b, c = random.sample(PLIP_PLAP.vocabulary.examples, 3)
    blue, red, elsewhere = (query, "blue"), (query, "red"), (_OTHER[query], "red")

    def case(
        name: str, examples: Document, tally: tuple[int, int], alpha: float, *decoys: Document, tail: int = 0
    ) -> Case:
        following = [blue] * tally[0] + [red] * tally[1]
        documents = [*([*examples, example, *[red] * tail] for example in following), *decoys]
        random.shuffle(documents)
        expected = [(count + alpha) / (sum(tally) + 2 * alpha) for count in tally]
        return returns(name, expected, documents=documents, examples=examples, query=query, alpha=alpha)

    yield case("One document, no smoothing", [], (1, 0), 0)
    yield case("One document, smoothed", [], (0, 1), random.randint(1, 4))
    yield case("A document with the other word next", [], (2, 1), 0, [elsewhere])
    yield case("One example", [a], (random.randint(2, 3), 1), 1, [b, red], [a, elsewhere])
    yield case("The same word with the other colour", [a], (1, 0), 2, [(a[0], _OTHER[a[1]]), red])
    yield case("The examples, but not at the opening", [a], (1, 0), 1, [b, a, red], [a, elsewhere, red])
    yield case("The examples in another order", [a, b], (0, random.randint(1, 2)), 0.5, [b, a, blue])
    yield case("Half of the examples", [a, b], (1, 0), random.randint(1, 9) / 4, [a, c, red], [c, b, red])
    yield case("Documents that go on", [c], (random.randint(2, 3), 1), 1, tail=1)
    yield case("A query that was never seen", [b], (0, 0), 1, [b, elsewhere])
