"""Scoring a population: only derivations that the memo does not know are rendered."""

import math

import numpy as np

from grammarkit.compiled import kernel
from grammarkit.evolution.objective import CutShort, Objective, Sentences
from grammarkit.evolution.population import Population, Records
from grammarkit.genome.compiled_mapper import render
from grammarkit.genome.tables import Ints, Tables

_MAX_MEMO_SLOTS = 1 << 21
_HIGH_BITS = np.uint64(32)
# A slot of the memo is a key, a loss, and whether that loss is only a lower bound.
_SLOT = np.dtype([("key", np.uint64), ("loss", np.float64), ("bounded", np.bool_)], align=True)


class Scorer:
    """An objective with a bounded memo, which is emptied when half full."""

    def __init__(self, objective: Objective, batch: int, batches: int) -> None:
        self.objective = objective
        self.evaluations = 0
        wanted = max(4 * batch, min(2 * batch * batches, _MAX_MEMO_SLOTS))
        self._size = 1 << (int(wanted) - 1).bit_length()
        self._text = np.empty(1 << 16, np.uint8)
        self._forget(None)

    def _forget(self, regime: int | None) -> None:
        # One slot more, for individuals with no phenotype.
        self._memo = np.zeros(self._size + 1, _SLOT)
        self._memo["loss"][-1] = np.inf
        self._regime, self._entries = regime, 0

    def score(self, population: Population, regime: int, cutoff: float = math.inf) -> None:
        """Write each individual's loss. One above `cutoff` may be lower than the true one."""
        count, individuals = len(population), population.individuals
        if regime != self._regime or 2 * (self._entries + count) > self._size:
            self._forget(regime)
        slots, fresh = np.empty((2, count), np.int64)
        bounds = np.zeros(count + 1, np.int64)
        reuse, memo = not self.objective.noisy, self._memo
        known = (individuals, population.cells, population.genetics.flat.arrays, memo, reuse)
        stack = population.genetics.scratch()[1]
        done = found = 0
        while True:
            done, found = _look_up(
                *known, cutoff, done, found, slots, fresh, bounds, self._text, stack
            )
            if done == count:
                break
            self._text = np.concatenate((self._text, np.empty_like(self._text)))
        fresh, codons = slots[fresh[:found]], individuals["used"][fresh[:found]]
        self._entries += found
        individuals["regime"] = regime
        loss = np.full(found, np.inf)
        try:
            if found:
                sentences = Sentences(self._text, bounds[:found], bounds[1 : found + 1], codons)
                # The next number up, so that no lower bound ties with a survivor.
                loss = self.objective.score(sentences, regime, math.nextafter(cutoff, math.inf))
                self.evaluations += found
        except CutShort as stop:
            loss = stop.loss
            raise
        finally:
            memo["loss"][fresh] = np.where(np.isfinite(loss), loss, np.inf)
            memo["bounded"][fresh] = loss > cutoff
            individuals["loss"] = memo["loss"][slots]


@kernel
def _look_up(
    individuals: Records,
    cells: Ints,
    tables: Tables,
    memo: Records,
    reuse: bool,
    cutoff: float,
    done: int,
    found: int,
    slots: Ints,
    fresh: Ints,
    bounds: Ints,
    text: Ints,
    stack: Ints,
) -> tuple[int, int]:
    """Find each individual's slot, and render those that need a score, until `text` is full."""
    mask = len(memo) - 2
    while done < len(individuals):
        one = individuals[done]
        slot = mask + 1
        if one.nodes:
            slot = np.int64(one.key >> _HIGH_BITS) & mask if reuse else done
            while reuse and memo[slot].key and memo[slot].key != one.key:
                slot = (slot + 1) & mask
            entry = memo[slot]
            if not (reuse and entry.key) or (entry.bounded and entry.loss <= cutoff):
                end = render(
                    tables, cells[one.tree : one.tree + one.nodes], text, bounds[found], stack
                )
                if end < 0:
                    break
                entry.key, entry.bounded = one.key, False
                fresh[found] = done
                found += 1
                bounds[found] = end
        slots[done] = slot
        done += 1
    return done, found
