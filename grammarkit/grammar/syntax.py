"""Splitting BNF text into clauses and their tokens, with Lark."""

import functools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lark import Lark, Token, Tree
from lark.lexer import PatternRE, TerminalDef

from grammarkit.grammar.dialects import DIALECTS, Dialect
from grammarkit.grammar.ir import Span


class Outline(NamedTuple):
    """What stands before the first rule, and each clause's tokens, its HEAD first."""

    preamble: list[Token]
    clauses: list[list[Token]]


def outline(text: str, dialect: Dialect) -> Outline:
    """Every text has an outline: what fits nowhere becomes a STRAY token."""
    parts = [part for part in _parser(dialect).parse(text).children if isinstance(part, Tree)]
    preamble, *clauses = ([t for t in part.children if isinstance(t, Token)] for part in parts)
    return Outline(preamble, clauses)


def spans_in(texts: Token, text: str, dialect: Dialect) -> Iterator[Span]:
    """Where each alternative of a TEXTS token stands in the whole text."""
    start, end = span_of(texts)
    if "|" not in texts:
        yield Span(start, end)
        return
    for found in _alternative(dialect).finditer(text, start):
        yield Span(*found.span(1))
        if found.end(1) == end:
            return


def span_of(token: Token) -> Span:
    start = token.start_pos or 0
    return Span(start, start + len(token))


def name_of(head: str) -> str:
    return head.removesuffix("::=").rstrip()


@functools.lru_cache(maxsize=len(DIALECTS))
def _alternative(dialect: Dialect) -> re.Pattern[str]:
    return re.compile(rf"({dialect.text})\s*+\|?\s*+")


@functools.lru_cache(maxsize=len(DIALECTS))
def _parser(dialect: Dialect) -> Lark:
    def supply_pattern(terminal: TerminalDef) -> None:
        if terminal.name in ("BLANK", "COMMENT", "HEAD", "TEXTS"):
            terminal.pattern = PatternRE(getattr(dialect, terminal.name.lower()))

    grammar = Path(__file__).with_name("bnf.lark").read_text()
    return Lark(grammar, parser="lalr", lexer="basic", edit_terminals=supply_pattern)
