"""The rows that a search works on: in one order whatever theirs, with repeats merged."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from grammarkit.regression.formula.intervals import Box
from grammarkit.regression.task import Task
from grammarkit.regression.terms.basis import Floats

MARGIN = 0.1  # of a column's range, on either side, in which a model must have no pole
_MOST_ROWS_MERGED = 50_000


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows in random order. `target` is `task.target` less `offset`, over `scale`."""

    task: Task
    target: Floats
    weights: Floats
    offset: float
    scale: float
    worth: float  # as how many independent rows they count
    near: Box  # around all the data, even if this is a part of it
    wide: Box  # the same, but columns may change their sign

    @classmethod
    def of(cls, task: Task, seed: int) -> Self:
        weights = np.ones(len(task.target)) if task.weights is None else task.weights
        rows = np.flatnonzero(weights)
        counted = False
        if len(rows) <= _MOST_ROWS_MERGED:
            rows, weights, counted = _merge(task, rows, weights)
        else:
            weights = weights[rows]
        order = np.random.default_rng(seed).permutation(len(rows))
        task, weights = replace(task, weights=None).subset(rows[order]), weights[order]
        worth = weights.sum() if counted else _effective_count(weights / weights.max())
        weights = weights / weights.max()
        # Dividing first keeps the squares of huge and tiny targets in range.
        unit = float(np.abs(task.target).max()) or 1.0
        mean = np.average(task.target / unit, weights=weights)
        centred = task.target / unit - mean
        spread = np.sqrt(np.average(centred**2, weights=weights))
        target = centred / spread if spread > 1e-14 else np.zeros(len(rows))
        low, high = task.columns.min(axis=1), task.columns.max(axis=1)
        wide = Box.of(low - MARGIN * (high - low), high + MARGIN * (high - low))
        near = Box.around(np.column_stack([low, high]), MARGIN)
        return cls(task, target, weights, mean * unit, spread * unit, float(worth), near, wide)

    def part(self, rows: NDArray[np.intp], target: Floats | None = None) -> Self:
        """Some of the rows, perhaps with another target on the same scale, for one thread."""
        weights = self.weights[rows]
        target = (self.target if target is None else target)[rows]
        return replace(
            self,
            task=self.task.subset(rows),
            target=target - np.average(target, weights=weights),
            weights=weights,
            worth=self.worth * len(rows) / len(self.weights),
            near=Box(*(array.copy() for array in self.near)),
            wide=Box(*(array.copy() for array in self.wide)),
        )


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
