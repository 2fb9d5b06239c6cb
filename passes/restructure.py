"""The three structures of Ali et al. (2021), Table 1: one language, with different odds."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Literal

from grammarkit.errors import SettingsError
from grammarkit.grammar.ir import Grammar, NonTerminal, Production, Rule
from grammarkit.grammar.ranges import parameter_of, require_few_enough
from grammarkit.passes.base import Pass
from grammarkit.passes.expression import Expression, Member, find_expression
from grammarkit.passes.remove import with_orphans_dropped

type Structure = Literal["mixed", "arity", "balanced"]

STRUCTURES = ("mixed", "arity", "balanced")


@dataclass(frozen=True)
class Restructure(Pass):
    """Regroup the expression rule, which `rule` names if there are several.

    `mixed` has all operators in the one rule, and `arity` a rule for each arity. `balanced` is
    `arity` with recursive and ending choices equally likely.
    """

    to: Structure
    rule: str | None = None

    def __post_init__(self) -> None:
        if self.to not in STRUCTURES:
            raise SettingsError(f"to must be one of {', '.join(STRUCTURES)}; got {self.to!r}")

    def apply(self, grammar: Grammar) -> Grammar:
        expression = find_expression(grammar, self.rule)
        name = expression.rule
        if self.to == "mixed" and all(m.choice.rule == name for m in expression.members):
            return grammar
        groups = _by_arity(expression)
        endings = groups.pop(0)
        if len(set(endings)) == 1:
            endings = endings[:1]
        if endings == (_alias(group_name(name, 0)),):
            endings = grammar[group_name(name, 0)].productions
        flat = (*[*groups[arity] for arity in reversed(groups)], *endings)
        mixed = with_orphans_dropped(grammar, _replaced(grammar, name, flat))
        if self.to == "mixed":
            return mixed

        rules = [_group(grammar, mixed, expression, *entry) for entry in groups.items()]
        recursive = [_alias(rule.name) for rule in rules]
        ending = endings[0]
        if len(endings) > 1 or parameter_of(ending):
            rules.append(_group(grammar, mixed, expression, 0, endings))
            ending = _alias(rules[-1].name)
        if self.to == "arity":
            top = (*recursive, ending)
        else:
            top = tuple([*(group, ending) for group in recursive])
        return with_orphans_dropped(grammar, _replaced(grammar, name, top, *rules))


def group_name(rule: str, arity: int) -> str:
    """`<expr2>` for `<expr>`. The endings are the group of arity 0."""
    return f"{rule[:-1]}{'_' * rule[-2].isdigit()}{arity}>"


def _by_arity(expression: Expression) -> dict[int, tuple[Production, ...]]:
    members: dict[int, list[Member]] = defaultdict(list)
    for member in expression.members:
        members[member.arity].append(member)
    groups = {}
    for arity, group in sorted(members.items()):
        # A group that was listed twice counts double among others that it joins.
        unit = math.gcd(*(member.weight for member in group))
        require_few_enough(sum(member.weight // unit for member in group))
        groups[arity] = tuple([*[m.choice.production] * (m.weight // unit) for m in group])
    return groups


def _group(
    grammar: Grammar,
    mixed: Grammar,
    expression: Expression,
    arity: int,
    productions: tuple[Production, ...],
) -> Rule:
    """The user's own rule if it has just these productions, and else a new one."""
    name = group_name(expression.rule, arity)
    holders = [member.choice.rule for member in expression.members if member.arity == arity]
    for own in (holders[0], name):
        if own != expression.rule and own in grammar and grammar[own].productions == productions:
            return grammar[own]
    while name in mixed or (name in grammar and name not in holders and arity):
        name = f"{name[:-1]}_>"
    return (
        replace(grammar[name], productions=productions)
        if name in grammar
        else Rule(name, productions)
    )


def _alias(name: str) -> Production:
    return Production((NonTerminal(name),))


def _replaced(
    grammar: Grammar, name: str, productions: tuple[Production, ...], *groups: Rule
) -> list[Rule]:
    """The grammar's rules with one changed, and groups that are new just after it."""
    changed = {rule.name: rule for rule in groups}
    rules = []
    for rule in grammar.rules:
        if rule.name == name:
            rules += [replace(rule, productions=productions)]
            rules += [group for group in groups if group.name not in grammar]
        else:
            rules.append(changed.get(rule.name, rule))
    return rules
