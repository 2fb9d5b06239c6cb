"""From a sentence to a shortest derivation: Earley's algorithm over one trie for each rule.

Like the mapper, this runs as it is or compiled, so the caller owns every buffer. A *call* is a rule
begun at some position, and an *item* is a trie node that a call has reached. Each item keeps the
cheapest way to it, which settles ambiguous, empty and cyclic rules alike.

The block filter is undone on the way: an item's *layout* holds the block level, and how much of the
next line's margin has been written since the last line break.
"""

from typing import NamedTuple

from grammarkit.genome.tables import Ints
from grammarkit.genome.tries import CLOSE, END, OPEN, Tries

NO_PARSE, OUT_OF_ROOM, OUT_OF_WORK = -1, -2, -3

NODE, CALL, LAYOUT, COST, PREVIOUS, CHILD, AMBIGUOUS, SIBLING, PROGRESS, ITEM_SIZE = range(10)
RULE, ENTRY_LAYOUT, LATEST_ITEM, WAITER, EARLIER_CALL, CALL_SIZE = range(6)
ITEM, TARGET, NEXT_WAITER, WAITER_SIZE = range(4)
ITEMS, LINKS, FIRST_ITEM, FIRST_LINK, REDO, WORK, FULL, AHEAD, POSITION, REGISTERS = range(10)
NEW, IMPROVED, DONE = range(3)

_LEVEL = 2**16  # layout = level * _LEVEL + (0 within a line, else 1 + the margin written)
_SPARE_LEVELS = 8
_COST_CAP = 2**30
_TAB, _BREAK, _RETURN, _SPACE = b"\t\n\r "


class Chart(NamedTuple):
    items: Ints
    links: Ints  # calls, and the items that wait for them
    latest_call: Ints  # by rule
    registers: Ints


def parse(tries: Tries, text: Ints, work: int, hasty: bool, chart: Chart) -> int:
    """The item that derives all of `text`, or why there is none.

    `hasty` drops most readings of an ambiguous text, and with them the promise to find a shortest.
    """
    items, at = chart.items, chart.registers
    for register in range(REGISTERS):
        at[register] = 0
    for rule in range(tries.rule_count):
        chart.latest_call[rule] = -1
    root = call_rule(chart, tries.start, tries.blocks)
    spare = 1 if hasty else _SPARE_LEVELS
    position, deepest = 0, spare
    while True:
        at[POSITION] = resume = position
        at_break = tries.blocks and (position == len(text) or text[position] == _BREAK)
        while at_break and resume < len(text) and is_blank(text[resume]):
            resume += 1
        margin = min(resume - position - 1, _LEVEL - 3)
        deepest = max(deepest, margin // 2 + spare)
        byte = int(text[resume]) if resume < len(text) else END
        at[AHEAD] = -1 if at_break else 1 << int(tries.bit[byte])
        item = first = at[FIRST_ITEM]
        while item < at[ITEMS]:
            if items[item + PROGRESS] != DONE:
                advance(tries, chart, item, hasty)
                if at_break:
                    cross_layout(tries, chart, item, text, margin, -spare, deepest)
                if at[FULL] or at[WORK] > work:
                    return OUT_OF_ROOM if at[FULL] else OUT_OF_WORK
            item += ITEM_SIZE
            if item == at[ITEMS] and at[REDO]:
                item, at[REDO] = first, 0
        if byte == END:
            return cheapest_finished(tries, chart, root)
        at[FIRST_ITEM], at[FIRST_LINK], at[AHEAD] = at[ITEMS], at[LINKS], -1
        written = margin + 1 if at_break else 0
        for item in range(first, at[FIRST_ITEM], ITEM_SIZE):
            node, layout = items[item + NODE], items[item + LAYOUT]
            for edge in range(tries.byte_first[node], tries.byte_first[node + 1]):
                if tries.bytes[edge] == byte and layout % _LEVEL == written:
                    follow(tries, chart, item, tries.byte_target[edge], layout - written, -1)
        if at[FULL] or at[ITEMS] == at[FIRST_ITEM]:
            at[POSITION], at[FIRST_ITEM] = resume, first
            return OUT_OF_ROOM if at[FULL] else NO_PARSE
        position = resume + 1


def unfold(tries: Tries, chart: Chart, finished: int, derivation: Ints, stack: Ints) -> bool:
    """Write the `COST` productions of a finished item, leftmost first. Was there another way?"""
    items = chart.items
    stack[0] = finished
    pending, length, ambiguous = 1, 0, False
    while pending:
        pending -= 1
        item = stack[pending]
        derivation[length] = tries.production[items[items[item + PREVIOUS] + NODE]]
        length += 1
        while item >= 0:
            ambiguous |= items[item + AMBIGUOUS] != 0
            if items[item + CHILD] >= 0:
                stack[pending] = items[item + CHILD]
                pending += 1
            item = items[item + PREVIOUS]
    return ambiguous


def advance(tries: Tries, chart: Chart, item: int, hasty: bool) -> None:
    """Do all that an item allows without reading on: finish its rule, or call others."""
    items, links, at = chart.items, chart.links, chart.registers
    node, call, layout = items[item + NODE], items[item + CALL], items[item + LAYOUT]
    is_new = items[item + PROGRESS] == NEW
    items[item + PROGRESS] = DONE
    finished = tries.rule_count + links[call + RULE]
    if node == finished:
        waiter = links[call + WAITER]
        while waiter >= 0:
            follow(tries, chart, links[waiter + ITEM], links[waiter + TARGET], layout, item)
            waiter = links[waiter + NEXT_WAITER]
    elif tries.production[node] >= 0:
        follow(tries, chart, item, finished, layout, -1)
    for edge in range(tries.call_first[node], tries.call_first[node + 1]):
        rule, target = tries.called[edge], tries.call_target[edge]
        if not tries.ahead[rule] & at[AHEAD]:
            continue
        callee = call_rule(chart, rule, layout)
        if at[FULL]:
            return
        if is_new:
            wait(chart, callee, item, target, hasty)
        # A rule that derives no text may have finished already.
        child = links[callee + LATEST_ITEM]
        while child >= 0:
            if items[child + NODE] == tries.rule_count + rule:
                follow(tries, chart, item, target, items[child + LAYOUT], child)
            child = items[child + SIBLING]


def call_rule(chart: Chart, rule: int, layout: int) -> int:
    """The call of a rule at this position, begun now unless it has been already."""
    links, at = chart.links, chart.registers
    call = latest = int(chart.latest_call[rule])
    if call < at[FIRST_LINK]:
        call = latest = -1
    while call >= 0:
        if links[call + ENTRY_LAYOUT] == layout:
            return call
        call = links[call + EARLIER_CALL]
    call = int(at[LINKS])
    if call + CALL_SIZE > len(links):
        at[FULL] = 1
        return 0
    at[LINKS] += CALL_SIZE
    chart.latest_call[rule] = call
    links[call + RULE], links[call + ENTRY_LAYOUT], links[call + EARLIER_CALL] = (
        rule,
        layout,
        latest,
    )
    links[call + LATEST_ITEM] = links[call + WAITER] = -1
    append(chart, call, rule, layout)
    return call


def wait(chart: Chart, callee: int, item: int, target: int, hasty: bool) -> None:
    items, links, at = chart.items, chart.links, chart.registers
    waiter = links[callee + WAITER] if hasty else -1
    while waiter >= 0:
        rival = links[waiter + ITEM]
        if links[waiter + TARGET] == target and items[rival + CALL] != items[item + CALL]:
            # Of two readings that would go on alike, the one that began first covers more.
            if items[item + CALL] < items[rival + CALL]:
                links[waiter + ITEM] = item
            return
        waiter = links[waiter + NEXT_WAITER]
    waiter = at[LINKS]
    if waiter + WAITER_SIZE > len(links):
        at[FULL] = 1
        return
    at[LINKS] += WAITER_SIZE
    links[waiter + ITEM], links[waiter + TARGET] = item, target
    links[waiter + NEXT_WAITER], links[callee + WAITER] = links[callee + WAITER], waiter


def follow(tries: Tries, chart: Chart, previous: int, node: int, layout: int, child: int) -> None:
    """Reach a node from an item, across a finished `child` if there is one."""
    items, at = chart.items, chart.registers
    at[WORK] += 1
    if not tries.ahead[node] & at[AHEAD]:
        return
    call = items[previous + CALL]
    step = items[child + COST] if child >= 0 else int(node < 2 * tries.rule_count)
    cost = min(items[previous + COST] + step, _COST_CAP)
    item = chart.links[call + LATEST_ITEM]
    while item >= at[FIRST_ITEM] and (items[item + NODE] != node or items[item + LAYOUT] != layout):
        at[WORK] += items[item + NODE] == node
        item = items[item + SIBLING]
    if item < at[FIRST_ITEM]:
        item = append(chart, call, node, layout)
    else:
        if items[item + PREVIOUS] != previous or items[item + CHILD] != child:
            items[item + AMBIGUOUS] = 1
        if cost >= items[item + COST]:
            return
        if items[item + PROGRESS] == DONE:
            items[item + PROGRESS], at[REDO] = IMPROVED, 1
    items[item + COST], items[item + PREVIOUS], items[item + CHILD] = cost, previous, child


def append(chart: Chart, call: int, node: int, layout: int) -> int:
    items, at = chart.items, chart.registers
    item = int(at[ITEMS])
    if item + ITEM_SIZE > len(items):
        at[FULL] = 1
        return 0
    at[ITEMS] += ITEM_SIZE
    items[item + NODE], items[item + CALL], items[item + LAYOUT] = node, call, layout
    items[item + COST], items[item + AMBIGUOUS], items[item + PROGRESS] = 0, 0, NEW
    items[item + PREVIOUS] = items[item + CHILD] = -1
    items[item + SIBLING] = chart.links[call + LATEST_ITEM]
    chart.links[call + LATEST_ITEM] = item
    return item


def cross_layout(
    tries: Tries, chart: Chart, item: int, text: Ints, margin: int, lowest: int, deepest: int
) -> None:
    """Between two lines, block markers and blanks read no text: they only change the layout."""
    node = chart.items[item + NODE]
    for edge in range(tries.byte_first[node], tries.byte_first[node + 1]):
        byte = tries.bytes[edge]
        level, written = divmod(chart.items[item + LAYOUT], _LEVEL)
        if byte in (OPEN, CLOSE):
            # Below level 0 all lines look alike, however many blocks were closed too often.
            level = max(level + (1 if byte == OPEN else -1), lowest)
            written = 1 + 2 * max(level, 0)
        elif byte == _BREAK:
            written = 1
        elif written and is_blank(byte):
            fits = written <= margin and text[chart.registers[POSITION] + written] == byte
            written = written + 1 if fits else margin + 2
        else:
            continue
        if level <= deepest:
            layout = level * _LEVEL + min(written, margin + 2)
            follow(tries, chart, item, tries.byte_target[edge], layout, -1)


def cheapest_finished(tries: Tries, chart: Chart, root: int) -> int:
    items, best = chart.items, NO_PARSE
    item = chart.links[root + LATEST_ITEM]
    while item >= chart.registers[FIRST_ITEM]:
        is_finished = items[item + NODE] == tries.rule_count + tries.start
        if is_finished and (best < 0 or items[item + COST] < items[best + COST]):
            best = item
        item = items[item + SIBLING]
    return best


def is_blank(byte: int) -> bool:
    return byte == _SPACE or _TAB <= byte <= _RETURN
