"""Rows inside a table that are not data: repeated headers, footnotes, statistics and totals."""

import re
import warnings
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from grammarkit.data.cells import MISSING, is_number, tidy
from grammarkit.data.encoding import named_rows
from grammarkit.errors import Notice

_TOTAL = r"(?i)\b(?:(?:sub)?tota(?:l[es]?|ux|al)|sum(?:me?|a)?|somme|(?:ins)?gesamt\w*)\b"
_MEAN = r"(?i)\b(?:mean|average|avg|mittelwert|moyenne|promedio)\b"
_STATISTICS = frozendict(
    {
        r"sum(?:me?|a)?|somme|totale?|gesamt": "sum",
        r"mean|average|avg|mittelwert|moyenne|promedio|media": "mean",
        r"m[eé]dian[ae]?": "median",
        r"min(?:imum)?|m[ií]nimo|lowest": "min",
        r"max(?:imum)?|m[aá]ximo|highest": "max",
        r"sd|std?[. ]*(?:dev\w*)?|standard ?(?:dev|abw)\w*|[eé]cart.type": "std",
        r"var(?:ian(?:ce|za?))?": "var",
        r"n|count|anzahl": "count",
    }
)
_LABEL_COLUMNS = 3
_MOST_STATISTICS = 12
_MOST_FOOTNOTES = 50
_MOST_TOTALS = 2000


def leave_out(frame: pd.DataFrame, rows: list[Hashable], what: str) -> pd.DataFrame:
    if not rows:
        return frame
    warnings.warn(f"left out ({what}): {named_rows(rows)}", Notice, stacklevel=2)
    return frame.drop(rows)


def repeated_headers(frame: pd.DataFrame, names: tuple[str, ...]) -> list[Hashable]:
    """What joining two files leaves in the middle."""
    same = np.full(len(frame), any(names))
    for position, name in enumerate(names):
        if name and same.any():
            same &= frame.iloc[:, position].isin([name]).to_numpy()
    return list(frame.index[same])


def footnotes(frame: pd.DataFrame) -> list[Hashable]:
    """The last rows, if each has just one cell, at the left, with text that no other row has."""
    filled = frame.tail(_MOST_FOOTNOTES).notna()
    found: list[Hashable] = []
    if filled.sum(axis="columns").max() < 2:
        return found
    column = frame[filled.any().idxmax()]
    for row in filled.index[::-1]:
        text = tidy(column[row])
        if filled.loc[row].sum() != 1 or text in MISSING or is_number(text):
            break
        if (column == column[row]).sum() > 1:
            break
        found.insert(0, row)
    return found


def statistics(frame: pd.DataFrame) -> list[Hashable]:
    """A block of Mean, Min, Max... at the end, if at least half are true of the rows above it."""
    numbers, last = frame.select_dtypes("number"), frame.tail(_MOST_STATISTICS)
    labels = last.iloc[:, :_LABEL_COLUMNS].select_dtypes(exclude=["number", "bool"]).astype(str)
    block: dict[Any, str] = {}
    for row, texts in labels[::-1].iterrows():
        named = (
            statistic
            for words, statistic in _STATISTICS.items()
            if any(re.fullmatch(rf"(?i)(?:{words})[.:]*", str(text)) for text in texts)
        )
        if not (statistic := next(named, None)) or statistic in block.values():
            break
        block[row] = statistic
    if not block or len(frame) - len(block) < 3:
        return []
    above = frame.drop(list(block))
    # A grade such as Average, which other rows have too, is no label.
    if above[labels.columns[0]].isin(labels.iloc[-len(block) :, 0].dropna()).any():
        return []
    data = numbers.loc[above.index]
    true = [_mostly(data.agg(each), numbers.loc[row], 1e-2, 0.6) for row, each in block.items()]
    return list(block)[::-1] if 2 * sum(true) >= len(block) else []


def totals(frame: pd.DataFrame) -> list[Hashable]:
    """Rows that sum up others. A label is not enough: Total is a brand, and Average a grade."""
    numbers = frame.select_dtypes("number")
    if len(frame) < 4 or numbers.empty:
        return []
    sums, means = _labelled(frame, _TOTAL), _labelled(frame, _MEAN)
    if not (sums.any() or means.any()):
        # Without a label, it takes a gap or a word, and every number, to make the last row one.
        last = numbers.iloc[-1].dropna()
        if not last.any() or len(last) == frame.shape[1]:
            return []
        above = numbers[last.index].iloc[:-1]
        proved = _agree(above.sum(), last, 1e-6) & (above.fillna(0).ne(0).sum() > 2)
        return [frame.index[-1]] if proved.all() else []
    data = numbers[~(sums | means)]
    found = []
    if means.sum() == 1 and _mostly(data.mean(), numbers[means].iloc[0], 1e-2):
        found += list(frame.index[means])
    if 0 < sums.sum() <= _MOST_TOTALS and len(data) > 2:
        groups = data.groupby(np.cumsum(sums)[~(sums | means)]).sum()
        groups, whole = groups.reindex(range(sums.sum() + 1)), data.sum()
        # A total stands below its group or above it, or is for the whole table.
        if all(
            any(_mostly(each, row, 1e-3) for each in (groups.iloc[i], groups.iloc[i + 1], whole))
            for i, (_, row) in enumerate(numbers[sums].iterrows())
        ):
            found += list(frame.index[sums])
    return list(frame.index[frame.index.isin(found)])


def _labelled(frame: pd.DataFrame, words: str) -> np.ndarray:
    found = np.zeros(len(frame), bool)
    for label in frame.iloc[:, :_LABEL_COLUMNS].select_dtypes(exclude=["number", "bool"]):
        codes, distinct = pd.factorize(frame[label])
        found |= np.append(distinct.str.contains(words), False)[codes]
    return found


def _agree(expected: pd.Series, row: pd.Series, tolerance: float) -> np.ndarray:
    return np.isclose(expected[row.index], row, rtol=tolerance, atol=0)


def _mostly(expected: pd.Series, row: pd.Series, tolerance: float, share: float = 1 / 3) -> bool:
    """A row of totals may have the mean of a price beside the sum of a quantity."""
    row = row[row.fillna(0) != 0]
    return not row.empty and bool(_agree(expected, row, tolerance).mean() >= share)
