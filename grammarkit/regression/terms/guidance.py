"""Which columns are worth trying next, from how they go with a model's residual."""

import math

import numpy as np

from grammarkit.regression.terms.basis import Floats
from grammarkit.regression.terms.sample import Sample

FEWEST_GUIDED = 12  # usable columns; fewer are quickly tried one by one
_MOST_ROWS = 4000
_MOST_PAIRED = 2500
_BLIND_SHARE = 0.4


class Guide:
    """Scores columns alone, in pairs, and by how the residual's size follows theirs.

    The last finds factors of longer products, which correlate with nothing by themselves.
    """

    def __init__(self, sample: Sample) -> None:
        self._usable = np.flatnonzero(sample.task.usable)
        self._width = len(sample.task.usable)
        self._columns = _standardised(sample.task.columns[self._usable, :_MOST_ROWS]).clip(-4, 4)
        self._sizes = _standardised(np.abs(self._columns))

    def odds(self, residual: Floats) -> Floats:
        residual = residual[:_MOST_ROWS]
        signed, size = _standardised(np.array([residual, np.abs(residual)]))
        rows, count = len(residual), len(self._usable)
        columns, sizes = self._columns, self._sizes
        alone = np.maximum((columns @ signed) ** 2, (sizes @ signed) ** 2) / rows
        spread = (sizes @ size) ** 2 / rows
        likely = np.sort(np.argsort(-alone - spread)[:_MOST_PAIRED])
        some = columns[likely].astype(np.float32)
        products = (some * signed.astype(np.float32)) @ some.T
        paired = np.zeros(count)
        strongest = np.abs(products, out=products).max(axis=1)
        paired[likely] = strongest**2 / rows - 2 * math.log(count)
        odds = np.zeros(self._width)
        odds[self._usable] = _BLIND_SHARE / count
        for chi_squared in (alone, spread, paired):
            # Likelihood ratios, capped so that every clear case gets its turn.
            ratios = np.exp(np.minimum(chi_squared / 2, math.log(count) + 3))
            odds[self._usable] += (1 - _BLIND_SHARE) / 3 * ratios / ratios.sum()
        return odds


def _standardised(rows: Floats) -> Floats:
    rows = rows / np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-300)
    rows = rows - rows.mean(axis=1, keepdims=True)
    return rows / np.maximum(rows.std(axis=1, keepdims=True), 1e-12)
