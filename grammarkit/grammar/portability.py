"""Noticing that a file would mean something else in the tool that it was written for."""

import re
from collections.abc import Iterator
from dataclasses import replace

from grammarkit.errors import Diagnostic, GrammarError
from grammarkit.grammar import dialects, lint, reader
from grammarkit.grammar.findings import Findings, errors_among
from grammarkit.grammar.ir import Grammar, Production, Source, Span, Terminal
from grammarkit.grammar.report import clipped, counted

# What gives a tool away, outside comments.
_SIGNS = frozendict(
    sge=r"\\eb|(?<!\\)\\[lg]e?(?![A-Za-z])|\b_(?:div|log|exp|sqrt|inv)_\b|\bprotdiv\b",
    libge=r"""<GECodonValue[-+\d]*>|(?<!\\)\\(?:[<>]|'(?=\w)|"(?=\w)|(?=[\r\n]))""",
    ponyge2=r"GE_RANGE:\w+|\bx\[:, ?",
    grape=r"\b(?:(?:and|or|not|nand|nor|if)_|(?:greater|less)_than_or_equal)(?=\()"
    r"|(?<![\w.<-])mul\b(?=[\s\S]{0,200}?\bpdiv\b)",
)
# Quotes that belong to the program being evolved: `8'h0`, `x['age']`, `f(kind='a')`.
# Whatever else is quoted is matched too, so that nothing inside it counts.
_OUTPUT_QUOTES = re.compile(
    r"""(?P<sign>\b\d++'[bdho](?=[\w<])|\w(?:[\[(]|, ?| ?[=!]?= ?)(['"])\w++\2(?=[]),;]))|\\.|"""
    + dialects.QUOTED
)
_COMMENT_LINE = re.compile(r"(?<![^\r\n])[ \t]*#[^\r\n]*")
_SHOWN = 60


def warnings(grammar: Grammar) -> list[Diagnostic]:
    source = grammar.source
    if not source:
        return []
    findings = Findings(source)
    for key, sign in dict(_evidence(grammar, source)).items():
        if key != source.dialect and _compare(grammar, source, key, sign, findings):
            break
    if dialects.named(source.dialect).has_ranges:
        opening = source.text[: source.clauses[0].head.start]
        if found := re.search(dialects.PONYGE2.head, opening):
            findings.warn(
                "other-dialect",
                Span(*found.span()),
                "PonyGE2 and GRAPE read a comment above the first rule as a rule, and start there",
                "remove this comment, or move it below the first rule",
            )
    if source.dialect == "grape":
        for rule in grammar.rules:
            if not re.fullmatch(r"<\w+>", rule.name):
                message = f"GRAPE reads {rule.name}, but its mappers never expand it"
                findings.warn("other-dialect", rule.span, message, "use only letters, digits and _")
    return findings.collected()


def looks_like_sge(text: str) -> bool:
    return bool(re.search(_SIGNS["sge"], _COMMENT_LINE.sub("", text)))


def _evidence(grammar: Grammar, source: Source) -> Iterator[tuple[str, str]]:
    text = _COMMENT_LINE.sub("", source.text)
    is_ponyge2 = re.search(_SIGNS["ponyge2"], text)
    for key, pattern in _SIGNS.items():
        if (found := re.search(pattern, text)) and not (key == "grape" and is_ponyge2):
            yield key, f"it has {found[0].strip()}"
    if source.dialect in (None, "ponyge2") and not is_ponyge2:
        has_quotes = "'" in text or '"' in text
        quotes = _OUTPUT_QUOTES.finditer(text if has_quotes else "")
        if found := next((quote for quote in quotes if quote["sign"]), None):
            yield "grape", f"the quotes in {found[0]} look like output"
        elif names := lint.quoted_names(grammar):
            yield "grape", f"{names[0]} is used only inside quotes"


def _compare(grammar: Grammar, source: Source, key: str, sign: str, findings: Findings) -> bool:
    """Warn if the tool reads the text otherwise. Returns whether it can read it at all."""
    opening = f"this looks written for {dialects.named(key).tool} ({clipped(sign, _SHOWN)})"
    if _is_plain(source, key):
        return True
    try:
        theirs, found = reader.read(
            replace(source, dialect=key),
            params=grammar.params,
            start=grammar.start,
            blocks=grammar.blocks,
        )
    except GrammarError:
        return False
    if errors := errors_among(found):
        if key == "ponyge2" and source.dialect is None and (place := errors[0].location):
            findings.warn(
                "other-dialect",
                None,
                f"{opening}, which refuses it: {place}: {errors[0].message}",
                "rewrite it with `grammarkit fmt --to ponyge2`",
            )
        return False
    for rule in grammar.rules:
        other = theirs[rule.name].productions if rule.name in theirs else ()
        if other == rule.productions:
            continue
        span, reading = rule.span, f"gives {rule.name} {counted(len(other), 'alternative')}"
        reading += f", not {len(rule.productions):,}"
        if len(other) == len(rule.productions):
            ours, new = next(p for p in zip(rule.productions, other, strict=True) if p[0] != p[1])
            span, reading = ours.span, f"reads this as {_shown(new)}, not {_shown(ours)}"
        findings.warn("other-dialect", span, f"{opening}, which {reading}", f"add --dialect {key}")
        break
    return True


def _is_plain(source: Source, key: str) -> bool:
    """Whether PonyGE2 must agree with the default reading, which saves a second one."""
    names = [clause.name for clause in source.clauses]
    return (
        (key, source.dialect) == ("ponyge2", None)
        and source.text.isascii()
        and len(set(names)) == len(names)
        and not re.search(r"<[^<>|\s]*+<", source.text)
    )


def _shown(production: Production) -> str:
    """What a production outputs, with no quoting of ours to confuse it."""
    pieces = (
        s.text if isinstance(s, Terminal) else str(Production((s,))) for s in production.symbols
    )
    return f"`{clipped(''.join(pieces), _SHOWN)}`"
