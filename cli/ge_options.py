"""Arguments that set GE's operators, and what it may prune."""

import argparse
from collections.abc import Mapping
from typing import Any

from grammarkit.cli.options import add_codons, at_least
from grammarkit.evolution.settings import OPTIONS, WHOLE_RANGES, Settings

_OPERATORS = frozendict(
    initialisation="how the first individuals are made",
    init_depth="their depth (default: 5 more than the grammar needs)",
    genome_length="of random first genomes",
    tournament_size="entrants in each selection",
    crossover="where parents are cut",
    crossover_rate="for each pair",
    mutation="what a mutation changes",
    mutation_rate="for each child, codon or bit (default: 0.5 for subtree, else 0.01)",
    replacement="who survives",
    elites="survivors under generational replacement",
    max_codons="a longer genome is cut",
    max_depth="a deeper individual is invalid (default: no limit)",
)
_PRUNING = ("only", "keep", "recommender")


def add_operators(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("operators (a preset has defaults of its own)")
    for name, summary in _OPERATORS.items():
        default = getattr(Settings, name)
        kind: dict[str, Any] = {"type": float, "metavar": "RATE"}
        if name in OPTIONS:
            kind = {"choices": OPTIONS[name]}
        elif name in WHOLE_RANGES:
            kind = {"type": at_least(WHOLE_RANGES[name][0]), "metavar": "N"}
        told = summary if default is None else f"{summary} (default: {default})"
        group.add_argument(f"--{name.replace('_', '-')}", help=told, **kind)
    add_codons(group, wraps=True)


def operator_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    return given(arguments, *_OPERATORS, "codons", "wraps")


def add_pruning(group: argparse._ActionsContainer) -> None:
    add = group.add_argument
    add(
        "--only",
        choices=["functions", "terminals", "all"],
        help="which productions are candidates (default: functions, if there are any)",
    )
    add(
        "--keep",
        action="extend",
        nargs="+",
        metavar="P",
        help="never prune these: 'sin(<e>)', '<e> ::= sin(<e>)', sin, 'x[3]', or a rule",
    )
    add(
        "--recommender",
        metavar="NAME",
        help="what chooses: evidence (default), worth (the papers' way, as in a preset) or random",
    )


def pruning_keywords(arguments: argparse.Namespace) -> Mapping[str, Any]:
    return given(arguments, *_PRUNING)


def given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those of the options that the user gave, so that the preset's hold for the others."""
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}
