"""The build's end of the worker process."""

import json
import multiprocessing
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from iclbook.machine import cores
from iclbook.pages.book import Book
from iclbook.pages.cells import Page
from iclbook.running.cache import worker_environment
from iclbook.running.worker import TIMEOUT

FORKS = "forkserver" in multiprocessing.get_all_start_methods()

# None of these is the package's own, so a runner that stays open sees every edit to the library.
EVERY_PAGE = [
    "IPython.core.interactiveshell",
    "matplotlib.pyplot",
    "matplotlib.backends.backend_svg",
    "matplotlib_inline.backend_inline",
]
MOST_PAGES = [*EVERY_PAGE, "jax.numpy", "jaxtyping"]
SOME_PAGES = [*MOST_PAGES, "equinox", "optax", "scipy.optimize", "scipy.stats"]


def worth_preloading(pages: int) -> list[str]:
    """Loading a library in advance pays only if several pages then import it."""
    return EVERY_PAGE if pages == 1 else MOST_PAGES if pages <= 2 * cores() else SOME_PAGES


def shared_settings(scratch: str) -> dict[str, str]:
    """With these, pages keep out of the user's IPython profile, and reuse what another page has compiled."""
    return {
        "IPYTHONDIR": scratch,
        "JAX_COMPILATION_CACHE_DIR": str(Path(scratch, "compiled")),
        "JAX_COMPILATION_CACHE_MAX_SIZE": str(2**30),  # Only a cache with a limit is locked while in use.
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0.03",
    }


class Runner:
    """Runs pages. Its process starts by the first batch, and serves any more until the `with` block ends.

    With `pin`, pages that run side by side keep to a core each, where the system allows that.
    """

    def __init__(
        self,
        preload: Sequence[str] = SOME_PAGES,
        *,
        fork: bool = FORKS,
        timeout: float = TIMEOUT,
        pin: bool = True,
    ) -> None:
        method = "forkserver" if fork else "spawn"
        self._command = [sys.executable, "-P", "-m", "iclbook.running.worker", method, *preload]
        self._timeout, self._pin, self._stack = timeout, pin, ExitStack()
        self._worker: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._worker = None
        self._stack.close()

    def run(self, book: Book, pages: Sequence[Page]) -> Iterator[dict[str, Any]]:
        """Each page's result, as it ends."""
        worker, owed = self.start(), len(pages)
        assert worker.stdin and worker.stdout
        slow_first = sorted(pages, key=lambda page: not any("slow" in cell.tags for cell in page.code_cells))
        jobs = [self._job(book, page) | {"one_core": self._pin and len(pages) > 1} for page in slow_first]
        try:
            worker.stdin.write(json.dumps(jobs).encode() + b"\n")
            worker.stdin.flush()
            while owed and (line := worker.stdout.readline()):
                if line.strip():
                    owed -= 1
                    yield json.loads(line)
        finally:
            if owed:  # The rest of this batch must not be taken for the next one's.
                self.__exit__()

    def start(self) -> subprocess.Popen[bytes]:
        """Begin to load the libraries now, so that they are ready when the first batch comes."""
        if not self._worker:
            self._scratch = self._stack.enter_context(TemporaryDirectory())
            environment, pipe = worker_environment() | shared_settings(self._scratch), subprocess.PIPE
            self._worker = subprocess.Popen(self._command, stdin=pipe, stdout=pipe, env=environment)
            self._stack.enter_context(self._worker)
        return self._worker

    def _job(self, book: Book, page: Page) -> dict[str, Any]:
        return {
            "name": page.name,
            "root": str(book.root.resolve()),
            "folder": str((book.root.resolve() / page.file).parent),
            "cells": [cell.body for cell in page.code_cells],
            "environment": worker_environment() | shared_settings(self._scratch),
            "scratch": self._scratch,
            "started": time.time(),
            "timeout": self._timeout,
        }
