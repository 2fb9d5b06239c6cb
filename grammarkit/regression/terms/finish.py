"""From the models of a chain to formulas: short numbers, tidy text, and weights from all rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import batched

import numpy as np

from grammarkit.regression.formula import functions
from grammarkit.regression.formula.formula import Formula, fold
from grammarkit.regression.formula.parser import CONSTANT
from grammarkit.regression.outcome import Candidate
from grammarkit.regression.task import Task
from grammarkit.regression.terms.basis import Floats
from grammarkit.regression.terms.chain import Chain, Sum
from grammarkit.regression.terms.polish import polish
from grammarkit.regression.terms.space import Term
from grammarkit.regression.terms.tidy import tidy_term, write_sum
from grammarkit.regression.terms.workshop import EXACT, Workshop

# Rounding one number may move the predictions by this share of the model's error.
_ROUNDING = 1e-3
_LEAST_ERROR = 1e-9  # as a share of the target's spread; below it a fit is exact
_NEARLY_EXACT = 1e-7
_BLOCK_ROWS = 4096


@dataclass
class Finisher:
    """Works out constants on the rows of `chain`, whose model it overwrites."""

    chain: Chain
    powers: bool  # whether equal factors may be written as a power
    _rounded: dict[tuple[Term, int], Term] = field(default_factory=dict)
    _formulas: dict[Term, Formula] = field(default_factory=dict)

    def column(self, term: Term) -> Floats:
        """The term's values on the chain's rows."""
        task = self.chain.sample.task
        nodes = [
            node._replace(value=term.constants[node.number])
            if node.operation == CONSTANT and node.number >= 0
            else node
            for node in self.chain.space.nodes(term, task.language)
        ]
        return fold(
            nodes,
            (),
            task.language,
            task.columns.__getitem__,
            np.asarray,
            lambda name, operands: functions.IMPLEMENTATIONS[name](*operands),
        )

    def formula(self, term: Term) -> Formula:
        if term not in self._formulas:
            language, text = self.chain.sample.task.language, self.chain.space.text(term)
            plain = Formula.parse(text, language, dict(enumerate(term.constants))).text
            self._formulas[term] = Formula(tidy_term(plain, powers=self.powers), language)
        return self._formulas[term]

    def settle(self, model: Sum) -> tuple[Term, ...]:
        """The model's terms with constants as short as its error allows."""
        if not any(term.constants for term in model.terms):
            return model.terms
        terms, loss = model.terms, model.loss
        if loss < _NEARLY_EXACT:
            terms = polish(self.chain, terms, rounds=8, enough=0.5)
            loss = min(loss, self.chain.loss)
        tolerance = _tolerance(loss + self.chain.prices.noise - EXACT)
        rounded = tuple(
            self._round(term, math.floor(math.log2(tolerance / abs(weight or 1e-300))))
            for term, weight in zip(terms, model.weights, strict=True)
        )
        return rounded if self.chain.admits(rounded) else model.terms

    def _centred(self, values: Floats) -> Floats:
        weights = self.chain.sample.weights / self.chain.sample.weights.sum()
        return np.sqrt(weights) * (values - weights @ values)

    def _round(self, term: Term, log2_tolerance: int) -> Term:
        """Shorten constants while the column, rescaled, stays this close to what it was."""
        if term.constants and (term, log2_tolerance) not in self._rounded:
            original, rounded = self._centred(self.column(term)), term
            for index, value in enumerate(term.constants):
                for short in (0.0, math.copysign(1, value), *_shortenings(value)):
                    trial = _with_constant(rounded, index, short)
                    column = self._centred(self.column(trial))
                    lost = original - column * (column @ original) / (column @ column)
                    if np.log2(lost @ lost) <= 2 * log2_tolerance:
                        rounded = trial
                        break
            self._rounded[term, log2_tolerance] = rounded
        return self._rounded.get((term, log2_tolerance), term)


def finish(
    workshop: Workshop, chain: Chain, task: Task, models: Sequence[Sum], powers: bool
) -> list[Candidate]:
    """Each model with its weights fitted to all rows. Errors are against the real target."""
    finisher, sample = Finisher(chain, powers), workshop.sample
    with np.errstate(all="ignore"):
        settled = [finisher.settle(model) for model in models]
    formulas = list(dict.fromkeys(finisher.formula(term) for terms in settled for term in terms))
    # Centring and scaling, even roughly, keeps every column within the factorisation's reach.
    probes = [formula.evaluate(sample.task.columns[:, :_BLOCK_ROWS]) for formula in formulas]
    centres = np.array([probe.mean() for probe in probes])
    units = np.array([np.ptp(probe) or abs(probe[0]) or 1.0 for probe in probes])
    triangle = _factorise(workshop, chain, task, formulas, centres, units)
    position = {formula: index for index, formula in enumerate(formulas)}
    candidates = []
    for terms in settled:
        used = list({position[finisher.formula(term)]: None for term in terms})
        columns, means = triangle[1:, 1:][:, used], triangle[0, 1:] / triangle[0, 0]
        weights, loss = _least_squares(columns, triangle[1:, -2])
        if loss > _NEARLY_EXACT and sample.complete:
            weights, loss = _least_squares(columns, triangle[1:, -2], chain.prices.ridge)
        tolerance = _tolerance(loss + chain.prices.noise - EXACT)
        to_user = sample.scale / units[used]
        spreads = np.maximum(np.linalg.norm(columns, axis=0), 1e-300)
        leeway = tolerance * to_user / spreads
        numbers = np.array(list(map(_shortest, weights * to_user, leeway, strict=True)))
        weights = numbers / to_user
        gap = means[-1] - weights @ means[used]
        exact = sample.offset + sample.scale * gap - numbers @ centres[used]
        intercept = _shortest(exact, tolerance * sample.scale if sample.target.any() else 0)
        spread = np.linalg.norm(triangle[1:, -1] - columns @ weights)
        text = write_sum(numbers.tolist(), [formulas[index].text for index in used], intercept)
        candidates.append(
            Candidate(
                Formula(text, task.language),
                math.hypot(spread * sample.scale, intercept - exact),
                tuple(chain.space.text(term) for term in terms),
                sum(map(chain.space.codons, terms)),
            )
        )
    return candidates


def _factorise(
    workshop: Workshop,
    chain: Chain,
    task: Task,
    formulas: Sequence[Formula],
    centres: Floats,
    units: Floats,
) -> Floats:
    """R of the QR of [1, terms, aim, target]: all that least squares needs of a million rows."""
    sample = workshop.sample
    if sample.complete:
        task, aim = replace(sample.task, weights=sample.weights), chain.sample.target
        target = sample.target
    else:
        if task.weights is not None and not task.weights.all():
            task = task.subset(np.flatnonzero(task.weights))
        aim = target = (task.target - sample.offset) / sample.scale
    weights = np.ones(len(aim)) if task.weights is None else task.weights
    roots = np.sqrt(weights / weights.sum())

    def factorise(starts: Sequence[int]) -> Floats:
        triangle = np.zeros((0, len(formulas) + 3))
        for start in starts:
            rows = slice(start, start + _BLOCK_ROWS)
            values = (formula.evaluate(task.columns[:, rows]) for formula in formulas)
            scaled = [(v - c) / u for v, c, u in zip(values, centres, units, strict=True)]
            block = np.array([np.ones(len(aim[rows])), *scaled, aim[rows], target[rows]])
            triangle = np.linalg.qr(np.vstack([triangle, (block * roots[rows]).T]), mode="r")
        return triangle

    batches = batched(range(0, len(aim), _BLOCK_ROWS), 16, strict=False)
    return np.linalg.qr(np.vstack(workshop.map(factorise, batches)), mode="r")


def _tolerance(loss: float) -> float:
    """How far rounding one number may move the predictions, as a share of the target's spread."""
    return max(_ROUNDING * math.sqrt(max(loss, 0)), _LEAST_ERROR)


def _least_squares(columns: Floats, target: Floats, ridge: float = 0.0) -> tuple[Floats, float]:
    """Weights and squared error. The ridge applies to columns scaled to length 1."""
    count = columns.shape[1]
    if not np.isfinite(columns).all():
        return np.zeros(count), math.inf
    lengths = np.linalg.norm(columns, axis=0)
    lengths[lengths == 0] = 1.0
    padded = np.vstack([columns / lengths, math.sqrt(ridge) * np.eye(count)])
    weights = np.linalg.lstsq(padded, np.r_[target, np.zeros(count)])[0] / lengths
    return weights, float(np.sum((target - columns @ weights) ** 2))


def _with_constant(term: Term, index: int, value: float) -> Term:
    return term._replace(constants=(*term.constants[:index], value, *term.constants[index + 1 :]))


def _shortenings(value: float) -> Iterator[float]:
    return (float(f"{value:.{digits}e}") for digits in range(17))


def _shortest(value: float, tolerance: float) -> float:
    near = (short for short in (0.0, *_shortenings(value)) if abs(short - value) <= tolerance)
    return next(near, value)
