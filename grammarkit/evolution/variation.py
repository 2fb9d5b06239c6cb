"""Selection, crossover and mutation.

A subtree's codons lie side by side in the genome, so every operator is a splice of codons.
"""

import math
from typing import NamedTuple

import numpy as np

from grammarkit.compiled import kernel, subroutine
from grammarkit.evolution.population import UNMAPPED, Population, Records, blank
from grammarkit.genome.compiled_mapper import copy_span, grow, write_codons
from grammarkit.genome.dice import Dice
from grammarkit.genome.mapper import Chance, natural
from grammarkit.genome.tables import Ints, Tables

_MUTANT_EXTRA_LEVELS = 4
_UNCHANGED = 1 << 62


class _Operators(NamedTuple):
    tournament_size: int
    crossover_rate: float
    cut_subtrees: bool
    cut_used: bool
    flip_bits: bool
    mean_gap: float  # between point mutations, on the logarithmic scale; below 0 for none
    codon_bits: int
    max_codons: int


def breed(parents: Population, count: int, chance: np.random.Generator) -> Population:
    """`count` mapped children of a sorted population, in cells that hold their parents too."""
    genetics, settings = parents.genetics, parents.genetics.settings
    rate = float(settings.mutation_chance)
    pointwise = settings.mutation != "subtree" and rate > 0
    operators = _Operators(
        int(settings.tournament_size),
        float(settings.crossover_rate),
        settings.crossover == "subtree",
        settings.crossover != "one-point",
        settings.mutation == "bit",
        (0.0 if rate == 1 else -1 / math.log1p(-rate)) if pointwise else -1.0,
        int(genetics.codon_bits),
        int(settings.max_codons),
    )
    tables, room = genetics.flat.arrays, 2 * settings.max_codons
    children, dice = parents.having(blank(count)), Dice.of(chance)
    children = children.filled(_breed, room, parents.individuals, tables, operators, dice).mapped()
    if settings.mutation != "subtree":
        return children
    room += genetics.max_nodes
    regrowth = (tables, operators, rate, dice, *genetics.scratch())
    return children.filled(_mutate_subtrees, room, *regrowth).mapped()


@kernel
def _breed(
    children: Records,
    done: int,
    cells: Ints,
    end: int,
    last: int,
    parents: Records,
    tables: Tables,
    operators: _Operators,
    chance: Chance,
) -> tuple[int, int]:
    while done < len(children) and end <= last:
        mother = parents[_tournament(len(parents), operators.tournament_size, chance)]
        father = parents[_tournament(len(parents), operators.tournament_size, chance)]
        # A child is one parent's genome, with the span that it gives replaced by the other's.
        given = taken = (0, 0)
        crossed = chance.random() < operators.crossover_rate
        if crossed and operators.cut_subtrees and mother.nodes and father.nodes:
            given, taken = _matching_subtrees(tables, cells, mother, father, chance)
        elif crossed:
            given = (_cut(mother, operators.cut_used, chance), mother.length)
            taken = (_cut(father, operators.cut_used, chance), father.length)
        for child in children[done : done + 2]:
            limit = end + operators.max_codons
            stop = _copy(cells, mother.genome, mother.genome + given[0], end, limit)
            stop = _copy(cells, father.genome + taken[0], father.genome + taken[1], stop, limit)
            stop = _copy(
                cells, mother.genome + given[1], mother.genome + mother.length, stop, limit
            )
            child.genome, child.length = end, stop - end
            changed = given[0] if crossed else _UNCHANGED
            if operators.mean_gap >= 0:
                changed = min(changed, _mutate(cells[end:stop], operators, chance))
            if mother.nodes and mother.used <= min(changed, child.length):
                child.tree, child.nodes = mother.tree, mother.nodes
                child.used, child.key = mother.used, mother.key
            end = stop
            done += 1
            mother, father, given, taken = father, mother, taken, given
    return done, end


@subroutine
def _tournament(count: int, size: int, chance: Chance) -> int:
    """The population is sorted, so the winner is the entrant with the lowest number."""
    winner = 1.0
    for _ in range(size):
        winner = min(winner, chance.random())
    return int(winner * count)


@subroutine
def _cut(parent: Records, in_used: bool, chance: Chance) -> int:
    length = min(parent.used, parent.length) if in_used and parent.nodes else parent.length
    return int(chance.random() * (length + 1))


@subroutine
def _copy(cells: Ints, begin: int, stop: int, end: int, limit: int) -> int:
    """Append a span of cells at `end`, as far as `limit` allows. Returns the new end."""
    count = max(0, min(stop - begin, limit - end))
    copy_span(cells, begin, count, cells, end)
    return end + count


@subroutine
def _mutate(genome: Ints, operators: _Operators, chance: Chance) -> int:
    """Skip from one mutation to the next. Returns the position of the first."""
    bits = operators.codon_bits
    sites = len(genome) * bits if operators.flip_bits else len(genome)
    first, site = _UNCHANGED, -1
    while True:
        gap = -operators.mean_gap * math.log(1 - chance.random())
        if not site + 1 + gap < sites:
            return first
        site += 1 + int(gap)
        if operators.flip_bits:
            position = site // bits
            genome[position] ^= 1 << (site - position * bits)
        else:
            position = site
            genome[position] = int(chance.random() * (1 << bits))
        first = min(first, position)


@subroutine
def _matching_subtrees(
    tables: Tables, cells: Ints, mother: Records, father: Records, chance: Chance
) -> tuple[tuple[int, int], tuple[int, int]]:
    """The codons of a random subtree of each parent, both of one rule."""
    hers = cells[mother.tree : mother.tree + mother.nodes]
    his = cells[father.tree : father.tree + father.nodes]
    # If he has no use for her rule, the node before is tried: at the latest the roots match.
    node, matches = int(chance.random() * len(hers)) + 1, 0
    while not matches:
        node -= 1
        rule = tables.production_rule[hers[node]]
        low, high = tables.rule_first[rule], tables.rule_first[rule + 1]
        for production in his:
            matches += (low <= production) & (production < high)
    other, skipped = -1, int(chance.random() * matches)
    while skipped >= 0:
        other += 1
        skipped -= (low <= his[other]) & (his[other] < high)
    return _codons_of(tables, hers, node), _codons_of(tables, his, other)


@subroutine
def _codons_of(tables: Tables, derivation: Ints, root: int) -> tuple[int, int]:
    """The span of the genome that the subtree at `root` was mapped from."""
    begin = 0
    for production in derivation[:root]:
        begin += tables.takes_codon[natural(tables.production_rule[natural(production)])]
    stop, pending = begin, 1
    while pending:
        production = natural(derivation[natural(root)])
        stop += tables.takes_codon[natural(tables.production_rule[production])]
        pending += tables.child_first[production + 1] - tables.child_first[production] - 1
        root += 1
    return begin, stop


@kernel
def _mutate_subtrees(
    children: Records,
    done: int,
    cells: Ints,
    end: int,
    last: int,
    tables: Tables,
    operators: _Operators,
    rate: float,
    chance: Chance,
    derivation: Ints,
    stack: Ints,
) -> tuple[int, int]:
    while done < len(children) and end <= last:
        child = children[done]
        done += 1
        if not (child.nodes and chance.random() < rate):
            continue
        tree = cells[child.tree : child.tree + child.nodes]
        root = int(chance.random() * len(tree))
        rule = natural(tables.production_rule[tree[root]])
        depth = tables.rule_depth[rule] + 1 + int(chance.random() * _MUTANT_EXTRA_LEVELS)
        room = derivation[: operators.max_codons // 2]
        nodes = grow(tables, rule, depth, rate < 0, chance, room, stack)
        if nodes < 0:
            continue
        begin, stop = _codons_of(tables, tree, root)
        limit, values = end + operators.max_codons, 1 << operators.codon_bits
        written = _copy(cells, child.genome, child.genome + begin, end, limit)
        written = write_codons(tables, derivation[:nodes], values, chance, cells, written)
        written = _copy(cells, child.genome + stop, child.genome + child.length, written, limit)
        child.genome, child.length, child.used = end, min(written, limit) - end, UNMAPPED
        end += child.length
    return done, end
