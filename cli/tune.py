"""`grammarkit tune`."""

import argparse
from collections.abc import Callable

from grammarkit.cli import (
    console,
    data_options,
    fitness_options,
    ge_options,
    options,
    search_options,
)
from grammarkit.cli.main import INTERRUPTED
from grammarkit.cli.reports import say_lines
from grammarkit.errors import SettingsError
lazy from grammarkit.evolution import story
lazy from grammarkit.evolution.evolve import evolve
lazy from grammarkit.evolution.result import Result
lazy from grammarkit.evolution.static import StaticPruning
lazy from grammarkit.grammar import diff_text
lazy from grammarkit.grammar.diff import diff
lazy from grammarkit.grammar.ir import Grammar
lazy from grammarkit.regression.binding import bind_to
lazy from grammarkit.regression.ge import evolve_formulas, objective_for
lazy from grammarkit.regression.options import SearchOptions
lazy from grammarkit.regression.prepare import prepare

EXAMPLE = """
grammarkit tune extended --data diabetes -o tuned.bnf
grammarkit tune autoge --data pagie-1 --preset ali2021 --runs 30
grammarkit tune mine.bnf --fitness problem:score --only all
"""
_STAGES = ("strategy", "budget", "stage_generations", "share", "runs")

type Progress = Callable[[int, int], None]


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_grammar(parser)
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("--data", metavar="DATA", help=data_options.DATA_HELP)
    add("--fitness", metavar="MODULE:FUNCTION", help=fitness_options.FITNESS_HELP)
    options.add_output(parser, "the tuned grammar")
    parser.add_argument("-q", "--quiet", action="store_true", help="leave out the story and diff")
    options.add_seed(parser)

    group = parser.add_argument_group("the stages")
    add, whole = group.add_argument, options.at_least
    add(
        "--strategy",
        choices=["feedback", "blind"],
        help="revert a pruning if the next stage does worse (default), or keep them all",
    )
    add("--budget", type=float, metavar="SHARE", help="of --generations, for all (default: 0.2)")
    add("--stage-generations", type=whole(1), metavar="N", help="twice after a revert (default: 5)")
    add("--share", type=float, metavar="SHARE", help="of the candidates, a stage (default: 0.1)")
    add("--runs", type=whole(1), default=10, metavar="N", help="in each stage (default: 10)")
    ge_options.add_pruning(group)
    search_options.add_search(parser)
    data_options.add_data(parser)
    fitness_options.add_fitness(parser)
    ge_options.add_operators(parser)


def run(arguments: argparse.Namespace) -> int:
    source = arguments.data or fitness_options.fitness_file(arguments.fitness)
    if arguments.grammar == source == "-":
        raise SettingsError("only one input can come from standard input")
    data_options.protect([source], [arguments.output])
    grammar = options.load_grammar(arguments)
    policy = StaticPruning(
        **ge_options.given(arguments, *_STAGES), **ge_options.pruning_keywords(arguments)
    )
    with console.output_set_aside(), console.progress_bar("tuning") as progress:
        result = (_on_data if arguments.data else _on_fitness)(arguments, grammar, policy, progress)
    console.emit(str(result.grammar), arguments.output)
    if not arguments.quiet:
        before = grammar.bind(result.grammar.params)
        changes = diff_text.lines(diff(before, result.grammar)) if before != result.grammar else ()
        say_lines([[], *story.pruning_lines(result), [], *changes])
    if result.stopped == "max_time":
        console.warn("the time ran out before the last stage")
    return INTERRUPTED if result.stopped == "interrupt" else 0


def _on_data(
    arguments: argparse.Namespace, grammar: Grammar, policy: StaticPruning, progress: Progress
) -> Result:
    fitness_options.refuse(list(fitness_options.fitness_keywords(arguments)), "--fitness")
    keywords = search_options.search_keywords(arguments)
    functions = keywords.pop("functions", ())
    settings = ge_options.operator_settings(arguments)
    wanted = SearchOptions(search="ge", pruning=policy, settings=settings, **keywords)
    data = data_options.load_data(arguments)
    task, _ = prepare(data.X, data.y, None, functions)
    bound, objective = bind_to(task, grammar), objective_for(task, wanted)
    return evolve_formulas(
        objective, bound, wanted, seed=arguments.seed, progress=progress, stages_only=True
    )


def _on_fitness(
    arguments: argparse.Namespace, grammar: Grammar, policy: StaticPruning, progress: Progress
) -> Result:
    keywords = search_options.run_keywords(arguments)
    return evolve(
        grammar,
        fitness_options.load_fitness(arguments.fitness),
        seed=arguments.seed,
        pruning=policy,
        progress=progress,
        stages_only=True,
        **keywords,
        **ge_options.operator_settings(arguments),
    )
