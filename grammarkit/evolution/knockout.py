"""Evidence for any fitness: mend the best to do without a production, and score them."""

import math
from collections import Counter
from collections.abc import Collection, Mapping
from functools import partial

import numpy as np

from grammarkit.evolution.engine import Engine
from grammarkit.evolution.population import Population
from grammarkit.grammar.ir import Choice
from grammarkit.passes.remove import without
from grammarkit.passes.shrinking import Shrinking
from grammarkit.ranking.knockout import (
    LEADERS,
    SLACK,
    Tried,
    knock_outs,
    relative_damage,
    with_hints,
)

_ELITE_SHARE, _LARGEST_ELITE = 0.04, 12
_TRIES = 3  # at mending each


def worth_in_population(
    engine: Engine,
    population: Population,
    candidates: Collection[Choice],
    usage: Mapping[Choice, float],
) -> dict[Choice, float]:
    """Each candidate's worth. `population` is sorted and stays as it is; `usage` breaks ties."""
    numbers = population.genetics.numbers
    size = min(max(math.ceil(_ELITE_SHARE * len(population)), LEADERS), _LARGEST_ELITE)
    valid = population.keys[np.isfinite(population.loss)]
    distinct = np.sort(np.unique(valid, return_index=True)[1])[:size]
    if not len(distinct):
        # With no model, nothing is shown to be useless.
        return dict.fromkeys(candidates, 1.0)
    elite = population.having(population.individuals[distinct]).tidied()
    # Under noise, or another regime, the losses that they have would flatter them.
    engine.score(elite)
    best, used = _tried(elite), [usage.get(choice, 0.0) for choice in numbers]
    measured = knock_outs(
        best,
        partial(_mended, engine, list(numbers)),
        relative_damage(engine.first_loss, best.loss),
        slack=SLACK,
        lateness={numbers[c]: used[numbers[c]] for c in candidates if c.rule.startswith("<")},
    )
    worth = with_hints(measured, used)
    return {choice: worth[numbers[choice]] for choice in candidates}


def _mended(
    engine: Engine, choices: list[Choice], elite: Population, number: int
) -> Tried[Population]:
    grammar, choice = elite.genetics.flat.grammar, choices[number]
    if Shrinking(grammar, [choice], ()).remove(choice):
        # What the grammar cannot lose is worth all that the best have over a random sentence.
        return Tried(elite, Counter(), engine.chance_loss)
    copies = elite.having(elite.individuals.repeat(_TRIES))
    moved, _ = engine.under(without(grammar, [choice]), copies, mend=True)
    best_tries = moved.loss.reshape(-1, _TRIES).argmin(axis=1) + _TRIES * np.arange(len(elite))
    return _tried(moved.having(moved.individuals[best_tries]))


def _tried(elite: Population) -> Tried[Population]:
    leaders = elite.loss.argsort(kind="stable")[:LEADERS]
    numbers = elite.genetics.numbered_tables.production_choice
    uses = Counter({*numbers[elite.derivation(index)].tolist() for index in leaders})
    return Tried(elite, uses, float((elite.loss[leaders] / len(leaders)).sum()))
