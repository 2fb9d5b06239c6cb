"""The CPU time of `rank --data` as a whole process: with an empty compile cache, and after.

Usage: python benchmarks/pruning_speed.py
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import harness
import numpy as np

SHAPES = ((1000, 10), (1000, 500), (100_000, 10))
REPEATS = 3


def seconds_to_rank(table: Path) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(
        [sys.executable, "-m", "grammarkit", "rank", "extended", "--data", table],
        env=os.environ | {"NUMBA_CACHE_DIR": str(table.parent / "cache")},
        cwd=table.parent,
        capture_output=True,
        check=True,
    )
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def friedman(path: Path, rows: int, columns: int) -> Path:
    chance = np.random.default_rng(0)
    X = chance.random((rows, columns))
    a, b, c, d, e = X.T[:5]
    y = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e + chance.normal(size=rows)
    header = ",".join([*(f"v{number}" for number in range(columns)), "y"])
    np.savetxt(path, np.c_[X, y], "%.6g", ",", header=header, comments="")
    return path


if __name__ == "__main__":
    harness.print_header("Table", "Seconds")
    with tempfile.TemporaryDirectory() as folder:
        for shape in SHAPES:
            table, name = friedman(Path(folder, "table.csv"), *shape), "{:,} x {}".format(*shape)
            if shape == SHAPES[0]:
                harness.print_row(f"{name}, first run", seconds_to_rank(table))
            harness.print_row(
                name, statistics.median(seconds_to_rank(table) for _ in range(REPEATS))
            )
