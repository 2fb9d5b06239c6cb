"""Giving the tokens of a file their meaning in a dialect: which alternatives each clause has."""

import re
from collections.abc import Iterator

from lark import Token

from grammarkit.grammar import ranges, syntax
from grammarkit.grammar.dialects import LINE_JOIN, Dialect
from grammarkit.grammar.findings import Findings
from grammarkit.grammar.ir import Alternative, Clause, NonTerminal, OpenRange, Production, Span
from grammarkit.grammar.symbols import SymbolReader
from grammarkit.grammar.syntax import span_of

_RANGE = re.compile(r"GE_RANGE:(\w*)")


class ClauseReader:
    """Reads one text, and notes all that is odd about it in `findings`."""

    def __init__(self, text: str, dialect: Dialect, blocks: bool, findings: Findings) -> None:
        self._text, self._dialect, self._findings = text, dialect, findings
        self._symbols = SymbolReader(text, dialect, blocks, findings)
        self._range_values = 0

    def clauses(self) -> list[Clause]:
        ranges.require_few_enough(self._text.count("|"))
        outline = syntax.outline(self._text, self._dialect)
        if outline.clauses:
            self._check_preamble(outline.preamble)
        clauses: list[Clause] = []
        defined: set[str] = set()
        for head, *parts in outline.clauses:
            name, span = syntax.name_of(head), span_of(head)
            alternatives = tuple(self._alternatives(head, parts))
            end = max([span.end, *(a.span.end for a in alternatives[-1:])])
            end = max([end, *(span_of(p).end for p in parts if p.type != "COMMENT")])
            if self._dialect.key == "grape" and clauses and head == f"{name}::=":
                clauses[-1] = self._absorb_name(clauses[-1], name, span)
            if name in defined and not self._accepts_repeat(name, span):
                alternatives = ()
            defined.add(name)
            clauses.append(Clause(name, span, end, alternatives))
        return clauses

    def _check_preamble(self, preamble: list[Token]) -> None:
        self._check_comments(preamble)
        stray = next((token for token in preamble if token.type != "COMMENT"), None)
        if stray and self._dialect.continuation != "anything":
            self._refuse_line(stray)
        elif stray and self._dialect.key != "grape":
            self._findings.warn(
                "ignored-text",
                span_of(stray),
                "text before the first rule is ignored",
                "start a comment with #, and a rule with <name> ::=",
            )

    def _check_comments(self, tokens: list[Token]) -> None:
        if self._dialect.key == "libge":
            for comment in [token for token in tokens if token.type == "COMMENT"][:1]:
                self._findings.warn(
                    "comment",
                    span_of(comment),
                    "libGE 0.26 refuses comments; only some variants of it skip them",
                    "remove the comments if your libGE stops here",
                )

    def _alternatives(self, head: Token, parts: list[Token]) -> Iterator[Alternative]:
        self._check_comments(parts)
        keeps_empty, found = self._dialect.keeps_empty, False
        previous = head
        for part in parts:
            if part.type == "COMMENT":
                continue
            if self._dialect.continuation != "anything":
                self._check_line(previous, part)
            if part.type == "STRAY":
                self._report_stray(part)
            elif part.type == "TEXTS":
                if previous.type == "TEXTS" and self._dialect.continuation == "anything":
                    self._findings.warn(
                        "missing-bar",
                        next(syntax.spans_in(part, self._text, self._dialect)),
                        "the comment before this text makes it a new alternative",
                        "put a bar before it, or move the comment",
                    )
                found = True
                yield from map(self._alternative, syntax.spans_in(part, self._text, self._dialect))
            elif previous.type in ("HEAD", "BAR"):
                yield from self._empty(previous, part)
            previous = part
        if previous.type == "BAR" or (keeps_empty and previous is head):
            yield from self._empty(previous, previous)
        if not found and not keeps_empty:
            self._findings.warn(
                "empty-rule",
                span_of(head),
                f"{syntax.name_of(head)} has no alternative; it is read as the empty string, "
                "but PonyGE2 hangs on it",
                'write "" for the empty string',
            )
            yield self._nothing_after(head)

    def _empty(self, before: Token, bar: Token) -> Iterator[Alternative]:
        if self._dialect.keeps_empty:
            yield self._nothing_after(before)
        elif before.type == "BAR" or before.end_line == bar.line:
            self._findings.warn(
                "empty-alternative",
                span_of(bar),
                "an empty alternative is dropped, as in PonyGE2; GRAPE, libGE and SGE keep it",
                'write "" for the empty string, remove the bar, or give your tool with --dialect',
            )

    def _nothing_after(self, token: Token) -> Alternative:
        span = Span(span_of(token).end, span_of(token).end)
        return Alternative(span, (Production((), span),))

    def _alternative(self, span: Span) -> Alternative:
        if self._dialect.has_ranges and (found := _RANGE.match(self._text, *span)):
            if found.end() < span.end:
                self._findings.warn(
                    "ignored-text",
                    Span(found.end(), span.end),
                    f"text after {found[0]} is ignored",
                    "give the range a rule of its own, and use that rule here",
                )
            return Alternative(span, self._range(found[1], span))
        return Alternative(span, (self._symbols.production(span),))

    def _range(self, size: str, span: Span) -> tuple[Production, ...]:
        if size.isidentifier():
            return (Production((OpenRange(size),), span),)
        if size.isdecimal() and len(size) < 20 and 1 <= int(size) <= ranges.LARGEST_RANGE:
            self._range_values += int(size)
            ranges.require_few_enough(self._range_values)
            return ranges.values(int(size), span)
        self._findings.error(
            "bad-range",
            span,
            f"a range needs a name, or a size from 1 to the limit of {ranges.LARGEST_RANGE:,}",
            "write GE_RANGE:10 or GE_RANGE:dataset_n_vars; build larger numbers from digits",
        )
        return ranges.values(1, span)

    def _report_stray(self, token: Token) -> None:
        if self._dialect.key == "libge":
            self._findings.error(
                "open-quote",
                span_of(token),
                f"this {token} is never closed" if token == '"' else "this escape is cut short",
                f"close it, or write \\{token} for the character itself",
            )
            return
        other = "'" if token == '"' else '"'
        self._findings.warn(
            "open-quote",
            span_of(token),
            "this quote is never closed: as in PonyGE2, it is dropped and splits its alternative",
            f"close it, or write {other}{token}{other} for the character itself",
        )

    def _check_line(self, previous: Token, token: Token) -> None:
        between = re.sub(LINE_JOIN, "", self._text[span_of(previous).end : span_of(token).start])
        continues = token.type == "BAR" and self._dialect.continuation == "bar"
        if ("\n" in between or "\r" in between) and not continues:
            self._refuse_line(token)

    def _refuse_line(self, token: Token) -> None:
        self._findings.error(
            "stray-line",
            span_of(token),
            f"{self._dialect.tool} cannot read this line, which does not start a rule",
            "start the line with <name> ::= or a bar, or end the line before it with a backslash"
            if self._dialect.continuation == "bar"
            else "keep each rule on one line, and start comments in the first column",
        )

    def _accepts_repeat(self, name: str, span: Span) -> bool:
        policy, tool = self._dialect.repeated_rule, self._dialect.tool
        if policy != "append":
            self._findings.add(
                "error" if policy == "refuse" else "warning",
                "repeated-rule",
                span,
                f"{name} is defined again, and {tool} {policy}s a second definition",
                "join the two with a bar",
            )
        return policy != "ignore"

    def _absorb_name(self, before: Clause, name: str, head: Span) -> Clause:
        self._findings.warn(
            "tight-rule",
            head,
            f"with no blank before ::=, GRAPE adds {name} to the alternative before it",
            f"write {name} ::=",
        )
        if not before.alternatives:
            return before
        *others, (span, _) = before.alternatives
        symbols = self._symbols.production(Span(span.start, head.start)).symbols
        written = self._text[span.start : span.end]
        use = NonTerminal(name, Span(head.start, head.start + len(name)))
        production = Production((*symbols, use) if written else (use,), span)
        return before._replace(alternatives=(*others, Alternative(span, (production,))))
