"""Carrying a population over to a pruned grammar: LARM for most, and repair for those it hits."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from grammarkit.compiled import kernel, subroutine
from grammarkit.evolution.genetics import Genetics
from grammarkit.evolution.population import UNMAPPED, Population, Records
from grammarkit.genome import larm
from grammarkit.genome.compiled_mapper import grow, subtree_end, write_codons
from grammarkit.genome.dice import Dice
from grammarkit.genome.larm import PRUNED
from grammarkit.genome.mapper import OUT_OF_ROOM, Chance, natural
from grammarkit.genome.tables import Ints, Tables

_reencode = subroutine(larm.reencode)
_NONE = -1


def carry_over(
    population: Population, smaller: Genetics, chance: np.random.Generator, *, mend: bool
) -> tuple[Population, NDArray[np.bool_]]:
    """The same individuals in the same order, and which of them used a pruned production.

    Those are mended, or else keep their codons and become whatever these now map to. All keep
    their old losses, and `population` itself is untouched.
    """
    old, new = population.genetics.flat, smaller.flat
    translated = np.array(larm.translation(old, new), np.int32)
    kept = translated != PRUNED
    rules = np.full(len(old.tables.rule_width), _NONE, np.int32)
    rules[old.arrays.production_rule[kept]] = new.arrays.production_rule[translated[kept]]
    hit = np.zeros(len(population), np.bool_)
    moved = replace(population.tidied(), genetics=smaller)
    room = smaller.max_nodes + int(population.individuals["length"].max())
    grammars = (old.arrays, new.arrays, translated, rules)
    buffers = (*smaller.scratch(), np.zeros(smaller.max_nodes + 1, np.int64))
    mending = (mend, smaller.codon_values, Dice.of(chance))
    moved = moved.filled(_carry, room, hit, *grammars, *mending, *buffers)
    return moved.mapped(), hit


@kernel
def _carry(
    individuals: Records,
    done: int,
    cells: Ints,
    end: int,
    last: int,
    hit: Ints,
    old: Tables,
    new: Tables,
    translated: Ints,
    rules: Ints,
    mend: bool,
    codon_values: int,
    chance: Chance,
    mended: Ints,
    stack: Ints,
    jumps: Ints,
) -> tuple[int, int]:
    while done < len(individuals) and end <= last:
        one = individuals[done]
        done += 1
        if not one.nodes:
            continue
        tree = cells[one.tree : one.tree + one.nodes]
        genome = cells[one.genome : one.genome + one.length]
        stop = _reencode(old, new, translated, tree, genome, cells, end)
        hit[done - 1] = stop == PRUNED
        if stop == PRUNED and mend:
            nodes = _mend(old, new, translated, rules, tree, chance, mended, stack, jumps)
            if nodes > 0:
                stop = write_codons(new, mended[:nodes], codon_values, chance, cells, end)
                for codon in genome[one.used :]:
                    cells[stop] = codon
                    stop += 1
        one.used = UNMAPPED
        if stop != PRUNED:
            one.genome, one.length, end = end, stop - end, stop
    return done, end


@subroutine
def _mend(
    old: Tables,
    new: Tables,
    translated: Ints,
    rules: Ints,
    tree: Ints,
    chance: Chance,
    mended: Ints,
    stack: Ints,
    jumps: Ints,
) -> int:
    """Copy a derivation. A pruned node is bypassed, or swapped for a like one, or regrown.

    `jumps[position]` is where to go on, if the siblings of a promoted operand begin there.
    """
    for position in range(len(tree) + 1):
        jumps[position] = 0
    position = length = natural(0)
    while position < len(tree):
        if length + 1 >= len(mended):
            return OUT_OF_ROOM
        production = tree[position]
        successor = translated[production]
        if successor == PRUNED:
            rule = natural(rules[old.production_rule[production]])
            stop = subtree_end(old, tree, position)
            operand = _operand(old, rules, tree, position, rule, chance)
            # In `<e> ::= <unary>` with `<unary> ::= sin(<e>)`, the bypass starts one level up.
            if operand == _NONE and length and _only_passes_on(new, mended[length - 1]):
                above = natural(new.production_rule[mended[length - 1]])
                operand = _operand(old, rules, tree, position, above, chance)
                length -= operand != _NONE
            if operand != _NONE:
                position, siblings = operand, subtree_end(old, tree, operand)
                if siblings < stop:
                    jumps[siblings] = stop
                continue
            successor = _stand_in(old, new, rules, production, rule, chance)
            if successor == PRUNED:
                depth = natural(new.rule_depth[rule] + 1)
                # `rule < 0` is false, but no literal, for which `grow` would compile again.
                nodes = grow(new, rule, depth, rule < 0, chance, mended[length:], stack)
                if nodes < 0:
                    return OUT_OF_ROOM
                position, length = stop, length + nodes
        if successor != PRUNED:
            mended[length] = successor
            position, length = position + 1, length + 1
        while jumps[position]:
            position = jumps[position]
    return int(length)


@subroutine
def _operand(old: Tables, rules: Ints, tree: Ints, root: int, rule: int, chance: Chance) -> int:
    """The position of a random child of `root` that belongs to the new grammar's `rule`."""
    chosen, seen, position = _NONE, 0, root + 1
    for child in old.children[old.child_first[tree[root]] : old.child_first[tree[root] + 1]]:
        if rules[child] == rule:
            seen += 1
            if chance.random() * seen < 1:
                chosen = position
        position = subtree_end(old, tree, position)
    return chosen


@subroutine
def _only_passes_on(tables: Tables, production: int) -> bool:
    first = tables.child_first[production]
    return bool(
        tables.child_first[production + 1] == first + 1
        and tables.piece_first[first + production] == tables.piece_first[first + production + 2]
    )


@subroutine
def _stand_in(old: Tables, new: Tables, rules: Ints, pruned: int, rule: int, chance: Chance) -> int:
    """A random production of `rule` that has the same children as the pruned one."""
    wanted = old.children[old.child_first[pruned] : old.child_first[pruned + 1]]
    chosen, seen = PRUNED, 0
    for production in range(new.rule_first[rule], new.rule_first[rule + 1]):
        first = new.child_first[production]
        alike = new.child_first[production + 1] - first == len(wanted)
        for child in range(len(wanted)):
            alike = alike and new.children[first + child] == rules[wanted[child]]
        if alike:
            seen += 1
            if chance.random() * seen < 1:
                chosen = production
    return chosen
