"""Collecting what is wrong with a text, so that every fault is reported in one go."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from grammarkit.errors import Diagnostic
from grammarkit.grammar.ir import Source, Span

MOST_OF_A_KIND = 50


@dataclass(frozen=True, slots=True)
class Overflow(Diagnostic):
    """Stands for the findings of one kind that are only counted."""

    count: int = 0


class Findings:
    """Diagnostics about one source. Past `MOST_OF_A_KIND` of one code, they are only counted."""

    def __init__(self, source: Source | None) -> None:
        self._source = source
        self._kept: list[Diagnostic] = []
        self._counts: Counter[tuple[str, Literal["error", "warning"]]] = Counter()

    def error(self, code: str, span: Span | None, message: str, remedy: str) -> None:
        self.add("error", code, span, message, remedy)

    def warn(self, code: str, span: Span | None, message: str, remedy: str) -> None:
        self.add("warning", code, span, message, remedy)

    def add(
        self,
        severity: Literal["error", "warning"],
        code: str,
        span: Span | None,
        message: str,
        remedy: str,
    ) -> None:
        self._counts[code, severity] += 1
        if self._counts[code, severity] <= MOST_OF_A_KIND:
            location = self._source.locate(span) if self._source and span else None
            self._kept.append(Diagnostic(message, remedy, location, severity, code))

    def collected(self) -> list[Diagnostic]:
        hidden = [(*kind, count - MOST_OF_A_KIND) for kind, count in self._counts.items()]
        return self._kept + [
            Overflow(f"{count:,} more of the kind '{code}'", "", None, severity, code, count)
            for code, severity, count in hidden
            if count > 0
        ]


def in_file_order(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    def position(diagnostic: Diagnostic) -> tuple[bool, int, int]:
        place = diagnostic.location
        return (False, place.line, place.column) if place else (True, 0, 0)

    return sorted(diagnostics, key=position)


def errors_among(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    return [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]
