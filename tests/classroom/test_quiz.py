"""The question banks, as read by parsers that others wrote."""

import html
import re
import zipfile
from fractions import Fraction
from xml.etree import ElementTree

import pytest
import qti2latex as qti
from moodle_xml_parser.parser import parse_file

from iclbook.classroom.quizzes import FORMATS, OFFERED, write_quiz
from iclbook.cli import main
from iclbook.course.catalogue import EXERCISES, WITH_VARIANTS
from iclbook.course.questions import Choice

EACH = -(-1000 // len(WITH_VARIANTS))
"""So many variants of each exercise make at least 1,000."""


def bank(path, system, exercises, variants):
    return write_quiz(path, system, str, exercises=exercises, variants=variants, seed=0)


def three_figures(value):
    return float(value) if isinstance(value, int) else float(f"{float(value):.3g}")


def moodle_verdict(gap, typed):
    """The first answer within whose tolerance a number lies."""
    for option in gap.options:
        centre, margin = map(Fraction, option.answer.split(":"))
        if abs(Fraction(str(typed)) - centre) <= margin:
            return option.score, option.feedback
    return 0, ""


def canvas_items(path):
    """The quiz's groups and single questions, found from its manifest."""
    with zipfile.ZipFile(path) as archive:
        manifest = ElementTree.fromstring(archive.read("imsmanifest.xml"))
        quiz, settings = (
            ElementTree.fromstring(archive.read(file.get("href")))
            for file in qti.findall_anyns(manifest, "file")
        )
    idents = [node.get("ident") for tag in ("item", "section") for node in qti.findall_anyns(quiz, tag)]
    assert len(set(idents)) == len(idents)
    return list(qti.findall_anyns(quiz, "section")[0]), settings


def canvas_accepts(item, typed):
    """Its box rounds to four places, and its importer takes every range to be right, so there must be one."""
    (low,), (high,) = (
        [float(end.text) for end in qti.findall_anyns(item, tag)] for tag in ("vargte", "varlte")
    )
    return low <= round(typed, 4) <= high


def test_moodle_accepts_a_thousand_variants_answers_and_names_each_mistake(tmp_path):
    problems = [
        each
        for topic in bank(tmp_path / "q.xml", "moodle", WITH_VARIANTS, EACH).topics
        for each in topic.variants
    ]
    read = [question for question in parse_file(tmp_path / "q.xml")["cloze"] if "variant" in question.name]
    assert len(read) >= 1000
    for cloze, problem in zip(read, problems, strict=True):
        assert problem.statement.partition("^")[0] in cloze.text_pre_parse
        for gap, question in zip(cloze.gaps, problem.questions, strict=True):
            assert (gap.sub_type, gap.sub_grade) == ("NUMERICAL", 1)
            assert moodle_verdict(gap, three_figures(question.value))[0] == 100
            assert moodle_verdict(gap, float(question.value) * 1.011)[0] == 0
            for value in question.mistakes.values():
                verdict = question.judge_value(three_figures(value)).message
                assert moodle_verdict(gap, three_figures(value)) == (
                    0,
                    re.sub(r"\^(−?\w+)", r"<sup>\1</sup>", verdict),
                )


def test_canvas_accepts_a_thousand_variants_answers_and_names_each_mistake(tmp_path):
    topics = bank(tmp_path / "q.zip", "canvas", WITH_VARIANTS, EACH).topics
    groups = [
        qti.get_group(node)
        for node in canvas_items(tmp_path / "q.zip")[0]
        if qti.extract_tag(node) == "section"
    ]
    asked = [
        parts for topic in topics for parts in zip(*(each.questions for each in topic.variants), strict=True)
    ]
    scaled = set()
    for (drawn, points, items), questions in zip(groups, asked, strict=True):
        assert (drawn, points) == (1, 1)
        for item, question in zip(items, questions, strict=True):
            assert qti.get_qti_metadata(item)["question_type"] == "numerical_question"
            told = re.search(r"Multiply your answer by ([\d,]+)", qti.get_item_stem(item))
            times = int(told[1].replace(",", "")) if told else 1
            scaled |= {question.key} if told else set()
            feedback = html.unescape(" ".join(node.text for node in qti.findall_anyns(item, "mattext")[1:]))
            assert question.solution.rpartition(" = ")[2] in feedback
            assert canvas_accepts(item, times * three_figures(question.value))
            assert canvas_accepts(item, times * float(question.value))
            assert not canvas_accepts(item, times * float(question.value) * 1.021)
            for advice, value in question.mistakes.items():
                assert not canvas_accepts(item, times * three_figures(value))
                assert advice.partition("^")[0] in feedback
    assert "variance" in scaled


def test_the_numbers_in_a_questions_text_give_its_answer(tmp_path):
    assert main(["quiz", "--format", "moodle", "--out", str(tmp_path / "q.xml"), "--exercises", "B1"]) == 0
    read = parse_file(tmp_path / "q.xml")["cloze"]
    assert len({question.text_pre_parse for question in read}) == 50
    for question in read:
        prior, slip = map(float, re.findall(r"probability (0\.\d+)", question.text_pre_parse))
        after_d = slip * (1 - slip) / (prior * slip + (1 - prior) * (1 - slip))
        assert moodle_verdict(question.gaps[0], three_figures(after_d))[0] == 100


def test_conceptual_questions_come_with_their_setting_in_both_formats(tmp_path):
    for system, form in FORMATS.items():
        options = ["--exercises", "all", "--variants", "1", "--title", "A/B <&> quiz"]
        assert main(["quiz", "--format", system, "--out", str(tmp_path / f"q{form.suffix}"), *options]) == 0
    choices = [each for id in OFFERED for each in EXERCISES[id].fixed if isinstance(each, Choice)]
    moodle, (nodes, settings) = parse_file(tmp_path / "q.xml"), canvas_items(tmp_path / "q.zip")
    items = [
        node for node in nodes if qti.get_qti_metadata(node)["question_type"] == "multiple_choice_question"
    ]
    for choice, theirs, item in zip(choices, moodle["multichoice"], items, strict=True):
        assert [option.answer for option in theirs.options if option.score_fraction == 100] == [choice.answer]
        (earning,) = [
            each for each in qti.findall_anyns(item, "respcondition") if qti.findall_anyns(each, "setvar")
        ]
        right = dict(qti.get_choices(item))[qti.findall_anyns(earning, "varequal")[0].text]
        assert html.unescape(right) == choice.answer
    assert "Jamal and Alyssa each build" in moodle["multichoice"][0].text_pre_parse
    stems = " ".join(map(qti.get_item_stem, nodes))
    assert r"\(\eta = 1/2\)" in stems
    assert not re.search(r"\$|<!--|\]\(", stems)
    assert [qti.child_anyns(settings, tag).text for tag in ("title", "points_possible")] == [
        "A/B <&> quiz",
        str(len(nodes)),
    ]
    assert "$course$/top/A//B <&> quiz/B1." in "".join(
        ElementTree.parse(tmp_path / "q.xml").getroot().itertext()
    )


def test_canvas_shows_no_student_the_answers_until_the_instructor_says(tmp_path):
    """quiz_submission.rb shows a submitted quiz, with its feedback, unless `hide_results` forbids it."""
    bank(tmp_path / "q.zip", "canvas", ["B1"], 1)
    assert qti.child_anyns(canvas_items(tmp_path / "q.zip")[1], "hide_results").text == "always"


def test_only_a_seed_gives_the_same_bank_twice(tmp_path):
    def made(*options):
        assert (
            main(
                ["quiz", "--format", "canvas", "--out", str(tmp_path / "q.zip"), "--variants", "2", *options]
            )
            == 0
        )
        return (tmp_path / "q.zip").read_bytes()

    assert made("--seed", "1") == made("--seed", "1") != made() != made()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("q.zip", [], "must end in .xml"),
        ("mine.xml", [], "would be lost"),
        ("q.xml", ["--exercises", "C1"], "no quiz questions of C1"),
        ("q.xml", ["--variants", "0"], "at least 1"),
        ("q.xml", ["--variants", "2001"], "at most 2,000"),
    ],
)
def test_bad_input_writes_nothing(tmp_path, capsys, name, options, message):
    (tmp_path / "mine.xml").write_text("mine", "utf-8")
    assert main(["quiz", "--format", "moodle", "--out", str(tmp_path / name), *options]) == 2
    assert message in capsys.readouterr().err
    assert [(path.name, path.read_text("utf-8")) for path in tmp_path.iterdir()] == [("mine.xml", "mine")]
