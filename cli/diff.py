import argparse
lazy import json

from grammarkit.cli import console, data_options, options
from grammarkit.cli.reports import add_report_options, painted
from grammarkit.errors import SettingsError
lazy from grammarkit.grammar import diff_text
lazy from grammarkit.grammar.diff import diff
lazy from grammarkit.grammar.reader import display_name
lazy from grammarkit.grammar.report import Line

EXAMPLE = """
grammarkit diff baseline extended
grammarkit restructure mixed --to balanced | grammarkit diff mixed -
grammarkit diff old.bnf new.bnf --json --exit-code
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", metavar="A", help=options.GRAMMAR_HELP)
    parser.add_argument("after", metavar="B", help="the grammar to compare it with")
    parser.add_argument("--exit-code", action="store_true", help="exit with 1 if they differ")
    add_report_options(parser)
    options.add_output(parser, "the report")
    options.add_reading(parser)


def run(arguments: argparse.Namespace) -> int:
    names = arguments.before, arguments.after
    data_options.protect(names, [arguments.output])
    if names == ("-", "-"):
        raise SettingsError("only one of the two grammars can come from standard input")
    found = diff(
        *(options.load_grammar(arguments, name) for name in names), codons=arguments.codons
    )
    if arguments.json:
        text = json.dumps(found.as_json())
    else:
        old, new = map(display_name, names)
        heading: list[Line] = [[(f"--- {old}", "red")], [(f"+++ {new}", "green")], []]
        lines = [*(heading if found else []), *diff_text.lines(found, complete=arguments.all)]
        text = painted(lines, arguments.output)
    console.emit(text, arguments.output)
    return int(arguments.exit_code and bool(found))
