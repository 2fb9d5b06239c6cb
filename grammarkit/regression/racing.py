"""The errors of many formulas, giving up on each as soon as some rows show it to be too bad."""

import math
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarkit.compiled import kernel
from grammarkit.regression.formula.batch import Batch, program_at, rule_out_poles
from grammarkit.regression.formula.intervals import Box
from grammarkit.regression.formula.language import Language
from grammarkit.regression.formula.machine import Machine, evaluate
from grammarkit.regression.losses import F1, RMSE, Column, Target, loss_of

_PROBED_ROWS = 64
# A lap must be long enough to outweigh going through each formula once more.
_SHORTEST_LAP, _LAP_GROWTH = 256, 4


class Rows(NamedTuple):
    machine: Machine
    target: Target


class Race:
    """A table, and a `kind` of loss on it. `weights` sum to 1."""

    def __init__(
        self, language: Language, columns: Column, values: Column, weights: Column, kind: int
    ) -> None:
        self._table, self._kind = (language, columns, values, weights), kind
        self._hardest_first = np.argsort(-weights * (values - weights @ values) ** 2, kind="stable")
        self._is_long = len(values) > 4 * _PROBED_ROWS

    def rows(self, chosen: NDArray[np.intp] | slice) -> Rows:
        language, columns, values, weights = self._table
        machine = Machine.on(language, columns[:, chosen])
        return Rows(machine, Target.of(values[chosen], weights[chosen]))

    @cached_property
    def whole(self) -> Rows:
        return self.rows(slice(None))

    @cached_property
    def _probe(self) -> Rows:
        return self.rows(self._hardest_first[:_PROBED_ROWS])

    @cached_property
    def _laps(self) -> list[Rows]:
        """The rows after the probe's, in growing parts."""
        ends = [len(self._hardest_first)]
        while ends[-1] >= _LAP_GROWTH * _SHORTEST_LAP:
            ends.append(ends[-1] // _LAP_GROWTH)
        spans = pairwise([_PROBED_ROWS, *reversed(ends)])
        return [self.rows(self._hardest_first[begin:end]) for begin, end in spans]

    def errors(self, batch: Batch, scaled: bool, limit: Column, box: Box | None) -> Column:
        """Rules out formulas with a pole in the box, or an error above their limit.

        The error that is given for those may be lower than their true one.
        """
        error, kind = np.zeros(len(limit)), self._kind
        adds_up = not scaled and kind != F1
        first = self._probe if self._is_long else self.whole
        # Part of a sum is a lower bound on it, and part of a least-squares fit is too.
        is_bound = adds_up or kind == RMSE or not self._is_long
        _add_errors(*first, kind, scaled, batch, limit if is_bound else limit + np.inf, error)
        if box is not None:
            rule_out_poles(first.machine, box, batch)
        if self._is_long:
            if not adds_up:
                error[batch.length > 0] = 0
            for rows in self._laps if adds_up else [self.whole]:
                _add_errors(*rows, kind, scaled, batch, limit, error)
        return error


@kernel
def _add_errors(
    machine: Machine,
    target: Target,
    kind: int,
    scaled: bool,
    batch: Batch,
    limit: Column,
    error: Column,
) -> None:
    for index in range(len(batch.length)):
        if batch.length[index]:
            program = program_at(batch.nodes, batch.first[index])
            offset, found = evaluate(machine, program, batch.length[index]), math.inf
            if offset >= 0:
                found = loss_of(target, machine.cells[offset : offset + machine.rows], kind, scaled)
            so_far = error[index]
            found = math.sqrt(found * found + so_far * so_far) if kind == RMSE else found + so_far
            error[index] = found if found < math.inf else math.inf
            if not (found <= limit[index] and found < math.inf):
                batch.length[index] = 0
