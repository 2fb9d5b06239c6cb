"""The rows that a search works on: in one order whatever theirs, with repeats merged."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from grammarkit.regression.formula.intervals import Box
from grammarkit.regression.task import Task
from grammarkit.regression.terms.basis import Floats

MARGIN = 0.1  # of a column's range, on either side, in which a model must have no pole
MOST_ROWS = 20_000
_MOST_CELLS, _ROWS_HOWEVER_WIDE = 8_000_000, 2000
_LEAST_WEIGHT = 1e-12


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows in random order. `target` is `task.target` less `offset`, over `scale`."""

    task: Task
    target: Floats
    weights: Floats
    offset: float
    scale: float
    worth: float  # as how many independent rows they count
    complete: bool  # or drawn from a taller table
    near: Box  # around all of the table
    wide: Box  # the same, but columns may change their sign

    @classmethod
    def of(cls, task: Task, seed: int) -> Self:
        weights = np.ones(len(task.target)) if task.weights is None else task.weights
        rows = np.flatnonzero(weights)
        present = task.columns if len(rows) == len(weights) else task.columns[:, rows]
        low, high = present.min(axis=1), present.max(axis=1)
        wide = Box.of(low - MARGIN * (high - low), high + MARGIN * (high - low))
        near = Box.around(np.column_stack([low, high]), MARGIN)

        most = min(MOST_ROWS, max(_MOST_CELLS // max(len(low), 1), _ROWS_HOWEVER_WIDE))
        rows, weights, counted = (
            _merge(task, rows, weights) if len(rows) <= 3 * most else (rows, weights[rows], False)
        )
        total, complete = weights.sum(), len(rows) <= most
        weights = np.maximum(weights / weights.max(), _LEAST_WEIGHT)
        chance = np.random.default_rng(seed)
        if not complete:
            # Priority sampling: heavy rows are sure to be drawn, and light ones stand for many.
            priorities = weights / (1 - chance.random(len(rows)))
            last, *drawn = np.argpartition(priorities, -most - 1)[-most - 1 :]
            rows, weights = rows[drawn], np.maximum(weights[drawn], priorities[last])
        order = chance.permutation(len(rows))
        task, weights = replace(task, weights=None).subset(rows[order]), weights[order]
        worth = total if counted and complete else _effective_count(weights)

        # Dividing first keeps the squares of huge and tiny targets in range.
        unit = float(np.abs(task.target).max()) or 1.0
        mean = float(np.average(task.target / unit, weights=weights))
        centred = task.target / unit - mean
        spread = math.sqrt(np.average(centred**2, weights=weights))
        target, spread = (centred / spread, spread) if spread > 1e-14 else (0 * centred, 1.0)
        return cls(task, target, weights, mean * unit, spread * unit, worth, complete, near, wide)

    def mean(self, values: Floats) -> float:
        return float(self.weights @ values / self.weights.sum())

    def head(self, count: int) -> Self:
        """At most this many of the rows."""
        if count >= len(self.target):
            return self
        weights = self.weights[:count]
        part = replace(
            self,
            task=self.task.subset(np.arange(count)),
            weights=weights,
            worth=_effective_count(weights),
            complete=False,
        )
        return part.aiming_at(self.target[:count])

    def aiming_at(self, target: Floats) -> Self:
        """The same rows with another target on the same scale, which this centres."""
        mean = self.mean(target)
        return replace(self, target=target - mean, offset=self.offset + mean * self.scale)


def _effective_count(weights: Floats) -> float:
    return float(weights.sum() ** 2 / (weights @ weights))


def _merge(
    task: Task, rows: NDArray[np.intp], weights: Floats
) -> tuple[NDArray[np.intp], Floats, bool]:
    """The distinct rows, sorted, with their summed weights; and whether those count observations.

    A repeated row is mostly a copy, which is no further evidence. But where the same inputs recur
    with different targets, as in a designed experiment, repeats are real.
    """
    table = np.vstack([task.target, task.columns[list(task.usable)]])[:, rows]
    order = np.lexsort(table)
    differs = np.c_[np.ones(len(table), np.bool_), table[:, order[1:]] != table[:, order[:-1]]]
    firsts = np.flatnonzero(differs.any(axis=0))
    merged = np.add.reduceat(weights[rows[order]], firsts)
    replicated = differs[1:].any(axis=0).sum() < 0.75 * len(firsts)
    return rows[order[firsts]], merged, bool(replicated and (merged % 1 == 0).all())
