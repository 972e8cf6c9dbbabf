"""Turning a text and its possible endings into tokens."""

import re
from collections.abc import Sequence
from copy import copy
from reprlib import repr as shorten
from typing import Any, NamedTuple

import numpy as np

from iclbook.arguments import Floats
from iclbook.errors import InputError
from iclbook.learners.text import JOINER, NO_CONTEXT, break_up

Tokens = tuple[int, ...]

Wanted = dict[Tokens, set[int]]
"""For each context, the next tokens whose probabilities are needed."""

Found = dict[Tokens, dict[int, float]]
"""For each context, the log probability of each of those tokens."""


def shared_length(sequences: Sequence[Tokens]) -> int:
    """How many tokens all the sequences open with."""
    first, last = min(sequences), max(sequences)
    return next((place for place, token in enumerate(first) if token != last[place]), len(first))


class Continuations(NamedTuple):
    """The tokens that a text keeps whatever follows it, and the rest of the tokens for each ending."""

    context: Tokens
    endings: tuple[Tokens, ...]

    def steps(self, ending: Tokens) -> list[tuple[Tokens, int]]:
        """Each token of an ending, with everything before it."""
        return [(self.context + ending[:place], token) for place, token in enumerate(ending)]

    def scores(self, found: Found) -> Floats:
        """log P(ending). Where one ending opens another, the longer one's share is not counted twice."""
        scores = {end: sum(found[before][token] for before, token in self.steps(end)) for end in self.endings}
        for short in sorted(self.endings, key=len, reverse=True):
            longer = [scores[end] for end in self.endings if end != short and end[: len(short)] == short]
            if longer:
                share = np.exp(np.logaddexp.reduce(longer) - scores[short])
                scores[short] += float(np.log(max(1 - share, np.finfo(np.float32).eps)))
        return np.array([scores[end] for end in self.endings])


class Encoder:
    """Tokenizes as the model's documents began: with one start token, if it has one, and no end token."""

    def __init__(self, tokenizer: Any, window: int | None) -> None:
        self.tokenizer, self.window = tokenizer, window
        bare, marked = (tokenizer("a", add_special_tokens=marks).input_ids for marks in (False, True))
        if not bare:
            raise InputError(f"{tokenizer.name_or_path!r} has no usable tokenizer")
        self.start: Tokens = tuple(marked[: marked.index(bare[0])])
        added = (token.content for token in tokenizer.added_tokens_decoder.values() if token.special)
        names = sorted((name for name in added if len(name.strip()) > 1), key=len, reverse=True)
        self._special = re.compile(f"({'|'.join(map(re.escape, names)) or '(?!)'})")
        self._quoted = {self.quote(name): name for name in names}

    def without_start(self) -> "Encoder":
        """For chats, whose template writes every special token that the model expects."""
        other = copy(self)
        other.start = ()
        return other

    def quote(self, text: str) -> str:
        return break_up(self._special, text)

    def encode(self, texts: Sequence[str]) -> list[Tokens]:
        rows = (
            self._encode_quoted(text) if JOINER in text else row
            for text, row in zip(texts, self._tokenize(texts), strict=True)
        )
        return [row if row[: len(self.start)] == self.start else self.start + row for row in rows]

    def require_distinct(self, words: Sequence[str]) -> None:
        first: dict[Tokens, str] = {}
        for word, tokens in zip(words, self.without_start().encode(words) if words else [], strict=True):
            if set(tokens) == {self.tokenizer.unk_token_id}:
                raise InputError(
                    f"this model's tokenizer reads {shorten(word)} as {self.tokenizer.unk_token}"
                )
            if (other := first.setdefault(tokens, word)).split() != word.split():
                raise InputError(f"this model's tokenizer reads {shorten(other)} and {shorten(word)} alike")

    def continuations(self, text: str, endings: Sequence[str]) -> Continuations:
        """Text and ending are tokenized together, since a token may span the place where they meet."""
        alone, *wholes = self.encode([text + ending for ending in ("", *endings)])
        cut = shared_length([alone, *wholes])
        rests = tuple(whole[cut:] for whole in wholes)
        if len(set(rests)) < len(rests) or not all(rests):
            raise InputError(f"this model's tokenizer cannot tell the answers {list(endings)} apart")
        self.require_context(cut, max(map(len, wholes)) - 1)
        return Continuations(alone[:cut], rests)

    def _tokenize(self, texts: Sequence[str], **options: bool) -> list[Tokens]:
        rows = self.tokenizer(list(texts), add_special_tokens=False, verbose=False, **options).input_ids
        return list(map(tuple, rows))

    def _encode_quoted(self, text: str) -> Tokens:
        """The special tokens that were left whole, and between them plain text, as its user wrote it."""
        tokens: Tokens = ()
        for place, piece in enumerate(self._special.split(text)):
            for quoted, name in self._quoted.items():
                piece = piece.replace(quoted, name)
            tokens += self._tokenize([piece], split_special_tokens=place % 2 == 0)[0]
        return tokens

    def require_context(self, shortest: int, longest: int) -> None:
        if not shortest:
            raise InputError(NO_CONTEXT)
        if self.window is not None and longest > self.window:
            raise InputError(
                f"the prompt takes {longest:,} tokens, past this model's context window of {self.window:,}"
            )
