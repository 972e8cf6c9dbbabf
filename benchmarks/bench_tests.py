"""The tests of `make test` after a build, against the first release's, each as its own Makefile runs them."""

import re
import shlex
import time
from pathlib import Path

from benchmarks.baseline import BASELINE, installed_release
from benchmarks.copies import ROOT, iclbook, python
from benchmarks.timing import compare


def after_a_build(folder: Path) -> float:
    if (built := iclbook(folder, "build")).returncode:
        raise SystemExit(built.stdout + built.stderr)
    recipe = re.search(r"(?m)^test:.*\n\t\$\(PY\) (.*)", (folder / "Makefile").read_text(encoding="utf-8"))
    start = time.perf_counter()
    result = python(folder, *shlex.split(recipe[1]))
    taken = time.perf_counter() - start
    print(" ", result.stdout.splitlines()[-1].strip("= "), flush=True)
    return taken


def main():
    with installed_release() as old:
        compare("the tests after a build", after_a_build(ROOT), BASELINE, after_a_build(old), target=2)


if __name__ == "__main__":
    main()
