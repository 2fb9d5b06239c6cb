import argparse

from grammarkit.cli import console, data_options, options, rank_options
from grammarkit.cli.reports import say_lines
lazy from grammarkit.passes import worth_text

EXAMPLE = """
grammarkit rank extended --data diabetes -o ranks.json
grammarkit rank grammar.bnf --fitness problem:score -o ranks.json
grammarkit rank grammar.bnf --population population.csv --better higher -o ranks.json
grammarkit rank grammar.bnf --population results/* --dialect ponyge2 -o ranks.json
"""


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_grammar(parser)
    rank_options.add_sources(parser)
    options.add_output(parser, "the ranks")
    rank_options.add_source_options(parser)


def run(arguments: argparse.Namespace) -> None:
    rank_options.check_paths(arguments, arguments.output)
    grammar = options.load_grammar(arguments)
    data = data_options.load_data(arguments) if arguments.data else None
    ranks = rank_options.ranks_from(arguments, grammar, data)
    console.emit(ranks.to_json(), arguments.output)
    say_lines([[], *worth_text.ranks_lines(grammar.bind(ranks.params), ranks)])
