"""The grammar as frozen, ordered, hashable values. Equality ignores positions and layout."""

import bisect
import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

from grammarkit.errors import Location
lazy from grammarkit.grammar import ranges, writer


class Span(NamedTuple):
    """Offsets into the text of a `Source`."""

    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Terminal:
    """Text that goes into the phenotype as it is."""

    text: str


@dataclass(frozen=True, slots=True)
class NonTerminal:
    """A use of a rule. The name includes its angle brackets."""

    name: str
    span: Span | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class CodonValue:
    """libGE's `<GECodonValue>`: spends a codon and outputs it, folded into `bounds` (inclusive)."""

    bounds: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True)
class OpenRange:
    """`GE_RANGE:parameter` before the parameter has a value. It stands alone in its production."""

    parameter: str


type Symbol = Terminal | NonTerminal | CodonValue | OpenRange


@dataclass(frozen=True, slots=True)
class Production:
    """One alternative of a rule. The values of one `GE_RANGE` share its span."""

    symbols: tuple[Symbol, ...] = field(compare=False)
    span: Span | None = field(default=None, compare=False, repr=False)
    # The names of the rules used, in order, with repeats.
    uses: tuple[str, ...] = field(init=False, repr=False)
    # The rest, with None for each use. Plain values hash and compare much faster than symbols.
    _rest: tuple[object, ...] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        names: list[str] = []
        rest: list[object] = []
        for symbol in self.symbols:
            if isinstance(symbol, NonTerminal):
                names.append(symbol.name)
                rest.append(None)
            else:
                rest.append(symbol.text if isinstance(symbol, Terminal) else symbol)
        object.__setattr__(self, "uses", tuple(names))
        object.__setattr__(self, "_rest", tuple(rest))

    @classmethod
    def of(cls, symbols: Iterable[Symbol], span: Span | None = None) -> Self:
        """Join neighbouring terminals and drop empty ones, so that equal text compares equal."""
        joined: list[Symbol] = []
        run: list[Terminal] = []
        for symbol in (*symbols, None):
            if isinstance(symbol, Terminal):
                run += [symbol] if symbol.text else []
                continue
            if run:
                joined += run if len(run) == 1 else [Terminal("".join([s.text for s in run]))]
                run = []
            if symbol:
                joined.append(symbol)
        return cls(tuple(joined), span)

    def __str__(self) -> str:
        return writer.production_text(self)


@dataclass(frozen=True, slots=True)
class Rule:
    """A name and its alternatives. Order matters, and a repeated alternative is a weight."""

    name: str
    productions: tuple[Production, ...]
    span: Span | None = field(default=None, compare=False, repr=False)


class Choice(NamedTuple):
    """A production in its rule: what is ranked, pruned and compared."""

    rule: str
    production: Production

    def __str__(self) -> str:
        return f"{self.rule} ::= {self.production}"


class Alternative(NamedTuple):
    """An alternative as it was written: one production, or all those of a `GE_RANGE`."""

    span: Span
    productions: tuple[Production, ...]


class Clause(NamedTuple):
    """One `<name> ::= ...` of a file. One that its dialect ignores has no alternatives."""

    name: str
    head: Span
    end: int
    alternatives: tuple[Alternative, ...]


@dataclass(frozen=True, eq=False)
class Source:
    """The text that a grammar was read from, kept for messages and to preserve its layout."""

    name: str
    text: str
    dialect: str | None = None
    clauses: tuple[Clause, ...] = field(default=(), repr=False)
    # Whether the reader met anything odd, near which an edit might change the meaning.
    irregular: bool = False

    @cached_property
    def _line_starts(self) -> list[int]:
        lines = self.text.replace("\r\n", " \n").replace("\r", "\n").split("\n")
        return [0, *itertools.accumulate(len(line) + 1 for line in lines)]

    def locate(self, span: Span) -> Location:
        line = bisect.bisect_right(self._line_starts, span.start)
        start, end = self._line_starts[line - 1 : line + 1]
        line_text = self.text[start:end].rstrip("\r\n")
        return Location(self.name, line, span.start - start + 1, line_text, span.end - span.start)


@dataclass(frozen=True, repr=False)
class Grammar:
    """Rules in file order, the start rule first. `str()` gives BNF that reads back equal."""

    rules: tuple[Rule, ...]
    start: str
    blocks: bool = field(default=False, compare=False)
    dialect: str | None = field(default=None, compare=False)
    params: frozendict[str, int] = field(default=frozendict(), compare=False)
    source: Source | None = field(default=None, compare=False)

    @cached_property
    def by_name(self) -> frozendict[str, Rule]:
        return frozendict({rule.name: rule for rule in self.rules})

    @cached_property
    def graph(self) -> frozendict[str, tuple[str, ...]]:
        """The defined rules that each rule uses, without repeats."""
        defined = self.by_name.__contains__
        return frozendict(
            (rule.name, tuple(filter(defined, dict.fromkeys([*p.uses for p in rule.productions]))))
            for rule in self.rules
        )

    def __getitem__(self, name: str) -> Rule:
        return self.by_name[name]

    def __contains__(self, name: object) -> bool:
        return name in self.by_name

    def choices(self) -> Iterator[Choice]:
        """Each distinct production of each rule, in order."""
        for rule in self.rules:
            for production in dict.fromkeys(rule.productions):
                yield Choice(rule.name, production)

    def with_rules(self, rules: Iterable[Rule]) -> Self:
        """Other rules with the same source, so that what they share keeps its layout."""
        return replace(self, rules=tuple(rules))

    def bind(self, params: Mapping[str, int]) -> Grammar:
        """Expand each open range whose parameter is given. Bound ranges keep their values."""
        return ranges.bind(self, params)

    def locate(self, span: Span | None) -> Location | None:
        return self.source.locate(span) if self.source and span else None

    def __str__(self) -> str:
        return writer.write(self)

    def __repr__(self) -> str:
        count = sum(len(rule.productions) for rule in self.rules)
        return f"<Grammar {self.start}: {len(self.rules)} rules, {count} productions>"
