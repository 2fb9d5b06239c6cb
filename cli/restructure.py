import argparse

from grammarkit.cli import console, options
lazy from grammarkit.passes import Restructure

EXAMPLE = """
grammarkit restructure grammar.bnf --to arity
grammarkit restructure mixed --to balanced | grammarkit diff mixed -
"""


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_grammar(parser)
    parser.add_argument(
        "--to",
        required=True,
        choices=["mixed", "arity", "balanced"],
        help="all operators in one rule; a rule for each arity; or that, with recursive and "
        "ending choices equally likely",
    )
    parser.add_argument("--rule", help="the expression rule, if there are several")
    options.add_output(parser, "the grammar")


def run(arguments: argparse.Namespace) -> None:
    grammar = options.load_grammar(arguments)
    restructured = Restructure(arguments.to, arguments.rule)(grammar)
    if restructured == grammar:
        console.say(f"the grammar has the {arguments.to} structure already")
    console.emit(str(restructured), arguments.output)
