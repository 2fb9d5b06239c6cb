"""Applying one primitive to columns, in compiled code: mostly through NumPy's own inner loops."""

import ctypes
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from grammarkit.compiled import subroutine
from grammarkit.regression.formula import elementary
from grammarkit.regression.formula.functions import NATIVE, PRIMITIVES

WHERE, LESS, LESS_EQUAL, EQUAL, SIN, COS, EXP, LOG, TANH, POWER = range(len(NATIVE))
_ABSOLUTE, _SQRT = map(PRIMITIVES.index, ("absolute", "sqrt"))
CALL_CELLS = 7


class _Ufunc(ctypes.Structure):
    """The start of `PyUFuncObject`, from NumPy's public header `ufuncobject.h`."""

    _fields_ = (
        ("object_header", ctypes.c_byte * object.__basicsize__),
        ("counts", ctypes.c_int * 4),
        ("functions", ctypes.POINTER(ctypes.c_ssize_t)),
        ("data", ctypes.POINTER(ctypes.c_ssize_t)),
    )


@cache
def numpy_loops() -> NDArray[np.int64]:
    """For each primitive: the address of its float64 loop, that loop's data, and its arity."""
    loops = np.zeros((len(PRIMITIVES), 3), np.int64)
    for index, name in enumerate(PRIMITIVES[POWER:], POWER):
        ufunc = getattr(np, name)
        fields, loop = _Ufunc.from_address(id(ufunc)), ufunc.types.index("d" * ufunc.nin + "->d")
        loops[index] = fields.functions[loop], fields.data[loop] if fields.data else 0, ufunc.nin
    return loops


@intrinsic  # type: ignore[untyped-decorator]
def _call_loop(_: Any, function: Any, operands: Any, count: Any, steps: Any, data: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, addresses: Any) -> None:
        loop = ir.FunctionType(ir.VoidType(), [ir.IntType(64)] * 4)
        builder.call(builder.inttoptr(addresses[0], loop.as_pointer()), addresses[1:])

    return types.void(*[types.int64] * 5), build


@subroutine
def apply(
    loops: NDArray[np.int64],
    call: NDArray[np.int64],
    cells: NDArray[np.float64],
    first_column: int,
    primitive: int,
    a: int,
    b: int,
    c: int,
    out: int,
    rows: int,
) -> None:
    """Operands are offsets into `cells`. One below `first_column` is the same for every row."""
    step_a, step_b = int(a >= first_column), int(b >= first_column)
    x, result = cells[a : a + rows], cells[out : out + rows]
    if primitive == POWER and step_a and not step_b and 2 <= cells[b] == np.rint(cells[b]) < 8:
        elementary.small_power(x, result, int(cells[b]))
    # NumPy's loops for these two take one value at a time.
    elif primitive == _ABSOLUTE:
        for row in range(rows):
            result[row] = abs(x[row])
    elif primitive == _SQRT:
        for row in range(rows):
            result[row] = np.sqrt(x[row])
    elif primitive >= POWER:
        base, arity = cells.ctypes.data, loops[primitive, 2]
        call[0], call[1], call[arity] = base + 8 * a, base + 8 * b, base + 8 * out
        call[3], call[4], call[3 + arity], call[6] = 8 * step_a, 8 * step_b, 8, rows
        at = call.ctypes.data
        _call_loop(loops[primitive, 0], at, at + 48, at + 24, loops[primitive, 1])
    elif primitive == EXP:
        elementary.exponential(x, result)
    elif primitive == LOG:
        elementary.logarithm(x, result)
    elif primitive == TANH:
        elementary.hyperbolic_tangent(x, result)
    elif primitive >= SIN:
        elementary.sine(x, result, 0.5 * (primitive == COS))
    else:
        _decide(cells, primitive, a, b, c, step_a, step_b, int(c >= first_column), result)


@subroutine
def _decide(
    cells: NDArray[np.float64],
    primitive: int,
    a: int,
    b: int,
    c: int,
    step_a: int,
    step_b: int,
    step_c: int,
    result: NDArray[np.float64],
) -> None:
    rows = len(result)
    xs, ys, zs = cells[a : a + rows], cells[b : b + rows], cells[c : c + rows]
    x0, y0, z0 = cells[a], cells[b], cells[c]
    if_less, if_equal = primitive != EQUAL, primitive != LESS
    for row in range(rows):
        x, y, z = xs[row] if step_a else x0, ys[row] if step_b else y0, zs[row] if step_c else z0
        holds = 1.0 if ((x < y) & if_less) | ((x == y) & if_equal) else 0.0
        result[row] = (y if x != 0 else z) if primitive == WHERE else holds
