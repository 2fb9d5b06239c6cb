"""A grammar that loses productions one at a time, and refuses to lose those that it needs.

Nothing here analyses the whole grammar again, so pruning most of a large grammar stays linear.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from grammarkit.grammar import analysis
from grammarkit.grammar.ir import Choice, Grammar
from grammarkit.passes.proof import Clause, Proof
from grammarkit.passes.remove import without


class Shrinking:
    """`order` is the order in which productions will be offered; `kept` must stay reachable."""

    def __init__(self, grammar: Grammar, order: Sequence[Choice], kept: Collection[Choice]) -> None:
        offered = set(order)
        choices = [*(c for c in grammar.choices() if c not in offered), *reversed(order)]
        self._grammar = grammar
        self._kept = {choice.rule: choice for choice in reversed(choices) if choice in kept}
        self._removed: list[Choice] = []
        # Only the last production of a kind can be missed, so one stands for all.
        kinds = list(map(_kind, choices))
        self._left = Counter(kinds)
        self._number = {kind: number for number, kind in enumerate(self._left)}
        examples = dict(zip(kinds, choices, strict=True))
        choices = list(examples.values())
        self._gone: set[int] = set()
        self._width = Counter(choice.rule for choice in choices)
        self._exits = Counter(c.rule for c in choices if c.rule not in c.production.uses)
        uses = [frozenset(choice.production.uses) for choice in choices]
        self._finishing = Proof(
            (Clause(choice.rule, uses[n], n) for n, choice in enumerate(choices)), self._gone
        )
        paths = [
            *(Clause(name, frozenset([choice.rule]), n) for name in uses[n])
            for n, choice in enumerate(choices)
        ]
        self._reached = Proof([Clause(grammar.start, frozenset(), -1), *paths], self._gone)
        self._has_silent_cycles = _has_silent_cycles(grammar, choices)
        self._growth = _Growth(grammar, choices)
        self._is_infinite = self._growth.has_cycle() and not (
            self._has_silent_cycles and analysis.is_finite(grammar)
        )

    def reaches(self, rule: str) -> bool:
        return rule in self._reached

    def remove(self, choice: Choice) -> str | None:
        """Remove a production, or say why it has to stay."""
        rule, kind = choice.rule, _kind(choice)
        if self._left[kind] == 1:
            if self._width[rule] == 1:
                return f"it is the only production of {rule}"
            number = self._number[kind]
            self._gone.add(number)
            if reason := self._settle(choice, number):
                self._gone.remove(number)
                return reason
            self._width[rule] -= 1
        self._left[kind] -= 1
        self._removed.append(choice)
        return None

    def _settle(self, choice: Choice, number: int) -> str | None:
        is_exit = choice.rule not in choice.production.uses
        stuck = f"{choice.rule} could not finish without it"
        if is_exit and self._exits[choice.rule] == 1:
            return stuck
        finite = "the language would be finite without it"
        if self._is_infinite and self._growth.plainly_needs(choice):
            return finite
        finishing = self._finishing.without(number)
        if None in finishing.values():
            return stuck
        reached = self._reached.without(number)
        if lost := [self._kept[r] for r in reached if not reached[r] and r in self._kept]:
            return f"{min(map(str, lost))}, which is kept, would go with it"
        if self._is_infinite and (
            self._leaves_only_silent_cycles(choice) or not self._growth.survives(choice)
        ):
            return finite
        self._finishing.accept(finishing)
        self._reached.accept(reached)
        self._exits[choice.rule] -= is_exit
        return None

    def _leaves_only_silent_cycles(self, choice: Choice) -> bool:
        """A cycle such as `<e> ::= <e>` adds no text, so reaching a cycle is not proof enough."""
        return self._has_silent_cycles and analysis.is_finite(
            without(self._grammar, [*self._removed, choice])
        )


class _Growth:
    """Which rules can still reach a cycle. The language is infinite while the start rule can."""

    def __init__(self, grammar: Grammar, choices: Iterable[Choice]) -> None:
        unbounded = analysis.unbounded(grammar)
        self._leads_to: dict[str, Counter[str]] = defaultdict(Counter)
        self._users: dict[str, set[str]] = defaultdict(set)
        for rule, production in choices:
            for name in unbounded.intersection(production.uses):
                self._leads_to[rule][name] += 1
                self._users[name].add(rule)
        # Every endless derivation passes through the vital rules, of which `_tip` is the deepest.
        self._tip = grammar.start
        self._vital = {grammar.start}

    def has_cycle(self) -> bool:
        return bool(self._leads_to[self._tip])

    def plainly_needs(self, choice: Choice) -> bool:
        while len(onward := self._leads_to[self._tip]) == 1 and self._vital.isdisjoint(onward):
            [self._tip] = onward
            self._vital.add(self._tip)
        onward, uses = self._leads_to[choice.rule], set(choice.production.uses)
        return (
            choice.rule in self._vital
            and len(onward) <= len(uses)
            and all(count == 1 and name in uses for name, count in onward.items())
        )

    def survives(self, choice: Choice) -> bool:
        """Take a production's links away, unless no cycle could then be reached."""
        links = self._leads_to
        pending = [
            (choice.rule, n, 1) for n in set(choice.production.uses) if n in links[choice.rule]
        ]
        cut = []
        while pending:
            rule, name, count = link = pending.pop()
            if name not in links[rule]:
                continue
            cut.append(link)
            links[rule][name] -= count
            if not links[rule][name]:
                del links[rule][name]
            if links[rule]:
                continue
            if rule in self._vital:
                for rule, name, count in cut:
                    links[rule][name] += count
                return False
            pending += [(u, rule, links[u][rule]) for u in self._users[rule] if rule in links[u]]
        return True


def _has_silent_cycles(grammar: Grammar, choices: Iterable[Choice]) -> bool:
    textless = [c for c in choices if len(c.production.symbols) == len(c.production.uses)]
    may_be_empty = not all(choice.production.symbols for choice in textless)
    graph: dict[str, list[str]] = {name: [] for name in grammar.by_name}
    empty = (
        {n for n, (size, _) in analysis.shortest(grammar).items() if not size}
        if may_be_empty
        else ()
    )
    for rule, production in textless:
        solid = [name for name in production.uses if name not in empty]
        if len(solid) <= 1:
            graph[rule] += solid or production.uses
    return len(analysis.bottom_up(graph)) < len(graph)


def _kind(choice: Choice) -> tuple[str, tuple[str, ...], bool]:
    """All that the analyses see of a production: its rule, its uses, and whether it has text."""
    production = choice.production
    return choice.rule, production.uses, len(production.symbols) > len(production.uses)
