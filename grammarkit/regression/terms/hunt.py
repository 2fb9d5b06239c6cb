"""The search for a law: a short formula that leaves next to nothing of the data unexplained.

On clean data any further term cuts the error severalfold, so a free search piles up an
approximation. Hunters start afresh many times, under limits that only the true form fits well in.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from grammarkit.regression.terms.basis import Floats
from grammarkit.regression.terms.chain import Chain, Sum
from grammarkit.regression.terms.guidance import FEWEST_GUIDED
from grammarkit.regression.terms.polish import polish
from grammarkit.regression.terms.space import Term
from grammarkit.regression.terms.workshop import EXACT, Workshop


class _Habit(NamedTuple):
    """Prices and heats are in units of the loss's logarithm."""

    size: int
    terms: int
    node: float
    parameter: float
    heat: tuple[float, float]


_HABITS = (
    _Habit(14, 8, 0.01, 0.01, (0.01, 0.01)),
    _Habit(44, 1, 0.005, 0.01, (0.1, 0.03)),
    _Habit(22, 3, 0.03, 0.1, (0.2, 0.05)),
    _Habit(18, 2, 0.01, 0.01, (0.02, 0.01)),
    _Habit(44, 8, 0.03, 0.05, (0.1, 0.05)),
    _Habit(16, 1, 0.01, 0.1, (0.2, 0.1)),
)
LARGEST_LAW = max(habit.size for habit in _HABITS)
_HUNTERS = 2
_STEPS = 5000
# A law shows in few rows, and steps are that much quicker.
_ROWS, _ROWS_PER_COLUMN = 56, 4
_MOST_COLUMNS = 30
_RESUME = 0.25
# Below this loss a hunt pays, and each factor of ten below it earns so many rounds.
_CLEAN, _ROUNDS_PER_DECADE = 0.003, 20
# With few columns a law is within reach even if nothing else fits: rounds, over columns cubed.
_ROUNDS_FOR_FEW_COLUMNS = 240
_MOST_ROUNDS = 54
_JUDGED_NODE = 0.1
_BLIND = 0.1


def hunt(workshop: Workshop, size: int, pool: Sequence[Term], loss: float) -> tuple[Term, ...]:
    """The terms of the likeliest law. `loss` is the least that is known so far."""
    if _rounds_due(workshop, loss) < 1:
        return ()
    size = min(size, LARGEST_LAW)
    sample = workshop.sample.head(_ROWS + _ROWS_PER_COLUMN * min(workshop.width, _MOST_COLUMNS))
    free = workshop.prices(node=0, evidence=0)._replace(rows=sample.worth, reach=0.0)
    judged = free._replace(node=_JUDGED_NODE * free.rows, parameter=_JUDGED_NODE * free.rows)
    judge = workshop.chain(sample, judged, size, (2,))
    chains = [workshop.chain(sample, free, size, (2, index)) for index in range(_HUNTERS)]
    if workshop.width >= FEWEST_GUIDED:
        for chain in chains:
            chain.odds = workshop.space.odds(_odds_of_columns(workshop, pool))

    def attempt(turn: int, best: Sum, index: int) -> tuple[Term, ...]:
        chain, habit = chains[index], _HABITS[(turn * _HUNTERS + index) % len(_HABITS)]
        if best.loss < EXACT:
            habit = _Habit(max(1, best.size - 1), len(best.terms), 0.1, 0.1, (0.3, 0.05))
        resumes = best.loss < EXACT or (turn > 0 and chain.chance.random() < _RESUME)
        node, parameter = habit.node * free.rows, habit.parameter * free.rows
        chain.reprice(free._replace(node=node, parameter=parameter, edge=node))
        chain.most_terms = max(habit.terms, len(workshop.start))
        chain.start_from(best.terms if resumes else workshop.start)
        chain.offer([*best.terms, *pool] if resumes or not turn else ())
        return _pursue(workshop, chain, habit, size)

    best, settled_for = judge.best(size), 0
    for turn in range(_MOST_ROUNDS):
        for terms in workshop.map(partial(attempt, turn, best), range(_HUNTERS), share=0.1):
            judge.start_from(terms)
        before, best = best, judge.best(size)
        settled_for = settled_for + 1 if best.loss < EXACT and best.size == before.size else 0
        is_due = turn + 2 <= _rounds_due(workshop, min(loss, best.loss))
        if not is_due or settled_for > best.size // 8 or workshop.time_left < 0.6:
            break
    return best.terms


def _pursue(workshop: Workshop, chain: Chain, habit: _Habit, size: int) -> tuple[Term, ...]:
    heat, limit = (habit.heat[0] / habit.node, habit.heat[1] / habit.node), min(size, habit.size)
    workshop.anneal(chain, math.ceil(_STEPS * workshop.effort), heat, (limit, limit))
    model = chain.best(min(size, limit + 4))
    if EXACT < model.loss < _CLEAN:
        return polish(chain, model.terms, rounds=8, enough=0.2)
    return model.terms


def _odds_of_columns(workshop: Workshop, pool: Sequence[Term]) -> Floats:
    """Mostly those that the pool's terms use again and again."""
    usable = np.array(workshop.sample.task.usable)
    named = workshop.space.columns[[*term.derivation for term in pool]]
    odds = np.bincount(named[named >= 0], minlength=len(usable)) ** 2.0
    return np.asarray(odds + usable * (1 + _BLIND * odds.sum()) / workshop.width)


def _rounds_due(workshop: Workshop, loss: float) -> float:
    decades = max(0, math.log10(_CLEAN / max(loss, EXACT)))
    return _ROUNDS_PER_DECADE * decades + _ROUNDS_FOR_FEW_COLUMNS / workshop.width**3
