"""Respelling a grammar's names, variables and functions for another tool, keeping its meaning."""

import logging
import re
import warnings
from collections.abc import Iterator

from grammarkit.errors import Notice
from grammarkit.grammar import dialects, sentences
from grammarkit.grammar.dialects import Dialect
from grammarkit.grammar.ir import (
    CodonValue,
    Grammar,
    NonTerminal,
    Production,
    Rule,
    Symbol,
    Terminal,
)
from grammarkit.grammar.roles import operator_rules

_FOREIGN_IN_NAMES = frozendict(ponyge2=r"""[\s<'"#\\]""", grape=r"\W", libge=r'[<"\\]', sge="<")
_CALL = re.compile(r"(?<![\w.])(?:(?:np|numpy|math)\.)?[A-Za-z_]\w*(?=\(|(?<=_div_)\|)")
_VARIABLE = re.compile(r"(?<![\w.])x\[(?::, ?)?(?=\d+\]|\Z)")
# Python has these itself, and they work on NumPy's arrays.
_BUILT_IN = ("abs", "pow")


class Translator:
    """Translates the productions of one grammar. `added_rules` fills as it goes."""

    def __init__(self, grammar: Grammar, target: Dialect) -> None:
        self._grammar, self._target = grammar, target
        self._taken = set(grammar.by_name)
        self.names = {name: self._rule_name(name) for name in grammar.by_name}
        self.added_rules: dict[CodonValue, Rule] = {}
        self._lacking: dict[str, None] = {}
        self._respelled: dict[str, str] = {}
        # A program's `x[0]` and `add(...)` are its own, and a tool can run its own grammars.
        is_program = grammar.source is not None and "{:" in grammar.source.text
        self._is_formula = not is_program and grammar.dialect != target.key
        self._operators = operator_rules(grammar) if self._is_formula else set()
        column = dialects.SYNONYM_COLUMNS.index(target.key)
        self._synonyms = {name: row[column] for row in dialects.SYNONYMS for name in row if name}

    def production(self, rule: str, production: Production) -> Production:
        is_bare = rule in self._operators and len(production.symbols) == 1
        return Production.of(self._symbols(production, is_bare), production.span)

    def announce(self) -> None:
        """Warn of what the user must still do, and say what was respelled."""
        if self._lacking:
            names = ", ".join(self._lacking)
            message = f"{self._target.tool} has no {names}: define that in your fitness function"
            warnings.warn(message, Notice, stacklevel=3)
        changes = [f"{old} as {new}" for old, new in self._respelled.items()]
        if changes:
            logging.getLogger("grammarkit").info(
                "wrote %s", ", ".join(changes[:12]) + ", ..." * (len(changes) > 12)
            )

    def _symbols(self, production: Production, is_bare: bool) -> Iterator[Symbol]:
        for symbol in production.symbols:
            match symbol:
                case NonTerminal(name):
                    yield NonTerminal(self.names[name])
                case CodonValue() if self._target.key != "libge":
                    yield NonTerminal(self._value_rule(symbol).name)
                case Terminal(text) if self._is_formula:
                    # A bare `sin` is called by the production that uses its rule.
                    called = _CALL.sub(self._function, text + "(" * is_bare)
                    called = called[:-1] if is_bare else called
                    yield Terminal(_VARIABLE.sub(self._variable, called))
                case _:
                    yield symbol

    def _function(self, call: re.Match[str]) -> str:
        written = call[0]
        bare = written.rpartition(".")[2]
        known = next((n for n in (written, f"np.{bare}", bare) if n in self._synonyms), None)
        runs_as_it_is = written in _BUILT_IN or (
            written.startswith("np.") and self._target.key in ("ponyge2", "grape")
        )
        if runs_as_it_is:
            return written
        if spelled := known and self._synonyms[known]:
            return self._noted(written, spelled)
        if known or written != bare:
            self._lacking[written] = None
        return written

    def _variable(self, opening: re.Match[str]) -> str:
        spelled = self._target.variable.removesuffix("{0}]")
        self._noted(f"{opening[0]}i]", f"{spelled}i]")
        return spelled

    def _noted(self, old: str, new: str) -> str:
        if old != new:
            self._respelled[old] = new
        return new

    def _rule_name(self, name: str) -> str:
        inside = re.sub(_FOREIGN_IN_NAMES[str(self._target.key)], "_", name[1:-1])
        if self._target.key == "libge" and inside.startswith("GECodonValue"):
            inside = f"_{inside}"
        return name if inside == name[1:-1] else self._fresh(inside)

    def _fresh(self, stem: str) -> str:
        name, number = f"<{stem}>", 1
        while name in self._taken:
            number += 1
            name = f"<{stem}_{number}>"
        self._taken.add(name)
        return name

    def _value_rule(self, symbol: CodonValue) -> Rule:
        """A rule that lists the values, and so turns a codon into the same one."""
        if symbol not in self.added_rules:
            values = sentences.codon_values(symbol)
            self.added_rules[symbol] = Rule(
                self._fresh(f"codon_{values[0]}_{values[-1]}"),
                tuple(Production((Terminal(str(value)),)) for value in values),
            )
        return self.added_rules[symbol]
