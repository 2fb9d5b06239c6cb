"""Running jobs on this machine's cores. A job that raises, or kills its process, fails alone."""

import gc
import importlib
import os
import signal
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import joblib
from joblib.externals.loky.process_executor import TerminatedWorkerError
from threadpoolctl import threadpool_limits

from grammarkit.errors import Error, Notice
from grammarkit.evolution.settings import require_jobs

type Measurements = dict[str, Any]
type Finished = tuple[int, Measurements | Failure]


class Job(NamedTuple):
    """`work(problem)` gives plain JSON. Many jobs share one problem, which holds the data."""

    work: Callable[[Any], Measurements]
    problem: Any


class Failure(NamedTuple):
    message: str


def attempt(number: int, job: Job) -> Finished:
    """Do a job. Its notices come back as `notes`, to be told once and not by every run."""
    try:
        with warnings.catch_warnings(record=True, action="always", category=Notice) as caught:
            measurements = job.work(job.problem)
    except Error as error:
        return number, Failure(str(error))
    except (Exception, SystemExit) as error:
        return number, Failure("".join(traceback.format_exception(error, limit=-3)).strip())
    notes = dict.fromkeys(str(note.message) for note in caught if note.category is Notice)
    return number, {**measurements, "notes": list(notes)}


def run_locally(jobs: Sequence[Job], n_jobs: int) -> Generator[Finished]:
    """Each job's number and what came of it, as soon as it is done."""
    workers = joblib.effective_n_jobs(n_jobs)
    if workers == 1:
        # As in the workers: how a sum rounds must not depend on the number of threads.
        with threadpool_limits(1):
            yield from (attempt(number, job) for number, job in enumerate(jobs))
        return
    pending = dict(enumerate(jobs))
    while pending:
        try:
            yield from _drain(pending, list(pending), workers)
        except TerminatedWorkerError:
            # Jobs start in order, so the first that are left were running. Alone, one shows itself.
            for suspect in list(pending)[:workers]:
                try:
                    yield from _drain(pending, [suspect], workers)
                except TerminatedWorkerError:
                    del pending[suspect]
                    yield suspect, Failure("its process died: it crashed, or ran out of memory")


def pool(n_jobs: int, return_as: str) -> joblib.Parallel:
    """Always set up alike, so that joblib keeps the same processes."""
    with joblib.parallel_config("loky", inner_max_num_threads=1, initializer=_serve_parent):
        # A batch of one, so that each run is stored the moment that it ends.
        return joblib.Parallel(n_jobs, batch_size=1, return_as=return_as)


@contextmanager
def workers_starting(n_jobs: int) -> Iterator[None]:
    """While the caller prepares an experiment, its workers start and do their imports."""
    require_jobs(n_jobs)
    workers = joblib.effective_n_jobs(n_jobs)
    if workers == 1:
        yield
        return
    started = pool(workers, "generator")(joblib.delayed(_import)() for _ in range(workers))
    try:
        yield
    finally:
        list(started)


def _import() -> None:
    importlib.import_module("grammarkit.experiments.runner")


def _drain(pending: dict[int, Job], numbers: Sequence[int], workers: int) -> Iterator[Finished]:
    parallel = pool(workers, "generator_unordered")
    for number, outcome in parallel(joblib.delayed(attempt)(n, pending[n]) for n in numbers):
        del pending[number]
        yield number, outcome


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(200_000)  # the collector would take a third of the time of the imports

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, args=[os.getppid()], daemon=True).start()
