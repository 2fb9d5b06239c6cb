"""Finding rules whose `::=` is mistyped, which would otherwise vanish into the rule before."""

import bisect
import re
from collections.abc import Sequence

from grammarkit.grammar.dialects import Dialect
from grammarkit.grammar.findings import Findings
from grammarkit.grammar.ir import Clause, Span

_NEAR_MISS = r":[ \t]*:[ \t]+=|:[ \t]+:=|:=|::(?![:=])-?|[;:][;:]="
# These also stand at the start of a line in programs, so they count only after an unknown name.
_OTHER_NOTATION = r"=(?!=)|:(?![:=}])|--?>|→"


def report_mistyped(
    text: str, dialect: Dialect, clauses: Sequence[Clause], findings: Findings
) -> set[str]:
    """Note each line that was meant to start a rule. Returns the names of those rules."""
    line = re.compile(
        rf"(?<![^\r\n])[ \t]*+({dialect.name})[ \t]*+(?!::=)(?:({_NEAR_MISS})|({_OTHER_NOTATION}))"
    )
    defined = {clause.name for clause in clauses}
    heads = [clause.head.start for clause in clauses]
    mistyped = set()
    for found in line.finditer(text):
        name, sign = found[1], found[2] or found[3]
        index = bisect.bisect(heads, found.start(1)) - 1
        if name in defined and index >= 0 and not _is_absorbed(text, found, clauses[index]):
            continue
        mistyped.add(name)
        findings.add(
            "error" if dialect.key is None else "warning",
            "mistyped-rule",
            Span(found.end() - len(sign), found.end()),
            f"{name} is followed by '{sign}', so this line does not start a rule",
            f"write {name} ::=",
        )
    return mistyped


def _is_absorbed(text: str, found: re.Match[str], clause: Clause) -> bool:
    """Whether a line looks like a rule, is not indented further, and has no bar to continue one."""
    start = found.start(1)
    index = bisect.bisect(clause.alternatives, start, key=lambda a: a.span.start) - 1
    if not found[2] or index < 0 or clause.alternatives[index].span.start == start:
        return False
    indent = start - found.start()
    before_head = text[max(0, clause.head.start - indent) : clause.head.start]
    return len(before_head) == indent and not before_head.strip(" \t")
