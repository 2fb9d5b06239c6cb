"""The default search beside Operon, ridge regression and the 2023 paper. One core each.

python benchmarks/regression_accuracy.py operon DATA/paper DATA/more
python benchmarks/regression_accuracy.py paper DATA/paper
python benchmarks/regression_accuracy.py recovery
"""

import argparse
import ast
import math
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

from harness import call_peer, print_header, print_row, read_set

# isort: split
import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import RepeatedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import grammarkit as gk
from grammarkit.data.synthetic import PROBLEMS
from grammarkit.experiments.published import ali2023_results

type Floats = NDArray[np.float64]

# Test errors, as shares of the target's spread. Operon computes in single precision.
EXACT, CLOSE = 1e-6, 1e-3


class Split(NamedTuple):
    X: Floats
    y: Floats
    X_test: Floats
    y_test: Floats
    seed: int

    def error(self, predicted: Floats | float) -> float:
        error = math.sqrt(np.mean((predicted - self.y_test) ** 2))
        return error if math.isfinite(error) else math.inf


class Fits(NamedTuple):
    """One entry for each split."""

    errors: Sequence[float]
    sizes: Sequence[int]
    seconds: Sequence[float]


def count_nodes(formula: str) -> int:
    """Operators, functions, variables and numbers. A number's sign is part of it."""
    return sum(
        isinstance(node, ast.BinOp | ast.Name | ast.Constant)
        or (isinstance(node, ast.UnaryOp) and not isinstance(node.operand, ast.Constant))
        for node in ast.walk(ast.parse(formula, mode="eval"))
    )


def by_terms(splits: Sequence[Split]) -> Fits:
    fits = []
    for split in splits:
        began = time.process_time()
        model = gk.SymbolicRegressor(random_state=split.seed).fit(split.X, split.y)
        seconds = time.process_time() - began
        fits.append(
            (split.error(model.predict(split.X_test)), count_nodes(model.formula_), seconds)
        )
    return Fits(*zip(*fits, strict=True))


def by_operon(splits: Sequence[Split]) -> Fits:
    jobs = [
        {"X": X.tolist(), "y": y.tolist(), "X_test": X_test.tolist(), "seed": seed}
        for X, y, X_test, _, seed in splits
    ]
    fits = call_peer("peer_operon.py", {"fits": jobs, "local_search": True})
    return Fits(
        [each.error(np.array(fit["predictions"])) for each, fit in zip(splits, fits, strict=True)],
        [count_nodes(fit["formula"]) for fit in fits],
        [fit["seconds"] for fit in fits],
    )


def ridge_error(splits: Sequence[Split]) -> float:
    ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 4, 15)))
    return median(each.error(ridge.fit(each.X, each.y).predict(each.X_test)) for each in splits)


def worst_fold(splits: Sequence[Split], fits: Fits) -> float:
    """As a multiple of the error from predicting the mean."""
    pairs = zip(splits, fits.errors, strict=True)
    return max(error / split.error(split.y.mean()) for split, error in pairs)


def data_sets(folder: Path, folds: int, repeats: int) -> Iterator[tuple[str, list[Split]]]:
    for path in sorted(folder.glob("*.csv")):
        X, y = read_set(path)
        parts = RepeatedKFold(n_splits=folds, n_repeats=repeats, random_state=0).split(X)
        yield path.stem, [Split(X[a], y[a], X[b], y[b], n) for n, (a, b) in enumerate(parts)]


def against_operon(arguments: argparse.Namespace) -> None:
    for folder in arguments.folders:
        print_header(
            *(folder.name, "RMSE", "Operon", "ridge", "nodes", "Operon", "seconds", "Operon"),
            *("worst fold / mean", "Operon"),
        )
        ratios, to_ridge, worst = [], [], []
        for name, splits in data_sets(folder, arguments.folds or 5, 1):
            ours, theirs, ridge = by_terms(splits), by_operon(splits), ridge_error(splits)
            errors, sizes, seconds = (
                [float(median(values)) for values in both]
                for both in zip(ours, theirs, strict=True)
            )
            ratios.append([first / second for first, second in (errors, sizes, seconds)])
            to_ridge.append(errors[0] / ridge)
            worst.append(worst_fold(splits, ours))
            print_row(name, *errors, ridge, *sizes, *seconds, worst[-1], worst_fold(splits, theirs))
        error, size, spent = map(geometric_mean, zip(*ratios, strict=True))
        print(
            f"\nLower error than Operon on {sum(each[0] < 1 for each in ratios)} of {len(ratios)}. "
            f"Geometric means against it: error {error:.3f}, size {size:.3f}, time {spent:.3f}. "
            f"At worst {max(to_ridge):.3f} of ridge's error; worst fold {max(worst):.2f} of the "
            "mean's.\n"
        )


def against_paper(arguments: argparse.Namespace) -> None:
    published = ali2023_results().query("measure == 'test_error'").groupby("data")["median"].min()
    print_header("set", "RMSE", "paper's best", "ridge", "nodes", "worst fold / mean")
    behind, count = [], 0
    for folder in arguments.folders:
        for name, splits in data_sets(folder, arguments.folds or 10, 3):
            if name in published:
                ours, best = by_terms(splits), float(published[name])
                error, size = median(ours.errors), float(median(ours.sizes))
                print_row(name, error, best, ridge_error(splits), size, worst_fold(splits, ours))
                behind += [name] * (error >= best)
                count += 1
    print(f"\nLower error on {count - len(behind)} of {count}; not on: {', '.join(behind) or '-'}.")


def recovery(arguments: argparse.Namespace) -> None:
    print_header("problem", "exact", "Operon", "close", "Operon", "seconds", "Operon")
    rows = []
    for name, problem in PROBLEMS.items():
        splits = []
        for seed in range(arguments.seeds):
            rng = np.random.default_rng(seed)
            X, X_test = problem.training.points(rng), (problem.test or problem.training).points(rng)
            splits.append(Split(X, problem.target(X), X_test, problem.target(X_test), seed))
        both = by_terms(splits), by_operon(splits)
        spreads = np.array([split.y_test.std() for split in splits])
        rows.append([sum(f.errors < limit * spreads) for limit in (EXACT, CLOSE) for f in both])
        print_row(name, *rows[-1], *(median(fits.seconds) for fits in both))
    print_row(f"runs of {len(rows) * arguments.seeds}", *np.sum(rows, axis=0), "", "")
    print_row("problems, in any run", *np.count_nonzero(rows, axis=0), "", "")


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    "operon": against_operon,
    "paper": against_paper,
    "recovery": recovery,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("folders", nargs="*", type=Path, help="of CSV files, the target last")
    parser.add_argument("--folds", type=int, help="default: 5 for operon, 10 for paper")
    parser.add_argument("--seeds", type=int, default=3, help="runs of each synthetic problem")
    given = parser.parse_args()
    if given.part != "recovery" and not given.folders:
        parser.error("name a folder of data sets")
    warnings.simplefilter("ignore", gk.Notice)
    # Loading the compiled code is no part of a fit.
    gk.SymbolicRegressor().fit(np.arange(20.0)[:, None], np.arange(20.0))
    PARTS[given.part](given)
