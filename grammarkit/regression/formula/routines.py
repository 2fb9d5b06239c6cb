"""Each operation as straight-line steps over primitives, for the compiled evaluators."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarkit.regression.formula.formula import fold
from grammarkit.regression.formula.functions import PRIMITIVES
from grammarkit.regression.formula.language import Language, Node
from grammarkit.regression.formula.parser import COLUMN

# Where an operand comes from. An operand is `index * SOURCES + source`.
ARGUMENT, STEP, LITERAL, DATA = range(SOURCES := 4)


class Routines(NamedTuple):
    """A routine's result is its last step. Operands that a primitive lacks repeat its first."""

    arity: NDArray[np.int64]
    first_step: NDArray[np.int64]
    steps: NDArray[np.int64]  # rows of a primitive and three operands
    literals: NDArray[np.float64]


@lru_cache(maxsize=8)
def routines_of(language: Language) -> Routines:
    steps: list[tuple[int, ...]] = []
    first_step, literals = [0], list[float]()

    def literal(value: float) -> int:
        literals.append(value)
        return (len(literals) - 1) * SOURCES + LITERAL

    def step(name: str, operands: Sequence[int]) -> int:
        steps.append((PRIMITIVES.index(name), *[*operands, operands[0], operands[0]][:3]))
        return (len(steps) - 1 - first_step[-1]) * SOURCES + STEP

    for number, operation in enumerate(language.operations):
        call = [Node(COLUMN, -1 - index, 0.0, 0, 0) for index in range(operation.arity)]
        arguments = [index * SOURCES + ARGUMENT for index in range(operation.arity)]
        call.append(Node(number, 0, 0.0, 0, 0))
        result = fold(call, arguments, language, lambda i: i * SOURCES + DATA, literal, step)
        if result != (len(steps) - 1 - first_step[-1]) * SOURCES + STEP:
            step("positive", [result])
        first_step.append(len(steps))
    arity = [operation.arity for operation in language.operations]
    return Routines(np.array(arity), np.array(first_step), np.array(steps), np.array(literals))
