"""The speed of the GE loop: alone, at ten times the size, against GRAPE, and with pruning.

Usage: python benchmarks/evolve_speed.py [CSV ...]   (regression sets, for pruning and repair)
"""

import statistics
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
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
from grammarkit.evolution.settings import Settings, make_settings
from grammarkit.regression.binding import bind_to
from grammarkit.regression.ge import evolve_formulas, objective_for
from grammarkit.regression.options import SearchOptions
from grammarkit.regression.task import Task

type Problems = list[tuple[Task, gk.Grammar]]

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


def free_run(grammar: gk.Grammar, settings: Settings, seed: int) -> Result:
    return run(grammar, FreeObjective(), settings, seed=seed)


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
    harness.print_header(
        "Settings", "ms a run", "µs an offspring", "Mean codons", "Ranking, ms a generation"
    )
    cases: dict[str, dict[str, Any]] = {
        "ali2023": {"preset": "ali2023"},
        "GRAPE's": {**GRAPE_LIKE},
        "default": {},
    }
    for name, changes in cases.items():
        settings = make_settings(**changes, population_size=POPULATION, generations=GENERATIONS)
        runs = timed(partial(free_run, grammar, settings))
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
    harness.print_header(
        "Tool", "Seconds", "Mean codons", "Fitness calls", "Calls a second", "Ratio"
    )
    harness.print_row(
        "GRAPE", peer["seconds"], peer["mean_used_codons"], peer["evaluations"], round(peer_rate), 1
    )
    harness.print_row(
        "grammarkit",
        seconds,
        length,
        round(calls),
        round(calls / seconds),
        calls / seconds / peer_rate,
    )


def layered(rules: int) -> gk.Grammar:
    """Sentences of the same sizes, from any number of rules."""
    lines = [f"<e> ::= {' | '.join(f'<r{n}>' for n in range(rules))}"]
    lines += [f"<r{n}> ::= f{n % 10}(<e>) | (<e>+<e>) | x | y" for n in range(rules)]
    return gk.parse("\n".join(lines))


def growth() -> None:
    harness.print_header("Run", "ms", "Times the first", "Peak MB", "Mean codons")
    first = 0.0
    for name, rules, population, generations in (
        ("200 rules", 200, POPULATION, GENERATIONS),
        ("10x population", 200, 10 * POPULATION, GENERATIONS),
        ("10x generations", 200, POPULATION, 10 * GENERATIONS),
        ("10x rules", 2000, POPULATION, GENERATIONS),
    ):
        settings = make_settings(population_size=population, generations=generations)
        work = partial(free_run, layered(rules), settings)
        runs = timed(work)
        seconds = statistics.median(seconds for seconds, _ in runs)
        first = first or seconds
        tracemalloc.start()
        work(0)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        harness.print_row(name, 1e3 * seconds, seconds / first, peak / 1e6, mean_length(runs[0][1]))


def formula_run(task: Task, grammar: gk.Grammar, options: SearchOptions, seed: int) -> Result:
    return evolve_formulas(objective_for(task, options), grammar, options, seed=seed)


def cost_of_pruning(problems: Problems) -> None:
    """Ranking, pruning and reverting, scoring again included, beside the rest of the same run."""
    harness.print_header(
        "Generations", "Run, ms", "Ranking, ms", "Pruning, ms", "Added, %", "Most, %"
    )
    for options in (
        SearchOptions(preset="ali2023", generations=GENERATIONS, linear_scaling=False),
        SearchOptions(preset="ali2023", generations=25),
    ):
        rows = []
        for task, grammar in problems:
            clocks = [r.seconds for _, r in timed(partial(formula_run, task, grammar, options))]
            parts = [(c.total, c.ranking, c.pruning + c.reverting) for c in clocks]
            total, ranking, pruning = 1e3 * np.mean(parts, axis=0)
            rows.append((total, ranking, pruning, 100 * (total / (total - ranking - pruning) - 1)))
        harness.print_row(options.generations, *np.median(rows, axis=0), np.max(rows, axis=0)[-1])


def repair(problems: Problems) -> None:
    """The papers' choice of production, in runs that differ only in what is done with the hit."""
    harness.print_header("Those hit are", "Prunings", "Reverted for the drop", "Mean change, %")
    for name, careful in (("remapped", False), ("mended", True)):
        settings = {"careful_pruning": careful}
        policy = DynamicPruning(recommender="worth", acceptable_drop=0.1)
        options = SearchOptions(generations=20, pruning=policy, settings=settings)
        results = [formula_run(*problem, options, seed) for problem in problems for seed in SEEDS]
        changes = np.array([event.change for result in results for event in result.events])
        reverted = int((changes < -policy.acceptable_drop).sum())
        harness.print_row(name, len(changes), reverted, 100 * changes.mean())


if __name__ == "__main__":
    # The runs' own clocks then count CPU time too, which a busy machine does not stretch.
    time.perf_counter = time.process_time
    extended = gk.load("extended", params={"dataset_n_vars": 10})
    tasks = [Task.of_arrays(*harness.read_set(Path(name))) for name in sys.argv[1:]]
    tables: list[Callable[[], None]] = [
        partial(loop_alone, extended),
        growth,
        partial(against_grape, extended),
    ]
    if problems := [(task, bind_to(task, "extended")) for task in tasks]:
        tables += [partial(cost_of_pruning, problems), partial(repair, problems)]
    for table in tables:
        table()
        print()
