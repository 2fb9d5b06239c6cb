"""Evidence for any fitness: mend the best individuals to do without a production, and score them."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping

import numpy as np

from grammarkit.evolution.population import Population
from grammarkit.evolution.repair import carry_over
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

K = dict(elite=12, tries=3)
_ELITE_SHARE = 0.04


def worth_in_population(
    population: Population,
    score: Callable[[Population], None],
    chance: np.random.Generator,
    *,
    first_loss: float,
    usage: Mapping[Choice, float],
    candidates: Collection[Choice],
) -> dict[Choice, float]:
    """The worth of each candidate. `population` is sorted, and stays as it is.

    `first_loss` is the best of the run's first generation. `usage` breaks ties.
    """
    numbers = population.genetics.numbers
    choices = list(numbers)
    size = min(max(math.ceil(_ELITE_SHARE * len(population)), LEADERS), K["elite"])
    valid = population.keys[np.isfinite(population.loss)]
    distinct = np.sort(np.unique(valid, return_index=True)[1])[:size]
    if not len(distinct):
        return dict.fromkeys(candidates, 1.0)
    elite = population.having(population.individuals[distinct]).tidied()
    # Under noise, or another regime, the losses that they have would flatter them.
    score(elite)

    def mended(elite: Population, number: int) -> Tried[Population]:
        grammar, choice = elite.genetics.flat.grammar, choices[number]
        if Shrinking(grammar, [choice], ()).remove(choice):
            return Tried(elite, Counter(), math.inf)
        copies = elite.having(elite.individuals.repeat(K["tries"]))
        smaller = elite.genetics.pruned(without(grammar, [choice]))
        moved, hit = carry_over(copies, smaller, chance, mend=True)
        changed = moved.having(moved.individuals[hit])
        score(changed)
        moved.individuals[hit] = changed.individuals
        best_try = moved.loss.reshape(-1, K["tries"]).argmin(axis=1)
        return _tried(moved.having(moved.individuals[best_try + K["tries"] * np.arange(len(elite))]))

    best = _tried(elite)
    used = [usage.get(choice, 0.0) for choice in choices]
    lateness = {numbers[c]: used[numbers[c]] for c in candidates if c.rule.startswith("<")}
    damage = relative_damage(first_loss, best.loss)
    worth = with_hints(knock_outs(best, mended, damage, slack=SLACK, lateness=lateness), used)
    return {choice: worth[numbers[choice]] for choice in candidates}


def _tried(elite: Population) -> Tried[Population]:
    leaders = elite.loss.argsort(kind="stable")[:LEADERS]
    numbers = elite.genetics.numbered_tables.production_choice
    uses = Counter([*numbers[elite.derivation(index)].tolist() for index in leaders])
    return Tried(elite, uses, float((elite.loss[leaders] / len(leaders)).sum()))
