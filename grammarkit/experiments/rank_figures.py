"""Figures about productions: their worth, and which were pruned."""

import pandas as pd
from matplotlib.axes import Axes

from grammarkit.experiments.page import colour, draw_boxes, label
lazy from grammarkit.ranking.ranks import Ranks

MOST_PRODUCTIONS = 24


def worth_shares(ranks: Ranks) -> dict[str, float]:
    """Each production's share of all worth, by its text with its rule."""
    worth = {
        f"{rule} ::= {production}": value
        for rule, productions in ranks.worth.items()
        for production, value in productions.items()
    }
    total = sum(map(abs, worth.values())) or 1.0
    return {production: value / total for production, value in worth.items()}


def worth_height(productions: int) -> float:
    """Inches for a panel with a line for each production."""
    return 0.8 + 0.17 * min(productions, MOST_PRODUCTIONS)


def draw_worth(axes: Axes, worth: pd.DataFrame) -> None:
    """Worth from a row for each run and a column for each production, the highest on top."""
    order = worth.median().sort_values(ascending=False, kind="stable").index[:MOST_PRODUCTIONS]
    if len(worth) == 1:
        axes.barh(range(len(order)), worth[order].iloc[0], color=colour(0))
    else:
        draw_boxes(axes, [worth[name].dropna() for name in order], [colour(0)] * len(order))
    axes.set_yticks(range(len(order)), [label(name) for name in order])
    axes.set_ylim(len(order) - 0.4, -0.6)
    if len(order) < len(worth.columns):
        axes.set_xlabel(f"the highest {len(order)} of {len(worth.columns)} productions")
