"""How much two workers gain over one, and how long the quick reproductions take.

    python benchmarks/experiment_speed.py workers DATA...
    python benchmarks/experiment_speed.py quick FOLDER

Both time whole commands by the wall clock, start-up and report included, so they need two idle
cores. FOLDER has the 2023 paper's sets.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from harness import print_header, print_row


class Timing(NamedTuple):
    seconds: float
    running: float  # from the first stored run to the last
    tables: dict[str, bytes]


def timed(*words: object, cache: str | None = None) -> Timing:
    """A command in a new results folder. `cache` is where compiled code is kept."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-P", "-m", "grammarkit", *map(str, words), "-o", folder]
        variables = os.environ | ({"NUMBA_CACHE_DIR": cache} if cache else {})
        began = time.perf_counter()
        finished = subprocess.run(command, env=variables, capture_output=True, text=True)
        seconds = time.perf_counter() - began
        if finished.returncode:
            sys.exit(finished.stderr)
        stored = [path.stat().st_mtime for path in Path(folder, "runs").iterdir()]
        tables = {path.name: path.read_bytes() for path in Path(folder, "tables").iterdir()}
    return Timing(seconds, max(stored) - min(stored), tables)


def workers(data: list[str], runs: int) -> None:
    words = ["compare", "baseline", "extended", "--data", *data]
    timed(*words, "--runs", 2, "--generations", 1, "-j", 1)  # compiles
    one, two = (timed(*words, "--runs", runs, "-j", count) for count in (1, 2))
    if one.tables != two.tables:
        sys.exit("One worker and two gave different tables.")
    print_header(f"{2 * runs * len(data)} runs", "one worker (s)", "two workers (s)", "ratio")
    print_row("whole command", one.seconds, two.seconds, one.seconds / two.seconds)
    print_row("the runs alone", one.running, two.running, one.running / two.running)
    # Cores that share a cache or a power budget are not worth two, whatever the program.
    with ThreadPoolExecutor(2) as threads:
        both = threads.map(lambda _: timed(*words, "--runs", runs, "-j", 1).seconds, range(2))
        each = max(both) / 2
    print_row("the machine's limit: two commands at once", one.seconds, each, one.seconds / each)


def quick(folder: str) -> None:
    print_header("--quick, two workers", "first use (s)", "already compiled (s)")
    for words in ["ali2021"], ["ali2023", "--data", folder]:
        with tempfile.TemporaryDirectory() as cache:
            both = [timed("reproduce", *words, "--quick", "-j", 2, cache=cache) for _ in range(2)]
        print_row(words[0], *(each.seconds for each in both))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["workers", "quick"])
    parser.add_argument("data", nargs="+")
    parser.add_argument("--runs", type=int, default=30)
    arguments = parser.parse_args()
    if arguments.what == "workers":
        workers(arguments.data, arguments.runs)
    else:
        quick(arguments.data[0])
