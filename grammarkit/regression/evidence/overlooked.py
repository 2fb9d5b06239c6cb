"""Columns that a small model leaves out, but that would pay as further terms or in products."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from grammarkit.regression.evidence.rewrites import unit_columns
from grammarkit.regression.terms.annealing import Prices
from grammarkit.regression.terms.basis import Floats
from grammarkit.regression.terms.sample import Sample

_MOST_TERMS, _MOST_PRODUCTS = 100, 3
_MOST_PAIRED, _MOST_TRIPLED = 1000, 16


def overlooked(sample: Sample, residual: Floats, prices: Prices) -> Iterator[tuple[int, float]]:
    """Columns with their worths, by forward selection on a model's residual."""
    shares = sample.weights / sample.weights.sum()
    columns = unit_columns(sample.task.columns, shares) * np.array(sample.task.usable)[:, None]
    standard, residual = columns / np.sqrt(shares), residual * np.sqrt(shares)
    products = 0
    for taken in range(min(len(columns), int(sample.worth) // 4, _MOST_TERMS)):
        lengths = np.maximum(np.einsum("ij,ij->i", columns, columns), 1e-6)
        single = int(((columns @ residual) ** 2 / lengths).argmax())
        factors, direction = [single], columns[single] / math.sqrt(lengths[single])
        if not _pays(_gain(residual, direction, prices), 1, sample.worth - taken, prices):
            if products == _MOST_PRODUCTS:
                return
            factors, direction = _best_product(standard, residual, shares)
            products += 1
        gain = _gain(residual, direction, prices)
        if not _pays(gain, len(factors), sample.worth - taken, prices):
            return
        for column in factors:
            yield column, gain / 2
        residual = residual - direction * (direction @ residual)
        columns -= np.outer(columns @ direction, direction)


def _gain(residual: Floats, direction: Floats, prices: Prices) -> float:
    loss = float(residual @ residual)
    left = max(loss - float(direction @ residual) ** 2, 0)
    return math.log((loss + prices.noise) / (left + prices.noise))


def _pays(gain: float, factors: int, rows: float, prices: Prices) -> bool:
    """The term is `+ c * x * y ...`. Each factor is the best of all, which counts double."""
    price = (2 + 2 * factors) * prices.node + prices.parameter + 2 * factors * prices.variable
    return gain * rows >= price


def _best_product(standard: Floats, residual: Floats, shares: Floats) -> tuple[list[int], Floats]:
    """Of two or three columns. A factor shows in how the residual's size follows its own."""
    weighted = residual * np.sqrt(shares)
    spread = unit_columns(np.abs(standard), shares) @ np.abs(residual)
    likely = np.argsort(-spread, kind="stable")[:_MOST_PAIRED]
    pool = standard[likely]
    first, second = divmod(int(np.abs((pool * weighted) @ pool.T).argmax()), len(pool))
    candidates = [[first, second]]
    if pairs := list(combinations(range(min(len(pool), _MOST_TRIPLED)), 2)):
        pulls = np.abs((pool[pairs].prod(axis=1) * weighted) @ pool.T)
        pulls[np.arange(len(pairs))[:, None], pairs] = 0
        pair, third = divmod(int(pulls.argmax()), len(pool))
        candidates.append([*pairs[pair], third])
    directions = unit_columns(np.array([pool[each].prod(axis=0) for each in candidates]), shares)
    best = int(np.abs(directions @ residual).argmax())
    return likely[candidates[best]].tolist(), directions[best]
