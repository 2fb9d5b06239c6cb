import argparse
lazy from pathlib import Path

from grammarkit.cli import console, options
from grammarkit.errors import GrammarError, SettingsError
from grammarkit.grammar.dialects import SYNONYM_COLUMNS
lazy from grammarkit.grammar import portability
lazy from grammarkit.grammar.conversion import convert
lazy from grammarkit.grammar.formatting import format_grammar
lazy from grammarkit.grammar.ir import Grammar

EXAMPLE = """
grammarkit fmt mixed
grammarkit fmt extended --to grape --param dataset_n_vars=5 -o for_grape.bnf
grammarkit fmt --in-place grammars/*.bnf
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("grammars", metavar="GRAMMAR", nargs="+", help=options.GRAMMAR_HELP)
    parser.add_argument("--to", choices=SYNONYM_COLUMNS, help="rewrite the grammar for this tool")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("-i", "--in-place", action="store_true", help="replace each file")
    mode.add_argument(
        "--check", action="store_true", help="change nothing; exit with 1 if a file would change"
    )
    options.add_output(parser, "the grammar")
    options.add_reading(parser)


def run(arguments: argparse.Namespace) -> int:
    names = arguments.grammars
    if not arguments.in_place and not arguments.check:
        if len(names) > 1:
            raise SettingsError("several grammars need --in-place or --check")
        grammar = options.load_grammar(arguments, names[0])
        console.emit(_formatted(grammar, arguments.to), arguments.output)
        return 0
    if arguments.output:
        raise SettingsError("-o does not go with --in-place or --check")
    if arguments.in_place and (others := [name for name in names if not Path(name).is_file()]):
        raise SettingsError(f"--in-place needs files, and {others[0]} is not one")
    status = 0
    for name in names:
        try:
            grammar = options.load_grammar(arguments, name)
            text = _formatted(grammar, arguments.to)
        except GrammarError as error:
            console.fail(error)
            status = 1
            continue
        if grammar.source and text != grammar.source.text:
            if arguments.in_place:
                console.emit(text, name)
            console.say(f"{name}: {'rewritten' if arguments.in_place else 'would be rewritten'}")
            status |= arguments.check
    return status


def _formatted(grammar: Grammar, dialect: str | None) -> str:
    if dialect is None:
        return format_grammar(grammar)
    # Reading the file in the wrong dialect would carry the mistake into the new one.
    for warning in portability.warnings(grammar):
        console.warn(str(warning))
    return convert(grammar, dialect)
