import re
import shutil
from unicodedata import normalize

import pytest
from pypdf import PdfReader
from written_book import WrittenBook, png

from benchmarks.copies import ROOT, copy_book, iclbook
from iclbook.course.catalogue import EXERCISES

VOLUMES = ("chapter", "exercises", "solutions")


def letters(text):
    return re.sub(r"[^a-z]", "", normalize("NFKD", text).lower())


@pytest.fixture(scope="module")
def readers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("print")
    copy_book(folder, with_cache=True)  # Printing rebuilds the site, which other tests are reading.
    result = iclbook(folder, "pdf")
    assert result.returncode == 0, result.stderr
    return {name: PdfReader(folder / f"_build/pdf/{name}.pdf") for name in VOLUMES}


@pytest.fixture(scope="module")
def sheets(readers):
    return {
        name: [" ".join(sheet.extract_text().split()) for sheet in readers[name].pages] for name in VOLUMES
    }


def test_solutions_are_only_where_they_belong(sheets):
    assert "0.8636" in "".join(sheets["chapter"])
    for name, solved in (("exercises", False), ("solutions", True)):
        text = " ".join(sheets[name])
        assert "B7." in text
        assert ["6561/7561" in text, "All the answers" in text, "In the solutions" in text] == [solved] * 3


def test_the_contents_and_the_references_give_true_page_numbers(sheets):
    chapter = sheets["chapter"]
    start = int(re.search(r"Exact Bayes (\d+)", chapter[0])[1])
    assert chapter[start - 1].startswith("4. Exact Bayes")
    references = re.findall(r"[Ss]ection (\d+) \(p\. ?(\d+) ?\)", " ".join(chapter))
    assert len(references) > 15
    assert [pair for pair in references if not chapter[int(pair[1]) - 1].startswith(f"{pair[0]}. ")] == []


@pytest.mark.parametrize("name", VOLUMES)
def test_nothing_speaks_of_a_web_page_or_its_controls(sheets, name):
    words = r".{0,40}\b(?:pages? \d|sliders?\b|drag the|buttons?\b|press Run|Check your answers).{0,40}"
    assert re.findall(words, " ".join(sheets[name]), re.IGNORECASE) == []


@pytest.mark.parametrize("name", VOLUMES)
def test_no_sheet_is_blank_or_ends_on_a_heading(readers, sheets, name):
    def headings(outline):
        return [
            text for item in outline for text in (headings(item) if isinstance(item, list) else [item.title])
        ]

    titles = {"".join(title.split()) for title in headings(readers[name].outline)}
    assert len(titles) > 20
    assert all(map(letters, sheets[name]))
    last_lines = ["".join(sheet.extract_text().splitlines()[-2].split()) for sheet in readers[name].pages[1:]]
    assert [line for line in last_lines if line in titles] == []


@pytest.mark.parametrize("name", ["exercises", "solutions"])
def test_what_only_a_form_asks_is_printed(sheets, name):
    text = letters("".join(sheets[name]))
    asked = [question for exercise in EXERCISES.values() for question in exercise.questions]
    wanted = [words for question in asked for words in (question.label, *getattr(question, "options", ()))]
    assert [words for words in wanted if letters(words) not in text] == []


def test_an_image_is_printed_from_a_page_in_a_folder(tmp_path):
    WrittenBook(tmp_path, {"part/lesson.md": "# Lesson\n\n![A cat](<a cat.png>)\n", "part/a cat.png": png()})
    shutil.copytree(ROOT / "src", tmp_path / "src")
    result = iclbook(tmp_path, "pdf")
    assert result.returncode == 0, result.stderr
    sheets = PdfReader(tmp_path / "_build/pdf/chapter.pdf").pages
    assert [found.image.size for sheet in sheets for found in sheet.images] == [(120, 60)]
