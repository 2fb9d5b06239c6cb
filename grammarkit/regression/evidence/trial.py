"""One run: a search on some of the rows, and then the knock-outs of its best model."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from grammarkit.ranking.knockout import Tried, knock_outs, with_hints
from grammarkit.regression.evidence.overlooked import overlooked
from grammarkit.regression.evidence.rewrites import Rewriter
from grammarkit.regression.formula.intervals import Box
from grammarkit.regression.terms.annealing import Prices
from grammarkit.regression.terms.chain import Chain, Sum
from grammarkit.regression.terms.guidance import FEWEST_GUIDED, Guide
from grammarkit.regression.terms.sample import Sample
from grammarkit.regression.terms.space import Space, Term

LARGEST = 44  # nodes; a model grows beyond this only under pressure
_HEADROOM = 12
_ROWS, _MOST_ROWS = 300, 1500  # a wide table gets more than a narrow one
_SEARCH_STEPS, _MENDING_STEPS, _STAGES = 5000, 400, 8
_HOT, _COLD = 0.6, 0.12
# In units of deviance. A node has a price by itself, and one for each row.
_NODE_PRICE, _NODE_PRICE_A_ROW, _PARAMETER_PRICE, _POLE_PRICE_A_ROW = 2.5, 0.003, 2.0, 0.02
_WEIGHT_NODES = 3  # `+ c *`, which are paid for as a parameter instead
_EXACT = 1e-10
# A model that costs no more than this many extra nodes is as good as before.
_SLACK_NODES = 2.5

# A model, and the productions that it must do without.
type _State = tuple[Sum, NDArray[np.bool_]]


class Trial:
    """Models are priced by their error and their size, so that noise alone rarely buys a term."""

    def __init__(self, space: Space, sample: Sample, seed: Sequence[int]) -> None:
        width = max(sum(sample.task.usable), 1)
        self.space, self.sample = space, _some_rows(sample, width, seed)
        rows = self.sample.worth
        node = _NODE_PRICE + _NODE_PRICE_A_ROW * rows
        prices = Prices(
            rows=rows,
            noise=_EXACT,
            ridge=0.0,
            node=node,
            parameter=_PARAMETER_PRICE - _WEIGHT_NODES * node,
            variable=math.log(width),
            reach=0.0,
            edge=_POLE_PRICE_A_ROW * rows,
        )
        self._chain = Chain(space, self.sample, prices, LARGEST + _HEADROOM, seed)
        self._guide = Guide(self.sample) if width >= FEWEST_GUIDED else None
        self._numbers = np.array(space.flat.tables.production_choice)
        self._usage = np.zeros(len(space.flat.choices))
        self.model = self._nothing = self._best()

    def search(self, size: int, start: Sequence[Term] = (), pool: Sequence[Term] = ()) -> None:
        chain = self._chain
        chain.start_from(start)
        chain.offer(pool)
        for stage, heat in enumerate(np.geomspace(_HOT, _COLD, _STAGES)):
            if self._guide and stage % 4 == 0:
                odds = self._guide.odds(chain.residual * np.sqrt(self.sample.weights))
                chain.odds = self.space.odds(odds)
                named = self.space.columns >= 0
                self._usage[self._numbers[named]] += odds[self.space.columns[named]]
            chain.anneal(_SEARCH_STEPS // _STAGES, heat=heat, size=size, tuning=0.5)
        self.model = self._best()
        for model in chain.front():
            self._usage[list(self._tried(model, self.space.banned).uses)] += 1

    def consider(self, models: Iterable[Sequence[Term]]) -> None:
        """Take one of these as the model, if it is better on this run's rows."""
        for terms in models:
            self._chain.start_from(terms)
        self.model = self._best()

    @property
    def gain(self) -> float:
        """The worth of the whole model."""
        return self._damage(self.model, self._nothing)

    def gain_of_summing(self) -> float:
        """How much worse the model's best term is alone."""
        models = [[term] for term in self.model.terms]
        return self._damage(self.model, self._mended(models, self.space.banned, 0))

    def knock_outs(self, lateness: Sequence[int]) -> list[float]:
        """The worth of each of the flat grammar's choices, tried by `lateness` and then by lot."""
        rewriter = Rewriter(self.space, self.sample.task.columns)

        def without(state: _State, number: int) -> Tried[_State]:
            model, banned = state[0], state[1] | (self._numbers == number)
            production = int(np.argmax(self._numbers == number))
            rewrites = rewriter.rewrites(model.terms, production, banned.tolist())
            return self._tried(
                self._mended([model.terms, *rewrites], banned, _MENDING_STEPS), banned
            )

        lots = self._chain.chance.random(len(lateness))
        worth = knock_outs(
            self._tried(self.model, self.space.banned),
            without,
            lambda now, other: self._damage(now.model[0], other.model[0]),
            slack=_SLACK_NODES * self._chain.prices.node / (2 * self.sample.worth),
            lateness=dict(enumerate(lots + lateness)),
        )
        chain = self._chain
        chain.odds = chain.odds._replace(banned=self.space.banned)
        chain.start_from(self.model.terms)
        for column, gain in overlooked(self.sample, chain.residual, chain.prices):
            for number in set(self._numbers[self.space.columns == column].tolist()):
                worth[number] = max(worth.get(number, 0), gain)
        return with_hints(worth, self._usage.tolist())

    def _mended(
        self, models: Iterable[Sequence[Term]], banned: NDArray[np.bool_], steps: int
    ) -> Sum:
        """The best of these, less their banned terms, after some more annealing."""
        chain = self._chain
        chain.odds = chain.odds._replace(banned=banned)
        chain.reprice(chain.prices)
        for terms in models:
            chain.start_from(terms)
        if steps:
            chain.start_from(self._best().terms)
            chain.anneal(steps, heat=_COLD, size=LARGEST)
        return self._best()

    def _best(self) -> Sum:
        return self._chain.best(LARGEST + _HEADROOM)

    def _damage(self, model: Sum, other: Sum) -> float:
        """The logarithm of the ratio of their errors, or the price of the other's greater size."""
        priced = (self._chain.total(other) - self._chain.total(model)) / self.sample.worth
        return max(math.log((other.loss + _EXACT) / (model.loss + _EXACT)), priced, 0) / 2

    def _tried(self, model: Sum, banned: NDArray[np.bool_]) -> Tried[_State]:
        own = [p for term in model.terms for p in term.derivation if p < self.space.constant]
        return Tried((model, banned), Counter(self._numbers[own].tolist()), model.loss)


def _some_rows(sample: Sample, width: int, seed: Sequence[int]) -> Sample:
    """A pole between the rows has a price, but is not refused: `log(abs(x))` may be the law."""
    total = len(sample.target)
    count = min(math.ceil(0.9 * total), max(_ROWS, min(2 * width, _MOST_ROWS)))
    rows = np.random.default_rng(seed).permutation(total)[:count]
    task, weights = sample.task.subset(rows), sample.weights[rows]
    target = sample.target[rows] - np.average(sample.target[rows], weights=weights)
    return replace(
        sample,
        task=task,
        target=target / (math.sqrt(np.average(target**2, weights=weights)) or 1),
        weights=weights,
        worth=min(sample.worth * count / total, count),
        near=Box.of(task.columns[:, 0], task.columns[:, 0]),
        wide=sample.near,
    )
