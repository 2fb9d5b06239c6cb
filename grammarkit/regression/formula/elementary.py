"""The costly functions as branch-free polynomials, which the compiler turns into vector code.

NumPy's own are vectorised on few processors, and crawl on the infinities, NaN and huge arguments
that random formulas are full of. These agree with them to a few units in the last place.
"""

import math
from itertools import batched
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from grammarkit.compiled import inlined, subroutine

type Column = NDArray[np.float64]

_PI_LOW, _LN2, _LN2_LOW = 1.2246467991473532e-16, math.log(2), 2.3190468138462996e-17
# Adding this rounds to a whole number, and leaves that number in the low bits.
_ROUNDER = 1.5 * 2.0**52
_LARGEST_ANGLE = 2.0**46
_SINE = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(10, -1, -1))
_EXPM1 = tuple(1 / math.factorial(n) for n in range(13, 0, -1))
_ARTANH = tuple(2 / (2 * n + 1) for n in range(10, -1, -1))
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_SMALLEST_NORMAL = 2.0**-1022


def _half_turns_by_exponent() -> Column:
    """For each exponent of a float: its last bit's value over pi, modulo 2, as a sum of two."""
    one = 1 << 1200
    terms = ((4, 1), (-2, 4), (-1, 5), (-1, 6))  # of the Bailey-Borwein-Plouffe series
    pi = sum((a * one >> 4 * k) // (8 * k + b) for k in range(300) for a, b in terms)
    inverse, table = one * one // pi, np.zeros((2048, 2))
    for exponent in range(1023, 2047):
        fraction = (inverse << exponent >> (1075 + 1200 - 128)) % 2**129
        high = float(fraction)
        table[exponent] = high, fraction - int(high)
    return table.ravel() / 2.0**128


_HALF_TURNS = _half_turns_by_exponent()


@intrinsic  # type: ignore[untyped-decorator]
def _fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c with one rounding."""
    signature = types.float64(types.float64, types.float64, types.float64)
    return signature, lambda _, builder, __, values: builder.fma(*values)


@intrinsic  # type: ignore[untyped-decorator]
def _polynomial(_: Any, x: Any, coefficients: Any) -> Any:
    """A polynomial, highest power first, by Estrin's scheme: few steps wait for each other."""

    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        power = values[0]
        *terms, constant = (builder.extract_value(values[1], n) for n in range(len(coefficients)))
        terms.reverse()
        while len(terms) > 1:
            pairs = batched(terms, 2, strict=False)
            terms = [
                builder.fma(pair[1], power, pair[0]) if pair[1:] else pair[0] for pair in pairs
            ]
            power = builder.fmul(power, power)
        # Added last, the largest term is rounded only once.
        return builder.fma(terms[0], values[0], constant)

    return types.float64(x, coefficients), build


@intrinsic  # type: ignore[untyped-decorator]
def recast(_: Any, value: Any) -> Any:
    """The bits of a float as an integer, or the reverse."""
    is_float = value == types.float64
    result, layout = (types.int64, ir.IntType(64)) if is_float else (types.float64, ir.DoubleType())
    return result(value), lambda _, builder, __, values: builder.bitcast(values[0], layout)


@intrinsic  # type: ignore[untyped-decorator]
def _select(_: Any, condition: Any, a: Any, b: Any) -> Any:
    signature = types.float64(types.boolean, types.float64, types.float64)
    return signature, lambda _, builder, __, values: builder.select(*values)


@inlined
def _sine(angle: float, shift: float) -> Any:
    rounded = _fma(angle, 1 / math.pi, shift) + _ROUNDER
    turns = shift - (rounded - _ROUNDER)
    rest = _fma(turns, _PI_LOW, _fma(turns, math.pi, angle))
    return recast(recast(rest * _polynomial(rest * rest, _SINE)) ^ (recast(rounded) << 63))


@inlined
def _within_two_turns(angle: float) -> Any:
    """Payne and Hanek's reduction: the significand times what its last bit is worth."""
    bits = recast(angle)
    entry = np.uint64((bits >> 51) & 0xFFE)
    whole = recast(bits & ~(0x7FF << 52) | (1075 << 52))
    high, low = _HALF_TURNS[entry], _HALF_TURNS[entry + np.uint64(1)]
    product = whole * high
    lost = _fma(whole, low, _fma(whole, high, -product))
    return math.pi * (_fma(np.rint(product / 2), -2.0, product) + lost)


@subroutine
def sine(x: Column, out: Column, shift: float) -> None:
    """sin(x + shift * pi), for a shift of 0 or 0.5."""
    beyond = False
    for row in range(len(out)):
        beyond |= abs(x[row]) > _LARGEST_ANGLE
    if not beyond:
        for row in range(len(out)):
            out[row] = _sine(x[row], shift)
        return
    for row in range(len(out)):
        huge = (abs(x[row]) > _LARGEST_ANGLE) & (abs(x[row]) < math.inf)
        out[row] = _sine(_select(huge, _within_two_turns(x[row]), x[row]), shift)


@subroutine
def small_power(x: Column, out: Column, exponent: int) -> None:
    """For exponents up to 7."""
    first, second, fourth = exponent & 1 > 0, exponent & 2 > 0, exponent & 4 > 0
    for row in range(len(out)):
        square = x[row] * x[row]
        low = _select(first, x[row], 1.0) * _select(second, square, 1.0)
        out[row] = low * _select(fourth, square * square, 1.0)


@subroutine
def _split_exponential(x: float) -> tuple[int, float]:
    """k and f with exp(x) = 2**k * (1 + f)."""
    rounded = _fma(x, 1 / _LN2, _ROUNDER)
    rest = _fma(_ROUNDER - rounded, _LN2_LOW, _fma(_ROUNDER - rounded, _LN2, x))
    return recast(rounded) - recast(_ROUNDER), rest * _polynomial(rest, _EXPM1)


@subroutine
def exponential(x: Column, out: Column) -> None:
    for row in range(len(out)):
        clamped = _select(x[row] > 710, 710.0, _select(x[row] < -746, -746.0, x[row]))
        power, fraction = _split_exponential(clamped)
        # Two factors reach overflow and the subnormal numbers, where one could not.
        half = power >> 1
        out[row] = (
            (1 + fraction) * recast((half + 1023) << 52) * recast((power - half + 1023) << 52)
        )


@subroutine
def hyperbolic_tangent(x: Column, out: Column) -> None:
    for row in range(len(out)):
        power, fraction = _split_exponential(_select(abs(x[row]) > 20, 40.0, 2 * abs(x[row])))
        scale = recast((power + 1023) << 52)
        grown = _fma(scale, fraction, scale - 1)
        out[row] = math.copysign(grown / (grown + 2), x[row])


@subroutine
def logarithm(x: Column, out: Column) -> None:
    for row in range(len(out)):
        tiny = x[row] < _SMALLEST_NORMAL
        bits = recast(_select(tiny, x[row] * 2.0**54, x[row]))
        power = (bits - _ROOT_HALF_BITS) >> 52
        mantissa = recast(bits - (power << 52))
        ratio = (mantissa - 1) / (mantissa + 1)
        whole = recast(power + recast(_ROUNDER)) - _select(tiny, _ROUNDER + 54, _ROUNDER)
        usual = _fma(whole, _LN2, ratio * _polynomial(ratio * ratio, _ARTANH))
        unusual = _select(x[row] == 0, -math.inf, _select(x[row] < 0, math.nan, x[row]))
        out[row] = _select((x[row] > 0) & (x[row] < math.inf), usual, unusual)
