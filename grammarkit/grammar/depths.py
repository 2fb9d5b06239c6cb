"""What a depth limit allows. Depth counts levels of rules, so `<e> ::= x` has depth 1."""

import bisect
from collections import deque
from collections.abc import Iterator
from functools import cached_property

from grammarkit.grammar import analysis
from grammarkit.grammar.ir import Choice, Grammar, Production


class Depths:
    """The depths of one well-formed grammar."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._graph = analysis.uses(grammar)
        self.of_rule = analysis.minimum_depths(grammar)
        self.minimum = self.of_rule[grammar.start]
        # For each rule, the least depth at which it can use each other rule.
        self._to_use: dict[str, dict[str, int]] = {name: {} for name in self._graph}
        for rule in grammar.rules:
            needs = self._to_use[rule.name]
            for production in {p.uses: p for p in rule.productions if p.uses}.values():
                depth = self.of_production(production)
                for name in production.uses:
                    needs[name] = min(depth, needs.get(name, depth))

    def of_production(self, production: Production) -> int:
        return 1 + max(map(self.of_rule.__getitem__, production.uses)) if production.uses else 1

    def maximum(self) -> int | None:
        """The depth of the deepest derivation, or None if there is no deepest."""
        deepest: dict[str, int] = {}
        for name in analysis.bottom_up(self._graph):
            deepest[name] = 1 + max((deepest[used] for used in self._graph[name]), default=0)
        return deepest.get(self._grammar.start)

    @cached_property
    def _cycle_of(self) -> dict[str, set[str]]:
        return {name: group for group in analysis.cycles(self._graph) for name in group}

    def recurses(self, choice: Choice) -> bool:
        """Whether a production can lead back to its own rule."""
        return not self._cycle_of.get(choice.rule, set()).isdisjoint(choice.production.uses)

    @cached_property
    def to_recurse(self) -> dict[str, int]:
        """For each recursive rule, the least depth of a production that can lead back to it."""
        return {
            name: min(depth for used, depth in self._to_use[name].items() if used in group)
            for name, group in self._cycle_of.items()
        }

    def recursive(self) -> int | None:
        """The least depth limit under which any sentence can use a recursive production."""

        def allows_recursion(limit: int) -> bool:
            room = self._room(limit)
            return any(left >= self.to_recurse.get(name, left + 1) for name, left in room.items())

        if self.to_recurse.keys().isdisjoint(analysis.reachable(self._grammar)):
            return None
        low = high = self.minimum
        while not allows_recursion(high):
            low, high = high, 2 * high
        return bisect.bisect(range(high), False, lo=low, key=allows_recursion)

    def beyond(self, limit: int) -> Iterator[Choice]:
        """The productions that some sentence uses, but none of depth `limit` or less."""
        room = self._room(limit)
        live = analysis.distances(self._graph, [self._grammar.start])
        for rule in self._grammar.rules:
            left = room.get(rule.name, 0)
            if rule.name in live and (self._graph[rule.name] or not left):
                deep = (p for p in rule.productions if self.of_production(p) > left)
                yield from (Choice(rule.name, production) for production in dict.fromkeys(deep))

    def _room(self, limit: int) -> dict[str, int]:
        """The most levels that can be left for each rule, its own included."""
        room = {self._grammar.start: limit}
        queue = deque(room)
        while queue:
            name = queue.popleft()
            for used, depth in self._to_use[name].items():
                if depth <= room[name] and used not in room:
                    room[used] = room[name] - 1
                    queue.append(used)
        return room
