"""Fitting a data set with some rows held out, and scoring the front beside a linear model."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from grammarkit.data.datasets import Dataset
from grammarkit.data.encoding import Floats
from grammarkit.errors import SettingsError
from grammarkit.regression.metrics import CLASS_METRICS, error_of
from grammarkit.regression.model import Model, Target
from grammarkit.regression.options import SearchOptions
from grammarkit.regression.outcome import Outcome
from grammarkit.regression.prepare import prepare
from grammarkit.regression.search import search
from grammarkit.regression.task import Task

USUAL_SHARE = 0.2
FEWEST_ROWS_TO_SPLIT = 30


@dataclass(frozen=True, eq=False)
class Assessment:
    """`X` and `y` are the held-out rows, or the training rows if there are none."""

    model: Model
    outcome: Outcome
    task: Task
    X: pd.DataFrame
    y: Floats
    is_held_out: bool

    def error(self, predicted: Floats) -> float:
        return error_of(self.model.metric, predicted, self.y)

    def front(self) -> pd.DataFrame:
        """The size, errors and text of the best formula at each size."""
        model, rows = self.model, []
        for each in model.front:
            row: dict[str, object] = {"size": each.formula.size, "training": each.error}
            if self.is_held_out:
                row["held-out"] = self.error(model.choose(each.formula.size).predict(self.X))
            rows.append(row | {"formula": each.formula.text})
        return pd.DataFrame(rows)

    def mean_error(self) -> float:
        return self._baseline_error(np.full(len(self.y), self.task.target.mean()))

    def linear_error(self) -> float:
        return self._baseline_error(_ridge(self.task, self.model.encoding.transform(self.X)))

    def error_rate(self) -> float | None:
        """For a target with two values that was fitted as a number: how often it is misjudged."""
        if self.model.metric in CLASS_METRICS or len(np.unique(self.task.target)) != 2:
            return None
        return error_of("error", self._nearest_classes(self.model.predict(self.X)), self.y)

    def _baseline_error(self, predicted: Floats) -> float:
        is_classes = self.model.metric in CLASS_METRICS
        return self.error(self._nearest_classes(predicted) if is_classes else predicted)

    def _nearest_classes(self, predicted: Floats) -> Floats:
        classes = np.unique(self.task.target)
        return classes[np.searchsorted((classes[1:] + classes[:-1]) / 2, predicted)]


def hold_out(data: Dataset, share: float | None, seed: int) -> Dataset:
    """Set a share of the rows aside at random. By default, none of a set that has test rows."""
    rows = len(data.y)
    if share is None:
        share = USUAL_SHARE if data.X_test is None and rows >= FEWEST_ROWS_TO_SPLIT else 0
    if not 0 <= share < 1:
        raise SettingsError(f"the share to hold out must be from 0 to below 1, got {share}")
    if not (count := min(int(np.ceil(share * rows - 1e-9)), rows - 1)):
        return data
    held = np.random.default_rng(seed).permutation(rows) < count
    return dataclasses.replace(
        data,
        X=data.X[~held],
        y=data.y[~held],
        X_test=data.X[held],
        y_test=data.y[held],
        X_whole=data.X,
    )


def assess(
    data: Dataset,
    options: SearchOptions,
    functions: Sequence[str],
    *,
    seed: int,
    progress: Callable[[int, int], None] | None = None,
) -> Assessment:
    task, encoding = prepare(data.X, data.y, None, functions, data.X_whole)
    outcome = search(task, options, seed=seed, progress=progress)
    model = Model.of(outcome, encoding, Target(data.target, data.target_position, data.classes))
    model = dataclasses.replace(model, missing=data.missing)
    if data.X_test is None or data.y_test is None:
        return Assessment(model, outcome, task, data.X, data.y, is_held_out=False)
    return Assessment(model, outcome, task, data.X_test, data.y_test, is_held_out=True)


def _ridge(task: Task, columns: Floats) -> Floats:
    """Linear predictions, with the penalty that generalised cross-validation prefers.

    Plain least squares would be too easy to beat on wide tables, and scikit-learn takes a second
    to import.
    """
    usable, rows = np.array(task.usable), len(task.target)
    training, mean = task.columns[usable], task.target.mean()
    centre, spread = training.mean(axis=1, keepdims=True), training.std(axis=1, keepdims=True)
    spread[spread == 0] = 1
    scaled, target = (training - centre) / spread, task.target - mean
    if not usable.any() or not np.isfinite(scaled).all():
        return np.full(columns.shape[1], mean)
    directions, sizes, scores = np.linalg.svd(scaled, full_matrices=False)
    along = scores @ target
    penalties = rows * np.logspace(-9, 3, 49)[:, None]
    kept = sizes**2 / (sizes**2 + penalties)
    missed = max(target @ target - along @ along, 0) + (((1 - kept) * along) ** 2).sum(axis=1)
    # One degree of freedom is held in hand, or an exact fit of a wide table would look best.
    freedom = np.maximum(rows - 2 - kept.sum(axis=1), 1e-9)
    penalty = penalties[np.argmin(missed / freedom**2)]
    weights = directions @ (sizes / (sizes**2 + penalty) * along)
    return np.asarray(mean + weights @ ((columns[usable] - centre) / spread))
