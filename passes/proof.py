"""Facts that follow from clauses, kept up to date as clauses are withdrawn.

"This rule can finish" and "this rule can be reached" are both such facts. Each remembers the one
clause that proved it, so withdrawing any other clause costs nothing.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple


class Clause(NamedTuple):
    """`fact` holds if all of `needs` do, for as long as `production` is in the grammar."""

    fact: str
    needs: frozenset[str]
    production: int


class Proof:
    """Productions are numbered so that the lowest is the last to go, and proofs prefer those."""

    def __init__(self, clauses: Iterable[Clause], withdrawn: Collection[int]) -> None:
        self._withdrawn = withdrawn
        self._for_fact: dict[str, list[Clause]] = defaultdict(list)
        for clause in clauses:
            if clause.fact not in clause.needs:
                self._for_fact[clause.fact].append(clause)
        self._witness: dict[str, Clause] = {}
        self._resting_on: dict[str | int, set[str]] = defaultdict(set)
        self.accept(dict(self._prove(set(self._for_fact))))

    def __contains__(self, fact: object) -> bool:
        return fact in self._witness

    def without(self, production: int) -> dict[str, Clause | None]:
        """The new clause of each fact that rested on a production just withdrawn; None if lost."""
        shaken = set(self._resting_on.get(production, ()))
        pending = list(shaken)
        while pending:
            found = self._resting_on[pending.pop()] - shaken
            shaken |= found
            pending += found
        return dict.fromkeys(shaken) | self._prove(shaken)

    def accept(self, changes: dict[str, Clause | None]) -> None:
        for fact, clause in changes.items():
            if old := self._witness.pop(fact, None):
                for support in _supports(old):
                    self._resting_on[support].discard(fact)
            if clause:
                self._witness[fact] = clause
                for support in _supports(clause):
                    self._resting_on[support].add(fact)

    def _prove(self, open_facts: set[str]) -> dict[str, Clause]:
        clauses = [
            clause
            for fact in open_facts
            for clause in self._for_fact[fact]
            if clause.production not in self._withdrawn
        ]
        missing, waiting = [0] * len(clauses), defaultdict(list)
        for index, clause in enumerate(clauses):
            for need in clause.needs:
                if need in open_facts or need not in self._witness:
                    missing[index] += 1
                    waiting[need].append(index)
        ready = [(c.production, index) for index, c in enumerate(clauses) if not missing[index]]
        heapq.heapify(ready)
        proved: dict[str, Clause] = {}
        while ready and len(proved) < len(open_facts):
            clause = clauses[heapq.heappop(ready)[1]]
            if proved.setdefault(clause.fact, clause) is clause:
                for index in waiting[clause.fact]:
                    missing[index] -= 1
                    if not missing[index]:
                        heapq.heappush(ready, (clauses[index].production, index))
        return proved


def _supports(clause: Clause) -> Sequence[str | int]:
    return (clause.production, *clause.needs)
