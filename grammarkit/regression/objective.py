"""Formulas as a fitness for Grammatical Evolution."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarkit.compiled import kernel
from grammarkit.data.encoding import listed
from grammarkit.evolution.objective import Sentences
from grammarkit.regression import losses
from grammarkit.regression.constants import Workbench, fit_constants
from grammarkit.regression.formula.batch import Batch, BatchParser, program_at, rule_out_poles
from grammarkit.regression.formula.formula import Formula, number_text
from grammarkit.regression.formula.intervals import Box
from grammarkit.regression.formula.machine import Machine, evaluate
from grammarkit.regression.formula.parser import CONSTANT, MAX_NODES
from grammarkit.regression.losses import Target, loss_of
from grammarkit.regression.metrics import CLASS_METRICS
from grammarkit.regression.task import Task

PLAIN, SCALED = 0, 1
_PROBED_ROWS, _FITTING_ROWS = 32, 256
_SEARCH_ROUNDS, _FINAL_ROUNDS = 4, 50
_SCALING_NODES, _CLASS_NODES = 4, 5


@dataclass(frozen=True)
class Scoring:
    """How formulas are judged."""

    metric: str = "rmse"
    scaled_until: float = -1  # the last generation with linear scaling
    ceiling: float = math.inf
    max_size: int | None = None
    node_price: float = 0.0  # each node multiplies the loss by exp(this)
    no_poles: bool = False


class Found(NamedTuple):
    sentence: str
    regime: int
    effective_length: int


class _Rows(NamedTuple):
    machine: Machine
    target: Target


class FormulaObjective:
    """Also keeps the best sentence that it has seen of each size."""

    noisy = False

    def __init__(self, task: Task, scoring: Scoring) -> None:
        self.task, self.scoring = task, scoring
        self._front: dict[int, Found] = {}
        self._scored = False
        self._front_loss = np.full(MAX_NODES + 1, np.inf)
        self._classes = np.unique(task.target) if scoring.metric in CLASS_METRICS else np.empty(0)
        self._kind = {"rmse": losses.RMSE, "mae": losses.MAE, "f1": losses.F1}.get(
            scoring.metric, losses.SIGN if len(self._classes) == 2 else losses.LABEL
        )
        self._values = task.target
        if len(self._classes) == 2:
            self._values = np.where(task.target == self._classes[1], 1.0, -1.0)
        weights = np.ones_like(task.target) if task.weights is None else task.weights
        self._weights = weights / weights.sum()
        wrapping = _SCALING_NODES * (scoring.scaled_until >= 0) + _CLASS_NODES * len(
            self._classes[:1]
        )
        most_nodes = MAX_NODES if scoring.max_size is None else scoring.max_size - wrapping
        self._parse = BatchParser(task.language, task.usable, most_nodes)
        self._all = self._rows(len(task.target))
        self._probe = self._rows(_PROBED_ROWS) if len(task.target) > 4 * _PROBED_ROWS else None
        self._fitting: tuple[_Rows, Workbench] | None = None
        self._box = Box.around(task.columns) if scoring.no_poles else None
        # Fits this close are all exact, and only their size tells them apart.
        self._exact = 1e-10 * math.sqrt(self._all.target.squares) * (scoring.node_price > 0)

    def _rows(self, count: int) -> _Rows:
        """Some rows, spread over the target's range."""
        columns, values, weights = self.task.columns, self._values, self._weights
        if count < len(values):
            rows = np.argsort(values)[np.linspace(0, len(values) - 1, count).astype(np.intp)]
            columns, values, weights = columns[:, rows], values[rows], weights[rows]
        return _Rows(Machine.on(self.task.language, columns), Target.of(values, weights))

    def regime(self, generation: int) -> int:
        return SCALED if generation <= self.scoring.scaled_until else PLAIN

    def score(self, sentences: Sentences, regime: int, cutoff: float) -> NDArray[np.float64]:
        batch, scaled = self._parse(sentences), regime == SCALED
        self._scored = True
        self._fit(batch, scaled)
        price = np.exp(np.minimum(self.scoring.node_price * batch.length, 300))
        limit = np.minimum(cutoff / price, self.scoring.ceiling)
        error = np.zeros(len(price))
        if self._probe is not None:
            # Part of a sum is a lower bound on it, and part of a least-squares fit is too.
            bounds = self._kind == losses.RMSE or (not scaled and self._kind != losses.F1)
            _judge(
                *self._probe, self._kind, scaled, batch, limit if bounds else limit + np.inf, error
            )
        if self._box is not None:
            rule_out_poles(self._all.machine, self._box, batch)
        _judge(*self._all, self._kind, scaled, batch, limit, error)
        error[(error > self.scoring.ceiling) | ((error <= limit) & (batch.length == 0))] = np.inf
        for index in np.flatnonzero((batch.length > 0) & (error < self._front_loss[batch.length])):
            if error[index] < self._front_loss[batch.length[index]]:
                self._front_loss[batch.length[index]] = error[index]
                text = sentences.text[sentences.begin[index] : sentences.end[index]]
                found = Found(text.tobytes().decode(), regime, int(sentences.codons[index]))
                self._front[int(batch.length[index])] = found
        return np.asarray(np.maximum(error, self._exact) * price)

    def front(self) -> list[Found]:
        """The sentences that no smaller one matches."""
        best_so_far = np.minimum.accumulate(self._front_loss)
        sizes = sorted(self._front)
        return [self._front[n] for n in sizes if self._front_loss[n] < best_so_far[n - 1]]

    def why_all_were_refused(self) -> str | None:
        """For a run that found nothing; None if it never got as far as scoring."""
        scoring, names, usable = self.scoring, self.task.language.names, self.task.usable
        if self._front or not self._scored:
            return None
        causes = ["was infinite or undefined on some row"]
        if scoring.ceiling < math.inf:
            ceiling = (
                f"the error ceiling of {scoring.ceiling:g} (raise error_ceiling, or make it None)"
            )
            causes.insert(0, f"had an error above {ceiling}")
        if scoring.no_poles:
            causes.append("had a pole near the data (a preset allows those)")
        if scoring.max_size:
            causes.append(f"was over max_size={scoring.max_size}, counting any scaling")
        if left_out := [name for name, kept in zip(names, usable, strict=True) if not kept]:
            causes.append(f"used a column that is left out ({listed(left_out)})")
        return f"every formula {', or '.join(causes)}"

    def _fit(self, batch: Batch, scaled: bool) -> None:
        used = slice(batch.first[-1] + batch.length[-1])
        if not (batch.nodes.number[used][batch.nodes.operation[used] == CONSTANT] >= 0).any():
            return
        if self._fitting is None:
            rows = self._rows(_FITTING_ROWS)
            self._fitting = rows, Workbench.sized(rows.machine.rows)
        fit_constants(*self._fitting[0], scaled, _SEARCH_ROUNDS, self._fitting[1], batch)

    def formula(self, sentence: str, regime: int) -> Formula:
        """The finished model: constants filled in, scaled if it was, and giving classes if due."""
        language, scaled = self.task.language, regime == SCALED
        formula = Formula.parse(sentence, language)
        if any(node.operation == CONSTANT and node.number >= 0 for node in formula.nodes):
            formula = Formula.parse(sentence, language, self._constants(sentence, scaled))
        text = formula.text
        if scaled:
            with np.errstate(all="ignore"):
                slope, intercept = _line(self._all.target, formula.evaluate(self.task.columns))
            text = number_text(intercept)
            if slope:
                text += f" {'-' if slope < 0 else '+'} {number_text(abs(slope))}*({formula})"
        if len(self._classes) == 2:
            low, high = map(number_text, self._classes)
            if scaled or (low, high) != ("0", "1") or not formula.is_truth(self.task.truth_columns):
                text = f"where(({text}) > 0, {high}, {low})"
        elif len(self._classes):
            text = f"rint({text})"
        return Formula(text, language)

    def _constants(self, sentence: str, scaled: bool) -> dict[int, float]:
        """As the search fitted them, then polished on all rows unless that makes a worse model."""
        text = np.frombuffer(bytearray(sentence.encode()), np.uint8)
        batch = self._parse(Sentences(text, np.array([0]), np.array([len(text)]), np.array([0])))
        count, nodes = batch.length[0], batch.nodes
        self._fit(batch, scaled)
        searched, errors = nodes.value[:count].copy(), np.zeros((2, 1))
        _judge(*self._all, self._kind, scaled, batch, np.array([np.inf]), errors[0])
        fit_constants(*self._all, scaled, _FINAL_ROUNDS, Workbench.sized(len(self._values)), batch)
        if self._box is not None:
            rule_out_poles(self._all.machine, self._box, batch)
        _judge(*self._all, self._kind, scaled, batch, errors[0], errors[1])
        values = nodes.value[:count] if batch.length[0] else searched
        fitted = nodes.operation[:count] == CONSTANT
        pairs = zip(nodes.number[:count][fitted].tolist(), values[fitted].tolist(), strict=True)
        return {number: value for number, value in pairs if number >= 0}


@kernel
def _line(target: Target, x: NDArray[np.float64]) -> tuple[float, float]:
    return losses.line(target, x)[:2]


@kernel
def _judge(
    machine: Machine,
    target: Target,
    kind: int,
    scaled: bool,
    batch: Batch,
    limit: NDArray[np.float64],
    error: NDArray[np.float64],
) -> None:
    """Write each formula's error, and rule out those above their limit."""
    for index in range(len(batch.length)):
        if batch.length[index]:
            offset = evaluate(
                machine, program_at(batch.nodes, batch.first[index]), batch.length[index]
            )
            found = math.inf
            if offset >= 0:
                found = loss_of(target, machine.cells[offset : offset + machine.rows], kind, scaled)
            error[index] = found if found < math.inf else math.inf
            if not (found <= limit[index] and found < math.inf):
                batch.length[index] = 0
