"""From a user's table to the clean numbers that a search works on."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from grammarkit.data.encoding import Encoding, Floats, Table, as_table
from grammarkit.errors import DataError, SettingsError
from grammarkit.regression.formula.language import Language, reserved_names
from grammarkit.regression.task import Task

MAX_CELLS = 2**28
_MOST_REPEATS = 10
_MOST_REPEATED_ROWS = 100_000


def prepare(
    X: Table,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    functions: Sequence[str] = (),
    whole: Table | None = None,
) -> tuple[Task, Encoding]:
    """The task is the same whatever the order of the rows. For `whole`, see `Encoding.fit`."""
    table, functions = as_table(X), _definitions(functions)
    target = _per_row(y, "the target", len(table))
    weight = None
    if sample_weight is not None:
        rows, weight = _weighted_rows(_per_row(sample_weight, "sample_weight", len(table)))
        table = table.iloc[rows] if isinstance(table, pd.DataFrame) else table[rows]
        target = target[rows]
    if len(target) == 1:
        raise DataError("1 sample is too few to fit; the table needs at least 2 rows")
    encoding = Encoding.fit(table, reserved=reserved_names(functions), whole=whole)
    if len(encoding.features) * len(table) > MAX_CELLS:
        raise DataError(
            f"{len(table):,} rows by {len(encoding.features):,} columns and categories is over "
            f"the limit of {MAX_CELLS:,} cells; take a sample of the rows"
        )
    columns = encoding.transform(table)
    order = _canonical_order(columns, target)
    for column in columns:
        column[:] = column[order]
    language = language_of(encoding, functions)
    weight = None if weight is None else weight[order]
    # The rows say nothing of a category that only the rest of the table has.
    usable = tuple(
        bool(np.ptp(column)) if feature.level else usable
        for usable, feature, column in zip(encoding.usable, encoding.features, columns, strict=True)
    )
    return Task(columns, target[order], language, usable, weight), encoding


def language_of(encoding: Encoding, definitions: Sequence[str]) -> Language:
    # A header cannot stand for one of its column's indicators.
    headers = tuple(None if each.level else each.header for each in encoding.features)
    return Language(encoding.names, headers, tuple(definitions))


def _definitions(functions: Sequence[str] | None) -> tuple[str, ...]:
    functions = (functions,) if isinstance(functions, str) else functions or ()
    if not isinstance(functions, Sequence) or not all(isinstance(f, str) for f in functions):
        raise SettingsError(
            f"functions must be definitions such as ['sig(a)=1/(1+exp(-a))'], got {functions!r}"
        )
    return tuple(functions)


def _per_row(values: ArrayLike, what: str, rows: int) -> Floats:
    try:
        numbers = np.asarray(values, np.float64)
    except ValueError as error:
        raise DataError(f"{what} must be numbers: {error}") from None
    if numbers.shape != (rows,) or not rows:
        raise DataError(f"{what} needs a value for each of {rows} rows, got shape {numbers.shape}")
    if (wrong := np.flatnonzero(~np.isfinite(numbers))).size:
        raise DataError(f"{what} is {numbers[wrong[0]]} in row {wrong[0]}; leave such rows out")
    return numbers


def _weighted_rows(weights: Floats) -> tuple[NDArray[np.intp], Floats | None]:
    """A weight of 0 leaves its row out, and small whole weights are the same as repeated rows."""
    if (weights < 0).any() or not weights.any():
        raise DataError("sample_weight must not be negative, and not all weights may be zero")
    rows = np.flatnonzero(weights)
    kept = weights[rows]
    if kept.min() == kept.max():
        return rows, None
    if (kept % 1 == 0).all() and kept.sum() <= min(_MOST_REPEATS * len(rows), _MOST_REPEATED_ROWS):
        return rows.repeat(kept.astype(np.intp)), None
    return rows, kept


def _canonical_order(columns: Floats, target: Floats) -> NDArray[np.intp]:
    """Sort the rows by their content, in any units, and then shuffle them in one fixed way."""
    rng = np.random.default_rng(0)
    mixture = np.zeros(len(target))
    for column in columns:
        mixture += column / (np.abs(column).max() or 1) * rng.random()
    return rng.permutation(np.lexsort((mixture, target)))
