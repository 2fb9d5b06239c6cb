"""Each rule's productions as a trie, so that parsing costs the same however wide the rule is."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from grammarkit.genome.tables import FlatGrammar, Ints, Tables

OPEN, CLOSE, END = 256, 257, 258

_MARKERS = frozendict({b"{:": OPEN, b":}": CLOSE})
_UNIT = re.compile(rb"\{:|:\}|.", re.DOTALL)
_BITS = 63


class Tries(NamedTuple):
    """Node `r` is the root of rule `r`, and node `rule_count + r` stands for that rule finished."""

    start: int
    rule_count: int
    blocks: int  # 1 if phenotypes pass through the block filter
    production: Ints  # node -> the first production that ends there, or -1
    call_first: Ints  # node -> its first entry in `called` and `call_target`
    called: Ints
    call_target: Ints
    byte_first: Ints  # node -> its first entry in `bytes` and `byte_target`
    bytes: Ints
    byte_target: Ints
    bit: Ints  # byte or END -> its bit in `ahead`; bytes may share one
    ahead: Ints  # node -> bits of all that can come next


def build_tries(flat: FlatGrammar) -> Tries:
    tables, blocks = flat.tables, flat.grammar.blocks
    rule_count = len(tables.rule_width)
    # A label is a byte or a marker, or the complement of a rule's number.
    edges: list[dict[int, int]] = [{} for _ in range(2 * rule_count)]
    ending: dict[int, int] = {}
    for production, node in enumerate(tables.production_rule):
        for label in _labels(tables, production, blocks):
            node = edges[node].setdefault(label, len(edges))
            if node == len(edges):
                edges.append({})
        ending.setdefault(node, production)

    used = sorted({*labels for labels in edges})
    bit = [0] * (END + 1)
    for index, byte in enumerate([*(label for label in used if label >= 0), END]):
        bit[byte] = 1 + index % (_BITS - 1)
    calls = [[label for label in labels if label < 0] for labels in edges]
    return Tries(
        start=tables.start,
        rule_count=rule_count,
        blocks=int(blocks),
        production=[ending.get(node, -1) for node in range(len(edges))],
        call_first=[0, *accumulate(map(len, calls))],
        called=[~label for labels in calls for label in labels],
        call_target=[to for out in edges for label, to in out.items() if label < 0],
        byte_first=[0, *accumulate(len(a) - len(b) for a, b in zip(edges, calls, strict=True))],
        bytes=[label for out in edges for label in out if label >= 0],
        byte_target=[to for out in edges for label, to in out.items() if label >= 0],
        bit=bit,
        ahead=_lookahead(tables, edges, ending, bit),
    )


def _labels(tables: Tables, production: int, blocks: bool) -> Iterator[int]:
    first, end = tables.child_first[production : production + 2]
    for child in range(first, end + 1):
        piece = child + production
        text = tables.text[tables.piece_first[piece] : tables.piece_first[piece + 1]]
        if blocks:
            yield from (_MARKERS.get(unit, unit[0]) for unit in _UNIT.findall(bytes(text)))
        else:
            yield from text
        if child < end:
            yield ~tables.children[child]


def _lookahead(
    tables: Tables, edges: list[dict[int, int]], ending: dict[int, int], bit: list[int]
) -> list[int]:
    """Looking one byte ahead keeps right recursion linear, and most items from being made."""
    rule_count = len(tables.rule_width)
    ahead = [0] * len(edges)
    ahead[rule_count + tables.start] = 1 << bit[END]
    heirs = defaultdict(list)
    for node, out in enumerate(edges):
        for label, target in out.items():
            if label >= 0:
                ahead[node] |= 1 << bit[label]
            else:
                heirs[~label].append(node)
                heirs[target].append(rule_count + ~label)
    for node, production in ending.items():
        heirs[rule_count + tables.production_rule[production]].append(node)
    changed = [node for node in heirs if ahead[node]]
    while changed:
        node = changed.pop()
        for heir in heirs.get(node, ()):
            if ahead[node] & ~ahead[heir]:
                ahead[heir] |= ahead[node]
                changed.append(heir)
    return ahead
