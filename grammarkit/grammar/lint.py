"""What makes a grammar ill formed, and what is merely suspicious."""

import re
from collections import defaultdict
from collections.abc import Collection
lazy import difflib

from grammarkit.errors import Diagnostic, GrammarError
from grammarkit.grammar import analysis, dialects
from grammarkit.grammar.findings import MOST_OF_A_KIND, Findings, in_file_order
from grammarkit.grammar.ir import Grammar, NonTerminal, Production, Rule, Source, Span, Terminal

# A line that ends an operand and a next one that starts another, or an empty line between two.
_ABRUPT_BREAK = re.compile(r"(?:(?<=[\w)\]>])[ \t]*+(?:\r\n?+|\n)\s*+(?=[\w(<])|\n[ \t\r]*+\n\s*+)")


def require_well_formed(grammar: Grammar) -> Grammar:
    """The grammar, if every rule that it uses is defined and can finish."""
    if found := errors(grammar):
        raise GrammarError(*in_file_order(found))
    return grammar


def errors(grammar: Grammar, *, excused: Collection[str] = ()) -> list[Diagnostic]:
    """Undefined and never-ending rules. The `excused` names have been reported already."""
    findings = Findings(grammar.source)
    if grammar.start not in grammar:
        message = f"the start rule {grammar.start} is not defined"
        findings.error("undefined", None, message, "define it, or start from another rule")
    undefined: dict[str, NonTerminal] = {}
    defined = grammar.by_name
    for symbol in [*p.symbols for rule in grammar.rules for p in rule.productions if p.uses]:
        if isinstance(symbol, NonTerminal) and symbol.name not in defined:
            undefined.setdefault(symbol.name, symbol)
    for count, (name, use) in enumerate(undefined.items()):
        if name not in excused:
            remedy = _remedy_for_undefined(grammar, name) if count < MOST_OF_A_KIND else ""
            findings.error("undefined", use.span, f"{name} is not defined", remedy)
    # An undefined or mistyped rule is taken to finish, so that one slip is not reported many times.
    assumed = {name: Rule(name, (Production(()),)) for name in [*undefined, *excused]}
    _find_never_ending(grammar.with_rules((grammar.by_name | assumed).values()), findings)
    return findings.collected()


def _remedy_for_undefined(grammar: Grammar, name: str) -> str:
    if bounds := re.fullmatch(r"<GECodonValue[\[({](\d+), ?(\d+)[])}]>", name):
        return f"this is GEVA's; write <GECodonValue-{bounds[1]}+{bounds[2]}>, with --dialect libge"
    if name.startswith("<GE_GENERATE:"):
        return "a fork of PonyGE2 fills this in from its data; write its values as a rule"
    if name.startswith("<GECodonValue"):
        return "libGE has <GECodonValue> and <GECodonValue-LOW+HIGH>: use --dialect libge"
    # Comparing is slow, so in a huge grammar only the names closest in spelling take part.
    names = [known[1:-1] for known in grammar.by_name if len(known) < 100]
    if len(names) > 500:
        letters = set(name)
        names = sorted(names, key=lambda known: len(letters.symmetric_difference(known)))[:500]
    same = [known for known in names if known.lower() == name[1:-1].lower()]
    if nearest := same or difflib.get_close_matches(name[1:-1][:100], names, n=1):
        return f"did you mean <{nearest[0]}>?"
    as_text = ", or put it in quotes if it is text" * (grammar.dialect not in ("grape", "sge"))
    return f"add a rule {name} ::= ...{as_text}"


def _find_never_ending(grammar: Grammar, findings: Findings) -> None:
    depths = analysis.minimum_depths(grammar)
    if len(depths) == len(grammar.rules):
        return
    stuck = {
        name: [other for other in used if other not in depths]
        for name, used in analysis.uses(grammar).items()
        if name not in depths
    }
    looping = {*group for group in analysis.cycles(stuck)}
    # The causes come first, so that a long list cannot crowd them out.
    for name in sorted(stuck, key=lambda name: bool(stuck[name]) and name not in looping):
        needed = stuck[name]
        if not needed:
            cause, remedy = "it has no alternative", "give it one"
        elif name in looping:
            cause = f"every alternative leads back to {_listed(needed)}"
            remedy = f"give {name} an alternative that ends, such as plain text"
        else:
            cause, remedy = f"every alternative needs {_listed(needed)}", f"mend {needed[0]} first"
        findings.error("never-ending", grammar[name].span, f"{name} never ends: {cause}", remedy)


def _listed(names: list[str]) -> str:
    return " or ".join(names[:3]) + " or others" * (len(names) > 3)


def warnings(grammar: Grammar) -> list[Diagnostic]:
    """Unreachable and self-deriving rules, and forgotten bars. The grammar may be ill formed."""
    findings = Findings(grammar.source)
    live = analysis.reachable(grammar)
    quoted = set(quoted_names(grammar))
    for rule in grammar.rules:
        if rule.name not in live:
            findings.warn(
                "unreachable",
                rule.span,
                f"{rule.name} cannot be reached from {grammar.start}",
                f'it is used only inside quotes, where it is text; write "a"{rule.name}"b"'
                if rule.name in quoted
                else "use it in another rule, or remove it",
            )
    _find_self_deriving(grammar, findings)
    if grammar.source:
        _find_missing_bars(grammar.source, findings)
    return findings.collected()


def quoted_names(grammar: Grammar) -> list[str]:
    """The unreachable rules whose names stand in the grammar's text, as quotes can make them."""
    unused = grammar.by_name.keys() - analysis.reachable(grammar)
    symbols = [*p.symbols for rule in grammar.rules for p in rule.productions] if unused else []
    text = " ".join(symbol.text for symbol in symbols if isinstance(symbol, Terminal))
    return list(dict.fromkeys(filter(unused.__contains__, re.findall(dialects.DEFAULT.name, text))))


def _find_missing_bars(source: Source, findings: Findings) -> None:
    """A rule's only alternative, or one with blocks, is a program and means its line breaks."""
    for clause in source.clauses:
        for (start, end), _ in clause.alternatives if len(clause.alternatives) > 1 else ():
            found = _ABRUPT_BREAK.search(source.text, start, end)
            if not found or re.search(r"\{:|:=", source.text[start:end]):
                continue
            before = source.text[start : found.start()]
            if all(before.count(left) == before.count(right) for left, right in ("()", "[]", "{}")):
                findings.warn(
                    "missing-bar",
                    Span(found.end(), end),
                    "this line has no bar before it, so it continues the alternative above",
                    "put a bar before it; if the two are one alternative, join the lines",
                )


def _find_self_deriving(grammar: Grammar, findings: Findings) -> None:
    nullable = analysis.nullable(grammar)
    # The rules that a rule can become with no text beside them, and by which production.
    becomes: dict[str, dict[str, Production]] = defaultdict(dict)
    for rule in grammar.rules:
        for production in rule.productions:
            used = production.uses
            if len(used) < len(production.symbols):
                continue
            solid = [name for name in used if name not in nullable]
            if len(solid) <= 1:
                for name in solid or used:
                    becomes[rule.name].setdefault(name, production)
    graph = {name: [n for n in becomes[name] if n in grammar] for name in grammar.by_name}
    position = {name: index for index, name in enumerate(graph)}
    for group in analysis.cycles(graph):
        name, *others = sorted(group, key=position.__getitem__)
        production = next(p for used, p in becomes[name].items() if used in group)
        through = f" through {_listed(others).replace(' or ', ', ')}" if others else ""
        findings.warn(
            "self-deriving",
            production.span,
            f"{name} can derive itself{through}, which adds depth but no text",
            "remove this alternative, or add text to it",
        )
