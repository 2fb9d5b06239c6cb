"""The chance that a random genome maps, and how many codons it then uses."""

import bisect
import itertools
import math
from collections import Counter
from typing import Literal, NamedTuple
lazy import random

from grammarkit.errors import SettingsError
from grammarkit.grammar import analysis, ranges
from grammarkit.grammar.ir import CodonValue, Grammar, OpenRange, Production

type CodonPolicy = Literal["lazy", "eager"]
# Each rule that spends a codon, with the odds of each bag of such rules that it can leave to do.
type Process = dict[str, dict[tuple[str, ...], float]]

BYTE_VALUES = 256
GENOME_LENGTH = 100
ASSUMED_RANGE = 10
# The exact figures cost about 0.2 ms for each term, and past this many a sample is cheaper.
_MOST_TERMS = 3_000
_SAMPLES = 5_000
# Stands for every rule that spends one codon and is then done.
_LAST = ""


class Odds(NamedTuple):
    """For genomes of `GENOME_LENGTH` codons, with each alternative of a rule equally likely."""

    chance: float
    median_codons: int | None
    exact: bool


def codon_policy(grammar: Grammar, codons: CodonPolicy | None = None) -> CodonPolicy:
    """The policy given, or else that of the grammar's dialect."""
    if codons not in (None, "lazy", "eager"):
        raise SettingsError(f"codons must be 'lazy' or 'eager', got {codons!r}")
    return codons or ("eager" if grammar.dialect == "ponyge2" else "lazy")


def mapping_odds(grammar: Grammar, codons: CodonPolicy | None = None) -> Odds:
    """A range that has no value counts as `ASSUMED_RANGE` alternatives."""
    process, start = _process(grammar, codon_policy(grammar, codons))
    exact = sum(1 + len(bag) for bags in process.values() for bag in bags) <= _MOST_TERMS
    lengths = _exact_lengths(process, start) if exact else _sampled_lengths(process, start)
    cumulative = list(itertools.accumulate(lengths))
    chance = cumulative[-1]
    median = bisect.bisect_left(cumulative, chance / 2 * (1 - 1e-12)) if chance else None
    return Odds(min(1.0, chance), median, exact)


def _process(grammar: Grammar, codons: CodonPolicy) -> tuple[Process, tuple[str, ...]]:
    graph = analysis.uses(grammar)
    free = {
        rule.name: rule.productions[0]
        for rule in grammar.rules
        if codons == "lazy"
        and len(rule.productions) == 1
        and not ranges.parameter_of(rule.productions[0])
    }
    kinds = {rule.name: Counter(map(_kind, rule.productions)) for rule in grammar.rules}
    stands_for: dict[str, tuple[str, ...]] = {
        name: (name if any(uses or values for uses, values, _ in found) else _LAST,)
        for name, found in kinds.items()
    }

    def bag(uses: tuple[str, ...], values: int) -> tuple[str, ...]:
        names = [*stands_for[name] for name in uses] + [_LAST] * values
        # Each spends a codon, so one more than the genome has is as good as any number more.
        return tuple(sorted(names[: GENOME_LENGTH + 1]))

    for name in analysis.bottom_up({n: [u for u in graph[n] if u in free] for n in free}):
        stands_for[name] = bag(*_kind(free[name])[:2])
    process: Process = {_LAST: {(): 1.0}}
    for name in analysis.distances(graph, [grammar.start]):
        if name not in free and stands_for[name] != (_LAST,):
            counts: Counter[tuple[str, ...]] = Counter()
            for (uses, values, is_range), count in kinds[name].items():
                counts[bag(uses, values)] += count * (ASSUMED_RANGE if is_range else 1)
            total = counts.total()
            process[name] = {names: count / total for names, count in counts.items()}
    return process, stands_for[grammar.start]


def _kind(production: Production) -> tuple[tuple[str, ...], int, bool]:
    """All that the odds depend on: the rules used, the codon values, and whether it is a range."""
    types = list(map(type, production.symbols))
    return production.uses, types.count(CodonValue), OpenRange in types


def _exact_lengths(process: Process, start: tuple[str, ...]) -> list[float]:
    """The chance of each length. A bag's series is the product of those of its rules."""
    series: dict[tuple[str, ...], list[float]] = {(): [1.0, *[0.0] * GENOME_LENGTH]}
    series |= {(name,): [0.0] for name in process}
    products = []
    for bag in [start, *[*bags for bags in process.values()]]:
        for size in range(2, len(bag) + 1):
            if bag[:size] not in series:
                series[bag[:size]] = [0.0]
                factors = series[bag[: size - 1]], series[bag[size - 1 : size]]
                products.append((series[bag[:size]], *factors))
    sums = [
        (series[name,], list(bags.values()), [series[bag] for bag in bags])
        for name, bags in process.items()
    ]
    for length in range(1, GENOME_LENGTH + 1):
        for result, weights, terms in sums:
            result.append(math.sumprod(weights, [term[length - 1] for term in terms]))
        for result, left, right in products:
            result.append(math.sumprod(left, right[::-1]))
    return series[start]


def _sampled_lengths(process: Process, start: tuple[str, ...]) -> list[float]:
    chance = random.Random(0)
    tables = {
        name: (list(bags), list(itertools.accumulate(bags.values()))[:-1])
        for name, bags in process.items()
    }
    lengths = [0.0] * (GENOME_LENGTH + 1)
    for _ in range(_SAMPLES):
        pending, used = list(start), 0
        while pending and used + len(pending) <= GENOME_LENGTH:
            bags, bounds = tables[pending.pop()]
            pending += bags[bisect.bisect(bounds, chance.random())]
            used += 1
        if not pending:
            lengths[used] += 1 / _SAMPLES
    return lengths
