"""A language model, local or served, as a labeller."""

from collections.abc import Iterator, Sequence

from iclbook.errors import InputError
from iclbook.learners.labelling.labeller import Case, Labeller
from iclbook.learners.labelling.readings import Readings
from iclbook.learners.prompt_format import Layout, Prompt, PromptFormat, require_labels
from iclbook.learners.text import TextModel
from iclbook.worlds.vocabulary import Example


class TextLabeller(Labeller):
    """A language model that reads cases in one layout: plain text by default, or a chat."""

    def __init__(self, model: TextModel, layout: Layout | None = None) -> None:
        self.model, self.layout = model, layout or PromptFormat()
        self.name, self.noisy, self.batch = model.name, model.noisy, model.batch

    def ask(self, cases: Sequence[Case], labels: Sequence[str]) -> Readings:
        return self.model.weigh(self._prompts(cases, labels), self._endings(labels))

    def ask_each(self, cases: Sequence[Case], labels: Sequence[str]) -> Iterator[tuple[int, Readings]]:
        return self.model.weigh_each(self._prompts(cases, labels), self._endings(labels))

    def foresee(self, shown: Sequence[Sequence[Example]], candidates: Sequence[Example]) -> Readings:
        """Each candidate's raw probability of being the whole next example."""
        if not isinstance(self.layout, PromptFormat):
            raise InputError("a chatbot does not predict its user's turns: whole examples need plain text")
        layout = self.layout.naming(list(dict.fromkeys(label for _, label in candidates)))
        texts = [layout.opening + layout.shown(self._quoted(examples)) for examples in shown]
        return self.model.weigh(texts, [layout.shown([example]) for example in self._quoted(candidates)])

    def require_fit(self, cases: Sequence[Case], labels: Sequence[str]) -> None:
        self.layout.require_word()
        texts = {text for examples, query in cases for text in (query, *(text for text, _ in examples))}
        for words in (labels, sorted(texts)):
            self.model.require_distinct([self.model.quote(word) for word in words])
        self.model.require_fit(self._prompts(cases, labels), self._endings(labels))

    def written(self, case: Case, labels: Sequence[str]) -> str:
        return self.model.written(self._prompts([case], labels))[0]

    def about(self) -> dict[str, str]:
        return self.model.describe() | self.layout.describe()

    def notes(self) -> list[str]:
        return self.model.notes()

    def _prompts(self, cases: Sequence[Case], labels: Sequence[str]) -> list[Prompt]:
        layout = self.layout.naming([self.model.quote(label) for label in labels])
        return [layout.prompt(self._quoted(examples), self.model.quote(query)) for examples, query in cases]

    def _endings(self, labels: Sequence[str]) -> list[str]:
        require_labels(labels)
        return [self.layout.ending(self.model.quote(label)) for label in labels]

    def _quoted(self, examples: Sequence[Example]) -> list[Example]:
        return [(self.model.quote(text), self.model.quote(label)) for text, label in examples]
