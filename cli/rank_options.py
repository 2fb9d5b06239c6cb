"""Where `rank` and `prune` get ranks from: data, or another tool's results."""

import argparse

from grammarkit.cli import data_options, options, search_options
from grammarkit.errors import SettingsError
lazy from grammarkit.grammar.ir import Grammar
lazy from grammarkit.ranking.frequency import FrequencyRanking
lazy from grammarkit.ranking.population import rank_population
lazy from grammarkit.ranking.ranks import Ranks

_FREQUENCY_OPTIONS = ("scheme", "subset", "top_share")


def _column(text: str) -> tuple[str, str]:
    role, equals, header = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"needs ROLE=NAME, as in fitness=rmse, got {text!r}")
    return role.strip(), header


def add_sources(parser: argparse.ArgumentParser, *, with_file: bool = False) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    if with_file:
        source.add_argument("--ranks", metavar="FILE", help="a ranks file, or - for standard input")
    source.add_argument("--data", metavar="DATA", help=data_options.DATA_HELP)
    source.add_argument(
        "--population",
        nargs="+",
        metavar="PATH",
        help="another tool's results: tables with fitness and a phenotype or genome column "
        "(generation and run are optional), or PonyGE2 results folders",
    )


def add_source_options(parser: argparse.ArgumentParser) -> None:
    options.add_seed(parser)
    search_options.add_ranking(parser)
    group = parser.add_argument_group("reading a population")
    group.add_argument(
        "--better",
        choices=["lower", "higher"],
        help="which fitness is better (default: lower, unless it plainly rises in the run)",
    )
    group.add_argument(
        "--column",
        type=_column,
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help="the header of the phenotype, genome, fitness, generation or run column",
    )
    options.add_codons(group, wraps=True)
    data_options.add_data(parser)


def ranks_from(arguments: argparse.Namespace, grammar: Grammar) -> Ranks:
    if arguments.data:
        return search_options.learn_ranks(arguments, grammar)
    given = {
        name: value
        for name in _FREQUENCY_OPTIONS
        if (value := getattr(arguments, name)) is not None
    }
    if search_options.search_keywords(arguments) or arguments.runs or arguments.target:
        raise SettingsError("the options of a search, such as --runs or --preset, need --data")
    if not arguments.population:
        if given:
            raise SettingsError("a ranks file has its scheme already; use --data or --population")
        return Ranks.load(arguments.ranks)
    return rank_population(
        grammar,
        arguments.population,
        better=arguments.better,
        ranking=FrequencyRanking(**given),
        codons=arguments.codons,
        wraps=arguments.wraps,
        columns=dict(arguments.column),
        separator=arguments.separator,
        sheet=arguments.sheet,
    )


def check_paths(arguments: argparse.Namespace, *ranks_outputs: str | None) -> None:
    """Refuse at once, and not after a long search, what could only end badly."""
    inputs = [arguments.data, getattr(arguments, "ranks", None), *(arguments.population or ())]
    if [arguments.grammar, *inputs].count("-") > 1:
        raise SettingsError("only one input can come from standard input")
    data_options.protect(inputs, [arguments.output])
    data_options.protect([arguments.grammar, *inputs], ranks_outputs)
