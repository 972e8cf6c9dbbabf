"""Running a workbench's code in the browser's worker, and showing what a notebook would."""

import ast
import io
import linecache
import traceback
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from importlib.machinery import ModuleSpec
from types import SimpleNamespace
from typing import Any, NoReturn

from iclbook.course.tracebacks import own_frames

MAX_CHARACTERS = 10_000
MAX_LINES = 200
MAX_MARKUP = 200_000
"""The most characters of tables and charts from one run."""

OWN = "your code"
"""The file name of the workbench's code, in a traceback."""

Send = Callable[[str, str], object]
"""Takes a kind of output and its content."""

_SOURCES: dict[str, str] = {}
"""Each cell's code by its name, for a traceback to quote."""


def run(earlier: Sequence[Sequence[str]], code: str, check: str, send: Send) -> None:
    """Run some code in an empty namespace, so that its result depends only on what the page shows.

    Args:
        earlier: the name and the source of each cell to run first, in silence.
        check: if given, an expression to evaluate afterwards, whose value is a marking.
    """
    names: dict[str, Any] = {"__name__": "__main__", "input": _no_input}
    screen = _Screen(send)
    linecache.clearcache()
    try:
        for name, source in earlier:
            _Screen(lambda *_: None).evaluate(name, source, names)
        value = screen.evaluate(OWN, code, names)
        if check:
            marking = screen.evaluate("the check", check, names)
            send("passed" if marking else "failed", repr(marking))
        elif value is not None and not code.rstrip().endswith(";"):
            _Screen(send).display(value)  # It has room of its own, so that a flood does not hide it.
    except BaseException as error:
        send("error", _told(error))
        if line := _own_line(error):
            send("line", str(line))


class _Screen(io.TextIOBase):
    """Passes output on as it comes, until there has been too much."""

    def __init__(self, send: Send) -> None:
        self._send, self._full = send, False
        self._characters, self._lines, self._markup = MAX_CHARACTERS, MAX_LINES, MAX_MARKUP

    def evaluate(self, name: str, source: str, names: dict[str, Any]) -> object:
        """Run a cell that prints here. Returns the value of its last line, if that is an expression."""
        _SOURCES[name] = source
        loader: Any = SimpleNamespace(get_source=_SOURCES.get)
        linecache.lazycache(name, {"__name__": name, "__spec__": ModuleSpec(name, loader)})
        module = ast.parse(source, name)
        last: Any = module.body.pop() if module.body and isinstance(module.body[-1], ast.Expr) else None
        names["display"] = self.display
        stream: Any = self
        with redirect_stdout(stream), redirect_stderr(stream):
            exec(compile(module, name, "exec"), names)
            return last and eval(compile(ast.Expression(last.value), name, "eval"), names)

    def display(self, *values: Any) -> None:
        for value in () if self._full else values:
            markup = value._repr_html_() if hasattr(type(value), "_repr_html_") else None
            if markup and len(markup) <= self._markup:
                self._markup -= len(markup)
                self._send("html", markup)
            else:
                self.write(f"{value!r}\n")

    def write(self, text: str) -> int:
        if text and not self._full:
            kept = "".join(text[: self._characters].splitlines(keepends=True)[: self._lines])
            self._characters -= len(kept)
            self._lines -= kept.count("\n")
            self._send("text", kept)
            if len(kept) < len(text):
                self._full = True
                self._send("note", "The output was cut short here.")
        return len(text)


def _no_input(_prompt: str = "") -> NoReturn:
    raise EOFError("a workbench cannot read from the keyboard: write the value in your code")


def _told(error: BaseException) -> str:
    frames = own_frames(error).format()[-8:]
    message = "".join(traceback.format_exception_only(error)).removeprefix("iclbook.errors.")
    if isinstance(error, ModuleNotFoundError):
        message += (
            "Only NumPy and the parts of iclbook that need nothing more are here. Jupyter has the rest."
        )
    heading = "Traceback (most recent call last):\n" if frames else ""
    return f"{heading}{''.join(frames)}{message}"[:MAX_CHARACTERS].rstrip()


def _own_line(error: BaseException) -> int | None:
    if isinstance(error, SyntaxError) and error.filename == OWN:
        return error.lineno
    return next((frame.lineno for frame in own_frames(error)[::-1] if frame.filename == OWN), None)
