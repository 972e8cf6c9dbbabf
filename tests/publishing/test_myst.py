"""Ordinary MyST, on the site and in the notebook, in both editions."""

import re
from base64 import b64encode
from html import escape

import pytest
from written_book import WrittenBook, png

from iclbook.course.catalogue import EXERCISES
from iclbook.errors import InputError
from iclbook.pages import diagrams
from iclbook.pages.markup import CALLOUTS
from iclbook.pages.statements import statement_html
from iclbook.publishing.web import svg

BOXES = "\n".join(f":::{{{kind}}}\nInside the {kind}.\n:::\n" for kind in CALLOUTS)
LESSON = f"""# A lesson

{BOXES}
```{{note}} A note of one line.
```

::::{{admonition}} Folded *away*
:class: dropdown
:::{{figure}} /assets/a cat.png
:alt: A cat: "asleep" #one
:name: Fig:Cat
:width: 50%
The caption, after {{cite:t}}`book`.
:::
::::

1. An item.

   :::{{warning}}
   In a list.
   :::
2. Another, with ![a small cat](<../assets/a cat.png>).

```{{image}} ../assets/a cat.png
:alt: A bare cat
```

(the-section)=
## The section

---

> ***

A claim,[^why] H{{sub}}`2`O and {{math}}`x^2`.
See {{numref}}`fig:cat`, {{ref}}`the-section`, {{doc}}`../index`,
[by name][front], [the data](../assets/references.bib) and {{cite:p}}`doi,bare`. `[not](a.md) <!--link-->`.

% A remark for authors.

### On $x$

Apple
: A fruit.

```{{math}}
:name: sum
a + b
```

```{{code-block}} python
print("[not](a.md)")
```

[The sum](#sum).<!--if screen--> Drag it.<!--end-->

```{{mermaid}}
:caption: A *diagram*
:alt: Two boxes
:name: boxes
:align: left
:title: Flow
:config: {{"theme": "base"}}
:zoom:
flowchart LR
  a --> b
```

```{{mermaid}} flow.mmd
:caption: From a file, unlike {{numref}}`boxes`
:alt: Two more
```

[^why]: The reason,
    on [two lines](../index.md).

[front]: ../index.md
"""
EXERCISE = """# Problems

Try them.<!--if solutions--> The solutions follow.<!--end--> [One way](#one-way).

```{code-cell} ipython3
:caption: A drawn cat
:alt: Teal
from IPython.display import Image
Image("assets/a cat.png")
```

:::{exercise} B1
:::

:::{self-check}
:::

:::{solution-start}
:::
(one-way)=
Multiply.

```{code-cell} ipython3
print("value", 6 * 7)
```
:::{solution-end}
:::

## All the answers

:::{answers-start}
:::
```{code-cell} ipython3
:tags: [hide-input]
from iclbook.display import table
table({"Answer": [6 * 9]})
```
:::{answers-end}
:::
"""
REFERENCES = r"""
@book{book, author = {M{\"u}ller, Ann and Day, Bo}, title = {On GPT}, publisher = {A Press}, year = {2013}}
@article{doi, author = {Roe, Jo}, title = {A Paper}, journal = {J. Tests}, year = {1999},
  doi = {10.1000/a_b(1)}}
@article{bare, doi = {10.1000/bare}}
"""
EMBEDDED = f"data:image/png;base64,{b64encode(png()).decode()}"


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    files = {
        "part/lesson.md": LESSON,
        "part/flow.mmd": "flowchart LR\n  c --> d\n",
        "problems.md": EXERCISE,
        "references.md": "# References\n\n:::{bibliography}\n:::\n",
        "assets/references.bib": REFERENCES,
        "assets/a cat.png": png(),
    }
    book = WrittenBook(tmp_path_factory.mktemp("myst"), files)
    book.draw_diagrams()
    for command in (["check", "--accept"], ["build"], ["build", "--student"]):
        book.succeed(*command)
    return book


@pytest.fixture(scope="module")
def article(book):
    return book.html("part/lesson")


@pytest.fixture(scope="module")
def notebook(book):
    return "\n\n".join(book.notebook("lesson"))


def test_no_myst_reaches_a_reader(article, notebook):
    for text in (article.get_text(), notebook):
        assert not re.findall(r":::|\{\w+\}|\[\^|\)=|^: |remark for|\]: ", text, re.MULTILINE)
        assert text.count("[not](a.md)") == 2
        assert "<!--link-->" in text


@pytest.mark.parametrize("kind", CALLOUTS)
def test_a_box_has_its_title_and_its_text(article, notebook, kind):
    assert [part.text for part in article.select_one(f".icl-{kind}").select("p")] == [
        CALLOUTS[kind],
        f"Inside the {kind}.",
    ]
    assert f"> **{CALLOUTS[kind]}**\n> \n> Inside the {kind}." in notebook


def test_directives_nest_in_folds_and_lists(article, notebook):
    assert article.select_one("details figure img")
    assert article.summary.em.text == "away"
    assert "In a list." in article.select_one("ol > li > .icl-warning").text
    assert len(article.select("ol > li")) == 2
    assert "   > In a list." in notebook
    assert "> A note of one line." in notebook


def test_images_are_published_and_travel_in_the_notebook(book, article, notebook):
    alts = ['A cat: "asleep" #one', "a small cat", "A bare cat"]
    assert [image["alt"] for image in article.select("img")] == alts
    assert (book.site / "_images/a cat.png").read_bytes() == png()
    assert re.findall(f'<img src="{re.escape(EMBEDDED)}" alt="(.*?)">', notebook) == list(map(escape, alts))
    assert article.figcaption.text.split()[:4] == ["Fig.", "1", "The", "caption,"]
    assert "**Figure.** The caption, after [Müller and Day (2013)](references.ipynb#book)." in notebook


def test_a_cells_png_is_a_figure_with_its_caption_and_alt_text(book, tmp_path):
    figure = book.html("problems").figure
    assert (figure.img["alt"], figure.img["src"]) == ("Teal", EMBEDDED)
    assert "A drawn cat" in figure.figcaption.text
    book.succeed("figures", tmp_path)
    names = ["lesson-1.png", "lesson-2.svg", "lesson-3.svg", "problems-1.png"]
    assert sorted(path.name for path in tmp_path.glob("[!.]*")) == names
    assert (tmp_path / "problems-1.png").read_bytes() == png()


@pytest.mark.parametrize("box", ["0 0 100 50", "0,0,100,50", "0, 0, 100, 50"])
def test_a_cells_own_svg_is_as_wide_as_its_box(box):
    assert "max-width:110px" in svg.inline(f'<svg viewBox="{box}"></svg>', "Alt text", "a")


def test_links_and_footnotes_lead_to_their_places(article, notebook):
    links = {link.text: link["href"] for link in article.select("p a")}
    assert {
        "Fig. 1": "#fig-cat",
        "The section": "#the-section",
        "Front": "../index.html",
    }.items() <= links.items()
    assert all(article.find(id=address[1:]) for address in links.values() if address.startswith("#"))
    assert "The reason" in article.find(id=links["[1]"][1:]).text
    assert 'A claim,<sup><a href="#note-1">1</a></sup>' in notebook
    assert notebook.endswith('<a id="note-1"></a><sup>1</sup> The reason,\non [two lines](index.ipynb).')
    assert "[by name](index.ipynb)" in notebook
    for label in re.findall(r"\(lesson\.ipynb#(.*?)\)", notebook):
        assert f'<a id="{label}">' in notebook


def test_books_and_references_with_only_a_doi_are_listed(book):
    entries = {entry["id"]: entry for entry in book.html("references").select("p[id]")}
    assert entries["book"].text == "Müller and Day (2013). Ann Müller and Bo Day. On GPT. A Press, 2013."
    assert entries["doi"].a["href"] == "https://doi.org/10.1000/a_b(1)"
    assert entries["bare"].a["href"] == "https://doi.org/10.1000/bare"


def test_mermaids_options_work_and_nothing_is_loaded_for_it(book, article):
    figure = article.find(id="boxes")
    assert "align-left" in figure["class"]
    assert (figure.select_one(".icl-zoom svg")["aria-label"], figure.figcaption.em.text) == (
        "Two boxes",
        "diagram",
    )
    first, second = (cell for cell in book.book.page("part/lesson").cells if cell.kind == "mermaid")
    assert [svg.text for svg in article.select("svg")] == [f"line {first.line}", f"line {second.line}"]
    assert diagrams.source(book.book, first).startswith(
        '---\nconfig: {"theme": "base"}\ntitle: "Flow"\n---\nflowchart'
    )
    assert b"mermaid" not in (book.site / "part/lesson.html").read_bytes()


def test_a_notebooks_solutions_and_answers_show_their_values(book, tmp_path):
    solution, answers = (cell for cell in book.notebook("problems") if cell.startswith("<details"))
    assert "value 42" in solution
    assert ">54</td>" in answers
    assert "import table" not in answers
    book.succeed("notebooks", tmp_path)
    assert (tmp_path / "problems.ipynb").read_bytes() == (book.site / "notebooks/problems.ipynb").read_bytes()


def test_a_notebooks_first_cell_says_how_to_get_a_missing_package(book, monkeypatch):
    first = book.notebook("problems")[0]
    exec(first, {})
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(SystemExit, match="%pip install"):
        exec(first, {})
    assert book.notebook("lesson")[0].startswith("# A lesson")


def test_the_student_edition_keeps_the_questions_and_no_trace_of_the_rest(book):
    for edition, solved in (("html", True), ("student", False)):
        for text in (book.html("problems", edition).text, "".join(book.notebook("problems", edition))):
            traces = ("solutions follow", "All the answers", "Multiply", "value 42")
            assert [trace in text for trace in traces] == [solved] * 4
            assert all(question.label in text for question in EXERCISES["B1"].questions)
    assert book.html("problems", "student").p.decode() == "<p>Try them. One way.</p>"


SECRET = "<!--if solutions-->The secret.<!--end-->"
MARKED = f"""# Marked

A {{term}}`prior`.

- An item.

  ```{{note}}
  In a list. {SECRET}
  ```

::::{{dropdown}} A fold {SECRET}
```{{tip}} A title
{SECRET}
```
What stays.
::::

:::{{warning}}
{SECRET}
:::

:::{{figure}} cat.png
:alt: A cat. {SECRET}
A caption. {SECRET}
:::
"""


def test_words_for_readers_of_solutions_reach_no_student_wherever_they_stand(tmp_path):
    glossary = f"# Glossary\n\n:::{{glossary}}\n**Prior.** A first belief. {SECRET}\n:::\n"
    book = WrittenBook(tmp_path, {"marked.md": MARKED, "words.md": glossary, "cat.png": png()})
    book.succeed("build")
    assert book.html("marked").decode().count("The secret.") == MARKED.count(SECRET) + 1  # And the term's.
    book.succeed("build", "--student")
    files = [file for file in (tmp_path / "_build/student").rglob("*") if file.is_file()]
    assert [file.name for file in files if re.search(rb"The secret|\"secret\"", file.read_bytes())] == []
    article = book.html("marked", "student")
    assert [box.p.text for box in article.select(".admonition")] == ["Note"]
    assert article.details.text.split() == ["A", "fold", "What", "stays."]


def test_a_statement_travels_as_a_student_reads_it_on_the_page(tmp_path):
    words = (
        f"Use {{doc}}`index`, [this](index.md), $[1-p](q)$ and ![a cat](cat.png).{SECRET}\n\n% The secret."
    )
    files = {"problems.md": f"# Problems\n\n:::{{exercise}} B1\n:::\n{words}\n", "cat.png": png()}
    statement = statement_html(WrittenBook(tmp_path, files).book, "B1")
    assert (
        statement == "<p>Use Front, this, "
        r'<span class="math inline">\([1-p](q)\)</span> and a cat.</p>'
        "\n"
    )


def test_a_statement_with_a_fault_is_not_exported(tmp_path):
    page = "# Problems\n\n:::{exercise} B1\n:::\nDo it.<!--if solutions--> The secret.\n"
    with pytest.raises(InputError, match=r"problems\.md:5: <!--if solutions--> needs <!--end-->"):
        statement_html(WrittenBook(tmp_path, {"problems.md": page}).book, "B1")
