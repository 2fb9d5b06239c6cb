"""The loss of a column of raw values, in compiled code, with or without linear scaling."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarkit.compiled import subroutine, summing

type Column = NDArray[np.float64]

# SIGN and F1 compare signs; LABEL compares a value, rounded, with one of several classes.
RMSE, MAE, SIGN, F1, LABEL = range(5)
# Below this share of their size, differences among values are rounding and not signal.
_ROUNDING = 1e-12
# Below this share of the target's variance, the quick formula for what is left loses its digits.
_NEARLY_EXACT = 1e-6


class Target(NamedTuple):
    """Rows to be judged on. Weights are shares of the whole table, so a part sums below 1."""

    values: Column
    weights: Column
    centred: Column  # weight * (value - mean)
    weight: float
    mean: float
    squares: float  # the weighted sum of squares about the mean

    @classmethod
    def of(cls, values: Column, weights: Column) -> Target:
        # A constant's average can be a last digit off, which scaling would then fit.
        mean = float(np.average(values, weights=weights) if np.ptp(values) else values[0])
        centred = weights * (values - mean)
        squares = float(centred @ (values - mean))
        return cls(values, weights, centred, float(weights.sum()), mean, squares)


@summing
def dot(left: Column, right: Column) -> float:
    total = 0.0
    for row in range(len(left)):
        total += left[row] * right[row]
    return total


@summing
def line(target: Target, x: Column) -> tuple[float, float, float]:
    """Least squares: slope, intercept, and the sum of squares that they explain."""
    weights, centred, origin = target.weights, target.centred, x[0]
    total = squares = product = 0.0
    for row in range(len(x)):
        shifted = x[row] - origin
        total += weights[row] * shifted
        squares += weights[row] * shifted * shifted
        product += centred[row] * shifted
    mean = total / target.weight
    squares -= mean * total
    if not squares < math.inf:
        return math.nan, math.nan, math.nan
    if squares <= target.weight * (_ROUNDING * origin) * (_ROUNDING * origin) + 1e-300:
        return 0.0, target.mean, 0.0
    slope = product / squares
    return slope, target.mean - slope * (origin + mean), slope * product


@summing
def _squares(target: Target, x: Column, slope: float, intercept: float) -> float:
    weights, values, total = target.weights, target.values, 0.0
    for row in range(len(x)):
        miss = slope * x[row] + intercept - values[row]
        total += weights[row] * miss * miss
    return total


@summing
def _misses(target: Target, x: Column, slope: float, intercept: float, kind: int) -> float:
    weights, values = target.weights, target.values
    distance = wrong = found = 0.0
    for row in range(len(x)):
        value = slope * x[row] + intercept
        miss = abs(value - values[row])
        missed = miss >= 0.5 if kind == LABEL else (value > 0) != (values[row] > 0)
        distance += weights[row] * miss
        wrong += weights[row] * missed
        found += weights[row] * ((value > 0) & (values[row] > 0))
    if kind == MAE or not distance < math.inf:
        return distance
    return wrong / (wrong + 2 * found) if kind == F1 and wrong else wrong


@subroutine
def loss_of(target: Target, x: Column, kind: int, scaled: bool) -> float:
    """NaN or infinite if any value is."""
    slope, intercept = 1.0, 0.0
    if scaled:
        slope, intercept, explained = line(target, x)
        left = target.squares - explained
        if kind == RMSE and not left < _NEARLY_EXACT * target.squares:
            return math.sqrt(left)
    if kind == RMSE:
        return math.sqrt(_squares(target, x, slope, intercept))
    return _misses(target, x, slope, intercept, kind)
