"""Comparing what cells print and draw with the committed expectations."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from fractions import Fraction
from itertools import groupby, zip_longest
from typing import Any, NamedTuple

from iclbook.display.records import SLACK_MARK
from iclbook.display.tables import TOLERANCE_MARK
from iclbook.pages.book import Book
from iclbook.pages.cells import Page, Problem
from iclbook.running.execution import Run
from iclbook.writing import write_whole

TRAINED = re.compile(rf"(?P<value>−?\d[\d,]*(?:\.\d+)?){TOLERANCE_MARK}(?P<within>\d+(?:\.\d+)?(?:e-\d+)?)")

MOST_REPORTED = 3
"""Of one cell's drawings, only the first few lines that differ are listed."""

_NUMBER = re.compile(r"[-−]?\d+(?:,\d{3})*(?:\.\d+)?")
_SLACK = re.compile(rf"{SLACK_MARK}[^{SLACK_MARK}]*{SLACK_MARK}")
_LOOSE = re.compile(
    rf"(?P<drawn>-?\d+(?:\.\d+)?){SLACK_MARK}(?P<slack>[\d.e+-]+){SLACK_MARK}|{TRAINED.pattern}"
)


class _Line(NamedTuple):
    cell_line: int
    text: str
    verb: str


class _Pair(NamedTuple):
    expected: str | None
    expected_line: int
    printed: str | None
    cell_line: int
    verb: str

    @property
    def agrees(self) -> bool:
        return self.expected is not None and self.printed is not None and agree(self.expected, self.printed)


def expected_file(page: Page) -> str:
    return f"assets/expected/{page.name}.txt"


def agree(expected: str, printed: str) -> bool:
    """Whether two texts are the same, apart from values that are within their own tolerance."""
    expected, done, place = _written(expected), 0, 0
    if expected == _written(printed):
        return True
    for new in _LOOSE.finditer(printed):
        between, tail = printed[done : new.start()], f"{TOLERANCE_MARK}{new['within']}" * bool(new["within"])
        old = expected.startswith(between, place) and _NUMBER.match(expected, place + len(between))
        if not (old and expected.startswith(tail, old.end())):
            return False
        value, slack = _loose(new)
        if abs(_value(old[0]) - value) > slack:
            return False
        done, place = new.end(), old.end() + len(tail)
    return expected[place:] == printed[done:]


def printed_lines(run: Run) -> list[tuple[int, str]]:
    """Each line that the page prints, with the line of its cell."""
    return [(line.cell_line, line.text) for line in _lines(run) if line.verb == "prints"]


def loose_values(run: Run) -> Iterator[tuple[str, float, float]]:
    """Each printed or drawn number that may move: its line as written, its value, and how far."""
    for line in _lines(run):
        for found in _LOOSE.finditer(line.text):
            value, slack = _loose(found)
            yield _written(line.text).strip(), float(value), float(slack)


def compare(book: Book, page: Page, run: Run) -> Iterator[Problem]:
    differing = [
        pair for pair in _pairs(book, page, run) if not pair.agrees and (pair.expected or pair.printed)
    ]
    for (cell_line, verb), group in groupby(differing, key=lambda pair: (pair.cell_line, pair.verb)):
        pairs = list(group)
        listed = pairs[:MOST_REPORTED] if verb == "draws" else pairs
        for pair in listed:
            expected, printed = (_quoted(text, verb) for text in (pair.expected, pair.printed))
            where, rest = f"{expected_file(page)}:{pair.expected_line}", len(pairs) - len(listed)
            more = f" (and {rest} more lines differ)" * (rest and pair is listed[-1])
            yield Problem(page.file, cell_line, f"{verb} {printed}, but {where} expects {expected}{more}")


def accept(book: Book, page: Page, run: Run) -> None:
    """Make the run the expectation. Lines that still agree stay as they are, to keep the diff small."""
    lines = [pair.expected if pair.agrees else pair.printed for pair in _pairs(book, page, run)]
    path = book.root / expected_file(page)
    if text := "\n".join(_written(line) for line in lines if line is not None):
        write_whole(path, text)
    else:
        path.unlink(missing_ok=True)


def _lines(run: Run) -> Iterator[_Line]:
    """What each cell prints, and then what it draws. An empty line follows each output."""
    for cell_line, outputs in run.outputs.items():
        texts = [(text.replace(SLACK_MARK, ""), "prints") for text in filter(None, map(_text, outputs))]
        texts += [("\n".join(lines), "draws") for lines in run.drawings.get(cell_line, ()) if lines]
        for text, verb in texts:
            yield from (_Line(cell_line, line.rstrip(), verb) for line in [*text.splitlines(), ""])


def _pairs(book: Book, page: Page, run: Run) -> Iterator[_Pair]:
    file, printed = expected_file(page), list(_lines(run))
    expected = book.read(file).split("\n") if (book.root / file).exists() else []
    old, new = list(map(_skeleton, expected)), [_skeleton(line.text) for line in printed]
    line_for_line = [("", 0, len(old), 0, len(new))]
    blocks = line_for_line if len(old) == len(new) else SequenceMatcher(None, old, new, False).get_opcodes()
    for _, old_start, old_end, new_start, new_end in blocks:
        nearest = printed[max(new_end - 1, 0)] if printed else _Line(1, "", "prints")
        for i, j in zip_longest(range(old_start, old_end), range(new_start, new_end)):
            line = nearest if j is None else printed[j]
            was, now = None if i is None else expected[i], None if j is None else line.text
            yield _Pair(was, (old_end if i is None else i) + 1, now, line.cell_line, line.verb)


def _text(output: dict[str, Any]) -> str:
    """An output as text. A figure has none."""
    plain = output.get("stream") or output.get("text/plain", "")
    if "stream" in output or (plain and not re.fullmatch(r"<.*>", plain)):
        return plain
    rich = (output[kind] for kind in ("text/markdown", "text/latex", "text/html") if kind in output)
    return next(rich, "" if any(kind.startswith("image/") for kind in output) else plain)


def _loose(found: re.Match[str]) -> tuple[Fraction, Fraction]:
    return _value(found["drawn"] or found["value"]), Fraction(found["slack"] or found["within"])


def _written(text: str) -> str:
    return _SLACK.sub("", text)


def _quoted(text: str | None, verb: str) -> str:
    return repr(_written(text.strip() if verb == "draws" else text)) if text else "nothing"


def _skeleton(text: str) -> str:
    return _NUMBER.sub("#", _written(text))


def _value(text: str) -> Fraction:
    return Fraction(text.replace("−", "-").replace(",", ""))
