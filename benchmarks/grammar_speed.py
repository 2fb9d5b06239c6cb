"""Time every grammar command as a whole process, beside `python -c "import lark, networkx"`.

python benchmarks/grammar_speed.py [--scale 2] [--commands check diff] [--shapes usual wide]
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from harness import print_header, print_row

lazy import grammarkit as gk
lazy from grammarkit.passes import Prune

REFERENCE = ("-c", "import lark, networkx")
EXPRESSION = "<e> ::= (<e>+<e>) | (<e>*<e>) | sin(<e>) | cos(<e>) | {}\n"
COMMANDS = frozendict(
    {
        "check": "check g.bnf",
        "check --json": "check g.bnf --json",
        "fmt": "fmt g.bnf",
        "fmt --to": "fmt g.bnf --to grape",
        "sample": "sample g.bnf",
        "map": "map g.bnf - --codons lazy",
        "encode": "encode g.bnf -",
        "extend": "extend g.bnf --add tanh",
        "restructure": "restructure g.bnf --to balanced --rule <e>",
        "rank --population": "rank g.bnf --population population.csv --better lower --codons lazy",
        "prune --ranks": "prune g.bnf --ranks ranks.json --only all",
        "diff": "diff g.bnf pruned.bnf",
    }
)


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def usual(_: float) -> str:
    return EXPRESSION.format("exp(<e>) | x[<i>] | <d>.<d>") + "".join(
        f"{name} ::= GE_RANGE:10\n" for name in ("<i>", "<d>")
    )


def many_rules(scale: float) -> str:
    """Rules of four alternatives that use one another at random, and so form one great cycle."""
    count, chance = int(10_000 * scale), random.Random(0)
    return EXPRESSION.format("<r0>") + "".join(
        f"<r{n}> ::= f{n}(<r{(2 * n + 1) % count}>) | g{n}(<r{(2 * n + 2) % count}>, "
        f"<r{chance.randrange(count)}>) | a{n} | b{n}\n"
        for n in range(count)
    )


def wide_rule(scale: float) -> str:
    names = " | ".join(f"v{n:x}" for n in range(int(100_000 * scale)))
    return EXPRESSION.format("<v>") + f"<v> ::= {names}\n"


def deep_chain(scale: float) -> str:
    """Every sentence goes through every rule."""
    count = int(10_000 * scale)
    links = "".join(f"<r{n}> ::= a<r{n + 1}> | b<r{n + 1}>\n" for n in range(count))
    return EXPRESSION.format("<r0>") + f"{links}<r{count}> ::= z\n"


SHAPES: frozendict[str, Callable[[float], str]] = frozendict(
    usual=usual, rules=many_rules, wide=wide_rule, deep=deep_chain
)


def write_inputs(folder: Path, text: str) -> None:
    """The grammar, and all that the commands need beside it."""
    grammar, chance = gk.parse(text), random.Random(0)
    worth: dict[str, dict[str, float]] = {}
    for rule, production in grammar.choices():
        worth.setdefault(rule, {})[str(production)] = chance.random()
    sentences = gk.sample(grammar, 5, seed=0)
    genomes = [gk.encode(grammar, sentence) for sentence in sentences]
    rows = "".join(f'"{genome}",{chance.random()}\n' for genome in genomes)
    (folder / "g.bnf").write_text(text)
    (folder / "encode.in").write_text(sentences[0])
    (folder / "map.in").write_text(str(genomes[0]))
    (folder / "population.csv").write_text(f"genome,fitness\n{rows}")
    (folder / "ranks.json").write_text(json.dumps({"worth": worth}))
    pruned = Prune(gk.Ranks.load(folder / "ranks.json"), only="all")(grammar)
    (folder / "pruned.bnf").write_text(str(pruned))


def measure(words: Sequence[str], folder: Path, given: str = "") -> Cost:
    """The processor time and peak memory of one Python process."""
    source = folder / f"{given}.in"
    with (
        open(source if source.exists() else os.devnull) as stdin,  # noqa: PTH123
        (folder / "stderr").open("w") as stderr,
    ):
        process = subprocess.Popen(
            [sys.executable, *words],
            cwd=folder,
            stdin=stdin,
            stdout=subprocess.DEVNULL,
            stderr=stderr,
        )
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{(folder / 'stderr').read_text()[-2000:]}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def cell(command: str, folder: Path, repeats: int) -> str:
    """The command and the reference take turns, so that both meet the same noise."""
    words = ["-m", "grammarkit", *COMMANDS[command].split()]
    pairs = [(measure(words, folder, command), measure(REFERENCE, folder)) for _ in range(repeats)]
    seconds = statistics.median(ours.seconds for ours, _ in pairs)
    ratio = statistics.median(ours.seconds / theirs.seconds for ours, theirs in pairs)
    return f"{ratio:.2f}x, {seconds:.2f} s, {max(ours.megabytes for ours, _ in pairs):.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the large sizes")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    parser.add_argument("--repeats", type=int, default=5, help="runs on the usual grammar")
    parser.add_argument("--write", type=Path, help="only write the first shape's inputs here")
    arguments = parser.parse_args()
    if arguments.write:
        write_inputs(arguments.write, SHAPES[arguments.shapes[0]](arguments.scale))
        return
    with tempfile.TemporaryDirectory() as scratch:
        folders = {shape: Path(scratch, shape) for shape in arguments.shapes}
        for shape, folder in folders.items():
            folder.mkdir()
            # A child's peak memory starts from its parent's, so this process must stay small.
            sizes = ["--shapes", shape, "--scale", str(arguments.scale)]
            measure([str(Path(__file__).resolve()), "--write", ".", *sizes], folder)
        print_header("command", *folders)
        for command in arguments.commands:
            cells = (
                cell(command, folder, arguments.repeats if shape == "usual" else 1)
                for shape, folder in folders.items()
            )
            print_row(f"`{command}`", *cells)


if __name__ == "__main__":
    main()
