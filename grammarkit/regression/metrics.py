"""The error of finished predictions."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

METRICS = ("rmse", "mae", "error", "f1")
CLASS_METRICS = ("error", "f1")


def error_of(
    metric: str, predicted: Any, actual: Any, weights: NDArray[np.float64] | None = None
) -> float:
    """Lower is better: "f1" gives 1 - F1, with the larger of two classes as the positive one."""
    predicted, actual = np.asarray(predicted, np.float64), np.asarray(actual, np.float64)
    if not np.isfinite(predicted).all():
        return math.inf
    with np.errstate(over="ignore"):
        misses = np.abs(predicted - actual)
        if metric == "rmse":
            return math.sqrt(np.average(misses**2, weights=weights))
    if metric == "mae":
        return float(np.average(misses, weights=weights))
    wrong = float(np.average(misses != 0, weights=weights))
    if metric == "error" or not wrong:
        return wrong
    positive = max(actual.max(), predicted.max())
    found = float(np.average((misses == 0) & (actual == positive), weights=weights))
    return wrong / (wrong + 2 * found)
