"""A page and its run, as the executed notebook that myst-nb renders."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from docutils import nodes
from sphinxcontrib.mermaid import mermaid

from iclbook.course.exercise import Exercise
from iclbook.pages import diagrams, editions
from iclbook.pages.cells import Cell, Page, without_comments
from iclbook.pages.links import Links, Place
from iclbook.pages.markup import Writer, fenced
from iclbook.publishing.drawings import SVG, Drawing, drawn_by, panel_alt
from iclbook.publishing.forms import form
from iclbook.publishing.web import svg
from iclbook.running.execution import Run


class SitePage(Writer):
    """`source` is what Sphinx reads in place of the page's file."""

    def __init__(self, links: Links, page: Page, run: Run) -> None:
        super().__init__(links, page)
        self._run = run
        self._diagrams: list[str] = []
        cells = [cell for cell, _ in editions.cells(page, student=links.student)]
        converted = list(map(self._convert_cell, cells))
        metadata = {
            "language_info": {"name": "python", "pygments_lexer": "python"},
            "source_map": [cell.line - 1 for cell in cells],
        }
        self.source = json.dumps(
            {"nbformat": 4, "nbformat_minor": 4, "metadata": metadata, "cells": converted}
        )
        self.inputs = [self.source, *self._diagrams]
        """All that decides how the page looks, apart from its images' files."""

    def complete(self, doctree: nodes.document) -> None:
        """Do to the page, once Sphinx has read it, what its source could not say."""
        self._draw_diagrams(doctree)
        for image in doctree.findall(nodes.image):
            image["uri"] = unquote(image["uri"])

    def _draw_diagrams(self, doctree: nodes.document) -> None:
        """Put the committed drawing wherever sphinxcontrib-mermaid would call Node or load a script."""
        found = list(doctree.findall(mermaid))
        for number, (node, drawing) in enumerate(zip(found, self._diagrams, strict=False)):
            picture = svg.inline(drawing, node.get("alt", ""), f"{self._prefix}d{number}-")
            zoom = ' icl-zoom" tabindex="0' * ("zoom" in node)
            node.replace_self(nodes.raw("", f'<div class="icl-figure{zoom}">{picture}</div>', format="html"))

    def box(self, cell: Cell, heading: str, body: str) -> str:
        return _directive("admonition", heading, {"class": f"icl-{cell.kind} {cell.option('class')}"}, body)

    def picture(self, cell: Cell, file: Path, alt: str, caption: str) -> str:
        if cell.kind == "markdown":
            return f"![{alt}]({quote(self.relative(file))})"
        options = {name: cell.option(name) for name in cell.options} | {"alt": alt}
        return _directive(cell.kind, quote(self.relative(file)), options, caption)

    def diagram(self, cell: Cell, alt: str, caption: str) -> str:
        self._diagrams.append(diagrams.drawn(self.book, cell))
        options = {name: without_comments(cell.option(name)) for name in cell.options}
        options |= {"alt": alt, "caption": caption}
        if "config" in options:
            options["config"] = json.dumps(diagrams.config(self.book, cell))
        return _directive("mermaid", "", options, diagrams.body(self.book, cell))

    def self_check(self, exercise: Exercise) -> str:
        return fenced("{raw} html", form(exercise.id))

    def link(self, text: str, to: Place | Path) -> str:
        if isinstance(to, Place) and to.label:
            return f"[{text}](#{to.label})"
        return f"[{text}]({quote(self.relative(to if isinstance(to, Path) else to.page.file))})"

    def figure_number(self, text: str, figure: Place) -> str:
        if text and not re.search(r"%s|\{number\}", text):
            return self.link(text, figure)
        return f"{{numref}}`{f'{text} <{figure.label}>' if text else figure.label}`"

    def for_screens(self, text: str) -> str:
        return f'<span class="icl-screen">{text}</span>'

    @property
    def _prefix(self) -> str:
        """Keeps the ids in one page's drawings from those in another's, when print joins them."""
        return f"f{list(self.links.pages).index(self.page.name)}-"

    def _convert_cell(self, cell: Cell) -> dict[str, Any]:
        if cell.kind != "code-cell":
            return {"cell_type": "markdown", "metadata": {}, "source": self.cell(cell)}
        metadata: dict[str, Any] = {"tags": list(dict.fromkeys(cell.tags))}
        shown = [_output(output) for output in self._run.outputs.get(cell.line, ()) if not Drawing.of(output)]
        if drawings := drawn_by(cell, self._run):
            panels = "".join(self._panel(cell, number, drawing) for number, drawing in enumerate(drawings))
            shown.append(_output({"text/html": f'<div class="icl-figure">{panels}</div>'}))
            figure = {"caption": self.option(cell, "caption"), "name": cell.option("name")}
            metadata["mystnb"] = {"figure": {name: value for name, value in figure.items() if value}}
        return {
            "cell_type": "code",
            "execution_count": None,
            "metadata": metadata,
            "source": cell.body,
            "outputs": shown,
        }

    def _panel(self, cell: Cell, number: int, drawing: Drawing) -> str:
        alt = panel_alt(self.option(cell, "alt"), number)
        if drawing.kind == SVG and b'viewBox="' in drawing.content:
            return svg.inline(drawing.content.decode(), alt, f"{self._prefix}{cell.line}-{number}")
        return drawing.element(alt)


def _directive(name: str, argument: str, options: Mapping[str, str], body: str) -> str:
    lines = "".join(
        f":{key}: {json.dumps(value.strip(), ensure_ascii=False)}\n" for key, value in options.items()
    )
    return fenced(f"{{{name}}} {argument}", f"{lines}\n{body}")


def _output(output: dict[str, Any]) -> dict[str, Any]:
    if "stream" in output:
        return {"output_type": "stream", "name": "stdout", "text": output["stream"]}
    data = {kind: content for kind, content in output.items() if kind != "text/plain"} or output
    return {"output_type": "display_data", "metadata": {}, "data": data}
