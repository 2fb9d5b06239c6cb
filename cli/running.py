"""Arguments of the commands that do many runs."""

import argparse

from grammarkit.cli.options import add_seed


def add_running(parser: argparse.ArgumentParser, folder: str) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="DIR",
        help=f"the results folder; runs that it holds are not done again (default: {folder})",
    )
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on this Dask cluster, not on this machine"
    )
    add_seed(parser)
