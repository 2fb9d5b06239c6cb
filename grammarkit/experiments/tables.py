"""Tables as text, CSV and LaTeX. Whatever a cell holds stays text in each of them."""

import itertools
import math
from collections.abc import Container, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal, NamedTuple, Self

import pandas as pd

type Mark = Literal["", "better", "worse", "published", "code"]

_SIGNS = frozendict(better="+", worse="-")
_FORMULA_STARTS = ("=", "+", "-", "@")
_LATEX_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    # After the `\\` that ends a row, a bracket or a star would be read as its argument.
    | {char: f"{{{char}}}" for char in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


class Cell(NamedTuple):
    """A value as it is shown; `spread` follows it in parentheses."""

    text: str
    spread: str = ""
    mark: Mark = ""

    def __str__(self) -> str:
        spread = f"({self.spread})" if self.spread else ""
        return " ".join(filter(None, [self.text, spread, _SIGNS.get(self.mark)]))


def printable(text: str) -> str:
    """Text on one line, with control characters spelled out: XML and terminals cannot hold them."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def show(value: object, digits: int = 4) -> str:
    """A value as a reader wants it: numbers to a few significant digits, and nothing for NaN."""
    if isinstance(value, Integral) or not isinstance(value, Real):
        return "" if value is None else printable(str(value))
    number = float(value)
    if math.isnan(number):
        return ""
    return f"{number:.0f}" if 10**digits <= abs(number) < 1e7 else f"{number:.{digits}g}"


@dataclass(frozen=True)
class Table:
    """What a reader sees, and the `data` behind it at full precision, which the CSV file holds.

    `groups` has a heading above each column; neighbours with the same one share it. The first
    `labels` columns name the row.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    data: pd.DataFrame
    groups: Sequence[str] = ()
    labels: int = 1

    @classmethod
    def of(
        cls,
        data: pd.DataFrame,
        *,
        labels: int = 1,
        code: Container[str] = (),
        published: Container[str] = (),
    ) -> Self:
        """A frame as it is. The `code` columns hold formulas, and the `published` a paper's."""
        marks: list[Mark] = [
            "code" if name in code else "published" if name in published else "" for name in data
        ]
        rows = [
            [Cell(show(value), mark=mark) for value, mark in zip(row, marks, strict=True)]
            for row in data.itertuples(index=False)
        ]
        return cls([show(name) for name in data.columns], rows, data, labels=labels)

    @property
    def spans(self) -> list[tuple[str, int]]:
        return [(name, len(list(run))) for name, run in itertools.groupby(self.groups)]

    def csv(self) -> str:
        return spreadsheet_csv(self.data)

    def latex(self) -> str:
        """A `tabular` for the booktabs package."""
        alignment = "l" * self.labels + "r" * (len(self.header) - self.labels)
        spans = [rf"\multicolumn{{{n}}}{{c}}{{{_latex(name)}}}" for name, n in self.spans]
        heads = filter(None, [spans, [_latex(name) for name in self.header]])
        lines = [
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            *(" & ".join(head) + r" \\" for head in heads),
            r"\midrule",
            *(" & ".join(map(_latex_cell, row)) + r" \\" for row in self.rows),
            r"\bottomrule",
            r"\end{tabular}",
        ]
        return "\n".join(lines) + "\n"

    def __str__(self) -> str:
        """Aligned columns for a terminal."""
        lines = [[*map(printable, self.header)], *([*map(str, row)] for row in self.rows)]
        if self.groups:
            lines.insert(0, [*[printable(name), *[""] * (n - 1)] for name, n in self.spans])
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        padded = (map(str.ljust, line, widths, strict=True) for line in lines)
        return "\n".join("  ".join(line).rstrip() for line in padded)


def spreadsheet_csv(data: pd.DataFrame) -> str:
    """CSV in which no text can be taken for a formula: such text gains a leading apostrophe."""
    columns = [_inert(name) for name in data.columns]
    rows = [[*map(_inert, row)] for row in data.itertuples(index=False)]
    return pd.DataFrame(rows, columns=columns).to_csv(index=False, lineterminator="\r\n")


def _inert(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value


def _latex(text: str) -> str:
    return printable(text).translate(_LATEX_ESCAPES)


def _latex_cell(cell: Cell) -> str:
    text = _latex(str(cell._replace(mark="")))
    match cell.mark:
        case "better" | "worse":
            return rf"\textbf{{{text}}}$^{_SIGNS[cell.mark]}$"
        case "published":
            return rf"\textit{{{text}}}"
        case "code":
            return rf"\texttt{{{text}}}"
    return text
