"""Credit for what the term search supplies by itself: the sum of its terms, and their weights.

A GE run has to derive those from the grammar, so the productions that add, subtract, and make or
multiply by constants are not useless for being absent from the terms.
"""

import re
from collections import deque
from collections.abc import Mapping, Sequence

from grammarkit.grammar import analysis
from grammarkit.grammar.ir import Choice
from grammarkit.grammar.roles import Role
from grammarkit.regression.evidence.rewrites import operators_in
from grammarkit.regression.terms.space import Space

type Jobs = Mapping[Choice, set[int]]

PLUS, MINUS, TIMES, OVER, NUMBER = range(5)
_UNEQUAL_WEIGHTS = 1.25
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
    # The index of a constant to fit is no variable, though one rule may derive both.
    hoisted = space.flat.grammar
    productions = (production for rule in hoisted.rules for production in rule.productions)
    plain = dict(zip(space.choices, productions, strict=False))
    users: dict[str, list[str]] = {name: [] for name in hoisted.by_name}
    for rule, used in analysis.uses(hoisted).items():
        for name in used:
            users[name].append(rule)
    varying = analysis.distances(users, {choice.rule for choice in variables})
    reached, jobs = analysis.reachable(space.grammar), {}
    for choice, role in roles.items():
        if choice in variables or choice.rule not in reached:
            continue
        found = {_job(name) for name in operators_in(choice.production)}
        # `1/<e>` divides, but is a function of its own.
        is_linear = found and -1 not in found and not (role == "function" and OVER in found)
        if role in ("leaf", "structure") and varying.keys().isdisjoint(plain[choice].uses):
            jobs[choice] = {NUMBER}
        elif is_linear:
            jobs[choice] = found
    return jobs


def _job(operator: str) -> int:
    return next((job for job, names in _SPELLINGS.items() if names.fullmatch(operator)), -1)


def can_add(jobs: Jobs) -> bool:
    return any({PLUS, MINUS} & done for done in jobs.values())


def credit(
    jobs: Jobs, weights: Sequence[float], of_model: float, of_summing: float
) -> dict[Choice, float]:
    """The worth of each job, from that of a model with these weights, and that of its sum."""
    has_numbers = {NUMBER} in jobs.values()
    scaling = of_model / 2 * has_numbers
    sizes = [abs(weight) for weight in weights] or [1.0]
    # With no constants, products and quotients are what can bring two terms to one scale.
    balancing = of_summing / 2 * (not has_numbers and max(sizes) > _UNEQUAL_WEIGHTS * min(sizes))
    of_job = {
        PLUS: max(of_summing, scaling),
        MINUS: max(of_summing, scaling) * (min(weights, default=0) < 0),
        TIMES: max(scaling, balancing),
        OVER: balancing,
        NUMBER: scaling,
    }
    return {choice: min(of_job[job] for job in done) for choice, done in jobs.items()}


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
