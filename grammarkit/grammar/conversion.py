"""Rewriting a grammar for another tool."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import replace

from grammarkit.errors import GrammarError, Notice
from grammarkit.grammar import dialects, formatting, layout, ranges, reader, writer
from grammarkit.grammar.findings import Findings
from grammarkit.grammar.ir import Alternative, Grammar, Rule, Source, Terminal
from grammarkit.grammar.layout import Cell, Entry
from grammarkit.grammar.spelling import spell
from grammarkit.grammar.translation import Translator


def convert(grammar: Grammar, dialect: str) -> str:
    """Text that the tool reads as this grammar, with the same alternatives in the same order.

    Raises a `GrammarError` that lists whatever the tool has no way to write.
    """
    target = dialects.named(dialect)
    grammar = _as_written(grammar)
    converter = _Converter(grammar, target)
    text = converter.text()
    if not writer.reads_back(text, dialect, converter.translated()):
        raise GrammarError(f"{target.tool} would read any spelling of this grammar differently")
    converter.announce()
    return text


def _as_written(grammar: Grammar) -> Grammar:
    """The grammar with a source that says exactly its rules, so that clauses and rules agree."""
    source, text = grammar.source, writer.write(grammar)
    if source and source.text == text:
        return grammar
    written = Source(source.name if source else "<text>", text, (source or grammar).dialect)
    read = reader.read(written, params=grammar.params, blocks=grammar.blocks).grammar
    return replace(read, dialect=grammar.dialect)


class _Converter:
    def __init__(self, grammar: Grammar, target: dialects.Dialect) -> None:
        assert grammar.source
        self._grammar, self._source, self._target = grammar, grammar.source, target
        self._translator = Translator(grammar, target)
        self._findings = Findings(grammar.source)
        self._notices: list[str] = []
        self._blocks = grammar.blocks or (target.key == "sge" and self._needs_escapes())

    def translated(self) -> Grammar:
        rules = [
            Rule(
                self._translator.names[rule.name],
                tuple(self._translator.production(rule.name, p) for p in rule.productions),
            )
            for rule in self._grammar.rules
        ]
        rules += self._translator.added_rules.values()
        return Grammar(tuple(rules), rules[0].name, self._blocks, params=self._grammar.params)

    def text(self) -> str:
        written, closing = formatting.entries_of(self._source.text, self._source.dialect)
        entries: dict[str, Entry] = {}
        for clause, old in zip(self._source.clauses, written, strict=True):
            name = self._translator.names[clause.name]
            entry = entries.setdefault(name, Entry(name, []))
            entry.above += old.above
            groups = [list(self._cells(clause.name, found)) for found in clause.alternatives]
            in_place = self._target.key == "ponyge2" and len(groups) == len(old.cells)
            for index, cell in enumerate(old.cells):
                if in_place and groups[index]:
                    groups[index][-1].beside, groups[index][-1].below = cell.beside, cell.below
                else:
                    entry.above += filter(None, [cell.beside, *cell.below])
            entry.cells += [*group for group in groups]
        if faults := self._findings.collected():
            raise GrammarError(*faults)
        added = [
            Entry(rule.name, [Cell(str(value)) for value in rule.productions])
            for rule in self._translator.added_rules.values()
        ]
        everything = [*entries.values(), *added]
        closing = self._fit_comments(everything, closing)
        return layout.document(everything, self._target.key, closing)

    def announce(self) -> None:
        self._translator.announce()
        if self._blocks and self._target.key in ("grape", "libge"):
            self._notices.append(f"{self._target.tool} outputs {{: and :}} as they are")
        elif self._blocks and not self._grammar.blocks:
            self._notices.append("SGE replaces its escapes only in a file whose suffix is .pybnf")
        for notice in self._notices:
            warnings.warn(notice, Notice, stacklevel=3)

    def _needs_escapes(self) -> bool:
        symbols = [*p.symbols for rule in self._grammar.rules for p in rule.productions]
        return any(isinstance(s, Terminal) and re.search("[<>|]", s.text) for s in symbols)

    def _cells(self, rule: str, alternative: Alternative) -> Iterator[Cell]:
        first = alternative.productions[0]
        parameter = ranges.parameter_of(first)
        if self._target.has_ranges and parameter in dialects.DATASET_PARAMETERS:
            yield Cell(str(first))
        elif self._target.has_ranges and len(alternative.productions) > 1:
            yield Cell(f"GE_RANGE:{len(alternative.productions)}")
        elif parameter and parameter not in self._grammar.params:
            self._findings.error(
                "unbound-range",
                alternative.span,
                f"{self._target.tool} cannot give GE_RANGE:{parameter} a value",
                f"give one with --param {parameter}=N, and the range is spelled out",
            )
        else:
            for production in [
                *ranges.expand(p, self._grammar.params) for p in alternative.productions
            ]:
                translated = self._translator.production(rule, production)
                try:
                    yield Cell(spell(translated, self._target.key, blocks=self._blocks))
                except GrammarError as error:
                    remedy = "change this alternative, or keep the grammar in its own dialect"
                    if "|_div_|" in str(error):
                        remedy = (
                            "write the division as an alternative of its own: protdiv(<a>, <b>)"
                        )
                    self._findings.error("unwritable", alternative.span, str(error), remedy)

    def _fit_comments(self, entries: list[Entry], closing: list[str]) -> list[str]:
        """Keep the comments that the tool can skip. Returns those that end the file."""
        key, lost = self._target.key, False
        for index, lines in enumerate([*(entry.above for entry in entries), closing]):
            comments = [line if line[:1] in ("", "#") else f"# {line}" for line in lines]
            if key == "libge" or (key == "grape" and index):
                lost |= any(comments)
                comments = []
            # Above the first rule, PonyGE2 and GRAPE look for rules even in comments.
            lines[:] = [line if index else line.replace("::=", ":=") for line in comments]
        if lost:
            self._notices.append(f"{self._target.tool} has no comments, so they are left out")
        return closing
