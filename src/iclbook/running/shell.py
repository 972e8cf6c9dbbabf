"""Running a page's cells in IPython, in this process, and keeping what they show and record."""

import io
import traceback
from base64 import b64encode
from collections import defaultdict
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import asdict
from functools import wraps
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from matplotlib import pyplot
from matplotlib.figure import Figure
from traitlets.config import Config

from iclbook.display import records
from iclbook.running.describing import figures

Output = dict[str, Any]
"""A MIME bundle, or `{"stream": text}`."""

_DRAWING = "application/x-iclbook-drawing+json"
"""The part of a bundle that describes what it draws. It travels with the output, to be updated or cleared."""


def _describe_chart(chart: Any) -> Output:
    from iclbook.running.describing import explorers  # So that other pages do not depend on it.

    return {_DRAWING: explorers.describe_chart(chart)}


class _Publisher(DisplayPublisher):
    def publish(
        self,
        data: Output,
        *_arguments: Any,
        transient: Output | None = None,
        update: bool = False,
        **_options: Any,
    ) -> None:
        self.shell.show(data, (transient or {}).get("display_id"), update=update)

    def clear_output(self, wait: bool = False) -> None:
        self.shell.clear(wait=wait)


class _ResultHook(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Output, md_dict: object = None) -> None:
        self.shell.show(format_dict)  # type: ignore[union-attr]


class _Stream(io.TextIOBase):
    def __init__(self, shell: "PageShell") -> None:
        self.shell = shell

    def write(self, text: str) -> int:
        if text:
            self.shell.show({"stream": text})
        return len(text)


class PageShell(InteractiveShell):
    """What a Jupyter kernel does for a page, without starting one."""

    outputs: list[Output]
    displays: defaultdict[str, list[Output]]
    """The outputs of every cell so far that a later cell may update, by their id."""
    clearing = False

    @classmethod
    def start(cls) -> "PageShell":
        config = Config(
            InteractiveShell={"automagic": False},
            HistoryManager={"enabled": False},
            InlineBackend={
                "figure_formats": {"svg"},
                "print_figure_kwargs": {"bbox_inches": None, "metadata": {"Date": None, "Creator": None}},
            },
        )
        shell = cls.instance(config=config, display_pub_class=_Publisher, displayhook_class=_ResultHook)
        shell.enable_matplotlib("inline")
        pyplot.uninstall_repl_displayhook()  # It would paint each figure once more, for nobody.
        formatter: Any = shell.display_formatter
        formatter.active_types = formatter.format_types
        formatter.ipython_display_formatter.enabled = True
        formatter.ipython_display_formatter.for_type_by_name(
            "iclbook.display.explorer", "Explorer", shell.show_explorer
        )
        formatter.mimebundle_formatter.for_type(Figure, lambda figure: {_DRAWING: figures.describe(figure)})
        formatter.mimebundle_formatter.for_type_by_name("iclbook.display.charts", "Chart", _describe_chart)
        figures.keep_contour_data()
        shell.describe_saved_figures()
        shell.displays = defaultdict(list)
        return shell

    def describe_saved_figures(self) -> None:
        """A figure that is saved and then shown as an image is checked like any other."""
        save = Figure.savefig

        @wraps(save)
        def savefig(figure: Figure, *arguments: Any, **options: Any) -> None:
            self.show({_DRAWING: figures.describe(figure)})
            save(figure, *arguments, **options)

        Figure.savefig = savefig  # type: ignore[method-assign, assignment]

    def show(self, data: Output, display_id: str | None = None, *, update: bool = False) -> None:
        output = {
            kind: b64encode(part).decode() if isinstance(part, bytes) else part for kind, part in data.items()
        }
        for earlier in self.displays[display_id] if display_id else ():
            earlier.clear()
            earlier.update(output)
        if update:
            return
        if self.clearing:
            self.clear()
        if "stream" in output and self.outputs and "stream" in self.outputs[-1]:
            self.outputs[-1]["stream"] += output["stream"]
        else:
            self.outputs.append(output)
        if display_id:
            self.displays[display_id].append(output)

    def clear(self, *, wait: bool = False) -> None:
        self.clearing = wait
        if not wait:
            self.outputs.clear()

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def showtraceback(self, *_args: Any, **_options: Any) -> None:
        """IPython reports and swallows errors in formatters. Here they fail the cell like any other."""
        self.error = traceback.format_exc(limit=-4)

    showsyntaxerror = showtraceback

    def show_explorer(self, explorer: Any) -> None:
        # Imported here, so that other pages do not depend on them.
        from iclbook.display.grid import all_views, static_html
        from iclbook.running.describing import explorers

        views = all_views(explorer)
        self.show(
            {
                "text/html": static_html(explorer, views),
                "text/plain": f"Explorer: {explorer.title}\n{views[tuple(explorer.start)]}",
                _DRAWING: explorers.describe(explorer, views),
            }
        )

    def run_page(self, sources: list[str]) -> list[dict[str, Any]]:
        """Each cell's outputs, drawings, records and any traceback, up to the first that raises."""
        cells = []
        for source in sources:
            cells.append(self.run(source))
            if cells[-1]["error"]:
                break
        for cell in cells:  # Only now is it known what each display last showed.
            cell["drawings"] = [output.pop(_DRAWING) for output in cell["outputs"] if _DRAWING in output]
            cell["outputs"] = [
                output for output in cell["outputs"] if output and output.get("stream", "-").strip()
            ]
        return cells

    def run(self, source: str) -> dict[str, Any]:
        self.outputs, self.error, self.clearing = [], "", False
        records.LOG.clear()
        stream: Any = _Stream(self)
        with redirect_stdout(stream), redirect_stderr(stream):
            result = self.run_cell(source, store_history=True)
        error = self.error or (
            "" if result.success else repr(result.error_before_exec or result.error_in_exec)
        )
        return {"outputs": self.outputs, "records": list(map(asdict, records.LOG)), "error": error}
