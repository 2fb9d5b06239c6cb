"""A GE run on one core, beside GRAPE and Operon: 500 individuals, 100 generations, no scaling.

Usage: python benchmarks/ge_speed.py CSV ...
"""

import statistics
import sys
import time
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import harness
import numpy as np
from evolve_speed import GENERATIONS, GRAPE_LIKE, POPULATION, grape_text

import grammarkit as gk

SEEDS = range(3)
TOOLS = ("the paper's operators", "GRAPE's operators", "GRAPE", "Operon")


class Run(NamedTuple):
    seconds: float
    length: float  # the mean over the run: used codons, or for Operon the nodes
    error: float  # the best RMSE on the training rows


def ours(X: Any, y: Any, seed: int, **changes: Any) -> Run:
    model = gk.SymbolicRegressor(
        "extended",
        preset="ali2023",
        pruning=None,
        population_size=POPULATION,
        generations=GENERATIONS,
        linear_scaling=False,
        error_ceiling=None,
        random_state=seed,
        **changes,
    )
    began = time.process_time()
    outcome = model.fit(X, y).outcome_
    seconds = time.process_time() - began
    codons = statistics.fmean(line.mean_length for line in outcome.evolution.history)
    return Run(seconds, codons, outcome.best.error)


def grape(path: Path, grammar: gk.Grammar, seed: int) -> Run:
    request = {"population": POPULATION, "generations": GENERATIONS, "seed": seed}
    request |= {"grammar": grape_text(grammar), "csv": str(path)}
    run = harness.call_peer("peer_grape.py", request)
    return Run(run["seconds"], run["mean_used_codons"], run["best_error"])


def operon(X: Any, y: Any, seed: int) -> Run:
    fit = {"X": X.tolist(), "y": y.tolist(), "X_test": X.tolist(), "seed": seed}
    (run,) = harness.call_peer("peer_operon.py", {"local_search": False, "fits": [fit]})
    error = statistics.fmean((y - run["predictions"]) ** 2) ** 0.5
    return Run(run["seconds"], run["mean_size"], error)


def mean_runs(path: Path) -> list[Run]:
    """Of each of `TOOLS`. They take turns, so that all meet the same noise."""
    X, y = harness.read_set(path)
    grammar = gk.load("extended", params={"dataset_n_vars": X.shape[1]})
    ours(X[:200], y[:200], 0)  # compiles
    turns = [
        [
            ours(X, y, seed),
            ours(X, y, seed, settings=GRAPE_LIKE),
            grape(path, grammar, seed),
            operon(X, y, seed),
        ]
        for seed in SEEDS
    ]
    return [Run(*means) for means in np.mean(turns, axis=0).tolist()]


def main(paths: list[Path]) -> None:
    harness.print_header("set", *TOOLS)
    seconds = []
    for path in paths:
        runs = mean_runs(path)
        seconds.append([run.seconds for run in runs])
        cells = (f"{run.seconds:.3g} s, {run.length:.0f}, {run.error:.3g}" for run in runs)
        harness.print_row(path.stem, *cells)
    print()
    harness.print_header("times as fast", "as GRAPE", "least", "as Operon", "least")
    for place, name in enumerate(TOOLS[:2]):
        ratios = [[row[peer] / row[place] for row in seconds] for peer in (2, 3)]
        harness.print_row(
            name, *(f"{f(r):.1f}" for r in ratios for f in (statistics.geometric_mean, min))
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore", gk.Notice)
    main([Path(name) for name in sys.argv[1:]] or sys.exit(__doc__))
