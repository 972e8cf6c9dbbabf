"""The sampled audit, on any table of texts and labels."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from iclbook.audits.task.plan import ORDERS, SETS, Design
from iclbook.audits.task.running import Task, conduct
from iclbook.audits.task.sample import KEPT, draw
from iclbook.audits.task.summary import TaskAudit
from iclbook.audits.task.table import TaskFile, from_pairs
from iclbook.errors import InputError
from iclbook.learners.named import NamedLabeller, as_named_labeller

__all__ = ["Design", "TaskAudit", "audit_task", "conduct", "prepare"]


def audit_task(
    learners: Any,
    data: str | PathLike[str] | Iterable[Any],
    shots: Iterable[int] | int | None = None,
    *,
    sets: int = SETS,
    orders: int = ORDERS,
    queries: int | None = None,
    seed: int = 0,
    threshold: float | None = None,
    text: str | None = None,
    label: str | None = None,
    encoding: str = "utf-8",
    store: str | PathLike[str] | None = None,
    fresh: bool = False,
    progress: bool = True,
) -> TaskAudit:
    """Measure how learners learn a task from examples, and how much the examples' order moves them.

    Args:
        learners: one learner, a list, or a dict from names to learners. Each is a function of (examples,
            query) that returns a dict from label to probability, a language model, a `Labeller`, or a name
            that `iclbook audit` takes.
        data: a CSV, TSV, JSONL or xlsx file, or (text, label) pairs.
        shots: the numbers of examples. By default 0, 4 and 16, as far as the table allows.
        threshold: the mean gap to forgive. By default 0.0001, or 0.01 for a language model.
        text, label: the file's columns, if their headings do not say.
        store: a folder that keeps the replies until the audit ends, so that it can resume.
        fresh: start again, whatever the store holds.
        progress: whether to state the cost and show a bar, on standard error.
    """
    counts = None if shots is None else list(shots) if isinstance(shots, Iterable) else [shots]
    task = prepare(data, Design(counts, sets, orders, queries, seed), text, label, encoding)
    folder = None if store is None else Path(store)
    return conduct(task, _named(learners), threshold=threshold, store=folder, fresh=fresh, progress=progress)


def _named(learners: Any) -> list[NamedLabeller]:
    if isinstance(learners, Mapping):
        return [as_named_labeller(learner)._replace(name=str(name)) for name, learner in learners.items()]
    return list(map(as_named_labeller, learners if isinstance(learners, list | tuple) else [learners]))


def prepare(data: Any, design: Design, text: str | None, label: str | None, encoding: str) -> Task:
    """Read the data and draw the questions. No learner is needed yet."""
    kept = max(KEPT, design.rows_wanted)
    if not isinstance(data, str | PathLike):
        return Task({}, design.plan(draw(from_pairs(data), design.seed, kept)))
    file = TaskFile(Path(data), text, label, encoding)
    try:
        plan = design.plan(draw(file, design.seed, kept))
    except InputError as error:
        raise InputError(f"{data}: {error}") from None
    return Task(
        {"file": file.path.name} | {f"{role}_column": name for role, name in file.columns.items()}, plan
    )
