"""`grammarkit reproduce`."""

import argparse
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grammarkit.cli import console
from grammarkit.cli.running import add_running
lazy from grammarkit.experiments.reproduce import reproduce

EXAMPLE = """
grammarkit reproduce ali2021 --quick
grammarkit reproduce ali2023 --data sets/
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paper", choices=["ali2021", "ali2023"])
    parser.add_argument(
        "--data",
        metavar="DIR",
        help="the folder of ali2023's sets (airfoil.csv, ...); see docs/reproduction.md",
    )
    parser.add_argument("--quick", action="store_true", help="do only a few runs of each kind")
    parser.add_argument(
        "-j", "--jobs", type=int, default=-1, metavar="N", help="cores to use (default: all)"
    )
    add_running(parser, "./PAPER/")


@contextmanager
def _without_bindings() -> Iterator[None]:
    """Which column is x[0] matters to someone who wrote the grammar, and here nobody did."""

    def is_wanted(record: logging.LogRecord) -> bool:
        return not record.getMessage().startswith("columns:")

    log = logging.getLogger("grammarkit")
    log.addFilter(is_wanted)
    try:
        yield
    finally:
        log.removeFilter(is_wanted)


def run(arguments: argparse.Namespace) -> None:
    folder = Path(arguments.output or arguments.paper)
    with console.progress_bar("runs") as progress, _without_bindings():
        found = reproduce(
            arguments.paper,
            results=folder,
            data=arguments.data,
            quick=arguments.quick,
            seed=arguments.seed,
            n_jobs=arguments.jobs,
            scheduler=arguments.scheduler,
            progress=progress,
        )
    console.emit("\n\n".join(map(str, found.headlines)))
    if arguments.quick:
        console.say("with --quick, each figure rests on a few runs, or on one")
    console.say(f"report: {folder / 'report.html'}")
