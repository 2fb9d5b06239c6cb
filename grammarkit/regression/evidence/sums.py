"""Credit for what the term search supplies by itself: the sum of its terms, and their weights.

A GE run has to derive those from the grammar, so the productions that add, subtract, and make or
multiply by constants are not useless for being absent from the terms.
"""

import re
from collections import deque
from collections.abc import Mapping

from grammarkit.grammar import analysis
from grammarkit.grammar.ir import Choice
from grammarkit.grammar.roles import Role
from grammarkit.regression.evidence.rewrites import operators_in
from grammarkit.regression.terms.space import Space

PLUS, MINUS, TIMES, OVER, NUMBER = range(5)
_SPELLINGS = frozendict(
    {
        PLUS: re.compile(r"\+|\w*(add|plus)_*", re.IGNORECASE),
        MINUS: re.compile(r"-|\w*(sub|subtract|minus|neg|negative)_*", re.IGNORECASE),
        TIMES: re.compile(r"\*|\w*(mul|mult|multiply|times)_*", re.IGNORECASE),
        OVER: re.compile(r"/|aq|\w*(div|divide|division)_*", re.IGNORECASE),
    }
)


def linear_jobs(space: Space, roles: Mapping[Choice, Role]) -> dict[Choice, set[int]]:
    """The productions that do nothing but these jobs."""
    variables = {c for c, column in zip(space.choices, space.columns, strict=False) if column >= 0}
    users: dict[str, list[str]] = {name: [] for name in space.grammar.by_name}
    for rule, used in analysis.uses(space.grammar).items():
        for name in used:
            users[name].append(rule)
    varying = analysis.distances(users, {choice.rule for choice in variables})
    reached, jobs = analysis.reachable(space.grammar), {}
    for choice, role in roles.items():
        if choice in variables or choice.rule not in reached:
            continue
        if role in ("leaf", "structure") and varying.keys().isdisjoint(choice.production.uses):
            jobs[choice] = {NUMBER}
        elif (found := {_job(name) for name in operators_in(choice.production)}) and -1 not in found:
            if role != "function" or OVER not in found:
                jobs[choice] = found
    return jobs


def _job(operator: str) -> int:
    return next((job for job, names in _SPELLINGS.items() if names.fullmatch(operator)), -1)


def with_ways_there(space: Space, credit: Mapping[Choice, float]) -> dict[Choice, float]:
    """The same credit for the productions on a shortest way from the start rule to each."""
    grammar = space.grammar
    entrance: dict[str, Choice | None] = {grammar.start: None}
    queue = deque(entrance)
    while queue:
        rule = grammar[queue.popleft()]
        for production in rule.productions:
            for name in production.uses:
                if name not in entrance:
                    entrance[name] = Choice(rule.name, production)
                    queue.append(name)
    spread: dict[Choice, float] = {}
    for first, value in credit.items():
        choice: Choice | None = first
        while choice and spread.get(choice, 0) < value:
            spread[choice] = value
            choice = entrance[choice.rule]
    return spread
