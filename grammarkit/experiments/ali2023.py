"""The experiments of "Dynamic Grammar Pruning for Program Size Reduction" (2023)."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from grammarkit.data.datasets import Dataset, load_dataset
from grammarkit.errors import DataError, Notice
from grammarkit.evolution.dynamic import DynamicPruning
from grammarkit.experiments import published, report
from grammarkit.experiments.compare import run_seeds, split
from grammarkit.experiments.page import Page
from grammarkit.experiments.rank_figures import short
from grammarkit.experiments.runner import Arm
from grammarkit.experiments.statistics import summarise
from grammarkit.experiments.summary_tables import (
    claims_table,
    count_verdicts,
    medians_table,
)
from grammarkit.experiments.tables import Table
from grammarkit.experiments.variants import make_variants
from grammarkit.files import PathLike

# Rows and features, after the paper's removal of columns from the last two.
SHAPES = frozendict(
    airfoil=(1503, 5),
    concrete=(1030, 8),
    heating=(768, 8),
    cooling=(768, 8),
    diabetes=(442, 10),
    redwine=(1599, 11),
    whitewine=(4898, 11),
    housing=(506, 13),
    pollution=(60, 15),
    tower=(4999, 25),
    dowchem=(1066, 57),
    ccrime=(1994, 100),
    bioava=(359, 194),
)
_FOLDS, _RUNS = 10, 30
_MEASURES = ("effective_length", "test_error")
_VARIANTS = frozendict(
    {
        "baseline-aq": {"grammar": "baseline-aq"},
        "baseline": {"grammar": "baseline"},
        "pruned": {"pruning": DynamicPruning(recommender="worth")},
        "extended": {},
        "random": {"pruning": DynamicPruning(recommender="random")},
        "evidence": {"prune_first": True},
        "evidence-all": {"prune_first": {"only": "all"}},
    }
)
_TITLES = frozendict(
    table3="Table 3: 100 generations, unscaled",
    table4="Table 4: 25 generations, the first 20 with linear scaling",
)


def studies(folder: PathLike | None, quick: bool, seed: int) -> dict[str, list[Arm]]:
    # Seeds of its own for each set, or the random control would prune alike on all.
    problems = [
        split(name, data, _FOLDS, run_seeds(seed, _RUNS, *name.encode()), seed)
        for name, data in _load(folder).items()
    ]
    shared = {"grammar": "extended", "preset": "ali2023", "pruning": None}
    unscaled = shared | {"generations": 100, "linear_scaling": False}
    variants = {
        "table3": make_variants(_VARIANTS, unscaled)[:-1],
        "table4": make_variants(_VARIANTS, shared)[1:],
    }
    return {
        study: [
            Arm(problem, variant, _runs(study, variant.name, quick))
            for problem in problems
            for variant in chosen
        ]
        for study, chosen in variants.items()
    }


def _runs(study: str, variant: str, quick: bool) -> int:
    if not quick:
        return _RUNS
    return _FOLDS if study == "table4" and variant in ("baseline", "pruned") else 1


def _load(folder: PathLike | None) -> dict[str, Dataset]:
    """The sets that are there. The built-in `diabetes` is the paper's."""
    layout = "a file NAME.csv for each set, with the target last; see docs/reproduction.md"
    # Of several files with one name, the CSV file is taken.
    paths = (
        sorted(Path(folder).glob("*.*"), key=lambda p: (p.suffix == ".csv", p)) if folder else []
    )
    found = {path.stem: path for path in paths if path.stem in SHAPES}
    if folder and not found:
        raise DataError(f"{folder} has none of {', '.join(SHAPES)}; it needs {layout}")
    sources: dict[str, PathLike] = {"diabetes": "diabetes", **found}
    if missing := [name for name in SHAPES if name not in sources]:
        text = f"left out: {', '.join(missing)}; --data names a folder with {layout}"
        warnings.warn(text, Notice, stacklevel=2)
    sets = {}
    for name in filter(sources.__contains__, SHAPES):
        data = _reduced(name, load_dataset(sources[name]))
        if is_altered := data.X.shape != SHAPES[name]:
            text = (
                "{} has {} rows and {} features, and the paper's set {} and {}, so it is not set "
                "beside the published figures; see docs/reproduction.md"
            ).format(sources[name], *data.X.shape, *SHAPES[name])
            warnings.warn(text, Notice, stacklevel=2)
        sets[f"{name} (altered)" if is_altered else name] = data
    return sets


def _reduced(name: str, data: Dataset) -> Dataset:
    """Two sets, as they are published, have columns that the paper removes."""
    X = data.X
    if (name, X.shape[1]) == ("ccrime", 127):
        X = X.loc[:, X.isna().mean() < 0.8].iloc[:, 5:]
    elif (name, X.shape[1]) == ("bioava", 241):
        X = X.loc[:, X.ne(0).any()]
    return replace(data, X=X)


def write(
    page: Page, arms: Mapping[str, Sequence[Arm]], runs: Mapping[str, pd.DataFrame]
) -> list[Table]:
    """Fill the page, and give the tables that sum it up."""
    summaries = {study: _summarise(frame) for study, frame in runs.items()}
    claims = _claims(runs, summaries)
    page.heading("Claims")
    page.table("claims", claims, "What the paper reports, and the same figure from these runs.")
    page.heading("Controls")
    page.points(
        [
            "pruned: the paper's dynamic pruning of the extended grammar.",
            "extended: the same grammar, never pruned.",
            "random: dynamic pruning of functions that are drawn at random.",
            "evidence: functions pruned before the run by grammarkit's default ranking, which sees "
            "only the training rows. Its time comes on top of the run's.",
            "evidence-all: the same ranking, but variables and arithmetic may go too.",
        ]
    )
    overall = report.add_overall(page, summaries, _MEASURES, "the first column")
    effect = report.add_effect_of_pruning(page, runs, ["baseline-aq", "baseline"])
    for study, frame in runs.items():
        page.heading(_TITLES[study])
        page.text(
            "Medians, with the median absolute deviation in parentheses. As in the paper, a plus "
            "(better) or a minus (worse) marks p < 0.05 against the first column by the "
            "Mann-Whitney U test, with no correction. Published figures are in italics. "
            f"Runs on each set: {_run_counts(frame)}."
        )
        beside = _beside_published(summaries[study], int(study[-1]))
        for measure in _MEASURES:
            table = medians_table(beside, [measure])
            page.table(f"{study}_{measure}", table, report.measure_caption(frame, measure))
        report.add_statistics(page, f"{study}_", summaries[study], frame)
        report.add_settings(page, f"{study}_", arms[study])
        report.add_run_figures(page, f"{study}_", frame)
        report.add_production_figures(page, f"{study}_", frame, ["pruned"])
        report.add_times(page, f"{study}_", frame)
    page.heading("Table 5: what pruning saves")
    page.table("table5", _savings(summaries), "In percent of the baseline's median.")
    page.heading("Grammars")
    report.add_diffs(page, arms["table4"], runs["table4"])
    return [claims, overall, effect]


def _run_counts(runs: pd.DataFrame) -> str:
    counts = runs.groupby("variant", sort=False)["run"].nunique()
    return ", ".join(f"{variant} {count}" for variant, count in counts.items())


def _summarise(runs: pd.DataFrame) -> pd.DataFrame:
    return summarise(runs, test="mann_whitney", corrected=False)


def _beside_published(summary: pd.DataFrame, table: int) -> pd.DataFrame:
    paper = published.ali2023_results()
    paper = paper[(paper["table"] == table) & paper["data"].isin(summary["data"])]
    order = {name: place for place, name in enumerate(_VARIANTS)}
    paper = paper.assign(place=paper["variant"].map(order) + 0.5, verdict="published")
    paper["variant"] += " (paper)"
    ours = summary.assign(place=summary["variant"].map(order))
    return pd.concat([ours, paper]).sort_values("place", kind="stable")


def _savings(summaries: Mapping[str, pd.DataFrame]) -> Table:
    columns = {}
    paper = (
        published.ali2023_savings().set_index(["table", "measure", "data"])["saving"].sort_index()
    )
    for measure, word in zip(_MEASURES, ("length", "error"), strict=True):
        for (study, summary), scaling in zip(
            summaries.items(), ("unscaled", "scaled"), strict=True
        ):
            ours = columns[f"{word}, {scaling}"] = _saving(summary, measure)
            theirs = paper.loc[int(study[-1]), measure]
            columns[f"{word}, {scaling} (paper)"] = theirs.reindex(ours.index)
    table = pd.DataFrame(columns)
    table.loc["mean"] = table.mean()
    return Table.of(table.round(1).reset_index(), published=table.columns[1::2])


def _saving(summary: pd.DataFrame, measure: str) -> pd.Series:
    rows = summary[(summary["variant"] == "pruned") & (summary["measure"] == measure)]
    return -100 * rows.set_index("data")["change"]


def _claims(runs: Mapping[str, pd.DataFrame], summaries: Mapping[str, pd.DataFrame]) -> Table:
    unscaled, scaled = summaries["table3"], summaries["table4"]
    across = _summarise(
        pd.concat(
            [runs["table3"].query("variant == 'baseline-aq'"), _pruned(runs["table4"])],
            ignore_index=True,
        )
    )
    paper = published.ali2023_results().query("table == 4")
    both = scaled.merge(paper, on=["data", "variant", "measure"])
    both = both.query("variant == 'baseline' and measure == 'test_error'")
    close = ((both["median_x"] / both["median_y"] - 1).abs() <= 0.1).sum()

    def shorter(summary: pd.DataFrame) -> str:
        return count_verdicts(summary, "pruned", "effective_length", "better")

    def errors(summary: pd.DataFrame, variant: str = "pruned") -> str:
        return count_verdicts(summary, variant, "test_error", "better", "worse")

    def saved(summary: pd.DataFrame, measure: str) -> str:
        return f"{_saving(summary, measure).mean():.1f}%"

    def kept(study: str) -> str:
        return f"{_pruned(runs[study])['pruned'].map(len).mean():.2f}"

    def commonest(study: str) -> str:
        counts = _pruned(runs[study])["pruned"].explode().value_counts()
        return "; ".join(short(str(choice)).replace("<expr>", "x") for choice in counts.index[:4])

    return claims_table(
        ("unscaled: pruning shortens genomes", "13 of 13", shorter(unscaled)),
        ("unscaled: mean saving in length", "51.9%", saved(unscaled, "effective_length")),
        ("unscaled: test error is better, worse", "3, 5 of 13", errors(unscaled)),
        ("unscaled: mean saving in test error", "2.1%", saved(unscaled, "test_error")),
        ("unscaled: / beats aq, loses to it", "1, 0 of 13", errors(unscaled, "baseline")),
        ("unscaled: prunings kept, of 4", "2.32", kept("table3")),
        ("unscaled: pruned most", "sin(x); cos(x); (1/x); log(abs(x))", commonest("table3")),
        ("scaled: pruning shortens genomes", "11 of 13", shorter(scaled)),
        ("scaled: mean saving in length", "24.1%", saved(scaled, "effective_length")),
        ("scaled: test error is better, worse", "0, 3 of 13", errors(scaled)),
        ("scaled: mean saving in test error", "-3.9%", saved(scaled, "test_error")),
        ("scaled: prunings kept, of 4", "3.86", kept("table4")),
        ("scaled: pruned most", "pow(x, 3); exp(x); cos(x); pow(x, 2)", commonest("table4")),
        ("scaled pruning beats unscaled aq, loses to it", "6, 0 of 13", errors(across)),
        ("scaled: baseline's test error within 10% of the paper's", "", f"{close} of {len(both)}"),
    )


def _pruned(runs: pd.DataFrame) -> pd.DataFrame:
    return runs[(runs["variant"] == "pruned") & (runs["failure"] == "")]
