"""Small tables, shown as HTML and checked as text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple, SupportsFloat

from iclbook.errors import InputError

TOLERANCE_MARK = "~"
"""In checked text, `0.012~0.005` is a trained value with its tolerance."""


@dataclass(frozen=True)
class Trained:
    """A result of training. It differs between processors, so the build allows it to move by `within`."""

    value: SupportsFloat
    within: float


class Entry(NamedTuple):
    """One value, as the reader sees it and as the build checks it."""

    shown: str
    checked: str


def entry(value: Any, digits: int = 4) -> Entry:
    """Floats to `digits` places, integers with thousands marked, truth values as yes and no."""
    if isinstance(value, Trained):
        text = entry(float(value.value), digits).shown
        return Entry(text, f"{text}{TOLERANCE_MARK}{value.within:g}")
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str):
        return Entry(value, value)
    if isinstance(value, list | tuple):
        items = [entry(item, digits) for item in value]
        shown, checked = (item.shown for item in items), (item.checked for item in items)
        return Entry(f"({', '.join(shown)})", f"({', '.join(checked)})")
    if isinstance(value, bool):
        text = "yes" if value else "no"
    elif isinstance(value, int):
        text = f"{value:,}"
    elif isinstance(value, float):
        text = f"{value:z,.{digits}f}"
    else:
        text = "" if value is None else str(value)
    text = text.replace("-", "−")
    return Entry(text, text)


@dataclass(frozen=True, repr=False)
class Table:
    headings: list[str]
    rows: list[tuple[Entry, ...]]
    numeric: list[bool]

    def __repr__(self) -> str:
        lines = [self.headings, *([item.checked for item in row] for row in self.rows)]
        return "\n".join(" | ".join(line) for line in lines)

    def _repr_html_(self) -> str:
        def cells(tag: str, texts: Iterable[str]) -> str:
            sides = ("right" if numeric else "left" for numeric in self.numeric)
            pairs = zip(texts, sides, strict=True)
            return "".join(f'<{tag} style="text-align:{side}">{escape(text)}</{tag}>' for text, side in pairs)

        body = "".join(f"<tr>{cells('td', (item.shown for item in row))}</tr>" for row in self.rows)
        return (
            '<div class="icl-table"><table class="table">'
            f"<thead><tr>{cells('th', self.headings)}</tr></thead><tbody>{body}</tbody></table></div>"
        )


def table(columns: Mapping[str, Iterable[Any]], digits: int | Mapping[str, int] = 4) -> Table:
    """A table from its columns. `digits` is one number, or one for each heading that should not have 4."""
    values = {name: list(getattr(column, "tolist", lambda c=column: c)()) for name, column in columns.items()}
    if len(set(sizes := [len(column) for column in values.values()])) != 1:
        raise InputError(f"a table's columns must be equally long, got lengths {sizes}")
    places = dict.fromkeys(values, digits) if isinstance(digits, int) else digits
    entries = [[entry(value, places.get(name, 4)) for value in column] for name, column in values.items()]
    numeric = [not all(isinstance(value, str) for value in column) for column in values.values()]
    return Table(list(values), list(zip(*entries, strict=True)), numeric)
