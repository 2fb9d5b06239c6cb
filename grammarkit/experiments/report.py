"""The report of a comparison, and the parts of it that the reproductions use too."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from grammarkit.experiments import rank_figures, run_figures
from grammarkit.experiments.identity import describe
from grammarkit.experiments.page import Page
from grammarkit.experiments.problems import TableProblem, in_force
from grammarkit.experiments.runner import Arm
from grammarkit.experiments.statistics import (
    ALPHA,
    MEASURES,
    TESTS,
    Test,
    measures_of,
    summarise,
)
from grammarkit.experiments.store import Store, versions
from grammarkit.experiments.summary_tables import medians_table, overall_table
from grammarkit.experiments.tables import Table, spreadsheet_csv
from grammarkit.experiments.verdicts import failures, lack_of_power, verdicts
from grammarkit.grammar.diff import diff
from grammarkit.passes.remove import Remove

# Times stay out of the tables, so that one experiment always gives the same ones.
_NOT_TABULATED = (*run_figures.TIMES, "suggested", "worth", "history", "params")


def report_comparison(
    store: Store, arms: Sequence[Arm], runs: pd.DataFrame, test: Test, n_jobs: int
) -> None:
    names, sets = runs["variant"].unique(), runs["data"].unique()
    title = " against ".join(names[::-1]) if len(names) <= 2 else f"{len(names)} variants compared"
    where = ", ".join(sets) if len(sets) <= 4 else f"{len(sets)} data sets"
    page = Page(title, f"{runs['run'].nunique()} runs of each variant on {where}.")
    summary, measures = summarise(runs, test=test), measures_of(runs)
    add_failures(page, runs)
    if len(names) > 1:
        page.heading("Verdict")
        if caution := lack_of_power(runs["run"].nunique(), len(arms) - len(sets), test):
            page.points([f"Caution: {caution}."], alarming=True)
        page.points(verdicts(summary, measures[:2]))
        if len(sets) > 1:
            add_overall(page, {"": summary}, measures[:2], names[0])
    page.heading("Results")
    page.text(
        f"Medians, with the median absolute deviation in parentheses. A plus marks better than "
        f"{names[0]} and a minus worse: p < {ALPHA} by {TESTS[test]}, after Holm's correction "
        "over all sets and variants."
    )
    for place, measure in enumerate(measures):
        table, caption = medians_table(summary, [measure]), measure_caption(runs, measure)
        page.table(measure, table, caption, folded=place >= 2)
    add_statistics(page, "", summary, runs)
    _add_champions(page, runs)
    page.heading("Runs")
    add_run_figures(page, "", runs)
    page.heading("Productions")
    add_production_figures(page, "", runs, list(names))
    page.heading("Grammars")
    add_diffs(page, arms, runs)
    page.heading("Time")
    add_times(page, "", runs)
    page.heading("Settings")
    add_settings(page, "", arms)
    publish(store, page, arms, {"test": test}, n_jobs)


def measure_caption(runs: pd.DataFrame, measure: str) -> str:
    unit = {"effective_length": "codons", "mean_length": "codons", "size": "nodes"}.get(measure)
    if measure == "fitness":
        unit = "higher is better" if runs["maximise"].any() else "lower is better"
    unit = unit or ", ".join(runs["metric"].dropna().unique())
    return f"{MEASURES[measure].capitalize()} ({unit})."


def publish(
    store: Store, page: Page, arms: Sequence[Arm], facts: Mapping[str, Any], n_jobs: int
) -> None:
    design = [
        {"data": problem.name, "variant": variant.name, "runs": len(problem.seeds[:first])}
        | problem.identity(0)
        | {"grammar": describe(variant.grammar), "search": in_force(problem, variant)}
        for problem, variant, first in arms
    ]
    page.text("Made with " + ", ".join(f"{name} {v}" for name, v in versions().items()) + ".")
    html = page.html(links=True, n_jobs=n_jobs)
    files = page.files | {"report.html": html}
    store.publish({**facts, "grammarkit": versions()["grammarkit"], "arms": design}, files)


def add_failures(page: Page, runs: pd.DataFrame) -> None:
    if lines := failures(runs):
        page.points(lines, alarming=True)


def add_overall(
    page: Page,
    summaries: Mapping[str, pd.DataFrame],
    measures: Sequence[str],
    reference: str,
    name: str = "overall",
) -> Table:
    table = overall_table(summaries, measures, reference)
    caption = (
        f"Against {reference}, over all sets: the geometric mean ratio of the medians (without any "
        "exact fits), Wilcoxon's test of those ratios, uncorrected, and on how many sets the "
        "variant is clearly better or worse."
    )
    page.table(name, table, caption)
    return table


def add_effect_of_pruning(
    page: Page, studies: Mapping[str, pd.DataFrame], others: Sequence[str]
) -> Table:
    """The papers set a pruned grammar against `others`, which mixes two effects."""
    measures = "effective_length", "test_error"
    against_extended = partial(summarise, reference="extended", corrected=False, measures=measures)
    summaries = {
        study: against_extended(runs[~runs["variant"].isin(others)])
        for study, runs in studies.items()
    }
    return add_overall(page, summaries, measures, "extended", "effect_of_pruning")


def _add_champions(page: Page, runs: pd.DataFrame) -> None:
    """Chosen on the training rows, so that the test error is a fair one."""
    judged = ["fitness"] if "fitness" in runs else ["train_error", "test_error"]
    highest = "maximise" in runs and runs["maximise"].any()
    ordered = runs.dropna(subset="best").sort_values(
        judged[0], ascending=not highest, kind="stable"
    )
    best = ordered.drop_duplicates(["data", "variant"]).sort_index()
    table = Table.of(best[["data", "variant", "run", *judged, "best"]], labels=2, code=["best"])
    caption = f"Each variant's run with the best {MEASURES[judged[0]]}."
    page.table("best", table, caption, folded=True)


def add_statistics(page: Page, prefix: str, summary: pd.DataFrame, runs: pd.DataFrame) -> None:
    page.table(
        f"{prefix}statistics",
        Table.of(summary, labels=3),
        "Every test, before and after Holm's correction, and effect sizes: the change in the "
        "median, the chance to be the better of two runs (a12), and Cohen's d.",
        folded=True,
    )
    flat = runs.drop(columns=list(_NOT_TABULATED)).assign(pruned=runs["pruned"].str.join(" | "))
    page.attach(f"tables/{prefix}runs.csv", spreadsheet_csv(flat), "Every run")


def add_run_figures(page: Page, prefix: str, runs: pd.DataFrame) -> None:
    quality, size = measures_of(runs)[:2]
    caption = (
        f"The spread of {MEASURES[quality]}: median, quartiles and whiskers, without outliers."
    )
    page.figure(f"{prefix}spread", caption, run_figures.draw_spread, runs, quality)
    if runs["history"].map(len).any():
        caption = "Convergence: the median and quartiles over runs of the best so far."
        page.figure(f"{prefix}convergence", caption, run_figures.draw_convergence, runs)
    caption = (
        f"Size against {MEASURES[quality]}. A dot is a run and a diamond the medians; "
        "far outliers are left out."
    )
    page.figure(
        f"{prefix}size_against_error", caption, run_figures.draw_trade_off, runs, size, quality
    )


def add_production_figures(
    page: Page, prefix: str, runs: pd.DataFrame, detailed: Sequence[str]
) -> None:
    """What all variants pruned, and for the `detailed` ones their ranks and suggestions."""
    if runs["pruned"].map(len).any():
        caption = "In what percentage of the runs each production was pruned, and stayed so."
        page.figure(f"{prefix}pruned", caption, rank_figures.draw_prunings, runs)
    for place, name in enumerate(detailed, 1):
        own = runs[(runs["variant"] == name) & (runs["failure"] == "")]
        if not own["worth"].map(len).any():
            continue
        caption = f"Production ranks over the runs of “{name}”."
        page.figure(f"{prefix}ranks_{place}", caption, rank_figures.draw_ranks, own)
        caption = (
            f"Consistency: which productions were tried first for pruning in the runs of “{name}”."
        )
        if not own["suggested"].map(len).any():
            caption = f"Consistency: which productions had the least worth in the runs of “{name}”."
            own = own.assign(suggested=own["worth"].map(lambda each: sorted(each, key=each.get)))
        page.figure(f"{prefix}suggestions_{place}", caption, rank_figures.draw_suggestions, own)


def add_times(page: Page, prefix: str, runs: pd.DataFrame) -> None:
    caption = "Mean wall time of a run, and of its ranking, pruning and reverting."
    page.figure(f"{prefix}time", caption, run_figures.draw_times, runs)


def add_diffs(page: Page, arms: Sequence[Arm], runs: pd.DataFrame) -> None:
    """Each grammar against the reference's, and what pruning most often left, on the first set."""
    first_set = arms[0].problem
    grammars = {v.name: v.grammar for problem, v, _ in arms if problem is first_set and v.grammar}
    reference, told = next(iter(grammars), ""), set()
    for name, grammar in grammars.items():
        own = runs[(runs["data"] == first_set.name) & (runs["variant"] == name)]
        params = {**each for each in own["params"]}
        if name == reference:
            page.heading(name, level=3)
            page.code(str(grammar))
        elif grammar not in told:
            page.heading(f"From {reference} to {name}", level=3)
            page.code(str(diff(grammars[reference].bind(params), grammar.bind(params))), diff=True)
        told.add(grammar)
        prunings = [tuple(sorted(each)) for each in own["pruned"]]
        for gone, count in Counter(filter(None, prunings)).most_common(1):
            page.heading(f"The commonest pruning by {name}", level=3)
            page.text(f"In {count} of {len(own)} runs on {first_set.name}.")
            before = grammar.bind(own["params"].iloc[prunings.index(gone)])
            page.code(str(diff(before, Remove(*gone)(before))), diff=True)


def add_settings(page: Page, prefix: str, arms: Sequence[Arm]) -> None:
    problems = list(dict.fromkeys(arm.problem for arm in arms))
    columns = {
        variant.name: {"runs": str(len(problem.seeds[:first]))} | _flat(in_force(problem, variant))
        for problem, variant, first in arms
        if problem is problems[0]
    }
    table = pd.DataFrame(columns, dtype=object).fillna("")
    table = table[(table != "").any(axis=1)]
    differing = table.nunique(axis=1) > 1
    table = pd.concat([table[differing], table[~differing]])
    table.insert(0, "setting", table.index, allow_duplicates=True)
    caption = "Every setting in force, those that differ first."
    page.table(f"{prefix}settings", Table.of(table, labels=table.shape[1]), caption, folded=True)
    splits = [
        (each.name, len(each.y), each.X.shape[1], len(each.tests), len(each.tests[0]))
        for each in problems
        if isinstance(each, TableProblem)
    ]
    if splits:
        sizes = pd.DataFrame(splits, columns=["data", "rows", "columns", "splits", "test rows"])
        caption = "The data. Every variant has the same splits and the same seeds."
        page.table(f"{prefix}data", Table.of(sizes), caption, folded=True)


def _flat(settings: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """Nested settings under dotted names, as text."""
    flat: dict[str, str] = {}
    for name, value in settings.items():
        if isinstance(value, Mapping) and value:
            flat |= _flat(value, f"{prefix}{name}.")
        else:
            flat[prefix + name] = "" if value in (None, []) else str(True if value == {} else value)
    return flat
