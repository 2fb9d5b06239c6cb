"""Pieces of the readable reports of `check` and `diff`. The command line adds the colour."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from grammarkit.grammar.odds import Odds

type Style = Literal["bold", "dim", "red", "green", "yellow", "cyan"] | None
type Line = Sequence[tuple[str, Style]]

WIDTH = 88
_NUMBERED = re.compile(r"(\D*)(0|[1-9][0-9]{0,17})(\D*)")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def clipped(text: str, width: int) -> str:
    """Text on one line, with nothing that a terminal would act on."""
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text[: width + 1])
    return shown if len(shown) <= width else shown[: width - 3] + "..."


def percent(odds: Odds) -> str:
    chance = odds.chance
    if 0 < chance < 0.0005 or 0.9995 <= chance < 1 - 1e-9:
        return "under 0.1%" if chance < 0.5 else "over 99.9%"
    return f"{chance:.1%}" if odds.exact else f"about {chance:.0%}"


def runs(texts: Iterable[str]) -> Iterator[str]:
    """The texts, with each run of three or more consecutive numbers as `x[3..9]`."""

    def key(numbered: tuple[int, str]) -> object:
        index, text = numbered
        found = _NUMBERED.fullmatch(text)
        return (found[1], int(found[2]) - index, found[3]) if found else index

    for _, group in itertools.groupby(enumerate(texts), key):
        run = [text for _, text in group]
        if len(run) > 2 and (first := _NUMBERED.fullmatch(run[0])):
            yield f"{first[1]}{first[2]}..{int(first[2]) + len(run) - 1}{first[3]}"
        else:
            yield from run


def listing(texts: Iterable[str], width: int, most_lines: int | None) -> list[str]:
    """Texts between bars, wrapped, and cut short after `most_lines`."""
    lines = [""]
    for text in runs(texts):
        shown = clipped(text, width - 6) if most_lines else text
        if not lines[-1]:
            lines[-1] = shown
        elif len(lines[-1]) + len(shown) + 9 <= width:
            lines[-1] += f" | {shown}"
        elif len(lines) == most_lines:
            lines[-1] += " | ..."
            break
        else:
            lines.append(f"| {shown}")
    return lines


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Columns lined up: the first to the left, and the others to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        "   ".join([label.ljust(first), *map(str.rjust, cells, widths, strict=True)]).rstrip()
        for label, *cells in rows
    ]
