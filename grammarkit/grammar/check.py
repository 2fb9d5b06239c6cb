"""Everything that is wrong with a grammar file, in one go, and its figures if it is sound."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from grammarkit.errors import Diagnostic, FileError, GrammarError
from grammarkit.files import PathLike
from grammarkit.grammar import lint, portability, reader
from grammarkit.grammar.figures import usual_codon_values
from grammarkit.grammar.findings import Findings, Overflow, errors_among, in_file_order
from grammarkit.grammar.ir import Grammar


@dataclass(frozen=True)
class Report:
    """`grammar` is None if there is any error."""

    file: str
    diagnostics: list[Diagnostic]
    grammar: Grammar | None = None

    def count(self, severity: str) -> int:
        found = [diagnostic for diagnostic in self.diagnostics if diagnostic.severity == severity]
        return sum(d.count if isinstance(d, Overflow) else 1 for d in found)

    def as_json(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "ok": self.grammar is not None,
            "diagnostics": [
                {
                    "severity": found.severity,
                    "code": found.code,
                    "line": found.location and found.location.line,
                    "column": found.location and found.location.column,
                    "message": found.message,
                    "remedy": found.remedy,
                }
                for found in self.diagnostics
            ],
        }


def check(
    path: PathLike,
    *,
    dialect: str | None = None,
    params: Mapping[str, int] | None = None,
    start: str | None = None,
    blocks: bool | None = None,
    codon_values: int | None = None,
) -> Report:
    """The keywords are those of `load`. A faulty or unreadable file gives a report, too."""
    name = reader.display_name(path)
    try:
        source = reader.fetch(path, dialect)
        grammar, found = reader.read(source, params=params, start=start, blocks=blocks)
    except GrammarError as error:
        return Report(name, list(error.diagnostics))
    except FileError as error:
        return Report(name, [Diagnostic(str(error), code="unreadable")])
    grammar = replace(grammar, dialect=dialect)
    if not any(diagnostic.code == "mistyped-rule" for diagnostic in errors_among(found)):
        found += portability.warnings(grammar)
    found += lint.warnings(grammar)
    found += _too_wide(grammar, codon_values or usual_codon_values(grammar))
    return Report(name, in_file_order(found), None if errors_among(found) else grammar)


def _too_wide(grammar: Grammar, codon_values: int) -> list[Diagnostic]:
    findings = Findings(grammar.source)
    for rule in grammar.rules:
        if (count := len(rule.productions)) > codon_values:
            findings.warn(
                "too-wide",
                rule.span,
                f"{rule.name} has {count:,} alternatives, so codons with {codon_values:,} values "
                f"never choose the last {count - codon_values:,}",
                "grammarkit widens its own codons; in another tool, raise the codon size "
                "(and give it here with --codon-values)",
            )
    return findings.collected()
