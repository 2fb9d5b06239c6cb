"""The 11-multiplexer: three address bits choose which of eight data bits is output.

A truth table is one integer with a bit for each of the 2,048 cases, so a gate is one operation.
"""

import random
import re
from collections.abc import Callable

CASES = 2**11
_TRUE = (1 << CASES) - 1
_NAMES = ["a0", "a1", "a2", *(f"d{n}" for n in range(8))]
_INPUTS = frozendict(
    {
        name: sum((case >> bit & 1) << case for case in range(CASES))
        for bit, name in enumerate(_NAMES)
    }
)
_WANTED = sum((case >> 3 + case % 8 & 1) << case for case in range(CASES))
_FAULTS = tuple(random.Random(number).getrandbits(CASES) for number in range(3))

_GATES: frozendict[str, tuple[int, Callable[..., int]]] = frozendict(
    {
        "and": (2, lambda a, b: a & b),
        "or": (2, lambda a, b: a | b),
        "not": (1, lambda a: a ^ _TRUE),
        "if": (3, lambda a, b, c: a & b | ~a & c),
        # The decoys: each misbehaves on a fixed random half of the cases.
        "flip": (1, lambda a: a ^ _FAULTS[0]),
        "drop": (1, lambda a: a & _FAULTS[1]),
        "leak": (1, lambda a: a | _FAULTS[2]),
        "either": (2, lambda a, b: a & _FAULTS[0] | b & ~_FAULTS[0]),
    }
)


def fitness(circuit: str) -> int:
    """The number of cases with a wrong output."""
    signals: list[int] = []
    for word in reversed(re.findall(r"\w+", circuit)):
        if word in _INPUTS:
            signals.append(_INPUTS[word])
        else:
            inputs, gate = _GATES[word]
            signals.append(gate(*[signals.pop() for _ in range(inputs)]))
    return (signals[0] ^ _WANTED).bit_count()
