"""Formulas as a fitness for Grammatical Evolution."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarkit.compiled import kernel
from grammarkit.data.encoding import listed
from grammarkit.evolution.objective import Sentences
from grammarkit.regression import losses
from grammarkit.regression.constants import Workbench, fit_constants
from grammarkit.regression.formula.batch import Batch, BatchParser
from grammarkit.regression.formula.formula import Formula, number_text
from grammarkit.regression.formula.intervals import Box
from grammarkit.regression.formula.parser import CONSTANT, MAX_NODES
from grammarkit.regression.losses import Target
from grammarkit.regression.metrics import CLASS_METRICS
from grammarkit.regression.racing import Race, Rows
from grammarkit.regression.task import Task

PLAIN, SCALED = 0, 1
_FITTING_ROWS = 256
_SEARCH_ROUNDS, _FINAL_ROUNDS, _STARTS = 4, 50, 10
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


class FormulaObjective:
    """Also keeps the best sentence that it has seen of each size."""

    noisy = False

    def __init__(self, task: Task, scoring: Scoring) -> None:
        self.task, self.scoring = task, scoring
        self._front: dict[int, Found] = {}
        self._scored = False
        self._front_loss = np.full(MAX_NODES + 1, np.inf)
        self._classes = np.unique(task.target) if scoring.metric in CLASS_METRICS else np.empty(0)
        kind = {"rmse": losses.RMSE, "mae": losses.MAE, "f1": losses.F1}.get(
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
        self._race = Race(task.language, task.columns, self._values, self._weights, kind)
        self._target = Target.of(self._values, self._weights)
        self._box = Box.around(task.columns) if scoring.no_poles else None
        # Fits this close are all exact, and only their size tells them apart.
        self._exact = 1e-10 * math.sqrt(self._target.squares) * (scoring.node_price > 0)

    @cached_property
    def _fitting(self) -> tuple[Rows, Workbench]:
        """Some rows, spread over the target's range."""
        count = min(len(self._values), _FITTING_ROWS)
        spread = np.linspace(0, len(self._values) - 1, count).astype(np.intp)
        return self._race.rows(np.argsort(self._values)[spread]), Workbench.sized(count)

    def regime(self, generation: int) -> int:
        return SCALED if generation <= self.scoring.scaled_until else PLAIN

    def score(self, sentences: Sentences, regime: int, cutoff: float) -> NDArray[np.float64]:
        batch, scaled = self._parse(sentences), regime == SCALED
        self._scored = True
        self._fit(batch, scaled)
        price = np.exp(np.minimum(self.scoring.node_price * batch.length, 300))
        limit = np.minimum(cutoff / price, self.scoring.ceiling)
        error = self._race.errors(batch, scaled, limit, self._box)
        error[(error > self.scoring.ceiling) | ((error <= limit) & (batch.length == 0))] = np.inf
        for index in np.flatnonzero((batch.length > 0) & (error < self._front_loss[batch.length])):
            if error[index] < self._front_loss[batch.length[index]]:
                self._front_loss[batch.length[index]] = error[index]
                text = sentences.text[sentences.begin[index] : sentences.end[index]]
                found = Found(text.tobytes().decode(), regime, int(sentences.codons[index]))
                self._front[int(batch.length[index])] = found
        return np.asarray(np.maximum(error, self._exact) * price)

    def front(self) -> list[Found]:
        """The sentences that no smaller one matches, to within rounding."""
        best_so_far = np.minimum.accumulate(self._front_loss) * (1 - 1e-6)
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
        if batch.has_constants_to_fit:
            rows, bench = self._fitting
            fit_constants(*rows, scaled, _SEARCH_ROUNDS, bench, batch)

    def formula(self, sentence: str, regime: int) -> Formula:
        """The finished model: constants filled in, scaled if it was, and giving classes if due."""
        language, scaled = self.task.language, regime == SCALED
        formula = Formula.parse(sentence, language)
        if any(node.operation == CONSTANT and node.number >= 0 for node in formula.nodes):
            formula = Formula.parse(sentence, language, self._constants(sentence, scaled))
        text = formula.text
        if scaled:
            with np.errstate(all="ignore"):
                slope, intercept = _line(self._target, formula.evaluate(self.task.columns))
            if not math.isfinite(slope):
                return formula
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
        """The best of: the search's fit, fits from other starts, and a polish on all rows."""
        text = np.frombuffer(bytearray(sentence.encode()), np.uint8)
        zeros = np.zeros(_STARTS, np.int64)
        batch = self._parse(Sentences(text, zeros, zeros + len(text), zeros))
        count, nodes = batch.length[0], batch.nodes
        values = nodes.value[: count * _STARTS].reshape(_STARTS, count)
        fitted = (nodes.operation[:count] == CONSTANT) & (nodes.number[:count] >= 0)
        numbers = nodes.number[:count][fitted]

        def only(chosen: slice) -> Batch:
            return batch._replace(first=batch.first[chosen], length=batch.length[chosen].copy())

        def best_of(starts: int) -> int:
            tried = only(slice(starts))
            errors = self._race.errors(tried, scaled, np.full(starts, np.inf), self._box)
            return int(np.where(tried.length > 0, errors, np.inf).argmin())

        self._fit(only(slice(1)), scaled)
        chance = np.random.default_rng(0)
        starts = chance.normal(size=(_STARTS - 2, numbers.max() + 1))[:, numbers]
        values[1], values[2:, fitted] = values[0], starts
        rows, bench = self._fitting
        fit_constants(*rows, scaled, _FINAL_ROUNDS, bench, only(slice(1, None)))
        values[:2] = values[best_of(_STARTS)].copy()
        bench = Workbench.sized(len(self._values))
        fit_constants(*self._race.whole, scaled, _FINAL_ROUNDS, bench, only(slice(1, 2)))
        return dict(zip(numbers.tolist(), values[best_of(2), fitted].tolist(), strict=True))


@kernel
def _line(target: Target, x: NDArray[np.float64]) -> tuple[float, float]:
    return losses.line(target, x)[:2]
