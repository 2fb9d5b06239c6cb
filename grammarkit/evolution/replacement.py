"""Who survives."""

import numpy as np

from grammarkit.compiled import kernel
from grammarkit.evolution.population import INDIVIDUAL, Population, Records, home
from grammarkit.genome.tables import Ints


def survivors(children: Population, elders: Records | None = None) -> tuple[Population, int]:
    """The best of both, sorted, and how many distinct derivations they have. Children win ties."""
    settings = children.genetics.settings
    young = children.individuals
    elders = young[:0] if elders is None else elders
    fields = ("nodes", "loss") if settings.parsimony else ("loss",)
    order = np.lexsort([np.concatenate((young[field], elders[field])) for field in fields])
    kept = np.empty(settings.population_size, INDIVIDUAL)
    seen = np.zeros(4 << len(kept).bit_length(), np.uint64)
    count, distinct = _keep_best(young, elders, order, settings.distinct, seen, kept)
    return children.having(kept[:count]), distinct


@kernel
def _keep_best(
    young: Records, elders: Records, order: Ints, once: bool, seen: Ints, kept: Records
) -> tuple[int, int]:
    count = distinct = 0
    for index in order:
        if count == len(kept):
            break
        one = young[index] if index < len(young) else elders[index - len(young)]
        slot = home(one.key) & (len(seen) - 1)
        while seen[slot] and seen[slot] != one.key:
            slot = (slot + 1) & (len(seen) - 1)
        if once and seen[slot] and one.nodes:
            continue
        distinct += seen[slot] != one.key
        seen[slot] = one.key
        kept[count] = one
        count += 1
    return count, distinct
