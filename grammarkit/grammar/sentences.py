"""Shortest example sentences, and the number of sentences, without listing a whole language."""

import heapq
import itertools
import math
from collections.abc import Iterable
from typing import NamedTuple

from grammarkit.grammar import analysis
from grammarkit.grammar.blocks import finish_phenotype
from grammarkit.grammar.ir import (
    Choice,
    CodonValue,
    Grammar,
    NonTerminal,
    OpenRange,
    Production,
    Symbol,
    Terminal,
)
from grammarkit.grammar.odds import BYTE_VALUES

LONGEST_EXAMPLE = 1_000
LARGEST_COUNT = 10**300
_CHARACTERS_LISTED = 200_000


class Examples:
    """For each production, a shortest sentence that uses it."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._shortest: dict[str, str] = {}
        for name, (length, production) in analysis.shortest(grammar).items():
            if length <= LONGEST_EXAMPLE:
                self._shortest[name] = self._text(production.symbols)
        self._around = self._contexts()

    def of(self, choice: Choice) -> str | None:
        """None if no sentence of up to `LONGEST_EXAMPLE` characters uses the production."""
        if choice.rule not in self._around or not self._is_short(choice.production):
            return None
        before, after = self._around[choice.rule]
        sentence = before + self._text(choice.production.symbols) + after
        return (
            finish_phenotype(self._grammar, sentence) if len(sentence) <= LONGEST_EXAMPLE else None
        )

    def _text(self, symbols: Iterable[Symbol]) -> str:
        return "".join(map(self._piece, symbols))

    def _piece(self, symbol: Symbol) -> str:
        if isinstance(symbol, NonTerminal):
            return self._shortest[symbol.name]
        return analysis.least_text(symbol)

    def _is_short(self, production: Production) -> bool:
        return all(name in self._shortest for name in production.uses) and (
            sum(len(self._piece(symbol)) for symbol in production.symbols) <= LONGEST_EXAMPLE
        )

    def _contexts(self) -> dict[str, tuple[str, str]]:
        """The shortest text before and after each rule, by Dijkstra's algorithm."""
        around: dict[str, tuple[str, str]] = {}
        best = {self._grammar.start: 0}
        queue = [(0, self._grammar.start, "", "")]
        while queue:
            _, name, before, after = heapq.heappop(queue)
            if name in around:
                continue
            around[name] = before, after
            for production in self._grammar[name].productions:
                if around.keys() >= set(production.uses) or not self._is_short(production):
                    continue
                whole, start = before + self._text(production.symbols) + after, len(before)
                for symbol in production.symbols:
                    end = start + len(self._piece(symbol))
                    cost = len(whole) - (end - start)
                    if isinstance(symbol, NonTerminal) and cost < best.get(
                        symbol.name, LONGEST_EXAMPLE
                    ):
                        best[symbol.name] = cost
                        heapq.heappush(queue, (cost, symbol.name, whole[:start], whole[end:]))
                    start = end
        return around


class Language(NamedTuple):
    """`size` counts sentences if `exact`, and else derivations, of which there are no fewer."""

    finite: bool
    size: int | None = None
    exact: bool = False

    def __str__(self) -> str:
        if self.size is None:
            return "finite" if self.finite else "infinite"
        count = f"{self.size:,}" if self.size < 10**12 else f"{self.size:.2e}"
        return f"{'' if self.exact else 'at most '}{count} sentence{'s' * (self.size != 1)}"


def language(grammar: Grammar) -> Language:
    graph = analysis.uses(grammar)
    live = {name: graph[name] for name in analysis.distances(graph, [grammar.start])}
    order = analysis.bottom_up(live)
    if len(order) < len(live):
        return Language(analysis.is_finite(grammar))
    distinct = {name: list(dict.fromkeys(grammar[name].productions)) for name in order}
    symbols = [*p.symbols for productions in distinct.values() for p in productions]
    if any(isinstance(symbol, OpenRange) for symbol in symbols):
        return Language(True)
    listed = _listed(distinct)
    if listed is not None:
        return Language(True, len(listed[grammar.start]), exact=True)
    counts: dict[str, int] = {}
    for name, productions in distinct.items():
        counts[name] = min(LARGEST_COUNT, sum(_derivations(p, counts) for p in productions))
    count = counts[grammar.start]
    return Language(True, count if count < LARGEST_COUNT else None, exact=count == 1)


def _derivations(production: Production, counts: dict[str, int]) -> int:
    product = 1
    for symbol in production.symbols:
        if isinstance(symbol, NonTerminal | CodonValue):
            factor = (
                counts[symbol.name]
                if isinstance(symbol, NonTerminal)
                else len(codon_values(symbol))
            )
            product = min(LARGEST_COUNT, product * factor)
    return product


def codon_values(symbol: CodonValue) -> range:
    low, high = symbol.bounds or (0, BYTE_VALUES - 1)
    return range(low, high + 1)


def _listed(rules: dict[str, list[Production]]) -> dict[str, set[str]] | None:
    """Each rule's sentences, or None if joining them would take more than a moment."""
    budget = _CHARACTERS_LISTED
    sentences: dict[str, set[str]] = {}
    for name, productions in rules.items():
        found = sentences[name] = set()
        for production in productions:
            match production.symbols:
                case [Terminal(text)]:
                    found.add(text)
                    continue
            parts = [_options(symbol, sentences) for symbol in production.symbols]
            if math.prod(min(len(part), budget + 1) for part in parts[:100]) > budget:
                return None
            for pieces in itertools.product(*parts):
                budget -= sum(map(len, pieces)) + len(pieces)
                if budget < 0:
                    return None
                found.add("".join(pieces))
    return sentences


def _options(symbol: Symbol, sentences: dict[str, set[str]]) -> set[str]:
    if isinstance(symbol, NonTerminal):
        return sentences[symbol.name]
    if isinstance(symbol, CodonValue):
        return set(map(str, codon_values(symbol)))
    return {analysis.least_text(symbol)}
