"""Where `rank` and `prune` get ranks from: data, a fitness, or another tool's results."""

import argparse

from grammarkit.cli import console, data_options, fitness_options, options, search_options
from grammarkit.errors import SettingsError
lazy from grammarkit.data.datasets import Dataset
lazy from grammarkit.evolution.rank import rank_by_fitness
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
    source.add_argument("--fitness", metavar="MODULE:FUNCTION", help=fitness_options.FITNESS_HELP)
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
    fitness_options.add_fitness(parser)


def ranks_from(arguments: argparse.Namespace, grammar: Grammar, data: Dataset | None) -> Ranks:
    if arguments.fitness:
        return _from_fitness(arguments, grammar)
    fitness_options.refuse(list(fitness_options.fitness_keywords(arguments)), "--fitness")
    if data is not None:
        return search_options.learn_ranks(arguments, grammar, data)
    if search_options.search_keywords(arguments) or arguments.runs or arguments.target:
        raise SettingsError("the options of a search, such as --runs or --preset, need --data")
    if not arguments.population:
        if any(getattr(arguments, name) is not None for name in _FREQUENCY_OPTIONS):
            raise SettingsError("a ranks file has its scheme already; use --data or --population")
        return Ranks.load(arguments.ranks)
    return rank_population(
        grammar,
        arguments.population,
        better=arguments.better,
        ranking=_counting(arguments),
        codons=arguments.codons,
        wraps=arguments.wraps,
        columns=dict(arguments.column),
        separator=arguments.separator,
        sheet=arguments.sheet,
    )


def _counting(arguments: argparse.Namespace) -> FrequencyRanking | None:
    """The ranking by frequency that was asked for, if any."""
    given = {n: value for n in _FREQUENCY_OPTIONS if (value := getattr(arguments, n)) is not None}
    if arguments.scheme == "evidence":
        fitness_options.refuse(sorted(given.keys() - {"scheme"}), "--scheme fpr or nfr")
        return None
    return FrequencyRanking(**given) if given else None


def _from_fitness(arguments: argparse.Namespace, grammar: Grammar) -> Ranks:
    given = {"ranking": _counting(arguments), "runs": arguments.runs, "codons": arguments.codons}
    keywords = {name: value for name, value in given.items() if value is not None}
    keywords |= search_options.run_keywords(arguments)
    of_tables = [name for name in ("better", "wraps") if getattr(arguments, name)]
    fitness_options.refuse(of_tables, "--population")
    with console.output_set_aside(), console.progress_bar("ranking") as progress:
        fitness = fitness_options.load_fitness(arguments.fitness)
        return rank_by_fitness(grammar, fitness, seed=arguments.seed, progress=progress, **keywords)


def check_paths(arguments: argparse.Namespace, *ranks_outputs: str | None) -> None:
    """Refuse at once, and not after a long search, what could only end badly."""
    inputs = [arguments.data, getattr(arguments, "ranks", None), *(arguments.population or ())]
    inputs += [fitness_options.fitness_file(arguments.fitness)] if arguments.fitness else []
    if [arguments.grammar, *inputs].count("-") > 1:
        raise SettingsError("only one input can come from standard input")
    data_options.protect(inputs, [arguments.output])
    data_options.protect([arguments.grammar, *inputs], ranks_outputs)
