"""Running an audit: the cost first, then every learner on the same questions, resuming where it can."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from iclbook.audits.task.interview import SUSPECTS, Interview, is_unproven
from iclbook.audits.task.plan import Plan
from iclbook.audits.task.result import LearnerResult, conclude
from iclbook.audits.task.store import Replies
from iclbook.audits.task.summary import TaskAudit, describe
from iclbook.audits.verdicts import checked_threshold, printable
from iclbook.errors import InputError
from iclbook.learners.labelling.text import TextLabeller
from iclbook.learners.named import NamedLabeller
from iclbook.writing import digest

THRESHOLD, MODEL_THRESHOLD = 1e-4, 0.01
"""The mean gap forgiven: room for sums in single precision, or in a language model a point of probability."""


class Task(NamedTuple):
    """A table that has been read, and what will be asked about it."""

    source: dict[str, str]
    plan: Plan


def conduct(
    task: Task,
    learners: Sequence[NamedLabeller],
    *,
    threshold: float | None,
    store: Path | None,
    fresh: bool = False,
    progress: bool = True,
) -> TaskAudit:
    threshold, plan = checked_threshold(threshold), task.plan
    if not learners:
        raise InputError("there is no learner to audit")
    for learner in learners:
        learner.labeller.require_fit(plan.longest_cases(), plan.labels)
    each = [(one, Replies(_path(store, one, plan), fresh=fresh)) for one in _told_apart(learners)]
    if progress:
        _say(describe(plan, task.source), *(_cost(*one, plan) for one in each))
    with _discarded_after([replies for _, replies in each], progress):
        return TaskAudit(task.source, plan, [_examine(*one, plan, threshold, progress) for one in each])


def _examine(
    learner: NamedLabeller, replies: Replies, plan: Plan, threshold: float | None, progress: bool
) -> LearnerResult:
    name, labeller, _ = learner
    if threshold is None:
        threshold = MODEL_THRESHOLD if isinstance(labeller, TextLabeller) else THRESHOLD
    with _bar(name, plan.cost(repeating=labeller.noisy)[0], len(replies.known), progress) as bar:
        interview = Interview(labeller, plan, replies, threshold, bar.update)
        by_shots = [conclude(interview.at(shots), labeller, plan, shots, threshold) for shots in plan.shots]
        bar.total = bar.n
    return LearnerResult(name, learner.about, labeller.notes(), threshold, by_shots)


@contextmanager
def _discarded_after(stores: Sequence[Replies], progress: bool) -> Iterator[None]:
    """A finished audit leaves no replies behind, so the next one measures the learner as it is by then."""
    try:
        yield
    except BaseException:
        if progress and (kept := sum(len(replies.known) for replies in stores if replies.path)):
            _say(f"{kept:,} replies are kept: the same command will resume.")
        raise
    for replies in stores:
        replies.discard()


def _cost(learner: NamedLabeller, replies: Replies, plan: Plan) -> str:
    name, labeller, _ = learner
    (questions, tokens), (most, _) = plan.cost(repeating=labeller.noisy), plan.cost(repeating=True)
    probes = 2 * SUSPECTS * len(plan.shots) * is_unproven(labeller)
    cost = f"up to {questions + probes:,} questions"
    cost += f" ({most + probes:,} if it proves noisy)" * bool(probes)
    cost += ", each of one request or more" * labeller.noisy
    size = f", with about {round(tokens, -3):,} tokens of prompts" * isinstance(labeller, TextLabeller)
    kept = f" Resuming with {len(replies.known):,} replies; --fresh starts again." * bool(replies.known)
    return f"Cost for {name}: {cost}{size}.{kept}"


def _bar(name: str, total: int, done: int, shown: bool) -> "tqdm[Any]":
    pause = 0.2 if sys.stderr.isatty() else 10  # A log should not fill up with bars.
    return tqdm(desc=name, total=total, initial=done, unit=" questions", mininterval=pause, disable=not shown)


def _say(*lines: str) -> None:
    print(printable("\n".join(lines)), file=sys.stderr, flush=True)


def _path(store: Path | None, learner: NamedLabeller, plan: Plan) -> Path | None:
    """A file that no other learner, model, format or table shares."""
    if store is None or not learner.is_identified:
        return None
    return store / f"{digest(json.dumps([learner.name, learner.about, plan.sample.digest, plan.seed]))}.jsonl"


def _told_apart(learners: Sequence[NamedLabeller]) -> list[NamedLabeller]:
    names = [learner.name for learner in learners]
    return [
        one._replace(name=f"{one.name} ({names[:place].count(one.name) + 1})")
        if names.count(one.name) > 1
        else one
        for place, one in enumerate(learners)
    ]
