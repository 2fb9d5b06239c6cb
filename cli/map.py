import argparse
import re

from grammarkit.cli import console, data_options, options
from grammarkit.cli.sample import listed
from grammarkit.errors import DataError, SettingsError
from grammarkit.files import read_text
lazy from grammarkit.genome.decode import decode_foreign

EXAMPLE = """
grammarkit map grammar.bnf 7 1 4 --codons lazy
grammarkit map grammar.bnf '[7, 1, 4]' --dialect ponyge2
grammarkit encode grammar.bnf 'sin(x)' | grammarkit map grammar.bnf - --codons lazy
"""
_MAX_INPUT_BYTES = 2**26
_CODON = re.compile(r"[0-9]{1,100}")


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_grammar(parser)
    parser.add_argument(
        "genome",
        nargs="+",
        metavar="CODON",
        help="the genome, with or without commas and brackets; - reads one from each input line",
    )
    options.add_codons(parser, wraps=True)
    options.add_output(parser, "the phenotype")


def run(arguments: argparse.Namespace) -> None:
    data_options.protect([arguments.grammar], [arguments.output])
    lines = [" ".join(arguments.genome)]
    if lines == ["-"]:
        if arguments.grammar == "-":
            raise SettingsError("only one input can come from standard input")
        lines = read_text("-", limit=_MAX_INPUT_BYTES).splitlines()
    grammar, phenotypes = options.load_grammar(arguments), []
    for number, line in enumerate(lines, 1):
        place = f"line {number}: " * (len(lines) > 1)
        genome = _codons(line, place)
        found = decode_foreign(grammar, genome, codons=arguments.codons, wraps=arguments.wraps or 0)
        if found is None:
            raise DataError(
                f"{place}the genome runs out of codons before the sentence is finished; "
                "give more codons, or let it start over with --wraps N"
            )
        phenotypes.append(found.phenotype)
        if len(lines) == 1:
            console.say(f"used {found.used_codons:,} of {len(genome):,} codons")
    console.emit(listed(phenotypes), arguments.output)


def _codons(line: str, place: str) -> list[int]:
    words = re.sub(r"np\.u?int\d+|[][(),;]", " ", line).split()
    for word in words:
        if not _CODON.fullmatch(word):
            raise DataError(f"{place}codons are whole numbers from 0 up, got {word!r:.40}")
    return list(map(int, words))
