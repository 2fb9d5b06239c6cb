"""`grammarkit evolve`."""

import argparse
import csv
import io
import json

from grammarkit.cli import console, data_options, fitness_options, ge_options, options
from grammarkit.cli.main import INTERRUPTED
from grammarkit.cli.reports import say_lines
from grammarkit.files import write_file
lazy from grammarkit.evolution import story
lazy from grammarkit.evolution.evolve import evolve
lazy from grammarkit.evolution.result import Generation, Result

EXAMPLE = """
grammarkit evolve ant --fitness grammarkit.evolution.examples.ant:fitness --target 0
grammarkit evolve mine.bnf --fitness problem:score --pruning dynamic --save-grammar pruned.bnf
grammarkit evolve mine.bnf --fitness problem.py:score -j 4 --checkpoint run.json --resume
"""
_RUN = ("preset", "population_size", "generations", "max_time", "target", "patience", "n_jobs")


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_grammar(parser)
    add = parser.add_argument
    add("--fitness", required=True, metavar="MODULE:FUNCTION", help=fitness_options.FITNESS_HELP)
    options.add_output(parser, "the best phenotype")
    add("--json", action="store_true", help="give its fitness, genome and prunings too, as JSON")
    add("--history", metavar="FILE", help="write a CSV line for each generation to this file")
    add("--save-ranks", metavar="FILE", help="write the productions' worth to this file")
    add("--save-grammar", metavar="FILE", help="write the pruned grammar to this file")
    options.add_seed(parser)
    fitness_options.add_fitness(parser)

    add, whole = parser.add_argument_group("the run").add_argument, options.at_least
    add("--preset", choices=["ali2021", "ali2023"], help="GE as that paper ran it")
    add("--population-size", type=whole(1), metavar="N", help="(default: 500)")
    add("--generations", type=whole(0), metavar="N", help="(default: 100)")
    add("--max-time", type=float, metavar="SECONDS", help="stop after this long")
    add("--target", type=float, metavar="FITNESS", help="stop at a fitness this good")
    add("--patience", type=whole(1), metavar="N", help="stop after N generations with no gain")
    add("-j", "--jobs", dest="n_jobs", type=int, metavar="N", help="processes; -1 takes all cores")
    add(
        "--from",
        dest="seeds",
        action="append",
        default=[],
        metavar="PHENOTYPE",
        help="a known sentence to put in the first generation",
    )
    add("--checkpoint", metavar="FILE", help="keep each fitness value in this file")
    add("--resume", action="store_true", help="go on from the checkpoint, if it exists")

    group = parser.add_argument_group("pruning")
    group.add_argument(
        "--pruning",
        choices=["auto", "none", "dynamic", "static"],
        default="auto",
        help="during the run, or in stages before it (default: as the preset does, else none)",
    )
    ge_options.add_pruning(group)
    ge_options.add_operators(parser)


def run(arguments: argparse.Namespace) -> int:
    files = ("output", "history", "save_ranks", "save_grammar", "checkpoint")
    data_options.protect(
        [arguments.grammar, fitness_options.fitness_file(arguments.fitness)],
        ge_options.given(arguments, *files).values(),
    )
    grammar = options.load_grammar(arguments)
    with console.output_set_aside(), console.progress_bar("evolving") as progress:
        result = evolve(
            grammar,
            fitness_options.load_fitness(arguments.fitness),
            pruning=None if arguments.pruning == "none" else arguments.pruning,
            progress=progress,
            knock_outs=bool(arguments.save_ranks) and not arguments.preset,
            **ge_options.given(arguments, *_RUN, "seed", "seeds", "checkpoint", "resume"),
            **ge_options.operator_settings(arguments),
            **ge_options.pruning_keywords(arguments),
            **fitness_options.fitness_keywords(arguments),
        )
    console.emit(_as_json(result) if arguments.json else result.phenotype, arguments.output)
    if arguments.save_grammar:
        write_file(arguments.save_grammar, str(result.grammar))
    if arguments.save_ranks:
        result.ranks.save(arguments.save_ranks)
    if arguments.history:
        table = io.StringIO()
        csv.writer(table, lineterminator="\n").writerows([Generation._fields, *result.history])
        write_file(arguments.history, table.getvalue())
    say_lines([*story.pruning_lines(result), story.outcome_line(result)])
    return INTERRUPTED if result.stopped == "interrupt" else 0


def _as_json(result: Result) -> str:
    names = ("phenotype", "fitness", "effective_length", "evaluations", "stopped", "seed", "genome")
    pruned = [str(choice) for event in result.events if event.kept for choice in event.productions]
    return json.dumps({name: getattr(result, name) for name in names} | {"pruned": pruned})
