"""What changed between two grammars, and what that does to the search."""

import operator
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from grammarkit.files import PathLike
from grammarkit.grammar import odds, ranges, sentences
from grammarkit.grammar.depths import Depths
from grammarkit.grammar.figures import odds_as_json
from grammarkit.grammar.ir import Choice, Grammar, Production, Terminal
from grammarkit.grammar.matching import Matcher
from grammarkit.grammar.reader import as_grammar
lazy from grammarkit.grammar import diff_text

type Kind = Literal["removed", "added", "moved", "reweighted", "respelled"]
KINDS: tuple[Kind, ...] = ("removed", "added", "moved", "reweighted", "respelled")


class Change(NamedTuple):
    """One production before and after. A weight is the number of times that its rule lists it."""

    kind: Kind
    old: Choice | None
    new: Choice | None
    old_weight: int
    new_weight: int
    # For one that is removed or added: a shortest sentence that uses it.
    example: str | None = None

    @property
    def choice(self) -> Choice:
        """The production as it is now, or as it last was."""
        return next(filter(None, (self.new, self.old)))


class Assumption(NamedTuple):
    """The size given to a range that is open in one grammar and spelled out in the other."""

    parameter: str
    size: int
    open_in: Literal["before", "after"]


class Search(NamedTuple):
    odds: odds.Odds
    minimum_depth: int
    maximum_depth: int | None
    language: sentences.Language

    def as_json(self) -> dict[str, Any]:
        return {
            **odds_as_json(self.odds),
            "minimum_depth": self.minimum_depth,
            "maximum_depth": self.maximum_depth,
            "language": self.language._asdict(),
        }


@dataclass(frozen=True, repr=False)
class Diff:
    """True if the grammars differ in more than layout. `str()` gives the report."""

    before: Grammar
    after: Grammar
    changes: tuple[Change, ...]
    # The rules whose remaining productions stand in another order, so that genomes map differently.
    reordered: tuple[str, ...]
    assumptions: tuple[Assumption, ...]
    codons: odds.CodonPolicy

    def of_kind(self, kind: Kind) -> list[Change]:
        return [change for change in self.changes if change.kind == kind]

    removed = property(operator.methodcaller("of_kind", "removed"))
    added = property(operator.methodcaller("of_kind", "added"))
    moved = property(operator.methodcaller("of_kind", "moved"))
    reweighted = property(operator.methodcaller("of_kind", "reweighted"))

    @cached_property
    def search(self) -> tuple[Search, Search]:
        """The search before and after."""
        before = _search(self.before, self.codons)
        return before, _search(self.after, self.codons) if self else before

    def as_json(self) -> dict[str, Any]:
        before, after = self.search
        return {
            "format": "grammarkit.diff",
            "version": 1,
            "different": bool(self),
            "start": {"before": self.before.start, "after": self.after.start},
            **{kind: [_change_json(change) for change in self.of_kind(kind)] for kind in KINDS},
            "reordered": self.reordered,
            "rules_removed": [name for name in self.before.by_name if name not in self.after],
            "rules_added": [name for name in self.after.by_name if name not in self.before],
            "assumptions": [assumption._asdict() for assumption in self.assumptions],
            "search": {"codons": self.codons, "before": before.as_json(), "after": after.as_json()},
        }

    def __bool__(self) -> bool:
        moved_start = self.before.start != self.after.start
        return bool(self.changes or self.reordered or self.assumptions or moved_start)

    def __str__(self) -> str:
        return "\n".join("".join(text for text, _ in line) for line in diff_text.lines(self))

    __repr__ = __str__


def diff(
    a: Grammar | PathLike, b: Grammar | PathLike, *, codons: odds.CodonPolicy | None = None
) -> Diff:
    """Compare two grammars, paths or bundled names. Layout, comments and rule order are ignored."""
    before, after = as_grammar(a), as_grammar(b)
    before, after = before.bind(after.params), after.bind(before.params)
    assumptions = (*_assumed(before, after, "before"), *_assumed(after, before, "after"))
    sizes = {assumption.parameter: assumption.size for assumption in assumptions}
    before, after = before.bind(sizes), after.bind(sizes)

    touched = {rule.name for rule in before.rules if after.by_name.get(rule.name) != rule}
    touched |= after.by_name.keys() - before.by_name.keys()
    old, new = _weights(before, touched), _weights(after, touched)
    return Diff(
        before,
        after,
        tuple(_changes(before, after, old, new)),
        tuple(
            name
            for name in after.by_name
            if name in touched and name in before and _is_reordered(name, before, after)
        ),
        assumptions,
        odds.codon_policy(before, codons),
    )


def _assumed(
    grammar: Grammar, other: Grammar, side: Literal["before", "after"]
) -> Iterator[Assumption]:
    """The least size of each open range that covers the numbers that the other grammar lists."""
    sizes: dict[str, int] = {}
    for rule in grammar.rules:
        parameters = set(filter(None, map(ranges.parameter_of, rule.productions)))
        if not parameters or rule.name not in other:
            continue
        theirs = other[rule.name].productions
        ours = set(rule.productions)
        listed = [_range_value(production) for production in theirs if production not in ours]
        for parameter in parameters.difference(map(ranges.parameter_of, theirs)):
            sizes[parameter] = max([sizes.get(parameter, 0), *(value + 1 for value in listed)])
    return (Assumption(parameter, size, side) for parameter, size in sorted(sizes.items()) if size)


def _range_value(production: Production) -> int:
    """The number that a production spells, or -1 if a range could not hold it."""
    match production.symbols:
        case [Terminal(text)] if text.isdecimal() and len(text) < 10 and str(int(text)) == text:
            return int(text) if int(text) < ranges.LARGEST_RANGE else -1
    return -1


def _weights(grammar: Grammar, names: set[str]) -> Counter[Choice]:
    rules = (rule for rule in grammar.rules if rule.name in names)
    return Counter(Choice(rule.name, p) for rule in rules for p in rule.productions)


def _changes(
    before: Grammar, after: Grammar, old: Counter[Choice], new: Counter[Choice]
) -> Iterator[Change]:
    gone, gained = [], dict(new)
    for choice, weight in old.items():
        now = gained.pop(choice, 0)
        if not now:
            gone.append(choice)
        elif now != weight:
            yield Change("reweighted", choice, choice, weight, now)
    became = Matcher(after, gained).match(gone) if gained else {}
    for choice, match in became.items():
        kind: Kind = "respelled" if match.rule == choice.rule else "moved"
        yield Change(kind, choice, match, old[choice], gained.pop(match))
    if len(gone) > len(became):
        examples = sentences.Examples(before)
        for choice in gone:
            if not became or choice not in became:
                yield Change("removed", choice, None, old[choice], 0, examples.of(choice))
    if gained:
        examples = sentences.Examples(after)
        for choice, weight in gained.items():
            yield Change("added", None, choice, 0, weight, examples.of(choice))


def _is_reordered(name: str, before: Grammar, after: Grammar) -> bool:
    """Whether neither rule's productions, of those that both have, follow the other's order."""
    old, new = before[name].productions, after[name].productions
    shared = set(old).intersection(new)
    shorter, longer = sorted(([p for p in side if p in shared] for side in (old, new)), key=len)
    remaining = iter(longer)
    return not all(production in remaining for production in shorter)


def _search(grammar: Grammar, codons: odds.CodonPolicy) -> Search:
    depths = Depths(grammar)
    found = odds.mapping_odds(grammar, codons)
    return Search(found, depths.minimum, depths.maximum(), sentences.language(grammar))


def _change_json(change: Change) -> dict[str, Any]:
    record: dict[str, Any] = {
        "rule": change.choice.rule,
        "production": str(change.choice.production),
    }
    if change.old and change.new:
        record |= {"old_rule": change.old.rule, "old_production": str(change.old.production)}
    else:
        record["example"] = change.example
    return record | {"old_weight": change.old_weight, "new_weight": change.new_weight}
