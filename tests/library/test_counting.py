import random

import numpy as np
import pytest
from exact import ExactWorld

from iclbook import PLIP_PLAP, audit
from iclbook.errors import InputError
from iclbook.learners.counting import CountTable, book_table
from iclbook.worlds.concepts import AGREES, RUNNING_PROMPT
from iclbook.worlds.corpus import Corpus


def test_the_books_counts():
    table = book_table()
    assert [table.counts(RUNNING_PROMPT[:k], "plip").sum() for k in range(4)] == [100274, 33149, 14108, 6308]
    assert [round(table(RUNNING_PROMPT[:k], "plip")[0], 4) for k in range(4)] == [
        0.6588,
        0.865,
        0.8913,
        0.8968,
    ]


@pytest.mark.parametrize("length", [1, 3, 4, 8, 16, 32, 45])
@pytest.mark.parametrize("seed", range(4))
def test_agrees_with_scanning(seed, length):
    rng = random.Random(seed)
    exact = ExactWorld(rng)
    codes = np.random.default_rng(seed).choice(
        [0, len(exact.examples) - 1, 1], (200, length), p=[0.1, 0.85, 0.05]
    )
    corpus = Corpus(exact.library.vocabulary, codes)
    table, documents = CountTable(corpus), [corpus.document(i) for i in range(len(corpus))]
    for document in documents[:20]:
        k, query = rng.randrange(length), rng.choice(exact.words)
        scanned = [
            sum(other[: k + 1] == [*document[:k], (query, answer)] for other in documents)
            for answer in exact.answers
        ]
        assert table.counts(document[:k], query).tolist() == scanned


def test_refuses_contexts_that_it_never_saw_or_cannot_hold():
    table = CountTable(Corpus(PLIP_PLAP.vocabulary, np.array([[0, 1]])))
    assert table([AGREES], "plip").tolist() == [0, 1]
    with pytest.raises(InputError, match=r"never saw this context.*'plap' after plip → blue"):
        table([AGREES], "plap")
    for ask in (table.predictive, table.counts):
        with pytest.raises(InputError, match="at most 1 examples, got 2"):
            ask([AGREES] * 2, "plip")


def test_the_audit_allows_for_noise_and_no_more():
    result = audit(book_table())
    assert (result.depth, round(result.martingale_gap, 3)) == (2, 0.024)
    assert all(finding.passed for finding in result.findings)
    codes = PLIP_PLAP.sample(200_000, 4).codes.copy()
    codes[::2, 2] = codes[::2, 1]  # Half of the documents now repeat themselves.
    spoilt = audit(CountTable(Corpus(PLIP_PLAP.vocabulary, codes)))
    assert [finding.verdict for finding in spoilt.findings] == ["fails", "fails", "differs"]


def test_noise_alone_does_not_fail_a_deep_audit_with_hundreds_of_comparisons():
    pile = PLIP_PLAP.sample(2_000_000, 5, seed=3)
    for first in range(0, len(pile), 100_000):
        assert all(finding.passed for finding in audit(CountTable(pile[first : first + 100_000])).findings)
