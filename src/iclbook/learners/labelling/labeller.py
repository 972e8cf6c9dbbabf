"""The one way in which an audit asks a learner about texts."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from iclbook.learners.labelling.readings import Readings
from iclbook.worlds.vocabulary import Example


class Case(NamedTuple):
    """Pairs of text and label, in the order shown, and the text to label."""

    examples: tuple[Example, ...]
    query: str


class Labeller(ABC):
    """Gives each label a probability, for any texts and any labels. Subclasses write `ask`."""

    name: str

    noisy: bool = False
    """Whether the same case may get another reply when asked again."""

    batch: int = 256
    """How many cases to ask at once. Those with the same examples should be in the same batch."""

    @abstractmethod
    def ask(self, cases: Sequence[Case], labels: Sequence[str]) -> Readings:
        """Each label's raw probability. Nothing is remembered, so a repeated case is measured again."""

    def ask_each(self, cases: Sequence[Case], labels: Sequence[str]) -> Iterator[tuple[int, Readings]]:
        """Each case's row and readings, as soon as they are known, so that an interruption loses none."""
        return self.ask(cases, labels).rows()

    def require_fit(self, cases: Sequence[Case], labels: Sequence[str]) -> None:  # noqa: B027
        """Refuse, without asking anything, cases that `ask` is sure to refuse."""

    def written(self, case: Case, labels: Sequence[str]) -> str:
        """The case as the learner reads it."""
        return "".join(f"{text} -> {label}\n" for text, label in case.examples) + f"{case.query} ->"

    def about(self) -> dict[str, str]:
        """Whatever decides the replies, for a report or a resumed run. It never holds a secret."""
        return {"learner": self.name}

    def notes(self) -> list[str]:
        """What a reader of the replies so far should know about how they were got."""
        return []
