"""Fitting the constants `c[i]` of formulas, by Levenberg-Marquardt on finite differences."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarkit.compiled import kernel, subroutine
from grammarkit.regression.formula.batch import Batch, program_at
from grammarkit.regression.formula.machine import Machine, evaluate
from grammarkit.regression.formula.parser import CONSTANT, Program
from grammarkit.regression.losses import Column, Target, dot, line

# A formula's further constants stay at 1.
MAX_FITTED = 16
_STEP = 1e-7


class Workbench(NamedTuple):
    numbers: NDArray[np.int64]  # the i of each c[i] being fitted
    values: NDArray[np.float64]  # rows: the best so far, and a trial
    columns: NDArray[np.float64]  # a derivative for each constant, the residual, a trial's
    system: NDArray[np.float64]

    @classmethod
    def sized(cls, rows: int) -> Workbench:
        return cls(
            np.zeros(MAX_FITTED, np.int64),
            np.zeros((2, MAX_FITTED)),
            np.empty((MAX_FITTED + 2, rows)),
            np.zeros((MAX_FITTED, MAX_FITTED + 1)),
        )


@kernel
def fit_constants(
    machine: Machine, target: Target, scaled: bool, rounds: int, bench: Workbench, batch: Batch
) -> None:
    """Improve the values that the batch holds. Each formula has constants of its own."""
    best, trial, columns = bench.values[0], bench.values[1], bench.columns
    for index in range(len(batch.length)):
        program, count = program_at(batch.nodes, batch.first[index]), batch.length[index]
        fitted = _collect(program, count, bench)
        if not fitted:
            continue
        residual, damping = columns[fitted], 1e-3
        for _ in range(rounds):
            _assign(program, count, bench.numbers[:fitted], best)
            squares = _residual(machine, target, scaled, program, count, residual)
            if not 0 < squares < math.inf:
                break
            for moved in range(fitted):
                step = _STEP * max(abs(best[moved]), 1e-3)
                for other in range(fitted):
                    trial[other] = best[other] + step * (other == moved)
                _assign(program, count, bench.numbers[:fitted], trial)
                _residual(machine, target, scaled, program, count, columns[moved])
                for row in range(machine.rows):
                    columns[moved, row] = (residual[row] - columns[moved, row]) / step
            reached = math.inf
            while damping < 1e4 and not reached < squares:
                _solve(bench, fitted, damping)
                _assign(program, count, bench.numbers[:fitted], trial)
                reached = _residual(machine, target, scaled, program, count, columns[fitted + 1])
                damping *= 0.1 if reached < squares else 30.0
            if reached < squares:
                for other in range(fitted):
                    best[other] = trial[other]
            if not reached < squares * (1 - 1e-5):
                break
        _assign(program, count, bench.numbers[:fitted], best)


@subroutine
def _collect(program: Program, count: int, bench: Workbench) -> int:
    fitted = 0
    for node in range(count):
        new = program.operation[node] == CONSTANT and program.number[node] >= 0
        for known in range(fitted):
            new = new and bench.numbers[known] != program.number[node]
        if new and fitted < MAX_FITTED:
            bench.numbers[fitted], bench.values[0, fitted] = (
                program.number[node],
                program.value[node],
            )
            fitted += 1
    return fitted


@subroutine
def _assign(program: Program, count: int, numbers: NDArray[np.int64], values: Column) -> None:
    for node in range(count):
        if program.operation[node] == CONSTANT:
            for known in range(len(numbers)):
                if numbers[known] == program.number[node]:
                    program.value[node] = values[known]


@subroutine
def _residual(
    machine: Machine, target: Target, scaled: bool, program: Program, count: int, out: Column
) -> float:
    offset = evaluate(machine, program, count)
    if offset < 0:
        return math.inf
    x, slope, intercept = machine.cells[offset : offset + machine.rows], 1.0, 0.0
    if scaled:
        slope, intercept, _ = line(target, x)
    for row in range(len(x)):
        out[row] = math.sqrt(target.weights[row]) * (
            target.values[row] - slope * x[row] - intercept
        )
    return dot(out, out)


@subroutine
def _solve(bench: Workbench, fitted: int, damping: float) -> None:
    """Make the trial the best values plus the damped Gauss-Newton step."""
    system = bench.system
    for i in range(fitted):
        for j in range(fitted + 1):
            system[i, j] = dot(bench.columns[i], bench.columns[j])
        # A constant that scaling makes idle has a derivative of pure noise, which this holds still.
        idle = 1e-10 * dot(bench.columns[fitted], bench.columns[fitted])
        system[i, i] += damping * system[i, i] + idle / (1 + bench.values[0, i] ** 2.0)
    for pivot in range(fitted):
        for i in range(fitted):
            factor = system[i, pivot] / system[pivot, pivot] if i != pivot else 0.0
            for j in range(fitted + 1):
                system[i, j] -= factor * system[pivot, j]
    for i in range(fitted):
        bench.values[1, i] = bench.values[0, i] + system[i, fitted] / system[i, i]
