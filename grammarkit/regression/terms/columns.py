"""From a term's derivation to its column, compiled.

The search holds each constant as a gene, measured against the operand beside it: `x+c` in standard
deviations from x's mean, `c*x` in their reciprocal. So a gene means the same in any units, and
keeps its sense when that operand mutates.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarkit.compiled import subroutine, summing
from grammarkit.genome.compiled_mapper import render
from grammarkit.genome.tables import Tables
from grammarkit.regression.formula.functions import PRIMITIVES
from grammarkit.regression.formula.machine import Machine, evaluate
from grammarkit.regression.formula.parser import COLUMN, CONSTANT, Program, Vocabulary, parse

# A term has too few nodes to be too deep for the evaluator.
MOST_NODES = 120
MOST_CONSTANTS = 12
# What an operation does with a constant operand.
PLAIN, ADDS, SUBTRACTS, COMPARES, MULTIPLIES, DIVIDES = range(6)
DIVIDE = PRIMITIVES.index("divide")
_PROBE_ROWS = 64


class Reader(NamedTuple):
    """What it takes to read a derivation as a formula."""

    words: Vocabulary
    text: NDArray[np.uint8]
    stack: NDArray[np.int64]
    usable: NDArray[np.bool_]


@subroutine
def read(
    tables: Tables, reader: Reader, derivation: NDArray[np.int32], program: Program
) -> tuple[int, int, int]:
    """Parse a term. Returns its nodes (0 if it is of no use), constants to fit, and variables."""
    end = render(tables, derivation, reader.text, len(derivation) * 0, reader.stack)
    nodes = parse(reader.words, reader.text, end * 0, end, program) if end > 0 else 0
    constants = variables = 0
    for node in range(nodes):
        if program.operation[node] == COLUMN:
            variables += 1
            if not reader.usable[program.number[node]]:
                return 0, 0, 0
        constants += program.operation[node] == CONSTANT and program.number[node] >= 0
    return max(nodes, 0), constants, variables


@summing
def _mean_and_spread(cells: NDArray[np.float64], start: int, rows: int) -> tuple[float, float]:
    """From the first rows, which are in random order, unless those are all alike."""
    count, shift, variance = min(rows, _PROBE_ROWS), 0.0, 0.0
    for _ in range(2):
        values, total, squares = cells[start : start + count], 0.0, 0.0
        for row in range(count):
            total += values[row] - values[0]
            squares += (values[row] - values[0]) ** 2
        shift = total / count
        variance = squares / count - shift * shift
        if variance > 1e-22 * values[0] ** 2:
            return values[0] + shift, math.sqrt(variance)
        count = rows
    return cells[start], abs(cells[start]) if cells[start] else 1.0


@subroutine
def column_of(
    machine: Machine,
    program: Program,
    nodes: int,
    roles: NDArray[np.int64],
    genes: NDArray[np.float64],
    values: NDArray[np.float64],
    given: bool,
    slight: int,
) -> int:
    """Where in `cells` the column starts. Sets `values` from `genes`, or if `given` the reverse.

    If constant number `slight` is an offset, it becomes a small one, as in `1/(x**4 + 0.01)`: seen
    from the operand's mean, those all lie in one spot.
    """
    operation, size, number = program.operation, program.size, program.number
    found = 0
    for node in range(nodes):
        if operation[node] == CONSTANT and number[node] >= 0:
            if given:
                genes[found] = values[found]
            number[node], program.value[node], values[found] = found, genes[found], genes[found]
            found += 1

    start, centre, unit = 0, 0.0, 1.0
    for node in range(0 if found else nodes - 1, nodes):
        constant = operand = beside = -1
        role = roles[operation[node]] if found and operation[node] >= 0 else PLAIN
        if role != PLAIN:
            right, left = node - 1, node - 1 - size[node - 1]
            constant, operand = (right, left) if operation[right] == CONSTANT else (left, right)
            if operation[constant] != CONSTANT or number[constant] < 0:
                constant = operand = -1
            elif role >= MULTIPLIES and node + 1 < nodes and operation[node + 1] >= 0:
                # In `a+c*b`, the constant also brings b to the scale of a.
                summed = ADDS <= roles[operation[node + 1]] <= COMPARES
                beside = node - size[node] if summed else -1
        # The evaluator is called from one place, since each call is a copy to compile.
        for turn in range(3):
            root = operand if turn == 0 else beside if turn == 1 else node
            if turn == 2 and constant >= 0:
                index = number[constant]
                resets = index == slight and role <= SUBTRACTS
                if resets:
                    values[index] = unit * math.exp(-2.5 * abs(genes[index]))
                if given or resets:
                    genes[index] = (values[index] - centre) / unit
                else:
                    values[index] = centre + genes[index] * unit
                program.value[constant] = values[index]
            if root < 0 or (turn == 2 and node < nodes - 1):
                continue
            first = root + 1 - size[root]
            nodes_from = operation[first:], number[first:], program.value[first:], size[first:]
            part = Program(*nodes_from, program.begin, program.end, program.waiting, program.fault)
            start = evaluate(machine, part, size[root])
            if turn < 2:
                mean, spread = _mean_and_spread(machine.cells, start, machine.rows)
                if turn == 1:
                    unit *= spread
                elif role >= MULTIPLIES:
                    centre, unit = 0.0, 1 / spread if role == MULTIPLIES else spread
                else:
                    centre, unit = -mean if role == ADDS else mean, spread
    return start
