"""The export, run through the real nbgrader."""

import os
import shutil
import sys
from pathlib import Path

import nbformat
import pytest
from nbgrader.api import Gradebook
from nbgrader.apps import NbGraderAPI
from nbgrader.coursedir import CourseDirectory

from iclbook.cli import main

NOTEBOOK = "icl-coding/coding.ipynb"


@pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")  # About how nbgrader uses its database.
def test_solutions_earn_full_marks_and_stubs_none(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    assert main(["nbgrader", str(tmp_path)]) == 0
    assert main(["nbgrader", str(tmp_path)]) == 2
    nbgrader = NbGraderAPI(CourseDirectory(root=str(tmp_path)))
    assert nbgrader.generate_assignment("icl-coding")["success"]
    released = (tmp_path / "release" / NOTEBOOK).read_text("utf-8")
    assert not [text for text in ("seed=", "SOLUTION", "np.exp", "<!--", ".md") if text in released]
    for student, version in (("solved", "source"), ("untouched", "release")):
        shutil.copytree(tmp_path / version, tmp_path / "submitted" / student)
        assert nbgrader.autograde("icl-coding", student)["success"]
    with Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}") as gradebook:
        marks = gradebook.assignment_submissions("icl-coding")
        scores = {mark.student_id: (mark.score, mark.max_score) for mark in marks}
    assert scores == {"solved": (35, 35), "untouched": (0, 35)}
    graded = nbformat.read(tmp_path / "autograded" / "solved" / NOTEBOOK, as_version=4)
    assert sum("seed=" in cell.source for cell in graded.cells) == 7
