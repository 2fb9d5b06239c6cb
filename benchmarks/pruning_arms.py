"""What the pruning benchmarks share: rankings with their cost, the random control, and GE."""

import math
import time
import warnings
from collections.abc import Callable
from typing import Any

import harness  # noqa: F401 (it sets one core, before NumPy loads)
import numpy as np
from pruning_problems import Problem

import grammarkit as gk
from grammarkit.passes import Prune
from grammarkit.passes.prune import Only

# Time limits then count CPU time, which a busy machine does not stretch.
time.monotonic = time.process_time
warnings.simplefilter("ignore", gk.Notice)


def timed[T](job: Callable[..., T], *arguments: Any, **keywords: Any) -> tuple[T, float]:
    began = time.process_time()
    return job(*arguments, **keywords), time.process_time() - began


def at_random(grammar: gk.Grammar, count: int, only: Only, seed: list[int]) -> gk.Grammar:
    chance = np.random.default_rng(seed)
    worth = {r.name: {str(p): chance.random() for p in r.productions} for r in grammar.rules}
    return Prune(gk.Ranks(worth), count, only)(grammar)


def evolve(grammar: gk.Grammar, problem: Problem, seed: int, **options: Any) -> tuple[int, float]:
    """The best formula's effective length, and its RMSE on the test rows."""
    model = gk.SymbolicRegressor(grammar, pruning=None, random_state=seed, **options)
    try:
        model.fit(problem.X, problem.y)
    except gk.EvolutionError:
        return 0, math.inf
    with np.errstate(all="ignore"):
        error = math.sqrt(np.mean((model.predict(problem.X_test) - problem.y_test) ** 2))
    return model.effective_length_, error if math.isfinite(error) else math.inf


def warm_up(problem: Problem) -> None:
    """Compile both searches, so that no arm pays for that."""
    gk.rank("extended", problem.X, problem.y, runs=1)
    for preset in (None, "ali2023"):
        evolve(gk.load("extended"), problem, 0, preset=preset, generations=2)
