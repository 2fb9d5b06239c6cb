"""A regression problem, as the searches see it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from grammarkit.regression.formula.language import Language


@dataclass(frozen=True, eq=False)
class Task:
    """Finite numbers: `columns[i]` is the column that `language.names[i]` names.

    A column that is not `usable` only keeps the positions of the others right.
    """

    columns: NDArray[np.float64]
    target: NDArray[np.float64]
    language: Language
    usable: tuple[bool, ...]
    weights: NDArray[np.float64] | None = None

    @classmethod
    def of_arrays(cls, X: Any, y: Any, definitions: tuple[str, ...] = ()) -> Self:
        """From a clean numeric matrix with a row for each sample."""
        columns = np.ascontiguousarray(np.asarray(X, np.float64).T)
        names = tuple(f"x{index}" for index in range(len(columns)))
        language = Language(names, definitions=definitions)
        return cls(columns, np.array(y, np.float64), language, (True,) * len(names))

    @cached_property
    def truth_columns(self) -> frozenset[int]:
        """The columns that hold nothing but 0 and 1."""
        is_truth = ((self.columns == 0) | (self.columns == 1)).all(axis=1)
        return frozenset(np.flatnonzero(is_truth).tolist())

    def subset(self, rows: NDArray[np.intp]) -> Self:
        weights = None if self.weights is None else self.weights[rows]
        columns = np.ascontiguousarray(self.columns[:, rows])
        return replace(self, columns=columns, target=self.target[rows], weights=weights)
