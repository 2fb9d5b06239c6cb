"""The `grammarkit` command: finds the subcommand, runs it, and turns faults into messages."""

import argparse
import gc
import importlib
import io
import logging
import os
import sys
import warnings
from collections.abc import Sequence
lazy from importlib import metadata

from grammarkit.cli import console
from grammarkit.errors import Error, Notice, SettingsError

# Each is a module of this package with `EXAMPLE`, `configure(parser)` and `run(arguments)`.
COMMANDS = frozendict(
    check="find a grammar's faults, and give the figures that its designer needs",
    fmt="lay a grammar out canonically, or rewrite it for another tool",
    sample="print random sentences",
    map="turn a genome into its phenotype",
    encode="turn a sentence into a genome",
    extend="add functions, or any production to any rule",
    restructure="give the same language another structure",
    rank="measure the worth of each production",
    prune="drop the least worthy productions",
    diff="show what changed, and what that does to the search",
    tune="prune in stages, keeping only the prunings that help",
    evolve="run Grammatical Evolution on any problem",
    fit="find a formula for a column of a table",
    predict="apply a fitted formula to a table",
    compare="tell which grammar is better, with repeated runs and statistics",
    reproduce="repeat the experiments of either paper",
    completion="print a completion script for a shell",
)
FAULTY_INPUT, WRONG_USAGE, INTERRUPTED, CLOSED_PIPE = 1, 2, 130, 141
_RARE_COLLECTIONS = 200_000


class _Version(argparse.Action):
    """argparse's own would look the version up on every run."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(f"grammarkit {metadata.version('grammarkit')}")
        parser.exit()


class _Once(logging.Filter):
    """Each of many runs may have the same thing to say."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        is_new = record.getMessage() not in self._said
        self._said.add(record.getMessage())
        return is_new


def build_parser(configured: Sequence[str] = tuple(COMMANDS)) -> argparse.ArgumentParser:
    """The parser, with the options of the `configured` commands; the others are not imported."""
    parser = argparse.ArgumentParser(
        prog="grammarkit",
        description="The grammar toolchain for Grammatical Evolution.",
        epilog="example: grammarkit prune extended --data diabetes",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        if name in configured:
            module = importlib.import_module(f"grammarkit.cli.{name}")
            module.configure(command)
            command.epilog = "examples:\n" + "\n".join(
                f"  {line}" for line in module.EXAMPLE.strip().replace("%", "%%").splitlines()
            )
            command.set_defaults(run=module.run, parser=command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    arguments = build_parser(words[:1]).parse_args(words)
    log, handler = logging.getLogger("grammarkit"), logging.StreamHandler()
    log.setLevel(logging.INFO)
    handler.addFilter(_Once())
    log.addHandler(handler)
    try:
        with warnings.catch_warnings(action="default", category=Notice):
            warnings.showwarning = lambda message, *_, **__: console.warn(str(message))
            status: int = arguments.run(arguments) or 0
        sys.stdout.flush()
    except Error as error:
        console.fail(error)
        return WRONG_USAGE if isinstance(error, SettingsError) else FAULTY_INPUT
    except KeyboardInterrupt:
        console.say("interrupted")
        return INTERRUPTED
    except OSError as error:
        # What is still buffered would fail again when Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return CLOSED_PIPE
        console.fail(Error(str(error)))
        return FAULTY_INPUT
    finally:
        log.removeHandler(handler)
    return status


def as_process() -> int:
    """`main`, where the process is ours: collecting garbage would take a third of its time."""
    gc.set_threshold(_RARE_COLLECTIONS)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        # Python has None for a stream that the caller closed.
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe gets the bytes that -o would write, whatever the locale and the platform.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    status = main()
    gc.freeze()
    return status
