import argparse
import sys
from typing import Any
lazy import json

from grammarkit.cli import console, data_options, options
from grammarkit.cli.reports import add_report_options, painted
from grammarkit.grammar.figures import DEPTH_LIMIT, figures
lazy from grammarkit.grammar import figures_text
lazy from grammarkit.grammar.check import Report, check
lazy from grammarkit.grammar.report import counted

EXAMPLE = """
grammarkit check extended --param dataset_n_vars=5
grammarkit check mine.bnf --dialect grape --max-depth 6
grammarkit check --quiet --strict grammars/*.bnf
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("grammars", metavar="GRAMMAR", nargs="+", help=options.GRAMMAR_HELP)
    parser.add_argument("-q", "--quiet", action="store_true", help="give the faults alone")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    parser.add_argument(
        "--max-depth",
        type=options.at_least(1),
        default=DEPTH_LIMIT,
        metavar="N",
        help="list the productions that this depth limit shuts out (default: %(default)s)",
    )
    parser.add_argument(
        "--codon-values",
        type=options.at_least(1),
        metavar="N",
        help="how many values a codon has (default: 256, and 100000 for ponyge2)",
    )
    add_report_options(parser)
    options.add_output(parser, "the figures")
    options.add_reading(parser)


def run(arguments: argparse.Namespace) -> int:
    data_options.protect(arguments.grammars, [arguments.output])
    failed = False
    records: list[dict[str, Any]] = []
    sections: list[str] = []
    for name in arguments.grammars:
        report = check(
            name,
            dialect=arguments.dialect,
            params=dict(arguments.param),
            start=arguments.start,
            blocks=arguments.blocks,
            codon_values=arguments.codon_values,
        )
        failed |= report.grammar is None or (arguments.strict and bool(report.diagnostics))
        found = None
        if report.grammar and not arguments.quiet:
            found = figures(
                report.grammar,
                depth_limit=arguments.max_depth,
                codons=arguments.codons,
                codon_values=arguments.codon_values,
            )
        if arguments.json:
            records.append(report.as_json() | {"figures": found and found.as_json()})
            continue
        for diagnostic in report.diagnostics:
            console.say(console.describe(diagnostic, sys.stderr) + "\n")
        if found:
            lines = figures_text.lines(found, complete=arguments.all)
            sections.append(painted([[(_verdict(report), "bold")], [], *lines], arguments.output))
        elif report.diagnostics:
            console.say(_verdict(report))
    if arguments.json:
        document = {"format": "grammarkit.check", "version": 1, "grammars": records}
        sections.append(json.dumps(document))
    if sections:
        console.emit("\n\n".join(sections), arguments.output)
    return int(failed)


def _verdict(report: Report) -> str:
    counts = [counted(n, kind) for kind in ("error", "warning") if (n := report.count(kind))]
    return f"{report.file}: {', '.join(counts) or 'no faults'}"
