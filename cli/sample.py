import argparse
lazy import json

from grammarkit.cli import console, data_options, options
lazy from grammarkit.genome.sample import sample

EXAMPLE = """
grammarkit sample extended --param dataset_n_vars=3 -n 5
grammarkit sample grammar.bnf --depth 6 --full --unique --seed 1
"""


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_grammar(parser)
    add = parser.add_argument
    add("-n", "--count", type=options.at_least(0), default=10, metavar="N", help="(default: 10)")
    add(
        "--depth",
        type=options.at_least(1),
        metavar="N",
        help="the most levels of rules (default: 10, or enough for every production)",
    )
    add("--full", action="store_true", help="prefer recursive productions, to reach that depth")
    add("--unique", action="store_true", help="print no sentence twice")
    add("--json", action="store_true", help="print a JSON list, which keeps lines together")
    options.add_seed(parser)
    options.add_output(parser, "the sentences")


def run(arguments: argparse.Namespace) -> None:
    data_options.protect([arguments.grammar], [arguments.output])
    sentences = sample(
        options.load_grammar(arguments),
        arguments.count,
        seed=arguments.seed,
        depth=arguments.depth,
        full=arguments.full,
        unique=arguments.unique,
    )
    text = json.dumps(sentences) if arguments.json else listed(sentences)
    console.emit(text, arguments.output)


def listed(sentences: list[str]) -> str:
    """One to a line, or with empty lines between them if any has several lines."""
    gap = "\n" * any("\n" in sentence for sentence in sentences)
    return gap.join(f"{sentence}\n" for sentence in sentences)
