import argparse

from grammarkit.cli import console, options, rank_options
from grammarkit.cli.reports import say_lines
lazy from grammarkit.grammar import diff_text
lazy from grammarkit.grammar.diff import diff
lazy from grammarkit.passes import Prune, worth_text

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
    grammar = options.load_grammar(arguments)
    ranks = rank_options.ranks_from(arguments, grammar)
    if arguments.save_ranks:
        ranks.save(arguments.save_ranks)
    grammar = grammar.bind(ranks.params)
    prune = Prune(ranks, arguments.count, arguments.only, arguments.keep, arguments.below)
    plan = prune.plan(grammar)
    console.emit(str(plan.grammar), arguments.output)
    if not arguments.quiet:
        changes = diff_text.lines(diff(grammar, plan.grammar)) if plan.removed else ()
        say_lines([[], *worth_text.plan_lines(grammar, ranks, plan), [], *changes])
    if plan.shortfall and arguments.count != 0:
        console.warn(plan.shortfall)
