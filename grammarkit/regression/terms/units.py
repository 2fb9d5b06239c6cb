"""Searching without units, and putting them back into the terms of the bundled grammar.

Annealing magnifies the last bit of a number into another result. So it works on columns that are
scaled to at most 1 and rounded: the same bits in metres as in miles.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from grammarkit.regression.formula.intervals import Box
from grammarkit.regression.formula.language import Language, Node
from grammarkit.regression.formula.parser import COLUMN, CONSTANT
from grammarkit.regression.terms.basis import Floats
from grammarkit.regression.terms.sample import Sample
from grammarkit.regression.terms.space import Term

_GRID = 2.0**32
_MOST_LOG_SCALE = math.log(1e100)
# A column whose values all lie this near its largest would lose them to rounding.
_LEAST_SPREAD = 1e-5


class _Part(NamedTuple):
    """A subtree. In the user's units its value is `exp(log_scale)` times that in the search's."""

    log_scale: float = 0.0
    value: float | None = None  # if it is a number
    free: int = -1  # the constant to fit that it is, or that multiplies it


def without_units(sample: Sample) -> tuple[Sample, Floats]:
    """The sample as the search sees it, and what each column was divided by."""
    columns = sample.task.columns
    scales = np.abs(columns).max(axis=1)
    scales[scales == 0] = 1.0
    scaled = columns / scales[:, None]
    is_narrow = np.ptp(scaled, axis=1, keepdims=True) < _LEAST_SPREAD

    def plain(values: Floats) -> Floats:
        mantissas, exponents = np.frexp(values)
        return np.where(is_narrow, values, np.ldexp(_rounded(mantissas), exponents))

    # A box ends with its columns' ranges.
    near, wide = (
        Box.of(*plain(box.ranges[len(box.ranges) - len(scales) :] / scales[:, None]).T)
        for box in (sample.near, sample.wide)
    )
    task = replace(sample.task, columns=plain(scaled))
    return replace(sample, task=task, target=_rounded(sample.target), near=near, wide=wide), scales


def with_units(
    term: Term, nodes: Sequence[Node], language: Language, scales: Floats
) -> tuple[Term, float]:
    """The term for the user's columns, and by what factor it is larger, apart from an offset.

    Raises OverflowError if the term is too large or too small there to work with.
    """
    constants = list(term.constants)

    def bring(part: _Part, log_scale: float) -> None:
        if part.free >= 0:
            constants[part.free] *= math.exp(log_scale - part.log_scale)

    def combine(name: str, left: _Part, right: _Part = _Part()) -> _Part:  # noqa: B008
        match name:
            case "multiply":
                return _Part(left.log_scale + right.log_scale, free=left.free)
            case "divide":
                return _Part(left.log_scale - right.log_scale)
            case "power" | "sqrt":
                return _Part(left.log_scale * (0.5 if right.value is None else right.value))
            case "absolute" | "add" | "subtract" | "maximum" | "minimum":
                fixed, other = (left, right) if left.free < 0 else (right, left)
                bring(other, fixed.log_scale)
                return _Part(fixed.log_scale)
        bring(left, 0.0)
        return _Part()

    stack: list[_Part] = []
    for node in nodes:
        if node.operation == COLUMN:
            stack.append(_Part(math.log(scales[node.number])))
        elif node.operation == CONSTANT:
            value = constants[node.number] if node.number >= 0 else node.value
            stack.append(_Part(0.0, value, node.number))
        else:
            operation = language.operations[node.operation]
            stack[-operation.arity :] = [combine(operation.name, *stack[-operation.arity :])]
        if abs(stack[-1].log_scale) > _MOST_LOG_SCALE:
            raise OverflowError
    return term._replace(constants=tuple(constants)), math.exp(stack[0].log_scale)


def _rounded(values: Floats) -> Floats:
    return np.rint(values * _GRID) / _GRID
