"""Time and memory of `grammarkit fit` and `predict` as whole processes, from 50 rows to a million.

python benchmarks/fit_scale.py [--only small long wide predict cores]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path
from typing import NamedTuple

from harness import print_header, print_row

# isort: split
import numpy as np
import pandas as pd

import grammarkit as gk
from grammarkit.data.datasets import load_dataset
from grammarkit.regression.prepare import prepare

SHAPES = frozendict(small=(50, 5), long=(1_000_000, 10), wide=(1_000, 2_000))
NOISE = 0.1


class Usage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def make_table(rows: int, columns: int) -> pd.DataFrame:
    """Five columns spread among the others decide the target, up to `NOISE`."""
    rng = np.random.default_rng(0)
    X = rng.uniform(1, 3, (rows, columns))
    a, b, c, d, e = X[:, np.linspace(0, columns - 1, 5).astype(int)].T
    y = 2 * a * b + 3 * np.sin(2 * c) + d / e + rng.normal(0, NOISE, rows)
    return pd.DataFrame(X).add_prefix("v").assign(y=y)


def run(*words: object) -> Usage:
    began = time.perf_counter()
    command = [sys.executable, "-m", "grammarkit", *map(str, words)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdout=quiet, stderr=quiet) as child:
        _, status, used = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return Usage(time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)


def time_commands(names: list[str], folder: Path) -> None:
    """The commands run first: a child's peak memory counts what its parent held."""
    model, tables = folder / "model.json", {name: folder / f"{name}.csv" for name in names}
    run("fit", "diabetes")  # fills the cache of compiled code
    print_header("command", "table", "wall s", "CPU s", "peak MB", "RMSE / noise")
    for name, path in tables.items():
        rows, columns = SHAPES[name]
        make_table(rows, columns).to_csv(path, index=False)
        for words in ("fit", path, "-o", model), ("predict", model, path, "-o", folder / "out.csv"):
            usages = [run(*words) for _ in range(5 if name == "small" else 1)]
            fresh = make_table(rows + 500, columns).tail(500)
            misses = gk.SymbolicRegressor.load(model).predict(fresh.drop(columns="y")) - fresh["y"]
            error = float(np.sqrt(np.mean(misses**2)) / NOISE) if words[0] == "fit" else ""
            medians = map(statistics.median, zip(*usages, strict=True))
            print_row(words[0], f"{rows:,} x {columns:,}", *medians, error)
    print()
    print_header("table", "reading, CPU s", "preparing, CPU s")
    for name, path in tables.items():
        began = time.process_time()
        data = load_dataset(path)
        read = time.process_time()
        prepare(data.X, data.y)
        print_row("{:,} x {:,}".format(*SHAPES[name]), read - began, time.process_time() - read)
    print()


def time_predict() -> None:
    """The rival is `formula_` itself, compiled once, on columns that are already to hand."""
    training = make_table(1_000, 10)
    model = gk.SymbolicRegressor().fit(training.drop(columns="y"), training["y"])
    code = compile(model.formula_, "formula", "eval")
    print_header("rows", "predict, ms", "NumPy, ms", "ratio")
    for rows in 1_000, 100_000, 1_000_000:
        X = make_table(rows, 10).drop(columns="y")
        names = vars(np) | {name: X[name].to_numpy() for name in X}
        assert np.array_equal(model.predict(X), eval(code, names))
        ours, theirs = (
            min(timeit.repeat(call, timer=time.process_time, number=5, repeat=9)) * 1000 / 5
            for call in (lambda X=X: model.predict(X), lambda names=names: eval(code, names))
        )
        print_row(f"{rows:,}", ours, theirs, ours / theirs)
    print()


def time_cores() -> None:
    """The estimator's whole `fit`, best of two. This needs two idle cores."""
    gk.SymbolicRegressor(n_jobs=2).fit(np.arange(20.0)[:, None], np.arange(20.0))
    print_header("rows", "one core, wall s", "two cores, wall s", "speed-up", "same front")
    for rows in 100_000, 1_000_000:
        table = make_table(rows, 10)
        X, y = table.drop(columns="y"), table["y"]
        models = [gk.SymbolicRegressor(n_jobs=jobs) for jobs in (1, 2)]
        one, two = (min(timeit.repeat(partial(m.fit, X, y), number=1, repeat=2)) for m in models)
        print_row(f"{rows:,}", one, two, one / two, models[0].front_.equals(models[1].front_))
    print()


def main() -> None:
    others = {"predict": time_predict, "cores": time_cores}
    parts = [*SHAPES, *others]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    chosen = parser.parse_args().only
    if names := [name for name in SHAPES if name in chosen]:
        with tempfile.TemporaryDirectory() as folder:
            time_commands(names, Path(folder))
    for name, measure in others.items():
        if name in chosen:
            measure()


if __name__ == "__main__":
    main()
