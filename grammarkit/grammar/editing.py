"""Changing the text of a grammar file as little as its new rules need."""

import bisect
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from grammarkit.grammar import dialects, gaps, ranges
from grammarkit.grammar.ir import Clause, Grammar, Production, Rule, Source, Span
from grammarkit.grammar.spelling import spell

_REST_OF_LINE = re.compile(r"[ \t]*(?:#[^\r\n]*)?(?:\r\n?|\n|\Z)")
_LEADING_BLANK_LINES = re.compile(r"(?:[ \t]*(?:\r\n?|\n))*")


class Item(NamedTuple):
    """What is written between two bars: one production, or a whole range."""

    productions: tuple[Production, ...]
    span: Span | None


@dataclass
class Block:
    """A clause with the comments and blank lines above it. `name` is None once its rule is gone."""

    name: str | None
    above: str
    body: str
    origin: Span | None = None


def _is_value_of(span: Span, item: Item) -> bool:
    """Whether an item is left over from the range at `span`. Such values share a line."""
    return item.productions[0].span == span and str(item.productions[0]).isdecimal()


class Editor:
    """Writes one grammar in the layout of the source that it came from."""

    def __init__(self, grammar: Grammar, source: Source) -> None:
        self._grammar, self._source, self._text = grammar, source, source.text
        self._written = {
            span: ranges.expand(found[0], grammar.params) if len(found) == 1 else found
            for clause in source.clauses
            for span, found in clause.alternatives
        }
        line_end = gaps.LINE_END.search(source.text)
        self._newline = line_end[0] if line_end else "\n"
        self._heads = [clause.head.start for clause in source.clauses]
        self._usual = next((c for c in source.clauses if self._separator(c)), source.clauses[0])

    def text(self) -> str:
        clauses = self._source.clauses
        by_rule: dict[str, list[Clause]] = defaultdict(list)
        for clause in clauses:
            by_rule[clause.name].append(clause)
        placed: dict[Span, list[Item]] = {}
        for rule in self._grammar.rules:
            placed |= self._place(rule, by_rule.get(rule.name, []))

        position = self._line_start(clauses[0].head.start)
        opening, blocks = self._unchanged(Span(0, position)), []
        for clause in clauses:
            start = max(position, self._line_start(clause.head.start))
            rest = _REST_OF_LINE.match(self._text, clause.end)
            end = rest.end() if rest else clause.end
            name, body = self._clause(clause, Span(start, end), placed)
            blocks.append(Block(name, self._text[position:start], body, Span(position, end)))
            position = end
        closing = self._unchanged(Span(position, len(self._text)))
        return self._assemble(opening, self._ordered(blocks), closing)

    def _unchanged(self, span: Span) -> Block:
        return Block(None, "", self._text[span.start : span.end], span)

    def _line_start(self, position: int) -> int:
        while position and self._text[position - 1] in " \t":
            position -= 1
        return position

    def _items(self, rule: Rule) -> Iterator[Item]:
        index = 0
        while index < len(rule.productions):
            production = rule.productions[index]
            written = self._written.get(production.span) if production.span else None
            # Testing the first value first keeps a partly pruned range from taking quadratic time.
            if (
                written
                and written[0] == production
                and written == rule.productions[index : index + len(written)]
            ):
                yield Item(written, production.span)
                index += len(written)
            else:
                yield Item((production,), None)
                index += 1

    def _place(self, rule: Rule, clauses: list[Clause]) -> dict[Span, list[Item]]:
        """What now stands in the place of each alternative that the rule was written with."""
        spans = [a.span for clause in clauses for a in clause.alternatives]
        places: dict[Span, list[Item]] = {span: [] for span in spans}
        if not spans:
            return places
        if rule.productions == tuple([*self._written[span] for span in spans]):
            return {span: [Item(self._written[span], span)] for span in spans}
        slot_of = {span: slot for slot, span in enumerate(spans)}
        slots_with = defaultdict(list)
        for slot, span in enumerate(spans):
            slots_with[self._written[span]].append(slot)

        def settle(new: list[Item], last: int, following: int) -> None:
            """New items take the places of removed ones, and otherwise follow the last one kept."""
            for offset, item in enumerate(new):
                places[spans[max(0, min(last + 1 + offset, following - 1))]].append(item)

        last, new = -1, []
        for item in self._items(rule):
            slot = slot_of.get(item.span, -1) if item.span else -1
            if slot <= last:
                same = slots_with.get(item.productions, [])
                index = bisect.bisect(same, last)
                slot = same[index] if index < len(same) else -1
            if slot <= last:
                new.append(item)
                continue
            settle(new, last, slot)
            places[spans[slot]].append(Item(item.productions, spans[slot]))
            last, new = slot, []
        settle(new, last, len(spans))
        return places

    def _clause(
        self, clause: Clause, lines: Span, placed: dict[Span, list[Item]]
    ) -> tuple[str | None, str]:
        spans = [alternative.span for alternative in clause.alternatives]
        contents = [placed.get(span, []) for span in spans]
        if clause.name in self._grammar and all(
            len(items) == 1 and items[0].span == span
            for span, items in zip(spans, contents, strict=True)
        ):
            return clause.name if spans else None, self._text[lines.start : lines.end]
        body = self._text[lines.start : lines.end].rstrip("\r\n")
        line_end = self._text[lines.start + len(body) : lines.end]
        edges = [clause.head.end, *[*span for span in spans], lines.start + len(body)]
        between = [self._text[start:end] for start, end in itertools.batched(edges, 2, strict=True)]
        kept = [index for index, items in enumerate(contents) if items]
        # The comments of what goes from the start of a clause move above it.
        first = kept[0] if kept else len(spans)
        hoisted = "\n".join(between[bool(kept) : first + 1]) if spans else ""
        above = "".join(comment + self._newline for comment in gaps.comments_in(hoisted))
        if not kept:
            return None, above

        parts, gap = [above, self._text[lines.start : clause.head.end]], between[0]
        gap = gap or " " * bool(first)
        usual = self._separator(clause) or self._separator(self._usual, clause.name) or " | "
        for index, following in itertools.pairwise([*kept, len(spans)]):
            span, items, after = spans[index], contents[index], between[index + 1]
            separator = usual
            if gaps.has_break(usual) and items[-1].span is None and _is_value_of(span, items[-1]):
                separator = " | "
            parts += [gap or " " * (span.start == span.end), self._item_text(items[0])]
            for item in items[1:]:
                before, after = gaps.split(after, separator)
                parts += [before, self._item_text(item)]
            # Past the final item, the gap that stays must be the one with no bar.
            run = [after, *between[index + 2 : following + 1]]
            gap = gaps.join(run, is_last=index == kept[-1])
        return clause.name, "".join(parts) + gap + line_end

    def _item_text(self, item: Item) -> str:
        if item.span and (
            item.span.start < item.span.end or dialects.named(self._source.dialect).keeps_empty
        ):
            return self._text[item.span.start : item.span.end]
        return spell(item.productions[0], self._source.dialect, blocks=self._grammar.blocks)

    def _separator(self, clause: Clause, name: str | None = None) -> str:
        """What usually stands between a clause's alternatives, lined up for the rule `name`."""
        found = [
            self._text[left.span.end : right.span.start]
            for left, right in itertools.pairwise(clause.alternatives[:50])
        ]
        found = [re.sub(r"[ \t]*#[^\r\n]*", "", gap) for gap in found]
        found = [re.sub(r"(\r\n?+|\n)(?:[ \t]*(?:\r\n?+|\n))+", r"\1", gap) for gap in found]
        found = [gap for gap in found if gaps.is_plain(gap)]
        separator = max(found, key=found.count, default="")
        indent = re.search(r"(?<=[\r\n]) +(?![ \t])", separator)
        if name and indent and len(indent[0]) > len(clause.name):
            width = len(indent[0]) + len(name) - len(clause.name)
            return separator[: indent.start()] + " " * width + separator[indent.end() :]
        return separator

    def _new_rule(self, rule: Rule) -> str:
        items = list(self._items(rule))
        model = self._usual
        if origin := next((item.span for item in items if item.span), None):
            home = self._source.clauses[bisect.bisect(self._heads, origin.start) - 1]
            model = home if self._separator(home) else model
        separator = self._separator(model, rule.name) or " | "
        indent = self._text[self._line_start(model.head.start) : model.head.start]
        body = separator.join(map(self._item_text, items))
        return f"{indent}{rule.name} ::= {body}{self._newline}"

    def _ordered(self, blocks: list[Block]) -> list[Block]:
        """The blocks with those of new rules, in the order of the grammar's rules."""
        rules = sorted(self._grammar.rules, key=lambda rule: rule.name != self._grammar.start)
        present = dict.fromkeys(block.name for block in blocks if block.name)
        if list(present) != [rule.name for rule in rules if rule.name in present]:
            rank = {rule.name: index for index, rule in enumerate(rules)}
            # What is left of a removed rule stays with the block above it.
            by_rank, current = defaultdict(list), 0
            for block in blocks:
                current = rank.get(block.name or "", current)
                by_rank[current].append(block)
            blocks = [*by_rank[index] for index in sorted(by_rank)]
        spaced = sum(bool(gaps.LINE_END.match(block.above)) for block in blocks)
        above = self._newline * (2 * spaced >= max(1, len(blocks) - 1))
        followers: dict[str | None, list[Block]] = defaultdict(list)
        anchor = None
        for rule in rules:
            if rule.name in present:
                anchor = rule.name
            else:
                followers[anchor].append(Block(rule.name, above, self._new_rule(rule)))
        ordered = followers.pop(None, [])
        for block in blocks:
            ordered += [block, *followers.pop(block.name, [])]
        return ordered

    def _assemble(self, opening: Block, blocks: list[Block], closing: Block) -> str:
        # A removed rule takes the blank lines above it along, but not the comments.
        blocks = [block for block in blocks if block.body or block.above.strip()]
        if blocks and (blank := _LEADING_BLANK_LINES.match(blocks[0].above)):
            # Another rule has come to stand first: its blank lines now belong below it.
            blocks[0].above = blocks[0].above[blank.end() :]
            if blocks[1:] and not gaps.LINE_END.match(blocks[1].above):
                blocks[1].above = blank[0] + blocks[1].above
        parts = []
        for block, following in itertools.pairwise([opening, *blocks, closing]):
            text = block.above + block.body
            adjoins = (
                block.origin and following.origin and block.origin.end == following.origin.start
            )
            is_open = text and following.body and not text.endswith(("\n", "\r"))
            parts.append(text + self._newline if is_open and not adjoins else text)
        return "".join(parts) + closing.body
