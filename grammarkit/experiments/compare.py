"""`gk.compare`: repeated runs of several variants, on the same folds and with the same seeds."""

import logging
import math
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
lazy from sklearn.model_selection import RepeatedKFold

from grammarkit.data.datasets import Dataset, load_dataset
from grammarkit.data.encoding import Encoding
from grammarkit.errors import DataError, EvolutionError, Notice, SettingsError
from grammarkit.evolution.settings import require_option, require_range
from grammarkit.experiments.problems import FitnessProblem, Problem, TableProblem
from grammarkit.experiments.runner import MAX_RUNS, Arm, Runner
from grammarkit.experiments.statistics import TESTS, Test
from grammarkit.experiments.store import Store
from grammarkit.experiments.variants import VariantSpecs, by_short_name, make_variants
from grammarkit.experiments.verdicts import failures, lack_of_power
from grammarkit.experiments.workers import workers_starting
from grammarkit.files import PathLike
lazy from grammarkit.experiments.report import report_comparison

type Source = PathLike | Dataset | tuple[ArrayLike, ArrayLike]

_log = logging.getLogger("grammarkit")


def compare(
    variants: VariantSpecs,
    data: Source | Iterable[Source] | Mapping[str, Source] | None = None,
    *,
    fitness: Callable[[Any], Any] | None = None,
    target: str | int | None = None,
    folds: int = 10,
    repeats: int = 3,
    runs: int | None = None,
    seed: int = 0,
    results: PathLike | None = None,
    test: Test = "wilcoxon",
    n_jobs: int = -1,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Run each variant on each data set, or on a fitness, and give a row for each run.

    `variants` is a list of grammars, or maps names to grammars or to settings with a "grammar".
    The first is the reference. `settings` hold for all: any keyword of `SymbolicRegressor` or of
    `gk.evolve`, `structure` or `prune_first`. A data set is a path, a built-in name or `(X, y)`.

    A table gets `repeats` x `folds` runs of cross-validation. A fitness, or a set with test rows
    of its own, gets as many seeds. `runs` overrides that number.

    With a `results` folder, each run is stored as it ends and is never done twice, and a report is
    written there. `grammarkit.experiments.summarise` turns the frame into statistics.
    """
    require_option("test", test, tuple(TESTS))
    require_range("folds", folds, 2, MAX_RUNS, whole=True)
    require_range("repeats", repeats, 1, MAX_RUNS, whole=True)
    seeds = run_seeds(seed, folds * repeats if runs is None else runs)
    chosen = make_variants(variants, settings)
    problems: list[Problem]
    if (data is None) == (fitness is None):
        raise SettingsError("give either data or a fitness to compare the variants on")
    if data is not None:
        sets = _load(data, target, seed)
        # Splitting imports scikit-learn, which takes about as long.
        with workers_starting(1 if scheduler else n_jobs):
            problems = [split(name, each, folds, seeds, seed) for name, each in sets.items()]
    elif callable(fitness):
        problems = [FitnessProblem(getattr(fitness, "__name__", "fitness"), fitness, seeds)]
    else:
        raise SettingsError(f"fitness must be a function of a phenotype, got {fitness!r:.60}")
    for problem in problems:
        if len(goals := dict.fromkeys(map(problem.goal_of, chosen))) > 1:
            raise SettingsError(
                f"on {problem.name}, the variants would be judged by {' and by '.join(goals)}, "
                "which cannot be compared; give them all the same"
            )
    if any(each.settings.get("preset") and "pruning" not in each.settings for each in chosen):
        _log.info("the preset prunes every grammar as it runs; set pruning to none to stop that")
    arms = [Arm(problem, variant) for problem in problems for variant in chosen]
    if caution := lack_of_power(len(seeds), len(arms) - len(problems), test):
        warnings.warn(caution, Notice, stacklevel=2)
    store = None if results is None else Store(results)
    runner = Runner(store=store, n_jobs=n_jobs, scheduler=scheduler, progress=progress)
    (frame,) = runner.run({"": arms}).values()
    tell_failures(frame)
    if store:
        report_comparison(store, arms, frame, test, n_jobs)
    return frame


def run_seeds(seed: int, count: int, *stream: int) -> list[int]:
    """Asking for more keeps the earlier ones, so that an experiment can be extended."""
    require_range("seed", seed, 0, 2**32 - 1, whole=True)
    require_range("runs", count, 1, MAX_RUNS, whole=True)
    return [
        int(each) for each in np.random.SeedSequence(seed, spawn_key=stream).generate_state(count)
    ]


def split(name: str, data: Dataset, folds: int, seeds: list[int], seed: int) -> TableProblem:
    """A set's own test rows, or else the folds of scikit-learn's `RepeatedKFold`."""
    rows = len(data.y)
    if data.X_test is not None and data.y_test is not None:
        X, y = pd.concat([data.X, data.X_test]), np.concatenate([data.y, data.y_test])
        return TableProblem(name, X, y, [np.arange(rows, len(y))], seeds)
    if rows < max(folds, 4):
        raise DataError(f"{name} has {rows} rows, too few for {folds} folds; ask for fewer folds")
    repeats = math.ceil(len(seeds) / folds)
    splits = RepeatedKFold(n_splits=folds, n_repeats=repeats, random_state=seed).split(data.y)
    return TableProblem(name, data.X, data.y, [test for _, test in splits][: len(seeds)], seeds)


def tell_failures(runs: pd.DataFrame) -> None:
    lines = failures(runs)
    if (runs["failure"] != "").all():
        raise EvolutionError(f"every run failed; the first: {lines[0]}")
    for line in lines:
        warnings.warn(line, Notice, stacklevel=3)


def _load(data: Any, target: str | int | None, seed: int) -> dict[str, Dataset]:
    if isinstance(data, str | os.PathLike | Dataset | pd.DataFrame) or _is_pair(data):
        data = [data]
    sources = data if isinstance(data, Mapping) else by_short_name(list(data))
    if not sources:
        raise SettingsError("data is empty; give at least one set")
    sets = {str(name): _as_dataset(name, each, target, seed) for name, each in sources.items()}
    for each, source in zip(sets.values(), sources.values(), strict=True):
        if each is not source:
            Encoding.fit(each.X).warn_of_left_out()
    return sets


def _is_pair(value: object) -> bool:
    return isinstance(value, tuple) and len(value) == 2 and hasattr(value[0], "shape")


def _as_dataset(name: str, source: Any, target: str | int | None, seed: int) -> Dataset:
    if isinstance(source, Dataset):
        return source
    if isinstance(source, str | os.PathLike):
        return load_dataset(source, target=target, seed=seed)
    if not _is_pair(source):
        raise SettingsError(
            f"a data set is a path, a built-in name or a pair (X, y); got a {type(source).__name__}"
        )
    X, y = pd.DataFrame(source[0]), pd.to_numeric(pd.Series(np.ravel(source[1])), errors="coerce")
    if len(X) != len(y) or not np.isfinite(y).all():
        raise DataError(f"{name}: y needs a finite number for each of the {len(X)} rows of X")
    return Dataset(name, "y", X, y.to_numpy(np.float64))
