"""`grammarkit compare`."""

import argparse
import json
from pathlib import Path
from typing import Any

from grammarkit.cli import console
from grammarkit.cli.data_options import DATA_HELP, add_data, load_data
from grammarkit.cli.fitness_options import FITNESS_HELP, add_fitness, fitness_keywords, load_fitness
from grammarkit.cli.options import GRAMMAR_HELP, add_reading, at_least, load_grammar
from grammarkit.cli.running import add_running
from grammarkit.cli.search_options import add_search, search_keywords
lazy from grammarkit.experiments.compare import compare
lazy from grammarkit.experiments.statistics import measures_of, summarise
lazy from grammarkit.experiments.summary_tables import changes_table
lazy from grammarkit.experiments.tables import printable
lazy from grammarkit.experiments.variants import by_short_name, crossed
lazy from grammarkit.experiments.verdicts import verdicts

EXAMPLE = """
grammarkit compare baseline extended --data diabetes pagie-1
grammarkit compare mine.bnf --data table.csv --set pruning=none,dynamic --set tournament_size=7
grammarkit compare old.bnf new.bnf --fitness problem:score --maximise --runs 50
"""
_WORDS = frozendict(none=None, true=True, false=False)


def _value(text: str) -> Any:
    try:
        return _WORDS[text.lower()] if text.lower() in _WORDS else json.loads(text)
    except ValueError:
        return text


def _setting(text: str) -> tuple[str, list[Any]]:
    name, _, values = text.partition("=")
    if not values:
        raise argparse.ArgumentTypeError(f"needs NAME=VALUE or NAME=VALUE,VALUE, got {text!r}")
    return name.strip().replace("-", "_"), [_value(each.strip()) for each in values.split(",")]


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "grammars", nargs="+", metavar="GRAMMAR", help=f"{GRAMMAR_HELP}; the first is the reference"
    )
    problem = parser.add_mutually_exclusive_group(required=True)
    problem.add_argument("--data", action="extend", nargs="+", metavar="DATA", help=DATA_HELP)
    problem.add_argument("--fitness", metavar="MODULE:FUNCTION", help=FITNESS_HELP)
    add(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE[,VALUE]",
        help="any setting, such as pruning, prune_first, structure or tournament_size; "
        "several values make a variant of each grammar for each",
    )
    add("--folds", type=at_least(2), default=10, metavar="K", help="folds of a table (default: 10)")
    add("--repeats", type=at_least(1), default=3, metavar="N", help="of the folds (default: 3)")
    add("--runs", type=at_least(1), metavar="N", help="of each variant (default: folds x repeats)")
    add(
        "--test",
        choices=["wilcoxon", "mann_whitney", "t", "paired_t"],
        default="wilcoxon",
        help="the test behind the verdicts; the report has all (default: wilcoxon)",
    )
    add_running(parser, "./compare/")
    add_search(parser)
    add_fitness(parser)
    add_data(parser)
    add_reading(parser)


def run(arguments: argparse.Namespace) -> None:
    folder = Path(arguments.output or "compare")
    grammars = {
        name: load_grammar(arguments, path)
        for name, path in by_short_name(arguments.grammars).items()
    }
    choices: dict[str, list[Any]] = {}
    for name, values in arguments.set:
        choices.setdefault(name, []).extend(values)
    keywords = search_keywords(arguments) | fitness_keywords(arguments)
    if arguments.fitness:
        keywords["fitness"] = load_fitness(arguments.fitness)
    else:
        paths = by_short_name(arguments.data)
        keywords["data"] = {name: load_data(arguments, path) for name, path in paths.items()}
    with console.progress_bar("runs") as progress:
        runs = compare(
            crossed(grammars, choices),
            folds=arguments.folds,
            repeats=arguments.repeats,
            runs=arguments.runs,
            seed=arguments.seed,
            results=folder,
            test=arguments.test,
            scheduler=arguments.scheduler,
            progress=progress,
            **keywords,
        )
    measures = measures_of(runs)[:2]
    summary = summarise(runs, test=arguments.test, measures=measures)
    sentences = map(printable, verdicts(summary, measures))
    console.emit("\n".join([str(changes_table(summary, measures)), "", *sentences]).rstrip())
    console.say("medians (MAD); each p is against the first variant, after Holm's correction")
    console.say(f"report: {folder / 'report.html'}")
