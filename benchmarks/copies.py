"""A scratch copy of the book and its library, to edit and build."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def copy_book(folder, *, with_cache, root=ROOT):
    for path in [*root.glob("*.md"), *root.glob("*.yml")]:
        shutil.copy2(path, folder)
    for name in ("assets", "chapters", "exercises", "src", *["_build/cache"] * with_cache):
        if (root / name).exists():
            # A hidden file may be one that a running build is about to rename.
            shutil.copytree(root / name, folder / name, ignore=shutil.ignore_patterns(".*"))


def iclbook(folder, *arguments):
    return python(folder, "-m", "iclbook", *arguments)


def python(folder, *arguments):
    """Run Python in the copy, on the copy's own library, and in its own `.venv` if it has one."""
    return subprocess.run(
        [shutil.which("python", path=folder / ".venv/bin") or sys.executable, *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder / "src"), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
