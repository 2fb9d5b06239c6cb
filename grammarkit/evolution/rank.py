"""Learning the worth of any grammar's productions from a fitness written in Python."""

import math
from collections.abc import Callable
from typing import Any

from grammarkit.errors import SettingsError
from grammarkit.evolution.evolve import evolve
from grammarkit.evolution.settings import require_range
from grammarkit.files import PathLike
from grammarkit.grammar.ir import Grammar
from grammarkit.grammar.reader import as_grammar
from grammarkit.ranking import evidence
from grammarkit.ranking.ranks import Ranks
from grammarkit.ranking.runs import Progress, in_turn, run_seeds

_GENERATIONS = 30


def rank_by_fitness(
    grammar: Grammar | PathLike,
    fitness: Callable[[Any], Any],
    *,
    runs: int = evidence.RUNS,
    seed: int = 0,
    progress: Progress = None,
    **options: Any,
) -> Ranks:
    """Evidence from several runs that each end in knock-outs.

    `options` are those of `evolve`. With a `ranking` among them, worth is by frequency instead.
    """
    require_range("seed", seed, 0, math.inf, whole=True)
    require_range("runs", runs, 1, evidence.MOST_RUNS, whole=True)
    grammar, by_evidence = as_grammar(grammar), "ranking" not in options
    if by_evidence and options.get("max_time") is not None:
        raise SettingsError("max_time would leave no time for the knock-outs; lower generations")
    options = {"generations": _GENERATIONS, **options, "pruning": None, "knock_outs": by_evidence}

    def ranks_of_run(run_seed: int) -> Ranks:
        result = evolve(grammar, fitness, seed=run_seed, **options)
        if result.stopped == "interrupt":
            raise KeyboardInterrupt
        return result.ranks

    return Ranks.pooled(in_turn(ranks_of_run, run_seeds(seed, runs), 1, progress), seed=seed)
