"""Fitting the constants of all terms at once, where annealing fits those of one term at a time."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from grammarkit.regression.terms.basis import Floats
from grammarkit.regression.terms.chain import Chain
from grammarkit.regression.terms.space import Term

_NUDGE = 1e-6
_DAMPINGS = np.array([1.0, 1e2, 1e4, 1e6])
_LEAST_DAMPING = 1e-14


def polish(chain: Chain, terms: Sequence[Term], rounds: int, enough: float) -> tuple[Term, ...]:
    """Levenberg-Marquardt, while a round cuts the loss by the share `enough`.

    The chain refits the weights of each trial, refuses poles, and keeps the result as its model.
    """
    roots = np.sqrt(chain.sample.weights / chain.sample.weights.sum())

    def with_constants(values: Floats) -> tuple[Term, ...]:
        left = iter(values.tolist())
        return tuple(t._replace(constants=tuple(islice(left, len(t.constants)))) for t in terms)

    def misses(values: Floats) -> Floats | None:
        return roots * chain.residual if chain.admits(with_constants(values)) else None

    values, damping = np.array([value for term in terms for value in term.constants]), 1e-6
    residual, loss = misses(values), chain.loss
    for _ in range(rounds if len(values) else 0):
        if residual is None:
            break
        nudges = _NUDGE * np.where(values, values, 1.0)
        nudged = map(misses, values + np.diag(nudges))
        slopes = np.array([0 * residual if each is None else residual - each for each in nudged])
        lengths = np.maximum(np.linalg.norm(slopes, axis=1), 1e-13)
        slopes /= lengths[:, None]
        squares, directions = np.linalg.eigh(slopes @ slopes.T)
        pulls, before = directions.T @ (slopes @ residual), loss
        for tried in damping * _DAMPINGS:
            moved = values + directions @ (pulls / (squares.clip(0) + tried)) * nudges / lengths
            if (left := misses(moved)) is not None and chain.loss < loss:
                values, residual, loss = moved, left, chain.loss
                damping = max(tried / 100, _LEAST_DAMPING)
                break
        if loss >= (1 - enough) * before:
            break
    misses(values)
    return with_constants(values)
