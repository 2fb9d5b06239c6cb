"""A grammar as flat tables of integers, for the mapper. Depth counts levels of rules."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

lazy import numpy as np

from grammarkit.errors import Diagnostic, GrammarError
from grammarkit.grammar import analysis, odds
from grammarkit.grammar.ir import (
    Choice,
    CodonValue,
    Grammar,
    NonTerminal,
    OpenRange,
    Production,
    Rule,
    Terminal,
)

type CodonPolicy = odds.CodonPolicy
# A list where the mapper runs as Python, and a NumPy array where it runs compiled.
type Ints = Any

BYTE_VALUES = odds.BYTE_VALUES
# Compiled code copies short pieces of text as this many bytes, which is one instruction.
TEXT_STRIDE = 16


class Tables(NamedTuple):
    """Rules and productions are numbered in file order. `*_first` tables have a closing entry."""

    start: int
    rule_first: Ints  # rule -> its first production
    rule_width: Ints  # rule -> number of alternatives
    takes_codon: Ints  # rule -> 1 if choosing in it spends a codon
    rule_depth: Ints  # rule -> depth of its shallowest derivation
    production_rule: Ints
    production_depth: Ints
    production_choice: Ints  # production -> index in `FlatGrammar.choices`; repeats share one
    child_first: Ints  # production -> its first entry in `children`
    children: Ints  # the rules that productions use, and two spare entries for reading ahead
    # A production with k children has k + 1 pieces of text, from piece `child_first[p] + p` on.
    piece_first: Ints
    text: Ints  # UTF-8
    by_depth: Ints  # each rule's productions, shallowest first; indexed like `rule_first`
    recursive_first: Ints  # rule -> its first entry in `recursive_by_depth`
    recursive_by_depth: Ints  # productions that can grow without bound, shallowest first


@dataclass(frozen=True, eq=False)
class FlatGrammar:
    """A grammar with its tables. Each kind of codon value is a rule after the grammar's own."""

    grammar: Grammar
    codons: CodonPolicy
    choices: tuple[Choice, ...]
    tables: Tables

    @cached_property
    def arrays(self) -> Tables:
        """The tables for compiled code."""
        start, *columns = self.tables
        arrays = Tables(start, *(np.array(column, np.int32) for column in columns))
        return arrays._replace(text=np.array(self.tables.text + [0] * TEXT_STRIDE, np.uint8))


def flatten(
    grammar: Grammar, codons: CodonPolicy | None = None, *, codon_values: int = BYTE_VALUES
) -> FlatGrammar:
    """Build the tables. A bare `<GECodonValue>` outputs codons below `codon_values` unchanged."""
    codons = odds.codon_policy(grammar, codons)
    value_rules = _value_rules(grammar, codon_values)
    rules = (*grammar.rules, *value_rules.values())
    number = {rule.name: index for index, rule in enumerate(rules)}
    depths = analysis.minimum_depths(grammar) | {rule.name: 1 for rule in value_rules.values()}
    unbounded = analysis.unbounded(grammar)

    choices: dict[Choice, int] = {}
    built = Tables(number[grammar.start], *([] for _ in Tables._fields[1:]))
    pieces: list[bytes] = []
    for index, rule in enumerate(rules):
        first = len(built.production_rule)
        built.rule_first.append(first)
        built.rule_width.append(len(rule.productions))
        built.takes_codon.append(
            int(codons == "eager" or len(rule.productions) > 1 or index >= len(grammar.rules))
        )
        built.rule_depth.append(depths[rule.name])
        for production in rule.productions:
            built.production_rule.append(index)
            choice = Choice(rule.name, production)
            built.production_choice.append(choices.setdefault(choice, len(choices)))
            built.child_first.append(len(built.children))
            pieces.append(b"")
            for symbol in production.symbols:
                match symbol:
                    case Terminal(text):
                        pieces[-1] += text.encode(errors="surrogatepass")
                    case NonTerminal(name):
                        built.children.append(number[name])
                        pieces.append(b"")
                    case CodonValue():
                        built.children.append(number[value_rules[symbol].name])
                        pieces.append(b"")
                    case OpenRange(parameter):
                        raise _unbound(grammar, production, parameter)
            built.production_depth.append(1 + max((depths[n] for n in production.uses), default=0))
        ordered = sorted(
            range(first, len(built.production_rule)), key=built.production_depth.__getitem__
        )
        built.by_depth.extend(ordered)
        built.recursive_first.append(len(built.recursive_by_depth))
        built.recursive_by_depth.extend(
            p for p in ordered if not unbounded.isdisjoint(rule.productions[p - first].uses)
        )
    built.rule_first.append(len(built.production_rule))
    built.child_first.append(len(built.children))
    built.children.extend((0, 0))
    built.recursive_first.append(len(built.recursive_by_depth))
    built.piece_first.extend(itertools.accumulate(map(len, pieces), initial=0))
    built.text.extend(b"".join(pieces))
    return FlatGrammar(grammar, codons, tuple(choices), built)


def _value_rules(grammar: Grammar, codon_values: int) -> dict[CodonValue, Rule]:
    rules: dict[CodonValue, Rule] = {}
    for symbol in [*p.symbols for rule in grammar.rules for p in rule.productions]:
        if isinstance(symbol, CodonValue) and symbol not in rules:
            low, high = symbol.bounds or (0, codon_values - 1)
            values = tuple(Production((Terminal(str(value)),)) for value in range(low, high + 1))
            # No rule of a user's can have a name without brackets.
            rules[symbol] = Rule(f"GECodonValue{symbol.bounds or ''}", values)
    return rules


def _unbound(grammar: Grammar, production: Production, parameter: str) -> GrammarError:
    return GrammarError(
        Diagnostic(
            f"GE_RANGE:{parameter} has no value",
            f"give one with --param {parameter}=N, or params={{{parameter!r}: N}} in Python",
            grammar.locate(production.span),
            code="unbound-range",
        )
    )
