"""Every command and public function, on a small input and a large one.

python benchmarks/sweep.py [first-run commands functions grammars populations tables]
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

from grammar_speed import many_rules, measure, usual
from harness import print_header, print_row
lazy import numpy as np
lazy from fit_scale import make_table

lazy import grammarkit as gk
lazy from grammarkit.passes import Extend, Prune, Restructure

REFERENCE = ("-c", "import numba, pandas")
FITNESS = "def score(text):\n    return abs(len(text) - 150) + text.count('(') % 7\n"
TABLES = frozendict(small=(1_000, 10), large=(10_000, 100))
POPULATIONS = frozendict(small=500, large=5_000)
COMMANDS = (
    "rank extended --data {size}.csv",
    "rank extended --data {size}.csv --scheme fpr",
    "prune extended --data {size}.csv --only all",
    "tune extended --data {size}.csv",
    "evolve g.bnf --fitness problem:score --population-size {population}",
    "fit {size}.csv --report report.html",
    "fit {size}.csv --grammar extended",
    "compare baseline extended --data {size}.csv --runs 6 -j 1 -o {size}",
)
FIRST_COMMANDS = (
    "prune extended --data diabetes",
    "fit diabetes",
    "fit diabetes --grammar extended",
    "evolve g.bnf --fitness problem:score",
)


def write_inputs() -> None:
    Path("g.bnf").write_text(usual(1))
    Path("problem.py").write_text(FITNESS)
    for size, shape in TABLES.items():
        make_table(*shape).to_csv(f"{size}.csv", index=False)


def command_seconds(line: str) -> float:
    return measure(["-m", "grammarkit", *line.split()], Path.cwd()).seconds


def first_run() -> None:
    print_header("command", "first run, s", "later, s", "compiling, s")
    for line in FIRST_COMMANDS:
        with tempfile.TemporaryDirectory() as cache:
            os.environ["NUMBA_CACHE_DIR"] = cache
            first, later = command_seconds(line), command_seconds(line)
            del os.environ["NUMBA_CACHE_DIR"]
        print_row(f"`{line}`", *(f"{each:.1f}" for each in (first, later, first - later)))


def commands() -> None:
    print_header("command", *TABLES)
    for line in COMMANDS:
        command_seconds(line.format(size="small", population=50).replace("-o small", "-o warm"))
        cells = []
        for size, population in POPULATIONS.items():
            cost = measure(
                ["-m", "grammarkit", *line.format(size=size, population=population).split()],
                Path.cwd(),
            )
            ratio = cost.seconds / measure(REFERENCE, Path.cwd()).seconds
            cells.append(f"{ratio:.1f}x, {cost.seconds:.1f} s, {cost.megabytes:.0f} MB")
        print_row(f"`{line.partition(' -j')[0].format(size='DATA', population='N')}`", *cells)


def calls(size: str) -> dict[str, Callable[[], Callable[[], object]]]:
    """Each makes its inputs afresh, because a grammar remembers its analysis."""
    text = usual(1) if size == "small" else many_rules(1)
    grammar, table = gk.parse(text), make_table(*TABLES[size])
    X, y = table.drop(columns="y"), table["y"]
    choices = list(grammar.choices())
    ranks = gk.Ranks.from_runs(choices, [np.linspace(0, 1, len(choices))], scheme="fpr")
    pruned = str(Prune(ranks, count=1)(grammar))
    sentence = gk.sample(grammar, 1, seed=0)[0]
    genome, model = gk.encode(grammar, sentence), gk.SymbolicRegressor().fit(X, y)
    fresh, population = partial(gk.parse, text), POPULATIONS[size]
    return {
        "parse": lambda: fresh,
        "str": lambda: partial(str, fresh()),
        "Extend": lambda: partial(Extend("tanh"), fresh()),
        "Restructure": lambda: partial(Restructure("balanced", rule="<e>"), fresh()),
        "Prune": lambda: partial(Prune(ranks, only="all"), fresh()),
        "diff": lambda: partial(lambda a, b: str(gk.diff(a, b)), fresh(), gk.parse(pruned)),
        "sample, 100": lambda: partial(gk.sample, fresh(), 100),
        "decode": lambda: partial(gk.decode, fresh(), genome),
        "encode": lambda: partial(gk.encode, fresh(), sentence),
        "larm": lambda: partial(gk.larm, genome, fresh(), gk.parse(pruned)),
        "Ranks.save and load": lambda: lambda: (ranks.save("r.json"), gk.Ranks.load("r.json")),
        "evolve": lambda: partial(gk.evolve, fresh(), len, population_size=population),
        "rank": lambda: partial(gk.rank, "extended", X, y),
        "fit": lambda: partial(gk.SymbolicRegressor().fit, X, y),
        "predict": lambda: partial(model.predict, X),
        "to_sympy": lambda: model.to_sympy,
        "compare": lambda: partial(
            gk.compare, ["baseline", "extended"], [(X, y)], runs=6, n_jobs=1
        ),
    }


def call_milliseconds(prepared: Callable[[], Callable[[], object]]) -> float:
    call = prepared()
    began = time.process_time()
    call()
    return 1000 * (time.process_time() - began)


def functions() -> None:
    warnings.simplefilter("ignore", gk.Notice)
    small, large = calls("small"), calls("large")
    print_header("function", "small, ms", "large, ms")
    for name in small:
        call_milliseconds(small[name])  # loads modules and compiled code
        print_row(f"`{name}`", *(call_milliseconds(each[name]) for each in (small, large)))


def script(name: str, *words: str) -> None:
    subprocess.run([sys.executable, Path(__file__).with_name(name), *words], check=True)


PARTS: frozendict[str, Callable[[], None]] = frozendict(
    {
        "first-run": first_run,
        "commands": commands,
        "grammars": partial(script, "grammar_speed.py"),
        "populations": partial(script, "population_speed.py"),
        "tables": partial(script, "fit_scale.py"),
        # Last, because a child's peak memory starts from its parent's.
        "functions": functions,
    }
)

if __name__ == "__main__":
    if sys.argv[1:] == ["inputs"]:
        write_inputs()
    elif not PARTS.keys() >= set(sys.argv[1:]):
        sys.exit(__doc__)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            script("sweep.py", "inputs")
            for name, part in PARTS.items():
                if name in sys.argv[1:] or not sys.argv[1:]:
                    part()
                    print()
