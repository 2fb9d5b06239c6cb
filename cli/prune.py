import argparse

from grammarkit.cli import console, data_options, options, rank_options, search_options
from grammarkit.cli.reports import say_lines
from grammarkit.errors import SettingsError
lazy from grammarkit.grammar import diff_text
lazy from grammarkit.grammar.diff import diff
lazy from grammarkit.passes import Prune, worth_text
lazy from grammarkit.regression.shorten import shorten

EXAMPLE = """
grammarkit prune extended --data diabetes
grammarkit prune grammar.bnf --ranks ranks.json -n 4 --keep sin -o pruned.bnf
grammarkit prune extended --data table.csv --only terminals -n 5 | grammarkit check -
"""


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_grammar(parser)
    rank_options.add_sources(parser, with_file=True)
    add = parser.add_argument
    add(
        "-n",
        "--count",
        type=options.at_least(0),
        metavar="N",
        help="how many productions go (default: those shown to be useless, or else a tenth)",
    )
    add("--below", type=float, metavar="WORTH", help="prune all that are worth less than this")
    add(
        "--shorten",
        action="store_true",
        help="with --data: let trial runs of GE cut deeper, where that gives shorter formulas",
    )
    add(
        "--only",
        choices=["functions", "terminals", "all"],
        default="functions",
        help="which productions are candidates (default: functions)",
    )
    add(
        "--keep",
        action="extend",
        nargs="+",
        default=[],
        metavar="P",
        help="never prune these: 'sin(<e>)', '<e> ::= sin(<e>)', sin, 'x[3]', or a rule",
    )
    options.add_output(parser, "the pruned grammar")
    add("--save-ranks", metavar="FILE", help="also write the ranks to this file")
    add("-q", "--quiet", action="store_true", help="leave out the ranks and the diff")
    rank_options.add_source_options(parser)


def run(arguments: argparse.Namespace) -> None:
    rank_options.check_paths(arguments, arguments.save_ranks)
    has_amount = arguments.count is not None or arguments.below is not None
    if arguments.shorten and (has_amount or not arguments.data):
        raise SettingsError("--shorten needs --data, and chooses by itself: give no -n or --below")
    grammar = options.load_grammar(arguments)
    data = data_options.load_data(arguments) if arguments.data else None
    ranking = search_options.without_ge_options(arguments) if arguments.shorten else arguments
    ranks = rank_options.ranks_from(ranking, grammar, data)
    if arguments.save_ranks:
        ranks.save(arguments.save_ranks)
    grammar = grammar.bind(ranks.params)
    prune = Prune(ranks, arguments.count, arguments.only, arguments.keep, arguments.below)
    if arguments.shorten and data:
        keywords = search_options.search_keywords(arguments) | {"seed": arguments.seed}
        with console.progress_bar("trial runs") as progress:
            plan = shorten(prune, grammar, data.X, data.y, progress=progress, **keywords)
    else:
        plan = prune.plan(grammar)
    console.emit(str(plan.grammar), arguments.output)
    if not arguments.quiet:
        changes = diff_text.lines(diff(grammar, plan.grammar)) if plan.removed else ()
        say_lines([[], *worth_text.plan_lines(grammar, ranks, plan), [], *changes])
    if plan.shortfall and arguments.count != 0:
        console.warn(plan.shortfall)
