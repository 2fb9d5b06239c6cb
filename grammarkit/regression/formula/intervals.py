"""Interval arithmetic: whether a formula has a pole or overflows anywhere in a box of inputs."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarkit.compiled import subroutine
from grammarkit.regression.formula.functions import PRIMITIVES
from grammarkit.regression.formula.language import MAX_STEPS
from grammarkit.regression.formula.machine import Machine
from grammarkit.regression.formula.parser import COLUMN, CONSTANT, MAX_NODES, Program
from grammarkit.regression.formula.primitives import COS, EQUAL, POWER, SIN, WHERE, apply
from grammarkit.regression.formula.routines import ARGUMENT, LITERAL, SOURCES, STEP

_TAN, _REMAINDER, _FMOD = map(PRIMITIVES.index, ("tan", "remainder", "fmod"))
_POINTS = 9
_STEPS, _DATA = MAX_NODES, MAX_NODES + MAX_STEPS + 1


class Box(NamedTuple):
    """The range of each column, and memory to work in."""

    ranges: NDArray[np.float64]  # rows of low and high: the stack, the steps, then the columns
    points: NDArray[np.float64]

    @classmethod
    def of(cls, low: NDArray[np.float64], high: NDArray[np.float64]) -> Box:
        ranges = np.vstack([np.zeros((_DATA, 2)), np.column_stack([low, high])])
        return cls(ranges, np.zeros(3 * _POINTS))

    @classmethod
    def around(cls, columns: NDArray[np.float64], margin: float = 0.1) -> Box:
        """The data's range and a share of it either side, but a column keeps the sign it has."""
        low, high = columns.min(axis=1), columns.max(axis=1)
        spread, shrink = margin * (high - low), 1 / (1 + 5 * margin)
        return cls.of(
            np.where(low >= 0, np.maximum(low - spread, low * shrink), low - spread),
            np.where(high <= 0, np.minimum(high + spread, high * shrink), high + spread),
        )


@subroutine
def bounds(machine: Machine, box: Box, program: Program, count: int) -> tuple[float, float]:
    """Bounds on a formula's values. Both are NaN if any part of it may fail to be finite."""
    routines, ranges = machine.routines, box.ranges
    height = 0
    for node in range(count):
        operation = program.operation[node]
        low = high = program.value[node]
        if operation == COLUMN:
            low, high = (
                ranges[_DATA + program.number[node], 0],
                ranges[_DATA + program.number[node], 1],
            )
        elif operation != CONSTANT:
            height -= routines.arity[operation]
            first = routines.first_step[operation]
            for step in range(first, routines.first_step[operation + 1]):
                low, high = _step(machine, box, step, height)
                if not high - low < math.inf:
                    return math.nan, math.nan
                ranges[_STEPS + step - first, 0], ranges[_STEPS + step - first, 1] = low, high
        ranges[height, 0], ranges[height, 1] = low, high
        height += 1
    return ranges[0, 0], ranges[0, 1]


@subroutine
def _operand(machine: Machine, box: Box, code: int, base: int) -> tuple[float, float]:
    index, source = code // SOURCES, code % SOURCES
    if source == LITERAL:
        return machine.routines.literals[index], machine.routines.literals[index]
    index += base if source == ARGUMENT else _STEPS if source == STEP else _DATA
    return box.ranges[index, 0], box.ranges[index, 1]


@subroutine
def _step(machine: Machine, box: Box, step: int, base: int) -> tuple[float, float]:
    """Each primitive is monotonic between its ends and turning points, so try just those."""
    steps, points = machine.routines.steps, box.points
    primitive = steps[step, 0]
    a_low, a_high = _operand(machine, box, steps[step, 1], base)
    b_low, b_high = _operand(machine, box, steps[step, 2], base)
    if primitive == WHERE:
        c_low, c_high = _operand(machine, box, steps[step, 3], base)
        return min(b_low, c_low), max(b_high, c_high)
    if primitive <= EQUAL:
        return 0.0, 1.0
    if primitive == POWER and a_low < 0 and b_low < b_high:
        return math.nan, math.nan
    turn = 0.0
    if primitive == SIN or primitive == COS or primitive == _TAN:  # noqa: SIM109
        phase = 0.0 if primitive == COS else 0.5
        turn = (np.ceil(a_low / math.pi - phase) + phase) * math.pi
        if primitive == _TAN and turn <= a_high:
            return math.nan, math.nan
        if turn + math.pi <= a_high:
            return -1.0, 1.0
    a_turn, b_turn = min(max(turn, a_low), a_high), min(max(0.0, b_low), b_high)
    for index in range(3):
        row = 3 * index
        points[index], points[3 + index], points[6 + index] = a_low, a_turn, a_high
        points[9 + row], points[10 + row], points[11 + row] = b_low, b_turn, b_high
    out = 2 * _POINTS
    apply(machine.loops, machine.call, points, 0, primitive, 0, _POINTS, _POINTS, out, _POINTS)
    low, high = math.inf, -math.inf
    for index in range(out, out + _POINTS):
        if not abs(points[index]) < math.inf:
            return math.nan, math.nan
        low, high = min(low, points[index]), max(high, points[index])
    if primitive == _REMAINDER or primitive == _FMOD:  # noqa: SIM109
        return -max(-b_low, b_high), max(-b_low, b_high)
    return low, high
