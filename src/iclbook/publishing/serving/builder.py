"""A process that stays alive between builds, so that a save does not wait for Sphinx to be imported."""

import gc
import io
import multiprocessing
import re
import signal
import sys
import traceback
from contextlib import redirect_stderr, suppress
from multiprocessing.connection import Connection
from pathlib import Path

from iclbook.errors import InputError
from iclbook.pages.book import Book
from iclbook.publishing.site import build_draft
from iclbook.running.runner import Runner

_COLOUR = re.compile(r"\x1b\[[\d;]*m")


class Builder:
    """Builds drafts of a book in `state`. Close it when the library changes: the next build starts afresh."""

    def __init__(self, book: Book, state: Path) -> None:
        self._folders = (book.root, book.work, state)
        self._process: multiprocessing.process.BaseProcess | None = None

    def build(self) -> str:
        """The messages of a build that failed, or nothing."""
        if not self._process:
            context = multiprocessing.get_context("spawn")
            self._pipe, theirs = context.Pipe()
            self._process = context.Process(target=_obey, args=(theirs, *self._folders), daemon=True)
            self._process.start()
            theirs.close()
        try:
            self._pipe.send(None)
            return self._pipe.recv()
        except (EOFError, OSError):
            self.close()
            return "The build's process ended. If iclbook's own code is at fault, the terminal shows where."

    def close(self) -> None:
        if self._process:
            self._pipe.close()
            self._process.join(timeout=2)  # Unless it is in the middle of a build, it ends by itself.
            self._process.terminate()
            self._process = None


def _obey(pipe: Connection, root: Path, work: Path, state: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the server's to handle.
    with Runner() as runner, suppress(EOFError, OSError):
        while True:
            pipe.recv()
            pipe.send(_attempt(Book(root, work), state, runner))
            gc.unfreeze()
            gc.collect()  # Now, while the author reads, and not during the next build.


def _attempt(book: Book, state: Path, runner: Runner) -> str:
    with redirect_stderr(io.StringIO()) as messages:
        try:
            build_draft(book, state, runner)
        except SystemExit:
            pass
        except InputError as error:
            print(error, file=sys.stderr)
        except Exception:  # The author may be in the middle of editing the library.
            traceback.print_exc(limit=-3)
        else:
            return ""
    return _COLOUR.sub("", messages.getvalue()).strip() or "The build failed."
