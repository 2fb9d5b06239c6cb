"""Where the table is in the first lines of a file: its separator, its header, its first row."""

import csv
import itertools
import re
from collections import Counter
from dataclasses import dataclass

lazy import clevercsv

from grammarkit.data.cells import MISSING, is_number, numbers, tidy
from grammarkit.errors import DataError

BLANKS = " "
"""The separator of aligned text: any run of spaces and tabs."""

_SEPARATORS = (",", ";", "\t", "|", BLANKS)
_SNIFFED_CHARACTERS = 20_000
_ALIGNED_NUMBERS = re.compile(r"\d\.? {2,}[-+.]?\d")
_COMMENT = re.compile(r"#+(?:\s(?!of )|$)")
# Enough columns to tell a header from a row, however wide the table.
_JUDGED_COLUMNS = 25


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    """Counted from 1, as a spreadsheet would show it."""
    text: str
    cells: tuple[str, ...]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def is_comment(self) -> bool:
        return bool(_COMMENT.match(self.text))


@dataclass(frozen=True, slots=True)
class Layout:
    names: tuple[str, ...] | None
    body: tuple[Row, ...]
    """The first rows of data."""
    has_units: bool = False
    """Whether the first of them has only words where the others have numbers."""


def find_separator(lines: list[str]) -> str:
    if lines and (hint := re.fullmatch(r'"?sep=(.)"?\s*', lines[0])):
        return hint[1]
    # Titles are at the top, so the last lines tell most.
    lines = [line for line in lines if line.strip() and not _COMMENT.match(line)]
    while len(lines) > 3 and sum(map(len, lines)) > _SNIFFED_CHARACTERS:
        del lines[0]
    dialect = clevercsv.Sniffer().sniff("".join(lines), delimiters=list(_SEPARATORS))
    if dialect is None:
        raise DataError("cannot tell what separates the columns; name it with --separator")
    if dialect.delimiter == BLANKS and not any(map(is_number, "".join(lines).split())):
        return ","  # one column of words
    aligned = sum(bool(_ALIGNED_NUMBERS.search(line)) for line in lines) > len(lines) / 2
    return BLANKS if dialect.delimiter == "\t" and aligned else dialect.delimiter or ","


def split_rows(lines: list[str], separator: str) -> list[Row]:
    """The rows that hold anything."""
    if separator == BLANKS:
        lines = [line.replace("\t", "  ").strip() for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, start = [], 0
    for number, cells in enumerate(reader, 1):
        rows.append(Row(number, lines[start].strip(), tuple(map(tidy, cells))))
        start = reader.line_num
    return [row for row in rows if row.filled and not row.text.startswith(("sep=", "```"))]


def find_layout(rows: list[Row], separator: str, header: bool | None) -> Layout:
    """Tell titles, the header and the data apart by what they hold in the numeric columns."""
    plain = [row for row in rows if not row.is_comment] or rows
    if not plain:
        raise DataError("there is no table in it")
    typical = plain[len(plain) // 2 :]
    width = Counter(len(row.cells) for row in typical).most_common(1)[0][0]
    columns = _columns(typical, width)
    numeric = [i for i, cells in columns.items() if sum(map(is_number, cells)) > len(cells) / 2]

    def is_wide(row: Row) -> bool:
        return sum(i < len(row.cells) and bool(row.cells[i]) for i in columns) > len(columns) / 2

    def holds_numbers(row: Row) -> bool:
        return any(map(is_number, _at(row, numeric)))

    def is_labels(row: Row) -> bool:
        cells = _at(row, numeric)
        figures = [cell for cell in cells if is_number(cell)]
        # Years, positions and wavelengths can be names.
        words = len(cells) - len(figures)
        names = all(map(str.isdecimal, figures)) or _is_a_scale(figures)
        return words > len(figures) or (words > 0 and names)

    first = next((row for row in plain if is_wide(row) and not is_labels(row)), plain[-1])
    above = [row for row in rows if row.number < first.number]
    headers = (
        [row for row in above if is_wide(row) and is_labels(row)] if header is not False else []
    )
    headers = [
        row for row in headers if not row.is_comment or len(_names(row, separator, width)) == width
    ]
    counts_up = _counts_up(first, [*columns[i] for i in numeric])
    if not headers and (header or (header is None and (counts_up or not numeric))):
        headers = [first]
    if not headers:
        if header is None and above and _may_be_one_column(above[-1], plain):
            raise DataError(
                f"{first.text!r} in row {first.number} may be one number or two; for one column "
                "with decimal commas use --separator ';', and for two use --no-header"
            )
        start = next(
            (row for row in above if len(row.cells) == width and holds_numbers(row)), first
        )
        return Layout(None, tuple(row for row in plain if row.number >= start.number))

    def likeness(row: Row) -> tuple[bool, bool, int, int]:
        names = _names(row, separator, width)
        blanks_above = row.number - rows.index(row)
        return len(names) == width, not row.is_comment, blanks_above, len(set(names) - {""})

    chosen = max(headers, key=likeness)
    below = [row for row in plain if row.number > chosen.number]
    has_units = len(below) > 2 and is_labels(below[0]) and not holds_numbers(below[0])
    return Layout(_names(chosen, separator, width), tuple(below), has_units)


def _may_be_one_column(title: Row, rows: list[Row]) -> bool:
    below = [row for row in rows if row.number > title.number]
    is_header = (
        len(title.cells) == 1 and not title.is_comment and below[0].number == title.number + 1
    )
    return is_header and all(re.fullmatch(r"-?\d+(,\d+)?", row.text) for row in below)


def _at(row: Row, columns: list[int]) -> list[str]:
    return [row.cells[i] for i in columns if i < len(row.cells) and row.cells[i] not in MISSING]


def _columns(rows: list[Row], width: int) -> dict[int, list[str]]:
    """The values of the first and last columns that have any."""
    columns = {i: [*_at(row, [i]) for row in rows] for i in range(width)}
    filled = [(i, cells) for i, cells in columns.items() if cells]
    return dict(filled[:_JUDGED_COLUMNS] + filled[-_JUDGED_COLUMNS:])


def _is_a_scale(figures: list[str]) -> bool:
    values = [value for value in numbers(figures) if value is not None]
    steps = {(a < b) - (a > b) for a, b in itertools.pairwise(values)}
    return len(values) > 5 and steps in ({1}, {-1})


def _counts_up(row: Row, values: list[str]) -> bool:
    """Whether a row is years, or the labels 0, 1, 2... that pandas writes above fractions."""
    cells = row.cells[not row.cells[0] :]
    start = int(cells[0]) if re.fullmatch(r"0|(?:19|20)\d\d", cells[0]) else None
    if start is None or len(cells) < 3 or cells != tuple(str(start + i) for i in range(len(cells))):
        return False
    return start > 0 or not all(value.lstrip("-").isdecimal() for value in values)


def _names(row: Row, separator: str, width: int) -> tuple[str, ...]:
    names = row.cells
    if row.is_comment and separator == BLANKS:
        names = names[1:]
    elif re.match(r"# ?(?!of )\w", names[0]):
        names = (names[0].lstrip("# "), *names[1:])
    if separator == BLANKS and len(names) > width:
        # Names with spaces in them can still be told apart by the wider gaps between them.
        spaced = tuple(map(tidy, re.split(r" {2,}", row.text.lstrip("# "))))
        names = spaced if len(spaced) == width else names
    if separator in (BLANKS, "\t") and len(names) == width - 1 and not row.is_comment:
        # R and pandas print no name above the row labels.
        names = ("", *names)
    return names
