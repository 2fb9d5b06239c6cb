"""Reading a table as people save it."""

import csv
import functools
import io
import itertools
import re
import warnings
from collections.abc import Callable, Collection, Hashable
from typing import Any

import numpy as np
import pandas as pd

from grammarkit.data import cells, workbook
from grammarkit.data.layout import BLANKS, Layout, find_layout, find_separator, split_rows
from grammarkit.errors import DataError, Notice, SettingsError
from grammarkit.files import PathLike, decode_text, read_bytes

MAX_BYTES = 2**30
_HEAD_LINES = 60
_JUDGED_CELLS = 2000


def read_table(
    path: PathLike,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    missing: Collection[str] = (),
    as_text: bool = False,
) -> pd.DataFrame:
    """Read delimited text, aligned text or a workbook. What is not given is found from the file.

    The index holds each row's number as a spreadsheet would show it. Columns are labelled by the
    header, or 0, 1, ... if there is none. `missing` adds spellings of a missing value. With
    `as_text` every cell stays as written, and an empty one is "".
    """
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n'):
        raise SettingsError(f"the separator must be one plain character, got {separator!r}")
    if decimal not in (None, ".", ","):
        raise SettingsError(f"the decimal mark must be '.' or ',', got {decimal!r}")
    content = read_bytes(path, limit=MAX_BYTES)
    try:
        if content.startswith(workbook.SIGNATURES):
            content, separator = workbook.sheet_text(content, sheet).encode(), ","
        else:
            content = decode_text(content, path).encode()
        return _parse(content, separator, decimal, header, missing, as_text)
    except (DataError, csv.Error) as error:
        raise DataError(f"{path}: {error}") from None


def _parse(
    content: bytes,
    separator: str | None,
    decimal: str | None,
    header: bool | None,
    missing: Collection[str],
    as_text: bool,
) -> pd.DataFrame:
    if b"\0" in content:
        raise DataError("not a text file or a workbook; save it as CSV or xlsx")
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    lines = [line.decode() for line in itertools.islice(io.BytesIO(content), _HEAD_LINES)]
    if not any(map(str.strip, lines)):
        raise DataError("there is no table in it")
    separator = separator or find_separator(lines)
    layout = find_layout(split_rows(lines, separator), separator, header)
    if not layout.body:
        raise DataError("there are no rows below the header")
    if as_text:
        return _named(_read_body(content, separator, layout, ".", None), layout).fillna("")
    if layout.has_units:
        _notice(f"row {layout.body[0].number} has no numbers, and is taken as part of the header")
        layout = Layout(layout.names, layout.body[1:])

    head = [*row.cells for row in layout.body][:_JUDGED_CELLS]
    marks = {decimal} if decimal else cells.decimal_marks(head)
    if separator == ";" and not marks:
        # Where semicolons are usual, so are points between thousands.
        for row in layout.body:
            if doubtful := [cell for cell in row.cells if "." in cell and cells.is_number(cell)]:
                raise _ambiguous(doubtful[0], f"row {row.number}")
    content = re.sub(rb'\n(?:#+ |```)[^"\n]*(?![^\n])', b"\n", content)
    frame = _named(
        _read_body(content, separator, layout, "," if marks == {","} else ".", missing), layout
    )
    frame = _converted(frame, decimal, marks, missing)
    if codes := [code for code in cells.numbers(missing) if code is not None]:
        frame = frame.mask(frame.isin(codes))
    if _ends_in_totals(frame):
        _notice(f"row {frame.index[-1]} sums up the rows above, and is left out")
        frame = _converted(frame.iloc[:-1], decimal, marks, missing)
    return frame


def _notice(text: str) -> None:
    warnings.warn(text, Notice, stacklevel=4)


def _read_body(
    content: bytes, separator: str, layout: Layout, decimal: str, missing: Collection[str] | None
) -> pd.DataFrame:
    """The rows that hold anything. With `missing` None, all cells are text."""
    start, aligned = layout.body[0].number, separator == BLANKS
    width = max(len(layout.names or ()), *(len(row.cells) for row in layout.body))
    read: Callable[..., Any] = functools.partial(
        pd.read_csv,
        sep=r"\s+" if aligned else separator,
        names=range(width),
        index_col=False,
        skipinitialspace=True,
        skip_blank_lines=False,
        keep_default_na=False,
        low_memory=False,
    )
    # In aligned text a gap must stay distinct from a marker, to show a row that is short.
    markers = [] if aligned or missing is None else [*cells.MISSING, *missing]
    try:
        frame: pd.DataFrame = read(
            io.BytesIO(content),
            skiprows=start - 1,
            na_values=["", *markers],
            dtype=str if missing is None else None,
            decimal="." if decimal == separator else decimal,
        )
    except pd.errors.ParserError as error:
        if place := re.search(r"line (\d+), saw (\d+)", str(error)):
            raise _ragged(int(place[1]), int(place[2]), width) from None
        if place := re.search(r"inside string starting at row (\d+)", str(error)):
            raise DataError(f"the quote in row {int(place[1]) + 1} is never closed") from None
        raise DataError(f"{str(error).strip()}; check --separator") from None
    frame.index = pd.RangeIndex(start, start + len(frame))
    counts = frame.notna().sum(axis="columns")
    if (
        aligned
        and (short := counts[(counts > 0) & (counts != (usual := counts.mode().max()))]).size
    ):
        raise _ragged(short.index[0], short.iloc[0], usual)
    blank = frame.index[counts == 0]
    if blank.size and markers:
        # A row of nothing but markers is still a row.
        wanted = set(blank)
        text = read(io.BytesIO(content), skiprows=lambda row: row + 1 not in wanted, na_values=[""])
        blank = blank.delete(np.flatnonzero(text.notna().any(axis="columns")))
    return frame.drop(blank) if blank.size else frame


def _ambiguous(cell: str, place: str) -> DataError:
    return DataError(
        f"{cell!r} in {place} can be read with decimals or with thousands; "
        "name the decimal mark with --decimal . or --decimal ,"
    )


def _ragged(row: Hashable, found: int, expected: int) -> DataError:
    return DataError(
        f"row {row} has {found} cells where {expected} are expected; put quotes round a cell that "
        "holds the separator, write NA for a missing value, or name the separator with --separator"
    )


def _named(frame: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """Label the columns, without the empty ones that only pad the table."""
    used = frame.notna().any().to_numpy()
    if layout.names is None:
        lengths = [len(row.cells) for row in layout.body]
        names: tuple[str, ...] = ("",) * max(set(lengths), key=lengths.count)
    else:
        names = layout.names
    if used[len(names) :].any():
        row = frame.iloc[:, len(names) :].notna().any(axis="columns").idxmax()
        raise _ragged(row, int(np.flatnonzero(frame.loc[[row]].notna())[-1]) + 1, len(names))
    kept = [i for i, name in enumerate(names) if name or used[i]]
    if not kept:
        raise DataError("there is no table in it")
    frame = frame.iloc[:, kept[0] : kept[-1] + 1]
    if layout.names is None:
        return frame.set_axis(range(frame.shape[1]), axis="columns")
    labels: dict[str, None] = {}
    for position, name in enumerate(names[kept[0] : kept[-1] + 1]):
        stem = name or f"column {position}"
        numbered = (f"{stem} ({copy})" for copy in itertools.count(2))
        labels[next(n for n in itertools.chain([stem], numbered) if n not in labels)] = None
    return frame.set_axis(list(labels), axis="columns")


def _converted(
    frame: pd.DataFrame, decimal: str | None, marks: set[str], missing: Collection[str]
) -> pd.DataFrame:
    """Turn text that spells numbers into numbers, and markers into missing values."""
    frame = frame.copy(deep=False)
    for label in frame.select_dtypes(exclude=["number", "bool"]):
        codes, distinct = pd.factorize(frame[label])
        texts = ["" if (text := cells.tidy(cell)) in missing else text for cell in distinct]
        judged = texts[:_JUDGED_CELLS]
        values: list[float | None] = [None]
        if any(map(cells.is_number, judged)) or cells.MISSING.issuperset(texts):
            proved = {decimal} if decimal else cells.decimal_marks(judged) or marks
            values = cells.numbers(texts, "," if proved == {","} else ".")
            doubtful = next((i for i, text in enumerate(texts) if "," in text), None)
            if len(proved) != 1 and doubtful is not None and None not in values:
                row = frame.index[codes == doubtful][0]
                raise _ambiguous(texts[doubtful], f"row {row}, column {label!r},")
        if None in values:
            words = [None if text in cells.MISSING else text for text in texts]
            column = pd.array(np.array([*words, None], dtype=object)[codes], dtype="str")
            frame[label] = column
        else:
            frame[label] = np.array([*values, np.nan])[codes]
    return frame


def _ends_in_totals(frame: pd.DataFrame) -> bool:
    """Whether the last row has a label or a gap, and its numbers are sums, or named means."""
    numeric = frame.select_dtypes("number")
    last = numeric.iloc[-1].dropna()
    if len(frame) < 4 or len(last) == frame.shape[1] or not last.any():
        return False
    above = numeric[last.index].iloc[:-1]
    says_mean = any(str(cell).lower().startswith(("mean", "average")) for cell in frame.iloc[-1])
    expected, tolerance = (above.mean(), 1e-2) if says_mean else (above.sum(), 1e-3)
    summed = np.isclose(expected, last, rtol=tolerance, atol=0) & ((above.fillna(0) != 0).sum() > 2)
    return bool(summed.mean() >= 0.5)
