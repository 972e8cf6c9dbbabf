"""An answer's probability without the tokenizer: that of its likeliest spelling in the listed tokens."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from iclbook.learners.labelling.readings import Readings
from iclbook.learners.served.answers import Answers
from iclbook.learners.served.replies import ROUNDING, Listing

NEGLIGIBLE = 1e-4
"""A doubt below this share of the likeliest label's first token is left as a bound, to save a request."""


class Spelling(NamedTuple):
    """The likeliest tokens found, their probability, and the most that any spelling could have."""

    tokens: tuple[bytes, ...]
    low: float
    high: float


def weigh_endings(answers: Answers, endings: Sequence[bytes], *, chats: bool) -> Readings:
    """Bounds on each ending's probability. Where one opens another, the longer's share counts once."""
    first = answers.after(b"")
    spaced = {ending: _spaced(ending, first, chats) for ending in endings}
    negligible = NEGLIGIBLE * max(_best_start(text, first) for text in spaced.values())
    found = {ending: _Search(answers, text, negligible).spell() for ending, text in spaced.items()}
    for short in sorted(endings, key=len, reverse=True):
        tokens, low, high = found[short]
        least = high * ROUNDING
        for longer in (found[ending] for ending in endings if ending != short and ending.startswith(short)):
            passes_through = bool(tokens) and longer.tokens[: len(tokens)] == tokens
            low -= longer.high if passes_through or longer.low < longer.high else 0
            high -= longer.low if passes_through else 0
        found[short] = Spelling(tokens, max(low, 0), max(high, least))
    return Readings(*np.array([found[ending][1:] for ending in endings]).T)


def _spaced(ending: bytes, first: Listing, chats: bool) -> bytes:
    """Some models open a turn with a space, and some servers show no token's leading space."""
    if not chats:
        return ending if any(token[:1] == b" " for token in first.chances) else ending.lstrip(b" ")
    return max(ending, b" " + ending, key=lambda text: _best_start(text, first))


def _best_start(text: bytes, first: Listing) -> float:
    return max((first.chances[token] for token in _openings(text, first) if token.strip()), default=0)


class _Search:
    """Follows one ending through the listings, for as long as more than `negligible` is at stake."""

    def __init__(self, answers: Answers, ending: bytes, negligible: float) -> None:
        self._answers, self._ending, self._negligible = answers, ending, negligible
        self._known: dict[bytes, Spelling] = {}

    def spell(self, written: bytes = b"", so_far: float = 1) -> Spelling:
        """The rest of the ending, given an opening whose probability is `so_far`."""
        if written not in self._known:
            best, ceiling = self._follow(written, so_far), self._answers.after(written).ceiling
            matters = not written or so_far * ceiling > self._negligible
            if matters and best.low < min(ceiling, best.high) and self._answers.widen(written):
                best = self._follow(written, so_far)
            self._known[written] = best
        return self._known[written]

    def _follow(self, written: bytes, so_far: float) -> Spelling:
        listing, rest = self._answers.after(written), self._ending[len(written) :]
        if chance := listing.chances.get(rest):  # A tokenizer that has the whole rest as a token uses it.
            return Spelling((rest,), chance, chance)
        best = Spelling((), 0, listing.ceiling)
        for token in _openings(rest, listing):
            if (chance := listing.chances[token]) > best.low:
                matters = so_far * chance > self._negligible
                tokens, low, high = self.spell(written + token, so_far * chance) if matters else ((), 0, 1)
                tokens = (token, *tokens) if chance * low > best.low else best.tokens
                best = Spelling(tokens, max(best.low, chance * low), max(best.high, chance * high))
        return best


def _openings(text: bytes, listing: Listing) -> list[bytes]:
    """The listed tokens that a text opens with, likeliest first."""
    openings = [text[:end] for end in range(1, len(text) + 1) if text[:end] in listing.chances]
    return sorted(openings, key=listing.chances.__getitem__, reverse=True)
