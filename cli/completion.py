"""`grammarkit completion`."""

import argparse

import shtab

from grammarkit.cli.main import build_parser

EXAMPLE = """
grammarkit completion bash > ~/.local/share/bash-completion/completions/grammarkit
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS)


def run(arguments: argparse.Namespace) -> None:
    print(shtab.complete(build_parser(), shell=arguments.shell))
