"""How a table spells its numbers: which decimal mark, which units, and what is missing."""

import io
import itertools
import logging
import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from grammarkit.data import cells
from grammarkit.data.layout import Layout, Row, split_rows
from grammarkit.errors import DataError

_JUDGED_CELLS = 2000
_JUDGED_LINES = 60
_log = logging.getLogger("grammarkit")


def decimal_marks_of(content: bytes, layout: Layout) -> set[str]:
    """The marks that the first rows with any prove. Each column may still prove its own."""
    rows: Sequence[Row] = layout.body
    marks = _proved(rows)
    if marks or layout.separator == ",":
        return marks
    stream = io.BytesIO(content)
    head = sum(map(len, itertools.islice(stream, rows[-1].number)))
    if later := re.compile(rb"[.,](?<=\d.)\d").search(content, head):
        stream.seek(start := content.rfind(b"\n", 0, later.start()) + 1)
        lines = [line.decode() for line in itertools.islice(stream, _JUDGED_LINES)]
        above, more = content.count(b"\n", 0, start), split_rows(lines, layout.separator)
        if marks := _proved(more):
            return marks
        rows = [*rows, *(Row(above + row.number, row.text, row.cells) for row in more)]
    for position in range(layout.width):
        column = [(r.cells[position], r.number) for r in rows if position < len(r.cells)]
        pointed = next(((c, row) for c, row in column if "." in c and cells.is_number(c)), None)
        # Points between thousands are usual with semicolons, and show as 1.250 among 980.
        if pointed and (layout.separator == ";" or any(c.isdecimal() for c, _ in column)):
            raise _ambiguous(pointed[0], f"row {pointed[1]}")
    return set()


def _proved(rows: Sequence[Row]) -> set[str]:
    marked = (cell for row in rows for cell in row.cells if "." in cell or "," in cell)
    return cells.decimal_marks(itertools.islice(marked, _JUDGED_CELLS))


def with_numbers(
    frame: pd.DataFrame, decimal: str | None, marks: set[str], missing: Collection[str]
) -> pd.DataFrame:
    """Turn text that spells numbers into numbers, and markers into missing values."""
    frame = frame.copy(deep=False)
    for label in frame.select_dtypes(exclude=["number", "bool"]):
        frame[label] = _converted(frame[label], decimal, marks, missing)
    if codes := [code for code in cells.numbers(missing) if code is not None]:
        frame = frame.mask(frame.isin(codes))
    return frame


def _converted(
    column: pd.Series, decimal: str | None, marks: set[str], missing: Collection[str]
) -> pd.Series:
    codes, distinct = pd.factorize(column)
    texts = ["" if (text := cells.tidy(cell)) in missing else text for cell in distinct]
    judged = [text for text in texts[:_JUDGED_CELLS] if text not in cells.MISSING]
    if 2 * sum(map(cells.is_number, judged)) >= len(judged):
        proved = {decimal} if decimal else cells.decimal_marks(judged) or marks
        mark = "," if proved == {","} else "."
        doubtful = next((i for i, t in enumerate(texts) if "," in t and cells.is_number(t)), None)
        if len(proved) != 1 and doubtful is not None:
            place = f"row {column.index[codes == doubtful][0]}, column {column.name!r},"
            raise _ambiguous(texts[doubtful], place, both=bool(proved))
        values = cells.numbers(texts, mark)
        if None not in values:
            if judged and cells.unit_of(judged[0]):
                value = values[texts.index(judged[0])]
                _log.info("in column %r, %r is read as %.15g", column.name, judged[0], value)
            return pd.Series(np.array([*values, np.nan])[codes], column.index)
        if mark == ",":
            # Whoever takes the column for numbers later no longer knows the file's mark.
            pairs = zip(texts, values, strict=True)
            texts = [text if value is None else repr(value) for text, value in pairs]
    words = [None if text in cells.MISSING else text for text in texts]
    return pd.Series(np.array([*words, None], dtype=object)[codes], column.index, dtype="str")


def _ambiguous(cell: str, place: str, *, both: bool = False) -> DataError:
    cause = (
        "has a comma, and other numbers have a decimal point"
        if both
        else "can be read with decimals or with thousands"
    )
    return DataError(
        f"{cell!r} in {place} {cause}; name the decimal mark with --decimal . or --decimal ,"
    )
