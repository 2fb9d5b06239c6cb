"""Learning the worth of a formula grammar's productions from data."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike

from grammarkit.data.encoding import Table
from grammarkit.evolution.settings import require_range
from grammarkit.files import PathLike
from grammarkit.grammar.ir import Choice, Grammar
from grammarkit.ranking.ranks import Ranks
from grammarkit.regression.binding import bind_to
from grammarkit.regression.ge import evolve_formulas, objective_for
from grammarkit.regression.options import SearchOptions
from grammarkit.regression.prepare import prepare
from grammarkit.regression.task import Task

_RUNS, _GENERATIONS = 10, 20


def rank(
    grammar: Grammar | PathLike,
    X: Table,
    y: ArrayLike,
    *,
    scheme: str | None = None,
    subset: str | None = None,
    top_share: float | None = None,
    runs: int | None = None,
    seed: int = 0,
    sample_weight: ArrayLike | None = None,
    functions: Sequence[str] = (),
    progress: Callable[[int, int], None] | None = None,
    **search_options: Any,
) -> Ranks:
    """The worth of each production for predicting `y` from `X`, over several runs.

    The schemes "fpr" and "nfr" count uses in the `subset` ("all", "unique" or "top") of each
    generation. Further keywords are those of `SymbolicRegressor`, such as `preset` or `n_jobs`.
    """
    require_range("seed", seed, 0, math.inf, whole=True)
    if runs is not None:
        require_range("runs", runs, 1, 10_000, whole=True)
    options = SearchOptions.of(**search_options)
    task, _ = prepare(X, y, sample_weight, functions)
    bound = bind_to(task, grammar)
    changes: dict[str, Any] = {"scheme": scheme, "subset": subset, "top_share": top_share}
    given = {name: value for name, value in changes.items() if value is not None}
    options = options.with_settings(ranking=replace(options.ge_settings().ranking, **given))
    return _by_frequency(task, bound, options, runs or _RUNS, seed, progress)


def _by_frequency(
    task: Task,
    grammar: Grammar,
    options: SearchOptions,
    runs: int,
    seed: int,
    progress: Callable[[int, int], None] | None,
) -> Ranks:
    options = replace(options, pruning=None)
    if "generations" not in (options.settings or {}):
        options = options.with_settings(generations=_GENERATIONS)

    def worth_in_run(run_seed: int) -> frozendict[Choice, float]:
        return evolve_formulas(objective_for(task, options), grammar, options, seed=run_seed).worth

    seeds = np.random.SeedSequence(seed).generate_state(runs).tolist()
    parallel = Parallel(n_jobs=options.n_jobs, require="sharedmem", return_as="generator")
    worths = []
    for worth in parallel(map(delayed(worth_in_run), seeds)):
        worths.append(worth)
        if progress:
            progress(len(worths), runs)
    settings = options.ge_settings()
    method: dict[str, Any] = asdict(settings.ranking) | {
        "preset": options.preset,
        "population_size": settings.population_size,
        "generations": settings.generations,
        "seed": seed,
        "columns": list(task.language.names),
    }
    return Ranks.from_runs(
        list(worths[0]),
        [list(worth.values()) for worth in worths],
        scheme=method.pop("scheme"),
        params=grammar.params,
        method=method,
    )
