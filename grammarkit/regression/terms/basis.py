"""Ridge least squares over a changing set of columns, compiled.

The model's columns fill the first slots; the slots after them hold columns on trial. With the
inverse of the Gram matrix at hand, one product per column prices a newcomer both as an addition
and as a replacement for each of the others.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarkit.compiled import subroutine, summing
from grammarkit.regression.losses import dot

type Floats = NDArray[np.float64]

# A column is refused if less than this share of it is variation, or is new to the model.
_LEAST_VARIATION = 1e-20
LEAST_NOVELTY = 1e-9
_MOST_INFLATION = 1e12
_AT_ONCE = 4


class Basis(NamedTuple):
    """Rows are multiplied by `roots`. The target and the columns are centred, with length 1."""

    roots: Floats  # square roots of the rows' weights, which sum to 1
    target: Floats
    residual: Floats
    columns: Floats
    means: Floats  # of each column before it was centred
    spreads: Floats  # and its standard deviation
    aims: Floats  # each column's product with the target
    gram: Floats
    inverse: Floats  # of the model's Gram matrix, ridge included
    factor: Floats
    weights: Floats
    solution: Floats


def new_basis(target: Floats, weights: Floats, slots: int) -> Basis:
    """An empty model of a target that is centred and scaled already."""
    roots = np.sqrt(weights / weights.sum())
    slots += _AT_ONCE
    return Basis(
        roots,
        roots * target,
        roots * target,
        np.zeros((slots, len(target))),
        *np.zeros((3, slots)),
        *np.zeros((3, slots, slots)),
        *np.zeros((2, slots)),
    )


@summing
def place(basis: Basis, slot: int, values: Floats) -> bool:
    """Put a column in a slot, with its products with those before. False if it is of no use."""
    roots, column, target = basis.roots, basis.columns[slot], basis.target
    origin, shift, squares = values[0], 0.0, 0.0
    for row in range(len(roots)):
        value = roots[row] * (values[row] - origin)
        shift += roots[row] * value
        squares += value * value
    variance = squares - shift * shift
    if not _LEAST_VARIATION * origin * origin + 1e-8 * squares + 1e-280 < variance < 1e280:
        return False
    mean, spread, aim = origin + shift, math.sqrt(variance), 0.0
    scale = 1.0 / spread
    for row in range(len(roots)):
        value = roots[row] * (values[row] - mean) * scale
        column[row] = value
        aim += value * target[row]
    basis.means[slot], basis.spreads[slot], basis.aims[slot] = mean, spread, aim
    products = basis.gram[slot]
    for other in range(0, slot, _AT_ONCE):
        a, b = basis.columns[other], basis.columns[other + 1]
        c, d = basis.columns[other + 2], basis.columns[other + 3]
        with_a = with_b = with_c = with_d = 0.0
        for row in range(len(roots)):
            value = column[row]
            with_a += value * a[row]
            with_b += value * b[row]
            with_c += value * c[row]
            with_d += value * d[row]
        products[other], products[other + 1] = with_a, with_b
        products[other + 2], products[other + 3] = with_c, with_d
    products[slot] = 1.0
    return True


@subroutine
def leave_out(basis: Basis, slot: int) -> None:
    """Make a slot on trial one to which `solve` gives no weight."""
    column = basis.columns[slot]
    for row in range(len(column)):
        column[row] = 0.0
    for other in range(slot):
        basis.gram[slot, other] = 0.0
    basis.aims[slot], basis.spreads[slot] = 0.0, 1.0


@summing
def difference(basis: Basis, slot: int, values: Floats) -> None:
    """Write in the last slot how `values` differ from those that were placed in `slot`.

    A common factor is no difference: that of `x**c`, as c moves, would depend on the units of x.
    """
    column, result = basis.columns[slot], basis.columns[len(basis.columns) - 1]
    mean, spread = basis.means[slot], basis.spreads[slot]
    roots, along = basis.roots, 0.0
    for row in range(len(result)):
        along += roots[row] * (values[row] - mean) * column[row]
    scale = spread / along
    for row in range(len(result)):
        result[row] = (values[row] - mean) * scale - spread * column[row] / roots[row]


@summing
def project(basis: Basis, count: int, ridge: float) -> tuple[float, float]:
    """Regress the column on trial on the model, into `solution`.

    Returns the squared length of what is left of it, and its product with the residual.
    """
    products, novelty = basis.gram[count], 1.0 + ridge
    for slot in range(count):
        total = 0.0
        for other in range(count):
            total += basis.inverse[slot, other] * products[other]
        basis.solution[slot] = total
        novelty -= total * products[slot]
    return novelty, dot(basis.columns[count], basis.residual)


@subroutine
def move(basis: Basis, source: int, into: int) -> None:
    """Let the last column take an earlier one's slot."""
    origin, column = basis.columns[source], basis.columns[into]
    for row in range(len(column)):
        column[row] = origin[row]
    basis.means[into], basis.spreads[into] = basis.means[source], basis.spreads[source]
    basis.aims[into] = basis.aims[source]
    for other in range(source):
        if other != into:
            basis.gram[max(into, other), min(into, other)] = basis.gram[source, other]


@summing
def solve(basis: Basis, count: int, without: int, ridge: float) -> None:
    """Fit the first `count` slots but one, into `solution`. Leaves the inverse Cholesky factor."""
    factor, scratch = basis.factor, basis.solution
    for slot in range(count):
        products = basis.gram[slot]
        pivot = 1.0 + ridge
        for other in range(slot):
            total = 0.0
            for inner in range(other + 1):
                total += factor[other, inner] * products[inner]
            scratch[other] = total
            pivot -= total * total
        scale = 0.0 if slot == without else 1.0 / math.sqrt(max(pivot, 1e-14))
        for other in range(slot):
            total = 0.0
            for inner in range(other, slot):
                total += scratch[inner] * factor[inner, other]
            factor[slot, other] = -total * scale
        factor[slot, slot] = scale
    for slot in range(count):
        scratch[slot] = 0.0
    for slot in range(count):
        total = 0.0
        for inner in range(slot + 1):
            total += factor[slot, inner] * basis.aims[inner]
        for inner in range(slot + 1):
            scratch[inner] += total * factor[slot, inner]


@summing
def refit(basis: Basis, count: int, ridge: float) -> float:
    """Complete the model that `solve` has just fitted. Returns its loss, the ridge's included."""
    residual, loss = basis.residual, 0.0
    for row in range(len(residual)):
        residual[row] = basis.target[row]
    for slot in range(count):
        weight, column = basis.solution[slot], basis.columns[slot]
        basis.weights[slot] = weight
        loss += ridge * weight * weight
        for row in range(len(residual)):
            residual[row] -= weight * column[row]
        for other in range(slot + 1):
            total = 0.0
            for inner in range(slot, count):
                total += basis.factor[inner, slot] * basis.factor[inner, other]
            basis.inverse[slot, other] = basis.inverse[other, slot] = total
    return loss + dot(residual, residual)


@subroutine
def is_sound(basis: Basis, count: int) -> bool:
    """Whether each column of the model that `refit` has completed adds something to the others."""
    sound = True
    for slot in range(count):
        sound &= basis.inverse[slot, slot] < _MOST_INFLATION
    return sound
