"""`prune extended --data TRAIN --only all` on real data, judged by GE as the 2023 paper ran it.

Usage: python benchmarks/pruning_real.py CSV ...
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import harness
import numpy as np
from pruning_arms import at_random, evolve, timed, warm_up
from pruning_problems import Floats, Problem, planted_functions
from scipy.stats import gmean, wilcoxon
from sklearn.model_selection import KFold

import grammarkit as gk
from grammarkit.passes import Prune
from grammarkit.regression.shorten import shorten

FOLDS, RUNS_A_FOLD, SEED = 5, 6, 0
PRESET = "ali2023"
SHORT, EQUAL_TIME = "evidence, --shorten", "no pruning, equal time"


def folds(path: Path) -> Iterator[Problem]:
    X, y = harness.read_set(path)
    for train, test in KFold(FOLDS, shuffle=True, random_state=SEED).split(X):
        yield Problem(X[train], y[train], X[test], y[test], frozenset(), path.stem)


def medians(path: Path, number: int) -> dict[str, Floats]:
    """For each arm: the median length, test error, productions pruned, and seconds to prune."""
    runs = defaultdict(list)
    for fold, problem in enumerate(folds(path)):
        X, y, seed = problem.X, problem.y, SEED + 1000 * number + 10 * fold
        ranks, cost = timed(gk.rank, "extended", X, y, seed=seed)
        fpr, fpr_cost = timed(gk.rank, "extended", X, y, seed=seed, preset=PRESET)
        extended, prune = gk.load("extended", params=ranks.params), Prune(ranks, only="all")
        plan = prune.plan(extended)
        short, trial_cost = timed(shorten, prune, extended, X, y, seed=seed)
        count, fewer = len(plan.removed), len(short.removed)
        for run in range(seed, seed + RUNS_A_FOLD):
            arms = {
                "baseline": (gk.load("baseline"), 0, 0.0),
                "no pruning": (extended, 0, 0.0),
                "evidence": (plan.grammar, count, cost),
                "FPR": (Prune(fpr, count, "all")(extended), count, fpr_cost),
                "random": (at_random(extended, count, "all", [run]), count, 0.0),
                SHORT: (short.grammar, fewer, cost + trial_cost),
                "random, as many as --shorten": (
                    at_random(extended, fewer, "all", [run]),
                    fewer,
                    0.0,
                ),
            }
            for name, (grammar, *facts) in arms.items():
                found, seconds = timed(evolve, grammar, problem, run, preset=PRESET)
                runs[name].append((*found, *facts))
        longer = {"generations": 10**6, "linear_scaling": True, "max_time": cost + seconds}
        runs[EQUAL_TIME].append((*evolve(extended, problem, seed, preset=PRESET, **longer), 0, 0))
    return {name: np.median(table, axis=0) for name, table in runs.items()}


def main(paths: list[Path]) -> None:
    warm_up(planted_functions(0))
    shown = ("evidence", SHORT)
    harness.print_header("Set", "Length: baseline", *shown, "Test RMSE: baseline", *shown)
    sets = []
    for number, path in enumerate(paths):
        sets.append(found := medians(path, number))
        harness.print_row(path.stem, *(found[a][m] for m in (0, 1) for a in ("baseline", *shown)))
    arms = {name: np.array([found[name] for found in sets]) for name in sets[0]}
    print()
    harness.print_header("Arm", "Length", "Test RMSE", "Pruned, median", "Seconds to prune")
    for name, table in arms.items():
        ratios = gmean(table[:, :2] / arms["baseline"][:, :2])
        harness.print_row(name, *ratios, np.median(table[:, 2]), table[:, 3].mean())
    print()
    for ours, control in (
        ("evidence", "random"),
        ("evidence", "FPR"),
        (SHORT, "random, as many as --shorten"),
    ):
        gains = np.log(arms[control][:, 1] / arms[ours][:, 1])
        wins = f"less error on {(gains > 0).sum()} of {len(gains)}"
        print(f"{ours} against {control}: {wins}; Wilcoxon p = {wilcoxon(gains).pvalue:.2g}")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
