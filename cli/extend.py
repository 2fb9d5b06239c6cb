import argparse

from grammarkit.cli import console, options
lazy from grammarkit.passes import Extend
lazy from grammarkit.passes.catalogue import FUNCTIONS

EXAMPLE = """
grammarkit extend baseline
grammarkit extend grammar.bnf --add tanh square inv -o grammar.bnf
grammarkit extend mixed --add autoge '<var> ::= 1.0' | grammarkit diff mixed -
"""


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_grammar(parser)
    parser.add_argument(
        "--add",
        action="extend",
        nargs="+",
        default=[],
        metavar="NAME",
        help=f"a function ({', '.join(FUNCTIONS)}, or one of your own), the papers' set extended "
        "(the default) or autoge, or any production, as in '<c> ::= 0.5'",
    )
    parser.add_argument("--rule", help="the rule to add to (default: the expression rule)")
    options.add_output(parser, "the grammar")


def run(arguments: argparse.Namespace) -> None:
    grammar = options.load_grammar(arguments)
    extended = Extend(*arguments.add, rule=arguments.rule)(grammar)
    console.emit(str(extended), arguments.output)
    old = set(grammar.choices())
    added = [choice for choice in extended.choices() if choice not in old]
    console.say(
        "\n".join(f"added {choice}" for choice in added) or "the grammar has it all already"
    )
