"""Arguments that many commands share."""

import argparse
from collections.abc import Callable, Mapping

lazy from grammarkit.grammar.ir import Grammar
lazy from grammarkit.grammar.reader import load

GRAMMAR_HELP = "a BNF file, - for standard input, or a bundled name such as extended"


def at_least(minimum: int) -> Callable[[str], int]:
    """An argument type for whole numbers from `minimum` up."""

    def whole_number(text: str) -> int:
        if not text.strip().isdecimal() or int(text) < minimum:
            raise argparse.ArgumentTypeError(f"needs a whole number >= {minimum}, got {text!r}")
        return int(text)

    return whole_number


def _parameter(text: str) -> tuple[str, int]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"needs NAME=VALUE, as in dataset_n_vars=5, got {text!r}")
    return name.strip(), at_least(1)(value)


def add_reading(parser: argparse.ArgumentParser) -> None:
    """How grammars are read."""
    group = parser.add_argument_group("reading grammars")
    group.add_argument(
        "--dialect",
        choices=["ponyge2", "grape", "libge", "sge"],
        help="read the grammar exactly as this tool does",
    )
    group.add_argument(
        "--param",
        type=_parameter,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a value for GE_RANGE:NAME",
    )
    group.add_argument("--start", metavar="RULE", help="the start rule (default: the first)")
    group.add_argument(
        "--blocks",
        action=argparse.BooleanOptionalAction,
        help="turn {: and :} into indentation (default: for .pybnf files)",
    )


def add_grammar(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("grammar", metavar="GRAMMAR", help=GRAMMAR_HELP)
    add_reading(parser)


def add_output(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help=f"write {what} to this file")


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=at_least(0), default=0, help="the random seed (default: 0)")


def load_grammar(
    arguments: argparse.Namespace, name: str | None = None, known: Mapping[str, int] = frozendict()
) -> Grammar:
    """Read a grammar as the command line asks. `--param` overrides the `known` parameters."""
    return load(
        name or arguments.grammar,
        dialect=arguments.dialect,
        params={**known, **dict(arguments.param)},
        start=arguments.start,
        blocks=arguments.blocks,
    )


def add_codons(parser: argparse._ActionsContainer, *, wraps: bool = False) -> None:
    """How genomes map."""
    parser.add_argument(
        "--codons",
        choices=["lazy", "eager"],
        help="whether a rule with one alternative spends a codon: eager (PonyGE2) if so, lazy "
        "(GRAPE, libGE) if not (default: as the dialect does)",
    )
    if wraps:
        parser.add_argument(
            "--wraps", type=at_least(0), metavar="N", help="how often a genome may start over"
        )
