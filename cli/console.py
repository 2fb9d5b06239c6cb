"""Printing. Results go to standard output or a file, and everything else to standard error."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Literal, TextIO

lazy from tqdm import tqdm

from grammarkit.errors import Diagnostic, Error, GrammarError
from grammarkit.files import write_file

type Style = Literal["bold", "dim", "red", "green", "yellow", "cyan"]

_STDOUT, _STDERR = 1, 2
_CODES = frozendict(bold=1, dim=2, red=31, green=32, yellow=33, cyan=36)
_SEVERITY_STYLES: frozendict[str, Style] = frozendict(error="red", warning="yellow", note="cyan")


def paint(text: str, style: Style, stream: TextIO | None = None) -> str:
    """Colour text for a stream (standard output by default) if that is a terminal."""
    wanted = os.environ.get("FORCE_COLOR") or (stream or sys.stdout).isatty()
    if not wanted or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m"


def emit(text: str, output: str | None = None) -> None:
    """Deliver a command's result, ending in a line break."""
    text += "" if text.endswith(("\n", "\r")) or not text else "\n"
    if output is None or output == "-":
        sys.stdout.write(text)
    else:
        write_file(output, text)


def say(text: str = "") -> None:
    print(text, file=sys.stderr)


def describe(diagnostic: Diagnostic, stream: TextIO | None = None) -> str:
    label = f"{diagnostic.severity}:"
    coloured = paint(label, _SEVERITY_STYLES[diagnostic.severity], stream)
    return str(diagnostic).replace(label, coloured, 1)


def warn(text: str) -> None:
    """Print a warning. One that was made from a `Diagnostic` already says that it is one."""
    labelled = "warning: " in text.partition("\n")[0]
    say(text if labelled else describe(Diagnostic(text, severity="warning"), sys.stderr))


def fail(error: Error) -> None:
    findings = error.diagnostics if isinstance(error, GrammarError) else [Diagnostic(str(error))]
    for finding in findings:
        say(describe(finding, sys.stderr))


@contextmanager
def output_set_aside() -> Iterator[None]:
    """What a user's fitness prints is no part of the result, even from a worker or a program."""
    sys.stdout.flush()
    original = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(original, _STDOUT)
        os.close(original)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A `progress(done, total)` callback, which draws a bar if standard error is a terminal."""
    with tqdm(desc=label, disable=None, leave=False, delay=0.3) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance
