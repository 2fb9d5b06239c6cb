"""Pruning for short programs: trial runs of GE choose among deeper cuts than the evidence alone.

GE with no price on size spends all that a better grammar saves on longer formulas. Whether they get
shorter depends on the grammar's odds and on the data in ways that only running it shows.
"""

import math
from collections.abc import Sequence
from itertools import chain, product
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grammarkit.data.encoding import Table
from grammarkit.errors import EvolutionError
from grammarkit.files import PathLike
from grammarkit.grammar.ir import Choice, Grammar
from grammarkit.grammar.roles import roles
from grammarkit.passes.naming import find_productions
from grammarkit.passes.prune import Plan, Prune, Selection, carry_out
from grammarkit.ranking.runs import Progress, in_turn, run_seeds
from grammarkit.regression.binding import bind_to
from grammarkit.regression.ge import evolve_formulas, objective_for
from grammarkit.regression.metrics import error_of
from grammarkit.regression.options import SearchOptions
from grammarkit.regression.prepare import prepare
from grammarkit.regression.rank import some_rows
from grammarkit.regression.task import Task
from grammarkit.regression.terms.space import Space

# Half the length is worth 12% more error.
_LENGTH_PRICE = 0.16
# Besides those that the evidence keeps: this many of the worthiest.
_FUNCTIONS, _VARIABLES, _LONE_OPERATORS = (0, 1, 2, 4, math.inf), (5,), 4
# In each round: how many grammars are left at most, and how many more runs each gets.
_ROUNDS = ((math.inf, 1), (18, 2), (6, 5), (2, 8))
_SEARCHED_ROWS, _JUDGED_ROWS = 300, 5000
_MOST_OVERFIT, _EXACT = 2.0, 1e-9
_REASON = "trial runs did better without it"
_POLICY = "the best balance of length and error in trial runs"


def shorten(
    prune: Prune,
    grammar: Grammar | PathLike,
    X: Table,
    y: ArrayLike,
    *,
    seed: int = 0,
    functions: Sequence[str] = (),
    progress: Progress = None,
    **search_options: Any,
) -> Plan:
    """Of several prunings of `prune`'s candidates, the one that gives short, good formulas.

    The trials run GE as the preset "ali2023" does, unless `search_options` say otherwise.
    """
    task, _ = prepare(X, y, None, functions)
    task = some_rows(task, _JUDGED_ROWS, seed)
    usual = {"preset": "ali2023", "error_ceiling": None}
    options = SearchOptions.of(**usual | search_options | {"pruning": None})
    plans = _prunings(prune, Space.of(bind_to(task, grammar), task.language))
    scores: dict[int, list[float]] = {place: [] for place in range(len(plans))}
    seeds = iter(run_seeds(seed, sum(runs for _, runs in _ROUNDS)))
    for done, (most, runs) in enumerate(_ROUNDS, 1):
        leaders = sorted(scores, key=lambda place: fmean(scores[place] or [0]))
        scores = {place: scores[place] for place in leaders[: int(min(most, len(leaders)))]}
        jobs = list(product(scores, [next(seeds) for _ in range(runs)]))
        found = in_turn(lambda j: _trial(task, plans[j[0]], options, j[1]), jobs, options.n_jobs)
        for (place, _), score in zip(jobs, found, strict=True):
            scores[place].append(score)
        if progress:
            progress(done, len(_ROUNDS))
    return plans[min(scores, key=lambda place: fmean(scores[place]))]


def _prunings(prune: Prune, space: Space) -> list[Plan]:
    """Each choice of functions with each of variables and of operators. The usual one is first."""
    grammar = space.grammar
    usual, classes = prune.plan(grammar), roles(grammar)
    variables = {c for c, column in zip(space.choices, space.columns, strict=False) if column >= 0}
    reasons = {decision.choice: decision.reason for decision in usual.removed}
    functions, operators = (
        [choice for choice in usual.worth if classes[choice] == role]
        for role in ("function", "arithmetic")
    )
    columns = [choice for choice in usual.worth if choice in variables]

    def cuts(group: list[Choice], sizes: Sequence[float]) -> list[list[Choice]]:
        deeper = [group[: int(max(len(group) - size, 0))] for size in sizes]
        return [[choice for choice in group if choice in reasons], *deeper]

    lone = [[c for c in operators if c != one] for one in operators[-_LONE_OPERATORS:]]
    grouped = {*functions, *operators, *columns}
    others = [choice for choice in reasons if choice not in grouped]
    kept, plans = find_productions(grammar, prune.keep), {usual.grammar: usual}
    ways = (cuts(functions, _FUNCTIONS), cuts(columns, _VARIABLES), cuts(operators, ()) + lone)
    for parts in product(*ways):
        cut = {choice: reasons.get(choice, _REASON) for choice in chain(*parts, others)}
        plan = carry_out(Selection(cut, None, _POLICY), usual.worth, grammar, grammar, kept)
        plans.setdefault(plan.grammar, plan)
    return list(plans.values())


def _trial(task: Task, plan: Plan, options: SearchOptions, seed: int) -> float:
    """A run on some rows, judged on all. Lower is better."""
    objective = objective_for(some_rows(task, _SEARCHED_ROWS, seed), options)
    try:
        result = evolve_formulas(objective, plan.grammar, options, seed=seed)
    except EvolutionError:
        return math.inf
    with np.errstate(all="ignore"):
        predicted = objective.formula(result.phenotype, result.regime).evaluate(task.columns)
        error = error_of(objective.scoring.metric, predicted, task.target, task.weights)
    # One pole among the other rows should not decide everything.
    error = float(np.fmin(error, _MOST_OVERFIT * result.fitness)) + _EXACT * task.target.std()
    return math.log(error or 1) + _LENGTH_PRICE * math.log(max(result.effective_length, 1))
