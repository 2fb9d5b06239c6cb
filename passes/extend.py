"""Adding functions or productions to a grammar, in the structure and spelling that it has."""

import logging
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
lazy import difflib

from grammarkit.errors import GrammarError, Notice, SettingsError
from grammarkit.grammar import analysis
from grammarkit.grammar.ir import Choice, Grammar, NonTerminal, Production, Rule, Terminal
from grammarkit.grammar.reader import parse_productions
from grammarkit.grammar.roles import operator_rules
from grammarkit.passes import catalogue
from grammarkit.passes.base import Pass
from grammarkit.passes.expression import Expression, Member, find_expression, operand_of
from grammarkit.passes.naming import find_rule, split_rule
from grammarkit.passes.restructure import Restructure, group_name

_log = logging.getLogger("grammarkit")
_PLAIN_CALL = re.compile(r"([\w.]+)\(\{0\}(?:, ?\{1\})?\)")
_ENCLOSED = re.compile(r"[\w.#]*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")


@dataclass(frozen=True, init=False)
class Extend(Pass):
    """Add functions (`"tanh"`), sets of them (`"autoge"`), or productions (`"<c> ::= 0.5"`).

    With nothing named, it adds the `"extended"` set. `rule` is where things go: the expression rule
    if there are several, or any other rule. What the grammar has already is not added again.
    """

    additions: tuple[str, ...]
    rule: str | None

    def __init__(self, *additions: str, rule: str | None = None) -> None:
        if not all(isinstance(addition, str) and addition.strip() for addition in additions):
            raise SettingsError(f"Extend takes names or productions as text, got {additions!r}")
        named = [*_separated(addition.strip()) for addition in additions]
        object.__setattr__(self, "additions", tuple(named) or ("extended",))
        object.__setattr__(self, "rule", rule)

    def apply(self, grammar: Grammar) -> Grammar:
        extended = grammar
        for addition in self.additions:
            extended = self._add(extended, addition)
        if new_rules := extended.by_name.keys() - grammar.by_name.keys():
            for name in sorted(new_rules - analysis.reachable(extended)):
                # A new rule that nothing uses is a misspelling of an old one.
                find_rule(grammar, name)
        return extended

    def _add(self, grammar: Grammar, addition: str) -> Grammar:
        rule, text = split_rule(addition)
        if rule:
            return _with_productions(grammar, rule, _parsed(grammar, text))
        names = catalogue.SETS.get(text, [catalogue.ALIASES.get(text, text)])
        rule = self.rule and find_rule(grammar, self.rule)
        is_name = re.fullmatch(r"[^\W\d][\w.]*", text)
        if rule and is_name and rule in operator_rules(grammar):
            for name in names:
                grammar = _with_bare_name(grammar, rule, name)
            return grammar
        if rule and (not is_name or rule not in analysis.unbounded(grammar)):
            return _with_productions(grammar, rule, _parsed(grammar, text))
        if is_name:
            expression = find_expression(grammar, rule, prefer_arithmetic=True)
            return _with_functions(grammar, expression, names)
        for production in _parsed(grammar, text):
            expression = find_expression(grammar)
            if all(member.choice.production != production for member in expression.members):
                grammar, _ = _with_member(grammar, expression, production)
        return grammar


def _separated(addition: str) -> list[str]:
    """`sin,cos` is two functions; other text with a comma is one production."""
    names = addition.replace(",", " ").split()
    known = {*catalogue.FUNCTIONS, *catalogue.ALIASES, *catalogue.SETS}
    return names if names and known.issuperset(names) else [addition]


def _with_functions(grammar: Grammar, expression: Expression, names: Sequence[str]) -> Grammar:
    operators = operator_rules(grammar)
    operand, above = operand_of(grammar, expression)
    operations = [*(member.choice for member in expression.recursive), *above]
    applications = list(_applications(grammar, operations, operators))
    present = {catalogue.function_in(text): choice for text, choice in reversed(applications)}
    written = {"".join(text.split()) for text, _ in applications}
    outlines = (catalogue.outline(choice.production).strip() for choice in operations)
    style = catalogue.style_of(
        grammar,
        [text for text, _ in applications],
        needs_brackets=not all(map(_ENCLOSED.fullmatch, outlines)),
    )
    carriers = [
        member.choice.production
        for member in expression.recursive
        if not operators.isdisjoint(member.choice.production.uses)
    ]
    added = []
    for place, name in enumerate(names):
        template, is_known = style.spell(name)
        if name in present or _squeezed(template) in written:
            continue
        added.append(name)
        if not is_known and not name.startswith(("np.", "math.")):
            _warn_undefined(name, style)
        before = [present[other] for other in names[place + 1 :] if other in present]
        if found := _as_bare_name(name, template, carriers, operators):
            grammar = _inserted(grammar, *found, before)
            continue
        production = Production.of(
            NonTerminal(operand) if piece in ("{0}", "{1}") else Terminal(piece)
            for piece in re.split(r"(\{[01]\})", template)
        )
        grammar, expression = _with_member(grammar, expression, production, before)
    if maths := [name for name in added if name in catalogue.FUNCTIONS]:
        if not any(present):
            warnings.warn(
                f"{expression.rule} has no arithmetic or known function, so {', '.join(maths)} "
                "may not belong there; --rule, or rule= in Python, names another place",
                Notice,
                stacklevel=5,
            )
        if style.is_guess and not set(maths) <= catalogue.SIGNS.keys():
            _log.info("functions are spelled for grammarkit; for another tool, give its --dialect")
    return grammar


def _as_bare_name(
    name: str, template: str, carriers: Sequence[Production], operators: set[str]
) -> Choice | None:
    """A function as an entry of `<f>` in `<f>(<e>)`, or of `<op>` in `<e><op><e>`, if it fits."""
    wanted, call = _squeezed(template), _PLAIN_CALL.fullmatch(template)
    # In prefix and postfix notation, the name is a word among its operands.
    word = template.format("", "").strip("( )")
    spaced = template.format("#", "#").replace(word, "#") if " " in template else None
    for carrier in carriers:
        shape = "".join(catalogue.outline(carrier).split())
        if call and shape == "#" + wanted.removeprefix(call[1]):
            holder, bare = carrier.uses[0], call[1]
        elif catalogue.outline(carrier) == spaced:
            holder, bare = carrier.uses[-1 if template.endswith(word) else 0], word
        elif shape in ("###", "(###)") and wanted[1:-1].strip("(#)") == catalogue.SIGNS.get(name):
            holder, bare = carrier.uses[1], catalogue.SIGNS[name]
        else:
            continue
        if holder in operators:
            return Choice(holder, Production((Terminal(bare),)))
    return None


def _squeezed(template: str) -> str:
    return "".join(template.format("#", "#").split())


def _with_bare_name(grammar: Grammar, rule: str, name: str) -> Grammar:
    template, _ = catalogue.style_of(grammar).spell(name)
    call = _PLAIN_CALL.fullmatch(template)
    if not call:
        raise GrammarError(f"{rule} holds bare names, and {name} has none; leave --rule out")
    return _with_productions(grammar, rule, [Production((Terminal(call[1]),))])


def _warn_undefined(name: str, style: catalogue.Style) -> None:
    if style.notation:
        warnings.warn(f"your interpreter must have a function {name}", Notice, stacklevel=6)
        return
    where = f"with --define '{name}(a)=...'" if style.dialect.key is None else "there"
    close = difflib.get_close_matches(name, [*catalogue.FUNCTIONS, *catalogue.SETS], 1)
    hint = f" (or did you mean {close[0]}?)" if close and close != [name] else ""
    warnings.warn(
        f"{style.dialect.tool} has no function {name}: you must define it {where}{hint}",
        Notice,
        stacklevel=6,
    )


def _applications(
    grammar: Grammar, operations: Sequence[Choice], operators: set[str]
) -> Iterator[tuple[str, Choice]]:
    """The outline of each operation, with bare names put in their place, and where it stands."""
    for choice in operations:
        symbols = choice.production.symbols
        holder = next((name for name in choice.production.uses if name in operators), None)
        if holder is None:
            yield catalogue.outline(choice.production), choice
            continue
        at = symbols.index(NonTerminal(holder))
        for name in analysis.reachable(grammar, [holder]):
            for bare in grammar[name].productions:
                filled = Production((*symbols[:at], *bare.symbols, *symbols[at + 1 :]))
                yield catalogue.outline(filled), Choice(name, bare)


def _with_member(
    grammar: Grammar, expression: Expression, production: Production, before: Sequence[Choice] = ()
) -> tuple[Grammar, Expression]:
    """Put a production with those of its arity, wherever the grammar keeps them."""
    operands = {expression.rule, operand_of(grammar, expression)[0]}
    arity = sum(used in operands for used in production.uses)
    peers = [member for member in expression.members if member.arity == arity]
    neighbours = peers or expression.recursive
    [(holder, _)] = Counter(member.choice.rule for member in neighbours).most_common(1)
    last = [member for member in neighbours if member.choice.rule == holder][-1]
    endings = [member.choice.production for member in expression.endings]
    leaves = group_name(expression.rule, 0)
    if not arity and set(endings) == {Production((NonTerminal(leaves),))}:
        return _with_productions(grammar, leaves, [production]), expression
    is_grouped = all(member.choice.rule != expression.rule for member in expression.recursive)
    is_balanced = is_grouped and len(endings) > len(set(endings)) == 1
    lacks_group = not peers and holder == group_name(expression.rule, last.arity)
    if lacks_group or (is_balanced and not arity):
        regroup = Restructure("balanced" if is_balanced else "arity", expression.rule)
        grouped = Restructure("arity", expression.rule)(grammar)
        regrouped = regroup(_inserted(grouped, expression.rule, production))
        return regrouped, find_expression(regrouped, expression.rule)
    # Analysing again after each function would take a large grammar far longer.
    new, old = Member(Choice(holder, production), arity, last.weight), expression.members
    members = (new, *old) if any(choice.rule == holder for choice in before) else (*old, new)
    extended = _inserted(grammar, holder, production, before, last.choice.production)
    return extended, Expression(expression.rule, members)


def _inserted(
    grammar: Grammar,
    name: str,
    production: Production,
    before: Sequence[Choice] = (),
    after: Production | None = None,
) -> Grammar:
    """Before the first of `before` that is in the rule, or else behind `after`, or else last."""
    old = grammar[name].productions
    behind = len(old) - (old[::-1].index(after) if after else 0)
    at = next((old.index(choice.production) for choice in before if choice.rule == name), behind)
    return _with_rule(grammar, name, (*old[:at], production, *old[at:]))


def _with_productions(grammar: Grammar, name: str, productions: Sequence[Production]) -> Grammar:
    if name not in grammar:
        return grammar.with_rules([*grammar.rules, Rule(name, tuple(productions))])
    old = grammar[name].productions
    present = set(old)
    return _with_rule(grammar, name, (*old, *(p for p in productions if p not in present)))


def _with_rule(grammar: Grammar, name: str, productions: tuple[Production, ...]) -> Grammar:
    return grammar.with_rules(
        replace(rule, productions=productions) if rule.name == name else rule
        for rule in grammar.rules
    )


def _parsed(grammar: Grammar, text: str) -> tuple[Production, ...]:
    productions = parse_productions(text, grammar.dialect, blocks=grammar.blocks)
    if not productions:
        raise GrammarError(f"there is no production in {text!r}; quote text that has # or |")
    return productions
