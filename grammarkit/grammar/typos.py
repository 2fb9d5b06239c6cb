"""Finding rules whose `::=` is mistyped, which would otherwise vanish into the rule before."""

import bisect
import re
from collections.abc import Sequence
from typing import NamedTuple

from grammarkit.grammar.dialects import Dialect
from grammarkit.grammar.findings import Findings
from grammarkit.grammar.ir import Clause, Span

_NEAR_MISS = r":[ \t]*:[ \t]+=|:[ \t]+:=|:=|::(?![:=])-?|[;:][;:]="
# These also stand at the start of a line in programs, so they count only after an unknown name.
_OTHER_NOTATION = r"=(?!=)|:(?![:=}])|--?>|→"


class Typo(NamedTuple):
    """`gap` is the sign with the blanks round it."""

    name: str
    sign: Span
    gap: Span


def find(text: str, dialect: Dialect, clauses: Sequence[Clause]) -> list[Typo]:
    """The lines that were meant to start a rule."""
    line = re.compile(
        rf"(?<![^\r\n])[ \t]*+({dialect.name})[ \t]*+(?!::=)"
        rf"(?:({_NEAR_MISS})|({_OTHER_NOTATION}))[ \t]*+"
    )
    defined = {clause.name for clause in clauses}
    heads = [clause.head.start for clause in clauses]
    typos = []
    for found in line.finditer(text):
        index = bisect.bisect(heads, found.start(1)) - 1
        if found[1] not in defined or index < 0 or _is_absorbed(text, found, clauses[index]):
            sign = Span(*found.span(2 if found[2] else 3))
            typos.append(Typo(found[1], sign, Span(found.end(1), found.end())))
    return typos


def report(text: str, dialect: Dialect, typos: Sequence[Typo], findings: Findings) -> None:
    for name, sign, _ in typos:
        findings.add(
            "error" if dialect.key is None else "warning",
            "mistyped-rule",
            sign,
            f"{name} is followed by '{text[sign.start : sign.end]}', "
            "so this line does not start a rule",
            f"write {name} ::=",
        )


def mended(text: str, typos: Sequence[Typo]) -> str:
    """The text as it was meant, wherever `::=` fits without moving anything."""
    parts, position = [], 0
    for _, _, (start, end) in typos:
        if end - start >= len("::="):
            parts += [text[position:start], "::=".ljust(end - start)]
            position = end
    return "".join(parts) + text[position:]


def _is_absorbed(text: str, found: re.Match[str], clause: Clause) -> bool:
    """Whether a line looks like a rule, is not indented further, and has no bar to continue one."""
    start = found.start(1)
    index = bisect.bisect(clause.alternatives, start, key=lambda a: a.span.start) - 1
    if not found[2] or index < 0 or clause.alternatives[index].span.start == start:
        return False
    indent = start - found.start()
    before_head = text[max(0, clause.head.start - indent) : clause.head.start]
    return len(before_head) == indent and not before_head.strip(" \t")
