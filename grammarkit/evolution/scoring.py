"""Scoring a population: only derivations that the memo does not know are rendered."""

import math

import numpy as np
from numpy.typing import NDArray

from grammarkit.compiled import kernel
from grammarkit.evolution.objective import CutShort, Objective, Sentences
from grammarkit.evolution.population import Population, Records, home
from grammarkit.genome.compiled_mapper import render
from grammarkit.genome.tables import Ints, Tables

_MAX_MEMO_SLOTS = 1 << 21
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
        memo, (slots, fresh) = self._memo, np.empty((2, count), np.int64)
        found = _look_up(individuals, memo, not self.objective.noisy, cutoff, slots, fresh)
        self._entries += found
        loss = np.full(found, np.inf)
        try:
            if found:
                sentences = self._render(population, fresh[:found])
                # The next number up, so that no lower bound ties with a survivor.
                loss = self.objective.score(sentences, regime, math.nextafter(cutoff, math.inf))
                self.evaluations += found
        except CutShort as stop:
            loss = stop.loss
            raise
        finally:
            _note(
                individuals, memo, cutoff, slots, fresh, np.ascontiguousarray(loss, float), regime
            )

    def _render(self, population: Population, chosen: NDArray[np.int64]) -> Sentences:
        genetics, individuals = population.genetics, population.individuals
        bounds, done = np.zeros(len(chosen) + 1, np.int64), 0
        trees = (individuals, population.cells, genetics.flat.arrays, genetics.scratch()[1])
        while (done := _render(*trees, chosen, done, bounds, self._text)) < len(chosen):
            self._text = np.concatenate((self._text, np.empty_like(self._text)))
        return Sentences(self._text, bounds[:-1], bounds[1:], individuals["used"][chosen])


@kernel
def _look_up(
    individuals: Records, memo: Records, reuse: bool, cutoff: float, slots: Ints, fresh: Ints
) -> int:
    """Find each individual's slot. Lists those that need a score in `fresh`, and counts them."""
    mask, found = len(memo) - 2, 0
    for index in range(len(individuals)):
        key = individuals[index].key
        slot = home(key) & mask if reuse else index
        while reuse and memo[slot].key and memo[slot].key != key:
            slot = (slot + 1) & mask
        slots[index], entry = slot if key else mask + 1, memo[slot]
        if key and (not (reuse and entry.key) or (entry.bounded and entry.loss <= cutoff)):
            entry.key, entry.bounded, fresh[found] = key, False, index
            found += 1
    return found


@kernel
def _render(
    individuals: Records,
    cells: Ints,
    tables: Tables,
    stack: Ints,
    chosen: Ints,
    done: int,
    bounds: Ints,
    text: Ints,
) -> int:
    """Render the chosen from number `done` on, until `text` is full. Returns the new `done`."""
    while done < len(chosen):
        one = individuals[chosen[done]]
        end = render(tables, cells[one.tree : one.tree + one.nodes], text, bounds[done], stack)
        if end < 0:
            break
        done += 1
        bounds[done] = end
    return done


@kernel
def _note(
    individuals: Records,
    memo: Records,
    cutoff: float,
    slots: Ints,
    fresh: Ints,
    loss: Ints,
    regime: int,
) -> None:
    for place in range(len(loss)):
        entry = memo[slots[fresh[place]]]
        entry.loss = loss[place] if abs(loss[place]) < math.inf else math.inf
        entry.bounded = entry.loss > cutoff
    for index in range(len(individuals)):
        individuals[index].loss, individuals[index].regime = memo[slots[index]].loss, regime
