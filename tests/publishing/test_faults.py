"""Faults that need no run. Each is named with its line, and `check` and `build` list the same."""

import pytest
from written_book import WrittenBook, png

from iclbook.pages.faults import faults, output_faults

CELL = "```{{code-cell}} ipython3\n{}\nx = 1\n```"
BROKEN = {
    "unknown directive {tipp}": ":::{tipp}\nHi\n:::",
    "unknown directive {nested}": "- :::{nested}\n  Hi\n  :::",
    "unknown role {blink}": "So {blink}`what`.",
    "link target not found: 'nowhere'": "[A link](#nowhere)",
    "link target not found: 'gone.md'": "[A link](gone.md)",
    "link target not found: 'lost.md'": "[A link][name]\n\n[name]: lost.md",
    "'front' is on index.md, not page.md": "[A link](page.md#front)",
    "the label 'front' is already used at index.md:1": "(front)=\n## Again",
    "{numref} needs the name of a figure": "{numref}`front`",
    "the glossary has no term 'zest'": "{term}`zest`",
    "nobody is cited, but is not in references.bib": "{cite:t}`nobody`",
    r"bad LaTeX in $\nonsense$": r"So $\nonsense$.",
    r"bad LaTeX in $\frac{a}$": "$$\n\\frac{a}\n$$",
    r"bad LaTeX in $\oops$": CELL.format(":caption: $\\oops$"),
    "equations are not numbered": "$$\nx\n$$ (eq)",
    "unknown tag 'hide-inptu': did you mean 'hide-input'?": CELL.format(":tags: [hide-inptu]"),
    "unknown tag 'slow remove-cell'": CELL.format(":tags: [slow remove-cell]"),
    "a workbench needs this cell's code": CELL.format(":tags: [workbench-setup, remove-cell]"),
    "tags must be a list": CELL.format(":tags: remove-cell"),
    "the options are not valid YAML": CELL.format(":tags: [remove-cell"),
    "has no option 'tag': did you mean 'tags'?": CELL.format(":tag: [remove-cell]"),
    "each option must be given once": CELL.format(":tags: [slow]\n:tags: [hide-input]"),
    "tags must stand on the cell's first line": CELL.format("# tags: [remove-cell]"),
    "a code cell must stand at the top level": "- ```{code-cell}\n  x = 1\n  ```",
    "{hint-start} must stand at the top level": "> :::{hint-start}\n> :::",
    "hint-end is out of place": ":::{hint-end}\n:::",
    "text inside {exercise} would not be shown": ":::{exercise} B1\nDo it.\n:::",
    "there is no exercise 'Z9'": ":::{exercise} Z9\n:::",
    "this {note} is empty": ":::{note}\n:::",
    "there is no image 'dog.png'": "![A dog](dog.png)",
    "is on another site": "![A dog](https://example.org/dog.png)",
    "HTML cannot load a file": '<img src="cat.png" alt="A cat">',
    "an image needs alt text": "![](cat.png)",
    "a figure needs both a caption and alt text": ":::{figure} cat.png\n:alt: A cat\n:::",
    "the option width cannot be 'wide'": ":::{image} cat.png\n:alt: A cat\n:width: wide\n:::",
    "this diagram has changed": "```{mermaid}\n:alt: A\n:caption: B\nflowchart LR\n```",
    "{mermaid} has no option 'colour'": "```{mermaid}\n:colour: red\nflowchart LR\n```",
    "the option align cannot be 'up'": "```{mermaid}\n:align: up\nflowchart LR\n```",
    "drawn once for all readers": "```{mermaid}\n:alt: A\n:caption: B\na<!--if solutions-->b<!--end-->\n```",
    "cannot read none.mmd": "```{mermaid} none.mmd\n:alt: A\n:caption: B\n```",
    "unknown language 'pyhton'": "```pyhton\nx\n```",
    "this heading is ####, with no ### above it": "#### Deep",
    "a heading cannot stand in a fold": ":::{dropdown} More\n## Inside\n:::",
    "caption must be a paragraph": ":::{figure} cat.png\n:alt: A cat\n- A list\n:::",
    "the footnote [^lost] is defined 0 times": "So.[^lost]",
    "nothing refers to the footnote [^spare]": "[^spare]: A note.",
    "<!--if solutions--> needs <!--end-->": "So<!--if solutions--> long\n\nand<!--end-->",
    "a mark must be": "So<!--if paper--> long<!--end-->",
    "solution-start has no solution-end": ":::{solution-start}\n:::",
}


def book_with(folder, text):
    return WrittenBook(folder, {"index.md": "(front)=\n# Front\n", "page.md": text, "cat.png": png()})


def found(written):
    return list(map(str, faults(written.book, written.book.pages)))


@pytest.mark.parametrize("message", BROKEN)
def test_a_fault_is_named_with_its_line(tmp_path, message):
    problems = found(book_with(tmp_path, f"# Page\n\nSome\nwords.\n\n{BROKEN[message]}\n"))
    assert [problem for problem in problems if problem.startswith("page.md:6: ") and message in problem], (
        problems
    )


def test_check_and_build_list_the_same_problems_in_one_pass(tmp_path):
    book = book_with(tmp_path, "# Page\n\nIt is 0.25.\n\n" + "\n\nAnd:\n\n".join(BROKEN.values()) + "\n")
    checked, built = book.run("check"), book.run("build")
    assert (checked.status, built.status) == (1, 1)
    listed = [
        [line for line in output.splitlines() if line.startswith("page.md:")]
        for _, output in (checked, built)
    ]
    assert listed[0] == listed[1]
    assert [message for message in (*BROKEN, "0.25 is not tied") if message not in built.output] == []
    assert not list(book.site.rglob("*.html"))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"page.md": "No title.\n"}, "page.md:1: a page needs a title"),
        ({"search.md": "# Search\n"}, "search.md:1: the site needs search.html"),
        (
            {"docs/page.md": "# Page\n"},
            "docs/page.md:1: exclude_patterns in _config.yml leaves this page out",
        ),
        (
            {"page.md": "# Page\n\n:::{glossary}\nPrior: a guess.\n:::\n"},
            "page.md:4: a glossary's entry must read",
        ),
        (
            {"page.md": "# Page\n\n:::{glossary}\n**Prior.** A guess.\n\n  More.\n:::\n"},
            "page.md:6: a glossary's entry must read",
        ),
        (
            {"page.md": "# Page\n\n:::{self-check}\n:::\n"},
            "page.md:3: {self-check} must follow an {exercise}",
        ),
        (
            {"page.md": "# Page\n\n{cite:t}`a`\n", "assets/references.bib": "@book{a, title"},
            "not valid BibTeX",
        ),
    ],
)
def test_a_fault_of_a_whole_page_is_named(tmp_path, files, message):
    (problem,) = found(WrittenBook(tmp_path, files))
    assert message in problem


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ("chapters:\n- file: gone", "cannot read gone.md"),
        ("chapters:\n- file: index", "lists index twice"),
        ("chapters:\n- page", "as `- file: NAME`"),
        ("parts:\n- caption: Empty\n  chapters:", "with nothing under it"),
    ],
)
def test_a_fault_in_the_contents_stops_both_commands_alike(tmp_path, entries, message):
    book = WrittenBook(tmp_path, {"_toc.yml": f"format: jb-book\nroot: index\n{entries}\n"})
    assert book.run("check") == book.run("build")
    assert message in book.run("build").output


def test_notebooks_are_not_written_from_a_page_whose_solution_is_unmarked(tmp_path):
    book = book_with(tmp_path, "# Page\n\n:::{solutoin-start}\n:::\nThe secret.\n\n:::{solution-end}\n:::\n")
    assert book.run("notebooks", "out", "--student").status == 2
    assert not (tmp_path / "out").exists()


def test_latex_that_a_cell_displays_is_read_too():
    assert list(output_faults({"text/latex": r"$\displaystyle x^2$"})) == []
    (fault,) = output_faults({"text/latex": r"$$\oops$$"})
    assert fault.startswith(r"bad LaTeX in $\oops$")
