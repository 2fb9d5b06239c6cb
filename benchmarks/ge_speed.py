"""A GE run on one core, beside GRAPE and Operon: 500 individuals, 100 generations, no scaling.

Usage: python benchmarks/ge_speed.py CSV ...
"""

import statistics
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import harness
from evolve_speed import GENERATIONS, GRAPE_LIKE, POPULATION, grape_text

import grammarkit as gk

SEEDS = range(5)
SETTINGS: dict[str, dict[str, Any]] = {"the paper's": {}, "GRAPE's": {"settings": GRAPE_LIKE}}


class Run(NamedTuple):
    seconds: float
    codons: float  # the mean effective length over all generations
    error: float  # the best RMSE on the training rows
    size: float  # of the best formula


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
    return Run(seconds, codons, outcome.best.error, model.size_)


def mean_of_ours(X: Any, y: Any, **changes: Any) -> Run:
    ours(X[:200], y[:200], 0, **changes)  # compiles
    runs = [ours(X, y, seed, **changes) for seed in SEEDS]
    return Run(*map(statistics.fmean, zip(*runs, strict=True)))


def main(paths: list[Path]) -> None:
    harness.print_header(
        "Data", "Tool", "Seconds", "Mean codons", "Training RMSE", "Nodes", "x GRAPE", "x Operon"
    )
    ratios: dict[str, list[tuple[float, float]]] = {name: [] for name in SETTINGS}
    for path in paths:
        X, y = harness.read_set(path)
        grammar = gk.load("extended", params={"dataset_n_vars": X.shape[1]})
        size = {"population": POPULATION, "generations": GENERATIONS, "seed": 0}
        grape = harness.call_peer(
            "peer_grape.py", size | {"grammar": grape_text(grammar), "csv": str(path)}
        )
        fit = {"X": X.tolist(), "y": y.tolist(), "X_test": X.tolist(), "seed": 0}
        (operon,) = harness.call_peer("peer_operon.py", {"local_search": False, "fits": [fit]})
        error = statistics.fmean((y - operon["predictions"]) ** 2) ** 0.5
        peer = grape["seconds"], grape["mean_used_codons"], grape["best_error"]
        harness.print_row(path.stem, "GRAPE", *peer, "", "", "")
        harness.print_row("", "Operon", operon["seconds"], "", error, operon["mean_size"], "", "")
        for name, changes in SETTINGS.items():
            run = mean_of_ours(X, y, **changes)
            ratios[name].append((grape["seconds"] / run.seconds, operon["seconds"] / run.seconds))
            harness.print_row("", f"grammarkit, {name} settings", *run, *ratios[name][-1])
    for summary in (statistics.geometric_mean, min):
        for name, pairs in ratios.items():
            figures = map(summary, zip(*pairs, strict=True))
            harness.print_row(summary.__name__, f"{name} settings", "", "", "", "", *figures)


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or sys.exit(__doc__))
