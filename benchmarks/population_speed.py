"""Time `rank --population` as a whole process, beside pandas reading the same file.

python benchmarks/population_speed.py [--rows 10000 100000 1000000]
"""

import argparse
import csv
import random
import tempfile
from pathlib import Path

from grammar_speed import measure
from harness import print_header, print_row

lazy import grammarkit as gk

GRAMMAR = """
<e> ::= <e>+<e> | <e>-<e> | <e>*<e> | pdiv(<e>,<e>) | psqrt(<e>) | np.sin(<e>) | plog(<e>)
      | x[:, <i>] | x[:, <i>] | x[:, <i>] | x[:, <i>] | <d><d>.<d><d>
<i> ::= GE_RANGE:8
<d> ::= GE_RANGE:10
"""
POPULATION, GENERATIONS, CODONS, LEAST_USED = 500, 50, 60, 10
TABLES = frozendict(both=("genome", "phenotype"), genomes=("genome",), phenotypes=("phenotype",))


def write_tables(folder: Path, rows: int) -> None:
    """Random genomes that map to something longer than a leaf, in each kind of table."""
    grammar, chance = gk.parse(GRAMMAR), random.Random(0)
    individuals = []
    while len(individuals) < rows:
        genome = list(chance.randbytes(CODONS))
        if (found := gk.decode(grammar, genome)) and found.used_codons >= LEAST_USED:
            run, generation = divmod(len(individuals) // POPULATION, GENERATIONS)
            place = {"run": run, "generation": generation, "fitness": chance.random()}
            individuals.append(place | {"genome": genome, "phenotype": found.phenotype})
    (folder / "g.bnf").write_text(GRAMMAR)
    for name, columns in TABLES.items():
        with (folder / f"{name}.csv").open("w", newline="") as file:
            header = ("run", "generation", "fitness", *columns)
            table = csv.DictWriter(file, header, extrasaction="ignore")
            table.writeheader()
            table.writerows(individuals)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--write", type=Path, help="only write the first size's tables here")
    arguments = parser.parse_args()
    if arguments.write:
        write_tables(arguments.write, arguments.rows[0])
        return
    print_header("table", "rows", "file, MB", "seconds", "peak MB", "times `pandas.read_csv`")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for rows in arguments.rows:
            # A child's peak memory starts from its parent's, so this process must stay small.
            measure([str(Path(__file__).resolve()), "--write", ".", "--rows", str(rows)], folder)
            for name in TABLES:
                file = f"{name}.csv"
                words = ["-m", "grammarkit", "rank", "g.bnf", "--population", file]
                # The first of two runs may have to compile.
                ours = min(measure(words, folder) for _ in range(2))
                reading = measure(["-c", f"import pandas; pandas.read_csv({file!r})"], folder)
                size = (folder / file).stat().st_size / 2**20
                ratio = f"{ours.seconds / reading.seconds:.1f}"
                print_row(
                    name,
                    f"{rows:,}",
                    f"{size:.1f}",
                    f"{ours.seconds:.1f}",
                    round(ours.megabytes),
                    ratio,
                )


if __name__ == "__main__":
    main()
