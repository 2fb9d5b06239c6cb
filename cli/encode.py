import argparse

from grammarkit.cli import console, data_options, options
from grammarkit.errors import SettingsError
from grammarkit.files import read_text
lazy from grammarkit.genome.decode import policies_differ
lazy from grammarkit.genome.encode import MAX_SENTENCE_BYTES, encode

EXAMPLE = """
grammarkit encode extended 'sin(x[0])' --param dataset_n_vars=3
grammarkit encode grammar.pybnf - --dialect ponyge2 < program.py
grammarkit encode grammar.bnf -- '-x+1'
"""


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_grammar(parser)
    parser.add_argument(
        "text", metavar="TEXT", help="a sentence, or - for standard input less its last line break"
    )
    options.add_codons(parser)
    options.add_output(parser, "the genome")


def run(arguments: argparse.Namespace) -> None:
    data_options.protect([arguments.grammar], [arguments.output])
    text = arguments.text
    if text == "-":
        if arguments.grammar == "-":
            raise SettingsError("only one input can come from standard input")
        text = read_text("-", limit=MAX_SENTENCE_BYTES).replace("\r\n", "\n").removesuffix("\n")
    grammar = options.load_grammar(arguments)
    genome = encode(grammar, text, codons=arguments.codons)
    if not (arguments.codons or grammar.dialect) and policies_differ(grammar):
        console.say("this genome is for lazy codons; PonyGE2 needs --codons eager")
    console.emit(" ".join(map(str, genome)) + "\n", arguments.output)
