"""A task's texts and labels, read a row at a time from a table or from JSON lines."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from iclbook.errors import InputError
from iclbook.spreadsheets import Table, open_table, plain

EXAMPLE = "example"
EXAMPLE_FILE = Path(__file__).with_name("example.csv")
"""Short messages to a café's help desk, in three classes. A model wrote and labelled them."""

JSON_LINES = {".jsonl", ".ndjson", ".json"}
HEADINGS = {
    "text": "sentence review message input prompt question query comment tweet content body utterance",
    "label": "class category sentiment target answer output intent topic tag gold",
}
"""What each column may be called, if none has its own name."""


class Entry(NamedTuple):
    line: int
    text: str
    label: str


class TaskFile:
    """The entries of a file, in the columns that are named or else recognised."""

    def __init__(self, path: Path, text: str | None, label: str | None, encoding: str) -> None:
        self.path = EXAMPLE_FILE if str(path) == EXAMPLE and not path.is_file() else path
        self.columns: dict[str, str] = {}
        self._named, self._encoding = {"text": text, "label": label}, encoding
        self._known = {plain(name) for role in HEADINGS for name in self._names(role)}

    def __iter__(self) -> Iterator[Entry]:
        if not self.path.exists():
            raise InputError(f"there is no such file (`--data {EXAMPLE}` is a small task to try)")
        if self.path.suffix.lower() in JSON_LINES:
            yield from self._from_records()
        else:
            with open_table(
                self.path, lambda cell: plain(cell) in self._known, encoding=self._encoding
            ) as table:
                yield from self._from_table(table)

    def _from_table(self, table: Table) -> Iterator[Entry]:
        header, width = table.header.cells, sum(bool(cell.strip()) for cell in table.header.cells)
        fuller = [row for row in table.above if sum(bool(cell.strip()) for cell in row.cells) >= width]
        if table.familiar < 2 and fuller:  # A label such as "question" has passed for a heading.
            raise _unclear("text", fuller[0].cells)
        text, label = self._choose(header)
        for row in table.rows:
            if (cells := table.fitted(row).cells) != header:
                yield Entry(row.line, cells[text], cells[label])

    def _from_records(self) -> Iterator[Entry]:
        records = _records(self.path, self._encoding)
        if (first := next(records, None)) is None:
            raise InputError("the file is empty")
        keys = list(first[1])
        chosen = [keys[place] for place in self._choose(keys)]
        for line, record in chain([first], records):
            yield Entry(line, *(as_text(record.get(key), line) for key in chosen))

    def _choose(self, headings: Sequence[str]) -> tuple[int, int]:
        places = {role: self._find(role, headings) for role in HEADINGS}
        filled = [place for place, heading in enumerate(headings) if heading.strip()]
        for role, other in (("text", "label"), ("label", "text")):
            if len(places[other]) == 1 and not self._named[role]:
                rest = filled if len(filled) == 2 else places[role]
                places[role] = [place for place in rest if place not in places[other]]
        for role, found in places.items():
            if len(found) != 1:
                raise _unclear(role, [headings[place] for place in found] or headings)
        self.columns = {role: headings[found[0]].strip() for role, found in places.items()}
        if places["text"] == places["label"]:
            raise InputError(f"the column {self.columns['text']!r} cannot hold both the texts and the labels")
        return places["text"][0], places["label"][0]

    def _find(self, role: str, headings: Sequence[str]) -> list[int]:
        """The columns that answer to the role's own name, or failing that to another."""
        own, *others = self._names(role)
        exact = [place for place, heading in enumerate(headings) if heading.strip() == own]
        found = exact or _matching([own], headings) or _matching(others, headings)
        if self._named[role] and not found:
            raise InputError(f"there is no column {own!r}: the columns are {listed(headings)}")
        return found

    def _names(self, role: str) -> list[str]:
        return [named] if (named := self._named[role]) else [role, f"{role}s", *HEADINGS[role].split()]


def from_pairs(pairs: Iterable[Any]) -> Iterator[Entry]:
    if not isinstance(pairs, Iterable):
        raise InputError(f"expected a file or (text, label) pairs, got {pairs!r}")
    for line, pair in enumerate(pairs, 1):
        if isinstance(pair, str | dict) or not isinstance(pair, Iterable) or len(cells := list(pair)) != 2:
            raise InputError(f"expected (text, label) pairs, such as zip(texts, labels), got {pair!r}")
        yield Entry(line, *(as_text(cell, line) for cell in cells))


def as_text(value: object, line: int) -> str:
    """A cell as a table would show it. A missing value is blank."""
    if isinstance(value, list | dict | tuple | set):
        raise InputError(f"line {line} has a list or an object, where one text or one label should be")
    if value is None or value != value:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def listed(names: Iterable[str], most: int = 12) -> str:
    shown = [repr(name[:40]) for name in names if name.strip()]
    return ", ".join(shown[:most]) + f" and {len(shown) - most:,} more" * (len(shown) > most)


def _matching(names: Iterable[str], headings: Sequence[str]) -> list[int]:
    wanted = set(map(plain, names))
    return [place for place, heading in enumerate(headings) if plain(heading) in wanted]


def _unclear(role: str, headings: Iterable[str]) -> InputError:
    return InputError(
        f"it is unclear which column holds the {role}s, of {listed(headings)}: name it with --{role}, "
        "or give the table a first row with the headings text and label"
    )


def _records(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, Any]]]:
    from bs4.dammit import EncodingDetector  # Slow to import, and a browser's Python lacks it.

    with path.open("rb") as raw:
        encoding = EncodingDetector.strip_byte_order_mark(raw.read(4))[1] or encoding
    try:
        with path.open(encoding=encoding) as file:
            for line, typed in enumerate(file, 1):
                if typed := typed.removeprefix("\N{BYTE ORDER MARK}").strip():
                    yield line, _record(typed, line)
    except (UnicodeError, LookupError):
        raise InputError(f"this is not {encoding} text: save it as UTF-8, or give its --encoding") from None


def _record(typed: str, line: int) -> dict[str, Any]:
    try:
        record = json.loads(typed, strict=False)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise InputError(
            f'line {line} is not a whole JSON object: each line needs one, like {{"text": "…", "label": "…"}}'
        )
    return record
