"""The first release, to measure against."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import unpack_archive
from tempfile import TemporaryDirectory

from benchmarks.copies import ROOT

BASELINE = "aa0470b"


@contextmanager
def release() -> Iterator[Path]:
    """Its whole checkout, from git's history."""
    with TemporaryDirectory() as folder:
        archive = Path(folder, "release.zip")
        subprocess.run(["git", "archive", "-o", archive, BASELINE], cwd=ROOT, check=True)
        unpack_archive(archive, folder)
        yield Path(folder)


@contextmanager
def installed_release() -> Iterator[Path]:
    """With a `.venv` from its own lock, since its book fails its gate with today's libraries."""
    with release() as folder:
        locks = "-r requirements.txt -r requirements-dev.txt"
        for command in ("venv --python 3.11", f"pip install --python .venv --compile-bytecode {locks}"):
            subprocess.run([sys.executable, "-m", "uv", "--quiet", *command.split()], cwd=folder, check=True)
        yield folder


@contextmanager
def sources() -> Iterator[tuple[Path, Path]]:
    """Today's package and the baseline's, each as a folder for PYTHONPATH."""
    with release() as folder:
        yield ROOT / "src", folder / "src"
