"""How people name productions: `sin(<e>)`, `<e> ::= sin(<e>)`, `sin`, `x[3]`, or a whole rule."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable
lazy import difflib

from grammarkit.errors import Diagnostic, GrammarError, SettingsError
from grammarkit.grammar.ir import Choice, Grammar, NonTerminal, Production, Terminal
from grammarkit.grammar.matching import Matcher

_CALL = re.compile(r"([^\W\d]\w*)\s*\(|\.([^\W\d]\w*)$")
_WITH_RULE = re.compile(r"(<[^>]+>)\s*::=\s*(.+)", re.DOTALL)
_INDEXED = re.compile(r"[^\W\d][\w.]*(\[.*)?")


def find_productions(grammar: Grammar, names: Iterable[Choice | str]) -> list[Choice]:
    """The productions that each name stands for, by the most exact reading that fits any."""
    wanted = list(names)
    if not wanted:
        return []
    matcher, nicknames = Matcher(grammar), functools.cache(lambda: _nicknames(grammar))
    found = []
    for name in wanted:
        rule, production = split_rule(name) if isinstance(name, str) else name
        matches = [
            choice for choice in matcher.find_all(rule, production) if rule in (None, choice.rule)
        ] or nicknames().get("".join(str(name).split()))
        if not matches:
            raise GrammarError(
                Diagnostic(
                    f"the grammar has no production {name}",
                    f"the nearest is {matcher.nearest(rule, production)}",
                )
            )
        found += matches
    return list(dict.fromkeys(found))


def variable_names(grammar: Grammar) -> dict[Choice, str]:
    """`x[3]` for `<idx> ::= 3`, wherever a rule's only use is as an index, as in `x[<idx>]`."""
    contexts: dict[str, set[Production]] = defaultdict(set)
    for choice in grammar.choices():
        for name in choice.production.uses:
            contexts[name].add(choice.production)
    names = {}
    for name, (context, *others) in contexts.items():
        match context.symbols:
            case (Terminal(before), NonTerminal(), *rest) if not others and len(context.uses) == 1:
                after = "".join(symbol.text for symbol in rest if isinstance(symbol, Terminal))
                if _INDEXED.fullmatch(before):
                    for value in grammar[name].productions:
                        if len(value.symbols) == 1 and isinstance(value.symbols[0], Terminal):
                            names[Choice(name, value)] = before + value.symbols[0].text + after
    return names


def find_rule(grammar: Grammar, name: str) -> str:
    """A rule's name, which may be given without its brackets."""
    if not isinstance(name, str):
        raise SettingsError(f"a rule is named by text, such as '<expr>', got {name!r}")
    bracketed = name if name.startswith("<") else f"<{name}>"
    if bracketed not in grammar:
        [nearest] = difflib.get_close_matches(bracketed, list(grammar.by_name)[:2000], 1, 0)
        raise GrammarError(
            Diagnostic(f"the grammar has no rule {bracketed}", f"the nearest is {nearest}")
        )
    return bracketed


def split_rule(text: str) -> tuple[str | None, str]:
    """The two sides of `<rule> ::= production`. The first is None if there is only a production."""
    match = _WITH_RULE.fullmatch(text.strip())
    return (match[1], match[2]) if match else (None, text.strip())


def _nicknames(grammar: Grammar) -> dict[str, list[Choice]]:
    nicknames = defaultdict(list)
    for choice in grammar.choices():
        if call := _CALL.search(str(choice.production)):
            nicknames[call[1] or call[2]].append(choice)
        nicknames[choice.rule].append(choice)
        nicknames[f"{choice.rule}::="].append(choice)
    for choice, name in variable_names(grammar).items():
        nicknames["".join(name.split())].append(choice)
    return nicknames
