"""Marking: one point for each right answer, and which file counts where a student has several."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

from iclbook.classroom.assignment import Assignment, Worksheet
from iclbook.classroom.grading.adjustments import Adjustment
from iclbook.classroom.grading.submissions import Submission
from iclbook.classroom.systems import upload_of
from iclbook.course.exercise import Problem
from iclbook.course.questions import Number, Verdict


class Mark(NamedTuple):
    question: Number
    typed: str
    verdict: Verdict


class Marked(NamedTuple):
    """One student's attempt at one problem."""

    problem: Problem
    marks: list[Mark]
    score: int


class Attempt(NamedTuple):
    """One file, marked."""

    submission: Submission
    problems: list[Marked]
    score: int

    @property
    def typed(self) -> list[str]:
        return [mark.typed.strip() for marked in self.problems for mark in marked.marks]

    @property
    def account(self) -> str:
        """Who uploaded it, if its name tells."""
        return found[1].account if (found := upload_of(self.submission.file)) else ""


@dataclass(frozen=True)
class Script:
    """All of one student's work."""

    sheet: Worksheet
    attempts: list[Attempt]
    adjustments: Sequence[Adjustment]

    @cached_property
    def counted(self) -> Attempt | None:
        """The best of each account's last word, and of the files whose age is unknown."""
        if len(self.attempts) == 1:
            return self.attempts[0]
        dated = [attempt for attempt in self.attempts if attempt.submission.saved is not None]
        undated = [each for each in self.attempts if all(each.typed != other.typed for other in dated)]
        return max([*_last_words(dated), *undated], key=lambda attempt: attempt.score, default=None)

    @property
    def file(self) -> str:
        return self.counted.submission.file if self.counted else ""

    @property
    def copies(self) -> list[str]:
        """The other files that have the same answers as the one that counts."""
        others = (attempt for attempt in self.attempts if attempt.submission.file != self.file)
        return [each.submission.file for each in others if self.counted and each.typed == self.counted.typed]

    @property
    def problems(self) -> list[Marked]:
        return self.counted.problems if self.counted else []

    @property
    def adjustment(self) -> float:
        return _neat(sum(adjustment.points for adjustment in self.adjustments))

    @cached_property
    def score(self) -> float | None:
        """Never below 0. A student with no file and no adjustment has none."""
        if not self.counted and not self.adjustments:
            return None
        return _neat(max(0, (self.counted.score if self.counted else 0) + self.adjustment))

    @cached_property
    def overruled(self) -> list[Attempt]:
        """The files that do not count, and whose answers differ from those that do."""
        others = [attempt for attempt in self.attempts if attempt is not self.counted]
        differing = {
            tuple(each.typed): each for each in others if self.counted and each.typed != self.counted.typed
        }
        return list(differing.values())


def mark(
    assignment: Assignment, submissions: Sequence[Submission], adjustments: Mapping[str, list[Adjustment]]
) -> list[Script]:
    """A script for every student, in the roster's order."""
    files = defaultdict(list)
    for submission in submissions:
        files[submission.worksheet].append(submission)
    return [
        Script(
            sheet,
            [_attempt(sheet, each) for each in files[sheet.token]],
            adjustments.get(sheet.student.id, ()),
        )
        for sheet in assignment.worksheets
    ]


def _attempt(sheet: Worksheet, submission: Submission) -> Attempt:
    problems = [
        _marked(problem, submission.answers.get(problem.exercise.id, {})) for problem in sheet.problems
    ]
    return Attempt(submission, problems, sum(marked.score for marked in problems))


def _marked(problem: Problem, answers: Mapping[str, str]) -> Marked:
    marks = [
        Mark(question, typed := answers.get(question.key, ""), question.judge(typed))
        for question in problem.questions
    ]
    return Marked(problem, marks, [mark.verdict.status for mark in marks].count("right"))


def _last_words(attempts: list[Attempt]) -> list[Attempt]:
    """One for each account. A file whose name shows no account may be any account's."""
    ordered = sorted(attempts, key=lambda attempt: attempt.submission.saved or 0)
    accounts = [attempt.account for attempt in ordered]
    return [
        reduce(_revised, (attempt for attempt in ordered if attempt.account in ("", account)))
        for account in dict.fromkeys(filter(None, accounts) if any(accounts) else accounts)
    ]


def _revised(earlier: Attempt, later: Attempt) -> Attempt:
    """The later, unless it only blanks answers, as a stale tab does."""
    changes = {new for old, new in zip(earlier.typed, later.typed, strict=True) if new != old}
    return earlier if changes == {""} else later


def _neat(points: float) -> float:
    return int(points) if (points := round(points, 4)) == int(points) else points
