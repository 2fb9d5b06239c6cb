"""The one mapper: plain functions over flat tables, which run as they are or compiled.

A derivation is the list of productions applied, leftmost first. The caller owns every buffer, and
`stack` must be as long as `derivation`.
"""

from typing import Protocol

from grammarkit.genome.tables import Ints, Tables

OUT_OF_CODONS = -1
OUT_OF_ROOM = -2


class Chance(Protocol):
    """`random.Random` in Python, and NumPy's `Generator` in compiled code."""

    def random(self) -> float: ...


def derive(
    tables: Tables, genome: Ints, wraps: int, derivation: Ints, stack: Ints
) -> tuple[int, int]:
    """Map a genome. Returns the derivation's length (or why it has none) and the codons used."""
    stack[0] = tables.start
    pending, length, used, position = 1, 0, 0, 0
    budget = len(genome) * (wraps + 1)
    while pending:
        pending -= 1
        rule = stack[pending]
        production = tables.rule_first[rule]
        if tables.takes_codon[rule]:
            if used == budget:
                return OUT_OF_CODONS, used
            if position == len(genome):
                position = 0
            production += genome[position] % tables.rule_width[rule]
            position += 1
            used += 1
        first = tables.child_first[production]
        count = tables.child_first[production + 1] - first
        if length + pending + count >= len(derivation):
            return OUT_OF_ROOM, used
        derivation[length] = production
        length += 1
        for child in range(count):
            stack[pending + count - 1 - child] = tables.children[first + child]
        pending += count
    return length, used


def render(tables: Tables, derivation: Ints, text: Ints, end: int, stack: Ints) -> int:
    """Write a whole derivation's sentence into `text` from `end` on. Returns the new end."""
    pending = 0
    for production in derivation:
        first = tables.child_first[production]
        count = tables.child_first[production + 1] - first
        piece = first + production
        # An entry is twice a piece's number, plus 1 if that piece closes its production.
        entry = 2 * piece + 1
        if count:
            entry -= 1
            for later in range(count):
                stack[pending] = 2 * (piece + count - later) + (later == 0)
                pending += 1
        while True:
            begin, stop = tables.piece_first[entry >> 1], tables.piece_first[(entry >> 1) + 1]
            if end + stop - begin > len(text):
                return OUT_OF_ROOM
            while begin < stop:
                text[end] = tables.text[begin]
                end += 1
                begin += 1
            if not (entry & 1 and pending):
                break
            pending -= 1
            entry = stack[pending]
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
    """One of a rule's productions that fit in `levels`, uniformly; `full` prefers recursive ones."""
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
