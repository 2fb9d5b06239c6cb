"""Finding a grammar's expression rule, and the arity of its productions, by analysis."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from grammarkit.errors import Diagnostic, GrammarError
from grammarkit.grammar import analysis
from grammarkit.grammar.ir import Choice, Grammar, Production
from grammarkit.grammar.memo import per_grammar
from grammarkit.grammar.roles import operator_rules, role_of, roles
from grammarkit.passes.naming import find_rule

_NAMES_SHOWN = 8


class Member(NamedTuple):
    """One way to go on from an expression. Arity 0 ends it; `weight` is that of its group."""

    choice: Choice
    arity: int
    weight: int


@dataclass(frozen=True)
class Expression:
    """A rule seen through its groups: rules like `<expr1>`, which only sort its productions."""

    rule: str
    members: tuple[Member, ...]

    @cached_property
    def recursive(self) -> list[Member]:
        return [member for member in self.members if member.arity]

    @cached_property
    def endings(self) -> list[Member]:
        return [member for member in self.members if not member.arity]


def find_expression(
    grammar: Grammar, rule: str | None = None, *, prefer_arithmetic: bool = False
) -> Expression:
    """The named rule, or else the one rule whose operators take that same rule as an operand."""
    found = _recursive_rules(grammar)
    if rule is not None:
        name = find_rule(grammar, rule)
        return _usable(grammar, name, next((e for e in found if e.rule == name), None))
    operators = operator_rules(grammar)
    reached = analysis.reachable(grammar)
    found = [expression for expression in found if expression.rule in reached]
    applying = [
        expression
        for expression in found
        if any(
            role_of(grammar, choice) in ("arithmetic", "function")
            or operators & {*choice.production.uses}
            for choice, *_ in expression.recursive
        )
    ]
    ending = [expression for expression in applying if expression.endings]
    if prefer_arithmetic and len(ending) > 1:
        classes = roles(grammar)
        numeric = {rule for (rule, _), role in classes.items() if role == "arithmetic"} & operators
        ending = [
            expression
            for expression in ending
            if any(
                classes[choice] == "arithmetic" or numeric & {*choice.production.uses}
                for choice, *_ in expression.recursive
            )
        ] or ending
    if len(ending) == 1:
        return ending[0]
    if ending:
        cause, remedy = f"there are several expression rules: {_listed(ending)}", "choose one"
    elif applying:
        return _usable(grammar, applying[0].rule, applying[0])
    elif found:
        cause = f"there is no expression rule: {_listed(found)} can recur, but with no operator"
        remedy = "to treat a rule as one all the same, name it"
    else:
        raise GrammarError(
            "there is no expression rule: no rule is an operand of its own operators"
        )
    raise GrammarError(Diagnostic(cause, f"{remedy} with --rule, or rule= in Python"))


def operand_of(grammar: Grammar, expression: Expression) -> tuple[str, list[Choice]]:
    """The rule that the expression's functions are applied to, and the operations above it.

    That is the rule itself, unless rules set precedence: `<factor> ::= sin(<sum>)`.
    """
    used = dict.fromkeys([*member.choice.production.uses for member in expression.recursive])
    if expression.rule not in used:
        aliases = {
            rule.name: [*p.uses for p in rule.productions if is_alias(p)] for rule in grammar.rules
        }
        for name in used:
            levels = analysis.distances(aliases, [name])
            if expression.rule in levels:
                above = [level for level in levels if levels[level] < levels[expression.rule]]
                choices = [Choice(level, p) for level in above for p in grammar[level].productions]
                return name, [choice for choice in choices if not is_alias(choice.production)]
    return expression.rule, []


def is_alias(production: Production) -> bool:
    """Whether a production is one rule and nothing else."""
    return len(production.symbols) == 1 and bool(production.uses)


def _usable(grammar: Grammar, name: str, expression: Expression | None) -> Expression:
    if expression and expression.endings:
        return expression
    cause = (
        "each of its productions leads back to it, as when rules set precedence"
        if expression
        else "it is not an operand of any production that it leads to"
    )
    raise GrammarError(
        Diagnostic(
            f"{name} is not an expression rule: {cause}",
            "an expression rule has both kinds of production, as <e> ::= sin(<e>) | x has",
            grammar.locate(grammar[name].span),
        )
    )


@per_grammar
def _recursive_rules(grammar: Grammar) -> list[Expression]:
    cycle_of = {name: cycle for cycle in analysis.cycles(analysis.uses(grammar)) for name in cycle}
    operands = {
        name
        for rule, cycle in cycle_of.items()
        for production in grammar[rule].productions
        if not is_alias(production)
        for name in production.uses
        if name in cycle
    }
    return [
        Expression(name, tuple(_members(grammar, name, cycle_of[name], operands)))
        for name in grammar.by_name
        if name in operands
    ]


def _members(grammar: Grammar, name: str, cycle: set[str], operands: set[str]) -> Iterator[Member]:
    def entries(rule: str, weight: int) -> list[tuple[Choice, int, Counter[str]]]:
        productions = grammar[rule].productions
        repeats = Counter(p.uses[0] for p in productions if is_alias(p))
        return [(Choice(rule, p), weight, repeats) for p in reversed(productions)]

    pending, opened = entries(name, 1), set()
    while pending:
        choice, weight, repeats = pending.pop()
        uses = choice.production.uses
        if not (is_alias(choice.production) and uses[0] in cycle and uses[0] not in operands):
            yield Member(choice, sum(used in cycle for used in uses), weight)
        elif uses[0] not in opened:
            opened.add(uses[0])
            pending += entries(uses[0], weight * repeats[uses[0]])


def _listed(expressions: list[Expression]) -> str:
    more = len(expressions) - _NAMES_SHOWN
    names = ", ".join(expression.rule for expression in expressions[:_NAMES_SHOWN])
    return f"{names} and {more:,} more" if more > 0 else names
