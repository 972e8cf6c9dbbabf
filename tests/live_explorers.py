"""Runs in a process of its own: a page's cells, keeping the explorers that they show."""

from dataclasses import replace
from itertools import takewhile

from iclbook.running.shell import PageShell

EXPLORERS = []


class Keeper(PageShell):
    def show_explorer(self, explorer):
        EXPLORERS.append(explorer)


def load(cells, count):
    """Run cells until `count` explorers have been shown."""
    shell = Keeper.start()
    for cell in takewhile(lambda _: len(EXPLORERS) < count, cells):
        assert not shell.run(cell)["error"]
    return [[replace(control, values=()) for control in explorer.controls.values()] for explorer in EXPLORERS]


def ask(number, positions):
    return str(EXPLORERS[number].view(positions))
