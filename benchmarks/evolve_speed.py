"""The speed of the GE loop: alone, against GRAPE, and with ranking and dynamic pruning.

Usage: python benchmarks/evolve_speed.py [CSV ...]   (regression sets, for the cost of pruning)
"""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import harness
import numpy as np
from numpy.typing import NDArray

import grammarkit as gk
from grammarkit.evolution.dynamic import DynamicPruning
from grammarkit.evolution.objective import Sentences
from grammarkit.evolution.result import Result
from grammarkit.evolution.run import run
from grammarkit.evolution.settings import make_settings

POPULATION, GENERATIONS, SEEDS = 500, 100, range(5)
# GRAPE's regression example. It counts terminals as a level, so its depths are one more.
GRAPE_LIKE = frozendict(
    initialisation="sensible",
    init_depth=12,
    tail=0.5,
    tournament_size=7,
    crossover="effective",
    crossover_rate=0.8,
    mutation="codon",
    mutation_rate=0.01,
    replacement="generational",
    elites=0,
    distinct=False,
    parsimony=False,
    codons="lazy",
    codon_bits=8,
    max_depth=34,
)


def grape_text(grammar: gk.Grammar) -> str:
    """GRAPE reads no ranges or comments, and its mapper stops at a hyphen in a name."""
    text = "\n".join(f"{r.name} ::= {' | '.join(map(str, r.productions))}" for r in grammar.rules)
    for rule in grammar.rules:
        text = text.replace(rule.name, rule.name.replace("-", "_"))
    return text


def trivial_fitness(phenotype: str) -> float:
    """The same as in peer_grape.py."""
    return abs(len(phenotype) - 150) + phenotype.count("(") % 7


class FreeObjective:
    """Next to free, so that the time is the loop's. It favours sentences of about 100 bytes."""

    noisy = False

    def regime(self, generation: int) -> int:
        return 0

    def score(self, sentences: Sentences, regime: int, cutoff: float) -> NDArray[np.float64]:
        length = sentences.end - sentences.begin
        middle = sentences.text[sentences.begin + length // 2]
        return np.asarray(1 + abs(length - 100) // 30 + middle * length % 17 / 17)


def timed(work: Callable[[int], Result]) -> list[tuple[float, Result]]:
    """CPU seconds for each seed, after a run that compiles."""
    work(0)
    runs = []
    for seed in SEEDS:
        began = time.process_time()
        result = work(seed)
        runs.append((time.process_time() - began, result))
    return runs


def mean_length(result: Result) -> float:
    return statistics.fmean(line.mean_length for line in result.history)


def loop_alone(grammar: gk.Grammar) -> None:
    harness.print_header("Settings", "ms a run", "µs an offspring", "Mean codons", "Ranking, ms a generation")
    cases: dict[str, dict[str, Any]] = {"ali2023": {"preset": "ali2023"}, "GRAPE's": {**GRAPE_LIKE}, "default": {}}
    for name, changes in cases.items():
        settings = make_settings(**changes, population_size=POPULATION, generations=GENERATIONS)
        runs = timed(lambda seed, s=settings: run(grammar, FreeObjective(), s, seed=seed))  # type: ignore[misc]
        seconds = statistics.median(seconds for seconds, _ in runs)
        harness.print_row(
            name,
            1e3 * seconds,
            1e6 * seconds / (POPULATION * GENERATIONS),
            statistics.fmean(mean_length(result) for _, result in runs),
            1e3 * statistics.median(r.seconds.ranking for _, r in runs) / (GENERATIONS + 1),
        )


def against_grape(grammar: gk.Grammar) -> None:
    size: dict[str, Any] = {"population_size": POPULATION, "generations": GENERATIONS}
    runs = timed(lambda seed: gk.evolve(grammar, trivial_fitness, seed=seed, **size, **GRAPE_LIKE))
    seconds = statistics.fmean(seconds for seconds, _ in runs)
    calls = statistics.fmean(result.evaluations for _, result in runs)
    length = statistics.fmean(mean_length(result) for _, result in runs)
    request = {"population": POPULATION, "generations": GENERATIONS, "seed": 0}
    peer = harness.call_peer("peer_grape.py", request | {"grammar": grape_text(grammar)})
    peer_rate = peer["evaluations"] / peer["seconds"]
    harness.print_header("Tool", "Seconds", "Mean codons", "Fitness calls", "Calls a second", "Ratio")
    harness.print_row("GRAPE", peer["seconds"], peer["mean_used_codons"], peer["evaluations"], round(peer_rate), 1)
    harness.print_row("grammarkit", seconds, length, round(calls), round(calls / seconds), calls / seconds / peer_rate)


def cost_of_pruning(paths: list[Path]) -> None:
    """Ranking, pruning and reverting, scoring again included, beside the rest of the same run."""
    harness.print_header("Data", "Run, ms", "Ranking, ms", "Pruning, ms", "Added, %")
    added = []
    for path in paths:
        X, y = harness.read_set(path)

        def fit(seed: int, X: Any = X, y: Any = y) -> Any:
            model = gk.SymbolicRegressor(
                preset="ali2023",
                pruning=DynamicPruning(),
                generations=GENERATIONS,
                linear_scaling=False,
                random_state=seed,
            )
            return model.fit(X, y).outcome_.evolution

        clocks = [result.seconds for _, result in timed(fit)]
        total = statistics.median(clock.total for clock in clocks)
        ranking = statistics.median(clock.ranking for clock in clocks)
        pruning = statistics.median(clock.pruning + clock.reverting for clock in clocks)
        added.append(100 * (ranking + pruning) / (total - ranking - pruning))
        harness.print_row(path.stem, 1e3 * total, 1e3 * ranking, 1e3 * pruning, added[-1])
    harness.print_row("median", "", "", "", statistics.median(added))


if __name__ == "__main__":
    extended = gk.load("extended", params={"dataset_n_vars": 10})
    loop_alone(extended)
    print()
    against_grape(extended)
    if sys.argv[1:]:
        print()
        cost_of_pruning([Path(name) for name in sys.argv[1:]])
