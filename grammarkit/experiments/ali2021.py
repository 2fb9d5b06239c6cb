"""The experiments of "AutoGE: A Tool for Estimation of Grammatical Evolution Models" (2021)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from grammarkit.data.datasets import Dataset, load_dataset
from grammarkit.data.synthetic import PROBLEMS, Grid, Uniform
from grammarkit.evolution.static import StaticPruning
from grammarkit.experiments import published, rank_figures, report
from grammarkit.experiments.compare import run_seeds, split
from grammarkit.experiments.page import Page
from grammarkit.experiments.runner import Arm
from grammarkit.experiments.statistics import ALPHA, MEASURES, summarise
from grammarkit.experiments.summary_tables import claims_table, medians_table
from grammarkit.experiments.tables import Cell, Table, show
from grammarkit.experiments.variants import make_variants
from grammarkit.grammar.ir import Grammar
from grammarkit.grammar.reader import load
from grammarkit.passes.remove import Remove

STRUCTURES = ("mixed", "arity", "balanced")
_FAVOURITE = "balanced"  # the paper's, and so the one that gets the controls
_RUNS, _QUICK_RUNS = 30, 3
# For Table 2: by the paper's ranking, and by grammarkit's.
_EXPERIMENTS, _QUICK_EXPERIMENTS = (100, 10), (3, 1)
_TEST_POINTS = 1000
_LETTERS = frozendict(original="O", extended="E", pruned="P")
_TABLES = frozendict({4: ("train_error", "test_error"), 5: ("mean_length", "effective_length")})
# The productions of `autoge`, under the names that the original function sets use.
_PRODUCTIONS = frozendict(
    {operator: f"<op> ::= {operator}" for operator in "+-*/"}
    | {name: f"{name}(<expr>)" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp")}
    | {"square": "pow(<expr>,2)", "cube": "pow(<expr>,3)", "sqrt": "sqrt(<expr>)"}
    | {"log": "log(abs(<expr>))", "expneg": "exp(-1*(<expr>))"}
    | {"neg": "(-1*(<expr>))", "inv": "(1/(<expr>))"}
)


def original_grammar(problem: str) -> Grammar:
    wanted = PROBLEMS[problem].functions
    return Remove(*(p for name, p in _PRODUCTIONS.items() if name not in wanted))(load("autoge"))


def studies(quick: bool, seed: int) -> dict[str, list[Arm]]:
    runs = _QUICK_RUNS if quick else _RUNS
    names = published.ali2021_results()["data"].unique()
    problems = {
        name: split(name, _with_test_rows(name, seed), 2, run_seeds(seed, runs, place), seed)
        for place, name in enumerate(names)
    }
    shared = {"grammar": load("autoge"), "preset": "ali2021", "pruning": None}
    controls: dict[str, dict[str, Any]] = {
        "random": {"prune_first": StaticPruning(runs=runs, recommender="random")},
        "evidence": {"prune_first": True},
    }
    found: dict[str, list[Arm]] = {structure: [] for structure in STRUCTURES}
    for name, problem in problems.items():
        specs: dict[str, dict[str, Any]] = {
            "original": {"grammar": original_grammar(name)},
            "extended": {},
            "pruned": {"prune_first": StaticPruning(runs=runs, recommender="worth")},
        }
        for structure, arms in found.items():
            chosen = specs | controls if structure == _FAVOURITE else specs
            variants = make_variants(chosen, shared | {"structure": structure})
            arms += [Arm(problem, variant) for variant in variants]

    # An experiment of Table 2 is a ranking with a seed of its own; the run after it is a token.
    by_frequency = {"scheme": "fpr", "preset": "ali2021", "runs": 50, "generations": 5}
    rankings: dict[str, dict[str, object]] = {"fpr": by_frequency, "evidence": {}}
    specs = {name: {"prune_first": ranking | {"count": 3}} for name, ranking in rankings.items()}
    variants = make_variants(specs, shared | {"generations": 0})
    found["table2"] = [
        Arm(replace(problems[name], tests=[*problems[name].tests] * n, seeds=run_seeds(seed, n)), v)
        for name in published.ali2021_suggestions()["data"].unique()
        for v, n in zip(variants, _QUICK_EXPERIMENTS if quick else _EXPERIMENTS, strict=True)
    ]
    return found


def _with_test_rows(name: str, seed: int) -> Dataset:
    """A problem with no standard test set is tested on new points from its training range."""
    data, problem = load_dataset(name, seed=seed), PROBLEMS[name]
    if data.X_test is not None:
        return data
    where = problem.training
    box = tuple(axis[:2] for axis in where.axes) if isinstance(where, Grid) else where.box
    points = Uniform(_TEST_POINTS, box).points(np.random.default_rng([seed, 1]))
    X_test = pd.DataFrame(points, columns=data.X.columns)
    return replace(data, X_test=X_test, y_test=problem.target(points))


def write(
    page: Page, arms: Mapping[str, Sequence[Arm]], runs: Mapping[str, pd.DataFrame]
) -> list[Table]:
    """Fill the page, and give the tables that sum it up."""
    summaries = {structure: summarise(runs[structure]) for structure in STRUCTURES}
    ours = pd.concat(_winners(runs[each]).assign(structure=each) for each in STRUCTURES)
    paper = published.ali2021_results()
    claims = claims_table(*zip(_CLAIMS, _claim_figures(paper), _claim_figures(ours), strict=True))
    page.heading("Claims")
    page.table(
        "claims", claims, "Counted in one way from the paper's Tables 4 and 5, and from ours."
    )
    page.heading("Controls")
    page.points(
        [
            "original, extended: the problem's own function set, and the paper's larger one.",
            "pruned: the extended grammar after static pruning, whose generations the run forgoes.",
            "random: the same, but the functions to go are drawn at random.",
            "evidence: pruned by grammarkit's default ranking, whose time is on top of the run's.",
        ]
    )
    overall = report.add_overall(page, summaries, ("effective_length", "test_error"), "original")
    effect = report.add_effect_of_pruning(page, {s: runs[s] for s in STRUCTURES}, ["original"])
    page.heading("Table 2: consistency")
    _add_consistency(page, runs["table2"])
    for number, measures in _TABLES.items():
        page.heading(f"Table {number}: {'error' if number == 4 else 'effective length'}")
        page.text(
            "The lowest mean of the original (O), extended (E) and pruned (P) grammars, with its "
            "standard deviation. A plus marks p < 0.05 by Student's t-test, against O, or for O "
            "against E. Means leave out test errors that are not finite. Published figures are in "
            "italics."
        )
        for measure in measures:
            table = _beside(ours, paper, measure)
            page.table(f"table{number}_{measure}", table, f"{MEASURES[measure].capitalize()}.")
    for structure, summary in summaries.items():
        frame, prefix = runs[structure], f"{structure}_"
        page.heading(f"The {structure} structure")
        caption = "Median (MAD), marked against the original by Wilcoxon's test, Holm-corrected."
        table = medians_table(summary, ["test_error", "effective_length"])
        page.table(f"{prefix}medians", table, caption)
        report.add_statistics(page, prefix, summary, frame)
        report.add_settings(page, prefix, arms[structure])
        if structure == _FAVOURITE:
            report.add_run_figures(page, prefix, frame)
            report.add_production_figures(page, prefix, frame, ["extended"])
            report.add_times(page, prefix, frame)
        else:
            report.add_production_figures(page, prefix, frame, [])
    page.heading("Grammars")
    report.add_diffs(page, arms[_FAVOURITE], runs[_FAVOURITE])
    return [claims, overall, effect]


def _winners(runs: pd.DataFrame) -> pd.DataFrame:
    """Our runs in the form of the paper's tables."""
    runs = runs[runs["variant"].isin(list(_LETTERS))]
    runs = runs.assign(test_error=runs["test_error"].replace(np.inf, np.nan))
    summary = summarise(runs, test="t", corrected=False).dropna(subset="mean")
    rows = []
    for (data, measure), group in summary.groupby(["data", "measure"], sort=False):
        by_variant = group.set_index("variant")
        winner = str(by_variant["mean"].idxmin())
        p = by_variant["p"].get("extended" if winner == "original" else winner, np.nan)
        mean, sd = (by_variant[name][winner] for name in ("mean", "sd"))
        rows.append((data, measure, _LETTERS[winner], mean, sd, p < ALPHA))
    return pd.DataFrame(rows, columns=["data", "measure", "winner", "mean", "sd", "significant"])


def _beside(ours: pd.DataFrame, paper: pd.DataFrame, measure: str) -> Table:
    data = pd.concat([ours.assign(source="ours"), paper.assign(source="paper")])
    data = data[data["measure"] == measure]
    cells = {
        (row.data, row.structure, row.source): Cell(
            f"{row.winner}{'+' if row.significant else ''} {show(row.mean)}",
            show(row.sd, 2),
            "published" if row.source == "paper" else "",
        )
        for row in data.itertuples()
    }
    columns = [(structure, source) for structure in STRUCTURES for source in ("ours", "paper")]
    rows = [
        [Cell(name), *(cells.get((name, *column), Cell("")) for column in columns)]
        for name in paper["data"].unique()
    ]
    groups, header = zip(("", "data"), *columns, strict=True)
    return Table(header, rows, data, groups)


_CLAIMS = (
    *(f"E or P lowers the {MEASURES[m]}" for m in ("train_error", "test_error")),
    "E or P shortens the best individual",
    "P shortens the population's genomes",
    "P lowers the training error",
    "this structure has the lowest training error",
    "this structure has the shortest best individual",
)


def _claim_figures(winners: pd.DataFrame) -> list[str]:
    """For each of `_CLAIMS`, the number of problems under each structure."""

    def told(structures: pd.Series) -> str:
        return ", ".join(f"{name} {(structures == name).sum()}" for name in STRUCTURES)

    def gains(letters: str, measure: str) -> str:
        rows = winners[winners["significant"] & (winners["measure"] == measure)]
        return told(rows.loc[rows["winner"].isin(list(letters)), "structure"])

    def lowest(measure: str) -> str:
        rows = winners[winners["measure"] == measure].sort_values("mean", kind="stable")
        return told(rows.drop_duplicates("data")["structure"])

    return [
        *(gains("EP", measure) for measure in ("train_error", "test_error", "effective_length")),
        *(gains("P", measure) for measure in ("mean_length", "train_error")),
        *(lowest(measure) for measure in ("train_error", "effective_length")),
    ]


def _add_consistency(page: Page, runs: pd.DataFrame) -> None:
    paper = published.ali2021_suggestions().set_index(["data", "production"])
    sources = {"paper": paper}
    for variant, own in runs[runs["failure"] == ""].groupby("variant", sort=False):
        counts = {
            name: rank_figures.suggestion_counts(rows).rename(index=rank_figures.short)
            for name, rows in own.groupby("data", sort=False)
        }
        sources[str(variant)] = pd.concat(counts, names=paper.index.names)
        caption = f"The first three suggestions of {variant}. Here a run is a whole experiment."
        page.figure(f"table2_{variant}", caption, rank_figures.draw_suggestions, own)
    data = pd.concat(sources, axis=1).fillna(0).astype(int)
    data = data.loc[runs["data"].unique()]
    groups, header = zip(("", "data"), ("", "production"), *data.columns, strict=True)
    data.columns = [" ".join(column) for column in data.columns]
    plain = Table.of(data.reset_index(), labels=2, published=data.columns[:3])
    caption = "In how many experiments each production was the first, second or third suggestion."
    page.table("table2", replace(plain, header=header, groups=groups), caption)
