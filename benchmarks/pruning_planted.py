"""Pruning where the answer is known: are the needed functions, or columns, kept?

Each arm then runs GE for what its ranking has left of one budget of CPU time.

Usage: python benchmarks/pruning_planted.py functions|features [FIRST_SEED]
"""

import sys
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import harness
import numpy as np
from pruning_arms import at_random, evolve, timed, warm_up
from pruning_problems import Problem, planted_features, planted_functions

import grammarkit as gk
from grammarkit.passes import Prune
from grammarkit.passes.prune import Only, candidates


class Suite(NamedTuple):
    generate: Callable[[int], Problem]
    problems: int
    only: Only
    pruned: int
    seconds: float


SUITES = {
    "functions": Suite(planted_functions, 48, "functions", 4, 2.0),
    "features": Suite(planted_features, 24, "terminals", 450, 4.0),
}
LEAST_SECONDS = 0.1


def arms(suite: Suite, problem: Problem, seed: int) -> dict[str, tuple[gk.Grammar, float]]:
    """Each arm's grammar, and what it cost to find."""
    evidence, cost = timed(gk.rank, "extended", problem.X, problem.y, seed=seed)
    fpr, fpr_cost = timed(gk.rank, "extended", problem.X, problem.y, seed=seed, scheme="fpr")
    grammar = gk.load("extended", params=evidence.params)
    return {
        "evidence": (Prune(evidence, suite.pruned, suite.only)(grammar), cost),
        "evidence, no count": (Prune(evidence, only=suite.only)(grammar), cost),
        "FPR": (Prune(fpr, suite.pruned, suite.only)(grammar), fpr_cost),
        "random": (at_random(grammar, suite.pruned, suite.only, [seed]), 0.0),
        "no pruning": (grammar, 0.0),
    }


def main(suite: Suite, first_seed: int) -> None:
    warm_up(suite.generate(first_seed))
    rows = defaultdict(list)
    for seed in range(first_seed, first_seed + suite.problems):
        problem = suite.generate(seed)
        for name, (grammar, cost) in arms(suite, problem, seed).items():
            left = {str(choice.production) for choice in candidates(grammar, suite.only)}
            seconds = max(suite.seconds - cost, LEAST_SECONDS)
            _, error = evolve(grammar, problem, seed, generations=10**6, max_time=seconds)
            kept = len(problem.needed & left), len(problem.needed), len(left)
            rows[name].append((*kept, cost, error / problem.y_test.std()))
    harness.print_header(
        "Pruned by", "Needed, kept", "Left", "Ranking, s", "Test RMSE / SD, median", "Mean"
    )
    for name, table in rows.items():
        kept, needed, left, cost, error = np.transpose(table)
        share = f"{kept.sum() / needed.sum():.1%} of {needed.sum():.0f}"
        # No model counts as worse than the target's mean.
        harness.print_row(
            name, share, left.mean(), cost.mean(), np.median(error), error.clip(0, 1).mean()
        )


if __name__ == "__main__":
    main(SUITES[sys.argv[1]], int(sys.argv[2]) if sys.argv[2:] else 0)
