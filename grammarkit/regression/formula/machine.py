"""The one compiled evaluator. It works a column at a time, and remembers subtrees' columns."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarkit.compiled import inlined, subroutine
from grammarkit.regression.formula.elementary import recast
from grammarkit.regression.formula.language import MAX_STEPS, Language
from grammarkit.regression.formula.parser import COLUMN, CONSTANT, MAX_NODES, Program
from grammarkit.regression.formula.primitives import CALL_CELLS, apply, numpy_loops
from grammarkit.regression.formula.routines import (
    ARGUMENT,
    LITERAL,
    SOURCES,
    STEP,
    Routines,
    routines_of,
)

# How many computed operands a formula may have waiting at once.
MAX_WAITING = 64
TOO_DEEP = -1
CACHE_BYTES = 1 << 20
_MOST_SLOTS = 8192
# Shorter columns take less time to compute again than to look up.
_FEWEST_CACHED_ROWS = 100
# `cells` starts with single numbers: one for each stack level, then one for each step.
_STEP_CELLS, _LITERAL_CELLS = MAX_NODES, MAX_NODES + MAX_STEPS + 1
_MIXER = -0x61C8864680B583EB


class Machine(NamedTuple):
    """The data, and all memory for evaluating formulas on it. One thread may use it at a time."""

    rows: int
    padded: int  # to whole vectors, with copies of the last row
    stride: int
    # Offsets in `cells` of the data's columns, of the steps' columns and of the cache's slots.
    data: int
    scratch: int
    slots: int
    cells: NDArray[np.float64]
    routines: Routines
    loops: NDArray[np.int64]
    slot_of: NDArray[np.int32]  # a key's low bits -> the slot that may hold it
    slot_state: NDArray[np.int64]  # rows of: key, waiting uses, recently hit; then the clock hand
    work: NDArray[np.int64]  # rows named below
    call: NDArray[np.int64]

    @classmethod
    def on(
        cls, language: Language, columns: NDArray[np.float64], cache_bytes: int = CACHE_BYTES
    ) -> Machine:
        routines = routines_of(language)
        count, rows = columns.shape
        padded = -(-rows // 8) * 8
        # No multiple of a page, at which columns would evict each other.
        stride = padded | 8
        cache_bytes *= rows >= _FEWEST_CACHED_ROWS
        slots = int(np.clip(cache_bytes // (8 * stride), MAX_WAITING + 2, _MOST_SLOTS))
        singles = _LITERAL_CELLS + len(routines.literals)
        steps = int(np.diff(routines.first_step).max())
        cells = np.empty(singles + 8 + stride * (count + steps + slots))
        data = singles + (-(cells.ctypes.data // 8 + singles)) % 8
        scratch = data + stride * count
        cells[_LITERAL_CELLS:singles] = routines.literals
        table = cells[data:scratch].reshape(count, stride)
        table[:, :rows], table[:, rows:] = columns, columns[:, -1:]
        return cls(
            rows,
            padded,
            stride,
            data,
            scratch,
            scratch + stride * steps,
            cells,
            routines,
            numpy_loops(),
            np.zeros(8 << slots.bit_length(), np.int32),
            np.zeros((slots + 1, 3), np.int64),
            np.zeros((6, MAX_NODES), np.int64),
            np.zeros(CALL_CELLS, np.int64),
        )


_KEY, _LARGEST, _FIRST_CHILD, _STACK, _STACK_SLOT, _STEP_RESULT = range(6)
_SLOT_KEY, _WAITING, _RECENT = range(3)


@subroutine
def _mix(key: int, part: int) -> int:
    key = (key ^ part) * _MIXER
    return key ^ ((key >> 32) & 0xFFFFFFFF)


@inlined
def fingerprint(machine: Machine, program: Program, count: int) -> int:
    """A hash of the formula that is the first `count` nodes, constants' values included."""
    work = machine.work
    for node in range(count):
        operation = program.operation[node]
        key, child = _mix(operation + 3, 0), node - 1
        if operation == COLUMN:
            key = _mix(key, program.number[node])
        elif operation == CONSTANT:
            key = _mix(_mix(key, recast(program.value[node])), 0)
        start = node + 1 - program.size[node]
        work[_FIRST_CHILD, node] = start
        while child >= start:
            key = _mix(key, work[_KEY, child])
            work[_FIRST_CHILD, node] = child
            child -= program.size[child]
        work[_KEY, node], work[_LARGEST, start] = key, node
    return work[_KEY, count - 1]  # type: ignore[no-any-return]


@inlined
def _claim(state: NDArray[np.int64]) -> int:
    """A slot to overwrite: the next that no operand waits in and that has not been hit of late."""
    slots = len(state) - 1
    slot = state[slots, 0]
    while True:
        slot = slot + 1 if slot + 1 < slots else 0
        if state[slot, _RECENT]:
            state[slot, _RECENT] = 0
        elif not state[slot, _WAITING]:
            state[slots, 0], state[slot, _SLOT_KEY] = slot, 0
            return slot


@inlined
def _operand(machine: Machine, code: int, base: int) -> int:
    index, source = code // SOURCES, code % SOURCES
    if source == ARGUMENT:
        return machine.work[_STACK, base + index]  # type: ignore[no-any-return]
    if source == STEP:
        return machine.work[_STEP_RESULT, index]  # type: ignore[no-any-return]
    return _LITERAL_CELLS + index if source == LITERAL else machine.data + index * machine.stride


@inlined
def _run(machine: Machine, operation: int, base: int) -> tuple[int, int]:
    """Apply an operation to the stack from `base` up. Gives the result's offset and its slot."""
    steps, first = machine.routines.steps, machine.routines.first_step[operation]
    count = machine.routines.first_step[operation + 1] - first
    out, slot = 0, -1
    for step in range(count):
        a = _operand(machine, steps[first + step, 1], base)
        b = _operand(machine, steps[first + step, 2], base)
        c = _operand(machine, steps[first + step, 3], base)
        rows, out = machine.padded, machine.scratch + step * machine.stride
        if a < machine.data and b < machine.data and c < machine.data:
            rows, out = 1, _STEP_CELLS + step
        elif step == count - 1:
            slot = _claim(machine.slot_state)
            out = machine.slots + slot * machine.stride
        primitive = steps[first + step, 0]
        apply(
            machine.loops, machine.call, machine.cells, machine.data, primitive, a, b, c, out, rows
        )
        machine.work[_STEP_RESULT, step] = out
    return out, slot


@subroutine
def evaluate(machine: Machine, program: Program, count: int) -> int:
    """Where in `cells` the formula's column starts, or TOO_DEEP. It lasts until the next call."""
    caching = machine.rows >= _FEWEST_CACHED_ROWS
    if caching:
        fingerprint(machine, program, count)
    work, state, cells = machine.work, machine.slot_state, machine.cells
    mask = len(machine.slot_of) - 1
    node, height, waiting = 0, 0, 0
    while node < count and waiting <= MAX_WAITING:
        slot = -1
        if caching and program.size[node] == 1:
            # Subtrees that start at this leaf, largest first.
            root = work[_LARGEST, node]
            while root != node:
                slot = machine.slot_of[work[_KEY, root] & mask]
                if state[slot, _SLOT_KEY] == work[_KEY, root]:
                    break
                root, slot = work[_FIRST_CHILD, root], -1
            node = root
        operation = program.operation[node]
        if slot >= 0:
            offset, state[slot, _RECENT] = machine.slots + slot * machine.stride, 1
        elif operation == COLUMN:
            offset = machine.data + program.number[node] * machine.stride
        elif operation == CONSTANT:
            offset, cells[height] = height, program.value[node]
        else:
            base = height - machine.routines.arity[operation]
            offset, slot = _run(machine, operation, base)
            waiting -= _release(machine, base, height)
            height = base
            if slot < 0:
                offset, cells[height] = height, cells[offset]
            elif caching:
                state[slot, _SLOT_KEY] = work[_KEY, node]
                machine.slot_of[work[_KEY, node] & mask] = slot
        if slot >= 0:
            state[slot, _WAITING] += 1
            waiting += 1
        work[_STACK, height], work[_STACK_SLOT, height] = offset, slot
        height, node = height + 1, node + 1
    _release(machine, 0, height)
    if node < count:
        return TOO_DEEP
    if work[_STACK, 0] >= machine.data:
        return work[_STACK, 0]  # type: ignore[no-any-return]
    for row in range(machine.rows):
        cells[machine.scratch + row] = cells[0]
    return machine.scratch


@inlined
def _release(machine: Machine, base: int, height: int) -> int:
    released = 0
    for level in range(base, height):
        slot = machine.work[_STACK_SLOT, level]
        if slot >= 0:
            machine.slot_state[slot, _WAITING] -= 1
            released += 1
    return released
