"""Taking things out of a grammar by name: productions, and rules that nothing uses."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from grammarkit.errors import Diagnostic, GrammarError, SettingsError
from grammarkit.grammar import analysis
from grammarkit.grammar.ir import Choice, Grammar, Production, Rule
from grammarkit.passes.base import Pass
from grammarkit.passes.naming import find_productions


@dataclass(frozen=True, init=False)
class Remove(Pass):
    """Remove productions, such as `"sin(<e>)"` or `"<e> ::= sin(<e>)"`, and rules they orphan."""

    productions: tuple[Choice | str, ...]

    def __init__(self, *productions: Choice | str) -> None:
        if not all(isinstance(production, Choice | str) for production in productions):
            raise SettingsError(f"Remove takes each production as text, got {productions!r}")
        object.__setattr__(self, "productions", productions)

    def apply(self, grammar: Grammar) -> Grammar:
        smaller = without(grammar, find_productions(grammar, self.productions))
        for rule in smaller.rules:
            if not rule.productions:
                raise GrammarError(
                    Diagnostic(
                        f"{rule.name} would have no production left",
                        f"leave one, or also remove the productions that use {rule.name}",
                        grammar.locate(rule.span),
                    )
                )
        return smaller


@dataclass(frozen=True)
class DropUnreachable(Pass):
    """Drop every rule that the start rule cannot reach."""

    def apply(self, grammar: Grammar) -> Grammar:
        reached = analysis.reachable(grammar)
        return grammar.with_rules(rule for rule in grammar.rules if rule.name in reached)


def without(grammar: Grammar, choices: Iterable[Choice]) -> Grammar:
    """The grammar less every repeat of these productions, and less the rules that this orphans."""
    gone: dict[str, set[Production]] = defaultdict(set)
    for name, production in choices:
        gone[name].add(production)
    rules = [
        replace(rule, productions=tuple(p for p in rule.productions if p not in gone[rule.name]))
        if rule.name in gone
        else rule
        for rule in grammar.rules
    ]
    return with_orphans_dropped(grammar, rules)


def with_orphans_dropped(grammar: Grammar, rules: Iterable[Rule]) -> Grammar:
    """A grammar's new rules, less orphans. Rules unreachable before stay, with what they use."""
    changed = grammar.with_rules(rules)
    strays = changed.by_name.keys() & (grammar.by_name.keys() - analysis.reachable(grammar))
    needed = analysis.reachable(changed, [grammar.start, *strays])
    return changed.with_rules(rule for rule in changed.rules if rule.name in needed)
