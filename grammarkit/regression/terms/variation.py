"""New terms from old, compiled. A term is a derivation, so every variant is in the grammar."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarkit.compiled import subroutine
from grammarkit.genome.compiled_mapper import grow, subtree_end
from grammarkit.genome.mapper import Chance
from grammarkit.genome.tables import Tables

LONGEST = 160  # productions in one term
NO_TERM = -1
# Each move's share of the steps, added up.
_NEW, _REGROW, _WRAP, _HOIST, _CROSS, _SWITCH = 0.15, 0.43, 0.73, 0.81, 0.87, 0.95
_DEPTHS = 5  # a fresh tree is up to this much deeper than it need be
_BORROWING = 0.3


class Terms(NamedTuple):
    """Derivations, one to a row. The last two rows are scratch."""

    productions: NDArray[np.int32]
    genes: NDArray[np.float64]  # at each constant's production, its value free of units
    lengths: NDArray[np.int64]
    stack: NDArray[np.int64]


class Odds(NamedTuple):
    """How productions are drawn."""

    constant: int  # the production that stands for a constant to fit
    banned: NDArray[np.bool_]
    is_variable: NDArray[np.bool_]
    ceilings: NDArray[np.float64]  # the summed odds of a rule's variables, up to each production


def new_terms(slots: int) -> Terms:
    rows = slots + 2
    return Terms(
        np.zeros((rows, LONGEST), np.int32),
        np.zeros((rows, LONGEST)),
        np.zeros(rows, np.int64),
        np.zeros(LONGEST, np.int64),
    )


@subroutine
def copy_term(terms: Terms, source: int, into: int) -> None:
    terms.lengths[into] = terms.lengths[source]
    for place in range(terms.lengths[source]):
        terms.productions[into, place] = terms.productions[source, place]
        terms.genes[into, place] = terms.genes[source, place]


@subroutine
def _gene(chance: Chance) -> float:
    """A logistic draw: mostly within the spread of the data, and sometimes well beyond."""
    share = chance.random()
    return 0.9 * math.log((share + 1e-9) / (1.0 - share))


@subroutine
def _graft(tables: Tables, terms: Terms, host: int, root: int, donor: int, start: int) -> bool:
    """Replace the subtree of `host` at `root` by that of another row. False if it is too long."""
    productions, genes = terms.productions, terms.genes
    end = subtree_end(tables, productions[host], root)
    added = subtree_end(tables, productions[donor], start) - start
    shift, length = added - (end - root), terms.lengths[host]
    if length + shift >= LONGEST:
        return False
    for step in range(length - end):
        place = length - 1 - step if shift > 0 else end + step
        productions[host, place + shift] = productions[host, place]
        genes[host, place + shift] = genes[host, place]
    for step in range(added):
        productions[host, root + step] = productions[donor, start + step]
        genes[host, root + step] = genes[donor, start + step]
    terms.lengths[host] = length + shift
    return True


@subroutine
def _find(
    rules: NDArray[np.int32],
    derivation: NDArray[np.int32],
    begin: int,
    end: int,
    rule: int,
    chance: Chance,
) -> int:
    """A random place in a stretch of a derivation where `rule` is expanded."""
    found, seen = NO_TERM, 0
    for place in range(begin, end):
        if rules[derivation[place]] == rule:
            seen += 1
            if seen == 1 or chance.random() * seen < 1.0:
                found = place
    return found


@subroutine
def vary(tables: Tables, odds: Odds, terms: Terms, count: int, chance: Chance) -> tuple[bool, int]:
    """Write a new term in row `count`. Returns whether there is one, and its parent's row."""
    rules, child = tables.production_rule, terms.productions[count]
    spare = len(terms.lengths) - 1
    fresh = terms.productions[spare]
    move = chance.random() if count else 0.0
    parent, other = int(chance.random() * count), int(chance.random() * count)
    root, end, rule = 0, 0, tables.start
    if move >= _NEW:
        copy_term(terms, parent, count)
        for _ in range(8):
            root = int(chance.random() * terms.lengths[count])
            rule = rules[child[root]]
            leaf = tables.child_first[child[root]] == tables.child_first[child[root] + 1]
            if move >= _SWITCH:
                if child[root] == odds.constant:
                    step = _gene(chance)
                    terms.genes[count, root] += step * chance.random() ** 2
                    return True, parent
            elif tables.rule_width[rule] > 1 and not (leaf and _REGROW <= move < _CROSS):
                break
        end = subtree_end(tables, child, root)

    if _WRAP <= move < _CROSS:
        donor = parent if move < _HOIST else other
        begin, end = (root + 1, end) if move < _HOIST else (0, terms.lengths[other])
        start = _find(rules, terms.productions[donor], begin, end, rule, chance)
        return start >= 0 and _graft(tables, terms, count, root, donor, start), parent

    if _CROSS <= move < _SWITCH:
        first = tables.child_first[child[root]]
        arity = tables.child_first[child[root] + 1] - first
        for _ in range(8 if arity else 0):
            drawn = tables.rule_first[rule] + int(chance.random() * tables.rule_width[rule])
            theirs = tables.child_first[drawn]
            alike = drawn != child[root] and tables.child_first[drawn + 1] - theirs == arity
            for index in range(arity if alike else 0):
                alike &= tables.children[theirs + index] == tables.children[first + index]
            if alike:
                child[root] = drawn
                return True, parent

    wrapping = _REGROW <= move < _WRAP
    depth = tables.rule_depth[rule] + wrapping + int(_DEPTHS * chance.random() ** 1.5)
    length = grow(tables, rule, depth, wrapping, chance, fresh, terms.stack)
    if length < 0:
        return False, parent
    terms.lengths[spare] = length
    for place in range(length):
        if fresh[place] == odds.constant:
            terms.genes[spare, place] = _gene(chance)
        elif odds.is_variable[fresh[place]]:
            low = tables.rule_first[rules[fresh[place]]]
            high = tables.rule_first[rules[fresh[place]] + 1] - 1
            drawn_odds = chance.random() * odds.ceilings[high]
            while low < high:
                middle = (low + high) // 2
                if odds.ceilings[middle] <= drawn_odds:
                    low = middle + 1
                else:
                    high = middle
            fresh[place] = low

    # Parts of the model go into the fresh tree: of any term by chance, then of what it replaces.
    for own in range(2):
        if not (wrapping if own else count > 0 and chance.random() < _BORROWING):
            continue
        donor = parent if own else other
        begin, stop = (root, end) if own else (0, terms.lengths[other])
        for _ in range(6):
            start = begin + int(chance.random() ** (4 if own else 1) * (stop - begin))
            wanted = rules[terms.productions[donor, start]]
            hole = _find(rules, fresh, min(1, length), terms.lengths[spare], wanted, chance)
            if hole >= 0:
                _graft(tables, terms, spare, hole, donor, start)
                break
    if move < _NEW:
        copy_term(terms, spare, count)
        return True, NO_TERM
    return _graft(tables, terms, count, root, spare, 0), parent
