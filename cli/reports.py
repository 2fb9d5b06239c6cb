"""What `check` and `diff` share: the options of their reports, and colour."""

import argparse
import sys
from collections.abc import Iterable

from grammarkit.cli import console
lazy from grammarkit.grammar.report import Line


def add_report_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, for other programs")
    parser.add_argument("--all", action="store_true", help="do not shorten long lists")
    parser.add_argument(
        "--codons",
        choices=["lazy", "eager"],
        help="whether a rule with one alternative spends a codon: eager if so "
        "(default: lazy, and eager for ponyge2)",
    )


def painted(lines: Iterable[Line], output: str | None) -> str:
    """The lines as text, in colour only on their way to a terminal."""
    to_file = output not in (None, "-")
    return "\n".join(
        "".join(
            text if to_file or not (style and text) else console.paint(text, style)
            for text, style in line
        )
        for line in lines
    )


def say_lines(lines: Iterable[Line]) -> None:
    """A report beside a command's result, and so on standard error."""
    sys.stdout.flush()
    for line in lines:
        parts = (console.paint(text, style, sys.stderr) if style else text for text, style in line)
        console.say("".join(parts).rstrip())
