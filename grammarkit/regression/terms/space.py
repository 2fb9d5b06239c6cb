"""The terms that a search may use: a grammar's sentences, in tables for the compiled code."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import count
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from grammarkit.genome import mapper
from grammarkit.genome.tables import FlatGrammar, Tables, flatten
from grammarkit.grammar import reader
from grammarkit.grammar.ir import Choice, Grammar, NonTerminal, Production, Rule, Terminal
from grammarkit.regression.formula.language import FormulaError, Language, Node
from grammarkit.regression.formula.parser import COLUMN
from grammarkit.regression.task import Task
from grammarkit.regression.terms.variation import Odds

MOST_BYTES = 8192  # of a term's text
CONSTANT_TEXT = "c[0]"
# No rule of a user's can have a name without brackets.
_CONSTANT_RULE, _GIVEN_RULE = "constant", "given"
_FITTED = re.compile(r"((?<![\w.])c\s*\[[^\]]*\])|\0(\d+)\0")
_BEFORE_INDEX, _AFTER_INDEX = re.compile(r"\w+(\[[:,\s'\"]*)?$"), re.compile(r"[\s'\"]*\]|")


class Term(NamedTuple):
    """A derivation in a `Space`, and the values of its constants in the order of its text."""

    derivation: tuple[int, ...]
    constants: tuple[float, ...] = ()


@cache
def _bundled() -> Grammar:
    return reader.load("terms")


def default_grammar(task: Task) -> Grammar:
    """The bundled grammar over the task's usable columns, by name, so that indicators count."""
    names = [name for name, use in zip(task.language.names, task.usable, strict=True) if use]
    variables = Rule("<var>", tuple(Production((Terminal(name),)) for name in names or ["1"]))
    rules = (rule for rule in _bundled().rules if rule.name not in ("<var>", "<idx>"))
    return _bundled().with_rules([*rules, variables])


@dataclass(frozen=True, eq=False)
class Space:
    """`flat` is `grammar` with each constant to fit moved into a production of its own."""

    grammar: Grammar
    flat: FlatGrammar
    tables: Tables
    choices: tuple[Choice, ...]  # of `grammar`, for its own productions, which come first
    columns: NDArray[np.int64]  # production -> the column that it alone names, or -1
    banned: NDArray[np.bool_]
    _nodes: dict[tuple[int, ...], tuple[Node, ...]] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, grammar: Grammar, language: Language, given: Sequence[str] = ()) -> Self:
        """`given` are further terms, which the search can keep and build on but not derive."""
        rules = [replace(r, productions=tuple(map(_hoist, r.productions))) for r in grammar.rules]
        rules.append(Rule(_CONSTANT_RULE, (Production((Terminal(CONSTANT_TEXT),)),)))
        if given:
            hoisted = tuple(_hoist(Production((Terminal(text),))) for text in given)
            rules.append(Rule(_GIVEN_RULE, hoisted))
        flat = flatten(grammar.with_rules(rules))
        choices = tuple(Choice(r.name, p) for r in grammar.rules for p in r.productions)
        rule_of = flat.arrays.production_rule.copy()
        rule_of[len(choices) + 1 :][: len(given)] = flat.tables.start
        columns = np.full(len(rule_of), -1)
        columns[: len(choices)] = list(_columns_named(grammar, language))
        tables = flat.arrays._replace(production_rule=rule_of)
        return cls(grammar, flat, tables, choices, columns, np.zeros(len(rule_of), np.bool_))

    @property
    def constant(self) -> int:
        """The production that stands for a constant to fit."""
        return len(self.choices)

    def given_term(self, index: int, constants: Sequence[float]) -> Term:
        derivation = (self.constant + 1 + index, *[self.constant] * len(constants))
        return Term(derivation, tuple(constants))

    def without(self, choices: Iterable[Choice]) -> Self:
        """The same space, in which no new model uses these productions."""
        unwanted, banned = set(choices), self.banned.copy()
        banned[: len(self.choices)] |= [choice in unwanted for choice in self.choices]
        return replace(self, banned=banned)

    def choices_in(self, term: Term) -> tuple[Choice, ...]:
        """The grammar's productions that derive a term, leftmost first."""
        return tuple(self.choices[p] for p in term.derivation if p < len(self.choices))

    def codons(self, term: Term) -> int:
        tables = self.flat.tables
        return sum(tables.takes_codon[tables.production_rule[p]] for p in term.derivation)

    def text(self, term: Term) -> str:
        """The term's sentence, with its constants numbered `c[0]`, `c[1]`, ..."""
        text, stack = bytearray(MOST_BYTES), [0] * (len(term.derivation) + 1)
        end = mapper.render(self.flat.tables, term.derivation, text, 0, stack)
        numbers = count()
        sentence = text[:end].decode(errors="surrogatepass")
        return _FITTED.sub(lambda _: f"c[{next(numbers)}]", sentence)

    def nodes(self, term: Term, language: Language) -> tuple[Node, ...]:
        """The term's sentence, parsed."""
        if term.derivation not in self._nodes:
            self._nodes[term.derivation] = language.read(self.text(term))
        return self._nodes[term.derivation]

    def split(self, productions: Sequence[int]) -> Iterator[tuple[int, ...]]:
        """Derivations that were written end to end."""
        begin = 0
        while begin < len(productions):
            end = mapper.subtree_end(self.flat.tables, productions, begin)
            yield tuple(productions[begin:end])
            begin = end

    def odds(self, of_columns: NDArray[np.float64]) -> Odds:
        """Draw variables in these proportions. A rule with none to offer keeps its own odds."""
        is_variable = self.columns >= 0
        ceilings = np.where(is_variable & ~self.banned, of_columns[self.columns], 0.0)
        first = self.flat.tables.rule_first
        for rule in np.unique(self.tables.production_rule[is_variable]):
            own = slice(first[rule], first[rule + 1])
            ceilings[own] = np.cumsum(ceilings[own])
            is_variable[own] &= ceilings[own][-1] > 0
        return Odds(self.constant, self.banned, is_variable, ceilings)


def _hoist(production: Production) -> Production:
    """Replace each `c[...]`, whatever derives its index, by a use of the constants' rule."""
    symbols = production.symbols
    text = "".join(s.text if isinstance(s, Terminal) else f"\0{i}\0" for i, s in enumerate(symbols))
    if "[" not in text:
        return production
    parts = _FITTED.split(text)
    hoisted = [Terminal(parts[0]), *symbols[:0]]
    for constant, index, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        hoisted += [
            NonTerminal(_CONSTANT_RULE) if constant else symbols[int(index)],
            Terminal(after),
        ]
    return Production.of(hoisted)


def _columns_named(grammar: Grammar, language: Language) -> Iterator[int]:
    """For each production: the column that it names, alone or as the index in `x[<idx>]`."""
    frames: dict[str, tuple[str, str]] = {}
    for choice in grammar.choices():
        symbols = (*_hoist(choice.production).symbols, Terminal(""))
        for before, used, after in zip(symbols, symbols[1:], symbols[2:], strict=False):
            match before, used:
                case Terminal(text), NonTerminal(name) if opening := _BEFORE_INDEX.search(text):
                    closing = _AFTER_INDEX.match(after.text if isinstance(after, Terminal) else "")
                    frames[name] = opening[0], closing[0] if closing else ""
    named = {name: column for column, name in enumerate(language.names)}
    for rule in grammar.rules:
        prefix, suffix = frames.get(rule.name, ("", ""))
        for production in rule.productions:
            match production.symbols:
                case (Terminal(text),):
                    text = prefix + text + suffix
                    yield named[text] if text in named else _column(text, language)
                case _:
                    yield -1


def _column(text: str, language: Language) -> int:
    try:
        first, *others = language.read(text)
    except FormulaError:
        return -1
    return first.number if first.operation == COLUMN and not others else -1
