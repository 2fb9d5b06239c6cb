"""A denoised target: what an ensemble of ridge regression and short searches predicts.

One formula fitted to few rows follows their noise. Fitted to an ensemble's predictions, it keeps
most of the ensemble's accuracy. Held-out rows tell how to blend the ensemble, and how noisy it is.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from grammarkit.regression.terms.basis import Floats
from grammarkit.regression.terms.sample import Sample
from grammarkit.regression.terms.space import Term
from grammarkit.regression.terms.workshop import EXACT, STAGES, Workshop

SCOUTS = 6
_STEPS = 4500
_NODE_PRICE = 0.0005
_HEAT = 2.0, 0.5
# The prior precision of a term's weight, where both it and the target have variance 1.
_PRECISION = 10.0
# Rows with this weight get predictions, and have no say.
_HELD_OUT = 1e-24
# Before the held-out rows speak, the scouts' share of the blend; and that guess's worth in rows.
_PRIOR_SHARE, _PRIOR_WORTH = 0.6, 10.0
_OVERSHOOT = 0.1
_PENALTIES = np.logspace(-8, 3, 34)


class Fit(NamedTuple):
    """Predictions for the sample's rows: as fitted, and by models that did not see them."""

    fitted: Floats
    held_out: Floats


class Teacher(NamedTuple):
    blend: Fit
    ridge: Fit
    terms: list[Term]  # that the scouts found
    loss: float  # the share of the target's variance that the blend misses
    noise: float  # the same in held-out rows


def train_teacher(workshop: Workshop, size: int) -> Teacher:
    sample = workshop.sample
    scouts = workshop.map(lambda fold: _scout(workshop, fold, size), range(SCOUTS), share=0.35)
    # One wild guess at a held-out row would discredit all of the scouts.
    low, high = sample.target.min(), sample.target.max()
    slack = _OVERSHOOT * (high - low)
    predictions = np.clip([predicted for predicted, _ in scouts], low - slack, high + slack)
    rows = np.arange(len(sample.target))
    ensemble = Fit(predictions.mean(axis=0), predictions[rows % SCOUTS, rows])
    ridge = _ridge(sample)

    gap, miss = ensemble.held_out - ridge.held_out, sample.target - ridge.held_out
    disagreement = sample.mean(gap**2) + EXACT
    share = sample.mean(gap * miss) / disagreement
    noise = sample.mean((miss - np.clip(share, 0, 1) * gap) ** 2) + EXACT
    worth = sample.worth * disagreement / noise
    share = np.clip((share * worth + _PRIOR_SHARE * _PRIOR_WORTH) / (worth + _PRIOR_WORTH), 0, 1)
    blend = Fit(*(low + share * (high - low) for low, high in zip(ridge, ensemble, strict=True)))
    loss, noise = (sample.mean((sample.target - fit) ** 2) + EXACT for fit in blend)
    return Teacher(blend, ridge, [*terms for _, terms in scouts], loss, noise)


def _scout(workshop: Workshop, fold: int, size: int) -> tuple[Floats, tuple[Term, ...]]:
    """The mean prediction of a warm chain that does not see one fold, and its best terms."""
    sample = workshop.sample
    unseen = np.arange(len(sample.target)) % SCOUTS == fold
    seen = replace(sample, weights=np.where(unseen, _HELD_OUT, 1.0) * sample.weights)
    prices = workshop.prices(node=_NODE_PRICE, evidence=1, share=1 - 1 / SCOUTS)
    chain = workshop.chain(seen.aiming_at(sample.target), prices, size, (0, fold))
    residuals = []
    for stage in workshop.cool(chain, workshop.steps(_STEPS), _HEAT, (size, size)):
        if stage < STAGES // 3:
            chain.reprice(prices._replace(ridge=_PRECISION * chain.loss / prices.rows))
        else:
            residuals.append(chain.residual)
    return sample.target - np.mean(residuals, axis=0), chain.best(size).terms


def _ridge(sample: Sample) -> Fit:
    """Ridge regression on standardised columns, with the penalty that leave-one-out prefers."""
    shares = sample.weights / sample.weights.sum()
    roots = np.sqrt(shares)
    columns = sample.task.columns[list(sample.task.usable)]
    columns = columns / np.maximum(np.abs(columns).max(axis=1, keepdims=True), 1e-300)
    columns = (columns - (columns @ shares)[:, None]) * roots
    columns /= np.maximum(np.linalg.norm(columns, axis=1, keepdims=True), 1e-12)
    if len(columns) > len(roots):
        squares, vectors = np.linalg.eigh(columns.T @ columns)
        vectors *= np.sqrt(squares.clip(0))
    else:
        squares, vectors = np.linalg.eigh(columns @ columns.T)
        vectors = columns.T @ vectors
    shrunk = 1 / (squares.clip(0)[:, None] + _PENALTIES)
    fitted = vectors @ (shrunk * (vectors.T @ (roots * sample.target))[:, None]) / roots[:, None]
    leverages = vectors**2 @ shrunk + shares[:, None]
    misses = (sample.target[:, None] - fitted) / np.maximum(1 - leverages, 1e-14)
    # Where the columns can fit every row, the smallest penalties divide rounding errors.
    losses = np.where(leverages.max(axis=0) < 1 - 1e-6, shares @ misses**2, np.inf)
    best = len(losses) - 1 - np.argmin(losses[::-1])
    return Fit(fitted[:, best], sample.target - misses[:, best])
