"""Running jobs on a Dask cluster."""

import pickle
import uuid
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from importlib import metadata
from typing import Any

from grammarkit.errors import Error, SettingsError
from grammarkit.experiments.identity import pickled_whole
from grammarkit.experiments.workers import Failure, Finished, Job, Measurements, attempt

try:
    import distributed
except ImportError:
    raise SettingsError(
        'a scheduler needs Dask; in grammarkit\'s folder, run: pip install ".[cluster]"'
    ) from None

_PATIENCE = 15  # seconds


class _Problems(distributed.WorkerPlugin):
    """Takes the data to each worker once, also to one that joins later.

    Scattered data would be gone with the workers that held it.
    """

    def __init__(self, problems: Sequence[Any]) -> None:
        self.name = f"grammarkit-{uuid.uuid4().hex}"
        self.pickles = [pickled_whole(each, getattr(each, "fitness", None)) for each in problems]

    @cached_property
    def problems(self) -> list[Any]:
        return [pickle.loads(each) for each in self.pickles]


@contextmanager
def cluster(
    address: str, problems: Sequence[Any]
) -> Iterator[Callable[[Sequence[Job]], Generator[Finished]]]:
    """A function that runs jobs on these problems. Dask restarts those of a worker that is lost."""
    try:
        client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Error(
            f"cannot reach a Dask scheduler at {address} ({error}); "
            "give the address that `dask scheduler` printed"
        ) from None
    with client:
        _require_workers(client, address)
        plugin = _Problems(problems)
        client.register_plugin(plugin)
        try:
            yield partial(_run, client, plugin.name, problems)
        finally:
            if client.status == "running":
                client.unregister_worker_plugin(plugin.name)


def _require_workers(client: distributed.Client, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_PATIENCE)
    except TimeoutError:
        raise Error(f"the cluster has no worker; start one with: dask worker {address}") from None
    version = metadata.version("grammarkit")
    for worker, found in client.run(metadata.version, "grammarkit", on_error="return").items():
        if found != version:
            raise Error(f"the worker at {worker} lacks grammarkit {version}; install it there")


def _run(
    client: distributed.Client, plugin: str, problems: Sequence[Any], jobs: Sequence[Job]
) -> Generator[Finished]:
    places = {id(problem): place for place, problem in enumerate(problems)}
    numbers = {
        client.submit(_attempt, n, job.work, plugin, places[id(job.problem)], pure=False): n
        for n, job in enumerate(jobs)
    }
    for future in distributed.as_completed(numbers, loop=client.loop):
        number = numbers.pop(future)
        try:
            yield future.result()
        except distributed.KilledWorker:
            yield number, Failure("it killed each worker that tried it")
        except distributed.CancelledError:
            raise Error("the scheduler was lost; the same command finishes the rest") from None


def _attempt(number: int, work: Callable[[Any], Measurements], plugin: str, place: int) -> Finished:
    carried: Any = distributed.get_worker().plugins[plugin]
    return attempt(number, Job(lambda _: work(carried.problems[place]), None))
