"""The package, installed outside any checkout, at both ends of the versions that it allows."""

import json
import os
import shutil
import tomllib

import pytest
from installing import copy_checkout, new_environment, run, uv
from whole_book import BOOK, PAGES

AWKWARD = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "JAX_ENABLE_X64": "1"}
TOOLS = ("beartype", "hmmlearn", "ipykernel", "nbclient", "pytest", "pytest-xdist")


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path: path.stat().st_mtime_ns for path in paths}


def lower_bounds():
    project = tomllib.loads(BOOK.read("pyproject.toml"))["project"]
    return [needed.replace(">=", "==") for needed in project["dependencies"] if ">=" in needed]


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """What to ask pip for, to get a wheel or a git checkout."""
    folder = tmp_path_factory.mktemp("sources")
    checkout = copy_checkout(folder / "checkout")
    for command in (("init",), ("add", "."), ("commit", "--no-gpg-sign", "--message", "Copy")):
        run("git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *command, cwd=checkout)
    uv("build", "--wheel", "--out-dir", folder, cwd=checkout)
    return {"wheel": next(folder.glob("*.whl")), "git": f"iclbook @ git+{checkout.as_uri()}"}


def oldest(folder, package, *tools):
    """On the oldest Python, beside the oldest libraries."""
    return new_environment(folder / "env", package, *lower_bounds(), *tools, cwd=folder, python="3.11")


def newest(folder, package):
    """With no lock, on Binder's Python. The checkout's own tests cover 3.15."""
    return new_environment(folder / "env", package, cwd=folder, python="3.14")


@pytest.fixture(scope="module")
def courses(tmp_path_factory):
    """A folder for each set of libraries. Its page cache serves a second install with the same files."""
    return {install: tmp_path_factory.mktemp("home") / "mon cours été" for install in (oldest, newest)}


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("install", [oldest, newest])
def test_an_installed_package_does_everything_and_writes_nothing_into_itself(
    install, source, sources, courses, tmp_path
):
    programs, work = install(tmp_path, sources[source]), courses[install]
    work.mkdir(exist_ok=True)
    for path in [*work.glob("_build/*"), *work.iterdir()]:
        if path.is_dir() and path.name not in ("_build", "cache"):
            shutil.rmtree(path)
    package = next(programs.parent.rglob("site-packages/iclbook"))
    before = files(package)

    def iclbook(*arguments):
        return run(programs / "iclbook", *arguments, cwd=work, env=os.environ | AWKWARD)

    (work / "class.txt").write_text("007\n008\n", encoding="utf-8")
    assert "numbers checked" in iclbook("build", "--out", "site")
    assert all((work / "site" / f"{name}.html").exists() for name in PAGES)
    assert f"Wrote {len(PAGES)} notebooks" in iclbook("notebooks", "notebooks")
    counted = json.loads(iclbook("audit", "counting", "--json"))
    assert counted["martingale_gap"] == pytest.approx(0.0242, abs=5e-5)
    assert "FAILS" in iclbook("audit", "switching")
    iclbook("assign", "class.txt", "--out", "week")
    assert len(list((work / "week/handouts").glob("*.html"))) == 2
    assert files(package) == before


def test_the_library_and_the_notebooks_work_with_the_oldest_libraries(sources, tmp_path):
    programs = oldest(tmp_path, sources["wheel"], *TOOLS)
    settings = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    tests = [f"tests/{name}" for name in ("library", "experiments", "audits", "book/test_notebooks.py")]
    run(
        programs / "python",
        "-m",
        "pytest",
        "-n",
        "2",
        "-p",
        "no:cacheprovider",
        *tests,
        cwd=BOOK.root,
        env=settings,
    )
