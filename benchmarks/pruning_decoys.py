"""Dynamic pruning on the 11-multiplexer, whose grammar has four decoy gates.

Evaluations include those of the knock-outs and of scoring again after a pruning.

Usage: python benchmarks/pruning_decoys.py [FIRST_SEED]
"""

import math
import statistics
import sys

import harness
from scipy.stats import mannwhitneyu

import grammarkit as gk
from grammarkit.evolution.examples import multiplexer

RUNS, GENERATIONS = 30, 400
DECOYS = ("flip(", "drop(", "leak(", "either(")
ARMS = {
    "no pruning": None,
    "evidence": gk.DynamicPruning(),
    "FPR": gk.DynamicPruning(recommender="worth"),
    "random": gk.DynamicPruning(recommender="random"),
}


def main(first_seed: int) -> None:
    harness.print_header(
        "Pruned by", "Decoys gone", "Solved", "Evaluations, median", "For each solution", "p"
    )
    needed = {}
    for name, policy in ARMS.items():
        options = {"pruning": policy, "generations": GENERATIONS, "target": 0}
        gone, spent, needed[name] = 0, 0, []
        for seed in range(first_seed, first_seed + RUNS):
            result = gk.evolve("multiplexer", multiplexer.fitness, seed=seed, **options)
            left = " ".join(map(str, result.grammar["<b>"].productions))
            gone += sum(decoy not in left for decoy in DECOYS)
            spent += result.evaluations
            needed[name].append(math.inf if result.fitness else result.evaluations)
        solved = sum(map(math.isfinite, needed[name]))
        harness.print_row(
            name,
            f"{gone / (RUNS * len(DECOYS)):.0%}",
            f"{solved} of {RUNS}",
            f"{statistics.median(needed[name]):,.0f}",
            f"{spent / max(solved, 1):,.0f}",
            mannwhitneyu(needed[name], needed["no pruning"]).pvalue,
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 0)
