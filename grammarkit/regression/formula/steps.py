"""A formula as a list of steps, in which nothing is computed twice."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grammarkit.regression.formula.formula import Formula
from grammarkit.regression.formula.functions import IMPLEMENTATIONS

type Step = tuple[str, tuple[int, ...]] | int | np.float64
"""A primitive applied to earlier steps, a column, or a number."""


def steps_of(formula: Formula) -> tuple[list[Step], int]:
    """Each distinct part once, and which is the whole. Parts without columns become numbers."""
    steps: list[Step] = []
    known: dict[str, int] = {}

    def add(step: Step) -> int:
        if known.setdefault(repr(step), len(steps)) == len(steps):
            steps.append(step)
        return known[repr(step)]

    def apply(name: str, operands: Sequence[int]) -> int:
        values = [steps[operand] for operand in operands]
        if all(isinstance(value, np.float64) for value in values):
            return add(np.float64(IMPLEMENTATIONS[name](*values)))
        return add((name, tuple(operands)))

    with np.errstate(all="ignore"):
        return steps, formula.fold(add, lambda value: add(np.float64(value)), apply)


class Plan:
    """Gives exactly what `Formula.evaluate` gives, with less work for each block of rows."""

    def __init__(self, formula: Formula) -> None:
        steps, self._whole = steps_of(formula)
        self._numbers: list[Any] = [s if isinstance(s, np.float64) else None for s in steps]
        places = {step: at for at, step in enumerate(steps) if isinstance(step, int)}
        self._columns = [places[column] for column in formula.columns_used]
        calls = {at: step for at, step in enumerate(steps) if isinstance(step, tuple)}
        last_use = {operand: at for at, (_, operands) in calls.items() for operand in operands}
        self._calls: list[tuple[int, Callable[..., Any], tuple[int, ...], list[int]]] = []
        for at, (name, operands) in calls.items():
            spent = [each for each in operands if each in calls and last_use[each] == at]
            self._calls.append((at, IMPLEMENTATIONS[name], operands, spent))

    def evaluate(self, columns: Sequence[Any], out: NDArray[np.float64]) -> None:
        """`columns` are those of the formula's `columns_used`."""
        values = self._numbers.copy()
        for at, column in zip(self._columns, columns, strict=True):
            values[at] = column
        for at, function, operands, spent in self._calls:
            arguments = [values[operand] for operand in operands]
            # Writing over a result that has had its last use keeps the work in the cache.
            room = out if at == self._whole else values[spent[0]] if spent else None
            is_ufunc = isinstance(function, np.ufunc)
            values[at] = function(*arguments, out=room) if is_ufunc else function(*arguments)
            for operand in spent:
                values[operand] = None
        if values[self._whole] is not out:
            out[:] = values[self._whole]
