"""The learners that `iclbook audit` knows by name. Large libraries load only if one needs them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from iclbook.errors import InputError
from iclbook.learners.controls import controls
from iclbook.learners.counting import book_table
from iclbook.learners.function import FunctionLabeller, as_learner, require_function
from iclbook.learners.imported import imported, source_digest
from iclbook.learners.labelling.labeller import Labeller
from iclbook.learners.labelling.text import TextLabeller
from iclbook.learners.labelling.word_counts import word_counters
from iclbook.learners.prompt_format import Layout, PromptFormat
from iclbook.learners.text import TextLearner, TextModel
from iclbook.worlds.concepts import PLIP_PLAP, World
from iclbook.worlds.learner import Learner
from iclbook.worlds.vocabulary import Example

LOCAL, SERVED = "hf:", "api:"
OTHER_NAMES = "hf:MODEL, api:URL or module:function"


@dataclass(frozen=True)
class ModelOptions:
    """How to set up a language model. `local` and `served` hold the keyword arguments of each kind."""

    layout: Layout = field(default_factory=PromptFormat)
    local: dict[str, Any] = field(default_factory=dict)
    served: dict[str, Any] = field(default_factory=dict)


class NamedLabeller(NamedTuple):
    name: str
    labeller: Labeller
    source: str = ""
    """A digest of the reader's code, if it was imported by name."""

    @property
    def about(self) -> dict[str, str]:
        return self.labeller.about() | ({"digest of its source": self.source} if self.source else {})

    @property
    def is_identified(self) -> bool:
        """Whether `about` holds more than a name, which stays the same when the learner is changed."""
        return self.about.keys() != {"learner"}


def is_imported(name: str) -> bool:
    return ":" in name and not name.startswith((LOCAL, SERVED))


def shown_name(typed: str, own: str) -> str:
    """A server's address as typed could hold a secret, so a served model goes by its own name."""
    return own if typed.startswith(SERVED) else typed


def named_learner(name: str, world: World, options: ModelOptions | None = None) -> Learner:
    """A learner for a world."""
    options = options or ModelOptions()
    if is_imported(name):
        return as_learner(imported(name), world.vocabulary)
    if ":" in name:
        options.layout.require_fit(world.vocabulary)
        return TextLearner(_language_model(name, options, progress=True), world.vocabulary, options.layout)
    if name == "counting":
        return book_table(world)
    if name == "transformer":
        if world.vocabulary != PLIP_PLAP.vocabulary:
            raise InputError("the transformer knows only the book's own words and answers")
        from iclbook.learners.transformer import trained_transformer

        return trained_transformer()
    ready = {"bayes": world, **controls(world)}
    if name not in ready:
        raise _unknown(name, [*ready, "counting", "transformer"], "without")
    return ready[name]


def named_labeller(name: str, options: ModelOptions | None = None) -> NamedLabeller:
    """A learner for a table of texts."""
    options = options or ModelOptions()
    if is_imported(name):
        return NamedLabeller(name, _as_labeller(imported(name), name), source_digest(name))
    if ":" in name:
        options.layout.require_word()
        model = _language_model(name, options, progress=False)
        return NamedLabeller(shown_name(name, model.name), TextLabeller(model, options.layout))
    if name not in (ready := word_counters()):
        raise _unknown(name, list(ready), "with")
    return NamedLabeller(name, ready[name])


def as_named_labeller(learner: Any) -> NamedLabeller:
    """From a name, a function, a language model or a learner of any kind."""
    if isinstance(learner, str):
        return named_labeller(learner)
    labeller = _as_labeller(learner, getattr(learner, "__name__", type(learner).__name__))
    return NamedLabeller(labeller.name, labeller)


def _as_labeller(learner: Any, name: str) -> Labeller:
    if isinstance(learner, Labeller):
        return learner
    if isinstance(learner, TextModel):
        return TextLabeller(learner)
    if isinstance(learner, TextLearner):
        return TextLabeller(learner.model, learner.layout)
    if not isinstance(learner, Learner):
        return FunctionLabeller(require_function(learner), name)

    def predict(examples: list[Example], query: str) -> dict[str, float]:
        return dict(zip(learner.answers, learner(examples, query), strict=True))

    return FunctionLabeller(predict, name)


def _language_model(name: str, options: ModelOptions, *, progress: bool) -> TextModel:
    if name.startswith(SERVED):
        from iclbook.learners.served import ServedModel

        return ServedModel(name.removeprefix(SERVED), **options.served, progress=progress)
    if name == LOCAL:
        raise InputError("hf: needs a model's name or folder, such as hf:HuggingFaceTB/SmolLM2-135M")
    from iclbook.learners.huggingface import LanguageModel

    return LanguageModel(name.removeprefix(LOCAL), **options.local, progress=progress)


def _unknown(name: str, known: Sequence[str], data: str) -> InputError:
    return InputError(f"unknown learner {name!r}: {data} --data, expected {', '.join(known)}, {OTHER_NAMES}")
