"""Finding the production that a rule's name and a production's text or content refer to."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
lazy import difflib

from grammarkit.errors import GrammarError
from grammarkit.grammar.ir import Choice, Grammar, Production, Symbol, Terminal
from grammarkit.grammar.reader import parse_productions

type Key = tuple[str | None, Production | str]
_MOST_COMPARED = 2000


def without_blanks(production: Production) -> tuple[Symbol, ...]:
    return Production.of(
        Terminal("".join(s.text.split())) if isinstance(s, Terminal) else s
        for s in production.symbols
    ).symbols


class Matcher:
    """Matches by rule and exact symbols first. Blanks, and then the rule, are ignored only where
    exactly one production then matches. `among` narrows the grammar's productions."""

    def __init__(self, grammar: Grammar, among: Iterable[Choice] | None = None) -> None:
        self._grammar = grammar
        self._choices = dict.fromkeys(grammar.choices() if among is None else among)

    def match[K: Key](self, keys: Iterable[K]) -> dict[K, Choice]:
        """Pair keys with productions one to one, closer matches first. Some may find none."""
        matched: dict[K, Choice] = {}
        taken: set[Choice] = set()
        waiting = list(keys)
        for looseness in range(4):
            claims: dict[Choice, list[K]] = defaultdict(list)
            for key in waiting:
                found = self._candidates(key, looseness)
                if len(found) == 1 and found[0] not in taken:
                    claims[found[0]].append(key)
            for choice, claimants in claims.items():
                if len(claimants) == 1 or not looseness:
                    matched[claimants[0]] = choice
                    taken.add(choice)
            waiting = [key for key in waiting if key not in matched]
        return matched

    def find_all(self, rule: str | None, production: Production | str) -> list[Choice]:
        """Every production at the closest level that has any. With no rule, all rules are tried."""
        levels = (self._candidates((rule, production), looseness) for looseness in range(4))
        return next(filter(None, levels), [])

    def find(self, rule: str | None, production: Production | str) -> Choice | None:
        found = self.find_all(rule, production)
        return found[0] if len(found) == 1 else None

    def nearest(self, rule: str | None, production: Production | str) -> Choice | None:
        """The production that is spelled most like this one, to suggest in a message."""
        choices = sorted(self._choices, key=lambda choice: choice.rule != rule)[:_MOST_COMPARED]
        by_text = {str(choice.production): choice for choice in reversed(choices)}
        found = difflib.get_close_matches(str(production), by_text, n=1, cutoff=0)
        return by_text[found[0]] if found else None

    def _candidates(self, key: Key, looseness: int) -> list[Choice]:
        rule, written = key
        if not looseness and isinstance(written, str) and (rule, written) in self._by_text:
            return [self._by_text[rule, written]]
        for production in [written] if isinstance(written, Production) else self._readings(written):
            if not looseness:
                found = [c for c in [Choice(rule or "", production)] if c in self._choices]
            elif looseness == 1:
                found = self._loosely.get((rule, without_blanks(production)), [])
            else:
                found = self._loosely.get((None, without_blanks(production)), [])
                if looseness == 2:
                    found = [choice for choice in found if choice.production == production]
            if found:
                return found
        return []

    def _readings(self, text: str) -> Iterable[Production]:
        """A key is in the default dialect if grammarkit wrote it, and else in the grammar's."""
        for dialect in dict.fromkeys([None, self._grammar.dialect]):
            productions: tuple[Production, ...] = ()
            with suppress(GrammarError):
                productions = parse_productions(text, dialect, blocks=self._grammar.blocks)
            if len(productions) == 1:
                yield productions[0]
        yield Production.of([Terminal(text)])

    @cached_property
    def _by_text(self) -> dict[tuple[str | None, str], Choice]:
        return {(choice.rule, str(choice.production)): choice for choice in self._choices}

    @cached_property
    def _loosely(self) -> dict[tuple[str | None, tuple[Symbol, ...]], list[Choice]]:
        index: dict[tuple[str | None, tuple[Symbol, ...]], list[Choice]] = defaultdict(list)
        for choice in self._choices:
            symbols = without_blanks(choice.production)
            index[choice.rule, symbols].append(choice)
            index[None, symbols].append(choice)
        return index
