"""The one mapper: plain functions over flat tables, which run as they are or compiled.

A derivation is the list of productions applied, leftmost first. The caller owns every buffer, and
`stack` must be as long as `derivation`.
"""

from typing import Protocol

from grammarkit.genome.tables import Ints, Tables

OUT_OF_CODONS = -1
OUT_OF_ROOM = -2
_HIGH_HALF = 1 << 32
_LOW_HALF = _HIGH_HALF - 1


class Chance(Protocol):
    """`random.Random` in Python, and `Dice` in compiled code."""

    def random(self) -> float: ...


def natural(number: int) -> int:
    """A number from 0 up. Told so, compiled code spares itself Python's care for negative ones."""
    return number


def either(condition: bool, yes: int, no: int) -> int:
    """Compiled, this never branches: a processor cannot foresee the shape of a random tree."""
    return yes if condition else no


def copy_text(source: Ints, begin: int, count: int, text: Ints, end: int) -> None:
    """Compiled, this may also spoil the next few bytes of `text`."""
    text[end : end + count] = source[begin : begin + count]


def derive(
    tables: Tables, genome: Ints, wraps: int, derivation: Ints, stack: Ints
) -> tuple[int, int]:
    """Map a genome. Returns the derivation's length (or why it has none) and the codons used."""
    rule, pending, length, used, position = tables.start, 0, 0, 0, 0
    budget = len(genome) * (wraps + 1)
    while pending >= 0:
        production = natural(tables.rule_first[rule])
        if tables.takes_codon[rule]:
            if used == budget:
                return OUT_OF_CODONS, used
            if position == len(genome):
                position = 0
            production += natural(genome[position]) % natural(tables.rule_width[rule])
            position += 1
            used += 1
        first = natural(tables.child_first[production])
        count = tables.child_first[production + 1] - first
        if length + pending + count >= len(derivation):
            return OUT_OF_ROOM, used
        derivation[length] = production
        length += 1
        # The first child is next, and the others wait on the stack, which starts at 1.
        waiting = stack[pending]
        if count > 2:
            for child in range(1, count):
                stack[pending + count - child] = tables.children[first + child]
        elif pending + 1 < len(stack):
            stack[pending + 1] = tables.children[first + 1]
        rule = natural(either(count > 0, tables.children[first], waiting))
        pending += count - 1
    return length, used


def render(tables: Tables, derivation: Ints, text: Ints, end: int, stack: Ints) -> int:
    """Write a whole derivation's sentence into `text` from `end` on. Returns the new end."""
    # An entry has a piece's number in its high half, and the children still to come in the low.
    # The nodes that are open overwrite the entries of those that have been read.
    for position in range(len(derivation)):
        production = natural(derivation[position])
        first = tables.child_first[production]
        count = tables.child_first[production + 1] - first
        stack[position] = (first + production) * _HIGH_HALF + count
    entry, pending, position = 1, -1, 0
    for _ in range(2 * len(derivation) - 1):
        descend = entry & _LOW_HALF > 0
        entry = stack[natural(either(descend, position, pending - 1))]
        position += descend
        pending += 2 * descend - 1
        stack[natural(pending)] = entry + _HIGH_HALF - 1
        piece = natural(entry >> 32)
        begin = tables.piece_first[piece]
        count = tables.piece_first[piece + 1] - begin
        if end + count > len(text):
            return OUT_OF_ROOM
        copy_text(tables.text, begin, count, text, end)
        end += count
    return end


def subtree_end(tables: Tables, derivation: Ints, root: int) -> int:
    """Where the subtree that starts at position `root` of a derivation ends."""
    pending = 1
    while pending:
        production = derivation[root]
        pending += tables.child_first[production + 1] - tables.child_first[production] - 1
        root += 1
    return root


def pick(tables: Tables, rule: int, levels: int, full: bool, chance: Chance) -> int:
    """Any of a rule's productions that fit in `levels`; `full` prefers recursive ones."""
    ordered, begin = tables.recursive_by_depth, tables.recursive_first[rule]
    high = tables.recursive_first[rule + 1]
    if not (full and begin < high and tables.production_depth[ordered[begin]] <= levels):
        ordered, begin = tables.by_depth, tables.rule_first[rule]
        high = tables.rule_first[rule + 1]
    low = high if tables.production_depth[ordered[high - 1]] <= levels else begin
    while low < high:
        middle = (low + high) // 2
        if tables.production_depth[ordered[middle]] <= levels:
            low = middle + 1
        else:
            high = middle
    production: int = ordered[begin + int(chance.random() * (low - begin))]
    return production


def grow(
    tables: Tables, root: int, depth: int, full: bool, chance: Chance, derivation: Ints, stack: Ints
) -> int:
    """A random derivation of rule `root`, at most `depth` deep if it can be. Gives its length.

    Once half of the buffer is spoken for, only the shallowest productions fit, so that a bushy
    grammar still finishes.
    """
    rule_count = len(tables.rule_width)
    stack[0] = depth * rule_count + root
    pending, length = 1, 0
    while pending:
        pending -= 1
        levels, rule = divmod(stack[pending], rule_count)
        if levels < tables.rule_depth[rule] or 2 * (length + pending) > len(derivation):
            levels = tables.rule_depth[rule]
        production = pick(tables, rule, levels, full, chance)
        first = tables.child_first[production]
        count = tables.child_first[production + 1] - first
        if length + pending + count >= len(derivation):
            return OUT_OF_ROOM
        derivation[length] = production
        length += 1
        for child in range(count):
            below = (levels - 1) * rule_count + tables.children[first + child]
            stack[pending + count - 1 - child] = below
        pending += count
    return length


def write_codons(
    tables: Tables, derivation: Ints, codon_values: int, chance: Chance, genome: Ints, end: int
) -> int:
    """Write codons that map to a derivation into `genome` from `end` on. Returns the new end.

    Each is a production's place in its rule, plus a random multiple of the rule's width if
    `codon_values` leaves room for one.
    """
    for production in derivation:
        rule = tables.production_rule[production]
        if tables.takes_codon[rule]:
            width = tables.rule_width[rule]
            multiple = int(chance.random() * (codon_values // width))
            genome[end] = production - tables.rule_first[rule] + width * multiple
            end += 1
    return end
