"""A table with its target, from a file or by a built-in name."""

import difflib
import importlib.util
import unicodedata
import warnings
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grammarkit.data.cells import category_key, is_number
from grammarkit.data.encoding import Floats, as_numbers, listed, named_rows
from grammarkit.data.synthetic import PROBLEMS, Grid, Problem, Uniform
from grammarkit.data.table import TableFile, read_table
from grammarkit.errors import DataError, FileError, Notice
from grammarkit.files import PathLike, blaming

BUILT_IN = ("diabetes", *PROBLEMS)
_CODE = r"[0+]\d+|\d{16,}"
_FEWEST_COUNTED_ROWS = 5
_DIABETES_COLUMNS = ("age", "sex", "bmi", "bp", "s1", "s2", "s3", "s4", "s5", "s6")


@dataclass(frozen=True, slots=True, eq=False)
class Dataset:
    name: str
    target: str
    X: pd.DataFrame
    """All other columns, in the file's order. A dropped one keeps its place, but has no values."""
    y: Floats
    X_test: pd.DataFrame | None = None
    y_test: Floats | None = None
    classes: tuple[str, ...] = ()
    """The words that 0 and 1 stand for, if the target is one of two."""
    target_position: int | None = None
    missing: tuple[str, ...] = ()
    """The further spellings of a missing value that it was read with."""
    X_whole: pd.DataFrame | None = None
    """`X` as it was before any rows were held out."""

    def row_counters(self) -> list[str]:
        """Columns that go 0, 1, 2... or 1, 2, 3... beside others: most likely row numbers."""
        if self.X.shape[1] < 2 or len(self.X) < _FEWEST_COUNTED_ROWS:
            return []
        whole = self.X.select_dtypes("integer")
        starting = whole.loc[:, whole.iloc[0].isin([0, 1]) & (whole.iloc[1] - whole.iloc[0] == 1)]
        return [_shown(label) for label in starting if (np.diff(starting[label]) == 1).all()]


def load_dataset(
    source: PathLike,
    *,
    target: str | int | None = None,
    drop: Collection[str | int] = (),
    categories: Collection[str | int] = (),
    seed: int = 0,
    **reading: Any,
) -> Dataset:
    """Load a file or a built-in set, with the last column as the default target.

    Columns are given by name, or by position from 0. `reading` goes to `read_table`, and `seed`
    draws the points of a synthetic problem.
    """
    table, test = load_tables(source, seed=seed, **reading)
    with blaming(source):
        label = table.columns[-1] if target is None else find_column(table, target)
        dropped = _find_columns(table, drop)
        declared = _find_columns(table, categories)
        if target is None and label in dropped:
            label = next((c for c in table.columns[::-1] if c not in dropped), label)
        if label in dropped:
            raise DataError(f"{_shown(label)} is the target, so it cannot be dropped")
        if table.shape[1] < 2:
            raise DataError("only one column was found; name the separator with --separator")
        X, y, classes = _split(table, label, dropped, declared)
        if empty := [_shown(c) for c in X.columns[X.isna().all()] if c not in dropped]:
            warnings.warn(f"left out (no values): {listed(empty)}", Notice, stacklevel=2)
        X_test, y_test = None, None
        if test is not None:
            X_test, y_test, _ = _split(test, label, dropped, declared)
    position = table.columns.get_indexer(pd.Index([label])).item()
    name, missing = Path(source).stem, tuple(reading.get("missing", ()))
    return Dataset(name, _shown(label), X, y, X_test, y_test, classes, position, missing)


def with_test_rows(data: Dataset, source: PathLike, **reading: Any) -> Dataset:
    """The same set, to be tested on another table that has the same columns."""
    table, _ = load_tables(source, **reading)
    with blaming(source):
        if isinstance(data.X.columns[0], str):
            # The training table has no values in a dropped column, so this one need not have it.
            needed = [*data.X.columns[data.X.notna().any()], data.target]
            table = pd.DataFrame({name: table[find_column(table, name)] for name in needed})
            label: Hashable = data.target
        elif table.shape[1] == data.X.shape[1] + 1:
            table, label = table.set_axis(range(table.shape[1]), axis=1), data.target_position
        else:
            raise DataError(f"expected {data.X.shape[1] + 1} columns, got {table.shape[1]}")
        X, y, classes = _split(table, label, [], [])
        if [*map(category_key, classes)] != [*map(category_key, data.classes)]:
            raise DataError(f"{data.target} has other values than in the training rows")
    return replace(data, X_test=X.reindex(columns=data.X.columns), y_test=y)


def load_tables(
    source: PathLike, *, seed: int = 0, **reading: Any
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """A whole table, and its test rows if it has its own. A file hides a built-in name."""
    if _is_built_in(source):
        name = str(source).lower()
        if name == "diabetes":
            return _diabetes(), None
        problem, rng = PROBLEMS[name], np.random.default_rng(seed)
        training = _sample(problem, problem.training, rng)
        return training, _sample(problem, problem.test, rng) if problem.test else None
    try:
        return read_table(source, **reading), None
    except FileError as error:
        if Path(source).suffix or Path(source).exists():
            raise
        raise FileError(f"{error}, or use a built-in name: {', '.join(BUILT_IN)}") from None


def load_with_copy(
    source: PathLike, *, decimal: str | None = None, missing: Collection[str] = (), **layout: Any
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A table, and a copy to write out again, in which codes such as 007 are as they were."""
    if _is_built_in(source):
        table = copy = load_tables(source)[0]
        return table, copy
    file = TableFile.open(source, **layout)
    table = file.values(decimal, missing)
    copy, written = table.convert_dtypes(convert_string=False), file.texts(table.index)
    for label in table.columns.intersection(written.columns):
        if table[label].dtype.kind not in "iuf" or written[label].str.fullmatch(_CODE).any():
            copy[label] = written[label]
    return table, copy.rename(columns=_shown)


def _is_built_in(source: PathLike) -> bool:
    return str(source).lower() in BUILT_IN and not Path(source).is_file()


def match_column(labels: Sequence[Hashable], name: str) -> Hashable | None:
    """The label that is `name`; or the only one that differs just in case and word breaks."""
    if name in labels:
        return name
    near = [label for label in labels if _letters(str(label)) == _letters(name)]
    return near[0] if len(near) == 1 and _letters(name) else None


def find_column(table: pd.DataFrame, column: str | int) -> Hashable:
    labels = list(table.columns)
    if isinstance(column, str) and (label := match_column(labels, column)) is not None:
        return label
    if str(column).removeprefix("-").isdecimal() and -len(labels) <= int(column) < len(labels):
        return labels[int(column)]
    if not isinstance(labels[0], str):
        raise DataError(
            f"there is no column {column!r}; without a header, give a position from 0 to "
            f"{len(labels) - 1}, or use --header if the first row has the names"
        )
    nearest = [label for label in labels if _letters(str(column)) in _letters(label)]
    nearest = difflib.get_close_matches(str(column), labels, n=1) or nearest
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"it has {listed(labels, 30)}"
    raise DataError(f"there is no column {column!r}; {hint}")


def _find_columns(table: pd.DataFrame, columns: Collection[str | int]) -> list[Hashable]:
    """An entry that is not itself a name may list several, with commas between them."""
    labels = list(table.columns)
    entries = [columns] if isinstance(columns, str) else map(str, columns)
    names = [*([entry] if match_column(labels, entry) else entry.split(",")) for entry in entries]
    return [find_column(table, name.strip()) for name in names]


def _letters(name: str) -> str:
    folded = unicodedata.normalize("NFKC", name).casefold()
    return folded if folded.startswith("-") else "".join(folded.replace("_", " ").split())


def _shown(label: Hashable) -> str:
    return label if isinstance(label, str) else f"column {label}"


def _split(
    table: pd.DataFrame, label: Hashable, dropped: list[Hashable], declared: list[Hashable]
) -> tuple[pd.DataFrame, Floats, tuple[str, ...]]:
    y, classes = _target(table[label], _shown(label))
    X = table.drop(columns=[label])
    for column in set(declared) - {label}:
        X[column] = X[column].astype("category")
    for unwanted in dropped:
        X[unwanted] = np.nan
    known = ~np.isnan(y)
    if not known.any():
        raise DataError(f"the target, {_shown(label)}, has no values; name another with --target")
    if not known.all():
        text = f"left out (no {_shown(label)}): {named_rows(table.index[~known])}"
        warnings.warn(text, Notice, stacklevel=3)
        X, y = X[known], y[known]
    return X, y, classes


def _target(column: pd.Series, label: str) -> tuple[Floats, tuple[str, ...]]:
    try:
        return as_numbers(column, label), ()
    except DataError:
        spellings = sorted(map(str, column.dropna().unique()))
        if any(map(is_number, spellings)):
            raise
    keys = {category_key(word): word for word in spellings}
    words = [keys[key] for key in sorted(keys)]
    if len(words) != 2:
        raise DataError(
            f"the target, {label}, holds text such as {words[0][:40]!r}; "
            "name a column of numbers with --target"
        )
    coding = {word: float(category_key(word) == max(keys)) for word in spellings}
    return as_numbers(column.astype("str").map(coding), label), tuple(words)


def _sample(problem: Problem, where: Uniform | Grid, rng: np.random.Generator) -> pd.DataFrame:
    points = where.points(rng)
    return pd.DataFrame(points, columns=list(problem.variables)).assign(y=problem.target(points))


def _diabetes() -> pd.DataFrame:
    """Efron, Hastie, Johnstone and Tibshirani (2004), in the original units.

    scikit-learn's files are read in place, because importing its loader takes a second.
    """
    package = importlib.util.find_spec("sklearn")
    assert package and package.origin
    folder = Path(package.origin).parent / "datasets" / "data"
    table = pd.DataFrame(np.loadtxt(folder / "diabetes_data_raw.csv.gz"), columns=_DIABETES_COLUMNS)
    return table.assign(progression=np.loadtxt(folder / "diabetes_target.csv.gz"))
