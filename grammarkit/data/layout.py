"""Where the table is in the first lines of a file: its separator, its header, its first row."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

lazy import clevercsv

from grammarkit.data.cells import MISSING, is_number, numbers, tidy, unit_of
from grammarkit.errors import DataError

BLANKS = " "
"""The separator of aligned text: any run of spaces and tabs."""

_SEPARATORS = (",", ";", "\t", "|", BLANKS)
_SNIFFED_CHARACTERS = 20_000
_ALIGNED_NUMBERS = re.compile(r"\d\.? {2,}[-+.]?\d")
_DECIMAL_COMMAS = re.compile(r"\d,\d+[; \t]+-?\d+,\d")
"""As in `1,5 2,5`, where a sniffer sees three cells."""
_COMMENT = re.compile(r"#+(?:\s(?!of )|$)")
# Enough of a table, however large, to tell a header from a row.
_JUDGED_ROWS, _JUDGED_COLUMNS = 30, 25


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    """Counted from 1, as a spreadsheet would show it."""
    text: str
    cells: tuple[str, ...]

    @property
    def is_comment(self) -> bool:
        return bool(_COMMENT.match(self.text))


@dataclass(frozen=True, slots=True)
class Layout:
    separator: str
    names: tuple[str, ...] | None
    body: tuple[Row, ...]
    """The first rows of data."""
    skipped: tuple[Row, ...]
    """Titles and whatever else stands above the header."""
    top: int
    """How many rows there are down to the header, or above the data if there is none."""
    has_units: bool = False
    """Whether the first row of `body` has only words where the others have numbers."""

    @property
    def width(self) -> int:
        return _usual_width(self.body) if self.names is None else len(self.names)


def find_separator(lines: list[str]) -> str:
    lines = [line for line in lines if line.strip() and not _COMMENT.match(line)]
    # Titles are at the top, so the last lines tell most.
    lines = lines[-2 * _JUDGED_ROWS :]
    while len(lines) > 3 and sum(map(len, lines)) > _SNIFFED_CHARACTERS:
        del lines[0]
    are_decimal = sum(bool(_DECIMAL_COMMAS.search(line)) for line in lines) > len(lines) / 2
    candidates = [each for each in _SEPARATORS if each != "," or not are_decimal]
    dialect = clevercsv.Sniffer().sniff("".join(lines), delimiters=candidates)
    if dialect is None:
        raise DataError("cannot tell what separates the columns; name it with --separator")
    # Aligned text often has a tab among its blanks.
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
    return [row for row in rows if any(row.cells)]


def find_layout(rows: list[Row], separator: str, header: bool | None) -> Layout:
    """Tell titles, the header and the data apart by what they hold in the numeric columns."""
    plain = [row for row in rows if not row.is_comment]
    if not plain:
        raise DataError("there is no table in it")
    typical = _Typical.of(plain[len(plain) // 2 :][-_JUDGED_ROWS:])
    data = (row for row in plain if typical.is_wide(row) and not typical.is_labels(row))
    # `Rows,4` above a header is not where the data begins.
    first = min(itertools.islice(data, _JUDGED_ROWS), key=typical.has_words, default=plain[-1])
    above = [row for row in rows if row.number < first.number]
    headers = [
        row
        for row in above
        if header is not False and typical.is_wide(row) and typical.is_labels(row)
        if not row.is_comment or len(_names(row, separator, typical.width)) == typical.width
    ]
    if not headers and (header or (header is None and typical.is_header_anyway(first))):
        headers = [first]
    if not headers:
        if header is None and above and not above[-1].is_comment:
            _refuse_a_short_header(above[-1], first, typical)
        sparse = (r for r in above if len(r.cells) == typical.width and typical.figures(r))
        start = next(sparse, first).number
        body = tuple(row for row in plain if row.number >= start)
        skipped = tuple(row for row in above if row.number < start)
        return Layout(separator, None, body, skipped, start - 1)

    def likeness(row: Row) -> tuple[bool, bool, int, int]:
        names = _names(row, separator, typical.width)
        blanks_above = row.number - rows.index(row)
        fits = len(names) == typical.width
        return fits, not row.is_comment, blanks_above, len(set(names) - {""})

    chosen = max(headers, key=likeness)
    body = tuple(row for row in plain if row.number > chosen.number)
    skipped = tuple(row for row in rows if row.number < chosen.number)
    has_units = len(body) > 2 and typical.has_words(body[0]) and not typical.figures(body[0])
    names = _names(chosen, separator, typical.width)
    return Layout(separator, names, body, skipped, chosen.number, has_units)


@dataclass(frozen=True, slots=True)
class _Typical:
    """What rows of data look like, in the first and last columns that have any values."""

    width: int
    filled: tuple[int, ...]
    units: dict[int, set[str | None]]
    """For each column of numbers, the units that they come with."""
    has_fractions: bool

    @classmethod
    def of(cls, rows: list[Row]) -> _Typical:
        width = _usual_width(rows)
        columns = {i: [c for row in rows if (c := _cell(row, i))] for i in range(width)}
        filled = [i for i in columns if columns[i]]
        filled = sorted({*filled[:_JUDGED_COLUMNS], *filled[-_JUDGED_COLUMNS:]})
        found = {i: [*map(unit_of, columns[i])] for i in filled}
        units = {i: set(u) - {None} for i, u in found.items() if u.count(None) < len(u) / 2}
        whole = all(cell.lstrip("-").isdecimal() for i in units for cell in columns[i])
        return cls(width, tuple(filled), units, not whole)

    def is_wide(self, row: Row) -> bool:
        count = sum(i < len(row.cells) and bool(row.cells[i]) for i in self.filled)
        return count > len(self.filled) / 2

    def figures(self, row: Row) -> list[str]:
        """The row's numbers. Above bare numbers, `10m` is a name."""
        cells = ((_cell(row, i), units) for i, units in self.units.items())
        return [cell for cell, units in cells if unit_of(cell) in units and not cell.isalpha()]

    def words(self, row: Row) -> int:
        return sum(bool(_cell(row, i)) for i in self.units) - len(self.figures(row))

    def has_words(self, row: Row) -> bool:
        return self.words(row) > 0

    def is_labels(self, row: Row) -> bool:
        words, figures = self.words(row), self.figures(row)
        return words > len(figures) or (words > 0 and _could_be_names(figures))

    def is_header_anyway(self, row: Row) -> bool:
        """Above words; or if it counts years, or 0, 1, 2... as pandas does above fractions."""
        cells = row.cells[not row.cells[0] :]
        start = int(cells[0]) if re.fullmatch(r"0|(?:19|20)\d\d", cells[0]) else -1
        counts = len(cells) > 2 and cells == tuple(str(start + i) for i in range(len(cells)))
        return not self.units or (counts and (start > 0 or (start == 0 and self.has_fractions)))


def _usual_width(rows: Sequence[Row]) -> int:
    return Counter(len(row.cells) for row in rows).most_common(1)[0][0]


def _cell(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) and row.cells[column] not in MISSING else ""


def _could_be_names(figures: list[str]) -> bool:
    """Years, positions and wavelengths can be."""
    values = [value for value in numbers(figures) if value is not None]
    steps = {b - a for a, b in itertools.pairwise(values)}
    is_a_scale = len(values) > 5 and (min(steps) > 0 or max(steps) < 0)
    are_years = all(re.fullmatch(r"(?:19|20)\d\d", figure) for figure in figures)
    return is_a_scale or are_years or (steps == {1} and values[0] in (0, 1))


def _refuse_a_short_header(title: Row, first: Row, typical: _Typical) -> None:
    """One name directly above two columns may be a title, or the split may be wrong."""
    adjacent = len(title.cells) == 1 and first.number == title.number + 1 and typical.width == 2
    if adjacent and re.fullmatch(r"-?\d+,\d+", first.text) and not is_number(title.text):
        raise DataError(
            f"{first.text!r} in row {first.number} may be one number or two; for one column "
            "with decimal commas use --separator ';', and for two use --no-header"
        )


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
    return names
