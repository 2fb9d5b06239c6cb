"""Everything that grammarkit raises or warns of."""

from dataclasses import dataclass
from typing import Literal

_EXCERPT_WIDTH = 100


@dataclass(frozen=True, slots=True)
class Location:
    """A place in a user's file. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    line_text: str = ""
    width: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"

    def excerpt(self) -> str:
        """The line, cut to fit a terminal, above a caret."""
        skipped = max(0, self.column - 1 - _EXCERPT_WIDTH * 2 // 3)
        shown = self.line_text[skipped : skipped + _EXCERPT_WIDTH]
        shown = "".join(char if char.isprintable() else " " for char in shown)
        indent = self.column - 1 - skipped
        carets = "^" * max(1, min(self.width, len(shown) - indent))
        return f"{self.line:>5} | {shown}\n      | {' ' * indent}{carets}"


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One finding, printed as a compiler would."""

    message: str
    remedy: str = ""
    location: Location | None = None
    severity: Literal["error", "warning", "note"] = "error"
    code: str = ""

    def __str__(self) -> str:
        lines = [f"{self.severity}: {self.message}"]
        if self.location:
            lines = [f"{self.location}: {lines[0]}", self.location.excerpt()]
        if self.remedy:
            lines.append(f"  help: {self.remedy}")
        return "\n".join(lines)


class Error(Exception):
    """The root of grammarkit's exceptions. The message gives the cause and a remedy."""


class GrammarError(Error, ValueError):
    """A grammar is faulty, or cannot do what was asked of it."""

    def __init__(self, *findings: Diagnostic | str) -> None:
        super().__init__(*findings)
        self.diagnostics = tuple(
            Diagnostic(finding) if isinstance(finding, str) else finding for finding in findings
        )

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics)).removeprefix("error: ")


class RanksError(Error, ValueError):
    """Ranks cannot be read, or do not fit the grammar."""


class DataError(Error, ValueError):
    """A table, population, model or results file cannot be used."""


class SettingsError(Error, ValueError):
    """An argument has a value that is not allowed."""


class FileError(Error):
    """A file cannot be read or written."""


class EvolutionError(Error):
    """A run cannot go on, or found nothing."""


class Notice(UserWarning):
    """Something that the user should know, although the work went on."""
