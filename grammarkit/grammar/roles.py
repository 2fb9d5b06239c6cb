"""The class of each production, found from how it is used and never from a rule's name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Literal

from grammarkit.grammar import analysis
from grammarkit.grammar.ir import Choice, Grammar, NonTerminal, Production, Symbol, Terminal
from grammarkit.grammar.memo import per_grammar

type Role = Literal["arithmetic", "function", "leaf", "structure"]

# A production's shape is its text, with one of these marks for each rule that it uses.
_NUMBER, _FINITE, _UNBOUNDED, _OPERATOR = "\ue000", "\ue001", "\ue002", "\ue003"
_OPERANDS = _NUMBER + _FINITE + _UNBOUNDED

_LAYOUT = re.compile(r"\{:|:\}|\\n|\|(?=_div_\|)|(?<=\|_div_)\||(?<=\[)/(?=\w+\])")
_DIGITS = re.compile(r"[\d.]*(?:(?<=[\d.])[eE][+-]?\d*)?")
_CONSTANT = rf"[\d.{_NUMBER}]+(?:[eE][+-]?[\d{_NUMBER}]+)?"
_HYPHEN = r"(?<=[a-z]{3})-(?=[a-z]{2})"
_WORD = rf"(?:[\w.$'\"{_NUMBER}{_FINITE}]|{_HYPHEN})++(?:\[[^]{_UNBOUNDED}]*\])*"
_LEAF = re.compile(rf"[\s(]*(?:[-+{_OPERATOR}]?{_CONSTANT}|{_WORD})[\s)]*")
_TOKEN = re.compile(
    rf"(?P<call>[^\W\d][\w.]*+)\s*\(|(?P<word>{_WORD}|{_UNBOUNDED})"
    rf"|(?P<sign>\*\*|//|[<>=!]=|[^\s()\[\]{{}},;:{_OPERATOR}])"
)
_ARITHMETIC = re.compile(
    r"[-+*/]|\.[*/]|(?:\w+\.)*_*(?:my|p|prot|protected|safe|true)?_?"
    r"(?:add|plus|sub|subtract|minus|mul|mult|multiply|times|div|divide|division|aq)_*",
    re.IGNORECASE,
)
_ANALYTIC_QUOTIENT = re.compile(
    rf"\(*[{_OPERANDS}]\)*/\(*(?:\w+\.)?sqrt\(1(?:\.0)?\+"
    rf"(?:pow\([{_OPERANDS}],2\)|\(*[{_OPERANDS}]\)*\*\*2)\)+"
)
_KEYWORD = re.compile(r"and|or|not|xor|nand|nor|xnor|mod|if|else|in|is", re.IGNORECASE)
_SIGNS = re.compile(r"[-+*/%&|^~<>=!]{1,3}|\.[*/^]")


@per_grammar
def roles(grammar: Grammar) -> dict[Choice, Role]:
    """The class of each distinct production, in the grammar's order."""
    marks = _marks(grammar)
    return {choice: _role(choice, marks) for choice in grammar.choices()}


def role_of(grammar: Grammar, choice: Choice) -> Role:
    return _role(choice, _marks(grammar))


def operator_rules(grammar: Grammar) -> set[str]:
    """The rules that hold bare operators or function names, as `<op>` in `<e><op><e>`."""
    return {name for name, mark in _marks(grammar).items() if mark == _OPERATOR}


def _role(choice: Choice, marks: Mapping[str, str]) -> Role:
    production = choice.production
    uses = production.uses
    if not uses:
        if marks[choice.rule] != _OPERATOR or not (text := _bare(production)).strip(",;"):
            return "leaf"
        return "arithmetic" if _ARITHMETIC.fullmatch(text) else "function"
    shape = _shape(production, marks)
    if len(shape.strip("() \t\n")) == 1:
        return "structure"
    if _LEAF.fullmatch(shape) and choice.rule not in uses:
        return "leaf"
    if _ANALYTIC_QUOTIENT.fullmatch("".join(shape.split())):
        return "arithmetic"
    return _role_of_application(shape)


def _role_of_application(shape: str) -> Role:
    operators, words, operands = [], 0, 0
    for token in _TOKEN.finditer(shape):
        text = token["call"] or token[0]
        if not token["word"] or _KEYWORD.fullmatch(text) or _ARITHMETIC.fullmatch(text):
            operators.append(text)
        elif not _DIGITS.fullmatch(text):
            operands += 1
            is_label = "[" in text or shape.startswith(":", token.end())
            words += any(map(str.isalpha, text)) and not is_label
    if set(operators) <= {"="}:
        return "function" if words and not operators else "structure"
    joins = operands > 1 and all(map(_ARITHMETIC.fullmatch, operators))
    return "arithmetic" if joins else "function"


def _shape(production: Production, marks: Mapping[str, str]) -> str:
    def piece(symbol: Symbol) -> str:
        if isinstance(symbol, Terminal):
            return symbol.text
        return marks.get(symbol.name, _FINITE) if isinstance(symbol, NonTerminal) else _NUMBER

    # Two rules side by side are two operands, unless they are the digits of one number.
    shape = _LAYOUT.sub(" ", "".join(map(piece, production.symbols)))
    return shape.replace(_FINITE * 2, f"{_FINITE} {_FINITE}")


def _bare(production: Production) -> str:
    text = "".join(s.text for s in production.symbols if isinstance(s, Terminal))
    return _LAYOUT.sub("", text).strip() or text.strip()


@per_grammar
def _marks(grammar: Grammar) -> dict[str, str]:
    unbounded = analysis.unbounded(grammar)
    users: dict[str, list[str]] = defaultdict(list)
    aliases: dict[str, list[str]] = defaultdict(list)
    for rule in grammar.rules:
        for name in grammar.graph[rule.name]:
            users[name].append(rule.name)
        if rule.name in unbounded or not grammar.graph[rule.name]:
            continue
        for production in rule.productions:
            if len(production.uses) == 1 and not _bare(production):
                aliases[rule.name] += production.uses
    wordy = analysis.distances(
        users, (rule.name for rule in grammar.rules if not all(map(_is_numeric, rule.productions)))
    )
    marks = {
        name: _NUMBER if name not in wordy else _UNBOUNDED if name in unbounded else _FINITE
        for name in grammar.by_name
    }
    for name in analysis.distances(aliases, _used_as_operators(grammar, marks)):
        if marks.get(name) == _FINITE:
            marks[name] = _OPERATOR
    return marks


def _is_numeric(production: Production) -> bool:
    return all(
        _DIGITS.fullmatch(symbol.text.strip().removeprefix("-" if index == 0 else ""))
        and (len(production.symbols) > 1 or any(map(str.isdigit, symbol.text)))
        for index, symbol in enumerate(production.symbols)
        if isinstance(symbol, Terminal)
    )


def _used_as_operators(grammar: Grammar, marks: Mapping[str, str]) -> set[str]:
    finite = {name for name, mark in marks.items() if mark == _FINITE}
    found = {
        name
        for name in finite
        if all(not p.uses and _is_operator_text(_bare(p)) for p in grammar[name].productions)
    }
    for rule in grammar.rules:
        for production in rule.productions:
            if len(production.symbols) > 1 and not finite.isdisjoint(production.uses):
                found.update(_in_operator_position(production, marks))
    found &= finite
    return {name for name in found if not any(map(_is_compound, grammar[name].productions))}


def _is_compound(production: Production) -> bool:
    text, uses = _bare(production), production.uses
    return bool(uses and text) or len(uses) > 1 or "(" in text or "[" in text


def _is_operator_text(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in (_SIGNS, _KEYWORD, _ARITHMETIC))


def _in_operator_position(production: Production, marks: Mapping[str, str]) -> Iterable[str]:
    """The rules that stand as `<f>` does in `<f>(<e>)`, `<e> <f> <e>` or `(<f> <e>)`."""
    items = [
        symbol if isinstance(symbol, NonTerminal) else symbol.text.strip(" \t")
        for symbol in production.symbols
        if isinstance(symbol, NonTerminal)
        or (isinstance(symbol, Terminal) and symbol.text.strip(" \t"))
    ]
    for before, item, after in zip(["", *items], items, [*items[1:], ""], strict=False):
        if not isinstance(item, NonTerminal):
            continue
        if isinstance(after, str):
            if after.startswith("(") and items[-1] is not after:
                yield item.name
        elif marks.get(after.name) == _UNBOUNDED and before in (after, "("):
            yield item.name
