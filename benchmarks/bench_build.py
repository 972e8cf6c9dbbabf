"""The checked build against the best stock set-up, and what each edit costs."""

import os
import re
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import nbformat
from jupyter_cache import get_cache
from jupyter_cache.executors import load_executor

from benchmarks.baseline import BASELINE, installed_release
from benchmarks.copies import copy_book, iclbook
from benchmarks.timing import compare, limit, seconds
from iclbook.pages.book import Book
from iclbook.running.cache import worker_environment
from iclbook.running.runner import shared_settings

PEAK_KILOBYTES = "import resource; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
ROUNDS = 3
"""The two sides take turns, and the best of each counts, since a shared machine's speed drifts."""


def build(folder):
    """How long a build takes, and which pages it ran."""
    start = time.perf_counter()
    result = iclbook(folder, "build")
    if result.returncode:
        raise SystemExit(result.stdout + result.stderr)
    return time.perf_counter() - start, re.findall(r"\] (\S+\.md):", result.stdout)


def with_jupyter_cache(folder):
    """Its parallel executor, with the slow pages first and our settings. Returns the time and its records."""
    # One path for all rounds, since the pool's workers keep their first settings.
    scratch = folder / ".stock"
    scratch.mkdir()
    cache, pages = get_cache(scratch / "results"), Book(folder, folder).pages
    for page in sorted(pages, key=lambda page: not any("slow" in cell.tags for cell in page.code_cells)):
        if page.code_cells:
            sources = [*(cell.body for cell in page.code_cells), PEAK_KILOBYTES]
            notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
            nbformat.write(notebook, folder / f"{page.name}.ipynb")
            cache.add_nb_to_project(str(folder / f"{page.name}.ipynb"))
    settings = {name: value for name, value in worker_environment().items() if name != "MPLBACKEND"}
    settings |= shared_settings(str(scratch / "compiled"))
    settings["JAX_NUM_CPU_DEVICES"] = "1"  # Pages that run side by side are quickest with one each.
    with patch.dict(os.environ, settings):
        taken = seconds(lambda: load_executor("local-parallel", cache).run_and_cache(timeout=600), repeats=1)
    bundles = [cache.get_cache_bundle(record.pk) for record in cache.list_cache_records()]
    if len(bundles) != sum(bool(page.code_cells) for page in pages):
        raise SystemExit("jupyter-cache could not run every page")
    for bundle in bundles:
        Path(bundle.record.uri).unlink()
    shutil.rmtree(scratch)
    return taken, bundles


def report_pages(bundles):
    times = [bundle.record.data["execution_seconds"] for bundle in bundles]
    sizes = [int(bundle.nb.cells[-1].outputs[0].text) / 1024 for bundle in bundles]
    for bundle, taken, size in zip(bundles, times, sizes, strict=True):
        print(f"  {Path(bundle.record.uri).stem}: {taken:.1f} s, {size:.0f} MB")
    limit("slowest page", max(times), "s", most=40)
    limit("largest page", max(sizes), "MB", most=1000)


def append(path, text):
    path.write_text(path.read_text(encoding="utf-8") + text, encoding="utf-8")


def build_without(folder, *names):
    for name in ("html", ".doctrees", *names):
        shutil.rmtree(folder / "_build" / name)
    return build(folder)[0]


def cold_build(folder):
    """The workbenches' runtime is a download, like the packages, so it is fetched before the clock starts."""
    build(folder)
    colds, stocks, sphinxes = [], [], []
    for _ in range(ROUNDS):
        colds.append(build_without(folder, "cache/runs", "cache/fonts"))
        stocks.append(with_jupyter_cache(folder))
        sphinxes.append(build_without(folder))
        print(f"  a round: {colds[-1]:.1f} s, against {stocks[-1][0] + sphinxes[-1]:.1f} s", flush=True)
    cold, sphinx, (running, bundles) = min(colds), min(sphinxes), min(stocks, key=lambda stock: stock[0])
    report_pages(bundles)
    compare(
        "cold checked build", cold, f"jupyter-cache, then Sphinx ({sphinx:.1f} s)", running + sphinx, target=2
    )
    limit("cold checked build", cold, "s", most=90)
    return cold


def idle(folder):
    build(folder)
    return seconds(lambda: build(folder), repeats=5)


def prose_edit(folder):
    append(folder / "chapters/06-martingale-test.md", "\nOne more sentence.\n")
    return build(folder)[0]


def main():
    with TemporaryDirectory() as scratch, installed_release() as old:
        folder = Path(scratch)
        copy_book(folder, with_cache=True)
        cold = cold_build(folder)
        compare("a build with nothing changed", idle(folder), BASELINE, idle(old), target=2)

        edited = min(prose_edit(folder) for _ in range(ROUNDS))
        compare("rebuild after a prose edit", edited, "cold build", cold, target=15)

        for file in ("cli.py", "classroom/grading/marking.py"):
            append(folder / "src/iclbook" / file, "# An edit.\n")
            ran = [name for name in build(folder)[1] if name.startswith("chapters/")]
            limit(f"run again after an edit to {file}", len(ran), "chapter pages", most=0)


if __name__ == "__main__":
    main()
