"""Learning the worth of a formula grammar's productions from data."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grammarkit.data.encoding import Table
from grammarkit.errors import Notice, SettingsError
from grammarkit.evolution.settings import require_option, require_range
from grammarkit.files import PathLike
from grammarkit.grammar.ir import Choice, Grammar
from grammarkit.ranking import evidence, frequency
from grammarkit.ranking.ranks import Ranks
from grammarkit.ranking.runs import Progress, in_turn, run_seeds
from grammarkit.regression.binding import bind_to
from grammarkit.regression.options import SearchOptions
from grammarkit.regression.prepare import prepare
from grammarkit.regression.task import Task
lazy from grammarkit.regression.evidence.study import worth_by_terms
lazy from grammarkit.regression.ge import evolve_formulas, objective_for

_FREQUENCY_RUNS, _FREQUENCY_GENERATIONS = 10, 20
_EVIDENCE_GENERATIONS = 30
_MOST_ROWS = 2048  # for GE's evidence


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
    whole: Table | None = None,
    progress: Callable[[int, int], None] | None = None,
    **search_options: Any,
) -> Ranks:
    """The worth of each production for predicting `y` from `X`, over several runs.

    By the scheme "evidence", worth is how much worse the best formulas get without a production.
    "fpr" (a preset's default) and "nfr" count uses in the `subset` ("all", "unique" or "top") of
    each generation. Further keywords are those of `SymbolicRegressor`, such as `n_jobs`.

    If `X` is some rows of the table `whole`, categories keep the positions that they have there.
    """
    require_range("seed", seed, 0, math.inf, whole=True)
    if runs is not None:
        require_range("runs", runs, 1, evidence.MOST_RUNS, whole=True)
    options = replace(SearchOptions.of(**search_options), pruning=None)
    counting = {"subset": subset, "top_share": top_share}
    given: dict[str, Any] = {name: value for name, value in counting.items() if value is not None}
    scheme = scheme or ("fpr" if given or options.preset else evidence.SCHEME)
    require_option("scheme", scheme, (evidence.SCHEME, *frequency.SCHEMES))
    if given and scheme == evidence.SCHEME:
        raise SettingsError(f"{min(given)} belongs to the schemes fpr and nfr")
    if options.search == "terms" and scheme != evidence.SCHEME:
        raise SettingsError(f"the scheme {scheme} counts uses in runs of GE; leave out search")
    task, _ = prepare(X, y, sample_weight, functions, whole)
    bound = bind_to(task, grammar)
    if scheme == evidence.SCHEME:
        return _by_evidence(task, bound, options, runs or evidence.RUNS, seed, progress)
    ranking = replace(options.ge_settings().ranking, scheme=scheme, **given)  # type: ignore[arg-type]
    options = options.with_settings(ranking=ranking)
    return _by_frequency(task, bound, options, runs or _FREQUENCY_RUNS, seed, progress)


def _by_evidence(
    task: Task, grammar: Grammar, options: SearchOptions, runs: int, seed: int, progress: Progress
) -> Ranks:
    """From the term search, which finds far better models, wherever it suits the grammar.

    It knows least squares only. So for another metric GE runs too, and the greater worth counts.
    """
    has_classes = len(np.unique(task.target)) == 2
    by_squares = options.metric == "rmse" or not (options.metric or has_classes)
    summed = None
    if options.search != "ge" and not replace(options, metric=None).uses_ge_parameters:
        summed = worth_by_terms(task, grammar, runs, seed, options.n_jobs, progress)
    if summed and by_squares:
        if options.max_size is not None or options.max_time is not None:
            text = "max_size and max_time are for GE; the term search ranked on its own budget"
            warnings.warn(text, Notice, stacklevel=3)
        return _ranks(task, grammar, summed, evidence.SCHEME, search="terms", seed=seed)

    options = _lasting(options, _EVIDENCE_GENERATIONS)
    # Settled on all rows, and told once.
    options = replace(options, metric=objective_for(task, options).scoring.metric)

    def worth_in_run(run_seed: int) -> Mapping[Choice, float]:
        objective = objective_for(some_rows(task, _MOST_ROWS, run_seed), options)
        return evolve_formulas(objective, grammar, options, seed=run_seed, knock_outs=True).evidence

    worths = in_turn(worth_in_run, run_seeds(seed, runs), options.n_jobs, progress)
    if summed:
        worths = [
            {choice: max(value, other.get(choice, 0)) for choice, value in worth.items()}
            for worth, other in zip(worths, summed, strict=True)
        ]
    method = {"search": "ge and terms" if summed else "ge", **_ge_method(options), "seed": seed}
    return _ranks(task, grammar, worths, evidence.SCHEME, **method)


def _by_frequency(
    task: Task, grammar: Grammar, options: SearchOptions, runs: int, seed: int, progress: Progress
) -> Ranks:
    options = _lasting(options, _FREQUENCY_GENERATIONS)

    def worth_in_run(run_seed: int) -> Mapping[Choice, float]:
        return evolve_formulas(objective_for(task, options), grammar, options, seed=run_seed).worth

    worths = in_turn(worth_in_run, run_seeds(seed, runs), options.n_jobs, progress)
    method = asdict(options.ge_settings().ranking) | _ge_method(options)
    return _ranks(task, grammar, worths, **method, seed=seed)


def some_rows(task: Task, most: int, seed: int) -> Task:
    """Spread over the target's range, ends included, so that no class of two is lost."""
    count = len(task.target)
    if count <= most:
        return task
    order = np.lexsort((np.random.default_rng(seed).random(count), task.target))
    return task.subset(order[np.linspace(0, count - 1, most).astype(np.intp)])


def _lasting(options: SearchOptions, generations: int) -> SearchOptions:
    """With this many generations, unless the user gave a number."""
    settings = {"generations": generations, **(options.settings or {})}
    return replace(options, search="ge", settings=settings)


def _ge_method(options: SearchOptions) -> dict[str, Any]:
    settings = options.ge_settings()
    return {
        "preset": options.preset,
        "population_size": settings.population_size,
        "generations": settings.generations,
    }


def _ranks(
    task: Task,
    grammar: Grammar,
    worths: Sequence[Mapping[Choice, float]],
    scheme: str,
    **method: Any,
) -> Ranks:
    return Ranks.from_runs(
        list(worths[0]),
        [list(worth.values()) for worth in worths],
        scheme=scheme,
        params=grammar.params,
        method=method | {"columns": list(task.language.names)},
    )
