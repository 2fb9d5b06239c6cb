"""What the text in a cell means: a number in one of its spellings, a date, or nothing."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

MISSING = frozenset(
    {"", "?", "-", "--", ".", "\N{EN DASH}", "\N{EM DASH}", "<NA>", "NaN", "-nan"}
    | {case(word) for word in ("na", "n/a", "n.a.", "nan", "null") for case in (str, str.upper)}
    | {"#N/A", "#NA", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}
)

_CURRENCY = r"(?:[A-Z]{0,2}\$|[£¥\u20a0-\u20bf])"
_AMOUNT = re.compile(
    rf"(?P<sign>[-+]?)(?P<before>{_CURRENCY}?) ?(?P<late_sign>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>[eE][-+]?\d+)?(?P<last_sign>-?)"
    rf" ?(?P<after>%|{_CURRENCY}|(?:°|[^\W\d_]){{1,4}}(?:/[^\W\d_]{{1,3}})?[23]?)?"
)
_DIGITS = frozendict(
    {
        point: re.compile(
            rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{2,3}})*[{group}' ]\d{{3}})"
            rf"(?:[{point}]\d*)?"
        )
        for point, group in (".,", ",.")
    }
)
_ACCOUNTED_LOSS = re.compile(rf"^({_CURRENCY}?) ?\((.*)\)$")
_ACCOUNTED_ZERO = re.compile(rf"^(?:({_CURRENCY}) *-|- +({_CURRENCY}))$")
_INFINITY = re.compile(r"[-+]?inf(?:inity)?", re.IGNORECASE)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}(?:[ T].*)?|(?:19|20)\d\d[-/][01]\d"
    r"|\d\d?:\d\d(?::[\d.]+)?(?: ?[ap]m)?"
    rf"|\d\d?[- ]{_MONTH}(?:[-, ]+\d+.*)?|{_MONTH}[- ]\d+(?:,? \d+.*)?",
    re.IGNORECASE,
)
_LONGEST_NUMBER = 400


def tidy(cell: object) -> str:
    """Text without the differences that nobody sees: blanks, and how accents are stored."""
    return " ".join(unicodedata.normalize("NFC", str(cell)).split())


def category_key(cell: object) -> str:
    """The same for `Leeds` and `LEEDS`, or 3 and 3.0. Codes such as `Aa` and `aa` stay apart."""
    text = " ".join(unicodedata.normalize("NFKC", str(cell)).split()).removesuffix(".0")
    folded = text.casefold().removesuffix(".")
    return folded if len(folded) > 2 or folded in ("no", "ja") else text


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell))


def amount(cell: str, decimal: str) -> tuple[float, str] | None:
    """The number in a cell and the unit beside it, as in `-$1,200.50` or `12,5 kg`.

    `5%` is 0.05, as it is in the workbook that shows it so.
    """
    if len(cell) > _LONGEST_NUMBER:
        return None
    text = unicodedata.normalize("NFKC", cell).strip().replace("\N{MINUS SIGN}", "-")
    if _INFINITY.fullmatch(text):
        return float(text), ""
    if text.endswith((")", "-")) or text.startswith("- "):
        text = _ACCOUNTED_LOSS.sub(r"-\1\2", _ACCOUNTED_ZERO.sub(r"0\1\2", text))
    parts = _AMOUNT.fullmatch(text)
    if not parts or not _DIGITS[decimal].fullmatch(parts["digits"]):
        return None
    digits = re.sub(rf"[^\d{decimal}]", "", parts["digits"]).replace(",", ".")
    exponent = int((parts["exponent"] or "e0")[1:]) - 2 * (parts["after"] == "%")
    value = float(f"{digits}e{exponent}")
    negative = "-" in (parts["sign"], parts["late_sign"], parts["last_sign"])
    return -value if negative else value, parts["before"] + (parts["after"] or "")


def unit_of(cell: str) -> str | None:
    """The unit of a number with either decimal mark: "" if it has none, and None for text."""
    found = amount(cell, ".") or amount(cell, ",")
    return found and found[1]


def is_number(cell: str) -> bool:
    return unit_of(cell) is not None


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that these cells prove: `1,5` proves a comma, and `1,500` nothing."""
    proofs = ([mark for mark in ".," if amount(cell, mark)] for cell in cells)
    return {marks[0] for marks in proofs if len(marks) == 1}


def numbers(cells: Iterable[str], decimal: str = ".") -> list[float | None]:
    """The value of each cell: NaN if it is missing, None if it is text.

    Only the commonest unit is taken off, since `1 m`, `1 km` and `1` do not compare.
    """
    found = [
        (math.nan, None) if cell.strip() in MISSING else amount(cell, decimal) or (None, None)
        for cell in cells
    ]
    units = Counter(unit for value, unit in found if unit is not None and value)
    usual = max(units, key=units.__getitem__, default=None)
    return [value if unit in (None, usual) or value == 0 else None for value, unit in found]
