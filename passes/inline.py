"""Replacing the uses of a rule by its alternatives: the same language, with other odds."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

from grammarkit.errors import Diagnostic, GrammarError
from grammarkit.grammar.ir import Grammar, NonTerminal, Production, Rule
from grammarkit.grammar.ranges import parameter_of, require_few_enough
from grammarkit.passes.base import Pass
from grammarkit.passes.expression import is_alias
from grammarkit.passes.naming import find_rule


@dataclass(frozen=True, init=False)
class Inline(Pass):
    """Write out each named rule wherever it is used, in every combination, and drop it."""

    rules: tuple[str, ...]

    def __init__(self, *rules: str) -> None:
        object.__setattr__(self, "rules", rules)

    def apply(self, grammar: Grammar) -> Grammar:
        for name in dict.fromkeys([find_rule(grammar, rule) for rule in self.rules]):
            grammar = _inline(grammar, grammar[name])
        return grammar


def _inline(grammar: Grammar, inlined: Rule) -> Grammar:
    name, width = inlined.name, len(inlined.productions)
    everything = [*rule.productions for rule in grammar.rules if rule is not inlined]
    cause = None
    if name == grammar.start:
        cause = "it is the start rule"
    elif any(name in production.uses for production in inlined.productions):
        cause = "it uses itself"
    elif any(map(parameter_of, inlined.productions)) and any(
        name in production.uses and not is_alias(production) for production in everything
    ):
        cause = "its GE_RANGE needs a value first, from --param or params="
    if cause:
        raise GrammarError(
            Diagnostic(f"cannot inline {name}: {cause}", location=grammar.locate(inlined.span))
        )
    require_few_enough(sum(width ** production.uses.count(name) for production in everything))
    return grammar.with_rules(
        replace(rule, productions=tuple([*_written_out(p, inlined) for p in rule.productions]))
        for rule in grammar.rules
        if rule is not inlined
    )


def _written_out(production: Production, inlined: Rule) -> Iterator[Production]:
    if inlined.name not in production.uses:
        yield production
    elif is_alias(production):
        yield from inlined.productions
    else:
        use, bodies = NonTerminal(inlined.name), [p.symbols for p in inlined.productions]
        parts = (bodies if symbol == use else [(symbol,)] for symbol in production.symbols)
        for combination in itertools.product(*parts):
            yield Production.of([*part for part in combination])
