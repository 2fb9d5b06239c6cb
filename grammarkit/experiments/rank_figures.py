"""Figures about productions: their worth, which were pruned, and how surely."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grammarkit.experiments.page import add_legend, colour, draw_boxes, label, panels

PLACES = ("first", "second", "third")
_MOST_PRODUCTIONS = 20


def short(choice: str) -> str:
    """`<e> ::= sin(<e>)` needs no rule to be understood, but `<idx> ::= 3` does."""
    production = choice.partition(" ::= ")[2]
    return production if "<" in production else choice


def height_for(productions: int) -> float:
    """Inches for a panel with a line for each production."""
    return 0.6 + 0.16 * min(productions, _MOST_PRODUCTIONS)


def draw_worth(axes: Axes, worth: pd.DataFrame) -> None:
    """Worth from a row for each run and a column for each production, the highest on top."""
    order = worth.median().sort_values(ascending=False, kind="stable").index[:_MOST_PRODUCTIONS]
    if len(worth) == 1:
        axes.barh(range(len(order)), worth[order].iloc[0], color=colour(0))
    elif len(order):
        draw_boxes(axes, [worth[name].dropna() for name in order], [colour(0)] * len(order))
    _name_lines(axes, order, len(worth.columns))


def draw_ranks(figure: Figure, runs: pd.DataFrame) -> None:
    """One variant's worth, with a panel for each set."""
    sets = dict(list(runs.groupby("data", sort=False)))
    height = height_for(runs["worth"].map(len).max())
    grid = panels(figure, [str(name) for name in sets], height=height, across=3, lowest=height)
    for axes, of_set in zip(grid, sets.values(), strict=True):
        draw_worth(axes, pd.DataFrame(list(of_set["worth"])))
    figure.supxlabel("share of the worth", fontsize="medium")


def draw_prunings(figure: Figure, runs: pd.DataFrame) -> None:
    """A heat map for each variant: in what percentage of the runs each production was pruned."""
    sets = list(runs["data"].unique())
    gone = runs.explode("pruned", ignore_index=True).dropna(subset="pruned")
    counts = {
        str(variant): _commonest(pd.crosstab(rows["pruned"], rows["data"]))
        for variant, rows in gone.groupby("variant", sort=False)
    }
    crowded = len(sets) > 4
    height = 0.7 * crowded + 1.25 * height_for(max(map(len, counts.values())))
    grid = panels(figure, list(counts), height=height, across=2 if crowded else 3, lowest=height)
    totals = runs.groupby("variant")["run"].nunique()
    for axes, (variant, table) in zip(grid, counts.items(), strict=True):
        cells = 100 * table.reindex(columns=sets, fill_value=0).to_numpy() / totals[variant]
        edges = (np.arange(size + 1) - 0.5 for size in reversed(cells.shape))
        axes.pcolormesh(*edges, cells, cmap="Blues", vmin=0, vmax=100)
        for row, column in np.argwhere(cells):
            share = cells[row, column]
            ink = "white" if share > 60 else "black"
            axes.text(column, row, f"{share:.0f}", c=ink, size=8, ha="center", va="center")
        axes.set_xticks(range(len(sets)), [label(name) for name in sets])
        axes.tick_params("x", labelrotation=40 * crowded, labelrotation_mode="xtick")
        _name_lines(axes, table.index, gone.loc[gone["variant"] == variant, "pruned"].nunique())


def suggestion_counts(runs: pd.DataFrame) -> pd.DataFrame:
    """In how many of these runs each production was the first, second and third to be suggested."""
    counts = {
        place: pd.Series([each[n] for each in runs["suggested"] if len(each) > n]).value_counts()
        for n, place in enumerate(PLACES)
    }
    table = pd.DataFrame(counts).fillna(0).astype(int).sort_index()
    return table.loc[(table @ [-3, -2, -1]).sort_values(kind="stable").index]


def draw_suggestions(figure: Figure, runs: pd.DataFrame) -> None:
    """One variant's first three suggestions, with a panel for each set."""
    tables = {str(name): suggestion_counts(rows) for name, rows in runs.groupby("data", sort=False)}
    height = height_for(max(map(len, tables.values())))
    grid = panels(figure, list(tables), height=height, across=3, lowest=height)
    for axes, table in zip(grid, tables.values(), strict=True):
        shown = table.head(_MOST_PRODUCTIONS).to_numpy()
        ends = shown.cumsum(axis=1)
        for n in range(len(PLACES)):
            starts = ends[:, n] - shown[:, n]
            axes.hlines(range(len(shown)), starts, ends[:, n], color=colour(n), linewidth=7)
        axes.set_xlim(0, runs["run"].nunique())
        axes.locator_params("x", integer=True)
        _name_lines(axes, table.index[:_MOST_PRODUCTIONS], len(table))
    add_legend(figure, PLACES)
    figure.supxlabel("runs", fontsize="medium")


def _commonest(counts: pd.DataFrame) -> pd.DataFrame:
    order = counts.sum(axis=1).sort_values(ascending=False, kind="stable").index
    return counts.loc[order[:_MOST_PRODUCTIONS]]


def _name_lines(axes: Axes, choices: Iterable[str], total: int) -> None:
    names = [label(short(choice)) for choice in choices]
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(max(len(names), 1) - 0.5, -0.5)
    axes.tick_params("y", length=0, labelsize=8)
    if len(names) < total:
        axes.set_xlabel(f"the top {len(names)} of {total} productions")
