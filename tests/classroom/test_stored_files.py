"""Files on instructors' and students' disks. Never regenerate these fixtures."""

import shutil
import zipfile

import pytest
from course_support import FIXTURES, Course, contents, rows, text_of


@pytest.fixture
def course(tmp_path):
    """As release 0.1.0 left it, with scores of 8, 5, none and 7 out of 8."""
    with zipfile.ZipFile(FIXTURES / "release-0.1.0.zip") as archive:
        archive.extractall(tmp_path)
    return Course(tmp_path, "")


def test_files_of_format_version_1_still_grade(tmp_path):
    shutil.copytree(FIXTURES / "version-1", tmp_path / "hw")
    course = Course(tmp_path, "")
    assert course.grade() == 0
    assert course.scores == [52]
    (course.folder / "accepted.json").unlink()
    assert course.grade(course.folder / "answers.json") == 0
    assert course.scores == [52]
    assert "José Núñez (00123)" in course.feedback(0)


def test_late_work_loses_no_score_of_the_releases_gradebook(course):
    assert [row[-1] for row in rows(course.gradebook)[2:]] == ["8", "5", "", "7"]
    for uploads in (course.root / "late.json", None, course.root / "in"):
        assert course.grade(uploads) == 0
        # The last student wrote "π = ...", which the release could not read.
        assert [row[-1] for row in rows(course.gradebook)[2:]] == ["8", "5", "8", "8"]
        assert 'You wrote <b>"no" & idea' in course.feedback(1)
        assert "Files that disagree (0)" in course.summary
    assert not (course.reports / ".written").exists()
    assert len(zipfile.ZipFile(course.reports / "feedback-canvas.zip").namelist()) == 3


def test_a_file_of_unknown_age_cannot_lower_a_score_of_the_releases(course):
    course.grade({"a.json": course.answers(0, right=2), "b.json": course.answers(1, right=7)})
    assert course.scores == [8, 7, None, 8]
    course.grade({"c.json": course.answers(1, right=1, hour=11)})
    assert course.scores == [8, 5, None, 8]


def test_without_the_releases_feedback_the_download_is_asked_for(course, capsys):
    shutil.rmtree(course.reports / "feedback")
    assert "grade the download" in course.refuses(lambda: course.grade(course.root / "late.json"), capsys)
    assert course.grade(course.root / "in") == 0
    assert course.scores == [8, 5, None, 8]


def test_the_releases_gradebook_is_kept_from_another_assignment_and_when_edited(course, capsys):
    other = Course(course.root, name="hw2")
    assert "different assignment" in other.refuses(lambda: other.grade({"a.json": other.answers(0)}), capsys)
    course.gradebook.write_bytes(course.gradebook.read_bytes().replace(b",5\r", b",6\r"))
    assert "would be lost" in course.refuses(lambda: course.grade(course.root / "late.json"), capsys)


def test_the_releases_assignment_gains_the_class_page_and_nobodys_problems_change(course):
    before, pages = course.sheets, contents(course.folder / "handouts")
    assert course.assign((course.root / "roster.csv").read_text("utf-8")) == 0
    assert (course.folder / "class.html").exists()
    assert [(sheet.token, sheet.parameters) for sheet in course.sheets] == [
        (s.token, s.parameters) for s in before
    ]
    assert contents(course.folder / "handouts") == pages
    for sheet in course.sheets:
        text = text_of(course.folder / sheet.page)
        assert all(" ".join(problem.statement.split()) in text for problem in sheet.problems)
    assert rows(course.folder / "handouts.csv")[1][2] == "jnunez@example.edu"
