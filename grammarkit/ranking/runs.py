"""Independent runs, on threads if several are allowed."""

from collections.abc import Callable, Iterable, Sequence

lazy import numpy as np
lazy from joblib import Parallel, delayed

type Progress = Callable[[int, int], None] | None


def run_seeds(seed: int, runs: int) -> list[int]:
    return list(np.random.SeedSequence(seed).generate_state(runs).tolist())


def in_turn[T, R](
    job: Callable[[T], R], items: Sequence[T], n_jobs: int | None, progress: Progress = None
) -> list[R]:
    results: Iterable[R] = map(job, items)
    if n_jobs not in (None, 1):
        parallel = Parallel(n_jobs, require="sharedmem", return_as="generator")
        results = parallel(map(delayed(job), items))
    done = []
    for result in results:
        done.append(result)
        if progress:
            progress(len(done), len(items))
    return done
