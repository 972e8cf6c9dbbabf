"""The exported notebooks, run by a real Jupyter kernel from an empty folder."""

import re

import nbformat
import pytest
from nbclient import NotebookClient
from whole_book import BOOK, SITE

from iclbook.publishing.repository import notebook_file

NOTEBOOKS = [notebook_file(BOOK, page) for page in BOOK.pages]
RUNNABLE = [notebook_file(BOOK, page) for page in BOOK.pages if page.code_cells]


def source(name):
    return (SITE / "notebooks" / name).read_text(encoding="utf-8")


def run(text, folder):
    settings = {"timeout": 900, "shutdown_kernel": "immediate", "resources": {"metadata": {"path": folder}}}
    notebook = NotebookClient(nbformat.reads(text, 4), **settings).execute()
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_is_a_valid_notebook_of_plain_markdown_whose_links_hold(name):
    notebook = nbformat.reads(source(name), 4)
    nbformat.validate(notebook)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert not re.findall(r"<!--|:::|[`~]{3}\{|\{cite|\)=\n|\.md\)|\]\(#", prose)
    for target, label in re.findall(r"\]\(([\w-]+\.ipynb)(?:#([\w-]+))?\)", prose):
        assert not label or f'id=\\"{label}\\"' in source(target)
        assert target in NOTEBOOKS


@pytest.mark.parametrize("name", RUNNABLE)
def test_runs_from_top_to_bottom_with_no_warning(name, tmp_path):
    """The build has run these same cells in full and judged them, so a little training will do."""
    outputs = run(re.sub(r'(\\n|")STEPS = [\d_]+', r"\1STEPS = 60", source(name)), tmp_path)
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert list(tmp_path.iterdir()) == []


def test_a_reader_who_changes_the_prior_gets_new_results(tmp_path):
    edited = source("04-exact-bayes.ipynb").replace("jnp.array([PRIOR, 1 - PRIOR])", "jnp.array([0.5, 0.5])")
    assert any("1 | 0.9000 | 0.8200" in output["data"]["text/plain"] for output in run(edited, tmp_path))
