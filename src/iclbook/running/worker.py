"""The process that runs pages side by side: `python -m iclbook.running.worker METHOD [MODULE ...]`.

Each line of its input is a batch of jobs, as JSON. It writes a line of JSON as each job ends. Every page gets
a process of its own, forked where possible from one that has already imported the modules.

It has one thread, and reads nothing while a page runs: on Windows, a pending read hangs a new process.
"""

import gc
import json
import multiprocessing
import os
import sys
import time
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from iclbook.machine import cores

TIMEOUT = 900
"""Seconds that one page may take, unless its job says otherwise."""
PULSE = 0.25
"""Seconds between the empty lines whose failure shows that the build has gone."""

Job = dict[str, Any]


def _run(job: Job, seat: int, reply: Connection) -> None:
    if job["one_core"] and hasattr(os, "sched_setaffinity"):
        # JAX then starts one thread. Pages whose threads compete for the same cores run far slower.
        os.sched_setaffinity(0, [sorted(os.sched_getaffinity(0))[seat]])
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # These two carry the jobs and their results,
    os.dup2(2, 1)  # so a cell's subprocess must not have them.
    os.environ.clear()
    os.environ.update(job["environment"])
    gc.freeze()  # The libraries are no garbage, and searching them would copy their memory.
    gc.set_threshold(20_000)
    from iclbook.running.inputs import Watch
    from iclbook.running.shell import PageShell

    os.chdir(job["folder"])
    sys.path.insert(0, job["folder"])
    start, shell = time.perf_counter(), PageShell.start()
    watch = Watch(job["root"], job["scratch"])
    watch.note_named_files("\n".join(job["cells"]))
    result: Job = {"cells": shell.run_page(job["cells"]), "seconds": time.perf_counter() - start}
    watch.note_modules()
    files = [(*key, value) for key, value in list(watch.files.items())]
    if watch.complete and not any(_edited(path, job["started"]) for _, path, _ in files):
        result["inputs"] = {"files": files, "variables": sorted(watch.variables)}
    reply.send_bytes(json.dumps(result, default=repr).encode())


def _edited(path: str, since: float) -> bool:
    """Whether a file was written while the page ran, so that it may have read either version."""
    with suppress(OSError, ValueError):
        return Path(path).is_file() and since <= Path(path).stat().st_mtime <= time.time()
    return False


class _Page:
    """A job that is running."""

    def __init__(self, context: Any, job: Job, seat: int) -> None:
        self.name, self.seat, self.limit = job["name"], seat, job.get("timeout", TIMEOUT)
        self.receiver, sender = context.Pipe(duplex=False)
        self.process = context.Process(target=_run, args=(job, seat, sender))
        self.process.start()
        sender.close()
        self.deadline = time.monotonic() + self.limit

    def finish(self) -> Job:
        try:
            answered = self.receiver.poll()
            result = (
                json.loads(self.receiver.recv_bytes())
                if answered
                else {"crash": f"took more than {self.limit} s"}
            )
            self.process.join(5 * answered)
        except (EOFError, OSError):
            result = {"crash": "ended its Python process"}
        self.process.kill()
        return {"name": self.name, **result}


def _run_batch(context: Any, jobs: list[Job]) -> None:
    running: list[_Page] = []
    try:
        while jobs or running:
            free = sorted(set(range(cores())) - {page.seat for page in running})
            running += [_Page(context, jobs.pop(0), seat) for seat in free[: len(jobs)]]
            ready = wait([page.receiver for page in running], PULSE)
            over = [page for page in running if page.receiver in ready or time.monotonic() > page.deadline]
            print("\n".join(json.dumps(page.finish()) for page in over), flush=True)
            running = [page for page in running if page not in over]
    finally:
        for page in running:
            page.process.kill()


def main(method: str, *preload: str) -> None:
    context: Any = multiprocessing.get_context(method)
    if method == "forkserver":
        context.set_forkserver_preload(list(preload))
        context.Process().start()  # It does nothing, but the server has to load the modules to fork it.
    try:
        for line in sys.stdin.buffer:
            _run_batch(context, json.loads(line))
    except (OSError, KeyboardInterrupt) as error:
        if not isinstance(error, BrokenPipeError | KeyboardInterrupt):
            print(f"Pages could not be run: {error}", file=sys.stderr, flush=True)
        os._exit(1)  # Without the complaint about unwritten output.


if __name__ == "__main__":
    main(*sys.argv[1:])
