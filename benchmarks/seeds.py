"""Check that the experiments' claims do not depend on one lucky seed, or on one processor.

The pages' own cells run, with only the line `SEED = 0` changed, and their own claims judge them. On a page
that trains, every bound and every tolerance must also have room to spare.
"""

import os
import sys
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from iclbook.display.records import Record
from iclbook.gate.expected import loose_values
from iclbook.gate.judgement import judge
from iclbook.pages.book import Book
from iclbook.pages.cells import Page
from iclbook.running.execution import Run, execute
from iclbook.running.runner import Runner

SEED_LINE = "\nSEED = 0\n"
ROOM = 2 / 3
"""The most of a bound, or of a tolerance, that the worst run may use."""
PROCESSORS = {  # cores, and the newest instructions that XLA may use
    "one core": (1, None),
    "two cores": (2, None),
    "AVX2": (None, "AVX2"),
    "AVX": (None, "AVX"),
}


def rewritten(page: Page, line: str, name: str) -> Page:
    return Page(name, page.text.replace(SEED_LINE, f"\n{line}\n"))


def false_claims(run: Run) -> list[str]:
    return [record.name for _, record in run.records if record.holds is False]


@contextmanager
def uncached(book: Book) -> Iterator[Book]:
    with TemporaryDirectory() as work:
        yield replace(book, work=Path(work))


@contextmanager
def processor(cores: int | None, instructions: str | None) -> Iterator[None]:
    """Within this block, pages run on so many cores and with those instructions. None changes nothing."""
    flags = {"XLA_FLAGS": f"--xla_cpu_max_isa={instructions}"} if instructions else {}
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, flags))
        if cores:
            stack.callback(os.sched_setaffinity, 0, allowed := os.sched_getaffinity(0))
            os.sched_setaffinity(0, sorted(allowed)[:cores])
        yield


def available(name: str) -> bool:
    cores, _ = PROCESSORS[name]
    return not cores or (hasattr(os, "sched_getaffinity") and cores <= len(os.sched_getaffinity(0)))


def trains(page: Page) -> bool:
    return "STEPS" in page.text


def summary(records: Sequence[Record]) -> str:
    """How often one claim held and, for a bound, the range of what was measured."""
    held = f"holds in {sum(bool(record.holds) for record in records)} of {len(records)}"
    if records[0].value is None:
        return held
    values = [float(record.detail.split()[0]) for record in records]
    measured = f"stated {records[0].value:g}, measured {min(values):.5g} to {max(values):.5g}"
    return f"{held}; {measured}; uses {max(record.used or 0 for record in records):.0%}"


def tolerances_used(runs: Sequence[Run]) -> dict[str, float]:
    """For each printed or drawn line, the most of its tolerance by which one seed's runs differ."""
    used = defaultdict(float)
    for same in zip(*map(loose_values, runs), strict=True):
        lines, values, slacks = zip(*same, strict=True)
        used[lines[0]] = max(used[lines[0]], (max(values) - min(values)) / min(slacks))
    return used


def faults(page: Page, runs: Sequence[Run]) -> list[str]:
    """What is wrong with one seed's runs, which are on different processors."""
    if failures := [str(fault) for run in runs for fault in (run.failure, *run.faults) if fault]:
        return failures
    found = {name for run in runs for name in false_claims(run)}
    if trains(page):
        bounds = [
            (record.name, record.used or 0) for run in runs for _, record in run.records if record.holds
        ]
        tolerances = [(f"the tolerance of {line!r}", used) for line, used in tolerances_used(runs).items()]
        found |= {f"{name} is {used:.0%} used" for name, used in bounds + tolerances if used > ROOM}
    return sorted(found)


def run_seeds(book: Book, page: Page, seeds: range, name: str) -> list[Run]:
    print(f"{page.file} on {name}")
    with uncached(book) as fresh, processor(*PROCESSORS[name]), Runner(pin=False) as runner:
        variants = [rewritten(page, f"SEED = {n}", f"{page.name}-seed-{n}") for n in seeds]
        return list(execute(fresh, variants, runner=runner).values())


def holds_over_seeds(book: Book, page: Page, seeds: range, names: Sequence[str]) -> bool:
    tried = names if trains(page) else names[-1:]
    by_seed = dict(
        zip(seeds, zip(*(run_seeds(book, page, seeds, name) for name in tried), strict=True), strict=True)
    )
    claims = defaultdict(list)
    for _, record in (entry for runs in by_seed.values() for run in runs for entry in run.records):
        if record.holds is not None:
            claims[record.name].append(record)
    for name, records in claims.items():
        print(f"  {name}: {summary(records)}")
    found = [f"seed {seed}: {fault}" for seed, runs in by_seed.items() for fault in faults(page, runs)]
    if len(tried) > 1 and not any(run.failure for runs in by_seed.values() for run in runs):
        worst = max((used for runs in by_seed.values() for used in tolerances_used(runs).values()), default=0)
        print(f"  between processors, the tightest tolerance is {worst:.0%} used")
    for fault in found:
        print(f"  FAILED with {fault}")
    return not found


def passes_on(book: Book, pages: Sequence[Page], name: str) -> bool:
    with uncached(book) as fresh, processor(*PROCESSORS[name]), Runner(pin=False) as runner:
        judgement = judge(fresh, pages, runner=runner)
    print(f"{name}: {judgement}")
    return not judgement.problems


def notices_short_training(book: Book, page: Page) -> bool:
    """Whether a claim about the results fails. It is not enough that the stated number of steps is wrong."""
    with uncached(book) as fresh:
        run = execute(fresh, [rewritten(page, "SEED = 0; STEPS //= 10", page.name)])[page.name]
    caught = false_claims(run)
    verdict = f"caught by {', '.join(caught)}" if caught else f"FAILED: {run.failure or 'no claim noticed'}"
    print(f"{page.file} with a tenth of the training: {verdict}")
    return bool(caught)


def main() -> int:
    parser = ArgumentParser(prog="python -m benchmarks.seeds", description=__doc__)
    parser.add_argument("pages", nargs="*", metavar="PAGE", help="default: every page that sets SEED")
    parser.add_argument("--seeds", type=int, default=8, metavar="N", help="try seeds 0 to N − 1 (default: 8)")
    parser.add_argument(
        "--on", action="append", choices=PROCESSORS, help="a processor to compare (default: one core and two)"
    )
    parser.add_argument(
        "--robustness",
        action="store_true",
        help="instead, run the gate on every processor, and then cut the training",
    )
    arguments, book = parser.parse_args(), Book.find()
    chapters = (book.page(f"chapters/{path.name}") for path in sorted(book.root.glob("chapters/*.md")))
    seeded = {page.file: page for page in chapters if SEED_LINE in page.text}
    if unknown := set(arguments.pages) - seeded.keys():
        parser.error(f"{unknown.pop()} is not one of {', '.join(seeded)}")
    if not 1 <= arguments.seeds <= 100:
        parser.error(f"--seeds must be from 1 to 100, got {arguments.seeds}")
    names = arguments.on or list(PROCESSORS)[: None if arguments.robustness else 2]
    if missing := [name for name in names if not available(name)]:
        parser.error(f"cannot run on {missing[0]} here (that needs Linux): try --on AVX2 --on AVX")
    pages = [seeded[file] for file in arguments.pages or seeded]
    if arguments.robustness:
        passed = [passes_on(book, pages, name) for name in names]
        passed += [notices_short_training(book, page) for page in pages if trains(page)]
    else:
        passed = [holds_over_seeds(book, page, range(arguments.seeds), names) for page in pages]
    print(f"{sum(passed)} of {len(passed)} checks passed")
    return 0 if passed and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
