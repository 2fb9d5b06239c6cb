"""`GE_RANGE`: the alternatives 0 to n - 1, where n may be a parameter that is given later."""

import numbers
from collections.abc import Mapping
from dataclasses import replace

from grammarkit.errors import GrammarError, SettingsError
from grammarkit.grammar.ir import Grammar, OpenRange, Production, Span, Terminal

LARGEST_RANGE = 100_000
MOST_PRODUCTIONS = 500_000


def values(count: int, span: Span | None = None) -> tuple[Production, ...]:
    return tuple(Production((Terminal(str(value)),), span) for value in range(count))


def parameter_of(production: Production) -> str | None:
    """The parameter that a production waits for, if it is an open range."""
    symbols = production.symbols
    return symbols[0].parameter if symbols and isinstance(symbols[0], OpenRange) else None


def open_parameters(grammar: Grammar) -> tuple[str, ...]:
    """The parameters that still need a value, in order of first use."""
    symbols = [*p.symbols for rule in grammar.rules for p in rule.productions if not p.uses]
    return tuple({s.parameter: None for s in symbols if isinstance(s, OpenRange)})


def weighing_parameter(grammar: Grammar) -> str | None:
    """An open parameter whose range shares a rule with other alternatives, and so sets odds."""
    shared = [*rule.productions for rule in grammar.rules if len(rule.productions) > 1]
    return next(filter(None, map(parameter_of, shared)), None)


def bind(grammar: Grammar, params: Mapping[str, int]) -> Grammar:
    """Expand each open range whose parameter is given. Other parameters are ignored."""
    if not isinstance(params, Mapping):
        raise SettingsError(f"params must map names to sizes, as {{'n': 5}} does, got {params!r}")
    if not params:
        return grammar
    counts = {n: _checked(n, params[n]) for n in open_parameters(grammar) if n in params}
    if not counts:
        return grammar
    require_few_enough(
        sum(
            counts.get(parameter_of(p) or "", 1) for rule in grammar.rules for p in rule.productions
        )
    )
    rules = (
        replace(rule, productions=tuple([*expand(p, counts) for p in rule.productions]))
        for rule in grammar.rules
    )
    return replace(grammar.with_rules(rules), params=grammar.params | counts)


def expand(production: Production, params: Mapping[str, int]) -> tuple[Production, ...]:
    parameter = parameter_of(production)
    if parameter is None or parameter not in params:
        return (production,)
    return values(params[parameter], production.span)


def require_few_enough(productions: int) -> None:
    if productions > MOST_PRODUCTIONS:
        raise GrammarError(
            f"the grammar has more than the limit of {MOST_PRODUCTIONS:,} productions; "
            "build long lists of values from shorter rules, such as digits"
        )


def _checked(name: str, count: object) -> int:
    if not isinstance(count, numbers.Integral) or not 1 <= int(count) <= LARGEST_RANGE:
        raise SettingsError(
            f"{name} must be a whole number from 1 to the limit of {LARGEST_RANGE:,}, got {count!r}"
        )
    return int(count)
