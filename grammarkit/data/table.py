"""Reading a table as people save it."""

import csv
import functools
import io
import itertools
import logging
import re
import warnings
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from grammarkit.data import cells, margins, workbook
from grammarkit.data.encoding import named_rows
from grammarkit.data.layout import BLANKS, Layout, find_layout, find_separator, split_rows
from grammarkit.data.spelling import decimal_marks_of, with_numbers
from grammarkit.errors import DataError, Notice, SettingsError
from grammarkit.files import PathLike, blaming, decode_text, read_bytes

MAX_BYTES = 2**30
_HEAD_LINES, _FEWEST_HEAD_LINES, _HEAD_BYTES = 300, 20, 2**17
_COMMENT_LINE = re.compile(rb'\n#+ [^"\n]*(?![^\n])')
_log = logging.getLogger("grammarkit")


def read_table(
    path: PathLike,
    *,
    decimal: str | None = None,
    missing: Collection[str] = (),
    as_text: bool = False,
    **layout: Any,
) -> pd.DataFrame:
    """Read delimited text, aligned text or a workbook. What is not given is found from the file.

    The index holds each row's number as a spreadsheet would show it. Columns are labelled by the
    header, or 0, 1, ... if there is none. `missing` adds spellings of a missing value. With
    `as_text` every cell stays as written, and an empty one is "". `layout` is for `TableFile.open`.
    """
    file = TableFile.open(path, **layout)
    return file.texts() if as_text else file.values(decimal, missing)


@dataclass(frozen=True)
class TableFile:
    path: PathLike
    content: bytes
    """UTF-8, with one kind of line end."""
    layout: Layout

    @classmethod
    def open(
        cls,
        path: PathLike,
        *,
        separator: str | None = None,
        header: bool | None = None,
        sheet: str | None = None,
        skip: int = 0,
    ) -> Self:
        """Find the table in a file, below its first `skip` lines."""
        if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n'):
            raise SettingsError(f"the separator must be one plain character, got {separator!r}")
        content = read_bytes(path, limit=MAX_BYTES)
        with blaming(path):
            if content.startswith(workbook.SIGNATURES):
                content, separator = workbook.sheet_text(content, sheet).encode(), ","
            else:
                content = decode_text(content, path).encode()
            if b"\r" in content:
                content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            if skip:
                # Blank lines in their place keep the rows' numbers.
                *above, rest = content.split(b"\n", min(skip, len(content)))
                content = b"\n" * len(above) + rest if len(above) == skip else b""
            return cls(path, content, _layout(content, separator, header))

    def texts(self, rows: pd.Index | None = None) -> pd.DataFrame:
        """The cells as written: in all rows, or in those that `values` gave."""
        content = self.content if rows is None else _COMMENT_LINE.sub(b"\n", self.content)
        with blaming(self.path):
            frame = _read_body(content, self.layout, ".", None)
            if rows is not None:
                frame = frame.loc[rows]
            elif self.layout.separator == BLANKS:
                _check_rows(content, frame, self.layout)
            return _named(frame, self.layout).fillna("")

    def values(self, decimal: str | None = None, missing: Collection[str] = ()) -> pd.DataFrame:
        if decimal not in (None, ".", ","):
            raise SettingsError(f"the decimal mark must be '.' or ',', got {decimal!r}")
        layout = self.layout
        if titles := [row.number for row in layout.skipped if not row.is_comment]:
            _log.info("above the table, so skipped: %s", named_rows(titles))
        if layout.has_units:
            row = layout.body[0].number
            _notice(f"left out (no numbers): row {row}; if it has the names, use --skip {row - 1}")
            layout = replace(layout, body=layout.body[1:])
        with blaming(self.path):
            content = _without_comments(self.content, layout.top)
            marks = {decimal} if decimal else decimal_marks_of(content, layout)
            frame = _read_body(content, layout, "," if marks == {","} else ".", missing)
            frame = margins.leave_out(frame, margins.footnotes(frame), "text below the table")
            _check_rows(content, frame, layout)
            repeats = margins.repeated_headers(frame, layout.names or ())
            written = _named(margins.leave_out(frame, repeats, "the header again"), layout)
            if written.empty:
                raise DataError("there are no rows below the header")
            frame = with_numbers(written, decimal, marks, missing)
            summaries = margins.statistics(frame)
            summaries += margins.totals(frame.drop(summaries) if summaries else frame)
            if summaries:
                rows = list(frame.index[frame.index.isin(summaries)])
                written = margins.leave_out(written, rows, "totals or statistics of other rows")
                frame = with_numbers(written, decimal, marks, missing)
        return frame


def _notice(text: str) -> None:
    warnings.warn(text, Notice, stacklevel=4)


def _layout(content: bytes, separator: str | None, header: bool | None) -> Layout:
    if (at := content.find(b"\0")) >= 0:
        line = content.count(b"\n", 0, at) + 1
        raise DataError(f"not a text file or a workbook (NUL in line {line}); save it as CSV")
    blank = len(content) - len(content.lstrip(b"\n"))
    count = content.count(b"\n", blank, blank + _HEAD_BYTES) + 1
    count = blank + min(max(count, _FEWEST_HEAD_LINES), _HEAD_LINES)
    lines = [line.decode() for line in itertools.islice(io.BytesIO(content), count)]
    if not any(map(str.strip, lines)):
        raise DataError("there is no table in it")
    separator = separator or find_separator(lines)
    try:
        layout = find_layout(split_rows(lines, separator), separator, header)
    except csv.Error as error:
        raise DataError(f"{error}; check that each quote is closed") from None
    if not layout.body:
        comments = "; rows that start with # are comments" * lines[-1].startswith("#")
        raise DataError(f"there are no rows below the header{comments}")
    return layout


def _without_comments(content: bytes, top: int) -> bytes:
    """Comment lines become blank, so that rows keep their numbers. Those at the `top` are usual."""
    preamble = b"".join(itertools.islice(io.BytesIO(content), top))
    content, count = _COMMENT_LINE.subn(b"\n", content)
    if count := count - len(_COMMENT_LINE.findall(preamble)):
        _notice(f"left out (comments): {count:,} line{'s' * (count > 1)} starting with #")
    return content


def _read_body(
    content: bytes, layout: Layout, decimal: str, missing: Collection[str] | None
) -> pd.DataFrame:
    """The rows that hold anything. With `missing` None, all cells are text."""
    start, aligned = layout.body[0].number, layout.separator == BLANKS
    width = max(layout.width, *(len(row.cells) for row in layout.body))
    read: Callable[..., Any] = functools.partial(
        pd.read_csv,
        sep=r"\s+" if aligned else layout.separator,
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
            decimal="." if decimal == layout.separator else decimal,
        )
    except pd.errors.ParserError as error:
        if place := re.search(r"line (\d+), saw (\d+)", str(error)):
            raise _ragged(int(place[1]), int(place[2]), layout.width) from None
        if place := re.search(r"inside string starting at row (\d+)", str(error)):
            raise _unclosed(int(place[1]) + 1) from None
        raise DataError(f"{str(error).strip()}; check --separator") from None
    frame.index = pd.RangeIndex(start, start + len(frame))
    blank = frame.index[frame.isna().all(axis="columns")]
    if blank.size and markers:
        # A row of nothing but markers is still a row.
        wanted = set(blank)
        text = read(io.BytesIO(content), skiprows=lambda row: row + 1 not in wanted, na_values=[""])
        blank = blank.delete(np.flatnonzero(text.notna().any(axis="columns")))
    return frame.drop(blank) if blank.size else frame


def _check_rows(content: bytes, frame: pd.DataFrame, layout: Layout) -> None:
    """pandas pads a short row, and lets a stray quote swallow the rows below it, without a word."""
    if layout.separator == BLANKS:
        counts = frame.notna().sum(axis="columns")
        if (odd := counts[counts != layout.width]).size:
            raise _ragged(odd.index[0], int(odd.iloc[0]), layout.width)
        return
    # A header may end in a separator that the rows lack.
    needed = max((i + 1 for i, name in enumerate(layout.names or ()) if name), default=layout.width)
    suspects = set(frame.index[frame[needed - 1].isna()])
    has_line_breaks = b'"' in content and content.rstrip().count(b"\n") >= frame.index.max()
    if not (suspects or has_line_breaks):
        return
    lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8")
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True, strict=True)
    for row in range(1, frame.index.max() + 1):
        above = reader.line_num
        try:
            count = len(next(reader, ()))
        except csv.Error:
            if reader.line_num > above + 1:
                raise _unclosed(row) from None
        else:
            if count < needed and row in suspects:
                raise _ragged(row, count, needed)


def _unclosed(row: int) -> DataError:
    return DataError(f"the quote in row {row} is not closed in its cell; close it or remove it")


def _ragged(row: Hashable, found: int, expected: int) -> DataError:
    remedy = (
        "give each column a name, and put quotes round a cell that holds the separator"
        if found > expected
        else "write NA for each missing value"
    )
    return DataError(
        f"row {row} has {found} cell{'s' * (found != 1)} and the table has {expected} "
        f"column{'s' * (expected != 1)}; {remedy}, or check --separator and --skip"
    )


def _named(frame: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """Label the columns, without the empty ones that only pad the table."""
    used = frame.notna().any().to_numpy()
    names = layout.names or ("",) * layout.width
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
