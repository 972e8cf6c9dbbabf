"""Grading a folder or a zip."""

import json
import zipfile
from functools import partial

import pytest
from bs4 import BeautifulSoup
from course_support import ROSTERS, Course, rows

from iclbook.classroom.grading import submissions
from iclbook.cli import main


def test_a_missing_student_has_no_row_and_is_listed(tmp_path, capsys):
    course = Course(tmp_path)
    assert course.grade({"a.json": course.answers(0), "b.json": course.answers(1, right=0)}) == 0
    assert [row[1::4] for row in rows(course.gradebook)[2:]] == [["5101", "6"], ["5102", "0"]]
    assert "Missing: '山田, 太郎 (5103)'" in capsys.readouterr().out
    assert "山田, 太郎 (5103)" in course.summary
    assert [row[2:6] for row in rows(course.reports / "scores.csv")[1:]] == [
        ["graded", "6", "4", "2"],
        ["graded", "0", "0", "0"],
        ["missing", "", "", ""],
    ]
    assert "no score yet" in course.feedback(2)
    assert "p after" not in course.feedback(2)


@pytest.mark.parametrize("unpacked", [False, True])
def test_moodles_zip_and_its_unpacked_folder_grade_alike(tmp_path, unpacked):
    course = Course(tmp_path, "moodle.csv")
    archive = course.zipped(
        {
            "José Núñez_71_assignsubmission_file_/answers.json": course.answers(0),
            "Siobhan OBrien_72_assignsubmission_file/answers.json": course.answers(1, right=5),
            "Siobhán OBrien_72_assignsubmission_file/copied.json": course.answers(2),
            "__MACOSX/._answers.json": "clutter",
        }
    )
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(tmp_path / "in")
    course.grade(tmp_path / "in" if unpacked else archive)
    assert course.scores == [6, 5, None]
    assert "Files not counted (1)" in course.summary
    assert 'copied.json was uploaded by "Siobhán O\'Brien (00456)"' in course.summary


def test_every_bad_file_is_named_and_the_rest_are_graded(tmp_path, capsys):
    course, other = Course(tmp_path), Course(tmp_path, name="other")
    good = course.answers(1)

    def changed(**fields):
        return json.dumps(json.loads(good) | fields)

    bad = {
        "cut.json": (good[:80], "is damaged"),
        "empty.json": ("", "is damaged"),
        "deep.json": ("[" * 60_000, "is damaged"),
        "photo.jpg": (b"\xff\xd8\xff\xe0", "is damaged, or is not an iclbook answers file"),
        "big.json": (good + " " * 10**6, "is over the limit"),
        "sheet.html": ("<html>", "is a web page"),
        "foreign.json": (other.answers(1), "belongs to a different assignment"),
        "future.json": (changed(version=2), "has format version 2"),
        "nobody.json": (changed(worksheet=[]), "matches no worksheet"),
        "shape.json": (changed(answers={"B1": 3}), "is damaged: ask"),
        "undated.json": (changed(saved="soon"), "is damaged: ask"),
        "yamada_5103_9_answers.json": (good, "was uploaded by '山田, 太郎 (5103)'"),
        "a twin.json": (course.answers(0), "is a duplicate"),
    }
    assert course.grade({"answers.json": course.answers(0)} | {name: bad[name][0] for name in bad}) == 0
    assert course.scores == [6, None, None]
    printed = capsys.readouterr().out
    assert not [name for name, (_, reason) in bad.items() if f"Not counted: {name!r} {reason}" not in printed]
    course.grade({"cut.json": good})
    assert "Files not counted (11)" in course.summary


@pytest.mark.parametrize(
    ("name", "score"),
    [
        ("x_102_901_answers.json", 6),
        ("wubo_LATE_77_901_answers.json", 6),
        ("liann_102_901_answers.json", 0),  # Ann's number in Canvas happens to be Bo's in the roster.
        ("answers-x_102_901_y.json", 0),
    ],
)
def test_another_students_upload_does_not_count_whatever_the_roster(tmp_path, name, score):
    course = Course(tmp_path, "Name,Student ID\nAnn Li,101\nBo Wu,102")
    course.grade({"answers.json": course.answers(0), name: course.answers(0, right=0, hour=11)})
    assert course.scores == [score, None]


@pytest.mark.parametrize(
    ("uploads", "score"),
    [
        ([(7, 6), (8, 1)], 6),
        ([(7, 4), (8, 5), (8, 1)], 4),
        ([(7, 6), (8, 4), (7, 1)], 4),
        ([(7, 4), (8, 5), (7, 6), (8, 1), (7, 3)], 3),
    ],
)
def test_the_best_of_each_accounts_last_file_counts(tmp_path, uploads, score):
    """Each upload is an account and its score, in the order of saving."""
    course = Course(tmp_path, "ids.txt")
    course.grade(
        {
            f"name_{account}_{hour}_x.json": course.answers(0, right=right, hour=hour)
            for hour, (account, right) in enumerate(uploads)
        }
    )
    assert course.scores == [score, None, None]


def test_a_corrupt_member_of_a_zip_is_set_aside(tmp_path):
    course = Course(tmp_path)
    archive = course.zipped({"a.json": course.answers(0), "b.json": course.answers(1)})
    data = archive.read_bytes()
    archive.write_bytes(data[:50] + bytes(20) + data[70:])
    course.grade(archive)
    assert course.scores == [None, 6, None]
    assert "a.json cannot be read" in course.summary


def test_feedback_gives_the_working_and_the_mistake_and_keeps_answers_as_text(tmp_path):
    course = Course(tmp_path)
    first = course.sheets[0].problems[0].questions[0]
    advice, mistake = next(iter(first.mistakes.items()))
    saved = json.loads(course.answers(0))
    saved["answers"]["B1"] = {"after_d": float(mistake), "after_da": "<img src=x>\ud800", "after_dd": "1,024"}
    for _ in range(2):
        course.grade({"a.json": json.dumps(saved)})
        for text in ("2 out of 6", advice, first.solution, "<img src=x>", "Not answered"):
            assert text in course.feedback(0)
        for text in (f"{advice} (1)", "Unclear answers (2)", "Missing (2)", "<img src=x>", "disagree (0)"):
            assert text in course.summary


def test_the_summary_labels_a_question_in_words_when_students_numbers_differ(tmp_path):
    course = Course(tmp_path, "id\n" + "\n".join(map(str, range(40))), "--exercises", "L3.1")
    course.grade({f"{n}.json": course.answers(n) for n in range(40)})
    assert "L3.1: The odds after 2–4 examples 40" in " ".join(
        cell.text
        for cell in BeautifulSoup((course.reports / "summary.html").read_text("utf-8"), "html.parser")(
            ["th", "td"]
        )
    )


def test_the_gradebook_goes_over_no_other_file(tmp_path, capsys):
    course = Course(tmp_path)
    archive = str(course.zipped({"a.json": course.answers(0)}))
    for target, message in (
        (course.file("mine.csv", "a,b"), "would be lost"),
        (course.folder / "handouts.csv", "would be lost"),
        (course.folder / "adjustments.csv", "would be lost"),
        (course.folder / "key.json", "must end in .csv"),
        (course.folder / "handouts" / "g.csv", "goes to students"),
    ):
        run = partial(main, ["grade", str(course.folder), archive, "--out", str(target)])
        assert message in course.refuses(run, capsys)


def test_uploads_past_a_limit_or_with_nothing_in_them_are_refused(tmp_path, monkeypatch, capsys):
    def refusal(uploads):
        return course.refuses(lambda: course.grade(uploads), capsys)

    course = Course(tmp_path)
    monkeypatch.setattr(submissions, "MAX_FILES", 2)
    assert "limit of 2 files" in refusal(dict.fromkeys("abc", ""))
    assert "holds no files" in refusal({})
    assert "'a.json' is damaged" in refusal({"a.json": ""})
    assert "nothing to grade" in refusal(None)
    assert "not a folder or a whole zip" in refusal(ROSTERS / "ids.txt")
    monkeypatch.setattr(submissions, "MAX_ZIP_BYTES", 10)
    assert "over the limit" in refusal({"a": ""})
