"""A training step of pages 11 to 13, against the same step at the commit that took one at a time.

Each contender runs in a process of its own, through the same public functions, and they take turns.
"""

import json
import os
import subprocess
import sys
import time
from argparse import ArgumentParser

from benchmarks.baseline import BASELINE, ROOT, sources
from benchmarks.timing import compare


def trainings():
    """Each page's training, as a function of the number of steps."""
    from iclbook import PLIP_PLAP
    from iclbook.learners.flips import pretrain_on_flips
    from iclbook.learners.streams import pretrain_on_streams
    from iclbook.learners.transformer import pretrain
    from iclbook.worlds.coins import AllTasks
    from iclbook.worlds.ginc import Ginc

    corpus, pool = PLIP_PLAP.sample(1_000_000, 8), AllTasks().pool(32)
    documents = Ginc(entities=2, properties=7, vocabulary=40, smoothing=0.3).sample(2000, 48)
    return {
        "page 11": lambda steps: pretrain(corpus, steps=steps),
        "page 12": lambda steps: pretrain_on_flips(pool, steps=steps),
        "page 13": lambda steps: pretrain_on_streams(documents, 40, steps=steps),
    }


def own_cells():
    """Page 11 writes its network and its loop out, to be read. This is that loop, on the page's own cells."""
    from iclbook.pages.book import Book

    names = {}
    for cell in Book.find().page("chapters/11-transformer").code_cells[1:]:
        exec(cell.body.replace("STEPS + 1", "11"), names)
        if "slow" in cell.tags:
            break
    loop = cell.body[cell.body.index("state = untrained") :]
    return {"page 11's own cells": lambda steps: exec(loop, names | {"STEPS": steps})}


def seconds_a_step(training, steps, clock):
    """Drawing the batches is counted. Compiling is not."""
    training(2)
    start = clock()
    training(steps)
    return (clock() - start) / steps


def measure(source, jobs=trainings):
    command = [sys.executable, "-m", __spec__.name, "--worker", jobs.__name__, *sys.argv[1:]]
    environment = os.environ | {"PYTHONPATH": str(source), "TQDM_DISABLE": "1"}
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=environment))


def main():
    workers = {jobs.__name__: jobs for jobs in (trainings, own_cells)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=3, help="the best of this many counts")
    parser.add_argument("--cpu", action="store_true", help="count processor time, on a busy machine")
    parser.add_argument("--worker", choices=workers, help="time whichever iclbook is on the path")
    options = parser.parse_args()
    if options.worker:
        clock = time.process_time if options.cpu else time.perf_counter
        jobs = workers[options.worker]()
        print(json.dumps({page: seconds_a_step(job, options.steps, clock) for page, job in jobs.items()}))
        return
    with sources() as (new, old):
        rounds = [(measure(new) | measure(new, own_cells), measure(old)) for _ in range(options.rounds)]
    for page in rounds[0][0]:
        ours = min(times[page] for times, _ in rounds)
        theirs = min(times[page.removesuffix("'s own cells")] for _, times in rounds)
        compare(f"a training step of {page}", ours, f"at {BASELINE}", theirs, target=2)


if __name__ == "__main__":
    main()
