"""A `Diff` as a report to read."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from grammarkit.grammar import odds, ranges
from grammarkit.grammar.diff import KINDS, Assumption, Change, Diff, Kind, Search
from grammarkit.grammar.ir import Grammar
from grammarkit.grammar.report import (
    WIDTH,
    Line,
    Style,
    clipped,
    counted,
    listing,
    percent,
    table,
)

_MARKS: frozendict[Kind, tuple[str, Style]] = frozendict(
    {
        "removed": ("-", "red"),
        "added": ("+", "green"),
        "moved": (">", "cyan"),
        "reweighted": ("~", "yellow"),
        "respelled": ("~", "yellow"),
    }
)
_MOST_RULES = 40
_MOST_CHANGES = 30
_MOST_LEAVES = 8
_LISTING_LINES = 3
_COLUMN = 40


def lines(diff: Diff, *, complete: bool = False) -> Iterator[Line]:
    """Long lists are summarised unless the report is to be `complete`."""
    if not diff:
        yield [("The grammars are the same, but for layout.", None)]
        return
    if diff.before.start != diff.after.start:
        yield [("start", "bold"), (f"  {diff.before.start} -> {diff.after.start}", "yellow")]
        yield []
    by_rule: dict[str, list[Change]] = defaultdict(list)
    moved_to: dict[str, Counter[str]] = defaultdict(Counter)
    for change in diff.changes:
        by_rule[change.choice.rule].append(change)
        if change.old and change.kind == "moved":
            moved_to[change.old.rule][change.choice.rule] += 1
    reordered = set(diff.reordered)
    changed = {*by_rule, *reordered, *moved_to}
    names = [name for name in diff.before.by_name | diff.after.by_name if name in changed]
    for name in names if complete else names[:_MOST_RULES]:
        yield [(clipped(name, WIDTH), "bold"), (f"  {_sizes(diff, name)}", "dim")]
        yield from _rule_lines(diff, name, by_rule[name], complete)
        for other, count in moved_to[name].most_common(None if complete else _MOST_LEAVES):
            yield [(f"  < {counted(count, 'production')} moved to {clipped(other, WIDTH)}", "cyan")]
        if name in reordered:
            yield [("  ~ the order changed, so genomes map to other sentences", "yellow")]
        yield []
    if len(names) > _MOST_RULES and not complete:
        yield [(f"... and {len(names) - _MOST_RULES:,} more rules", "dim")]
        yield []
    for assumption in diff.assumptions:
        yield from _assumption_lines(assumption)
    counts = Counter(change.kind for change in diff.changes)
    totals = [f"{counts[kind]:,} {kind}" for kind in KINDS if counts[kind]]
    totals += [f"{counted(len(reordered), 'rule')} reordered"] * bool(reordered)
    if totals:
        yield [(", ".join(totals), "bold")]
        yield []
    yield from _search_lines(diff)


def _assumption_lines(assumption: Assumption) -> Iterator[Line]:
    parameter, size, side = assumption
    which, fate = ("first", "removed") if side == "before" else ("second", "added")
    yield [(f"GE_RANGE:{parameter} has no value in the {which} grammar.", "yellow")]
    yield [(f"It is taken as {size}, the least that fits.", None)]
    yield [(f"Any values from {size} up are {fate} too: give it with --param {parameter}=N.", None)]
    yield []


def _size(grammar: Grammar, name: str) -> int:
    return len(grammar[name].productions) if name in grammar else 0


def _sizes(diff: Diff, name: str) -> str:
    old, new = _size(diff.before, name), _size(diff.after, name)
    if not old or not new:
        return "rule removed" if old else "new rule"
    return f"{old:,} -> " * (old != new) + counted(new, "alternative")


def _rule_lines(diff: Diff, name: str, changes: list[Change], complete: bool) -> Iterator[Line]:
    singly: list[Change] = []
    summaries: list[Line] = []
    for kind in KINDS:
        found = [change for change in changes if change.kind == kind]
        leaves = [change for change in found if not change.choice.production.uses]
        if kind in ("removed", "added") and len(leaves) > _MOST_LEAVES and not complete:
            summaries += _summary(diff, name, leaves)
            found = [change for change in found if change.choice.production.uses]
        singly += found
    shown = singly if complete else singly[:_MOST_CHANGES]
    texts = [str(change.choice.production) for change in shown]
    texts = texts if complete else [clipped(text, WIDTH - 4) for text in texts]
    column = max((len(text) for text in texts if len(text) <= _COLUMN), default=0)
    for change, text in zip(shown, texts, strict=True):
        mark, style = _MARKS[change.kind]
        remark = _remark(diff, change)
        padding = " " * (column - len(text) + 3) if len(text) <= _COLUMN else "   "
        yield [(f"  {mark} {text}", style), (remark and padding + remark, "dim")]
    if len(shown) < len(singly):
        yield [(f"    ... and {len(singly) - len(shown):,} more", "dim")]
    yield from summaries


def _summary(diff: Diff, name: str, changes: list[Change]) -> Iterator[Line]:
    """Many plain values as one list. Where most of them went, those that stayed matter more."""
    kind, example = changes[0].kind, changes[0].example
    mark, style = _MARKS[kind]
    remark = "" if example is None else f"   e.g. {clipped(example, _COLUMN)}"
    yield [(f"  {mark} {len(changes):,} {kind}", style), (remark, "dim")]
    texts = (str(change.choice.production) for change in changes)
    for line in listing(texts, WIDTH - 6, _LISTING_LINES):
        yield [(f"      {line}", style)]
    if kind == "removed" and 0 < _size(diff.after, name) < len(changes):
        had = set(diff.before[name].productions)
        kept = [str(p) for p in dict.fromkeys(diff.after[name].productions) if p in had]
        if kept:
            yield [(f"    {len(kept):,} kept", None)]
            for line in listing(kept, WIDTH - 6, 2 * _LISTING_LINES):
                yield [(f"      {line}", None)]


def _remark(diff: Diff, change: Change) -> str:
    remarks = []
    if change.old and change.new:
        if change.old.rule != change.new.rule:
            remarks.append(f"from {clipped(change.old.rule, _COLUMN)}")
        if change.old.production != change.new.production:
            remarks.append(f"was {clipped(str(change.old.production), _COLUMN)}")
        if change.old_weight != change.new_weight:
            old = change.old_weight / _size(diff.before, change.old.rule)
            new = change.new_weight / _size(diff.after, change.new.rule)
            remarks.append(f"weight {change.old_weight} -> {change.new_weight}")
            remarks[-1] += f" ({old:.0%} -> {new:.0%} of its rule)"
        return ", ".join(remarks)
    if (weight := change.old_weight or change.new_weight) > 1:
        remarks.append(f"weight {weight}")
    if change.example is not None:
        remarks.append(f"e.g. {clipped(change.example, _COLUMN + 8) or 'the empty sentence'}")
    return ", ".join(remarks)


def _search_lines(diff: Diff) -> Iterator[Line]:
    def column(search: Search) -> list[str]:
        return [
            percent(search.odds),
            str("-" if search.odds.median_codons is None else search.odds.median_codons),
            str(search.minimum_depth),
            str(search.maximum_depth or "none"),
            str(search.language),
        ]

    labels = [
        f"chance to map within {odds.GENOME_LENGTH} codons",
        "median codons used",
        "minimum depth",
        "maximum depth",
        "language",
    ]
    rows = list(zip(labels, *map(column, diff.search), strict=True))
    rows = [row for row in rows if row[1:] != ("none", "none")]
    header, *body = table(
        [("Effect on the search", "before", "after"), *((f"  {a}", b, c) for a, b, c in rows)]
    )
    yield [(header, "bold")]
    for text, (_, old, new) in zip(body, rows, strict=True):
        yield [(text, "dim" if old == new else None)]
    for grammar in (diff.before, diff.after):
        if parameter := ranges.weighing_parameter(grammar):
            yield [
                (
                    f"  These odds take {parameter} as {odds.ASSUMED_RANGE}; set it with --param.",
                    "dim",
                )
            ]
            break
