"""Arguments of the commands that search for formulas."""

import argparse
from typing import Any

from grammarkit.cli import console
from grammarkit.cli.fitness_options import fitness_keywords, refuse
from grammarkit.cli.options import at_least
lazy from grammarkit.data.datasets import Dataset
lazy from grammarkit.grammar.ir import Grammar
lazy from grammarkit.ranking.ranks import Ranks
lazy from grammarkit.regression.rank import rank

_KEYWORDS = (
    "preset",
    "population_size",
    "generations",
    "linear_scaling",
    "error_ceiling",
    "metric",
    "max_size",
    "max_time",
    "functions",
    "n_jobs",
)
_FOR_ANY_FITNESS = ("preset", "population_size", "generations", "max_time", "n_jobs")


def _scaling(text: str) -> bool | int:
    return text == "always" if text in ("always", "never") else at_least(0)(text)


def _ceiling(text: str) -> float:
    return float("inf" if text == "none" else text)


def add_search(parser: argparse.ArgumentParser) -> None:
    """Options that are not given stay out of the namespace, so that the preset's hold."""
    group = parser.add_argument_group("searching for formulas", argument_default=argparse.SUPPRESS)
    add = group.add_argument
    add("--preset", choices=["ali2021", "ali2023"], help="GE as that paper ran it")
    add("--population-size", type=at_least(1), metavar="N", help="for GE (default: 500)")
    add("--generations", type=at_least(0), metavar="N", help="for GE")
    add(
        "--linear-scaling",
        type=_scaling,
        metavar="WHEN",
        help="fit a slope and intercept in GE: always, never, or for the first N generations",
    )
    add("--error-ceiling", type=_ceiling, metavar="X", help="a larger error is invalid; or none")
    add(
        "--metric",
        choices=["rmse", "mae", "error", "f1"],
        help="for GE (default: rmse, or error if the target has two values)",
    )
    add("--max-size", type=at_least(1), metavar="N", help="the most nodes in a formula")
    add("--max-time", type=float, metavar="SECONDS", help="stop a search after this long")
    add(
        "--define",
        dest="functions",
        action="append",
        metavar="DEFINITION",
        help="a function of your own, such as 'sig(a)=1/(1+exp(-a))'",
    )
    add("-j", "--jobs", dest="n_jobs", type=int, metavar="N", help="cores to use; -1 takes all")


def search_keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `SymbolicRegressor` that were given."""
    return {name: value for name, value in vars(arguments).items() if name in _KEYWORDS}


def without_ge_options(arguments: argparse.Namespace) -> argparse.Namespace:
    of_ge = set(_KEYWORDS) - {"metric", "functions", "n_jobs"}
    return argparse.Namespace(**{k: v for k, v in vars(arguments).items() if k not in of_ge})


def run_keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `evolve` that were given. Those that only formulas have are refused."""
    keywords = search_keywords(arguments)
    of_columns = [name for name in ("target", "drop", "category") if getattr(arguments, name)]
    refuse([name for name in keywords if name not in _FOR_ANY_FITNESS] + of_columns, "--data")
    return keywords | fitness_keywords(arguments)


def add_ranking(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("ranking")
    group.add_argument(
        "--scheme",
        choices=["evidence", "fpr", "nfr"],
        help="how much worse the best get without a production (default), or the papers' counts",
    )
    group.add_argument(
        "--subset",
        choices=["all", "unique", "top"],
        help="the individuals whose productions fpr and nfr count (default: top)",
    )
    group.add_argument("--top-share", type=float, metavar="SHARE", help="for top (default: 0.2)")
    group.add_argument("--runs", type=at_least(1), metavar="N", help="how many runs to learn from")
    add_search(parser)


def learn_ranks(arguments: argparse.Namespace, grammar: Grammar, data: Dataset) -> Ranks:
    with console.progress_bar("ranking") as progress:
        return rank(
            grammar,
            data.X,
            data.y,
            scheme=arguments.scheme,
            subset=arguments.subset,
            top_share=arguments.top_share,
            runs=arguments.runs,
            seed=arguments.seed,
            progress=progress,
            **search_keywords(arguments),
        )
