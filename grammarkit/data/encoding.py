"""From a table to numbers: the one rule for categories, dates and missing values.

A missing number takes the median of the training rows. A missing category, or one that the
training rows do not have, sets all of its column's indicators to 0.
"""

import dataclasses
import keyword
import unicodedata
import warnings
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grammarkit.data import cells
from grammarkit.errors import DataError, Notice

type Floats = NDArray[np.float64]
type Table = pd.DataFrame | NDArray[Any]
type Kind = Literal["number", "indicator", "constant", "empty", "date", "text"]

MAX_CATEGORIES = 1000
_USUAL_CATEGORIES = 100
_BLOCK_ROWS = 2**15
_JUDGED_CELLS = 2000
_TRUTH = frozendict({"True": "1", "False": "0"})
_LEFT_OUT = frozendict(date="dates", text="free text", constant="constant")


@dataclass(frozen=True, slots=True)
class Feature:
    """One encoded column, and how it is made from the table's column at `position`."""

    name: str
    position: int
    header: str | None
    kind: Kind
    fill: float = 0.0
    """What stands for a missing number; and the value throughout, of a column that is left out."""
    level: str | None = None
    """The category that an indicator is 1 for."""
    levels: tuple[str, ...] = ()
    """All the categories of the training rows."""

    @property
    def usable(self) -> bool:
        return self.kind in ("number", "indicator")

    @property
    def label(self) -> str:
        return self.header or f"column {self.position}"


@dataclass(frozen=True, slots=True)
class Encoding:
    """Feature i stands for column i of the table. Further indicators follow the last column."""

    features: tuple[Feature, ...]

    @classmethod
    def fit(cls, X: Table, *, reserved: Collection[str] = (), whole: Table | None = None) -> Self:
        """Learn the encoding from training rows. No feature takes a `reserved` name.

        If the rows are a part of the table `whole`, the indicators are that table's. A grammar
        names them by position, which must not depend on the categories that the part lacks.
        """
        table = as_table(X)
        labels = table.columns if isinstance(table, pd.DataFrame) else [None] * table.shape[1]
        headers = [label if isinstance(label, str) else None for label in labels]
        whole = None if whole is None else as_table(whole)
        found = [_describe_part(table, whole, i, header) for i, header in enumerate(headers)]
        features = [each[0] for each in found] + [*each[1:] for each in found]
        return cls(_with_unique_names(features, reserved))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @property
    def headers(self) -> tuple[str | None, ...]:
        return tuple(feature.header for feature in self.features)

    @property
    def usable(self) -> tuple[bool, ...]:
        return tuple(feature.usable for feature in self.features)

    @property
    def positions(self) -> int:
        return 1 + max((feature.position for feature in self.features), default=-1)

    def transform(self, X: Table) -> Floats:
        """All features, as a C array with one row for each."""
        table = as_table(X)
        if table.shape[1] != self.positions:
            raise DataError(f"expected {self.positions} columns, got {table.shape[1]}")
        encoded = np.empty((len(self.features), len(table)))
        for rows, block in encode_blocks(table, self.features):
            for feature, values in zip(encoded, block, strict=True):
                feature[rows] = values
        return encoded

    def warn_of_left_out(self) -> None:
        for kind, reason in _LEFT_OUT.items():
            if labels := [feature.label for feature in self.features if feature.kind == kind]:
                warnings.warn(f"left out ({reason}): {listed(labels)}", Notice, stacklevel=1)

    def to_json(self) -> list[dict[str, Any]]:
        return [dataclasses.asdict(feature) for feature in self.features]

    @classmethod
    def from_json(cls, features: list[dict[str, Any]]) -> Self:
        read = [Feature(**each) for each in features]
        return cls(tuple(dataclasses.replace(each, levels=tuple(each.levels)) for each in read))


def as_table(X: Table) -> Table:
    table = X if isinstance(X, pd.DataFrame) else np.asarray(X)
    if table.ndim != 2:
        raise DataError(f"the table must have rows and columns, got shape {table.shape}")
    return table


def listed(items: Collection[object], most: int = 8) -> str:
    shown = ", ".join(str(item) for item, _ in zip(items, range(most), strict=False))
    return shown + (f" and {len(items) - most:,} more" if len(items) > most else "")


def named_rows(rows: Collection[object]) -> str:
    return f"row{'s' * (len(rows) > 1)} {listed(rows)}"


def encode_blocks(
    table: Table, features: Sequence[Feature]
) -> Iterator[tuple[slice, list[Floats]]]:
    """The features' values, in blocks of rows that fit a cache. No other column is touched."""
    categories = {f.position: f for f in features if f.kind == "indicator"}
    codes = {at: _codes(_column(table, at), feature) for at, feature in categories.items()}
    sources = [
        codes[feature.position]
        if feature.kind == "indicator"
        else _column_of_floats(table, feature)
        if feature.kind == "number"
        else np.broadcast_to(feature.fill, len(table))
        for feature in features
    ]

    def finish(feature: Feature, source: NDArray[Any]) -> Floats:
        if feature.level is not None:
            return np.asarray(source == feature.levels.index(feature.level), np.float64)
        values = np.ascontiguousarray(source)
        if np.isfinite(values).all():
            return values
        if np.isinf(values).any():
            as_numbers(_column(table, feature.position), feature.label)  # names the row
        return np.where(np.isnan(values), feature.fill, values)

    for start in range(0, len(table), _BLOCK_ROWS):
        rows = slice(start, min(start + _BLOCK_ROWS, len(table)))
        yield rows, [finish(f, source[rows]) for f, source in zip(features, sources, strict=True)]


def as_numbers(column: pd.Series, label: str) -> Floats:
    """A column's finite numbers, with NaN where one is missing."""
    values = _floats(column, label)
    if (infinite := np.isinf(values)).any():
        raise _not_a_number(column, label, infinite)
    return values


def _column_of_floats(table: Table, feature: Feature) -> Floats:
    if isinstance(table, np.ndarray) and table.dtype == np.float64:
        return table[:, feature.position]
    return _floats(_column(table, feature.position), feature.label)


def _floats(column: pd.Series, label: str) -> Floats:
    if column.dtype == object:
        column = column.infer_objects()
    if column.dtype.kind in "biuf":
        return column.to_numpy(dtype=np.float64)
    codes, texts = _distinct(column)
    found = cells.numbers(_TRUTH.get(text, text) for text in texts)
    if None in found:
        raise _not_a_number(column, label, codes == found.index(None))
    return np.array([*found, np.nan])[codes]


def _not_a_number(column: pd.Series, label: str, wrong: NDArray[np.bool]) -> DataError:
    at = int(np.argmax(wrong))
    may_be_names = at == 0 and isinstance(column.name, int | np.integer)
    return DataError(
        f"{label} holds numbers, but row {column.index[at]} has {str(column.iloc[at])[:40]!r}; "
        f"{'if that row has the names, use --header; else ' * may_be_names}"
        "correct it, or use --missing (to treat it as missing), --category or --drop "
        "(in Python, convert the column to numbers or to the dtype category)"
    )


def _column(table: Table, position: int) -> pd.Series:
    if isinstance(table, pd.DataFrame):
        return table.iloc[:, position]
    return pd.Series(table[:, position], copy=False)


def _distinct(column: pd.Series) -> tuple[NDArray[np.intp], list[str]]:
    """Each row's index into the distinct values as text, or -1 where there is none."""
    try:
        codes, distinct = pd.factorize(column)
    except TypeError as error:
        raise TypeError(f"each argument must be a string or a number: {error}") from None
    return codes, [cells.tidy(value) for value in distinct]


def _codes(column: pd.Series, feature: Feature) -> NDArray[np.intp]:
    codes, texts = _distinct(column)
    known = {cells.category_key(level): i for i, level in enumerate(feature.levels)}
    found = {text: known.get(cells.category_key(text), -1) for text in texts}
    if column.dtype.kind in "iuf":
        # Among new rows with only `01` or `4wd`, nothing showed that these are not numbers.
        values = [(cells.amount(level, ".") or [None])[0] for level in feature.levels]
        for text in found:
            if found[text] < 0 and values.count(float(text)) == 1:
                found[text] = values.index(float(text))
    if unseen := [repr(text) for text in found if found[text] < 0 and text not in cells.MISSING]:
        text = f"{feature.label}: not in the training rows, so taken as missing: {listed(unseen)}"
        warnings.warn(text, Notice, stacklevel=1)
    return np.array([*(found[text] for text in texts), -1])[codes]


def _describe_part(
    table: Table, whole: Table | None, position: int, header: str | None
) -> list[Feature]:
    column = _column(table, position)
    if whole is not None and column.dtype.kind not in "biuf":
        features = _describe(_column(whole, position), position, header)
        # A median is the training rows' alone.
        if features[0].kind != "number":
            return features
    return _describe(column, position, header)


def _describe(column: pd.Series, position: int, header: str | None) -> list[Feature]:
    stem = _identifier(header or "") or f"x{position}"
    plain = Feature(stem, position, header, "empty")
    if column.dtype.kind in "mM" or isinstance(column.dtype, pd.PeriodDtype):
        return [dataclasses.replace(plain, kind="date")]
    if column.dtype.kind not in "biuf":
        codes, texts = _distinct(column)
        spellings = sorted(set(texts) - cells.MISSING)
        levels = tuple({cells.category_key(text): text for text in spellings}.values())
        judged = [text for text in texts[:_JUDGED_CELLS] if text not in cells.MISSING]
        declared = isinstance(column.dtype, pd.CategoricalDtype)
        if not declared and sum(map(cells.is_date, judged)) > len(judged) / 2:
            return [dataclasses.replace(plain, kind="date")]
        if declared or not _mostly_numbers(judged):
            has_gaps = bool((codes < 0).any()) or not cells.MISSING.isdisjoint(texts)
            most = MAX_CATEGORIES if declared else min(_USUAL_CATEGORIES, max(3, len(column) // 2))
            if len(levels) <= most:
                return _indicators(plain, levels, has_gaps)
            if declared:
                raise DataError(
                    f"{plain.label} has {len(levels):,} categories, over the limit of {most:,}; "
                    "merge some, or leave it out with --drop"
                )
            # Numbers in mixed units are no free text, and fail below with their row.
            if sum(map(cells.is_number, judged)) < len(judged):
                return [dataclasses.replace(plain, kind="text")]
    values = as_numbers(column, plain.label)
    known = values[~np.isnan(values)]
    if not known.size:
        return [plain]
    kind: Kind = "constant" if known.min() == known.max() else "number"
    return [dataclasses.replace(plain, kind=kind, fill=float(np.median(known)))]


def _mostly_numbers(texts: list[str]) -> bool:
    found = cells.numbers(_TRUTH.get(text, text) for text in texts)
    with_commas = cells.numbers(texts, ",")
    return min(found.count(None), with_commas.count(None)) < max(1, len(texts) / 2)


def _indicators(plain: Feature, levels: tuple[str, ...], gaps: bool) -> list[Feature]:
    if not levels or len(levels) + gaps == 1:
        return [dataclasses.replace(plain, kind="constant" if levels else "empty")]
    # Of just two categories, one says all that the other does.
    wanted = levels[1:] if len(levels) == 2 and not gaps else levels
    return [
        dataclasses.replace(
            plain,
            name=_identifier(f"{plain.name}_{level.removesuffix('.0')}"),
            kind="indicator",
            level=level,
            levels=levels,
        )
        for level in wanted
    ]


def _is_letter(char: str) -> bool:
    return f"a{char}".isidentifier() and char.isprintable() and char != "_"


def _identifier(text: str) -> str:
    text = unicodedata.normalize("NFKC", text)
    if text.isidentifier() and not text.startswith("__"):
        return text
    spaced = "".join(char if _is_letter(char) else " " for char in text)
    name = "_".join(spaced.split())
    return unicodedata.normalize("NFKC", name if not name or name.isidentifier() else f"_{name}")


def _with_unique_names(features: list[Feature], reserved: Collection[str]) -> tuple[Feature, ...]:
    """A header that is already an identifier has the first claim to it."""
    taken = {*reserved, *keyword.kwlist}
    named = list(features)
    for i in sorted(range(len(named)), key=lambda i: named[i].name != named[i].header):
        name, copy = named[i].name, 1
        while name in taken:
            name = f"{named[i].name}_{copy if copy > 1 else ''}"
            copy += 1
        taken.add(name)
        named[i] = dataclasses.replace(named[i], name=name)
    return tuple(named)
