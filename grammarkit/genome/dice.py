"""Random numbers for compiled code.

A NumPy `Generator` must not be passed to a kernel: numba unpacks it by calling back into Python,
which is slow, and crashes the process if Ctrl-C comes just then.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from numba import types
from numba.extending import overload_method
from numpy.typing import NDArray

from grammarkit.compiled import subroutine

# SplitMix64 (Steele, Lea and Flood, 2014).
_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


class Dice(NamedTuple):
    """In compiled code, `dice.random()` is uniform from 0 up to 1."""

    state: NDArray[np.uint64]

    @classmethod
    def of(cls, chance: np.random.Generator) -> Self:
        return cls(chance.bit_generator.random_raw(1))


@subroutine
def _roll(state: NDArray[np.uint64]) -> float:
    state[0] = bits = state[0] + _STEP
    bits = (bits ^ bits >> np.uint64(30)) * _FIRST
    bits = (bits ^ bits >> np.uint64(27)) * _SECOND
    return float(np.int64((bits ^ bits >> np.uint64(31)) >> np.uint64(11))) * 2.0**-53


def _random(dice: Dice) -> Callable[[Dice], float]:
    def random(dice: Dice) -> float:
        return _roll(dice.state)

    return random


overload_method(types.NamedUniTuple, "random", jit_options={"_nrt": False}, strict=False)(_random)
