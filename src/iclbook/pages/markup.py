"""A page's directives, rewritten as the Markdown that the site and the notebooks have in common."""

import re

from markdown_it import MarkdownIt

from iclbook.course.catalogue import EXERCISES
from iclbook.course.exercise import Exercise
from iclbook.course.questions import Choice
from iclbook.errors import InputError
from iclbook.pages import citations, glossary
from iclbook.pages.cells import Cell, Page
from iclbook.pages.editions import FOLDS, marker
from iclbook.pages.inline import SEE_THE_LIST, ProseWriter
from iclbook.pages.links import Place, anchor, title
from iclbook.pages.patterns import LINK

_ADMONITIONS = "admonition attention caution danger error hint important note tip warning theorem"
CALLOUTS = {name: name.capitalize() for name in _ADMONITIONS.split()} | {
    "seealso": "See also",
    "predict": "Predict first",
    "try": "Try this",
}
"""Boxed paragraphs, and their titles unless the directive gives one."""

_MARKDOWN = MarkdownIt()


def fenced(opening: str, body: str) -> str:
    """A fence that is longer than any inside it."""
    fence = "~" * (1 + max(map(len, re.findall("~~+", body)), default=2))
    return f"{fence}{opening}\n{body}\n{fence}"


def exercise_before(page: Page, cell: Cell) -> str:
    """The id of the exercise that a cell belongs to."""
    ids = [other.argument for other in page.cells if other.kind == "exercise" and other.line < cell.line]
    if not ids:
        raise InputError(f"{{{cell.kind}}} must follow an {{exercise}}")
    return ids[-1]


def questions(exercise: Exercise) -> str:
    """What a self-check asks, for a reader who does not get its form."""

    def literal(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>$&]", lambda mark: f"&#{ord(mark[0])};", text)

    lines = []
    for question in exercise.questions:
        options = question.lettered.items() if isinstance(question, Choice) else ()
        lines += [f"- {literal(question.label)}", *(f"  - ({key}) {literal(text)}" for key, text in options)]
    return "\n".join(["**To answer**\n", *lines])


class Writer(ProseWriter):
    """Rewrites whole cells too, other than those of code."""

    def box(self, cell: Cell, heading: str, body: str) -> str:
        return re.sub(r"(?m)^", "> ", f"**{heading}**\n\n{body}")

    def diagram(self, cell: Cell, alt: str, caption: str) -> str:
        return caption

    def self_check(self, exercise: Exercise) -> str:
        return questions(exercise)

    def target(self, label: str) -> str:
        return f"({label})="

    def cell(self, cell: Cell) -> str:
        """A draft shows a faulty cell's source. For students, a fault means that a mark has emptied it."""
        try:
            return self._convert(cell)
        except InputError as error:
            self.complain(cell.line, error)
            return (
                "" if self.links.student else fenced("text", f"{{{cell.kind}}} {cell.argument}\n{cell.body}")
            )

    def option(self, cell: Cell, name: str) -> str:
        return self.prose(cell.option(name), cell.line).strip()

    def _convert(self, cell: Cell) -> str:
        match cell.kind, marker(cell):
            case "markdown", _:
                return self._body(cell)
            case "figure" | "image", _:
                return self._picture(cell, cell.argument, self.option(cell, "alt"), self._body(cell).strip())
            case "mermaid", _:
                return self.diagram(cell, self.option(cell, "alt"), self.option(cell, "caption"))
            case _, (name, "start"):
                return _open_fold(name, FOLDS[name])
            case _, (_, "end"):
                return "</details>"
        name = cell.option("name").lower()
        return (f"{self.target(name)}\n" if name else "") + self._block(cell)

    def _block(self, cell: Cell) -> str:
        match cell.kind:
            case kind if kind in CALLOUTS or kind == "dropdown":
                return self._callout(cell)
            case "code-block" | "code":
                return fenced(cell.argument or "text", cell.body)
            case "math":
                return self.prose(f"$$\n{f'{cell.argument} {cell.body}'.strip()}\n$$", cell.line)
            case "bibliography":
                entries = citations.bibliography(self.book.bibtex)
                return "\n\n".join(f"{self.target(key.lower())}\n{text}" for key, text in entries)
            case "glossary":
                return "\n\n".join(map(self._entry, glossary.entries(cell)))
            case "exercise":
                return self._exercise_heading(_exercise(cell.argument))
            case "self-check":
                exercise = _exercise(exercise_before(self.page, cell))
                return questions(exercise) if self.links.student else self.self_check(exercise)
            case "code-cell":
                raise InputError("a code cell must stand at the top level, not in a list or a directive")
        raise InputError(f"unknown directive {{{cell.kind}}}: {SEE_THE_LIST}")

    def _body(self, cell: Cell) -> str:
        """A directive in a list or a quotation keeps its margin."""
        lines, parts = cell.body.split("\n"), []
        for (line, text), nested in zip(cell.prose, [*cell.inner, None], strict=True):
            parts.append(self.prose(text, line))
            if nested:
                first = re.split(r"[:`~]{3}", lines[nested[1].start])[0]
                margin = re.sub(r"[^>\t]", " ", first)
                parts.append(first + f"{self.cell(nested[0])}\n".replace("\n", f"\n{margin}"))
        return "\n".join(parts)

    def _callout(self, cell: Cell) -> str:
        heading, body = self.prose(cell.argument, cell.line), self._body(cell)
        if not cell.body.strip():
            heading, body = "", heading
        if not body.strip():
            raise InputError(f"this {{{cell.kind}}} is empty")
        heading = heading or CALLOUTS.get(cell.kind, "More")
        if cell.is_dropdown:
            return f"{_open_fold('dropdown', heading)}\n\n{body}\n\n</details>"
        return self.box(cell, heading, body)

    def _entry(self, entry: glossary.Entry) -> str:
        if not entry.name:
            self.complain(entry.line, f"a glossary's entry must read {glossary.FORM}")
            return entry.source
        return f"{self.target(entry.label)}\n{self.prose(entry.source, entry.line)}"

    def _exercise_heading(self, exercise: Exercise) -> str:
        facts = [exercise.level.capitalize(), f"about {exercise.minutes} minutes"]
        if lesson := self.book.page_called(exercise.page):
            facts.append(f"taught in {self._linked('', Place(lesson, title(lesson)))}")
        return (
            f"{self.target(anchor(exercise.id))}\n## {exercise.id}. {exercise.title}\n\n*{' · '.join(facts)}*"
        )


def _exercise(exercise_id: str) -> Exercise:
    if exercise_id not in EXERCISES:
        raise InputError(f"there is no exercise {exercise_id!r} in the catalogue")
    return EXERCISES[exercise_id]


def _open_fold(kind: str, summary: str) -> str:
    """A tap on the summary opens the fold, so it can hold no link."""
    html = _MARKDOWN.renderInline(LINK.replace(summary, lambda link: link["text"]))
    return f'<details class="icl-fold icl-{kind}"><summary>{html}</summary>'
