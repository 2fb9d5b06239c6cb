"""One annealing chain as Python drives it: its memory, its current model and its front."""

import copy
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from grammarkit.genome.dice import Dice
from grammarkit.genome.mapper import Chance
from grammarkit.regression.formula.language import Language
from grammarkit.regression.formula.machine import Machine
from grammarkit.regression.formula.parser import Program
from grammarkit.regression.terms import columns
from grammarkit.regression.terms.annealing import (
    CONSTANTS,
    COUNT,
    LOSS,
    Model,
    Prices,
    Schedule,
    anneal,
)
from grammarkit.regression.terms.basis import Floats, new_basis
from grammarkit.regression.terms.columns import MOST_CONSTANTS, MOST_NODES, Reader
from grammarkit.regression.terms.sample import Sample
from grammarkit.regression.terms.space import MOST_BYTES, Space, Term
from grammarkit.regression.terms.variation import LONGEST, new_terms

_POOL = 200
_CACHE_BYTES = 1 << 19
_ROLES = frozendict(
    dict.fromkeys(("add",), columns.ADDS)
    | dict.fromkeys(("subtract", "sub"), columns.SUBTRACTS)
    | dict.fromkeys(("maximum", "minimum", "fmax", "fmin"), columns.COMPARES)
    | dict.fromkeys(("less", "less_equal", "greater", "greater_equal"), columns.COMPARES)
    | dict.fromkeys(("multiply",), columns.MULTIPLIES)
    | dict.fromkeys(("divide", "pdiv", "aq"), columns.DIVIDES)
)


class Sum(NamedTuple):
    """A model. `loss` is the share of the target's variance that it leaves, ridge included."""

    terms: tuple[Term, ...]
    weights: tuple[float, ...]  # for the target scaled to variance 1
    size: int
    loss: float
    cost: float  # without the price of its nodes


class Chain:
    """Anneals models of a sample's target, up to `largest` nodes. One thread may use it."""

    def __init__(
        self, space: Space, sample: Sample, prices: Prices, largest: int, seed: Sequence[int]
    ) -> None:
        self.space, self.sample, self.prices = space, sample, prices
        self.chance = np.random.default_rng(seed)
        self.odds = space.odds(np.array(sample.task.usable, float))
        self._most_terms = min(largest // 4 + 2, _POOL)
        slots = self._most_terms + 1
        self.most_terms = self._most_terms  # may be lowered
        self._pool_end = self._pool_begin = slots
        self._terms = new_terms(slots + _POOL)
        self._basis = new_basis(sample.target, sample.weights, slots + MOST_CONSTANTS + 1)
        language = sample.task.language
        self._machine = Machine.on(language, sample.task.columns, _CACHE_BYTES)
        self._near, self._wide = copy.deepcopy((sample.near, sample.wide))
        self._program = Program.empty(MOST_NODES)
        self._reader = Reader(
            language.compiled_vocabulary,
            np.zeros(MOST_BYTES, np.uint8),
            np.zeros(LONGEST, np.int64),
            np.array(sample.task.usable),
        )
        self._model = Model(
            np.zeros((slots, CONSTANTS + MOST_CONSTANTS)),
            np.array([0.0, 1.0, 1.0]),
            np.zeros((2, MOST_CONSTANTS)),
            _roles(language),
            np.full(largest + 1, np.inf),
            np.ones(largest + 1),
            np.empty((largest + 1, slots * LONGEST), np.int32),
            np.empty((largest + 1, slots * (MOST_CONSTANTS + 1))),
        )
        self.anneal(0, heat=0, size=largest)

    @property
    def loss(self) -> float:
        return float(self._model.state[LOSS])

    @property
    def residual(self) -> Floats:
        return self._basis.residual / self._basis.roots

    def start_from(self, terms: Sequence[Term]) -> None:
        """Make these the model, less any that are unsafe, banned or redundant on these rows."""
        self._model.state[:] = 0.0, 1.0, 1.0
        self.offer(terms)
        self._run(
            self._pool_end - self._pool_begin, 0, len(self._model.front_costs), 0, forced=True
        )
        self.offer(())

    def admits(self, terms: Sequence[Term]) -> bool:
        """Whether all of the terms are safe. They become the model."""
        self.start_from(terms)
        return bool(self._model.state[COUNT] == len(terms))

    def offer(self, terms: Sequence[Term]) -> None:
        """Set the pool of terms that annealing borrows from."""
        terms = [term for term in terms if len(term.derivation) < LONGEST][:_POOL]
        for row, term in enumerate(terms, self._pool_begin):
            self._terms.lengths[row] = length = len(term.derivation)
            self._terms.productions[row, :length] = term.derivation
            constants = np.flatnonzero(self._terms.productions[row, :length] == self.space.constant)
            self._terms.genes[row, constants] = term.constants
        self._pool_end = self._pool_begin + len(terms)

    def anneal(
        self, steps: int, *, heat: float, size: int, tuning: float = 0.3, rigid: bool = False
    ) -> None:
        """The model keeps near `size`, or if `rigid` never grows beyond it."""
        self._run(steps, heat, size, tuning, rigid=rigid)

    def enter(self, model: Sum) -> None:
        """Put on the front, if it belongs there, what a like chain has found."""
        size, front = model.size, self._model
        if size < len(front.front_costs) and model.cost < front.front_costs[size]:
            productions = [*[*term.derivation for term in model.terms], -1]
            pairs = zip(model.weights, model.terms, strict=True)
            numbers = [*(weight, *term.constants) for weight, term in pairs]
            front.front_costs[size], front.front_losses[size] = model.cost, model.loss
            front.front_productions[size, : len(productions)] = productions
            front.front_numbers[size, : len(numbers)] = numbers

    def front(self) -> list[Sum]:
        """The models that no smaller one equals, smallest first."""
        costs = self._model.front_costs
        improves = costs < np.minimum.accumulate(np.r_[np.inf, costs[:-1]])
        return [self._sum(int(size)) for size in np.flatnonzero(improves)]

    def best(self, largest: int) -> Sum:
        costs = self._model.front_costs[: largest + 1]
        return self._sum(int(np.argmin(costs + self.prices.node * np.arange(len(costs)))))

    def total(self, model: Sum) -> float:
        return model.cost + self.prices.node * model.size

    def reprice(self, prices: Prices) -> None:
        """Change the prices, which empties the front."""
        self.prices = prices
        self._model.front_costs[2:] = np.inf

    def _sum(self, size: int) -> Sum:
        model = self._model
        productions = model.front_productions[size]
        numbers = model.front_numbers[size]
        terms, weights, at = [], [], 0
        for derivation in self.space.split(productions[: np.argmax(productions == -1)].tolist()):
            end = at + 1 + derivation.count(self.space.constant)
            terms.append(Term(derivation, tuple(numbers[at + 1 : end].tolist())))
            weights.append(float(numbers[at]))
            at = end
        loss, cost = float(model.front_losses[size]), float(model.front_costs[size])
        return Sum(tuple(terms), tuple(weights), size, loss, cost)

    def _run(
        self,
        steps: int,
        heat: float,
        size: int,
        tuning: float,
        *,
        forced: bool = False,
        rigid: bool = False,
    ) -> None:
        pool = self._pool_begin, self._pool_end
        most_terms = min(self.most_terms, self._most_terms)
        anneal(
            self.space.tables,
            self.odds,
            self._reader,
            self._program,
            self._machine,
            self._near,
            self._wide,
            self._terms,
            self._basis,
            self._model,
            Prices(*map(float, self.prices)),
            Schedule(steps, float(heat), size, rigid, most_terms, float(tuning), *pool, forced),
            cast("Chance", Dice.of(self.chance)),
        )


def _roles(language: Language) -> np.ndarray:
    return np.array(
        [_ROLES.get(operation.name, columns.PLAIN) for operation in language.operations]
    )
