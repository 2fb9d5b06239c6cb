"""Many formulas at once: their programs end to end."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarkit.compiled import inlined, kernel
from grammarkit.evolution.objective import Sentences
from grammarkit.regression.formula.intervals import Box, bounds
from grammarkit.regression.formula.language import Language
from grammarkit.regression.formula.machine import Machine
from grammarkit.regression.formula.parser import (
    COLUMN,
    CONSTANT,
    MAX_NODES,
    TOO_LONG,
    Program,
    Vocabulary,
    parse,
)


class Batch(NamedTuple):
    """Formula i is `length[i]` nodes from `first[i]` on. Length 0 marks one that is ruled out."""

    nodes: Program
    first: NDArray[np.int64]
    length: NDArray[np.int64]
    has_constants_to_fit: bool = False


class BatchParser:
    """Rules out formulas that are too large, or that read a column which is not `usable`."""

    def __init__(self, language: Language, usable: tuple[bool, ...], most_nodes: int) -> None:
        self._language, self._usable, self._most_nodes = language, np.array(usable), most_nodes
        self._nodes = Program.empty(4 * MAX_NODES)

    def __call__(self, sentences: Sentences) -> Batch:
        """The batch lasts until the next call."""
        text, begin, end = sentences.text, sentences.begin, sentences.end
        first, count = np.zeros((2, len(begin)), np.int64)
        done, fitted = 0, False
        while done < len(begin):
            batch = Batch(self._nodes, first, count)
            words = self._language.compiled_vocabulary
            limits = self._usable, self._most_nodes
            done, fitted = _parse_all(words, text, begin, end, *limits, batch)
            if done < len(begin):
                if count[done] < 0:
                    # Raises the fault, explained.
                    self._language.read(text[begin[done] : end[done]].tobytes().decode())
                self._nodes = Program.empty(2 * len(self._nodes.operation))
        return Batch(self._nodes, first, count, fitted)


@inlined
def program_at(nodes: Program, first: int) -> Program:
    last = first + MAX_NODES
    return Program(
        nodes.operation[first:last],
        nodes.number[first:last],
        nodes.value[first:last],
        nodes.size[first:last],
        nodes.begin,
        nodes.end,
        nodes.waiting,
        nodes.fault,
    )


@kernel
def _parse_all(
    words: Vocabulary,
    text: NDArray[np.uint8],
    begin: NDArray[np.int64],
    end: NDArray[np.int64],
    usable: NDArray[np.bool],
    most_nodes: int,
    batch: Batch,
) -> tuple[int, bool]:
    """Stops at a faulty sentence, or for lack of room. How many are done, and has any a `c[i]`?"""
    first, fitted = 0, False
    for index in range(len(begin)):
        if first + MAX_NODES > len(batch.nodes.operation):
            return index, fitted
        program = program_at(batch.nodes, first)
        count = parse(words, text, begin[index], end[index], program)
        if count == TOO_LONG or count > most_nodes:
            count = 0
        for node in range(count):
            operation, number = program.operation[node], program.number[node]
            fitted |= (operation == CONSTANT) & (number >= 0)
            count *= (operation != COLUMN) | usable[number * (operation == COLUMN)]
        batch.first[index], batch.length[index] = first, count
        if count < 0:
            return index, fitted
        first += count
    return len(begin), fitted


@kernel
def rule_out_poles(machine: Machine, box: Box, batch: Batch) -> None:
    for index in range(len(batch.length)):
        if batch.length[index]:
            program = program_at(batch.nodes, batch.first[index])
            low, high = bounds(machine, box, program, batch.length[index])
            if not low <= high:
                batch.length[index] = 0
