"""Canvas: its gradebook, the names in its zips, and its QTI quizzes. Each rule names its source file."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from iclbook.classroom.bank import Bank, QuizFormat, ends
from iclbook.classroom.files import zipped
from iclbook.classroom.headings import named, plain
from iclbook.classroom.html import render
from iclbook.classroom.students import Directory, Layout
from iclbook.classroom.systems.base import Cells, System, Upload, score_rows
from iclbook.course.exercise import Problem
from iclbook.course.numerals import Real
from iclbook.spreadsheets import as_csv

# gradebook_importer.rb
COLUMNS = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)
"""Those that identify a student, spelt and ordered as an import needs them."""
_BESIDE_SIS_IDS = ("SIS User ID", "Integration ID", "Root Account")
_DROPPED = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade|Status)")
_NOT_STUDENTS = ("Points Possible", "Student, Test")

# assignment.rb
_UPLOAD = re.compile(r"(?:^|/)(?!answers-)([^/_]*)_(?:LATE_|late_)?(\d{1,30})_(\d{1,30})_[^/]*$", re.ASCII)

# take_quiz.js
_SMALLEST = 0.01
"""The box for a number rounds to four decimal places, so anything smaller would lose its third figure."""


class Canvas(System):
    name = "Canvas"
    feedback_template = "feedback.txt"
    """Canvas shows feedback under the name of the student's .json file, which would not open as a page."""

    def recognises(self, header: Sequence[str]) -> bool:
        found = {name for name in COLUMNS if named(header, name)}
        return {"ID", "Section"} <= found and ("Student" in found or "SIS Login ID" in found)

    def respelt(self, header: list[str]) -> list[str]:
        spellings = {plain(name): name for name in COLUMNS}
        return [spellings.get(plain(heading), heading) for heading in header]

    def is_student(self, cells: Cells) -> bool:
        """Canvas adds rows for the points and the posting policy, and one for its Student View."""
        name = ", ".join(filter(None, map(cells.get, ("Student", "LastName", "FirstName"))))
        return bool(name or cells["ID"]) and name not in _NOT_STUDENTS

    def id_places(self, header: Sequence[str]) -> list[list[int]]:
        return [named(header, "ID")]

    def repeated(self, header: Sequence[str], id_place: int) -> list[int]:
        """The importer expects some columns only beside both of the SIS ids."""
        needless = () if {"SIS User ID", "SIS Login ID"} <= set(header) else _BESIDE_SIS_IDS
        return [header.index(name) for name in COLUMNS if name in header and name not in needless]

    def gradebook(
        self, layout: Layout, title: str, possible: int, scores: Iterable[tuple[Cells, float]]
    ) -> str:
        """One column of scores, since Canvas makes an assignment of every column that it does not know."""
        header, *rows = score_rows(layout.columns, title, scores)
        points = ["Points Possible", *[""] * (len(layout.columns) - 1), possible]
        # The first heading must equal "LastName", and need only hold "Student".
        return as_csv([header, points, *rows], marked=header[0] != "LastName")

    def upload(self, file: str) -> Upload | None:
        found = _UPLOAD.search(file)
        return Upload(found[1], found[2], int(found[3])) if found else None

    def uploaders(self, upload: Upload, directory: Directory, layout: Layout) -> set[str]:
        """Another sheet's ids need not be Canvas's, so there a name outweighs a matching number."""
        if layout.canvas:
            numbered = directory.by_login(upload.account)
            return {id for id in numbered if directory.students[id].cells.get("ID", id) == upload.account}
        return directory.by_name(upload.name) or directory.by_id(upload.account)

    def feedback_name(self, file: str) -> str:
        return PurePosixPath(file).with_suffix(".txt").name


CANVAS = Canvas()


def title_fault(title: str) -> str:
    """Why an import would pass over a column with this title, if it would."""
    if found := _DROPPED.search(title):
        return f"Canvas drops a column whose heading holds {found[0]!r}"
    return "Canvas has a column of that name already" if named(COLUMNS, title) else ""


def _quiz(bank: Bank) -> bytes:
    """A QTI 1.2 package, with a group for each question, since a numerical question has one box.

    The importer (numeric_interaction.rb) takes every range to be right, so the feedback names the mistakes.
    """
    name = f"iclbook-{bank.id}"
    parts = {
        "imsmanifest.xml": render("quiz/canvas-manifest.xml", name=name),
        f"{name}/{name}.xml": render("quiz/canvas-quiz.xml", name=name, bank=bank, scale=_scale, ends=ends),
        f"{name}/assessment_meta.xml": render("quiz/canvas-settings.xml", name=name, bank=bank),
    }
    return zipped(parts)


def _suits(problem: Problem) -> bool:
    """Whether every answer can be typed as it is."""
    return all(_scale(question.value) == 1 for question in problem.questions)


def _scale(value: Real) -> int:
    """The power of a thousand by which a student must multiply an answer, for the box to keep it."""
    size = abs(float(value))
    return 1000 ** math.ceil(math.log(_SMALLEST / size, 1000)) if 0 < size < _SMALLEST else 1


QUIZ = QuizFormat(
    ".zip",
    _quiz,
    "In Canvas, go to Settings, Import Course Content, and choose 'QTI .zip file'. The quiz draws for each "
    "student by itself. Preview it, set its dates and publish it. After the deadline, tick 'Let Students See "
    "Their Quiz Responses' to release the feedback.",
    _suits,
)
