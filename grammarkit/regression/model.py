"""A fitted model: formulas, and the encoding that feeds them."""

import dataclasses
import functools
import math
import warnings
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
lazy import sympy

from grammarkit.data.datasets import match_column
from grammarkit.data.encoding import (
    Encoding,
    Feature,
    Floats,
    Table,
    as_table,
    encode_blocks,
    listed,
    named_rows,
)
from grammarkit.errors import DataError, Notice, SettingsError
from grammarkit.evolution.settings import require_range
from grammarkit.regression.formula.formula import Formula
from grammarkit.regression.formula.steps import Plan
from grammarkit.regression.outcome import Candidate, Outcome
lazy from grammarkit.regression.formula import export

_plan = functools.lru_cache(maxsize=32)(Plan)


@dataclass(frozen=True)
class Target:
    name: str = "y"
    position: int | None = None
    """Where it stood in the training file, if there was one."""
    classes: tuple[str, ...] = ()
    """The words that 0 and 1 stand for, if it was one of two."""


@dataclass(frozen=True)
class Model:
    """`front` has the best formula at each size, smallest first, and `chosen` predicts."""

    chosen: Candidate
    front: tuple[Candidate, ...]
    encoding: Encoding
    metric: str
    target: Target
    missing: tuple[str, ...] = ()
    """Further spellings of a missing value, which hold for each file that the model is used on."""

    @classmethod
    def of(cls, outcome: Outcome, encoding: Encoding, target: Target) -> Self:
        by_size = {each.formula.size: each for each in (*outcome.front, outcome.best)}
        front = tuple(by_size[size] for size in sorted(by_size))
        return cls(outcome.best, front, encoding, outcome.metric, target)

    @property
    def formula(self) -> Formula:
        return self.chosen.formula

    def choose(self, size: int) -> Self:
        """The same model with the largest formula of the front that is within `size`."""
        require_range("size", size, 0, math.inf)
        within = [each for each in self.front if each.formula.size <= size]
        if not within:
            sizes = ", ".join(str(each.formula.size) for each in self.front)
            raise SettingsError(f"no formula has size {size} or less; the sizes are {sizes}")
        return dataclasses.replace(self, chosen=within[-1])

    def predict(self, X: Table) -> Floats:
        """A DataFrame needs only the columns that are used, by name; an array, all in order."""
        table, used = as_table(X), self.formula.columns_used
        features = self._located(table, [self.encoding.features[index] for index in used])
        predicted, plan = np.empty(len(table)), _plan(self.formula)
        with np.errstate(all="ignore"):
            for rows, block in encode_blocks(table, features):
                plan.evaluate(block, predicted[rows])
        return predicted

    def predictions(self, table: pd.DataFrame) -> pd.Series:
        """A column to put beside a table, in the target's own words if it has any."""
        values, name = self.predict(table), f"predicted {self.target.name}"
        if (undefined := table.index[~np.isfinite(values)]).size:
            text = f"the formula has no finite value in {named_rows(undefined)}"
            warnings.warn(text, Notice, stacklevel=2)
            values[~np.isfinite(values)] = np.nan
        column = pd.Series(values, table.index, name=name)
        if words := self.target.classes:
            return (
                (column > 0.5)
                .map(dict(zip((False, True), words, strict=True)))
                .where(column.notna())
            )
        return column

    def _located(self, table: Table, features: list[Feature]) -> list[Feature]:
        """The features, at the positions that their columns have in this table."""
        labels: list[Hashable] = list(table.columns) if isinstance(table, pd.DataFrame) else []
        headers = list(self.encoding.headers[: self.encoding.positions])
        if labels == headers:
            return features
        if None in headers or not any(isinstance(label, str) for label in labels):
            if (gap := self.target.position) is not None and table.shape[1] == len(headers) + 1:
                return [
                    dataclasses.replace(f, position=f.position + (f.position >= gap))
                    for f in features
                ]
            if table.shape[1] != self.encoding.positions:
                raise DataError(
                    f"without names to match, the model needs its {self.encoding.positions} "
                    f"columns in their order, and there are {table.shape[1]}"
                )
            return features
        # A column that the model knows by its own name cannot stand in for a similar one.
        spare = list(set(labels) - set(headers))
        needed = {str(each.header) for each in features if each.usable}
        found = {name: name if name in labels else match_column(spare, name) for name in needed}
        if missing := [repr(name) for name in headers if name in found and found[name] is None]:
            raise DataError(
                f"the formula needs the column{'s' * (len(missing) > 1)} {', '.join(missing)}; "
                f"the table has {listed(labels, 30)}"
            )
        return [
            dataclasses.replace(each, position=labels.index(found[str(each.header)]))
            if each.usable
            else each
            for each in features
        ]

    def to_sympy(self) -> sympy.Expr:
        return export.to_sympy(self.formula)

    def to_latex(self, digits: int | None = None) -> str:
        if digits is not None:
            require_range("digits", digits, 1, 17, whole=True)
        return export.to_latex(self.formula, digits)

    def to_source(self) -> str:
        return export.numpy_source(self.formula, self.encoding)

    def to_numpy(self) -> Callable[[Any], Floats]:
        return export.numpy_function(self.to_source())
